//! Sizes and places. One difference moves and stretches much, so only what nothing else explains is reported.

use pageglass_model::Rect;
use pageglass_model::design::{LayerKind, Sizing};
use pageglass_model::text::shorten;

use super::content::{says_other, type_mismatches};
use super::spacing::{excess_gap, excess_padding};
use super::{AGAINST_A_DESIGN, Mismatch, Pair, Sheet, each_pair, px, span};
use crate::{Diagnosis, Docs, Hit, Rule};

pub static BOUNDS: Rule = Rule {
    name: "design_bounds_overflow",
    docs: Docs {
        summary: "An element is more than 5 px wider, narrower, taller or shorter than its layer.",
        why: "A box of the wrong size takes room from its neighbours, or crops a picture.",
        silent: "Text, and a size that follows from another difference, such as a padding or the parent's width.",
        bad: "The layer is 48 px wide; .avatar { width: 64px }",
        good: "The layer is 48 px wide; .avatar { width: 3rem }",
    },
    check: |evidence| each_pair(evidence, bounds),
    ..AGAINST_A_DESIGN
};

pub static DRIFT: Rule = Rule {
    name: "design_position_drift",
    diagnosis: Some(Diagnosis::Misplaced),
    docs: Docs {
        summary: "An element is more than 20 px from its place within its parent.",
        why: "It no longer lines up with what it belongs to.",
        silent: "What moved with its parent, or was pushed by a neighbour that differs.",
        bad: "The layer is at its parent's left; .note { margin-left: 40px }",
        good: "The layer is at its parent's left; .note { margin-left: 0 }",
    },
    check: |evidence| each_pair(evidence, drift),
    ..AGAINST_A_DESIGN
};

const SIZE_PX: f64 = 5.0;
const DRIFT_PX: f64 = 20.0;
/// Less than this is rounding.
const NOISE_PX: f64 = 1.0;
/// Figma and a browser set one font a little differently.
const TEXT_WIDTH_SHARE: f64 = 0.08;

fn length(bounds: Rect, axis: usize) -> f64 {
    [bounds.width, bounds.height][axis]
}

fn nearest_to_zero(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().min_by(|one, two| one.abs().total_cmp(&two.abs())).unwrap_or(0.0)
}

fn growth(pair: Pair, axis: usize) -> f64 {
    let drawn = length(pair.layer.bounds, axis);
    if pair.is_page() { 0.0 } else { nearest_to_zero(pair.boxes().map(|built| length(built, axis) - drawn)) }
}

/// Its padding, gap, border, words or type are not as drawn, or it is not there.
fn differs_in_itself(sheet: Sheet, index: usize) -> bool {
    let layer = &sheet.design.layers[index];
    let Some(pair) = sheet.pair(index) else { return layer.kind != LayerKind::Group && !layer.is_absolute };
    let borders = pair.twin.border.iter().zip(pair.layer.look.stroke_widths).filter(|_| pair.is_box());
    let borders = borders.map(|(built, drawn)| (built - drawn).max(0.0));
    let mut excess = excess_padding(pair).into_iter().chain([excess_gap(pair)]).chain(borders);
    excess.any(|own| own.abs() > NOISE_PX) || says_other(pair) || !type_mismatches(pair).is_empty()
}

fn differs_within(sheet: Sheet, index: usize) -> bool {
    sheet.inside(index).chain([index]).any(|own| differs_in_itself(sheet, own))
}

/// The other layers that lie in its anchor's element.
fn neighbours(pair: Pair<'_>) -> impl Iterator<Item = usize> {
    let anchor = move |index| pair.sheet.anchor_of(index).map_or(0, |anchor| anchor.index);
    pair.sheet
        .inside(anchor(pair.index))
        .filter(move |&other| other != pair.index && anchor(other) == anchor(pair.index))
}

fn is_resized_from_inside(pair: Pair, axis: usize) -> bool {
    let pushes = |inner: Pair| {
        let is_own_size = inner.layer.sizing[axis] != Sizing::Parent && !(inner.is_text() && axis == 0);
        (is_own_size && growth(inner, axis).abs() > SIZE_PX) || unexplained_drift(inner, axis).is_some()
    };
    differs_within(pair.sheet, pair.index)
        || pair.sheet.inside(pair.index).filter_map(|inner| pair.sheet.pair(inner)).any(pushes)
}

