//! A declaration's place in the project, and the way to change it there.

use pageglass_model::finding::{Cause, Via};
use pageglass_page::experiment::Edit;

use crate::css::{Block, Declaration};
use crate::file::{File, line_and_column};
use crate::patch::Patch;
use crate::spot::Spot;

/// A way of writing styles, at one place. Each method returns whether it could add to the patch.
pub(crate) trait Writable: Send + Sync {
    fn write(&self, edit: &Edit, patch: &mut Patch) -> bool;

    /// An edit that goes at least as far, and that this way of writing has better words for.
    fn preferred(&self, _edit: &Edit) -> Option<Edit> {
        None
    }

    /// The edit in the words of its patch, where those are not the served ones.
    fn summary(&self, _edit: &Edit) -> Option<String> {
        None
    }

    /// Rules that go at the end of its sheet.
    fn append(&self, _css: &str, _patch: &mut Patch) -> bool {
        false
    }
}

impl Writable for Spot {
    fn write(&self, edit: &Edit, patch: &mut Patch) -> bool {
        self.replacements(edit).is_some_and(|replacements| patch.add(&self.file, replacements))
    }

    fn preferred(&self, edit: &Edit) -> Option<Edit> {
        self.in_own_notation(edit)
    }

    fn append(&self, css: &str, patch: &mut Patch) -> bool {
        self.appending(css).is_some_and(|replacement| patch.add(&self.file, vec![replacement]))
    }
}

pub struct Located {
    pub cause: Cause,
    /// The line and column of its rule, where the cause is in one.
    pub(crate) rule_at: Option<(u32, u32)>,
    pub(crate) spot: Option<Box<dyn Writable>>,
    /// Another element with the same rule may have it from another place.
    pub is_of_element: bool,
    /// The cause is a colour with a name, on which a library may pick black or white for text.
    pub is_token: bool,
    pub(crate) picks_ink: bool,
    /// Where the element's styles read that colour.
    pub(crate) at_use: Option<Box<Self>>,
    /// Where its rule is in another file than the declaration.
    pub(crate) rule_file: Option<String>,
}

impl Located {
    pub fn is_editable(&self) -> bool {
        self.spot.is_some()
    }

    /// It is placed only in a bundle, a minified file or a served document, which nobody reads.
    pub fn is_opaque(&self) -> bool {
        self.cause.via == Via::Served && !self.is_editable() && self.cause.class.is_none()
    }

    /// The edit as its patch will make it.
    pub fn preferred(&self, edit: &Edit) -> Edit {
        self.spot.as_ref().and_then(|spot| spot.preferred(edit)).unwrap_or_else(|| edit.clone())
    }

    pub fn summary(&self, edit: &Edit) -> String {
        self.spot.as_ref().and_then(|spot| spot.summary(edit)).unwrap_or_else(|| edit.summary())
    }

    /// Adds the edit of this rule to a patch. Returns whether it could.
    pub fn write(&self, edit: &Edit, patch: &mut Patch) -> bool {
        self.spot.as_ref().is_some_and(|spot| spot.write(edit, patch))
    }

    /// The same for rules that go at the end of this one's sheet.
    pub fn append(&self, css: &str, patch: &mut Patch) -> bool {
        self.spot.as_ref().is_some_and(|spot| spot.append(css, patch))
    }

    /// The cause as a declaration that its rule should get.
    pub fn lacking(&self, property: &str, value: &str) -> Cause {
        if let Some(at_use) = &self.at_use {
            return Cause { selector: self.cause.selector.clone(), ..at_use.lacking(property, value) };
        }
        let file = self.rule_file.as_ref().unwrap_or(&self.cause.file).clone();
        let (line, column) = self
            .rule_at
            .map_or((self.cause.line, self.cause.column), |(line, column)| (Some(line), Some(column)));
        let (property, value) = (Some(property.into()), Some(value.into()));
        Cause { file, line, column, property, value, class: None, missing: true, ..self.cause.clone() }
    }

    /// With what another says of the served declaration, where this says nothing.
    pub(crate) fn like(mut self, other: &Cause) -> Self {
        if self.cause.property.is_none() {
            (self.cause.property, self.cause.value) = (other.property.clone(), other.value.clone());
        }
        self.cause.selector.clone_from(&other.selector);
        self
    }

    pub(crate) fn nowhere(cause: Cause) -> Self {
        let (rule_at, spot, is_of_element, is_token, picks_ink, at_use, rule_file) = Default::default();
        Self { cause, rule_at, spot, is_of_element, is_token, picks_ink, at_use, rule_file }
    }

    pub(crate) fn at(name: String, text: &str, offset: usize, via: Via) -> Self {
        let (line, column) = line_and_column(text, offset);
        Self::nowhere(Cause::at(name, Some(line), Some(column), via))
    }

    pub(crate) fn in_file(file: &File, block: &Block, declaration: Option<&Declaration>, via: Via) -> Self {
        let start = declaration.map_or(block.span.start, |declaration| declaration.start);
        let mut cause = Self::at(file.path.clone(), &file.text, start, via).cause;
        (cause.property, cause.value) =
            declaration.map(|one| (one.property.clone(), one.value.clone())).unzip();
        let spot = Spot { file: file.clone(), block: block.clone(), declaration: declaration.cloned() };
        let rule_at = Some(line_and_column(&file.text, block.span.start));
        let spot = (!file.is_built()).then(|| Box::new(spot) as Box<dyn Writable>);
        Self { rule_at, spot, ..Self::nowhere(cause) }
    }
}
