//! Fields, links and widgets, and what came of working them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Element;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Field {
    pub element: Element,
    pub form: Option<Element>,
    /// An input's type, or else the tag.
    pub kind: String,
    /// Its `name`, or else its id.
    pub name: String,
    pub label: String,
    /// Its own, or its form's.
    pub autocomplete: Option<String>,
    pub is_required: bool,
    pub has_pattern: bool,
    /// Its form has `novalidate`, and so leaves the checking to a script.
    pub is_checked_by_script: bool,
    /// A style hides its letters, or a button beside it chooses whether they show.
    pub can_be_masked: bool,
    /// An error message beside it that nothing ties to it.
    pub loose_error: Option<Element>,
}

/// A link whose name is short.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LinkText {
    pub element: Element,
    pub name: String,
    /// How many other words its sentence, item, cell, description or card's heading has.
    pub context_words: u32,
}

/// An element with `aria-expanded` that names nothing which exists.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Expander {
    pub element: Element,
    pub tag: String,
    pub missing_id: Option<String>,
    /// It is collapsed, and all says that a script renders the panel when it opens.
    pub is_deferred: bool,
}

/// A walk with the Tab key.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Walk {
    pub stops: Vec<FocusStop>,
    /// They got the focus, and then nothing had it.
    pub dropped: Vec<(u32, Element)>,
    /// Each with the fixed or sticky bar that hid all of it.
    pub hidden: Vec<(Element, Element)>,
    pub got_out: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FocusStop {
    pub element: Element,
    /// How many presses led there.
    pub step: u32,
    /// Pixels that visibly differ between the focused and the blurred state.
    pub changed_pixels: u32,
    pub has_caret: bool,
    /// A menu, a dialog or the like, which holds the focus for the controls in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_container: bool,
    /// The closed panel that it is in, where no scrolling shows it.
    pub unseen_in: Option<Element>,
}

/// Stops that Tab goes round, and that neither Escape, their own buttons nor a key that the page names lets go of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trap {
    pub stops: Vec<Element>,
    pub holder: Element,
    /// Shift+Tab leads out.
    pub leaves_backwards: bool,
    /// The labels of its buttons that were not pressed, since they may act.
    #[serde(default)]
    pub unpressed: Vec<String>,
    /// It is a dialog, and one of those may well close it.
    #[serde(default)]
    pub may_close: bool,
}
