//! What shows only on scrolling, of the page or of a pane. The *port* is the part of that which is in view.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Element;

/// A box with `position: sticky`, in something that scrolls down.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sticky {
    pub element: Element,
    /// Its containing block, which it cannot leave.
    pub block: Element,
    /// It has a `top` or a `bottom`.
    pub has_inset: bool,
    /// How far it went past the edge of the port when that was scrolled. 0 if nothing suggested that it would.
    pub slip: f64,
    pub port_height: f64,
    pub height: f64,
    /// With its padding.
    pub content_height: f64,
    /// Its width as a share of the port's.
    pub width_share: f64,
    /// How far below the start of all that scrolls it lies.
    pub offset: f64,
    /// How far it could move in its block.
    pub travel: f64,
    /// How far the content of its block runs past that.
    pub spill: f64,
    /// It is an item of a row, and as tall as that.
    pub is_stretched: bool,
    /// How far down a column beside its block goes on.
    pub column_beside: f64,
    /// Its scroll container, if that has next to nothing to scroll.
    pub idle_container: Option<IdleContainer>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IdleContainer {
    pub element: Element,
    pub height: f64,
    /// It has a `max-height`, and would scroll with more content.
    pub is_capped: bool,
}

/// The target of a link within the page, which comes to rest with a bar in front of its first words.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Anchor {
    pub element: Element,
    pub fragment: String,
    pub bar: Element,
    /// The pane that scrolls, or the root.
    pub scroller: Element,
    /// From the top of the port to the bottom of the lowest bar.
    pub bar_bottom: f64,
    /// From the top of the words to there.
    pub depth: f64,
    pub text_height: f64,
    /// A `:target` rule gives it another size or place.
    pub moves_as_target: bool,
}

/// Content that is in front of a fixed or sticky bar while it scrolls past.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pass {
    pub bar: Element,
    /// The box whose `z-index` counts for the bar: itself, or a stacking context around it.
    pub bar_layer: Element,
    pub bar_level: Option<i32>,
    pub bar_height: f64,
    pub bar_has_controls: bool,
    /// The box whose `z-index` counts for the content.
    pub element: Element,
    pub level: Option<i32>,
    /// Of what it covers.
    pub width: f64,
    /// It is opaque, as wide as the bar and as tall as the port.
    pub is_sheet: bool,
}

/// A bar with no background, whose words meet those that scroll past behind it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClearBar {
    pub bar: Element,
    pub text: Element,
    /// Of what the two lines share.
    pub width: f64,
}

/// The pane that scrolls in the page's stead, in a page that scrolls too.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ShellPane {
    pub element: Element,
    pub top: f64,
    pub height: f64,
    pub viewport_height: f64,
    /// How far the page scrolls.
    pub page_range: f64,
}
