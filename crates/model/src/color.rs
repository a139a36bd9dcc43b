//! sRGB colours, compositing and WCAG contrast.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rgb(pub [u8; 3]);

/// Red, green and blue from 0 to 255, and alpha from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Rgba(pub [f64; 4]);

impl Rgb {
    pub fn luminance(self) -> f64 {
        let [red, green, blue] = self.0.map(|channel| {
            let level = f64::from(channel) / 255.0;
            if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
        });
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }

    pub fn contrast(self, other: Self) -> f64 {
        let (one, two) = (self.luminance(), other.luminance());
        (one.max(two) + 0.05) / (one.min(two) + 0.05)
    }

    /// The largest difference in any one channel.
    pub fn difference(self, other: Self) -> u8 {
        self.0.iter().zip(other.0).map(|(one, two)| one.abs_diff(two)).max().unwrap_or(0)
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(out, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl From<Rgb> for Rgba {
    fn from(Rgb([red, green, blue]): Rgb) -> Self {
        Self([red.into(), green.into(), blue.into(), 1.0])
    }
}

impl Rgba {
    pub const CLEAR: Self = Self([0.0; 4]);

    pub fn alpha(self) -> f64 {
        self.0[3]
    }

    pub fn faded(self, opacity: f64) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, alpha * opacity])
    }

    pub fn over(self, below: Self) -> Self {
        let (top, rest) = (self.alpha(), below.alpha() * (1.0 - self.alpha()));
        let alpha = top + rest;
        if alpha <= 0.0 {
            return Self::CLEAR;
        }
        let mix = |index: usize| (self.0[index] * top + below.0[index] * rest) / alpha;
        Self([mix(0), mix(1), mix(2), alpha])
    }

    /// The colour that reaches the screen when this one is painted on `below`.
    pub fn on(self, below: Rgb) -> Rgb {
        let [red, green, blue, _] = self.over(below.into()).0;
        Rgb([red, green, blue].map(|channel| channel.round() as u8))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHITE: Rgb = Rgb([255; 3]);

    #[test]
    fn contrast_matches_the_wcag_formula() {
        assert!((Rgb([0; 3]).contrast(WHITE) - 21.0).abs() < 1e-9);
        assert!((Rgb([0x77; 3]).contrast(WHITE) - 4.478).abs() < 1e-3);
        assert!(Rgb([0x76; 3]).contrast(WHITE) > 4.5);
    }

    #[test]
    fn half_black_on_white_is_grey() {
        assert_eq!(Rgba([0.0, 0.0, 0.0, 0.5]).on(WHITE).to_string(), "#808080");
        assert_eq!(Rgba::CLEAR.over(Rgba::CLEAR).on(WHITE), WHITE);
    }
}
