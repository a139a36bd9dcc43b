//! Where two engines' layouts of one page differ by more than their fonts and native controls explain.

use std::collections::HashSet;

use pageglass_model::Rect;
use pageglass_model::visual::{Layout, Part};

use super::matching::{Pairs, parent_of};

const FAR_PX: f64 = 80.0;
/// Anything smaller is a rule, a dot or text for screen readers.
const LEAST_SIDE_PX: f64 = 8.0;
/// Each engine has its own idea of the boxes inside these.
const OPAQUE_TAGS: [&str; 10] =
    ["select", "datalist", "svg", "math", "video", "audio", "canvas", "object", "ruby", "colgroup"];
const PAINTED_TAGS: [&str; 10] =
    ["img", "svg", "video", "canvas", "iframe", "input", "select", "textarea", "button", "progress"];

/// A side has collapsed if no more is left than this share of it, or than a border.
const COLLAPSED_SHARE: f64 = 1.0 / 20.0;
const COLLAPSED_PX: f64 = 2.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Divergence {
    Missing,
    /// Its box where it is whole, and where it is not.
    Collapsed([Rect; 2]),
    Displaced(f64),
}

impl Divergence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Collapsed(_) => "collapsed",
            Self::Displaced(_) => "displaced",
        }
    }
}

fn tag_of(part: &Part) -> &str {
    part.name.split(['.', '#']).next().unwrap_or_default()
}

fn style<'a>(layout: &'a Layout, index: usize, property: &str) -> &'a str {
    let column = layout.properties.iter().position(|name| name == property);
    let value = column.and_then(|column| layout.styles.get(layout.parts[index].style)?.get(column));
    value.map_or("", String::as_str)
}

fn paints(layout: &Layout, index: usize) -> bool {
    let part = &layout.parts[index];
    let has = |property, nothing| !["", nothing].contains(&style(layout, index, property));
    !part.text.is_empty()
        || PAINTED_TAGS.contains(&tag_of(part))
        || has("background-image", "none")
        || has("background-color", "rgba(0, 0, 0, 0)")
}

/// For each part, whether a visitor sees something of it or of what is in it.
fn seen(layout: &Layout) -> Vec<bool> {
    let mut is_veiled = vec![false; layout.parts.len()];
    let mut is_seen = is_veiled.clone();
    let page_width = layout.parts.first().map_or(0.0, |root| root.bounds.width);
    for (index, Part { bounds, .. }) in layout.parts.iter().enumerate() {
        let is_cut_off = |parent: usize| {
            let around = &layout.parts[parent];
            let clips = !["", "visible"].contains(&style(layout, parent, "overflow-x"))
                || tag_of(around) == "details";
            let is_thin = around.bounds.width.min(around.bounds.height) < LEAST_SIDE_PX;
            let is_outside = is_thin || bounds.grown(1.0).intersection(&around.bounds).is_none();
            is_veiled[parent] || OPAQUE_TAGS.contains(&tag_of(around)) || (parent > 1 && clips && is_outside)
        };
        is_veiled[index] =
            style(layout, index, "opacity") == "0" || parent_of(layout, index).is_some_and(is_cut_off);
        is_seen[index] = !is_veiled[index]
            && paints(layout, index)
            && style(layout, index, "visibility") != "hidden"
            && bounds.width.min(bounds.height) >= LEAST_SIDE_PX
            && (bounds.x < page_width && bounds.x + bounds.width > 0.0 && bounds.bottom() > 0.0)
            && !layout.dynamic.contains(bounds);
    }
    for index in (0..layout.parts.len()).rev() {
        if let Some(parent) = parent_of(layout, index) {
            is_seen[parent] |= is_seen[index];
        }
    }
    is_seen
}

/// What is wrong in `other` with the outermost parts of `sound`, by their indexes there.
pub fn divergences(sound: &Layout, other: &Layout) -> Vec<(usize, Divergence)> {
    let (pairs, seen_here, seen_there) = (Pairs::of(other, sound), seen(sound), seen(other));
    // Where the other's list was cut, the rest is unknown and not missing.
    let last_known = pairs.old_of.iter().rposition(Option::is_some).filter(|_| other.is_cut);
    let (mut found, mut is_told) = (Vec::new(), vec![false; sound.parts.len()]);
    let (mut last_child, mut rearranged) = (vec![None; sound.parts.len()], HashSet::new());
    for index in (0..sound.parts.len()).take_while(|index| last_known.is_none_or(|last| *index <= last)) {
        let Some(parent) = parent_of(sound, index) else { continue };
        is_told[index] = is_told[parent];
        if is_told[index] || !seen_here[index] {
            continue;
        }
        let own = sound.parts[index].bounds;
        let divergence = match pairs.old_of[index].map(|twin| (twin, other.parts[twin].bounds)) {
            None => Some(Divergence::Missing),
            Some((twin, _)) if !seen_there[twin] && is_hidden_outright(other, twin) => {
                Some(Divergence::Missing)
            }
            Some((twin, there)) if is_collapse(own, there) && (paints(sound, index) || !seen_there[twin]) => {
                Some(Divergence::Collapsed([own, there]))
            }
            Some(_) => displacement(&pairs, index, parent, last_child[parent].replace(index))
                .filter(|_| rearranged.insert(parent))
                .map(Divergence::Displaced),
        };
        is_told[index] = divergence.is_some();
        found.extend(divergence.map(|divergence| (index, divergence)));
    }
    // What is gone from one layout moves its siblings.
    let vanished = |layout: &Layout, twins: &[Option<usize>], seen: &[bool], parent: Option<usize>| {
        (0..twins.len())
            .any(|index| twins[index].is_none() && seen[index] && parent_of(layout, index) == parent)
    };
    found.retain(|(index, divergence)| {
        let parent = parent_of(sound, *index);
        !matches!(divergence, Divergence::Displaced(_))
            || !(vanished(sound, &pairs.old_of, &seen_here, parent)
                || vanished(
                    other,
                    &pairs.new_of,
                    &seen_there,
                    parent.and_then(|parent| pairs.old_of[parent]),
                ))
    });
    found
}

