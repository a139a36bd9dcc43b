//! React 19.1 and later keep a stack for each tag. React 18 keeps its position, and 19.0 neither.

use std::sync::Arc;

use pageglass_engine::engine::stacks::frame_in;
use pageglass_model::artifact::StackFrame;
use pageglass_page::makers::{Maker, Stack};

use super::props::{agreement, best_of};
use super::{Link, Origin, Site, file_named, own_component, tag_starting_at};
use crate::parsed::{Parsed, TagAt};
use crate::tree::Tree;

/// Vite's plugin puts its own lines before a file's, and then has the positions counted.
const MAX_SHIFT: u32 = 40;

/// The frame that made the tag. Without one, all that the trace says of its origin.
pub fn caller_in(trace: &str) -> Result<StackFrame, Origin> {
    let is_frame = |line: &&str| line.contains('@') || line.trim_start().starts_with("at ");
    let mut frames = trace.lines().filter(is_frame).map(frame_in);
    let top = frames.next().ok_or(Origin::Unknown)?;
    // Emotion and its like have a JSX runtime of their own, around React's.
    let is_runtime = |frame: &StackFrame| {
        let name = frame.function.rsplit(['.', '/']).next().unwrap_or_default();
        name.starts_with("jsx") || name.starts_with("createElement")
    };
    let caller = frames.find(|frame| !is_runtime(frame)).ok_or(Origin::Unknown)?;
    match caller.function.replace('-', "_") {
        // React keeps only so many stacks in a second.
        name if name.contains("UnknownOwner") || top.function.contains("UnknownOwner") => {
            Err(Origin::Unknown)
        }
        // WebKit drops the frame of a function that ends in a call, and a server leaves out a library's.
        name if name.contains("react_stack_bottom_frame") => Err(Origin::Dropped),
        _ if caller.url.is_empty() => Err(Origin::Unknown),
        _ if !caller.url.contains("://") => Err(Origin::Library),
        _ => Ok(caller),
    }
}

pub(super) fn site(tree: &Tree, Link { maker, origin, child_origin }: &Link) -> Site {
    let (parsed, tag) = match (origin, &maker.file) {
        (Origin::Library, _) => return Site::Library,
        (Origin::Own(path, _), _) => (tree.parsed(path), tag_from(tree, origin)),
        (_, Some(named)) => {
            let Some(parsed) = file_named(tree, named) else { return Site::Library };
            (Some(parsed.clone()), shifted(&parsed, maker))
        }
        // Only the app's code is compiled with positions.
        (Origin::Dropped, None) if maker.places.is_empty() => return Site::Library,
        _ if maker.places.is_empty() && (maker.has_code || maker.trace.is_empty()) => return Site::Library,
        _ => (file_of_owner(tree, maker), None),
    };
    let Some(parsed) = parsed else { return Site::Lost };
    match tag.filter(|tag| can_make(tag, maker) && !is_anothers(tree, tag, maker)) {
        Some(tag) if maker.is_reused => {
            Site::within(&parsed, present(tag, maker, tag_from(tree, child_origin)))
        }
        Some(tag) => Site::Tag(tag),
        None => {
            let own = || parsed.tags().filter(|tag| tag.owner() == Some(&maker.owner));
            // A lookalike must not win because the tag is a variable, as `<Comp>` is.
            let may_be_it = |tag: &TagAt| tag.name == maker.name || (tag.spreads() && can_make(tag, maker));
            match best_of(own().filter(may_be_it), maker) {
                None if parsed.outline.tags.is_empty() => Site::Lost,
                tag => Site::within(&parsed, tag),
            }
        }
    }
}

/// It makes no element, but clones its child and so becomes that one's owner.
pub(super) fn only_wraps(tag: &TagAt, maker: &Maker) -> bool {
    maker.stack == Stack::React && (tag.attribute("asChild").is_some() || maker.name.ends_with("Slot"))
}

/// The one file with a component of its owner's name, and with a tag wherever that has one.
fn file_of_owner(tree: &Tree, maker: &Maker) -> Option<Arc<Parsed>> {
    let is_its = |parsed: &&Arc<Parsed>| {
        parsed.tags().any(|tag| tag.owner() == Some(&maker.owner))
            && maker.places.iter().all(|&place| tag_starting_at(parsed, place).is_some())
    };
    let mut files = tree.components(false).files.iter().filter(is_its);
    files.next().filter(|_| files.next().is_none()).cloned()
}

fn tag_from(tree: &Tree, origin: &Origin) -> Option<TagAt> {
    let Origin::Own(path, place) = origin else { return None };
    tag_starting_at(&tree.parsed(path)?, (*place)?)
}

/// A component's name may be any, and so may a variable's. Emotion puts a component in the place of a tag with `css`.
fn can_make(tag: &TagAt, maker: &Maker) -> bool {
    let is_literal = tag.name.starts_with(char::is_lowercase) && !tag.name.contains('.');
    !is_literal || tag.name == maker.name || (!maker.is_element && tag.attribute("css").is_some())
}

/// A server that has rebuilt a chunk may give the new map for an old stack, which then leads to any tag.
fn is_anothers(tree: &Tree, tag: &TagAt, maker: &Maker) -> bool {
    let is_named = |name: &str| maker.name.contains(name) || name.contains(&maker.name);
    let definition = tree.definition(&tag.parsed, &tag.name, tag.span.start);
    own_component(tree, tag).is_some()
        && (maker.is_element
            || (tag.owner() != Some(&maker.owner)
                && !is_named(&tag.name)
                && definition.is_some_and(|own| own.name != "default" && !is_named(&own.name))))
}

/// By the shift that puts all of its owner's positions on tags.
fn shifted(parsed: &Arc<Parsed>, maker: &Maker) -> Option<TagAt> {
    let own = maker.place?;
    let others = if maker.places.contains(&own) { &maker.places[..] } else { &[] };
    let with_shift = |shift: u32| {
        let at = |&(line, column): &(u32, u32)| tag_starting_at(parsed, (line.checked_sub(shift)?, column));
        at(&own).filter(|tag| can_make(tag, maker) && others.iter().all(|place| at(place).is_some()))
    };
    let mut tags: Vec<TagAt> = (0..=MAX_SHIFT).filter_map(with_shift).collect();
    if tags.iter().any(|tag| tag.owner() == Some(&maker.owner)) {
        tags.retain(|tag| tag.owner() == Some(&maker.owner));
    }
    if tags.len() == 1 { tags.pop() } else { best_of(tags.into_iter(), maker) }
}

/// The tag that has the fiber now, as when a component first returned `<div>Loading</div>`.
fn present(first: TagAt, maker: &Maker, child: Option<TagAt>) -> Option<TagAt> {
    let is_rival = |tag: &TagAt| {
        Arc::ptr_eq(&tag.parsed, &first.parsed) && tag.name == first.name && tag.component == first.component
    };
    let rivals: Vec<TagAt> = first.parsed.tags().filter(is_rival).collect();
    if rivals.len() == 1 {
        return Some(first);
    }
    let scores = || rivals.iter().map(|tag| agreement(tag, maker));
    let by_child =
        child.and_then(|child| child.parent()).filter(|tag| is_rival(tag) && agreement(tag, maker).is_some());
    match agreement(&first, maker) {
        _ if by_child.is_some() => by_child,
        own if scores().all(|score| score <= own) => Some(first),
        _ => best_of(rivals.into_iter(), maker),
    }
}