fn is_resized_from_outside(pair: Pair, axis: usize) -> bool {
    let Some(anchor) = pair.sheet.anchor_of(pair.index) else { return false };
    let takes_room =
        |other: Pair| other.layer.sizing[axis] != Sizing::Parent && growth(other, axis).abs() > SIZE_PX;
    let shares_room = |other: usize| {
        differs_within(pair.sheet, other)
            || (pair.layer.sizing[axis] == Sizing::Parent && pair.sheet.pair(other).is_some_and(takes_room))
    };
    let passes_on = anchor.layer.sizing[axis] != Sizing::Content
        && (axis == 0 || pair.layer.sizing[axis] == Sizing::Parent);
    (passes_on && growth(anchor, axis).abs() > NOISE_PX)
        || differs_in_itself(pair.sheet, anchor.index)
        || neighbours(pair).any(shares_room)
}

/// Widths are mostly handed down, and heights up.
fn is_size_explained(pair: Pair, axis: usize) -> bool {
    let is_leaf = pair.sheet.inside(pair.index).next().is_none();
    let is_rewrapped = axis == 1 && !is_leaf && growth(pair, 0).abs() > SIZE_PX;
    match pair.layer.sizing[axis] {
        Sizing::Fixed if is_leaf => differs_in_itself(pair.sheet, pair.index),
        Sizing::Content => {
            is_rewrapped
                || is_resized_from_inside(pair, axis)
                || (axis == 1 && is_resized_from_outside(pair, axis))
        }
        _ if axis == 0 => differs_within(pair.sheet, pair.index) || is_resized_from_outside(pair, axis),
        _ => is_rewrapped || is_resized_from_inside(pair, axis) || is_resized_from_outside(pair, axis),
    }
}

fn bounds(pair: Pair) -> Option<Hit> {
    let layers = &pair.sheet.design.layers;
    let texts =
        pair.sheet.inside(pair.index).map(|inner| &layers[inner]).filter(|inner| inner.text.is_some());
    let text_width = texts.map(|inner| inner.bounds.width).sum::<f64>().min(pair.layer.bounds.width);
    let mismatch = |axis: usize| {
        let follows_text = axis == 0 && pair.layer.sizing[0] == Sizing::Content;
        let tolerance = SIZE_PX + if follows_text { text_width * TEXT_WIDTH_SHARE } else { 0.0 };
        let (name, drawn) = (["width", "height"][axis], length(pair.layer.bounds, axis));
        let mismatch = Mismatch::of_length(name, name, drawn, drawn + growth(pair, axis), tolerance);
        mismatch.filter(|_| !is_size_explained(pair, axis))
    };
    // The box of a group is only what its children happen to cover.
    let has_own_box = pair.layer.kind != LayerKind::Group
        || pair.layer.sizing != [Sizing::Unknown; 2]
        || pair.sheet.inside(pair.index).next().is_none();
    let is_compared = pair.index > 0 && has_own_box && (pair.is_box() || pair.layer.kind == LayerKind::Icon);
    let mismatches: Vec<_> = (0..2).filter(|_| is_compared).filter_map(mismatch).collect();
    let worst = growth(pair, 0).abs().max(growth(pair, 1).abs()).round();
    Some(pair.hit(&mismatches, None)?.metric(worst, SIZE_PX, "px"))
}

/// How far its start, middle and end are from where they were drawn in its anchor, for each reading of its box.
fn offsets(pair: Pair, anchor: Pair, axis: usize) -> [[f64; 3]; 2] {
    let origin = if anchor.is_page() { 0.0 } else { span(anchor.twin.element.bounds, axis)[0] };
    let [start, end] =
        span(pair.layer.bounds, axis).map(|edge| edge - span(anchor.layer.bounds, axis)[0] + origin);
    pair.boxes().map(|built| {
        let [own_start, own_end] = span(built, axis);
        [own_start - start, (own_start - start).midpoint(own_end - end), own_end - end]
    })
}

