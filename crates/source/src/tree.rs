//! The project's own files. Names come from pages and source maps, so nothing outside the root is ever read.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use pageglass_model::finding::stable_id;

use crate::encoding::{self, Encoding};

const MAX_ENTRIES: usize = 20_000;
const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_SEARCHED_BYTES: usize = 32 << 20;

/// Installed or built, so nobody edits what is in them.
const NOT_SOURCE: [&str; 12] = [
    "node_modules",
    "dist",
    "build",
    "out",
    "target",
    "vendor",
    "coverage",
    "bower_components",
    "jspm_packages",
    "site-packages",
    "_site",
    "_build",
];
/// Hidden by their names, yet where these tools have their users write styles.
const THEME_FOLDERS: [&str; 3] = [".vitepress", ".vuepress", ".storybook"];
pub const SEARCHED: [&str; 21] = [
    "css", "pcss", "scss", "less", "html", "htm", "vue", "svelte", "astro", "js", "jsx", "mjs", "ts", "tsx",
    "mdx", "php", "erb", "njk", "hbs", "twig", "liquid",
];

#[derive(Debug, Clone)]
pub struct File {
    /// From the root, with forward slashes.
    pub path: String,
    pub text: Arc<str>,
    pub encoding: Encoding,
}

impl File {
    pub fn in_utf8(path: &str, text: &str) -> Self {
        Self { path: path.into(), text: text.into(), encoding: Encoding::Utf8 }
    }

    pub fn is_minified(&self) -> bool {
        self.text.len() > 1000 * self.text.lines().count() || self.path.contains(".min.")
    }

    /// Differs once the file has changed.
    pub fn digest(&self) -> String {
        stable_id("sha", &[&self.text])
    }

    pub fn is_built(&self) -> bool {
        self.is_minified() || is_in_built_folder(&self.path)
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") && !THEME_FOLDERS.iter().any(|folder| name == *folder)
}

pub fn is_in_built_folder(path: &str) -> bool {
    path.split('/').any(|part| NOT_SOURCE.contains(&part))
}

pub struct Tree {
    pub(crate) root: PathBuf,
    listing: OnceLock<Vec<String>>,
    searched: OnceLock<Vec<File>>,
}

impl Tree {
    /// `root` is a canonical path.
    pub fn at(root: PathBuf) -> Self {
        Self { root, listing: OnceLock::new(), searched: OnceLock::new() }
    }

    pub(crate) fn read(&self, relative: &str) -> Option<File> {
        let real = self.root.join(relative).canonicalize().ok()?;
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

    fn listing(&self) -> &[String] {
        self.listing.get_or_init(|| {
            let mut walk = ignore::WalkBuilder::new(&self.root);
            walk.hidden(false).require_git(false).parents(false).sort_by_file_name(Ord::cmp);
            walk.filter_entry(|entry| {
                !is_hidden(entry.file_name()) && !NOT_SOURCE.iter().any(|name| entry.file_name() == *name)
            });
            let paths = walk.build().take(MAX_ENTRIES).flatten().map(ignore::DirEntry::into_path);
            let wanted = paths.filter(|path| {
                path.extension().is_some_and(|extension| SEARCHED.iter().any(|known| extension == *known))
            });
            wanted.filter_map(|path| path.strip_prefix(&self.root).ok().map(slashed)).collect()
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
        let tree = Tree::at(folder.path().join("app").canonicalize().unwrap());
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
