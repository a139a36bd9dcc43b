//! sRGB colours, compositing and WCAG contrast.

use std::fmt;

use cssparser::color::{parse_hash_color, parse_named_color};
use cssparser::{ParseError, Parser, Token};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rgb(pub [u8; 3]);

/// Red, green and blue from 0 to 255, and alpha from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Rgba(pub [f64; 4]);

const LUMINANCE: [f64; 3] = [0.2126, 0.7152, 0.0722];

/// Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
const DICHROMACIES: [(&str, [[f64; 3]; 3]); 2] = [
    (
        "protanopia",
        [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    ),
    (
        "deuteranopia",
        [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    ),
];

fn dot(one: [f64; 3], two: [f64; 3]) -> f64 {
    one.iter().zip(two).map(|(one, two)| one * two).sum()
}

fn ratio(one: f64, two: f64) -> f64 {
    (one.max(two) + 0.05) / (one.min(two) + 0.05)
}

impl Rgb {
    /// An opaque CSS colour: in hex, by its name, or as `rgb()` of whole numbers.
    pub fn parse(css: &str) -> Option<Self> {
        let mut parser = Parser::new(css);
        let channels = match parser.next().ok()?.clone() {
            Token::Hash(digits) | Token::IDHash(digits) => {
                let (red, green, blue, alpha) = parse_hash_color(digits.as_bytes()).ok()?;
                (alpha == 1.0).then_some([red, green, blue])?
            }
            Token::Ident(name) => parse_named_color(&name).ok()?.into(),
            Token::Function(name) if name.eq_ignore_ascii_case("rgb") => {
                let channel = |parser: &mut Parser| {
                    let level = parser.expect_integer().ok().and_then(|level| u8::try_from(level).ok());
                    let _ = parser.try_parse(Parser::expect_comma);
                    level.ok_or(ParseError::<()>::unexpected_token())
                };
                parser
                    .parse_nested_block(|inner| Ok([channel(inner)?, channel(inner)?, channel(inner)?]))
                    .ok()?
            }
            _ => return None,
        };
        parser.is_exhausted().then_some(Self(channels))
    }

    fn linear(self) -> [f64; 3] {
        self.0.map(|channel| {
            let level = f64::from(channel) / 255.0;
            if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
        })
    }

    pub fn luminance(self) -> f64 {
        dot(LUMINANCE, self.linear())
    }

    pub fn contrast(self, other: Self) -> f64 {
        ratio(self.luminance(), other.luminance())
    }

    /// The least contrast under protanopia or deuteranopia, and under which.
    pub fn colorblind_contrast(self, other: Self) -> (f64, &'static str) {
        let [one, two] = DICHROMACIES.map(|(name, matrix)| {
            let seen =
                |color: Self| dot(LUMINANCE, matrix.map(|row| dot(row, color.linear()).clamp(0.0, 1.0)));
            (ratio(seen(self), seen(other)), name)
        });
        if one.0 <= two.0 { one } else { two }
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
    fn every_spelling_of_an_opaque_colour_is_read() {
        for css in ["#F00", " #ff0000 ", "#ff0000ff", "Red", "rgb(255, 0, 0)", "RGB(255 0 0)"] {
            assert_eq!(Rgb::parse(css), Some(Rgb([255, 0, 0])), "{css}");
        }
        for css in
            ["#f008", "#header", "f00", "rgb(255 0 0 / 50%)", "rgb(256, 0, 0)", "red 1px", "var(--red)", ""]
        {
            assert_eq!(Rgb::parse(css), None, "{css}");
        }
    }

    #[test]
    fn contrast_matches_the_wcag_formula() {
        assert!((Rgb([0; 3]).contrast(WHITE) - 21.0).abs() < 1e-9);
        assert!((Rgb([0x77; 3]).contrast(WHITE) - 4.478).abs() < 1e-3);
        assert!(Rgb([0x76; 3]).contrast(WHITE) > 4.5);
    }

    #[test]
    fn red_on_black_fades_without_red_cones_and_grey_does_not() {
        let (red, black, grey) = (Rgb([255, 0, 0]), Rgb([0; 3]), Rgb([0x76; 3]));
        assert!(red.contrast(black) > 5.0);
        assert!(matches!(red.colorblind_contrast(black), (..3.5, "protanopia")));
        assert!((grey.colorblind_contrast(WHITE).0 - grey.contrast(WHITE)).abs() < 1e-3);
    }

    #[test]
    fn half_black_on_white_is_grey() {
        assert_eq!(Rgba([0.0, 0.0, 0.0, 0.5]).on(WHITE).to_string(), "#808080");
        assert_eq!(Rgba::CLEAR.over(Rgba::CLEAR).on(WHITE), WHITE);
    }
}
