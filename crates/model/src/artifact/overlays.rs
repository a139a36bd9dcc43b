//! What opens over a page, and how much of it can be used.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Element, Side};
use crate::named::named;

named!(
    /// What its markup says that it is. A panel is fixed, and says nothing.
    OverlayKind { Dialog = "dialog", Menu = "menu", Panel = "panel" }
);

named!(
    /// What ends the view: the screen or the page, a box that hides its overflow, or one that scrolls.
    /// Past a stuck one's edge of the screen, content shows only once the page is scrolled to its end.
    Barrier { Screen = "screen", Stuck = "stuck", Hider = "hider", Scroller = "scroller" }
);

/// A floating layer of which a part cannot be brought into view, or which is fixed to an ancestor.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Overlay {
    /// The box that a person takes for it.
    pub element: Element,
    /// The one that floats, which may be a wrapper around that.
    pub layer: Element,
    pub kind: OverlayKind,
    /// Exploring has just brought it up.
    pub was_opened: bool,
    /// The nodes in it.
    pub parts: Vec<u32>,
    pub shortfalls: Vec<Shortfall>,
    pub confinement: Option<Confinement>,
}

/// What lies past one edge, however all is scrolled.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shortfall {
    /// The box that cuts, or else the one that floats.
    pub owner: Element,
    pub barrier: Barrier,
    pub side: Side,
    /// The most that is lost.
    pub px: f64,
    /// The share of the screen that the overlay takes, along that axis.
    pub span: f64,
    /// It rests against that edge of the screen, and its own offset or transform takes it past.
    pub is_parked: bool,
    pub lost: Vec<LostPart>,
}

/// Text, or a control that has none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LostPart {
    pub content: Element,
    pub is_text: bool,
    /// How far it reaches past the edge, and its size along that axis.
    pub px: f64,
    pub size: f64,
}

/// The ancestor that takes the screen's place for a fixed box.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Confinement {
    pub ancestor: Element,
    /// The one that makes it so, such as `backdrop-filter`.
    pub property: String,
    pub height: f64,
    pub screen_height: f64,
    /// How far from the screen's is the ancestor's bottom or middle, where the box goes by that.
    pub drift: f64,
    /// How much of the content has no room in it.
    pub spill: f64,
    pub clips: bool,
}

/// Links that came up under the pointer, and what else was tried to bring them up.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HoverMenu {
    /// What was hovered.
    pub element: Element,
    pub menu: Element,
    pub links: Vec<Element>,
    /// Each of them leads where a link in sight does too.
    pub is_repeated: bool,
    /// A control beside it may toggle it, and was not pressed since it may also leave or change something.
    pub has_untried_toggle: bool,
    pub opens_by_key: bool,
    pub opens_by_tap: bool,
}
