//! Svelte gives each element its position, and from 5.35 those of the components around it.

use pageglass_page::makers::Maker;

use super::props::{agreement, best_of};
use super::{Site, file_named, tag_starting_at};
use crate::parsed::TagAt;
use crate::tree::Tree;

pub(super) fn site(tree: &Tree, maker: &Maker) -> Site {
    let Some(parsed) = maker.file.as_ref().and_then(|named| file_named(tree, named)) else {
        return Site::Library;
    };
    let may_be_it = |tag: &TagAt| tag.name == maker.name || tag.name.starts_with("svelte:");
    // Positions are counted after a preprocessor has run, which may have moved another tag there.
    let told = (maker.place.and_then(|place| tag_starting_at(&parsed, place)))
        .filter(|tag| may_be_it(tag) && (!maker.is_element || agreement(tag, maker).is_some()));
    Site::within(&parsed, told.or_else(|| best_of(parsed.tags().filter(may_be_it), maker)))
}
