//! What is in a custom element's shadow root is written in the file of its class.

use std::sync::Arc;

use pageglass_page::makers::Maker;

use super::Site;
use super::props::best_of;
use crate::parsed::{Parsed, TagAt};
use crate::tree::Tree;

pub(super) fn site(tree: &Tree, maker: &Maker) -> Site {
    let files = tree.components(false).files.iter();
    let classes: Vec<_> = files.filter_map(|parsed| class_of(tree, parsed, &maker.owner)).collect();
    let is_namesake = |tag: &TagAt| tag.name == maker.name;
    match &classes[..] {
        [] => Site::Library,
        // Without such a tag, it comes from a base class or a helper.
        [parsed] if parsed.outline.tags.is_empty() || parsed.tags().any(|tag| is_namesake(&tag)) => {
            Site::within(parsed, best_of(parsed.tags().filter(is_namesake), maker))
        }
        _ => Site::Lost,
    }
}

/// The class's file, if this one has `@customElement("name")` or `customElements.define("name", Class)`.
fn class_of(tree: &Tree, parsed: &Arc<Parsed>, name: &str) -> Option<Arc<Parsed>> {
    let text = &parsed.file.text;
    text.match_indices(name).find_map(|(at, _)| {
        let quotes = ['"', '\'', '`'];
        let call = text[..at].strip_suffix(quotes)?.trim_end().strip_suffix('(')?;
        let rest = text[at + name.len()..].strip_prefix(quotes)?.trim_start_matches([',', ' ']);
        let class = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
        let file =
            || tree.definition(parsed, class, at).map_or(parsed.clone(), |definition| definition.parsed);
        (call.ends_with("customElement") || call.ends_with("customElements.define")).then(file)
    })
}
