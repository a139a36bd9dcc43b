//! The changes worth trying, the smallest first. None of them hides or clips anything.

use pageglass_model::color::Rgb;
use pageglass_model::{Scope, Widths};
use pageglass_page::experiment::{OriginKind, Suspect};
use pageglass_rules::Diagnosis;
use pageglass_source::Edit;

use super::cause::Culprit;
use super::proof::Proposal;
use super::{drawn, recolor, suspicion};
use crate::diagnose::investigation::Investigation;
use crate::sweep::{NARROWEST, WIDEST};

type Changes = Vec<(String, String)>;

fn changes(declarations: &str) -> Changes {
    let pairs = declarations.split(';').filter_map(|declaration| declaration.split_once(':'));
    pairs.map(|(property, value)| (property.trim().to_owned(), value.trim().to_owned())).collect()
}

pub fn propose(
    case: &Investigation,
    culprit: Option<&Culprit>,
    is_utility: bool,
    swept: bool,
) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    if let Some(culprit) = culprit {
        let Culprit { suspect, origin, .. } = culprit;
        let is_attribute = origin.kind == OriginKind::Attribute;
        let proposal = |changes: Changes, only_at: Option<String>| Proposal {
            // A utility class is shared by the whole site, so the change goes on the element.
            selector: if is_utility { origin.element.clone() } else { suspect.selector.clone() },
            conditions: suspect.conditions.clone(),
            in_place: (!is_utility && only_at.is_none()).then(|| suspect.clone()),
            edits_cause: !is_utility,
            must_override: is_attribute || is_utility,
            edit: Edit { changes, important: suspect.important, only_at },
        };
        let options: Vec<Changes> = replacements(case, culprit)
            .iter()
            .map(|option| changes(option))
            .filter(|option| !hides(option))
            .collect();
        if case.kind != Diagnosis::Breakpoint {
            proposals.extend(options.iter().map(|option| proposal(option.clone(), None)));
        }
        let has_range =
            case.kind == Diagnosis::Breakpoint || (swept && case.hit.rule.scope() == Scope::Sweep);
        // The declaration may be right at other widths.
        if let Some(query) = query_for(&case.finding.widths).filter(|_| has_range) {
            proposals.extend(options.into_iter().map(|option| proposal(option, Some(query.clone()))));
        }
    }
    let own = case.element.selector.rsplit(" >>> ").next().unwrap_or_default();
    proposals.extend(additions(case).iter().map(|addition| Proposal {
        selector: own.to_owned(),
        conditions: Vec::new(),
        in_place: None,
        edits_cause: false,
        must_override: culprit.is_some(),
        edit: Edit { changes: changes(addition), important: false, only_at: None },
    }));
    if case.kind == Diagnosis::Contrast
        && culprit.is_some_and(|culprit| culprit.suspect.properties[0] == "background-image")
    {
        // Another colour for the text is a smaller change than taking the picture away.
        proposals.sort_by_key(|proposal| proposal.edits_cause);
    }
    proposals
}

/// What to try a size or a colour with. Without its size an icon shrinks to its glyph, and without its
/// background white text is on white, so merely switching those off would acquit them.
pub fn harmless_value(case: &Investigation, suspect: &Suspect) -> Option<Changes> {
    let properties: Vec<&str> = suspect.properties.iter().map(String::as_str).collect();
    let declarations = match (case.kind, &properties[..]) {
        (Diagnosis::TargetSize, ["width" | "height"] | ["width", "height"]) => {
            properties.iter().map(|property| format!("{property}: {}px;", case.limit())).collect()
        }
        (Diagnosis::Contrast, [property @ "color"]) => {
            recolorings(case, property, "foreground", "background").pop()?
        }
        (Diagnosis::Contrast, [property @ "background-color"]) => {
            recolorings(case, property, "background", "foreground").pop()?
        }
        _ => return None,
    };
    Some(changes(&declarations))
}

fn hides(changes: &Changes) -> bool {
    changes.iter().any(|(property, value)| match property.as_str() {
        "display" => value == "none",
        "opacity" => value == "0",
        name => {
            (name.starts_with("overflow") || name == "visibility")
                && (value.contains("hidden") || value.contains("clip"))
        }
    })
}

