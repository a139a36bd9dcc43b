//! The nearest colour of the same hue that has enough contrast.

use pageglass_model::color::Rgb;

/// As the CSSOM spells them.
pub fn is_white_or_black(value: &str) -> bool {
    ["white", "black", "rgb(255, 255, 255)", "rgb(0, 0, 0)"].contains(&value)
}

/// Changes only the HSL lightness of `color`, by as little as gives `ratio` against `other`.
pub fn nearest_passing(color: Rgb, other: Rgb, ratio: f64) -> Option<Rgb> {
    let channels = color.0.map(|channel| f64::from(channel) / 255.0);
    let (darkest, lightest) = channels
        .iter()
        .fold((1.0_f64, 0.0_f64), |(low, high), &channel| (low.min(channel), high.max(channel)));
    let lightness = darkest.midpoint(lightest);
    let room = |lightness: f64| 1.0 - (2.0 * lightness - 1.0).abs();
    let with_lightness = |new: f64| {
        let spread = if room(lightness) > 0.0 { room(new) / room(lightness) } else { 0.0 };
        Rgb(channels.map(|channel| ((new + (channel - lightness) * spread) * 255.0).round() as u8))
    };
    let steps = (1..=510).flat_map(|step| [-1.0, 1.0].map(|sign| lightness + sign * f64::from(step) / 510.0));
    steps
        .filter(|new| (0.0..=1.0).contains(new))
        .map(with_lightness)
        .find(|candidate| candidate.contrast(other) >= ratio)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fixed(color: &str, other: &str) -> Option<String> {
        nearest_passing(Rgb::parse(color)?, Rgb::parse(other)?, 4.5).map(|color| color.to_string())
    }

    #[test]
    fn grey_stays_grey_and_goes_no_further_than_it_must() {
        assert_eq!(fixed("#aaaaaa", "#ffffff").as_deref(), Some("#767676"));
        assert_eq!(fixed("#333333", "#000000").as_deref(), Some("#757575"));
    }

    #[test]
    fn a_hue_is_kept() {
        assert_eq!(fixed("#ff8080", "#ffffff").as_deref(), Some("#ee0000"));
    }

    #[test]
    fn nothing_is_offered_where_nothing_passes() {
        assert_eq!(nearest_passing(Rgb([120; 3]), Rgb([128; 3]), 7.0), None);
    }
}
