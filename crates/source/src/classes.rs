//! The strings that a tag's classes come from, through `cn()`, `clsx`, `cva`, constants and imports.

use std::ops::Range;
use std::sync::Arc;

use pageglass_syntax::{Expr, Kind};

use crate::parsed::{Classes, Parsed, TagAt};
use crate::tree::Tree;

/// Names are followed so many times, and no further than so many strings.
const MAX_HOPS: usize = 5;
const MAX_STRINGS: usize = 400;

/// Class names as they stand in a file.
#[derive(Clone)]
pub struct ClassString {
    pub parsed: Arc<Parsed>,
    /// Without quotes.
    pub span: Range<usize>,
    /// It applies under no condition and in every variant.
    pub is_certain: bool,
    /// It is not written in the tag, so other tags may use it.
    pub is_apart: bool,
}

impl ClassString {
    pub fn text(&self) -> &str {
        self.parsed.file.text.get(self.span.clone()).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct ClassStrings {
    /// In the order of writing.
    pub strings: Vec<ClassString>,
    /// The names that are read from CSS modules, each with the module as it is imported.
    pub hashed: Vec<(String, String)>,
    /// Some come from elsewhere, such as a prop.
    pub is_open: bool,
}

impl Tree {
    pub fn class_strings(&self, tag: &TagAt) -> ClassStrings {
        let mut found =
            ClassStrings { is_open: tag.spreads() || tag.is_vue_root(), ..ClassStrings::default() };
        for attribute in &tag.attributes {
            // Svelte's `class:active` and Angular's `[class.active]`.
            if let Some(name) =
                attribute.name.strip_prefix("class:").or(attribute.name.strip_prefix("class."))
            {
                let start = attribute.span.start
                    + tag.file().text[attribute.span.clone()].find("class").unwrap_or(0)
                    + "class:".len();
                let (parsed, span) = (tag.parsed.clone(), start..start + name.len());
                found.strings.push(ClassString { parsed, span, is_certain: false, is_apart: false });
            }
            for value in attribute.value.iter().filter(|_| attribute.name.eq_ignore_ascii_case("class")) {
                Walk { tree: self, parsed: &tag.parsed, is_certain: true, hops: 0 }
                    .through(value, &mut found);
            }
        }
        found
    }

    pub(crate) fn classes<'a>(&self, tag: &'a TagAt) -> &'a Classes {
        tag.parsed.classes[tag.index].get_or_init(|| {
            let ClassStrings { strings, hashed, is_open } = self.class_strings(tag);
            let words = |is_certain| {
                let chosen = strings.iter().filter(|string| string.is_certain == is_certain);
                chosen
                    .flat_map(|string| string.text().split_ascii_whitespace())
                    .map(|word| word.replace("&amp;", "&"))
                    .collect()
            };
            let hashed = hashed.into_iter().map(|(name, _)| name).collect();
            Classes { certain: words(true), possible: words(false), hashed, is_open }
        })
    }
}

#[derive(Clone, Copy)]
struct Walk<'a> {
    tree: &'a Tree,
    parsed: &'a Arc<Parsed>,
    is_certain: bool,
    hops: usize,
}

