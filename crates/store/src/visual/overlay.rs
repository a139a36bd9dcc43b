//! Numbered boxes, drawn into a screenshot.

use image::{Rgb, RgbImage};
use pageglass_model::{Rect, Severity};

/// Five rows of three dots each, the top left in the highest bit.
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];
const DOT: f64 = 3.0;
const LINE: f64 = 2.0;
const BADGE_HEIGHT: f64 = 7.0 * DOT;

pub struct Overlay {
    pub number: usize,
    pub severity: Severity,
    /// In the picture's coordinates.
    pub area: Rect,
}

fn fill(image: &mut RgbImage, area: Rect, color: Rgb<u8>) {
    let span = |from: f64, to: f64, limit: u32| (from.round() as u32)..(to.round() as u32).min(limit);
    for y in span(area.y, area.bottom(), image.height()) {
        span(area.x, area.right(), image.width()).for_each(|x| image.put_pixel(x, y, color));
    }
}

pub fn draw(image: &mut RgbImage, overlays: &[Overlay]) {
    let color = |overlay: &Overlay| match overlay.severity {
        Severity::Critical => Rgb([200, 16, 46]),
        Severity::Warning => Rgb([176, 90, 0]),
        Severity::Info => Rgb([20, 90, 200]),
    };
    let whole = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
    let shown = || {
        overlays.iter().filter_map(|overlay| Some((overlay, overlay.area.grown(LINE).intersection(&whole)?)))
    };
    for (overlay, outer) in shown() {
        let (across, down) = (Rect { height: LINE, ..outer }, Rect { width: LINE, ..outer });
        for edge in
            [across, across.moved(0.0, outer.height - LINE), down, down.moved(outer.width - LINE, 0.0)]
        {
            fill(image, edge, color(overlay));
        }
    }
    let mut badges: Vec<Rect> = Vec::new();
    for (overlay, outer) in shown() {
        let digits = overlay.number.to_string();
        let width = (digits.len() * 4 + 1) as f64 * DOT;
        let mut badge = Rect::new(
            outer.x.min(whole.width - width),
            (outer.y - BADGE_HEIGHT).max(0.0),
            width,
            BADGE_HEIGHT,
        );
        while let Some(taken) = badges.iter().find(|taken| taken.intersection(&badge).is_some()) {
            badge.x = taken.right() + 1.0;
        }
        badges.push(badge);
        fill(image, badge, color(overlay));
        for (place, digit) in digits.bytes().enumerate() {
            for dot in (0..15).filter(|dot| DIGITS[usize::from(digit - b'0')] >> (14 - dot) & 1 == 1) {
                let (x, y) = ((1 + place * 4 + dot % 3) as f64 * DOT, (1 + dot / 3) as f64 * DOT);
                fill(image, Rect::new(badge.x + x, badge.y + y, DOT, DOT), Rgb([255; 3]));
            }
        }
    }
}
