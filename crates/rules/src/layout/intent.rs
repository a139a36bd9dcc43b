//! Signs that content beyond a clipping edge is out of view by design.

mod offstage;
mod slides;
pub mod words;

use pageglass_model::artifact::{ContentStyle, Crossing, Edge, NearControl, Truncation};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Truncated(Truncation),
    Decorative,
    Moving,
    Slides,
    Offstage,
    Fade,
    ScriptedScroll,
    Toggle,
}

/// Fainter or larger text is a backdrop, and not for reading.
const MIN_READING_OPACITY: f64 = 0.3;
const MIN_BACKDROP_FONT_PX: f64 = 96.0;
/// A button further from a box than this belongs to something else.
const MAX_TOGGLE_GAP_PX: f64 = 64.0;
const ROUNDING_PX: f64 = 1.0;

pub fn intent_of(crossing: &Crossing, edge: &Edge) -> Option<Intent> {
    let clipper = edge.clipper.as_ref();
    // Scrollbar libraries hide the overflow, scroll it by script, and draw a bar of their own.
    let has_drawn_scrollbar = || {
        clipper.is_some_and(|clipper| clipper.overlay_names.iter().any(|name| words::names_scrollbar(name)))
    };
    Some(match crossing.truncation {
        Some(mark) => Intent::Truncated(mark),
        None if is_decorative(&crossing.style) => Intent::Decorative,
        None if crossing.is_moving => Intent::Moving,
        None if slides::is_slide(crossing, edge) => Intent::Slides,
        None if crossing.whole && offstage::is_put_away(crossing, edge) => Intent::Offstage,
        None if clipper.is_some_and(|clipper| clipper.has_fade) => Intent::Fade,
        None if has_drawn_scrollbar() => Intent::ScriptedScroll,
        None if has_toggle(edge) => Intent::Toggle,
        None => return None,
    })
}

fn is_decorative(style: &ContentStyle) -> bool {
    style.is_inert
        || style.aria_hidden
        || style.is_slanted
        || style.opacity < MIN_READING_OPACITY
        || style.font_px >= MIN_BACKDROP_FONT_PX
}

fn has_toggle(edge: &Edge) -> bool {
    let sizes: &[&str] = if edge.side.is_horizontal() { &["width"] } else { &["height", "rows"] };
    let transitions = edge.clipper.as_ref().map_or("", |clipper| &clipper.transitions);
    // An open panel has grown as far as it will.
    let is_open = !edge.side.is_horizontal() && edge.clipper.as_ref().is_some_and(|clipper| clipper.is_open);
    match edge.opener_is_expanded {
        _ if !is_open && sizes.iter().any(|size| transitions.contains(size)) => true,
        Some(is_expanded) => !is_expanded,
        None => edge.is_collapsed || (!edge.side.is_horizontal() && edge.controls.iter().any(unfolds)),
    }
}

fn unfolds(control: &NearControl) -> bool {
    let NearControl { words: label, is_inside, follows, has_target, is_collapsed, gap, overhang, .. } =
        control;
    if *is_inside {
        // A "Read more" that is cut off itself opens nothing.
        return *overhang <= ROUNDING_PX && (words::reveals(label) || words::opens_menu(label));
    }
    // One that named this box would be its opener.
    !has_target && *gap <= MAX_TOGGLE_GAP_PX && (*is_collapsed || (*follows && words::reveals(label)))
}

#[cfg(test)]
mod tests {
    use pageglass_model::artifact::{Clipper, Side};

    use super::*;
    use crate::testing::{crossing, edge, edge_with};

    fn of_style(adjust: fn(&mut ContentStyle)) -> Option<Intent> {
        let mut text = crossing("text", 20.0);
        adjust(&mut text.style);
        intent_of(&text, &edge(Side::Bottom))
    }

    fn at(edge: Edge) -> Option<Intent> {
        intent_of(&crossing("text", 20.0), &edge)
    }

    fn with_control(side: Side, control: NearControl) -> Option<Intent> {
        at(Edge { controls: vec![control], ..edge(side) })
    }

