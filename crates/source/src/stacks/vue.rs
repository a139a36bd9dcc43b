//! Vue names the file whose template has a vnode, and no place in it.

use std::sync::Arc;

use pageglass_page::makers::Maker;

use super::props::best_of;
use super::{Site, file_named};
use crate::parsed::{Parsed, TagAt};
use crate::tree::Tree;
use crate::tree::components::squashed;

/// `inner` is the file of the maker's own component, if that is the project's.
pub(super) fn site(tree: &Tree, maker: &Maker, inner: Option<&Arc<Parsed>>) -> Site {
    let Some(parsed) = maker.file.as_ref().and_then(|named| file_named(tree, named)) else {
        return Site::Library;
    };
    let name = squashed(&maker.name);
    let is_its_component = |tag: &TagAt| match tree.definition(&parsed, &tag.name, tag.span.start) {
        Some(definition) => inner.is_some_and(|inner| Arc::ptr_eq(inner, &definition.parsed)),
        // Nuxt puts the folder's name, or a library's letter, before a component's.
        None => !name.is_empty() && squashed(&tag.name).ends_with(&name),
    };
    let may_be_it = |tag: &TagAt| match maker.is_element {
        _ if tag.name == "component" => true,
        true => tag.name == maker.name,
        false => {
            tag.name.contains(|letter: char| letter == '-' || letter.is_uppercase()) && is_its_component(tag)
        }
    };
    Site::within(&parsed, best_of(parsed.tags().filter(may_be_it), maker))
}
