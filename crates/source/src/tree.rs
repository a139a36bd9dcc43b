//! The project's own files. Names come from pages and source maps, so nothing outside the root is ever read.

pub mod components;
mod imports;
mod templates;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use pageglass_engine::locked;
use pageglass_syntax::{Dialect, with_deep_stack};

use crate::encoding;
use crate::file::{File, NOT_SOURCE};
use crate::parsed::Parsed;
use components::Components;
use imports::Alias;

const MAX_ENTRIES: usize = 20_000;
const MAX_NAMESAKES: usize = 8;
const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_SEARCHED_BYTES: usize = 32 << 20;

/// Hidden by their names, yet where these tools have their users write styles.
const THEME_FOLDERS: [&str; 3] = [".vitepress", ".vuepress", ".storybook"];

/// Whether a person may have written styles or markup in a file of this name.
pub fn is_searched(path: &str) -> bool {
    Dialect::of(path).is_some() || is_style_sheet(path)
}

pub fn is_style_sheet(path: &str) -> bool {
    [".css", ".pcss", ".scss", ".less"].iter().any(|ending| path.ends_with(ending))
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") && !THEME_FOLDERS.iter().any(|folder| name == *folder)
}

pub struct Tree {
    pub(crate) root: PathBuf,
    /// The files that are searched, and those of Markdown.
    listing: OnceLock<(Vec<String>, Vec<String>)>,
    searched: OnceLock<Vec<File>>,
    parsed: Mutex<HashMap<String, Option<Arc<Parsed>>>>,
    /// By the folder whose configs give them.
    aliases: Mutex<HashMap<String, Arc<Vec<Alias>>>>,
    /// Without the project's HTML files, and with them.
    pub(crate) components: [OnceLock<Components>; 2],
}

impl Tree {
    /// `root` is a canonical path.
    pub fn at(root: PathBuf) -> Self {
        Self {
            root,
            listing: OnceLock::new(),
            searched: OnceLock::new(),
            parsed: Mutex::default(),
            aliases: Mutex::default(),
            components: Default::default(),
        }
    }

