//! Signs that one thing lies on another by design.

use pageglass_model::artifact::Layers;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layering {
    Popup,
    Moving,
    Stack,
    Badge,
    /// A second copy of the words, for a shadow or an outline.
    Echo,
    Watermark,
}

/// Of the larger one, for cards or slides that are laid on each other so that one shows at a time.
const MIN_SHARED_AREA: f64 = 0.75;
/// Of the sheet above it, or of the viewport.
const MIN_DRAWER_HEIGHT_SHARE: f64 = 0.9;
const SLIDING_PROPERTIES: [&str; 5] = ["transform", "translate", "left", "right", "all"];
const ROUNDING_PX: f64 = 1.0;

/// `is_opaque`: a hit test has shown that nothing of the lower box shows through the upper one.
pub fn layering_of(layers: &Layers, is_opaque: bool) -> Option<Layering> {
    if layers.has_popup || layers.is_empty_scrim || layers.is_busy {
        Some(Layering::Popup)
    } else if layers.is_moving {
        Some(Layering::Moving)
    } else {
        let hides_all = is_opaque || layers.is_solid;
        (hides_all && (is_stack(layers) || waits_beneath(layers))).then_some(Layering::Stack)
    }
}

fn is_stack(Layers { under, over, over_is_fixed, viewport_height, .. }: &Layers) -> bool {
    // A header may happen to be the size of the title that it hides.
    if *over_is_fixed && over.height < viewport_height / 2.0 {
        return false;
    }
    let shared = under.intersection(over).map_or(0.0, |shared| shared.area());
    shared >= MIN_SHARED_AREA * under.area().max(over.area())
}

/// A drawer or a row's actions, which wait under a sheet that slides aside.
fn waits_beneath(layers: &Layers) -> bool {
    let (under, sheet) = (layers.under, layers.over.grown(ROUNDING_PX));
    let is_enclosed = under.x >= sheet.x
        && under.y >= sheet.y
        && under.right() <= sheet.right()
        && under.bottom() <= sheet.bottom();
    let is_as_tall = under.height >= layers.over.height.min(layers.viewport_height) * MIN_DRAWER_HEIGHT_SHARE;
    let slides = SLIDING_PROPERTIES.iter().any(|property| layers.over_transitions.contains(property));
    layers.under_is_out_of_flow && is_enclosed && is_as_tall && (slides || layers.under_is_collapsed)
}

#[cfg(test)]
mod tests {
    use pageglass_model::Rect;

    use super::*;
    use crate::testing::layers;

    #[test]
    fn a_bar_over_content_has_no_excuse() {
        assert_eq!(layering_of(&layers(), true), None);
    }

    #[test]
    fn a_fixed_bar_makes_no_stack_with_a_title_of_its_size() {
        let alike = Layers { under: layers().over, ..layers() };
        assert_eq!(layering_of(&alike, true), Some(Layering::Stack));
        assert_eq!(layering_of(&Layers { over_is_fixed: true, ..alike }, true), None);
    }

    #[test]
    fn what_goes_away_again_may_cover_anything() {
        for popup in [
            Layers { has_popup: true, ..layers() },
            Layers { is_empty_scrim: true, ..layers() },
            Layers { is_busy: true, ..layers() },
        ] {
            assert_eq!(layering_of(&popup, false), Some(Layering::Popup), "{popup:?}");
        }
        assert_eq!(layering_of(&Layers { is_moving: true, ..layers() }, false), Some(Layering::Moving));
    }

    #[test]
    fn a_stack_is_of_one_size_and_hides_what_is_below() {
        let card = Rect::new(0.0, 0.0, 400.0, 200.0);
        let moved = |dx| Layers { under: card, over: card.moved(dx, 0.0), ..layers() };
        assert_eq!(layering_of(&moved(100.0), true), Some(Layering::Stack));
        assert_eq!(layering_of(&moved(101.0), true), None);
        assert_eq!(layering_of(&moved(0.0), false), None);
        assert_eq!(layering_of(&Layers { is_solid: true, ..moved(0.0) }, false), Some(Layering::Stack));
    }

    #[test]
    fn a_drawer_waits_only_under_a_page_that_can_slide_aside() {
        let drawer = Layers {
            under: Rect::new(0.0, 0.0, 240.0, 800.0),
            over: Rect::new(0.0, 0.0, 375.0, 3000.0),
            under_is_out_of_flow: true,
            over_transitions: "transform".into(),
            ..layers()
        };
        let still = Layers { over_transitions: "color".into(), ..drawer.clone() };
        assert_eq!(layering_of(&drawer, true), Some(Layering::Stack));
        assert_eq!(
            layering_of(&Layers { under_is_collapsed: true, ..still.clone() }, true),
            Some(Layering::Stack)
        );
        for other in [
            still,
            Layers { under_is_out_of_flow: false, ..drawer.clone() },
            Layers { under: Rect::new(0.0, 0.0, 240.0, 719.0), ..drawer.clone() },
            Layers { under: drawer.under.moved(-2.0, 0.0), ..drawer },
        ] {
            assert_eq!(layering_of(&other, true), None, "{other:?}");
        }
    }
}
