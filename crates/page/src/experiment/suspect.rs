//! A declaration or a rule of the open page, and where the browser got it from.

use pageglass_engine::engine::FrameId;
use pageglass_model::Rect;
use serde::Deserialize;

use super::Utility;
use crate::markup::ElementId;

/// A declaration as it applies to one element. For a whole rule it is the first one, or empty.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Suspect {
    pub(crate) index: usize,
    /// The element that it applies to.
    pub node: u32,
    pub property: String,
    pub value: String,
    pub important: bool,
    /// The part of its rule's selector that matches, or for a style attribute that of its element.
    pub selector: String,
    /// The at-rules around it, outermost first.
    pub conditions: Vec<String>,
    /// All the properties of its rule.
    pub declares: Vec<String>,
    /// The address of a linked sheet.
    pub sheet: Option<String>,
    pub is_attribute: bool,
    /// Its rule's place among all rules. A style attribute comes last.
    pub order: usize,
    pub utility: Option<Box<Utility>>,
}

impl Suspect {
    /// The class that stands for its one or two declarations, as in Tailwind or Bootstrap's helpers. The whole site
    /// shares such a rule, so a fix never edits it. Empty where the suspect is the element's classes as a whole.
    pub fn utility_class(&self) -> Option<String> {
        self.utility.as_ref().map(|utility| utility.class.clone())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OriginKind {
    Linked,
    /// A style element, or a sheet that a script built.
    Embedded,
    Attribute,
}

/// Where the browser got a declaration from.
#[derive(Debug, Clone, Deserialize)]
pub struct Origin {
    pub kind: OriginKind,
    pub document: String,
    pub url: Option<String>,
    /// The content of the style element or attribute.
    pub text: String,
    /// The file that a dev server says it made the element from.
    pub dev_file: Option<String>,
    /// The rule's whole selector.
    pub written: String,
    /// How many earlier rules of the sheet have that selector and property, or elements that attribute.
    pub ordinal: usize,
    /// The element that it applies to, and its classes.
    pub element: String,
    pub classes: String,
    node: u32,
    #[serde(skip)]
    frame: FrameId,
}

impl Origin {
    pub(crate) fn in_frame(self, frame: &FrameId) -> Self {
        Self { frame: frame.clone(), ..self }
    }

    pub fn element_id(&self) -> ElementId {
        ElementId { frame: self.frame.clone(), node: self.node }
    }
}

#[derive(Deserialize)]
pub struct Styles {
    /// In its own document.
    pub bounds: Rect,
    pub computed: Vec<(String, String)>,
    pub winners: Vec<Winner>,
}

#[derive(Deserialize)]
pub struct Winner {
    pub suspect: Suspect,
    /// How many parents up it is inherited from.
    pub distance: u32,
    /// The longhands that it decides.
    pub won: Vec<String>,
    /// Another declaration decides some that it sets.
    pub is_partial: bool,
}
