//! Astro marks an element with the position of its first child, or of its own name if it has none.

use pageglass_page::makers::Maker;

use super::props::best_of;
use super::{Site, file_named};
use crate::file::offset_of;
use crate::parsed::TagAt;
use crate::tree::Tree;

/// A child's position is past its `<`, `{` or `<!--`.
const MAX_OPENING: usize = 4;

pub(super) fn site(tree: &Tree, maker: &Maker) -> Site {
    let Some(parsed) = maker.file.as_ref().and_then(|named| file_named(tree, named)) else {
        return Site::Library;
    };
    let namesakes = || parsed.tags().filter(|tag| tag.name == maker.name);
    let at = |offset: usize| {
        let is_before = |tag: &TagAt| {
            parsed
                .file
                .text
                .get(tag.span.end..offset)
                .is_some_and(|between| between.trim().len() <= MAX_OPENING)
        };
        let (before, around) =
            (namesakes().filter(is_before).last(), namesakes().find(|tag| tag.span.contains(&offset)));
        // Both are at one position in `<div><div></div></div>`.
        if maker.is_empty { around.or(before) } else { before.or(around) }
    };
    let told = maker.place.and_then(|(line, column)| offset_of(&parsed.file.text, line, column)).and_then(at);
    Site::within(&parsed, told.or_else(|| best_of(namesakes(), maker)))
}
