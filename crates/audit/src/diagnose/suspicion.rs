//! The order in which declarations are tried. Only the experiment convicts one, but several may each
//! clear a finding, and then the likelier mistake should be the one named.

use pageglass_model::{Finding, Widths, media};
use pageglass_page::experiment::{Relation, Suspect};
use pageglass_rules::Diagnosis;

use super::recolor;

const HORIZONTAL: &str = "width min-width max-width inline-size min-inline-size max-inline-size white-space text-wrap \
    flex flex-basis flex-shrink flex-wrap flex-direction grid-template-columns grid-auto-columns grid-auto-flow grid-column column-gap \
    margin-left margin-right margin-left+margin-right margin-inline-start margin-inline-end padding-left padding-right \
    padding-left+padding-right padding-inline-start+padding-inline-end left right inset-inline-start inset-inline-end letter-spacing \
    word-spacing text-indent overflow-wrap word-break table-layout box-sizing overflow-x column-count";
const VERTICAL: &str = "height max-height min-height block-size max-block-size margin-top margin-bottom margin-block-start \
    margin-block-end padding-top padding-bottom top bottom line-height grid-template-rows grid-auto-rows grid-row aspect-ratio overflow-y";
const EITHER: &str =
    "position transform translate scale float display font-size overflow z-index pointer-events clear";
/// The parts of these cannot be read alone when they hold a variable.
const SHORTHANDS: &str = "margin padding gap inset background font";

/// The properties to look for. Those joined in a group are switched off together.
pub fn groups(kind: Diagnosis) -> Vec<Vec<String>> {
    let lists: &[&str] = match kind {
        Diagnosis::Contrast => &[
            "color -webkit-text-fill-color fill opacity background-color background-image filter",
            SHORTHANDS,
        ],
        Diagnosis::TextSize => &["font-size transform scale zoom", SHORTHANDS],
        Diagnosis::TargetSize => &[
            "width height width+height max-width max-height min-width min-height line-height font-size padding-top+padding-bottom \
             padding-left+padding-right padding-top+padding-bottom+padding-left+padding-right transform scale row-gap column-gap",
            SHORTHANDS,
        ],
        Diagnosis::Breakpoint => &[HORIZONTAL, VERTICAL, EITHER, SHORTHANDS, "visibility opacity"],
        _ => &[HORIZONTAL, VERTICAL, EITHER, SHORTHANDS],
    };
    lists
        .iter()
        .flat_map(|list| list.split_whitespace())
        .map(|group| group.split('+').map(str::to_owned).collect())
        .collect()
}

/// The suspects worth a trial, the likeliest first.
pub fn ranked(mut suspects: Vec<Suspect>, kind: Diagnosis, finding: &Finding) -> Vec<Suspect> {
    // Without these a row is no row, which ends its wrapping and explains nothing.
    let makes_row = |suspect: &Suspect| {
        ["display", "float", "position", "flex-direction", "flex-wrap"]
            .contains(&suspect.properties[0].as_str())
    };
    suspects.retain(|suspect| kind != Diagnosis::Wrapped || !makes_row(suspect));
    let widths = &finding.widths;
    let mut scored: Vec<(f64, Suspect)> =
        suspects.into_iter().map(|suspect| (score(&suspect, kind, widths), suspect)).collect();
    scored.retain(|(score, _)| *score > 0.0);
    scored.sort_by(|(one, first), (two, second)| two.total_cmp(one).then(second.order.cmp(&first.order)));
    scored.into_iter().map(|(_, suspect)| suspect).collect()
}

fn score(suspect: &Suspect, kind: Diagnosis, widths: &Widths) -> f64 {
    let (property, value) = (physical(&suspect.properties[0]), suspect.values.join(" "));
    if SHORTHANDS.split(' ').any(|shorthand| shorthand == property) && !value.contains("var(") {
        return 0.0;
    }
    let (across, down, either) = (across(property, &value), down(property, &value), either(property, &value));
    let weight = match kind {
        Diagnosis::TooWide | Diagnosis::Wrapped => across.max(either).max(down * 0.1),
        // A narrow box makes its text wrap, and so grow.
        Diagnosis::TooTall => down.max(either).max(across * 0.5),
        Diagnosis::Misplaced | Diagnosis::Overlap => down.max(either).max(across * 0.9),
        Diagnosis::Breakpoint | Diagnosis::NotAsDrawn => 1.0,
        Diagnosis::Contrast => paint(property, &value),
        Diagnosis::TextSize | Diagnosis::TargetSize => smallness(property, &value, suspect.properties.len()),
    };
    let distance = f64::from(suspect.distance);
    let nearness = match suspect.relation {
        Relation::Own => 1.0,
        Relation::Ancestor | Relation::Descendant => 0.9_f64.powf(distance).max(0.5),
        Relation::Sibling => 0.8 * 0.93_f64.powf(distance),
    };
    match (starts_or_ends_it(suspect, widths), kind) {
        (0, Diagnosis::Breakpoint) => 0.0,
        (edges, _) => weight * nearness * (1.0 + 0.7 * edges as f64),
    }
}