impl Walk<'_> {
    fn maybe(self) -> Self {
        Self { is_certain: false, ..self }
    }

    fn add(self, span: Range<usize>, found: &mut ClassStrings) {
        let (parsed, is_certain, is_apart) = (self.parsed.clone(), self.is_certain, self.hops > 0);
        found.strings.push(ClassString { parsed, span, is_certain, is_apart });
    }

    fn through(self, expr: &Expr, found: &mut ClassStrings) {
        match &expr.kind {
            Kind::Text { inner, .. } => self.add(inner.clone(), found),
            Kind::Join(parts) | Kind::Tagged(_, parts) => self.joined(parts, found),
            Kind::Array(items) => items.iter().for_each(|item| self.through(item, found)),
            Kind::Choice(all) => all.iter().for_each(|one| self.maybe().through(one, found)),
            Kind::Function(all) => all.iter().for_each(|one| self.maybe().through(one, found)),
            // `clsx` takes the keys, and `cva` or a look-up the values.
            Kind::Object(properties) => {
                for property in properties.iter().filter(|one| one.name() != Some("defaultVariants")) {
                    let is_table =
                        matches!(property.value.kind, Kind::Text { .. } | Kind::Object(_) | Kind::Array(_));
                    let part = property.key.as_ref().filter(|_| !is_table).unwrap_or(&property.value);
                    self.maybe().through(part, found);
                }
            }
            Kind::Call(callee, arguments) => {
                // What `cva` made takes the names of variants, and passes `className` on.
                let is_made = self.follow(callee, found, |value| matches!(value.kind, Kind::Call(..)));
                match &callee.kind {
                    _ if is_made => {
                        let passed =
                            arguments.iter().flat_map(|one| one.get("className").or(one.get("class")));
                        passed.for_each(|one| self.through(one, found));
                    }
                    Kind::Other => found.is_open = true,
                    // Such as `[…].filter(Boolean).join(" ")`.
                    Kind::Member(object, _) => self.through(object, found),
                    _ => {
                        self.maybe().follow(callee, found, |value| matches!(value.kind, Kind::Function(_)));
                        arguments.iter().for_each(|one| self.through(one, found));
                    }
                }
            }
            Kind::Member(object, key) => self.member(expr, object, key, found),
            Kind::Name(_) => found.is_open |= !self.follow(expr, found, |_| true),
            Kind::Spread(_) | Kind::Number(_) | Kind::Other => found.is_open = true,
        }
    }

    fn member(self, whole: &Expr, object: &Expr, key: &Expr, found: &mut ClassStrings) {
        let name = object.path().unwrap_or_default();
        let mut imports = self.parsed.outline.imports.iter().filter(|import| import.from.ends_with("ss"));
        let module = imports.find(|import| import.names.iter().any(|(here, _)| *here == name));
        let module = module.map(|import| import.from.clone()).or((name == "$style").then(String::new));
        let table =
            self.tree.definition(self.parsed, &name, whole.span.start).filter(|_| self.hops < MAX_HOPS);
        let entry = table.as_ref().and_then(|table| Some((&table.parsed, table.value()?.get(key.text()?)?)));
        match (module, key.text(), entry) {
            (Some(module), Some(key), _) => found.hashed.push((key.into(), module)),
            (_, _, Some((parsed, entry))) => {
                Walk { parsed, hops: self.hops + 1, ..self }.through(entry, found)
            }
            _ => {
                self.maybe().through(object, found);
                found.is_open = true;
            }
        }
    }

    /// A word that touches a hole is only a part of a name. A template's hole may also be an `if`.
    fn joined(self, parts: &[Expr], found: &mut ClassStrings) {
        let is_word = |letter: char| !letter.is_whitespace();
        let mut walk = self;
        for (index, part) in parts.iter().enumerate() {
            let Kind::Text { inner, .. } = &part.kind else {
                walk.is_certain &= part.kind != Kind::Other;
                self.through(part, found);
                continue;
            };
            let text = self.parsed.file.text.get(inner.clone()).unwrap_or_default();
            let head = if index > 0 { text.len() - text.trim_start_matches(is_word).len() } else { 0 };
            let tail =
                if index + 1 < parts.len() { text.trim_end_matches(is_word).len() } else { text.len() };
            let [start, head, tail, end] = [0, head, tail.max(head), text.len()].map(|at| inner.start + at);
            for (span, walk) in [(start..head, walk.maybe()), (head..tail, walk), (tail..end, walk.maybe())] {
                if !span.is_empty() {
                    walk.add(span, found);
                }
            }
        }
    }

    /// Goes through the value of a name, if the project has one of that kind.
    fn follow(self, name: &Expr, found: &mut ClassStrings, is_wanted: fn(&Expr) -> bool) -> bool {
        let has_room = self.hops < MAX_HOPS && found.strings.len() < MAX_STRINGS;
        let path = name.path().filter(|_| has_room);
        let Some(definition) =
            path.and_then(|path| self.tree.definition(self.parsed, &path, name.span.start))
        else {
            return false;
        };
        let walk = Walk { parsed: &definition.parsed, hops: self.hops + 1, ..self };
        // What a function makes of its arguments is not known, but `cn` only joins them.
        let mut own = ClassStrings::default();
        let value = definition.value().filter(|value| is_wanted(value));
        value.inspect(|value| walk.through(value, &mut own));
        found.is_open |= own.is_open && value.is_some_and(|value| !matches!(value.kind, Kind::Function(_)));
        found.strings.extend(own.strings);
        found.hashed.extend(own.hashed);
        value.is_some()
    }
}
