//! Lighter and darker shades of a colour, and how alike two colours look. All in OKLab.

use pageglass_model::artifact::ColorPair;
use pageglass_model::color::{Rgb, Rgba};
use pageglass_source::notation::{from_oklab, oklab};

pub const WHITE: Rgb = Rgb([255; 3]);
pub const BLACK: Rgb = Rgb([0; 3]);
/// From black to white. Neighbours are less than one level of grey apart.
pub const STEPS: usize = 400;
/// Slate and stone are greys too.
const MAX_GREY_CHROMA: f64 = 0.05;
const MAX_HUE_DEGREES: f64 = 18.0;

pub fn lightness(color: Rgb) -> f64 {
    oklab(color.into())[0]
}

pub fn distance(one: Rgb, other: Rgb) -> f64 {
    let (one, other) = (oklab(one.into()), oklab(other.into()));
    one.iter().zip(other).map(|(one, other)| (one - other).powi(2)).sum::<f64>().sqrt()
}

pub fn is_grey(color: Rgb) -> bool {
    let [_, a, b] = oklab(color.into());
    a.hypot(b) < MAX_GREY_CHROMA
}

/// Dark yellow is olive, and looks like another colour.
pub fn is_yellow(color: Rgb) -> bool {
    let [_, a, b] = oklab(color.into());
    (75.0..120.0).contains(&b.atan2(a).to_degrees())
}

pub fn has_same_hue(one: Rgb, other: Rgb) -> bool {
    let [first, second] =
        [one, other].map(|color| oklab(color.into())).map(|[_, a, b]| b.atan2(a).to_degrees());
    match (is_grey(one), is_grey(other)) {
        (false, false) => ((first - second + 540.0) % 360.0 - 180.0).abs() <= MAX_HUE_DEGREES,
        (one, other) => one && other,
    }
}

/// With its hue and alpha, and as much of its chroma as a screen can show there.
pub fn lightened(color: Rgba, by: f64) -> Rgba {
    let [old, a, b] = oklab(color);
    let new = (old + by).clamp(0.0, 1.0);
    let with_chroma =
        |lost: usize| from_oklab([new, a * (1.0 - lost as f64 / 64.0), b * (1.0 - lost as f64 / 64.0)]);
    let shade = with_chroma(0).or_else(|| with_chroma(first(64, |lost| with_chroma(lost).is_some())?));
    let shade = match shade {
        // Nobody writes #fdfefe.
        _ if by > 0.0 && new > 0.97 => WHITE,
        _ if by < 0.0 && new < 0.15 => BLACK,
        shade => shade.unwrap_or(BLACK),
    };
    Rgba::from(shade).faded(color.alpha())
}

/// The first of `1..=last` that holds, where all after it do too.
pub fn first(last: usize, holds: impl Fn(usize) -> bool) -> Option<usize> {
    let (mut low, mut high) = (0, Some(last).filter(|&last| last > 0 && holds(last))?);
    while high - low > 1 {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle }
    }
    Some(high)
}

/// How far `color` must move away from `other` for that contrast, if it can.
pub fn step_away(color: Rgb, other: Rgb, ratio: f64) -> Option<f64> {
    let sign = if color.luminance() > other.luminance() { 1.0 } else { -1.0 };
    let moved = |step: usize| lightened(color.into(), sign * step as f64 / STEPS as f64).on(other);
    first(STEPS, |step| moved(step).contrast(other) >= ratio).map(|step| step as f64 / STEPS as f64)
}

pub fn is_light_on_dark(pair: ColorPair) -> bool {
    pair.ink.luminance() > pair.paper.luminance()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rgb(css: &str) -> Rgb {
        Rgb::parse(css).unwrap()
    }

    fn passing(color: &str) -> Rgb {
        lightened(rgb(color).into(), -step_away(rgb(color), WHITE, 4.5).unwrap()).on(WHITE)
    }

    #[test]
    fn a_shade_keeps_its_hue_and_goes_no_further_than_it_must() {
        assert_eq!(passing("#aaa"), rgb("#767676"));
        for color in ["#ff8080", "#1abb9c", "#f59f00", "#8ab4f8"] {
            assert!(has_same_hue(rgb(color), passing(color)), "{color}");
            assert!((4.5..4.6).contains(&passing(color).contrast(WHITE)), "{color}");
        }
    }

    #[test]
    fn white_cannot_get_lighter_and_almost_white_is_white() {
        assert_eq!(step_away(WHITE, rgb("#5672cd"), 4.5), None);
        assert_eq!(lightened(rgb("#e0e8f0").into(), 0.06).on(BLACK), WHITE);
    }
}
