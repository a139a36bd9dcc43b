//! An icon's contrast, from each pixel of its box with the icon and without.

use pageglass_model::artifact::{ColorPair, Icon};
use pageglass_model::color::{Rgb, Rgba};

/// In any channel. Two pictures of the same thing may differ by less.
const MIN_CHANGE: u8 = 3;
/// A disc fills 78% of its box. An image that fills so much is a portrait, a flag or a thumbnail.
const MAX_FILLED_SHARE: f64 = 0.72;
/// So many pixels of one colour are inside a stroke. Fewer may all be on its edge.
const MIN_SOLID_PIXELS: usize = 6;
/// How much of its strongest pixel a thin stroke is taken to cover.
const THIN_COVERAGE: f64 = 0.8;
/// Under this, a colour may leave no trace although nothing covers it.
const MAX_TRACELESS: u8 = 8;

fn drawn(pixels: &[ColorPair]) -> Vec<ColorPair> {
    pixels.iter().copied().filter(|pixel| pixel.ink.difference(pixel.paper) >= MIN_CHANGE).collect()
}

fn middling(pairs: impl Iterator<Item = ColorPair>) -> Option<ColorPair> {
    let mut pairs = Vec::from_iter(pairs);
    pairs.sort_by(|one, other| one.contrast().total_cmp(&other.contrast()));
    pairs.get(pairs.len() / 2).copied()
}

/// For an icon of one known colour. None if it should have shown and did not: it is covered, or empty.
pub fn declared_pair(pixels: &[ColorPair], ink: Rgba) -> Option<ColorPair> {
    let declared = |pixel: &ColorPair| ColorPair { ink: ink.on(pixel.paper), paper: pixel.paper };
    middling(drawn(pixels).iter().map(declared)).or_else(|| {
        middling(pixels.iter().map(declared)).filter(|pair| pair.ink.difference(pair.paper) <= MAX_TRACELESS)
    })
}

/// For any other, by its strongest part: against what is behind it, or against its other parts.
pub fn painted_pair(pixels: &[ColorPair], is_image: bool) -> Option<ColorPair> {
    let drawn = drawn(pixels);
    let strongest = drawn.iter().max_by(|one, other| one.contrast().total_cmp(&other.contrast()));
    let Some(&ColorPair { ink, paper }) = strongest else {
        return pixels.get(pixels.len() / 2).map(|&ColorPair { paper, .. }| ColorPair { ink: paper, paper });
    };
    if is_image && drawn.len() as f64 > pixels.len() as f64 * MAX_FILLED_SHARE {
        return None;
    }
    let inks = || drawn.iter().map(|pixel| pixel.ink);
    let by_light = |one: &Rgb, other: &Rgb| one.luminance().total_cmp(&other.luminance());
    let inner = ColorPair { ink: inks().min_by(by_light)?, paper: inks().max_by(by_light)? };
    let is_solid = inks().filter(|other| other.difference(ink) < MIN_CHANGE).count() >= MIN_SOLID_PIXELS;
    let whole = |at: usize| {
        let (ink, paper) = (f64::from(ink.0[at]), f64::from(paper.0[at]));
        (paper + (ink - paper) / THIN_COVERAGE).round() as u8
    };
    let outer = ColorPair { ink: if is_solid { ink } else { Rgb([0, 1, 2].map(whole)) }, paper };
    Some(if inner.contrast() > outer.contrast().max(Icon::MIN_CONTRAST) { inner } else { outer })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is a grey and how many pixels have it. The rest of the hundred is bare.
    fn on(paper: u8, inks: &[(u8, usize)]) -> Vec<ColorPair> {
        let drawn = inks.iter().flat_map(|&(ink, count)| vec![ink; count]);
        let all = drawn.chain(std::iter::repeat(paper)).take(100);
        all.map(|ink| ColorPair { ink: Rgb([ink; 3]), paper: Rgb([paper; 3]) }).collect()
    }

    fn passes(pixels: &[ColorPair]) -> Option<bool> {
        painted_pair(pixels, true).map(|pair| pair.contrast() >= Icon::MIN_CONTRAST)
    }

    #[test]
    fn an_image_is_judged_by_its_strongest_part() {
        assert_eq!(passes(&on(255, &[(160, 20)])), Some(false));
        assert_eq!(passes(&on(255, &[(160, 2), (200, 20)])), Some(true));
        assert_eq!(passes(&on(255, &[(220, 40), (40, 8)])), Some(true));
        assert_eq!(passes(&on(140, &[(90, 40), (230, 8)])), Some(true));
        assert_eq!(passes(&on(255, &[])), Some(false));
        assert_eq!(passes(&on(255, &[(220, 78)])), None);
    }

    #[test]
    fn a_known_colour_that_leaves_no_trace_is_covered_or_has_none() {
        let bare = on(255, &[]);
        assert_eq!(declared_pair(&bare, Rgb([200; 3]).into()), None);
        assert_eq!(declared_pair(&bare, Rgb([255; 3]).into()).map(ColorPair::contrast), Some(1.0));
    }
}
