//! A declaration or a rule of the open page, and where the browser got it from.

use std::sync::LazyLock;

use pageglass_engine::engine::FrameId;
use pageglass_model::Rect;
use pageglass_model::text::pattern;
use regex::Regex;
use serde::Deserialize;

use crate::markup::ElementId;

/// A declaration as it applies to one element. For a whole rule it is the first one, or empty.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Suspect {
    pub(crate) index: usize,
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
}

impl Suspect {
    /// The class that stands for its one or two declarations, as in Tailwind or Bootstrap's helpers.
    /// The whole site shares such a rule, so a fix never edits it.
    pub fn utility_class(&self) -> Option<String> {
        static SCALED: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?x)^(?:\S+:)?!?-?(?: truncate|absolute|fixed|relative|(?:fixed|sticky)-(?:top|bottom)|flex-none|shrink-0
                | (?:(?:min-|max-|v|m)?[wh]|size|[mp][trblxyse]?|gap(?:-[xy])?|top|left|right|bottom|inset|basis|grid-cols|grid-rows|z|opacity
                    |translate-[xy]|scale|leading|tracking|fs|col-span)-(?:(?:sm|md|lg|xl)-)?(?:n?\d\S*|\[\S+|auto|full|screen|max|min|fit|px|none|\w{0,3}xl|xs|sm|md|lg)
                | (?:text|bg)-(?:\[\S+|[a-z]+-\d{2,3}\S*|xs|sm|base|lg|\d?xl|white\S*|black\S*|muted|nowrap)
                | (?:whitespace|overflow(?:-[xy])?|flex|position)-(?:nowrap|pre|hidden|clip|row|shrink-0|absolute|fixed|sticky) )$",
            )
        });
        let escaped = self.selector.strip_prefix('.').filter(|name| !name.contains(' '))?;
        let class = escaped.replace('\\', "");
        let own: Vec<&String> = self.declares.iter().filter(|name| !name.starts_with('-')).collect();
        let is_utility = match own[..] {
            [only] if is_named_after(class.rsplit(':').next().unwrap_or(&class), only) => true,
            _ => own.len() <= 3 && SCALED.is_match(&class),
        };
        (is_utility && !self.is_attribute).then_some(class)
    }
}

/// As `d-flex` is after `display`, and `text-danger` after `color`.
fn is_named_after(class: &str, property: &str) -> bool {
    let stem = class.split('-').next().unwrap_or(class);
    match property {
        "display" => ["d", "flex", "grid", "block", "inline", "hidden"].contains(&stem),
        "color" | "text-align" => stem == "text" && class != stem,
        "background-color" => stem == "bg" && class != stem,
        "align-items" => class.starts_with("items-") || class.starts_with("align-items-"),
        "justify-content" => stem == "justify",
        _ => {
            ["flex", "font", "overflow", "border"].contains(&stem) && property.starts_with(stem)
                || (stem, property) == ("rounded", "border-radius")
                || (stem, property) == ("shadow", "box-shadow")
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn utility(selector: &str, declares: &str) -> Option<String> {
        let declares = declares.split(' ').map(Into::into).collect();
        Suspect { selector: selector.into(), declares, ..Suspect::default() }.utility_class()
    }

    #[test]
    fn utilities_are_told_from_components() {
        for (selector, declares, class) in [
            (r".md\:min-w-\[796px\]", "min-width", "md:min-w-[796px]"),
            (".w-96", "width", "w-96"),
            (".text-gray-300", "--tw-text-opacity color", "text-gray-300"),
            (".text-muted-foreground", "color", "text-muted-foreground"),
            (".text-nowrap", "white-space", "text-nowrap"),
            (".d-flex", "display", "d-flex"),
            (r".md\:grid", "display", "md:grid"),
        ] {
            assert_eq!(utility(selector, declares).as_deref(), Some(class));
        }
        for selector in [".plans", ".top-bar", ".text-block", ".card .w-96", "#w-96"] {
            assert_eq!(utility(selector, "width"), None, "{selector}");
        }
        assert_eq!(utility(".grid", "display gap"), None);
    }
}
