//! Boxes that leave the page, and text that is painted small.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Element;
use crate::named::named;

named!(Side { Top = "top", Right = "right", Bottom = "bottom", Left = "left" });

impl Side {
    pub fn is_horizontal(self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }
}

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
    /// It fits until the page's scrollbar takes room, as a classic one does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_scrollbar: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SmallText {
    pub element: Element,
    pub font_px: f64,
    /// The product of the transforms and zoom above it.
    pub scale: f64,
    /// The pseudo-element that the text is in, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pseudo: Option<String>,
}
