//! How everything that was measured refers to an element.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Rect;

/// An element of the page, as rules and reports refer to it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Element {
    /// Finds the element again for as long as the page stays open.
    pub handle: Handle,
    pub selector: String,
    /// Its kind and its text, such as `button "Pay now"`.
    pub label: String,
    /// Identifies it across runs, without its position or its classes.
    pub subject: String,
    /// Equal for elements that look like instances of one component.
    pub shape: String,
    /// In the coordinates of the top page.
    pub bounds: Rect,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Handle {
    pub frame: u32,
    pub node: u32,
}
