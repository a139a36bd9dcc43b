//! Tells content that is put out of sight from content that is pushed there by what comes before it.

use pageglass_model::artifact::{Crossing, Displacement, Edge, Inset, Side};

/// A paragraph's first line is indented less than this, and text that stands for a picture more.
const MAX_PARAGRAPH_INDENT_PX: f64 = 50.0;
/// A box with less room is shut.
const MIN_OPEN_PX: f64 = 2.0;
/// A smaller negative margin joins borders, however small the box.
const MIN_HIDING_MARGIN_PX: f64 = 8.0;
const ROUNDING_PX: f64 = 1.0;
/// A drawer waits closer to the edge than this.
const AT_EDGE_PX: f64 = 24.0;
/// Nobody lays content out further past an edge except to hide it.
const FAR_AWAY_PX: f64 = 2000.0;

/// For content of which nothing shows.
pub fn is_put_away(crossing: &Crossing, edge: &Edge) -> bool {
    let line_start = if crossing.style.is_right_to_left { Side::Right } else { Side::Left };
    let is_moved_away = [Side::Top, line_start].contains(&edge.side)
        || crossing.displacements.iter().any(|displacement| hides(displacement, edge.side));
    (is_moved_away && !crossing.is_aligned_out)
        || crossing.style.text_indent.abs() > MAX_PARAGRAPH_INDENT_PX
        || edge.clipper.as_ref().is_some_and(|clipper| clipper.room < MIN_OPEN_PX)
}

fn hides(
    Displacement { size, margin, shift, is_scaled_or_turned, inset }: &Displacement,
    side: Side,
) -> bool {
    // A transform that only centres a box, or gives it a layer, has not put it away.
    let is_moved_out = *is_scaled_or_turned || shift.is_none_or(|shift| shift > 0.0);
    let is_pulled_out = -margin >= (size - ROUNDING_PX).max(MIN_HIDING_MARGIN_PX);
    let waits = |inset: &Inset| inset.has_transition || !(inset.is_partly_shown || is_stranded(inset, side));
    is_moved_out || is_pulled_out || inset.as_ref().is_some_and(waits)
}

/// Left behind at an offset in pixels that suits a wider page.
fn is_stranded(inset: &Inset, side: Side) -> bool {
    side == Side::Right
        && !inset.is_fixed
        && !inset.has_opener
        && (AT_EDGE_PX..=FAR_AWAY_PX).contains(&inset.gap)
        && inset.left_in_viewports.is_some_and(|viewports| viewports.fract() != 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{crossing, edge, edge_with};

    fn hidden_by(adjust: impl FnOnce(&mut Displacement)) -> bool {
        let mut drawer = Displacement { size: 300.0, shift: Some(0.0), ..Displacement::default() };
        adjust(&mut drawer);
        is_put_away(&Crossing { displacements: vec![drawer], ..crossing("link", 90.0) }, &edge(Side::Right))
    }

    #[test]
    fn only_alignment_pushes_content_before_its_start() {
        let mut text = crossing("text", 90.0);
        let sides = |text: &Crossing| {
            Side::ALL.iter().copied().filter(|&side| is_put_away(text, &edge(side))).collect::<Vec<_>>()
        };
        assert_eq!(sides(&text), [Side::Top, Side::Left]);
        text.style.is_right_to_left = true;
        assert_eq!(sides(&text), [Side::Top, Side::Right]);
        text.is_aligned_out = true;
        assert_eq!(sides(&text), []);
    }

    #[test]
    fn a_large_indent_or_a_shut_box_hides_on_purpose() {
        let indented = |indent| {
            let mut text = crossing("text", 90.0);
            text.style.text_indent = indent;
            is_put_away(&text, &edge(Side::Right))
        };
        assert_eq!([50.0, 100.0].map(indented), [false, true]);
        let in_room =
            |room| is_put_away(&crossing("text", 90.0), &edge_with(Side::Bottom, |own| own.room = room));
        assert_eq!([0.0, 2.0].map(in_room), [true, false]);
    }

    #[test]
    fn a_transform_must_move_it_towards_the_edge() {
        let shifted = |shift| hidden_by(|drawer| drawer.shift = shift);
        assert_eq!([Some(300.0), None, Some(0.0), Some(-150.0)].map(shifted), [true, true, false, false]);
        assert!(hidden_by(|drawer| drawer.is_scaled_or_turned = true));
    }

    #[test]
    fn a_negative_margin_must_be_as_large_as_the_box() {
        let pulled = |(size, margin)| hidden_by(|drawer| (drawer.size, drawer.margin) = (size, margin));
        assert_eq!([(300.0, -299.0), (300.0, -15.0), (1.0, -1.0)].map(pulled), [true, false, false]);
    }

    #[test]
    fn a_drawer_waits_and_a_box_at_a_desktop_offset_is_stranded() {
        let waits = |inset: Inset| hidden_by(|drawer| drawer.inset = Some(inset));
        let stranded = Inset { gap: 525.0, left_in_viewports: Some(2.4), ..Inset::default() };
        assert!(!waits(stranded.clone()));
        assert!(!waits(Inset { is_partly_shown: true, ..Inset::default() }));
        for drawer in [
            Inset { gap: 23.0, ..stranded.clone() },
            Inset { gap: 2001.0, ..stranded.clone() },
            Inset { left_in_viewports: Some(2.0), ..stranded.clone() },
            Inset { left_in_viewports: None, ..stranded.clone() },
            Inset { is_fixed: true, ..stranded.clone() },
            Inset { has_opener: true, ..stranded.clone() },
            Inset { has_transition: true, is_partly_shown: true, ..stranded },
        ] {
            assert!(waits(drawer.clone()), "{drawer:?}");
        }
    }
}
