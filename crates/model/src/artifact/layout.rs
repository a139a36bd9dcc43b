//! Boxes that leave, cut or cover other boxes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Element;
use crate::named::named;

named!(Side { Top = "top", Right = "right", Bottom = "bottom", Left = "left" });

/// A box that makes the page scroll sideways.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Overflow {
    pub culprit: Element,
    /// The boxes that it stretches, or the items that do not fit in it.
    pub involved: Vec<Element>,
    pub side: Side,
    pub px: f64,
    /// A `::before` or `::after` of the culprit sticks out, not its own box.
    pub pseudo: bool,
    pub in_frame: bool,
}

named!(
    /// A sign that content is out of view by design.
    Intent {
        Ellipsis = "ellipsis",
        LineClamp = "line_clamp",
        Fade = "fade",
        Toggle = "toggle",
        ScriptedScroll = "scripted_scroll",
        Slides = "slides",
        Moving = "moving",
        Offstage = "offstage",
        Decorative = "decorative",
    }
);

/// Text or a control beyond an edge that does not scroll.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cut {
    pub content: Element,
    pub clipper: Element,
    /// The outermost box that crosses the edge with the content.
    pub carrier: Element,
    pub others: Vec<Element>,
    pub side: Side,
    pub px: f64,
    /// None of the content shows.
    pub whole: bool,
    pub at_page_edge: bool,
    /// The clipping box is exactly one line tall.
    pub is_one_line: bool,
    pub intent: Option<Intent>,
}

named!(
    /// A sign that one thing lies on another by design.
    Layering {
        Popup = "popup",
        Stack = "stack",
        Watermark = "watermark",
        Echo = "echo",
        Badge = "badge",
        Moving = "moving",
    }
);

/// Text that shares its place with other text, or lies under an opaque box.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Collision {
    pub text: Element,
    pub partner: Element,
    /// The two sibling boxes that hold them.
    pub branches: [Element; 2],
    pub others: Vec<Element>,
    pub painted_over: bool,
    pub width: f64,
    pub height: f64,
    /// The height of the smaller glyphs involved.
    pub glyph_height: f64,
    pub layering: Option<Layering>,
}

/// Controls that no hit test reached at any scroll position, and what was hit in their place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cover {
    pub cover: Element,
    pub controls: Vec<Element>,
    pub invisible: bool,
    pub layering: Option<Layering>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SmallText {
    pub element: Element,
    pub font_px: f64,
    /// The product of the transforms and zoom above it.
    pub scale: f64,
}
