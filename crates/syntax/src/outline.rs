//! What a file says, in the same terms for every stack.

use std::ops::Range;

use crate::expr::Expr;
use crate::seam::Seam;

/// The name of an attribute that stands for unknown others, such as `{...props}`.
pub const SPREAD: &str = "...";

#[derive(Debug, Default)]
pub struct Outline {
    /// In the order of their start tags.
    pub tags: Vec<Tag>,
    /// Functions, and variables with a first value, at any depth.
    pub bindings: Vec<Binding>,
    /// Tagged templates and decorators, each under the name of the top-level declaration that it is in.
    pub literals: Vec<Binding>,
    pub imports: Vec<Import>,
    /// As exported, and as it is named in the file. Those that have the same name are left out.
    pub aliases: Vec<(String, String)>,
    /// Of a template, in order.
    pub seams: Vec<Seam>,
}

#[derive(Debug, Clone, Default)]
pub struct Tag {
    /// As written: `div`, `IconButton`, `Dialog.Content`.
    pub name: String,
    /// Of the start tag.
    pub span: Range<usize>,
    pub attributes: Vec<Attribute>,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// Its own texts, trimmed, and its holes.
    pub content: Vec<Expr>,
    /// The top-level declaration that it is in. A template has none.
    pub component: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Attribute {
    /// What it sets: `class` for `className`, `:class` and `[class]`.
    pub name: String,
    pub span: Range<usize>,
    pub value: Option<Expr>,
}

#[derive(Debug, Clone)]
pub struct Binding {
    pub name: String,
    pub value: Expr,
    /// Where the name can be used.
    pub scope: Range<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Import {
    pub from: String,
    /// As it is named here, and there: a name, `default` or `*`. `export *` has `*` for both.
    pub names: Vec<(String, String)>,
    /// It is an `export … from`.
    pub is_passed_on: bool,
    pub is_type: bool,
}

impl Outline {
    /// The one whose start tag has this offset. One in an attribute comes before the tag around it.
    pub fn tag_at(&self, offset: usize) -> Option<usize> {
        self.tags.iter().rposition(|tag| tag.span.contains(&offset))
    }

    /// What a name means at an offset.
    pub fn binding(&self, name: &str, at: usize) -> Option<&Binding> {
        let visible = self.bindings.iter().filter(|one| one.name == name && one.scope.contains(&at));
        visible.min_by_key(|one| one.scope.len())
    }

    pub(crate) fn add_tag(&mut self, tag: Tag) -> usize {
        let index = self.tags.len();
        if let Some(parent) = tag.parent {
            self.tags[parent].children.push(index);
        }
        self.tags.push(tag);
        index
    }
}

impl Tag {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
    }

    /// Just past its name, where an attribute can be put.
    pub fn name_end(&self) -> usize {
        self.span.start + 1 + self.name.len()
    }

    pub fn spreads(&self) -> bool {
        self.attribute(SPREAD).is_some()
    }
}

/// What an attribute sets, less each stack's way of saying that its value is an expression.
pub(crate) fn plain_name(written: &str) -> String {
    let name = written.trim_start_matches('[').trim_end_matches(']');
    let prefixes = ["v-bind:", "x-bind:", "bind:", "attr.", ":", "?", "."];
    match prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name) {
        "className" | "class:list" | "classList" | "ngClass" => "class",
        "htmlFor" => "for",
        "v-bind" => SPREAD,
        name => name,
    }
    .to_owned()
}

/// A text between tags, as a page shows it.
pub(crate) fn shown_text(text: &str, span: Range<usize>) -> Option<Expr> {
    let written = text.get(span.clone())?;
    let start = span.end - written.trim_start().len();
    let value = htmlize::unescape(written).split_whitespace().collect::<Vec<_>>().join(" ");
    (!value.is_empty()).then(|| Expr::text_at(start..start + written.trim().len(), value))
}
