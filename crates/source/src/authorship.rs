//! Where an element is written: its own tag, and the tags of the components around that.

mod attributes;
mod content;
mod fit;
mod names;
mod search;
mod trail;

use pageglass_model::finding::{Source, Via};
use pageglass_page::markup::Excerpt;
use pageglass_syntax::{Attribute, Expr, Kind};
pub use search::Search;
pub use trail::Context;

use crate::file::line_and_column;
use crate::parsed::TagAt;

/// What a component's user must pass if the element is to have a name, a text or a target.
const NAMING: [&str; 8] = ["alt", "aria-label", "aria-labelledby", "title", "for", "id", "href", "lang"];

pub struct Authorship {
    /// First the innermost tag in the project that makes the element, which may be a library's component.
    /// Each next one is where the component that has the one before it is used.
    pub tags: Vec<TagAt>,
    /// False if the last one's component is used, and it is not known which use this is.
    pub is_whole: bool,
    pub element: Excerpt,
    pub via: Via,
}

impl Authorship {
    /// The tags whose attributes reach the element: those of its wrappers, and last the place of use.
    pub fn passing(&self) -> &[TagAt] {
        let last = self.tags.iter().position(|tag| !self.leaves_it_to_its_user(tag));
        &self.tags[..last.map_or(self.tags.len(), |last| last + 1)]
    }

    /// The tag that the element's author would edit. None where that is an unknown use of a wrapper.
    pub fn place_of_use(&self) -> Option<&TagAt> {
        self.passing().last().filter(|tag| self.is_whole || !self.leaves_it_to_its_user(tag))
    }

    pub fn source(&self) -> Option<Source> {
        let tag = self.place_of_use()?;
        let (line, column) = line_and_column(&tag.file().text, tag.span.start);
        let (file, component) = (tag.file().path.clone(), tag.owner().map(Into::into));
        Some(Source { file, line: Some(line), column: Some(column), component, via: self.via })
    }

    /// It passes on whatever its component is given, or takes from a prop what the element lacks.
    fn leaves_it_to_its_user(&self, tag: &TagAt) -> bool {
        let is_prop = |value: &Expr| is_prop(tag, value);
        let is_lacking =
            |name: &str| self.element.attribute(name).is_none_or(|value| value.trim().is_empty());
        let lacks_passed = NAMING.iter().any(|name| {
            is_lacking(name)
                && tag.attribute(name).is_some_and(|attribute| attribute.value.iter().any(is_prop))
        });
        let has_slot = tag.children().any(|child| child.name == "slot") || tag.content.iter().any(is_prop);
        let spreads_props = tag
            .attributes
            .iter()
            .filter(|one| one.name == pageglass_syntax::SPREAD)
            .flat_map(|one| &one.value)
            .any(|value| {
                // `{...register("email")}` and `{...field}` pass no props on.
                let written = tag.file().text.get(value.span.clone()).unwrap_or_default().to_lowercase();
                let is_local = value.path().is_some_and(|name| {
                    tag.parsed
                        .outline
                        .binding(&name, value.span.start)
                        .is_some_and(|own| matches!(own.value.kind, Kind::Object(_)))
                });
                !is_local
                    && !written.contains('(')
                    && ["props", "rest", "other", "attrs", "attributes"]
                        .iter()
                        .any(|word| written.contains(word))
            });
        let is_control = ["a", "button", "input", "select", "textarea"].contains(&self.element.name.as_str());
        let is_nameless = is_control
            && (self.element.text.is_empty() || self.element.name == "select")
            && is_lacking("aria-label");
        // One that handles its own clicks is a finished thing, and no wrapper.
        let is_finished = |one: &Attribute| {
            one.name.starts_with("@click") && !tag.file().text[one.span.clone()].contains("emit")
        };
        let takes_attributes = tag.is_vue_root() && !tag.attributes.iter().any(is_finished);
        let is_label_by_prop = |other: TagAt| {
            other.component == tag.component
                && other.name.to_lowercase().ends_with("label")
                && other.content.iter().any(is_prop)
        };
        let is_field =
            self.element.is_unlabelled && self.element.name != "button" && is_lacking("aria-label");
        let lacks_passed = lacks_passed || (is_field && tag.parsed.tags().any(is_label_by_prop));
        tag.owner().is_some()
            && (spreads_props || lacks_passed || (is_nameless && (has_slot || takes_attributes)))
    }
}

fn is_prop(tag: &TagAt, value: &Expr) -> bool {
    match &value.kind {
        Kind::Name(name) => tag.parsed.outline.binding(name, value.span.start).is_none(),
        Kind::Member(object, _) => object.path().is_some_and(|path| path.ends_with("props")),
        Kind::Choice(all) => all.iter().any(|one| is_prop(tag, one)),
        _ => tag.file().text.get(value.span.clone()).is_some_and(|hole| hole.contains("@render children")),
    }
}