    #[test]
    fn plain_text_in_a_plain_box_has_no_excuse() {
        assert_eq!(Side::ALL.iter().find_map(|&side| at(edge(side))), None);
    }

    #[test]
    fn an_ellipsis_or_a_ticker_tells_that_there_is_more() {
        let truncated = Crossing { truncation: Some(Truncation::Ellipsis), ..crossing("name", 20.0) };
        assert_eq!(intent_of(&truncated, &edge(Side::Right)), Some(Intent::Truncated(Truncation::Ellipsis)));
        let ticker = Crossing { is_moving: true, ..crossing("news", 20.0) };
        assert_eq!(intent_of(&ticker, &edge(Side::Right)), Some(Intent::Moving));
    }

    #[test]
    fn text_that_is_not_for_reading_is_decoration() {
        let signs: [fn(&mut ContentStyle); 5] = [
            |style| style.opacity = 0.29,
            |style| style.font_px = 96.0,
            |style| style.aria_hidden = true,
            |style| style.is_inert = true,
            |style| style.is_slanted = true,
        ];
        assert_eq!(signs.map(of_style), [Some(Intent::Decorative); 5]);
        assert_eq!(of_style(|style| (style.opacity, style.font_px) = (0.3, 95.0)), None);
    }

    #[test]
    fn a_fade_or_a_drawn_scrollbar_excuses_the_box() {
        assert_eq!(at(edge_with(Side::Bottom, |clipper| clipper.has_fade = true)), Some(Intent::Fade));
        let under = |name: &str| at(edge_with(Side::Bottom, |own| own.overlay_names = vec![name.into()]));
        assert_eq!(under("ps__rail-y"), Some(Intent::ScriptedScroll));
        assert_eq!(under("slider-next"), None);
    }

    #[test]
    fn a_box_grows_only_along_the_axis_of_its_transition() {
        let growing = |side| at(edge_with(side, |own: &mut Clipper| own.transitions = "max-height".into()));
        assert_eq!(growing(Side::Bottom), Some(Intent::Toggle));
        assert_eq!(growing(Side::Right), None);
        let grown = |own: &mut Clipper| (own.transitions, own.is_open) = ("max-height".into(), true);
        assert_eq!(at(edge_with(Side::Bottom, grown)), None);
    }

    #[test]
    fn a_panel_that_is_open_must_show_all() {
        let opened = |is_expanded| Edge { opener_is_expanded: Some(is_expanded), ..edge(Side::Bottom) };
        assert_eq!(at(opened(false)), Some(Intent::Toggle));
        assert_eq!(at(Edge { is_collapsed: true, ..opened(true) }), None);
        assert_eq!(at(Edge { is_collapsed: true, ..edge(Side::Bottom) }), Some(Intent::Toggle));
    }

    #[test]
    fn a_show_more_button_must_follow_closely_and_name_nothing_else() {
        let button =
            NearControl { words: "Show more".into(), follows: true, gap: 64.0, ..NearControl::default() };
        assert_eq!(with_control(Side::Bottom, button.clone()), Some(Intent::Toggle));
        assert_eq!(with_control(Side::Right, button.clone()), None);
        for other in [
            NearControl { gap: 65.0, ..button.clone() },
            NearControl { follows: false, ..button.clone() },
            NearControl { has_target: true, ..button.clone() },
            NearControl { words: "Buy".into(), ..button },
        ] {
            assert_eq!(with_control(Side::Bottom, other.clone()), None, "{other:?}");
        }
        let heading = NearControl { is_collapsed: true, ..NearControl::default() };
        assert_eq!(with_control(Side::Bottom, heading), Some(Intent::Toggle));
    }

    #[test]
    fn a_button_in_the_box_must_show() {
        let inside = |words: &str, overhang| {
            let control =
                NearControl { words: words.into(), is_inside: true, overhang, ..Default::default() };
            with_control(Side::Bottom, control)
        };
        assert_eq!([inside("Read more", 0.0), inside("Menu", -8.0)], [Some(Intent::Toggle); 2]);
        assert_eq!(inside("Read more", 12.0), None);
    }
}
