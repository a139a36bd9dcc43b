//! The room in and between the children of an auto layout.

use pageglass_model::Rect;
use pageglass_model::design::Stack;

use super::{AGAINST_A_DESIGN, Mismatch, Pair, SIDES, each_pair, four_lengths, px, span};
use crate::{Docs, Hit, Rule};

pub static PADDING: Rule = Rule {
    name: "design_spacing_mismatch",
    docs: Docs {
        summary: "An element's padding is more than 2 px from that of its auto layout.",
        why: "Uneven padding makes parts of one family look unrelated.",
        silent: "Padding that is less by the border, and room that a wrapper or centring makes.",
        bad: "The padding is 24; .card { padding: 16px }",
        good: "The padding is 24; .card { padding: 23px; border: 1px solid }",
    },
    check: |evidence| each_pair(evidence, padding),
    ..AGAINST_A_DESIGN
};

pub static GAP: Rule = Rule {
    name: "design_gap_mismatch",
    docs: Docs {
        summary: "The room between an element's children is more than 2 px from the gap of its auto layout.",
        why: "Gaps tell what belongs together.",
        silent: "The right gap made of margins, and children that the design spreads out.",
        bad: "The gap is 24; .plans { gap: 8px }",
        good: "The gap is 24; .plan + .plan { margin-left: 24px }",
    },
    check: |evidence| each_pair(evidence, gap),
    ..AGAINST_A_DESIGN
};

const TOLERANCE: f64 = 2.0;

/// The children in its flow, each with its element if it has one.
fn children<'a>(pair: Pair<'a>) -> Vec<(Rect, Option<Pair<'a>>)> {
    let layers = &pair.sheet.design.layers;
    let own = pair
        .sheet
        .inside(pair.index)
        .filter(|&inner| layers[inner].parent == Some(pair.index) && !layers[inner].is_absolute);
    own.map(|inner| (layers[inner].bounds, pair.sheet.pair(inner))).collect()
}

/// Whether some child is as far from this side as in the design.
fn keeps_inset(pair: Pair, side: usize) -> bool {
    let (axis, end) = ([1, 0, 1, 0][side], [0, 1, 1, 0][side]);
    let inset = |outer: Rect, inner: Rect| span(outer, axis)[end] - span(inner, axis)[end];
    let keeps = |inner: Pair| {
        let drawn = inset(pair.layer.bounds, inner.layer.bounds);
        inner.boxes().iter().any(|built| (inset(pair.twin.element.bounds, *built) - drawn).abs() <= TOLERANCE)
    };
    pair.sheet.inside(pair.index).filter_map(|inner| pair.sheet.pair(inner)).any(keeps)
}

/// By how much each side has more padding than drawn.
pub(super) fn excess_padding(pair: Pair) -> [f64; 4] {
    let Some(Stack { padding: drawn, .. }) = pair.layer.stack.filter(|_| pair.is_box()) else {
        return [0.0; 4];
    };
    [0, 1, 2, 3].map(|side| {
        let excess = pair.twin.padding[side] - drawn[side];
        let with_border = excess + pair.twin.border[side];
        // Centring or a wrapper may make the room in one of the two, and padding in the other.
        let is_made_otherwise =
            (pair.twin.padding[side] == 0.0 || drawn[side] == 0.0) && keeps_inset(pair, side);
        match () {
            () if is_made_otherwise => 0.0,
            () if with_border.abs() < excess.abs() => with_border,
            () => excess,
        }
    })
}

fn padding(pair: Pair) -> Option<Hit> {
    let (drawn, excess) = (pair.layer.stack?.padding, excess_padding(pair));
    let side = |at: usize| {
        let field = ["paddingTop", "paddingRight", "paddingBottom", "paddingLeft"][at];
        Mismatch::of(field, &format!("padding-{}", SIDES[at]), px(drawn[at]), px(pair.twin.padding[at]))
    };
    let mut mismatches: Vec<_> = (0..4).filter(|&at| excess[at].abs() > TOLERANCE).map(side).collect();
    if mismatches.len() == 4 {
        mismatches =
            vec![Mismatch::of("paddingTop", "padding", four_lengths(drawn), four_lengths(pair.twin.padding))];
    }
    let worst = excess.iter().fold(0.0_f64, |worst, own| worst.max(own.abs()));
    Some(pair.hit(&mismatches, Some(("padding", four_lengths(drawn))))?.metric(worst, TOLERANCE, "px"))
}

/// By how much its children are further apart than drawn. One child that is out of place is no gap.
pub(super) fn excess_gap(pair: Pair) -> f64 {
    let Some(Stack { axis, gap: Some(drawn), .. }) = pair.layer.stack.filter(|_| !pair.is_page()) else {
        return 0.0;
    };
    let (children, declared) = (children(pair), pair.twin.gaps[axis]);
    let excess = |two: &[(Rect, Option<Pair>)]| {
        let (first, second) = (two[0].1?.boxes(), two[1].1?.boxes());
        let drawn = span(two[1].0, axis)[0] - span(two[0].0, axis)[1];
        let readings = first
            .into_iter()
            .flat_map(|one| second.map(|two| span(two, axis)[0] - span(one, axis)[1] - drawn));
        readings.min_by(|one, two| one.abs().total_cmp(&two.abs()))
    };
    let measured: Vec<f64> = children.windows(2).filter_map(excess).collect();
    let least = measured.iter().copied().min_by(|one, two| one.abs().total_cmp(&two.abs()));
    let agree = measured.iter().all(|own| *own > 0.0) || measured.iter().all(|own| *own < 0.0);
    match (declared, least) {
        _ if children.len() < 2 => 0.0,
        (Some(declared), Some(least)) if least.abs() <= TOLERANCE && (declared - drawn).abs() > TOLERANCE => {
            least
        }
        (Some(declared), _) => declared - drawn,
        (None, least) => least.filter(|_| agree).unwrap_or(0.0),
    }
}

fn gap(pair: Pair) -> Option<Hit> {
    let (stack, excess) = (pair.layer.stack?, excess_gap(pair));
    let property = ["column-gap", "row-gap"][stack.axis];
    let mismatch =
        Mismatch::of_length("gap", property, stack.gap?, (stack.gap? + excess).round(), TOLERANCE)?;
    Some(pair.hit(&[mismatch], Some(("gap", px(stack.gap?))))?.metric(excess.abs().round(), TOLERANCE, "px"))
}