/// At how many ends of the finding's range the suspect's own media query switches.
fn starts_or_ends_it(suspect: &Suspect, widths: &Widths) -> usize {
    let boundaries: Vec<u32> = suspect
        .conditions
        .iter()
        .filter(|condition| condition.starts_with("@media"))
        .flat_map(|query| media::boundaries(query))
        .collect();
    let switches_at =
        |edge: fn(&[u32; 2]) -> u32| widths.ranges().iter().any(|range| boundaries.contains(&edge(range)));
    usize::from(switches_at(|range| range[0])) + usize::from(switches_at(|range| range[1] + 1))
}

pub fn physical(property: &str) -> &str {
    match property {
        "inline-size" => "width",
        "min-inline-size" => "min-width",
        "max-inline-size" => "max-width",
        "block-size" => "height",
        "max-block-size" => "max-height",
        "margin-inline-start" | "margin-inline-end" => "margin-left",
        "margin-block-start" | "margin-block-end" => "margin-top",
        "padding-inline-start" => "padding-left",
        "inset-inline-start" | "inset-inline-end" => "left",
        "text-wrap" => "white-space",
        other => other,
    }
}

/// The largest length in a value, with its sign. A variable or a viewport unit is taken to be a large one.
fn extent(value: &str) -> f64 {
    let word =
        |word: &str| match word.strip_suffix('%').or(word.strip_suffix("vw")).or(word.strip_suffix("vh")) {
            Some(share) => share
                .parse::<f64>()
                .ok()
                .filter(|share| !word.ends_with('%') || !(0.0..=100.0).contains(share))
                .map(|share| share * 5.0),
            None if word.ends_with(char::is_alphabetic) => {
                media::pixels(word).or((word == "var" || word.ends_with("-content")).then_some(100.0))
            }
            None => None,
        };
    value
        .split([' ', ',', '(', ')'])
        .filter_map(word)
        .fold(0.0, |most: f64, px| if px.abs() > most.abs() { px } else { most })
}

/// From `low` for a few pixels to `high` for many, and nothing for none.
fn by_size(px: f64, low: f64, high: f64) -> f64 {
    if px == 0.0 { 0.0 } else { low + (high - low) * (px.abs() / 80.0).min(1.0) }
}

fn across(property: &str, value: &str) -> f64 {
    let (px, has_share) = (extent(value), value.contains('%'));
    let flexible = |weight: f64| if has_share { weight } else { 0.0 };
    match property {
        "min-width" => by_size(px, 5.0, 10.0).max(flexible(3.0)),
        "width" | "flex-basis" => by_size(px, 4.0, 9.0).max(flexible(2.5)),
        "flex" => {
            by_size(px, 5.0, 8.5).max(if value.starts_with("0 0") || value == "none" { 4.0 } else { 1.0 })
        }
        "grid-template-columns" | "grid-auto-columns" => by_size(px, 5.0, 9.0).max(4.5),
        "white-space" if value.contains("nowrap") || value == "pre" => 8.0,
        "flex-wrap" if value == "nowrap" => 8.0,
        "max-width" => {
            if value == "none" {
                7.0
            } else {
                by_size(px, 4.0, 5.5).max(flexible(2.0))
            }
        }
        "flex-shrink" if value == "0" => 5.0,
        "margin-left" | "margin-right" | "margin" if px < 0.0 => by_size(px, 4.0, 9.5),
        "margin-left" | "margin-right" | "padding-left" | "padding-right" | "column-gap" => {
            by_size(px, 1.0, 7.5).max(flexible(3.0))
        }
        "margin" | "padding" | "gap" => 3.0,
        "left" | "right" | "inset" => by_size(px, 4.0, 8.5).max(flexible(4.0)).max(1.0),
        "letter-spacing" | "word-spacing" | "text-indent" => by_size(px * 10.0, 2.0, 7.0),
        "overflow-wrap" | "word-break" if value == "normal" || value == "keep-all" => 6.0,
        "box-sizing" if value == "content-box" => 6.0,
        "overflow-x" => {
            if value == "visible" {
                5.0
            } else {
                3.5
            }
        }
        "flex-direction" | "grid-auto-flow" | "grid-column" | "table-layout" | "column-count" => 3.5,
        _ => 0.0,
    }
}

