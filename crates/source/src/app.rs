//! An app's pages and what each imports: which routes a changed file can reach.

mod code;
mod files;
mod graph;
mod implied;
mod pages;
mod pattern;
mod references;
mod router;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use files::Files;
use graph::{Entry, Graph, Walk, Way, can_refer};
use pageglass_model::reach::{PageName, Reach};
use pageglass_syntax::with_deep_stack;
use pages::Pages;

use crate::paths::{has_ending, is_sheet};
use crate::tree::Tree;

/// With more, it takes too long to learn who includes a file.
const MAX_INCLUDERS: usize = 5000;

/// A page that is to be audited.
pub enum View {
    /// Below the site's base.
    Route(String),
    /// By its file, as Storybook's index has that.
    Story(Option<String>),
}

pub struct App {
    graph: Graph,
    /// The folder of the sources.
    folder: String,
    pages: Pages,
    /// The folders of the packages that have pages.
    apps: Vec<String>,
}

/// What some entries use, and what is loaded with them.
struct Walks {
    used: Walk,
    loaded: Walk,
}

impl Walks {
    fn from(entries: &[Entry], way: Way, graph: &mut Graph) -> Self {
        Self { used: graph.walk(entries, way), loaded: graph.walk(entries, Way::Loaded) }
    }

    fn entry_to(&self, file: &str, has_global_styles: bool) -> Option<&str> {
        let loaded = self.loaded.reached.get(file).filter(|_| has_global_styles);
        self.used.reached.get(file).or(loaded).map(|entry| &**entry)
    }
}

impl App {
    /// `files` and `folder` are from `root`, which is canonical. In a Storybook, the stories are the only pages.
    pub fn read(root: PathBuf, files: BTreeSet<String>, folder: &str, is_storybook: bool) -> Self {
        let mut graph = Graph::new(Files::new(Tree::at(root), files));
        let folder = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let (mut pages, mut apps) = (Pages::default(), Vec::new());
        let own = graph.files.package_of(&folder).filter(|_| !is_storybook).unwrap_or(&folder).to_owned();
        let inner = graph.files.packages().filter(|package| package.starts_with(&folder) && **package != own);
        let inner: BTreeSet<String> = inner.cloned().collect();
        with_deep_stack(|| {
            for package in [&own].into_iter().chain(&inner).filter(|_| !is_storybook) {
                let found = Pages::of(package, &mut graph);
                if !found.all.is_empty() && apps.first() != Some(&own) {
                    pages.all.extend(found.all);
                    pages.shared.extend(found.shared);
                    pages.is_in_fragment |= found.is_in_fragment;
                    apps.push(package.clone());
                }
            }
        });
        if is_storybook {
            let is_shared =
                |path: &&String| path.contains(".storybook/") || path.contains("tailwind.config.");
            pages.shared =
                graph.files.starting("").filter(is_shared).map(|path| (path.clone(), None)).collect();
        }
        Self { graph, folder, pages, apps }
    }

    /// The folders of the apps that were found.
    pub fn folders(&self) -> &[String] {
        &self.apps
    }

    /// A router's catch-all is none, but it stands for `/` unless another does.
    pub fn pages(&self) -> BTreeSet<PageName> {
        let listed = self.pages.all.iter().filter(|page| page.is_listed).map(|page| page.pattern.name());
        let home =
            Some(PageName { route: "/".into(), is_address: true }).filter(|_| !self.graph.routers.is_empty());
        listed.filter(|page| page.is_address || !page.route.starts_with("/*")).chain(home).collect()
    }

    /// A router may keep the route after a `#`.
    pub fn address_of(&self, route: &str) -> String {
        if self.pages.is_in_fragment { format!("/#{route}") } else { route.into() }
    }

    /// The HTML files below a folder, from there.
    pub fn documents_in(&self, folder: &str) -> Vec<&str> {
        self.graph
            .files
            .starting(folder)
            .filter(|path| has_ending(path, "html"))
            .map(|path| &path[folder.len()..])
            .collect()
    }

    /// Whether a route is one of a page with parameters.
    pub fn is_example(&self, route: &str, of: &PageName) -> bool {
        let fitting = self.pages_at(route);
        fitting.iter().any(|&index| self.pages.all[index].pattern.name() == *of)
    }

    /// One for each file, in their order.
    pub fn reaches(&mut self, files: &[&String], views: &[View]) -> Vec<Reach> {
        let has_pages = !self.pages.all.is_empty() || views.iter().any(|view| matches!(view, View::Story(_)));
        let found =
            with_deep_stack(|| if has_pages { self.by_pages(files, views) } else { self.includers(files) });
        found.unwrap_or_else(|| files.iter().map(|_| Reach::Unknown).collect())
    }

    /// With the frames around them. None if only a frame or a catch-all fits: the route may be rewritten.
    fn pages_at(&self, route: &str) -> Vec<usize> {
        let all = &self.pages.all;
        let mut fitting: Vec<usize> =
            (0..all.len()).filter(|&index| all[index].pattern.fits(route)).collect();
        let is_exact = |index: &usize| !all[*index].is_frame && !all[*index].pattern.has_parameters();
        if fitting.iter().any(is_exact) && self.apps.len() == 1 {
            fitting.retain(|index| is_exact(index) || !all[*index].is_listed);
        }
        let is_known = fitting.iter().any(|&index| !all[index].is_frame && !all[index].pattern.catches_all());
        if is_known { fitting } else { Vec::new() }
    }

