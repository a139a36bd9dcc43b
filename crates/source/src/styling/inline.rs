//! A style attribute as each stack writes it: a string with holes, an object, or Svelte's directives.

use pageglass_syntax::{Attribute, Dialect, Kind};

use super::layers::passes_on;
use super::reader::Reader;
use super::{Body, Entry, Notation, Rule};
use crate::css;
use crate::parsed::TagAt;
use crate::tree::Tree;

/// A tag's `style`, in any stack, and those of the tags that pass theirs on to it.
pub fn inline_rules(tree: &Tree, tags: &[TagAt]) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (index, tag) in tags.iter().enumerate() {
        let is_plain = tag.parsed.dialect.is_script() && tag.file().path.ends_with('x')
            || tag.parsed.dialect == Dialect::Script && !tag.file().text.contains("styleMap");
        let notation = if is_plain { Notation::Plain } else { Notation::Literal };
        let reader = Reader::new(tree, &tag.parsed, notation).certain_if(index == 0);
        let (text, mut directives) = (&tag.file().text, Vec::new());
        for Attribute { name, span, value } in &tag.attributes {
            let Some(value) = value else { continue };
            match (name.strip_prefix("style:"), &value.kind) {
                (Some(property), _) => {
                    let entry = Entry { key: name.clone(), span: span.clone(), value: value.clone() };
                    directives.extend(reader.settings(&[property.into()], &entry));
                }
                _ if name != "style" && name != "ngStyle" => {}
                (_, Kind::Text { inner, .. }) => {
                    reader.blocks(css::scan(text, inner.clone(), false), &[], &mut rules)
                }
                (_, Kind::Join(parts)) if parts.iter().step_by(2).all(|part| part.text().is_some()) => {
                    let holes =
                        parts.windows(3).step_by(2).map(|three| three[0].span.end..three[2].span.start);
                    let within = value.span.start + 1..value.span.end.saturating_sub(1);
                    if parts.first().is_some_and(|first| first.span.start == within.start) {
                        reader.blocks(
                            css::scan_around(text, within, &Vec::from_iter(holes)),
                            &[],
                            &mut rules,
                        );
                    }
                }
                _ => reader.read(value, Some(span.clone()), &mut rules),
            }
        }
        if !directives.is_empty() {
            rules.push(reader.rule(tag.span.start, directives, Body::Props(tag.clone(), Notation::Literal)));
        }
        if !tag.spreads() && !tag.is_vue_root() && !passes_on(tag, &["style"]) {
            break;
        }
    }
    rules
}