    pub(crate) fn read(&self, relative: &str) -> Option<File> {
        let real = dunce::canonicalize(self.root.join(relative)).ok()?;
        let inside = real.strip_prefix(&self.root).ok()?;
        let is_secret = inside.iter().any(is_hidden);
        let is_small_file =
            real.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_FILE_BYTES);
        let bytes = (is_small_file && !is_secret).then(|| std::fs::read(&real).ok())??;
        let (text, encoding) = encoding::decode(&bytes)?;
        Some(File { path: slashed(inside), text: text.into(), encoding })
    }

    /// The file that a URL path or a map's source stands for. With `content`, one with other content is not it,
    /// unless the whole path fits: a dev server changes a file as it serves it.
    pub fn find(&self, named: &str, content: Option<&str>) -> Option<File> {
        let named = named.replace('\\', "/");
        let named = Path::new(&named).strip_prefix(&self.root).map_or(named.clone(), slashed);
        let parts: Vec<&str> = named.split('/').filter(|part| !["", ".", ".."].contains(part)).collect();
        let agrees = |file: &File| content.is_some_and(|content| same_text(&file.text, content));
        let tails =
            (0..parts.len()).filter_map(|skipped| Some((skipped, self.read(&parts[skipped..].join("/"))?)));
        let mut fitting: Vec<File> =
            tails.filter(|(skipped, file)| *skipped == 0 || agrees(file)).map(|(_, file)| file).collect();
        if !fitting.iter().any(agrees) {
            let (name, whole) = (format!("/{}", parts.last()?), format!("/{}", parts.join("/")));
            let namesakes = self
                .listing()
                .iter()
                .filter(|path| format!("/{path}").ends_with(&name))
                .filter_map(|path| self.read(path));
            let (identical, others): (Vec<File>, Vec<File>) = namesakes.partition(agrees);
            let deeper: Vec<File> =
                others.into_iter().filter(|file| parts.len() > 1 && file.path.ends_with(&whole)).collect();
            fitting.extend(identical.into_iter().chain(if deeper.len() == 1 { deeper } else { Vec::new() }));
        }
        fitting.iter().find(|file| agrees(file)).or(fitting.first()).cloned()
    }

    /// The files that a URL path or a map's source may stand for, by their names alone.
    pub fn ending_like(&self, named: &str) -> Vec<String> {
        let named = Path::new(named).strip_prefix(&self.root).map_or(named.replace('\\', "/"), slashed);
        let parts: Vec<&str> =
            named.split('/').filter(|part| !part.is_empty() && !part.starts_with('.')).collect();
        let (whole, mut tails) =
            (format!("/{}", parts.join("/")), (0..parts.len()).map(|skipped| parts[skipped..].join("/")));
        let mut listed = self.listing().iter().filter(|path| format!("/{path}").ends_with(&whole)).peekable();
        match listed.peek() {
            Some(_) => listed.cloned().collect(),
            // `/blog/index.html` is not the `index.html` at the root.
            None => Vec::from_iter(tails.find(|tail| {
                (tail.contains('/') || tail == &whole[1..] || !tail.starts_with("index."))
                    && self.root.join(tail).is_file()
            })),
        }
    }

    /// The file that a URL serves unchanged.
    pub fn find_served(&self, url_path: &str, text: &str) -> Option<File> {
        self.find(&file_path(url_path), Some(text)).filter(|file| same_text(&file.text, text))
    }

    /// Every file that a person may have written styles or markup in.
    pub fn searchable(&self) -> &[File] {
        self.searched.get_or_init(|| {
            let mut room = MAX_SEARCHED_BYTES;
            let files =
                self.listing().iter().filter_map(|path| self.read(path)).filter(|file| !file.is_minified());
            files
                .take_while(|file| room.checked_sub(file.text.len()).map(|left| room = left).is_some())
                .collect()
        })
    }

    pub fn is_empty(&self) -> bool {
        self.listing().is_empty() && self.lists().1.is_empty()
    }

    pub(crate) fn listed(&self, path: &str) -> Option<&str> {
        let listing = self.listing();
        listing.get(listing.binary_search_by(|other| other.as_str().cmp(path)).ok()?).map(String::as_str)
    }

    /// None for a style sheet, and for a file that is built or cannot be read.
    pub fn parsed(&self, path: &str) -> Option<Arc<Parsed>> {
        let known = locked(&self.parsed).get(path).cloned();
        known.unwrap_or_else(|| self.all_parsed(&[path]).pop())
    }

    /// Each file is parsed once, so that its tags can be told by their addresses.
    pub(crate) fn all_parsed(&self, paths: &[&str]) -> Vec<Arc<Parsed>> {
        let parse = |path: &str| {
            let dialect = Dialect::of(path).or(path.ends_with(".md").then_some(Dialect::Markdown))?;
            Some(Parsed::new(self.read(path).filter(|file| !file.is_built())?, dialect))
        };
        let mut known = locked(&self.parsed);
        let known = &mut *known;
        let of = |path: &&str| known.entry((*path).into()).or_insert_with(|| parse(path)).clone();
        with_deep_stack(|| paths.iter().filter_map(of).collect()).unwrap_or_default()
    }

    /// The Markdown that a page is named after. Any other would only hold lookalikes.
    pub(crate) fn markdown_of(&self, url_path: &str) -> Vec<Arc<Parsed>> {
        let route = file_path(url_path).to_lowercase();
        let route = route.trim_end_matches(".html").trim_end_matches("/index");
        let slug = route.rsplit('/').next().unwrap_or_default();
        let is_its = |path: &&String| {
            let path = format!("/{}", path.to_lowercase());
            let name = path.trim_end_matches(".md");
            let own = name.trim_end_matches("/index").rsplit('/').next().unwrap_or_default();
            // A post's name may start with its date.
            if slug.is_empty() {
                name.ends_with("/index")
            } else {
                own.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '-') == slug
                    || own == slug
            }
        };
        let paths = self.lists().1.iter().filter(is_its).take(MAX_NAMESAKES);
        self.all_parsed(&Vec::from_iter(paths.map(String::as_str)))
    }

    pub(crate) fn listing(&self) -> &[String] {
        &self.lists().0
    }

    fn lists(&self) -> &(Vec<String>, Vec<String>) {
        self.listing.get_or_init(|| {
            let mut walk = ignore::WalkBuilder::new(&self.root);
            walk.hidden(false).require_git(false).parents(false).sort_by_file_name(Ord::cmp);
            walk.filter_entry(|entry| {
                !is_hidden(entry.file_name()) && !NOT_SOURCE.iter().any(|name| entry.file_name() == *name)
            });
            let paths = walk.build().take(MAX_ENTRIES).flatten().map(ignore::DirEntry::into_path);
            let names = paths.filter_map(|path| path.strip_prefix(&self.root).ok().map(slashed));
            let mut names: Vec<String> =
                names.filter(|name| is_searched(name) || name.ends_with(".md")).collect();
            names.sort();
            names.into_iter().partition(|name| is_searched(name))
        })
    }
}

/// The file that a static server would answer a URL path with.
pub fn file_path(url_path: &str) -> String {
    let path = percent_encoding::percent_decode_str(url_path).decode_utf8_lossy();
    if path.ends_with('/') { format!("{path}index.html") } else { path.into_owned() }
}

fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn same_text(one: &str, other: &str) -> bool {
    one.trim_start_matches('\u{feff}')
        .trim_end()
        .lines()
        .eq(other.trim_start_matches('\u{feff}').trim_end().lines())
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn project(files: &[(&str, &str)]) -> (tempfile::TempDir, Tree) {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let tree = Tree::at(dunce::canonicalize(folder.path().join("app")).unwrap());
        (folder, tree)
    }

    #[test]
    fn a_served_file_is_found_by_its_name_and_content() {
        let (_folder, tree) = project(&[("app/site.css", "other"), ("app/public/css/site.css", "a{}\r\n")]);
        assert_eq!(tree.find_served("/static/site.css", "a{}\n").unwrap().path, "public/css/site.css");
        assert!(tree.find_served("/site.css", "unlike either").is_none());
    }

    #[test]
    fn a_maps_source_is_found_in_a_package_of_a_larger_project() {
        let (_folder, tree) = project(&[("app/web/src/App.jsx", "x")]);
        assert_eq!(tree.find("../../src/App.jsx", None).unwrap().path, "web/src/App.jsx");
    }

    #[test]
    fn no_name_leads_outside_the_root_or_to_a_hidden_file() {
        let (folder, tree) = project(&[("app/.env", "secret"), ("private.css", "secret")]);
        let absolute = folder.path().join("private.css").display().to_string();
        #[cfg(unix)]
        std::os::unix::fs::symlink(&absolute, folder.path().join("app/link.css")).unwrap();
        for name in ["../private.css", &absolute, "link.css", ".env"] {
            assert!(tree.find(name, Some("secret")).is_none(), "{name}");
        }
    }
}