fn down(property: &str, value: &str) -> f64 {
    let px = extent(value);
    match property {
        "height" | "max-height" => {
            if px != 0.0 || value == "0" {
                10.0
            } else if value.contains('%') {
                4.0
            } else {
                0.0
            }
        }
        "grid-template-rows" | "grid-auto-rows" => by_size(px, 7.0, 8.0),
        "margin-top" | "margin-bottom" if px < 0.0 => by_size(px, 7.0, 10.5),
        "margin-top" | "margin-bottom" | "padding-top" | "padding-bottom" | "min-height" => {
            by_size(px, 1.0, 5.0).max(0.5)
        }
        "top" | "bottom" => by_size(px, 6.0, 9.0).max(2.0),
        "line-height" => {
            if value.parse::<f64>().is_ok_and(|factor| factor < 0.9) || (px > 0.0 && px < 12.0) {
                9.0
            } else {
                3.0
            }
        }
        "aspect-ratio" => 6.0,
        "overflow-y" | "grid-row" => 3.5,
        _ => 0.0,
    }
}

fn either(property: &str, value: &str) -> f64 {
    match (property, value) {
        ("position", "absolute" | "fixed") => 6.0,
        ("transform" | "translate" | "scale", value) if value != "none" => 7.5,
        ("float", "left" | "right")
        | ("overflow", "hidden" | "clip" | "visible")
        | ("z-index" | "pointer-events", _) => 3.5,
        ("font-size", value) => by_size(extent(value), 0.5, 8.0),
        ("display" | "clear" | "font" | "position", _) => 2.0,
        _ => 0.0,
    }
}

/// White or black is seldom the mistake: the other colour of the pair is.
fn paint(property: &str, value: &str) -> f64 {
    let plainness = if recolor::is_white_or_black(value) { 0.4 } else { 1.0 };
    match property {
        "opacity" => {
            if value == "1" {
                0.0
            } else {
                10.0
            }
        }
        "color" | "-webkit-text-fill-color" | "fill" => {
            if value == "inherit" {
                0.0
            } else {
                9.0 * plainness
            }
        }
        "background-color" | "background" => 6.0 * plainness,
        "background-image" | "filter" if value != "none" && value != "initial" => 6.5,
        _ => 0.0,
    }
}

fn smallness(property: &str, value: &str, properties: usize) -> f64 {
    let px = extent(value);
    match property {
        "transform" | "scale" | "zoom" => {
            if value == "none" {
                0.0
            } else {
                8.0
            }
        }
        "width" | "height" | "max-width" | "max-height" if px > 0.0 && px < 44.0 => {
            10.0 + 0.1 * properties as f64
        }
        "font-size" | "font" => 6.0,
        "padding-top" | "padding-left" | "min-width" | "min-height" => {
            if px < 4.0 {
                7.0
            } else {
                2.0
            }
        }
        "line-height" | "padding" | "row-gap" | "column-gap" | "gap" => 4.0,
        _ => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rigid_size_is_likelier_than_a_share_or_a_small_gap() {
        assert!(across("width", "40rem") > across("white-space", "nowrap"));
        assert!(across("white-space", "nowrap") > across("padding-left", "16px"));
        assert!(across("width", "120%") > across("width", "50%"));
        assert_eq!(across("min-width", "0px"), 0.0);
    }

    #[test]
    fn the_largest_length_of_a_value_counts() {
        assert_eq!(extent("repeat(3, 290px)"), 290.0);
        assert_eq!(extent("8px -4rem"), -64.0);
        assert_eq!(extent("repeat(12, 1fr)"), 0.0);
    }
}