    fn by_pages(&mut self, files: &[&String], views: &[View]) -> Vec<Reach> {
        let shared = Walks::from(&self.pages.shared, Way::Shared, &mut self.graph);
        let mut walks: Vec<Walks> = self
            .pages
            .all
            .iter()
            .map(|page| Walks::from(&page.entries, Way::Used, &mut self.graph))
            .collect();
        let mut of_stories = HashMap::new();
        let walks_of = |view: &View| match view {
            View::Route(route) => self.pages_at(route),
            View::Story(None) => Vec::new(),
            View::Story(Some(path)) => Vec::from_iter(*of_stories.entry(path.clone()).or_insert_with(|| {
                let beside = Some(format!("{}{path}", self.folder)).filter(|path| self.graph.files.has(path));
                let found = beside.map_or_else(|| self.graph.files.ending_in(path), |path| vec![path]);
                let entries: Vec<Entry> = found.into_iter().map(|path| (path, None)).collect();
                walks.push(Walks::from(&entries, Way::Used, &mut self.graph));
                (!entries.is_empty()).then_some(walks.len() - 1)
            })),
        };
        let views: Vec<Vec<usize>> = views.iter().map(walks_of).collect();
        files.iter().map(|file| self.reach(file, &shared, &walks, &views)).collect()
    }

    /// `walks` are those of the pages, and then of stories. Each view has some of them.
    fn reach(&self, file: &str, shared: &Walks, walks: &[Walks], views: &[Vec<usize>]) -> Reach {
        let has_global_styles = self.has_global_styles(file);
        match shared.entry_to(file, has_global_styles) {
            Some(entry) if entry == file => return Reach::Everywhere(format!("{file} affects every route")),
            Some(entry) => {
                return Reach::Everywhere(format!("{file} is imported by {entry}, which every route has"));
            }
            None => {}
        }
        let entry = |index: usize| walks[index].entry_to(file, has_global_styles);
        // It is served as it is, so its address may be in any data.
        let is_public = self.apps.iter().any(|app| {
            ["public/", "static/"].iter().any(|folder| file.starts_with(&format!("{app}{folder}")))
        });
        if is_public || (0..walks.len()).all(|index| entry(index).is_none()) {
            return Reach::Unknown;
        }
        let why = |own: &Vec<usize>| {
            let mut lost =
                own.iter().map(|&index| &walks[index]).chain([shared]).flat_map(|walks| &walks.used.lost);
            match own.iter().find_map(|&index| entry(index)) {
                Some(entry) if entry == file => Some(format!("it is made from {file}")),
                Some(entry) => Some(format!("{file} is imported by {entry}")),
                None if own.is_empty() => Some(format!("its page was not found, and may import {file}")),
                None => lost.next().map(|lost| format!("{lost}, which was not found and may lead to {file}")),
            }
        };
        let catches_all = |index: usize| {
            self.pages.all.get(index).is_some_and(|page| !page.is_frame && page.pattern.catches_all())
        };
        let is_viewed = |&index: &usize| {
            views.iter().any(|own| own.contains(&index) || (own.is_empty() && catches_all(index)))
        };
        let (seen, unseen): (Vec<usize>, Vec<usize>) =
            (0..walks.len()).filter(|&index| entry(index).is_some()).partition(is_viewed);
        let elsewhere = unseen.into_iter().filter_map(|index| self.pages.all.get(index));
        let name = |page: &pages::Page| PageName {
            is_address: page.is_listed && page.pattern.name().is_address,
            ..page.pattern.name()
        };
        Reach::Routes {
            why: views.iter().map(why).collect(),
            is_seen: !seen.is_empty(),
            elsewhere: elsewhere.filter(|page| !page.is_frame).map(name).collect(),
            has_global_styles,
        }
    }

    fn has_global_styles(&self, path: &str) -> bool {
        let may_have = is_sheet(path) || has_ending(path, "vue svelte astro");
        let Some(file) = may_have.then(|| self.graph.files.tree.read(path)).flatten() else {
            return is_sheet(path);
        };
        let mut tags = file.text.split("<style").skip(1).filter_map(|rest| rest.split('>').next());
        (is_sheet(path) && !path.contains(".module."))
            || [":global", ":root"].iter().any(|sign| file.text.contains(sign))
            || (has_ending(path, "vue") && tags.any(|tag| !tag.contains("scoped") && !tag.contains("module")))
    }

    /// Where no page is known, as on a site of templates.
    fn includers(&mut self, files: &[&String]) -> Vec<Reach> {
        let all: Vec<String> =
            self.graph.files.starting(&self.folder).filter(|path| can_refer(path)).cloned().collect();
        if all.len() > MAX_INCLUDERS {
            return files.iter().map(|_| Reach::Unknown).collect();
        }
        let mut includers = HashMap::<String, BTreeSet<&String>>::new();
        for path in &all {
            for file in
                self.graph.module(path).links.iter().flat_map(|link| &link.files).filter(|file| *file != path)
            {
                includers.entry(file.clone()).or_default().insert(path);
            }
        }
        let reach = |file: &&String| {
            let (mut found, mut waiting) = (BTreeMap::new(), vec![(*file).clone()]);
            while let Some(path) = waiting.pop() {
                let by: Vec<String> =
                    includers.get(&path).into_iter().flatten().map(|one| (*one).clone()).collect();
                if found.insert(path, by.clone()).is_none() {
                    waiting.extend(by);
                }
            }
            Reach::Included(found)
        };
        files.iter().map(reach).collect()
    }
}