fn query_for(widths: &Widths) -> Option<String> {
    let range = |&[low, high]: &[u32; 2]| match (low > NARROWEST, high < WIDEST) {
        (true, true) => Some(format!("(min-width: {low}px) and (max-width: {high}px)")),
        (true, false) => Some(format!("(min-width: {low}px)")),
        (false, true) => Some(format!("(max-width: {high}px)")),
        (false, false) => None,
    };
    Some(widths.ranges().iter().map(range).collect::<Option<Vec<_>>>()?.join(", "))
}

/// New values for the guilty declaration. The last resort is always the value that applies without it.
fn replacements(case: &Investigation, Culprit { suspect, fallback, .. }: &Culprit) -> Vec<String> {
    let (property, value) = (&suspect.properties[0], &suspect.values[0]);
    let for_all = |value: &str| {
        suspect.properties.iter().map(|property| format!("{property}: {value}")).collect::<Vec<_>>().join(";")
    };
    let limit = case.limit();
    let mut options = match (case.kind, suspicion::physical(property)) {
        (Diagnosis::NotAsDrawn, _) => return drawn::values(case, Some(property)),
        (Diagnosis::Breakpoint, _) => Vec::new(),
        (Diagnosis::Contrast, "opacity") => vec![for_all("1")],
        (Diagnosis::Contrast, "background-color" | "background") => {
            recolorings(case, property, "background", "foreground")
        }
        (Diagnosis::Contrast, "color" | "fill" | "-webkit-text-fill-color") => {
            recolorings(case, property, "foreground", "background")
        }
        (Diagnosis::TextSize, "font-size" | "font") => vec![format!("font-size: {}px", readable_size(case))],
        (
            Diagnosis::TargetSize,
            "width" | "height" | "max-width" | "max-height" | "min-width" | "min-height",
        ) => {
            vec![for_all(&format!("{limit}px")), format!("width: {limit}px; height: {limit}px")]
        }
        (_, "min-width") => vec![for_all("0"), for_all("auto")],
        (Diagnosis::TooWide | Diagnosis::Wrapped | Diagnosis::Misplaced | Diagnosis::Overlap, "width")
            if value.contains("vw") =>
        {
            vec![for_all("100%")]
        }
        (Diagnosis::TooWide | Diagnosis::Wrapped | Diagnosis::Misplaced | Diagnosis::Overlap, "width") => {
            vec!["max-width: 100%".to_owned()]
        }
        (_, "height") => {
            let growing = format!("{property}: auto; min-{property}: {value}");
            // A box of floats grows only once it is a flow root.
            vec![growing.clone(), format!("{growing}; display: flow-root")]
        }
        (_, "white-space") => vec![for_all(if value == "pre" {
            "pre-wrap"
        } else if property == "text-wrap" {
            "wrap"
        } else {
            "normal"
        })],
        (_, "flex-wrap") => vec![for_all("wrap")],
        (_, "flex" | "flex-basis" | "flex-shrink") => {
            vec!["flex-shrink: 1".to_owned(), "flex-shrink: 1; min-width: 0".to_owned()]
        }
        (_, "grid-template-columns") => {
            let tracks = for_all(&shrinkable_tracks(value));
            vec![tracks.clone(), format!("{tracks}; max-width: 100%")]
        }
        (_, "grid-template-rows" | "grid-auto-rows") if !value.contains(' ') => {
            vec![for_all(&format!("minmax({value}, auto)"))]
        }
        (_, "position") if value == "fixed" => vec![for_all("sticky")],
        (_, "overflow-wrap" | "word-break") => vec!["overflow-wrap: anywhere".to_owned()],
        (_, "display")
            if matches!(case.kind, Diagnosis::TooWide | Diagnosis::Wrapped) && value.contains("flex") =>
        {
            vec!["flex-wrap: wrap".to_owned()]
        }
        _ => Vec::new(),
    };
    let without = suspect
        .properties
        .iter()
        .zip(fallback)
        .map(|(property, value)| format!("{property}: {}", if value == "0px" { "0" } else { value }));
    options.push(without.collect::<Vec<_>>().join(";"));
    if matches!(property.as_str(), "left" | "right" | "top" | "bottom") {
        options.insert(0, for_all("0"));
    }
    options.dedup();
    options
}

