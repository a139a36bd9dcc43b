//! The widths at which a media query changes its answer.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// Relative units in a media query count from the browser's default font, whatever the page sets.
const EM_PX: f64 = 16.0;

/// Each boundary is the first width with the new answer: it differs from the width one pixel narrower.
pub fn boundaries(query: &str) -> BTreeSet<u32> {
    static FEATURE: LazyLock<Regex> = LazyLock::new(|| {
        let length = r"calc\([^()]*\)|[\d.]+[a-z]*";
        let source = format!(
            r"\(\s*(?:({length})\s*([<>]?=?)\s*)?(min-|max-)?width\s*(?:(:|[<>]?=?)\s*({length}))?\s*\)"
        );
        pattern(&source)
    });
    let mut found = BTreeSet::new();
    for feature in FEATURE.captures_iter(&query.to_lowercase()) {
        let part = |index: usize| feature.get(index).map_or("", |part| part.as_str());
        let mirrored: String = part(2)
            .chars()
            .map(|sign| {
                if sign == '<' {
                    '>'
                } else if sign == '>' {
                    '<'
                } else {
                    sign
                }
            })
            .collect();
        let operator = match part(3) {
            "min-" => ">=",
            "max-" => "<=",
            _ => part(4),
        };
        for (operator, length) in [(mirrored.as_str(), part(1)), (operator, part(5))] {
            let Some(px) = pixels(length) else { continue };
            let (reaching, passing) = (px.ceil() as u32, (px.floor() as u32).saturating_add(1));
            match operator {
                ">=" | "<" => found.extend([reaching]),
                "<=" | ">" => found.extend([passing]),
                _ => found.extend([reaching, passing]),
            }
        }
    }
    found
}

/// A length, or a `calc()` of lengths added and subtracted, which is all that browsers leave of one.
pub fn pixels(length: &str) -> Option<f64> {
    let sum = length.trim().trim_start_matches("calc(").trim_end_matches(')').replace(" - ", " + -");
    let term = |term: &str| {
        let (number, unit) =
            term.split_at(term.find(|letter: char| letter.is_alphabetic()).unwrap_or(term.len()));
        let scale = match unit {
            "" | "px" => 1.0,
            "em" | "rem" => EM_PX,
            "ch" | "ex" => EM_PX / 2.0,
            "pt" => 96.0 / 72.0,
            "in" => 96.0,
            "cm" => 96.0 / 2.54,
            _ => return None,
        };
        Some(number.parse::<f64>().ok()? * scale)
    };
    sum.split(" + ").map(term).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_syntax_gives_the_first_width_of_the_new_answer() {
        for (query, expected) in [
            ("(min-width: 768px)", &[768][..]),
            ("screen and (max-width: 767.98px)", &[768]),
            ("(max-width: 768px)", &[769]),
            ("(min-width: 40.0625em) and (max-width: 48em)", &[641, 769]),
            ("(width >= 48rem)", &[768]),
            ("(width > 600px)", &[601]),
            ("(700px <= width < 820px)", &[700, 820]),
            ("(900px >= width)", &[901]),
            ("(width: 500px)", &[500, 501]),
            ("not all and (min-width: calc(48em - 1px))", &[767]),
            ("print, (min-height: 500px), (max-device-width: 480px), (width)", &[]),
        ] {
            assert_eq!(Vec::from_iter(boundaries(query)), expected, "{query}");
        }
    }
}
