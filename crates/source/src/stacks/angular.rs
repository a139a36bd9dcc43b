//! Angular names the class whose template has an element, and that class's file.

use pageglass_page::makers::Maker;

use super::props::best_of;
use super::{Site, file_named};
use crate::tree::Tree;

pub(super) fn site(tree: &Tree, maker: &Maker) -> Site {
    let Some(class) = maker.file.as_ref().and_then(|named| file_named(tree, named)) else {
        return Site::Library;
    };
    let template = template_url(&class.file.text, &maker.owner)
        .and_then(|url| tree.parsed(tree.resolve(&class.file.path, &format!("./{url}"))?));
    let parsed = template.unwrap_or(class);
    let tags = parsed
        .tags()
        .filter(|tag| tag.name == maker.name && tag.component.as_ref().is_none_or(|own| *own == maker.owner));
    Site::within(&parsed, best_of(tags, maker))
}

/// In the decorator before the class.
fn template_url<'a>(text: &'a str, class: &str) -> Option<&'a str> {
    let declaration = format!("class {class}");
    let is_whole = |at: &usize| !text[at + declaration.len()..].starts_with(char::is_alphanumeric);
    let at = text.match_indices(&declaration).map(|(at, _)| at).find(is_whole)?;
    let (_, decorator) = text[..at].rsplit_once("@Component")?;
    decorator.split_once("templateUrl")?.1.split(['"', '\'', '`']).nth(1)
}