fn is_hidden_outright(layout: &Layout, index: usize) -> bool {
    style(layout, index, "visibility") == "hidden" || style(layout, index, "opacity") == "0"
}

fn is_collapse(whole: Rect, other: Rect) -> bool {
    let shrinks = |whole: f64, other: f64| {
        whole >= 2.0 * LEAST_SIDE_PX && other <= (whole * COLLAPSED_SHARE).max(COLLAPSED_PX)
    };
    shrinks(whole.width, other.width) || shrinks(whole.height, other.height)
}

/// It goes where there is room for it, and the width of a word can change that.
fn flows(layout: &Layout, index: usize, parent: usize) -> bool {
    let is_in_flow = !["absolute", "fixed"].contains(&style(layout, index, "position"));
    is_in_flow
        && (style(layout, index, "display").starts_with("inline")
            || !["", "none"].contains(&style(layout, index, "float"))
            || (style(layout, parent, "display").ends_with("flex")
                && style(layout, parent, "flex-wrap") != "nowrap")
            || !["", "auto"].contains(&style(layout, parent, "column-count"))
            || !["", "auto"].contains(&style(layout, parent, "column-width")))
}

/// How far it lies from its twin, if nothing that it could be tied to explains that.
fn displacement(pairs: &Pairs, index: usize, parent: usize, before: Option<usize>) -> Option<f64> {
    let (here, there) = (pairs.after, pairs.before);
    let (twin, twin_parent) = (pairs.old_of[index]?, pairs.old_of[parent]?);
    let columns = [(here, parent), (there, twin_parent)]
        .map(|(layout, parent)| style(layout, parent, "grid-template-columns").matches("px").count());
    let is_refitted_grid = columns[0].abs_diff(columns[1]) == 1 && columns[0].min(columns[1]) > 1;
    let both = |index: usize| Some([here.parts[index].bounds, pairs.old_part(index)?.bounds]);
    let (own, around) = (both(index)?, both(parent)?);
    if (flows(here, index, parent) && flows(there, twin, twin_parent))
        || is_refitted_grid
        || own[1].area() == 0.0
    {
        return None;
    }
    let before = before.and_then(both);
    let origin = Rect::default();
    let anchors = [Some(around), Some([origin; 2]), before];
    let least_drift = |edges: fn(Rect) -> [f64; 3]| {
        let drifts = anchors.iter().flatten().flat_map(|anchor| {
            // Start to start, middle to middle, end to end, and its start to the anchor's end.
            [(0, 0), (1, 1), (2, 2), (0, 2)].map(|(edge, anchor_edge)| {
                let [one, two] = [0, 1].map(|side| edges(own[side])[edge] - edges(anchor[side])[anchor_edge]);
                (one - two).abs()
            })
        });
        drifts.fold(f64::INFINITY, f64::min)
    };
    let across = least_drift(|rect| [rect.x, rect.x + rect.width / 2.0, rect.x + rect.width]);
    let down = least_drift(|rect| [rect.y, rect.y + rect.height / 2.0, rect.bottom()]);
    let is_beside = |own: Rect, before: Rect| {
        let is_level = own.y < before.bottom() - 1.0 && before.y < own.bottom() - 1.0;
        is_level && (own.x >= before.x + before.width - 1.0 || before.x >= own.x + own.width - 1.0)
    };
    let is_below = |own: Rect, before: Rect| {
        own.y >= before.bottom() - 1.0 && own.x < before.x + before.width && before.x < own.x + own.width
    };
    let is_restacked = before.is_some_and(|before| {
        [(0, 1), (1, 0)]
            .iter()
            .any(|&(one, two)| is_beside(own[one], before[one]) && is_below(own[two], before[two]))
    });
    let [one, two] = [0, 1].map(|side| own[side].moved(-around[side].x, -around[side].y));
    let distance = (one.x - two.x).hypot(one.y - two.y);
    (across.max(down) >= FAR_PX || (is_restacked && distance >= FAR_PX))
        .then_some(distance.max(across).max(down))
}
