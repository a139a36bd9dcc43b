//! What a framework tells of an element in development. Each stack finds the site of one maker, and they are joined here.

mod angular;
mod astro;
pub mod complaints;
mod lit;
mod props;
pub mod react;
mod svelte;
mod vue;

use std::path::Path;
use std::sync::Arc;

use pageglass_page::makers::{Maker, Stack};

use crate::file::offset_of;
use crate::parsed::{Parsed, TagAt};
use crate::tree::Tree;

#[derive(Default)]
pub struct Told {
    /// As in `Authorship`, each checked against the file on disk.
    pub tags: Vec<TagAt>,
    /// The tags go out as far as components do. Otherwise the uses of the first are searched for.
    pub is_whole: bool,
    /// Unless it is whole: the files of the element's components, innermost first, each with the component's name.
    pub files: Vec<(String, Option<String>)>,
}

/// Where a maker's trace leads, by the source maps.
#[derive(Default)]
pub enum Origin {
    Library,
    #[default]
    Unknown,
    /// No frame lies between the tag's and React's own.
    Dropped,
    /// A file of the project, and the line and column if it still has them.
    Own(String, Option<(u32, u32)>),
}

pub struct Link {
    pub maker: Maker,
    pub origin: Origin,
    pub child_origin: Origin,
}

/// Where a maker is written.
#[derive(Clone)]
enum Site {
    Library,
    /// It may be the app's.
    Lost,
    File(Arc<Parsed>),
    Tag(TagAt),
}

impl Site {
    fn within(parsed: &Arc<Parsed>, tag: Option<TagAt>) -> Self {
        tag.map_or_else(|| Self::File(parsed.clone()), Self::Tag)
    }

    fn parsed(&self) -> Option<&Arc<Parsed>> {
        match self {
            Self::File(parsed) | Self::Tag(TagAt { parsed, .. }) => Some(parsed),
            Self::Library | Self::Lost => None,
        }
    }
}

pub fn told_by(tree: &Tree, links: &[Link]) -> Told {
    let mut sites: Vec<Site> = Vec::new();
    for link @ Link { maker, .. } in links {
        sites.push(match maker.stack {
            Stack::React => react::site(tree, link),
            Stack::Vue => vue::site(tree, maker, sites.last().and_then(Site::parsed)),
            Stack::Svelte => svelte::site(tree, maker),
            Stack::Astro => astro::site(tree, maker),
            Stack::Angular => angular::site(tree, maker),
            Stack::Lit => lit::site(tree, maker),
            Stack::Unknown => Site::Lost,
        });
    }
    let Some(first) = sites.iter().position(|site| !matches!(site, Site::Library)) else {
        return Told::default();
    };
    let inner = match (&sites[first], sites.get(first + 1)) {
        (Site::Tag(tag), _) if first > 0 && react::only_wraps(tag, &links[first].maker) => None,
        // An element of the app's own component has a tag in there, which was not told of.
        (Site::Tag(tag), _) => match own_component(tree, tag).filter(|_| first > 0) {
            None => return outwards(tree, links, &sites, first),
            inner => inner,
        },
        (Site::File(parsed), _) => Some(parsed.clone()),
        (_, Some(Site::Tag(tag))) => own_component(tree, tag),
        _ => None,
    };
    let files =
        inner.map(|inner| files_of([&inner].into_iter().chain(sites.iter().filter_map(Site::parsed))));
    Told { files: files.unwrap_or_default(), ..Told::default() }
}

fn files_of<'a>(all: impl Iterator<Item = &'a Arc<Parsed>>) -> Vec<(String, Option<String>)> {
    let named = |parsed: &Arc<Parsed>| {
        (parsed.file.path.clone(), parsed.dialect.is_component().then(|| parsed.stem().to_owned()))
    };
    all.map(named).collect()
}

/// From a tag to the use of its component, and on. Owners that only cloned it, or only called a render prop, are passed.
fn outwards(tree: &Tree, links: &[Link], sites: &[Site], first: usize) -> Told {
    let (mut tags, mut is_whole): (Vec<TagAt>, _) = (Vec::new(), true);
    for (at, site) in sites.iter().enumerate().skip(first) {
        let is_use =
            at > first && matches!(links[at - 1].maker.stack, Stack::Vue | Stack::Angular | Stack::Lit);
        match (site, tags.last()) {
            (Site::Library, _) if is_use => break,
            (Site::Lost | Site::File(_), _) => {
                is_whole = false;
                break;
            }
            (Site::Tag(tag), last)
                if is_use || last.is_none_or(|last| uses(tree, tag, &links[at].maker, last)) =>
            {
                tags.push(tag.clone());
            }
            _ => {}
        }
    }
    // They narrow the search for the next use, so they are given only if that one's file is among them.
    let is_narrowed = !is_whole && !sites.iter().any(|site| matches!(site, Site::Lost));
    let files = files_of(sites.iter().filter_map(Site::parsed).filter(|_| is_narrowed));
    Told { tags, is_whole, files }
}

/// Whether a tag is of the component that `inner` is written in.
fn uses(tree: &Tree, tag: &TagAt, maker: &Maker, inner: &TagAt) -> bool {
    let is_named = |name: &str| inner.owner() == name.rsplit('.').next();
    let is_beside = Arc::ptr_eq(&tag.parsed, &inner.parsed) && tag.component == inner.component;
    match tree.definition(&tag.parsed, &tag.name, tag.span.start) {
        _ if is_named(&maker.name) && !is_beside => true,
        Some(definition) if Arc::ptr_eq(&definition.parsed, &inner.parsed) => {
            !is_beside || is_named(&tag.name)
        }
        _ => is_named(&tag.name) && !is_beside,
    }
}

/// The file of a tag's component, if it is the project's and has tags.
fn own_component(tree: &Tree, tag: &TagAt) -> Option<Arc<Parsed>> {
    let definition = tree.definition(&tag.parsed, &tag.name, tag.span.start)?;
    let is_its = |other: TagAt| {
        other.parsed.dialect.is_component() || other.component.as_ref() == Some(&definition.name)
    };
    definition.parsed.tags().any(is_its).then(|| definition.parsed.clone())
}

/// The project's file that a framework names: from its own root, or by a path that may be a container's.
fn file_named(tree: &Tree, named: &str) -> Option<Arc<Parsed>> {
    let named = named.trim_start_matches("[project]/");
    if named.contains("node_modules") {
        return None;
    }
    let is_elsewhere = || Path::new(named).is_absolute() && Path::new(named).exists();
    let alike = || Some(tree.ending_like(named)).filter(|all| all.len() == 1 && !is_elsewhere())?.pop();
    tree.parsed(&tree.find(named, None).map(|file| file.path).or_else(alike)?)
}

/// The tag whose `<` or name is at a line and a column.
fn tag_starting_at(parsed: &Arc<Parsed>, (line, column): (u32, u32)) -> Option<TagAt> {
    let offset = offset_of(&parsed.file.text, line, column)?;
    parsed.tag_at(offset).filter(|tag| offset <= tag.name_end())
}

#[cfg(test)]
mod tests;
