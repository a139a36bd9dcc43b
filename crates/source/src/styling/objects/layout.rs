//! Adds entries to an object and deletes them, on one line or on several as the object is written.

use std::ops::Range;

use pageglass_syntax::{Expr, Kind, Property, Tag};

use crate::file::File;
use crate::patch::{Patch, Replacement};
use crate::styling::Entry;
use crate::styling::site::Opening;

pub enum Item {
    Entry(String),
    Nested(String, Vec<Item>),
}

impl Item {
    /// `lead` is what stands before each entry beside it.
    fn spelt(&self, lead: &str) -> String {
        match self {
            Self::Entry(text) => text.clone(),
            Self::Nested(key, items) if lead.contains('\n') => {
                let inner = format!("{lead}{}", if lead.ends_with('\t') { "\t" } else { "  " });
                let body: String =
                    items.iter().map(|item| format!("{inner}{},", item.spelt(&inner))).collect();
                format!("{key}: {{{body}{lead}}}")
            }
            Self::Nested(key, items) => format!("{key}: {{ {} }}", on_one_line(items)),
        }
    }
}

fn on_one_line(items: &[Item]) -> String {
    items.iter().map(|item| item.spelt(" ")).collect::<Vec<_>>().join(", ")
}

pub struct Layout<'a> {
    pub file: &'a File,
    pub deleted: &'a [Entry],
    pub added: &'a [Item],
    /// The entry that new ones belong beside.
    pub akin: Option<&'a Range<usize>>,
}

impl Layout<'_> {
    /// A new line with its indent if what is at `offset` starts its line, or else a space.
    fn lead_of(&self, offset: usize) -> String {
        let before = &self.file.text[..offset];
        let space = &before[before.trim_end().len()..];
        let newline = if space.contains('\r') { "\r\n" } else { "\n" };
        space.rsplit_once('\n').map_or(" ".into(), |(_, indent)| format!("{newline}{indent}"))
    }

    fn with_space_before(&self, span: &Range<usize>) -> Range<usize> {
        self.file.text[..span.start].trim_end().len()..span.end
    }

    pub fn in_object(&self, object: &Expr, attribute: Option<&Range<usize>>) -> Option<Vec<Replacement>> {
        let Kind::Object(all) = &object.kind else { return None };
        let is_kept = |one: &&Property| self.deleted.iter().all(|gone| gone.span != one.span);
        let Some(last) = all.iter().rfind(is_kept) else {
            return Some(vec![match (attribute, self.added) {
                (Some(attribute), []) => (self.with_space_before(attribute), String::new()),
                (_, []) => (object.span.clone(), "{}".into()),
                (_, added) => (object.span.clone(), format!("{{ {} }}", on_one_line(added))),
            }]);
        };
        let mut replacements = Vec::new();
        for (index, gone) in all.iter().enumerate().filter(|(_, one)| !is_kept(one)) {
            let span = match all.get(index + 1).filter(|_| gone.span.start < last.span.start) {
                Some(next) => gone.span.start..next.span.start,
                None => all.get(index.checked_sub(1)?)?.span.end..gone.span.end,
            };
            replacements.push((span, String::new()));
        }
        // What a component's user passes stays last.
        let own = || all.iter().filter(is_kept).filter(|one| one.key.is_some());
        let is_plain = |one: &&Property| {
            one.name().is_some_and(|name| !name.contains(['&', '@', ' ', ':', '.']) && name != "variants")
        };
        let is_query = |one: &Property| one.name().is_none_or(|name| name.starts_with('@'));
        for item in self.added {
            // It was tried straight after its rule, so the rule's other queries must stay later.
            let anchor = match item {
                Item::Nested(..) if !own().any(is_query) => own().next_back(),
                Item::Nested(..) => own().rfind(is_plain),
                Item::Entry(_) => own().find(|one| Some(&one.span) == self.akin).or(own().rfind(is_plain)),
            };
            let Range { start, end } = anchor.unwrap_or(last).span;
            let lead = self.lead_of(start);
            replacements.push((end..end, format!(",{lead}{}", item.spelt(&lead))));
        }
        Some(replacements)
    }

    pub fn in_tag(&self, tag: &Tag) -> Option<Vec<Replacement>> {
        let deletions =
            self.deleted.iter().map(|gone| Some((self.with_space_before(&gone.span), String::new())));
        let Range { start, end } = tag.attributes.last()?.span;
        let addition = |item: &Item| match item {
            Item::Entry(text) => Some((end..end, format!("{}{text}", self.lead_of(start)))),
            Item::Nested(..) => None,
        };
        deletions.chain(self.added.iter().map(addition)).collect()
    }

    /// It takes in the letter before it, so that two fixes cannot both give a tag this attribute.
    pub fn as_attribute(&self, Opening { tag, name, .. }: &Opening, patch: &mut Patch) -> Option<()> {
        // Before a spread, so that what its user passes still counts.
        let own = tag.attributes.iter().take_while(|one| one.name != pageglass_syntax::SPREAD).last();
        let end = own.map_or(tag.name_end(), |last| last.span.end);
        let lead = own.map_or(" ".into(), |last| self.lead_of(last.span.start));
        let start = self.file.text.floor_char_boundary(end.checked_sub(1)?);
        let entries = on_one_line(self.added);
        let mut earlier = patch.edits.iter_mut();
        if let Some(old) = earlier.find(|old| old.file == self.file.path && old.range == [start, end]) {
            if !old.text.contains(&entries) {
                old.text = format!("{}, {entries} }}}}", old.text.strip_suffix(" }}")?);
            }
            return Some(());
        }
        let text = format!("{}{lead}{name}={{{{ {entries} }}}}", &self.file.text[start..end]);
        patch.add(self.file, vec![(start..end, text)]).then_some(())
    }
}