fn shift(pair: Pair, anchor: Pair, axis: usize) -> f64 {
    let offsets = offsets(pair, anchor, axis);
    // The box of a block of text says nothing of where in it the words are.
    let is_aligned_text = pair.is_text() && axis == 0;
    nearest_to_zero(offsets[usize::from(is_aligned_text)..].iter().flatten().copied())
}

/// How far the differences of its anchor and its neighbours can have pushed it.
fn slack(pair: Pair, anchor: Pair, axis: usize) -> f64 {
    let layers = &pair.sheet.design.layers;
    let is_beside = |other: usize, axis: usize| {
        let ([start, end], [other_start, other_end]) =
            (span(pair.layer.bounds, axis), span(layers[other].bounds, axis));
        other_end <= start + NOISE_PX || end <= other_start + NOISE_PX
    };
    // What is above pushes all below it down, and what is to the left only its own row.
    let is_in_line = |&other: &usize| {
        !layers[other].is_absolute && is_beside(other, axis) && (axis == 1 || !is_beside(other, 1))
    };
    let gap = anchor.layer.stack.and_then(|stack| stack.gap).unwrap_or(0.0);
    let push = |other: usize| match pair.sheet.pair(other) {
        Some(other) => growth(other, axis).abs() + excess_gap(anchor).abs(),
        None if pair.sheet.is_absent(other) => length(layers[other].bounds, axis) + gap,
        None => 0.0,
    };
    let padding = excess_padding(anchor);
    neighbours(pair).filter(is_in_line).map(push).sum::<f64>()
        + padding[1 - axis].abs()
        + padding[3 - axis].abs()
}

fn unexplained_drift(pair: Pair, axis: usize) -> Option<f64> {
    let anchor = pair.sheet.anchor_of(pair.index)?;
    let moved = Some(shift(pair, anchor, axis)).filter(|moved| moved.abs() > DRIFT_PX)?;
    let stretches = anchor.layer.sizing[axis] == Sizing::Content
        || (axis == 1 && anchor.layer.sizing[axis] == Sizing::Unknown);
    let grown =
        if stretches && !is_resized_by_others(pair, anchor, axis) { 0.0 } else { growth(anchor, axis) };
    let keeps_alignment = [grown / 2.0, grown].iter().any(|own| (moved - own).abs() <= SIZE_PX);
    let follows = |other: Pair| {
        let is_before = span(other.layer.bounds, axis)[1] <= span(pair.layer.bounds, axis)[0] + NOISE_PX;
        is_before
            && (shift(other, anchor, axis) - moved).abs() <= DRIFT_PX
            && shift(other, anchor, axis).abs() > DRIFT_PX
    };
    let is_pushed = || neighbours(pair).filter_map(|other| pair.sheet.pair(other)).any(follows);
    (moved.abs() > DRIFT_PX + slack(pair, anchor, axis) && !keeps_alignment && !is_pushed()).then_some(moved)
}

fn is_resized_by_others(pair: Pair, anchor: Pair, axis: usize) -> bool {
    let is_larger = |other: Pair| growth(other, axis).abs() > SIZE_PX;
    differs_within(pair.sheet, anchor.index)
        || neighbours(pair).filter_map(|other| pair.sheet.pair(other)).any(is_larger)
}

fn drift(pair: Pair) -> Option<Hit> {
    let (axis, moved) = (0..2).find_map(|axis| Some((axis, unexplained_drift(pair, axis)?.round())))?;
    let way = [["left of", "right of"], ["above", "below"]][axis][usize::from(moved > 0.0)];
    let (drawn, name) = (span(pair.layer.bounds, axis)[0], ["x", "y"][axis]);
    let hit = pair.says(format!(
        "is {} px {way} where the design has {:?}",
        moved.abs(),
        shorten(&pair.layer.name, 40)
    ));
    let hit = hit.metric(moved.abs(), DRIFT_PX, "px").expected(format!("{name} within {}", px(DRIFT_PX)));
    Some(hit.data("axis", name).data("expected", drawn).data("actual", drawn + moved))
}
