//! The facts that gatherers record. None of them is a verdict.

mod accessibility;
mod arrangement;
mod comparison;
mod content;
mod controls;
mod document;
mod layout;
mod performance;
mod runtime;
mod style;

pub use accessibility::*;
pub use arrangement::*;
pub use comparison::*;
pub use content::*;
pub use controls::*;
pub use document::*;
pub use layout::*;
pub use performance::*;
pub use runtime::*;
use serde::{Deserialize, Serialize};
pub use style::*;

use crate::Rect;

/// An element of the page, as rules and reports refer to it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handle {
    pub frame: u32,
    pub node: u32,
}
