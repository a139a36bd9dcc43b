//! The files of the repository, and which of them a reference may mean.

use std::collections::{BTreeSet, HashMap, HashSet};

use pageglass_syntax::Dialect;

use super::references::{Kind, Reference};
use crate::paths::{folder_of, folders_above, has_ending, is_sheet, joined, name_of, stem_of};
use crate::tree::Tree;

/// A framework or a plugin makes these.
const VIRTUAL: [&str; 12] = [
    "$app",
    "$env",
    "$service-worker",
    "#app",
    "#imports",
    "#components",
    "#build",
    "#ui",
    "#auth",
    "#i18n",
    "~icons",
    "~pages",
];

pub struct Files {
    pub tree: Tree,
    all: BTreeSet<String>,
    by_stem: HashMap<String, Vec<String>>,
    /// By the folder of each package.json.
    dependencies: HashMap<String, HashSet<String>>,
}

impl Files {
    pub fn new(tree: Tree, all: BTreeSet<String>) -> Self {
        let (mut by_stem, mut dependencies) = (HashMap::<String, Vec<String>>::new(), HashMap::new());
        for path in &all {
            by_stem.entry(stem_of(path).trim_start_matches('_').into()).or_default().push(path.clone());
            if name_of(path) == "package.json" {
                let package = tree.json(path).unwrap_or_default();
                let lists = ["dependencies", "devDependencies", "peerDependencies"]
                    .map(|key| package[key].as_object());
                let names = lists.into_iter().flatten().flat_map(|list| list.keys().cloned());
                dependencies.insert(folder_of(path).to_owned(), names.collect());
            }
        }
        Self { tree, all, by_stem, dependencies }
    }

    pub fn has(&self, path: &str) -> bool {
        self.all.contains(path)
    }

    pub fn starting<'a>(&'a self, start: &str) -> impl Iterator<Item = &'a String> + use<'a> {
        let start = start.to_owned();
        self.all.range(start.clone()..).take_while(move |path| path.starts_with(&start))
    }

    /// The folder of the nearest package.json.
    pub fn package_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        folders_above(path).find(|folder| self.dependencies.contains_key(*folder))
    }

    pub fn packages(&self) -> impl Iterator<Item = &String> {
        self.dependencies.keys()
    }

    pub fn depends_on(&self, package: &str, name: &str) -> bool {
        self.dependencies.get(package).is_some_and(|names| names.contains(name))
    }

    /// Those that end in these folders and this name, with any endings.
    pub fn ending_in(&self, tail: &str) -> Vec<String> {
        let tail = tail.trim_start_matches(['.', '/']);
        let (folder, name) = (format!("/{}", folder_of(tail)), name_of(tail).trim_start_matches('_'));
        let fits = |path: &&String| {
            let rest = name_of(path).trim_start_matches('_').strip_prefix(name);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                && format!("/{}", folder_of(path)).ends_with(&folder)
        };
        self.by_stem.get(stem_of(name)).into_iter().flatten().filter(fits).cloned().collect()
    }

    /// None for an alias that nothing explains, which may be any file.
    pub fn meant_by(&self, importer: &str, reference: &Reference) -> Option<Vec<String>> {
        let specifier = reference.specifier.split('?').next().unwrap_or_default();
        let is_page = |path: &String| Dialect::of(path) == Some(Dialect::Template);
        if specifier.is_empty() || specifier.contains(':') || specifier.starts_with("//") {
            return Some(Vec::new());
        }
        Some(match reference.kind {
            Kind::Module => return self.imported(importer, specifier, false),
            Kind::Sheet => self.imported(importer, specifier, true).unwrap_or_default(),
            Kind::Template => {
                // Blade parts folders by dots.
                let tails = [specifier.to_owned(), specifier.replace('.', "/")];
                let found = tails.iter().flat_map(|tail| self.ending_in(tail));
                found.filter(is_page).chain(self.named(importer, specifier)).collect()
            }
            Kind::Mention => {
                let is_linked = |path: &String| {
                    is_page(path) || (has_ending(path, "md mdx") && has_ending(importer, "md mdx"))
                };
                self.named(importer, specifier).into_iter().filter(|path| !is_linked(path)).collect()
            }
            Kind::Loaded => self.named(importer, specifier),
            Kind::Start => {
                let probe = format!("{specifier}*");
                let starts = [self.tree.meanings(importer, &probe), Tree::guesses(importer, &probe)].concat();
                let starts = starts.iter().filter_map(|start| start.strip_suffix('*'));
                starts.flat_map(|start| self.starting(start)).cloned().collect()
            }
        })
    }

    fn imported(&self, importer: &str, specifier: &str, is_of_sheet: bool) -> Option<Vec<String>> {
        let file_at = |path: &String| Tree::spellings(path, is_of_sheet).find(|path| self.has(path));
        let beside = joined(importer, specifier).filter(|_| is_of_sheet);
        let meanings = Vec::from_iter(beside.into_iter().chain(self.tree.meanings(importer, specifier)));
        if let Some(file) = meanings.iter().find_map(file_at) {
            return Some(vec![file]);
        }
        if let Some(package) = meanings.iter().find_map(|path| path.strip_suffix("**")) {
            let is_code = |path: &&String| Dialect::of(path).is_some() || is_sheet(path);
            return Some(self.starting(package).filter(is_code).cloned().collect());
        }
        let (first, rest) = specifier.split_once('/').unwrap_or((specifier, ""));
        let scoped = format!("{first}/{}", rest.split('/').next().unwrap_or_default());
        let is_package = folders_above(importer).any(|folder| {
            [first, &scoped].iter().any(|name| self.depends_on(folder, name.trim_start_matches('~')))
        });
        if specifier.starts_with('.') || is_package || VIRTUAL.contains(&first) {
            return Some(Vec::new());
        }
        let is_alias = specifier.starts_with(['@', '~', '#', '$']);
        let mut found: Vec<String> = Tree::guesses(importer, specifier).iter().filter_map(file_at).collect();
        if found.is_empty() && is_of_sheet {
            found.extend(
                self.ending_in(if is_alias { rest } else { specifier })
                    .into_iter()
                    .filter(|path| is_sheet(path)),
            );
        } else if found.is_empty() && is_alias && !rest.is_empty() {
            found.extend([rest, &format!("{rest}/index")].iter().flat_map(|tail| self.ending_in(tail)));
        }
        (!found.is_empty() || !is_alias || !rest.is_empty()).then_some(found)
    }

    /// By a path with its ending.
    fn named(&self, importer: &str, specifier: &str) -> Vec<String> {
        let specifier = specifier.split('#').next().unwrap_or_default();
        if !name_of(specifier).trim_start_matches('.').contains('.')
            || !self.by_stem.contains_key(stem_of(specifier).trim_start_matches('_'))
        {
            return Vec::new();
        }
        let beside = joined(importer, specifier).filter(|_| !specifier.starts_with('/'));
        let mut exact = self.tree.meanings(importer, specifier).into_iter().chain(beside);
        exact.find(|path| self.has(path)).map_or_else(
            || {
                let mut alike = self.ending_in(specifier.trim_start_matches(['@', '~', '$']));
                alike.retain(|path| name_of(path) == name_of(specifier));
                // Another app's `/src/main.ts` is not this one's.
                let is_near = |path: &String| self.package_of(path) == self.package_of(importer);
                if alike.iter().any(is_near) {
                    alike.retain(is_near);
                }
                alike
            },
            |path| vec![path],
        )
    }
}
