//! Tells a carousel or a scripted strip from a row that is too long.

use pageglass_model::artifact::{Crossing, Edge, Labels, NearControl};

use super::words;

/// A slide may leave room for a glimpse of the next.
const MIN_SHARE_ALONG_STAGE: f64 = 0.88;
const MIN_SHARE_ACROSS_STAGE: f64 = 0.8;
const MAX_EXCESS_OVER_STAGE_PX: f64 = 2.0;

pub fn is_slide(crossing: &Crossing, edge: &Edge) -> bool {
    let (item, clipper) = (crossing.series_item.as_ref(), edge.clipper.as_ref());
    // What sticks out of the slide on show is as lost as anywhere else.
    if item.is_some_and(|item| item.is_on_stage) {
        return false;
    }
    if clipper.is_some_and(|clipper| clipper.is_scrolled) && !crossing.is_aligned_out {
        return true;
    }
    let is_declared =
        declares_slides(&crossing.labels) || clipper.is_some_and(|clipper| declares_slides(&clipper.labels));
    if crossing.in_table && !is_declared {
        return false;
    }
    let is_strip = clipper.is_some() && edge.side.is_horizontal();
    if is_strip && edge.controls.iter().any(|control| moves_strip(control, crossing)) {
        return true;
    }
    let Some(item) = item else { return false };
    let along = edge.stage.along * MIN_SHARE_ALONG_STAGE..=edge.stage.along + MAX_EXCESS_OVER_STAGE_PX;
    let fills_across = item.size.across >= edge.stage.across * MIN_SHARE_ACROSS_STAGE;
    // Cards in a plain row often have a transition too, for hovering. A track has it on their parent.
    let is_on_track = item.is_transformed
        || ["transform", "translate"].iter().any(|property| item.track_transitions.contains(property));
    let is_full_slide = along.contains(&item.size.along)
        && (is_strip || (fills_across && (is_on_track || clipper.is_none())));
    is_full_slide || ((crossing.whole || edge.side.is_horizontal()) && (is_on_track || is_declared))
}

fn declares_slides(Labels { names, role_descriptions }: &Labels) -> bool {
    names.iter().any(|name| words::names_slides(name))
        || role_descriptions.iter().any(|role| words::describes_slides(role))
}

/// The arrows of a strip are not on the strip.
fn moves_strip(control: &NearControl, crossing: &Crossing) -> bool {
    let is_on_strip = control.branch.is_some() && control.branch == crossing.branch;
    (words::turns_page(&control.words) || words::names_pager(&control.names))
        && (!is_on_strip || control.is_out_of_flow)
}

#[cfg(test)]
mod tests {
    use pageglass_model::artifact::{Extent, SeriesItem, Side};

    use super::*;
    use crate::testing::{crossing, edge, edge_with};

    /// On a stage of 400 by 200.
    fn card(along: f64, adjust: impl FnOnce(&mut SeriesItem)) -> Crossing {
        let mut item = SeriesItem { size: Extent { along, across: 200.0 }, ..SeriesItem::default() };
        adjust(&mut item);
        Crossing { series_item: Some(item), branch: Some(7), ..crossing("card", 20.0) }
    }

    fn named(name: &str) -> Labels {
        Labels { names: vec![name.into()], ..Labels::default() }
    }

    #[test]
    fn a_slide_fills_its_stage_and_a_card_does_not() {
        let slides =
            [351.0, 352.0, 402.0, 403.0].map(|size| is_slide(&card(size, |_| ()), &edge(Side::Right)));
        assert_eq!(slides, [false, true, true, false]);
    }

    #[test]
    fn blocks_below_each_other_need_a_track() {
        assert!(!is_slide(&card(400.0, |_| ()), &edge(Side::Bottom)));
        assert!(is_slide(&card(400.0, |item| item.is_transformed = true), &edge(Side::Bottom)));
        let narrow = card(400.0, |item| (item.is_transformed, item.size.across) = (true, 159.0));
        assert!(!is_slide(&narrow, &edge(Side::Bottom)));
    }

    #[test]
    fn small_cards_are_slides_by_their_track_or_their_name() {
        let (right, plain) = (edge(Side::Right), card(120.0, |_| ()));
        assert!(is_slide(&card(120.0, |item| item.track_transitions = "all, transform".into()), &right));
        assert!(!is_slide(&card(120.0, |item| item.track_transitions = "all".into()), &right));
        assert!(is_slide(&Crossing { labels: named("swiper-wrapper"), ..plain.clone() }, &right));
        let declared = edge_with(Side::Right, |own| own.labels.role_descriptions = vec!["Carousel".into()]);
        assert!(is_slide(&plain, &declared));
    }

    #[test]
    fn what_sticks_out_of_the_slide_on_show_is_lost() {
        let scrolled = edge_with(Side::Right, |clipper| clipper.is_scrolled = true);
        assert!(is_slide(&crossing("text", 20.0), &scrolled));
        assert!(!is_slide(&card(400.0, |item| item.is_on_stage = true), &scrolled));
    }

    #[test]
    fn a_table_is_no_carousel_unless_it_says_so() {
        let cell = Crossing { in_table: true, ..card(400.0, |_| ()) };
        assert!(!is_slide(&cell, &edge(Side::Right)));
        assert!(is_slide(&Crossing { labels: named("slider"), ..cell }, &edge(Side::Right)));
    }

    #[test]
    fn arrows_move_a_strip_unless_they_are_items_of_it() {
        let with_arrow = |branch, is_out_of_flow| {
            let arrow = NearControl { words: "›".into(), branch, is_out_of_flow, ..NearControl::default() };
            is_slide(&card(120.0, |_| ()), &Edge { controls: vec![arrow], ..edge(Side::Right) })
        };
        assert!(with_arrow(None, false) && with_arrow(Some(9), false) && with_arrow(Some(7), true));
        assert!(!with_arrow(Some(7), false));
    }
}
