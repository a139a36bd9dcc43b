//! The app's tag or component that a framework's own message is about.

use std::sync::LazyLock;

use pageglass_model::finding::{Cause, Via};
use regex::Regex;

use crate::file::line_and_column;
use crate::parsed::TagAt;
use crate::tree::Tree;
use crate::tree::components::squashed;

/// How the engines list an item of a list that lacks a key.
pub const KEYLESS: &str = "<* key>";
/// How far before an item its `map` may start.
const MAX_CALLBACK_BYTES: usize = 600;

/// `listed` has the tags around the fault as the message prints them, innermost first.
pub fn cause_among(tree: &Tree, listed: &[&str]) -> Option<Cause> {
    let names: Vec<&str> = listed.iter().map(|tag| name_in(tag)).collect();
    let files = &tree.components(false).files;
    let is_in_listed = |tag: &TagAt| names.iter().any(|name| is_written_in(tag, name));
    let tags: Vec<TagAt> = files.iter().flat_map(|parsed| parsed.tags()).filter(is_in_listed).collect();
    for (at, (&printed, &name)) in listed.iter().zip(&names).enumerate() {
        let inside: Vec<&TagAt> = tags.iter().filter(|tag| is_written_in(tag, name)).collect();
        if !inside.is_empty() {
            return file_of(&inside);
        }
        let is_it = |tag: &&TagAt| match printed {
            KEYLESS => tag.attribute("key").is_none() && is_mapped(tag),
            _ => is_named(tag, name) && agrees(tag, printed) && lies_in(tag, &names[at + 1..]),
        };
        match tags.iter().filter(is_it).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => {
                let (line, column) = line_and_column(&only.file().text, only.span.start);
                return Some(Cause::at(only.file().path.clone(), Some(line), Some(column), Via::Framework));
            }
            ref several => return file_of(several),
        }
    }
    None
}

/// Vue prints `order-list.vue` as `OrderList`.
fn is_written_in(tag: &TagAt, name: &str) -> bool {
    let is_by_file = tag.parsed.dialect.is_component() && name.starts_with(char::is_uppercase);
    tag.owner().is_some_and(|owner| owner == name || (is_by_file && squashed(owner) == squashed(name)))
}

fn file_of(tags: &[&TagAt]) -> Option<Cause> {
    let path = &tags.first()?.file().path;
    tags.iter()
        .all(|tag| tag.file().path == *path)
        .then(|| Cause::at(path.clone(), None, None, Via::Framework))
}

/// `Button` for `<ForwardRef(Button) size="small">`.
fn name_in(printed: &str) -> &str {
    let name = printed.trim_start_matches('<').split([' ', '>', ')']).next().unwrap_or_default();
    name.rsplit('(').next().unwrap_or(name)
}

/// `<Dialog.Title>` is printed as `DialogTitle`, and Next's `<Link>` as `LinkComponent`.
fn is_named(tag: &TagAt, name: &str) -> bool {
    [name, name.trim_end_matches("Component")].contains(&tag.name.replace('.', "").as_str())
}

/// A long value is printed with its end cut off.
fn agrees(tag: &TagAt, printed: &str) -> bool {
    [(" id=\"", "id"), (" className=\"", "class")].into_iter().all(|(key, name)| {
        let Some(value) = printed.split_once(key).and_then(|(_, rest)| rest.split('"').next()) else {
            return true;
        };
        match tag.attribute(name).and_then(|one| one.value.as_ref()) {
            Some(written) => {
                written.text().is_none_or(|text| text.starts_with(value.trim_end_matches("...")))
            }
            None => tag.spreads() || tag.name.starts_with(char::is_uppercase),
        }
    })
}

/// Whether its ancestors in the file, and then its component, are those that are listed around it.
fn lies_in(tag: &TagAt, around: &[&str]) -> bool {
    let Some(parent) = tag.parent() else { return around.first().copied() == tag.owner() };
    if parent.name.starts_with(char::is_lowercase) {
        return around.first() == Some(&parent.name.as_str()) && lies_in(&parent, &around[1..]);
    }
    // A component puts its own tags around its children, and a fragment is not listed.
    let is_fragment = parent.name.is_empty() || parent.name.ends_with("Fragment");
    match around.iter().position(|name| is_named(&parent, name)) {
        _ if is_fragment => lies_in(&parent, around),
        Some(at) => lies_in(&parent, &around[at + 1..]),
        None => false,
    }
}

/// Whether a callback of `map` returns it.
fn is_mapped(tag: &TagAt) -> bool {
    static CALLBACK: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\.(?:map|flatMap)\([^<]*(?:=>|\breturn)[\s(]*$").ok());
    let (text, start) = (&tag.file().text, tag.span.start);
    let before = &text[text.floor_char_boundary(start.saturating_sub(MAX_CALLBACK_BYTES))..start];
    CALLBACK.as_ref().is_some_and(|callback| callback.is_match(before))
}