/// `repeat(3, 290px)` becomes `repeat(3, minmax(0, 290px))`.
fn shrinkable_tracks(tracks: &str) -> String {
    if let Some((before, after)) = tracks.split_once("minmax(").filter(|_| tracks.contains("auto-f"))
        && let Some((minimum, rest)) = after.split_once(',')
    {
        return format!("{before}minmax(min({minimum}, 100%),{rest}");
    }
    let shrinkable = |word: &str| {
        let length = word.trim_end_matches(')');
        let is_track = length.starts_with(|letter: char| letter.is_ascii_digit())
            && length.ends_with(char::is_alphabetic);
        if is_track && !tracks.contains("minmax") {
            format!("minmax(0, {length}){}", &word[length.len()..])
        } else {
            word.to_owned()
        }
    };
    tracks.split(' ').map(shrinkable).collect::<Vec<_>>().join(" ")
}

fn readable_size(case: &Investigation) -> f64 {
    let scale = case
        .finding
        .data
        .get("scale")
        .and_then(|scale| scale.as_f64())
        .filter(|scale| *scale > 0.0)
        .unwrap_or(1.0);
    (case.limit() / scale).ceil()
}

/// On an uneven backdrop the measured pair is not the very worst, so some margin is tried after none.
fn recolorings(case: &Investigation, property: &str, changed: &str, kept: &str) -> Vec<String> {
    let color = |name: &str| Rgb::parse(case.finding.data.get(name)?.as_str()?);
    let with_margin = |margin: f64| {
        let better = recolor::nearest_passing(color(changed)?, color(kept)?, case.limit() * margin)?;
        Some(format!("{property}: {better}"))
    };
    [1.0, 1.1, 1.3, 1.7].into_iter().filter_map(with_margin).collect()
}

/// Declarations that the element may simply lack.
fn additions(case: &Investigation) -> Vec<String> {
    let limit = case.limit();
    let owned = |options: &[&str]| options.iter().map(ToString::to_string).collect();
    let label = &case.element.label;
    match case.kind {
        Diagnosis::Contrast => recolorings(case, "color", "foreground", "background"),
        Diagnosis::NotAsDrawn => drawn::values(case, None),
        Diagnosis::TextSize => vec![format!("font-size: {}px", readable_size(case))],
        Diagnosis::TargetSize => {
            let room = format!("min-width: {limit}px; min-height: {limit}px");
            vec![room.clone(), format!("display: inline-block; {room}")]
        }

        Diagnosis::TooWide
            if ["image", "video", "svg", "canvas"].iter().any(|kind| label.starts_with(kind)) =>
        {
            owned(&["max-width: 100%; height: auto"])
        }
        Diagnosis::TooWide if label.starts_with("table") => {
            owned(&["display: block; max-width: 100%; overflow-x: auto", "overflow-wrap: anywhere"])
        }
        Diagnosis::TooWide if label.starts_with("pre") => {
            owned(&["overflow-x: auto", "white-space: pre-wrap; overflow-wrap: anywhere"])
        }
        Diagnosis::TooWide => owned(&[
            "overflow-wrap: anywhere",
            "flex-wrap: wrap",
            "max-width: 100%",
            "min-width: 0",
            "box-sizing: border-box",
        ]),
        Diagnosis::Overlap => owned(&["overflow-wrap: anywhere"]),
        Diagnosis::TooTall | Diagnosis::Wrapped | Diagnosis::Misplaced | Diagnosis::Breakpoint => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rigid_tracks_are_allowed_to_shrink() {
        assert_eq!(shrinkable_tracks("repeat(3, 290px)"), "repeat(3, minmax(0, 290px))");
        assert_eq!(shrinkable_tracks("200px 1fr"), "minmax(0, 200px) minmax(0, 1fr)");
        assert_eq!(
            shrinkable_tracks("repeat(auto-fit, minmax(400px, 1fr))"),
            "repeat(auto-fit, minmax(min(400px, 100%), 1fr))"
        );
    }

    #[test]
    fn hiding_is_never_proposed() {
        for hiding in [
            "display: none",
            "overflow-x: hidden",
            "overflow: visible clip",
            "visibility: hidden",
            "opacity: 0",
        ] {
            assert!(hides(&changes(hiding)), "{hiding}");
        }
        assert!(!hides(&changes("display: block; overflow-x: auto")));
    }
}
