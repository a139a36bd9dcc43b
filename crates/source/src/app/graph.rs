//! Which files lead to which. Each is read when a walk first comes to it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use pageglass_syntax::{Dialect, Outline, outline_of};

use super::code::{exported_names, only_names, places_of, without_imports, without_prose};
use super::files::Files;
use super::implied::{AutoImports, astro_content};
use super::references::{Kind, Reference, references_in};
use super::router::Routes;
use crate::paths::{has_ending, is_sheet, stem_of};
use crate::tree::components::squashed;

/// A file, and the one export of it that is used, unless all are.
pub type Entry = (String, Option<String>);

pub struct Link {
    pub reference: Reference,
    pub files: Vec<String>,
    /// If only these routes of its file use it.
    pub routes: Vec<usize>,
}

#[derive(Default)]
pub struct Module {
    pub links: Vec<Link>,
    pub routes: Routes,
    /// None if it may have any.
    exports: Option<HashSet<String>>,
    /// An alias of it that could not be followed.
    lost: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// To what is shown or run. A router leads to none of its pages.
    Shared,
    /// The same from a page, whose own routes are a part of it.
    Used,
    /// To all that is loaded with the entry, whether it is used or not.
    Loaded,
}

#[derive(Default)]
pub struct Walk {
    /// Each with the entry that leads to it.
    pub reached: HashMap<String, Arc<str>>,
    /// Why it may reach any file.
    pub lost: Option<String>,
}

pub struct Graph {
    pub files: Files,
    modules: HashMap<String, Arc<Module>>,
    auto_imports: HashMap<String, AutoImports>,
    /// Those whose routes are pages of the app.
    pub routers: HashSet<String>,
}

impl Link {
    pub fn entries(&self) -> Vec<Entry> {
        let theirs =
            self.reference.names.iter().map(|(_, there)| Some(there.clone()).filter(|name| name != "*"));
        let names: Vec<_> = theirs.chain(self.reference.names.is_empty().then_some(None)).collect();
        self.files.iter().flat_map(|file| names.iter().map(|name| (file.clone(), name.clone()))).collect()
    }
}

impl Graph {
    pub fn new(files: Files) -> Self {
        Self { files, modules: HashMap::new(), auto_imports: HashMap::new(), routers: HashSet::new() }
    }

    /// Call it within `with_deep_stack`.
    pub fn module(&mut self, path: &str) -> Arc<Module> {
        if let Some(known) = self.modules.get(path) {
            return known.clone();
        }
        let module = Arc::new(self.read(path).unwrap_or_default());
        self.modules.entry(path.into()).or_insert(module).clone()
    }

    fn read(&mut self, path: &str) -> Option<Module> {
        let dialect = Dialect::of(path).filter(|dialect| *dialect != Dialect::Template);
        let file = can_refer(path).then(|| self.files.tree.read(path))??;
        let outline = dialect.map(|dialect| outline_of(&file.text, dialect)).unwrap_or_default();
        let is_parsed = dialect.is_some_and(Dialect::is_script)
            && !(outline.imports.is_empty() && outline.bindings.is_empty());
        let code = if is_parsed { without_prose(&file.text, &outline) } else { file.text.to_string() };
        let mut module = Module::default();
        let mut references = references_in(path, &code, &outline, is_parsed);
        let names = if is_parsed { only_names(&code) } else { without_imports(&code) };
        if is_parsed {
            references =
                references.into_iter().flat_map(|one| by_name(one, &outline, &code, &names)).collect();
            module.exports = code.contains("export").then(|| exported_names(&code).map(Into::into).collect());
        }
        module.routes = Routes::of(&outline, &names);
        // Vue also knows `HomeView` as `<home-view>`.
        let is_dashed_tag = |name: &str| {
            outline.tags.iter().any(|tag| tag.name.contains('-') && squashed(&tag.name) == squashed(name))
        };
        for reference in references {
            let files = self.files.meant_by(path, &reference);
            module.lost =
                module.lost.or(files.is_none().then(|| format!("{path} imports {}", reference.specifier)));
            let users = match (reference.lazy_at, &reference.names[..]) {
                _ if module.routes.all.is_empty() || reference.is_passed_on => None,
                (Some(at), _) => module.routes.users_at(at, &outline, &names),
                (None, [(here, _)]) if !is_dashed_tag(here) => module.routes.users_of(here, &outline, &names),
                _ => None,
            };
            let routes = users.into_iter().flatten().collect();
            module.links.extend(files.filter(|files| !files.is_empty()).map(|files| Link {
                reference,
                files,
                routes,
            }));
        }
        if dialect.is_some() {
            let (reference, files) =
                (Reference::whole("", Kind::Module), self.implied(path, &code, &outline));
            module.links.push(Link { reference, files, routes: Vec::new() });
        }
        Some(module)
    }

    fn implied(&mut self, path: &str, code: &str, outline: &Outline) -> Vec<String> {
        let package = self.files.package_of(path).unwrap_or_default();
        let auto =
            self.auto_imports.entry(package.into()).or_insert_with(|| AutoImports::of(package, &self.files));
        let mut files =
            auto.used_in(code, &outline.tags.iter().map(|tag| tag.name.as_str()).collect::<Vec<_>>());
        if code.contains("astro:content") {
            files.extend(astro_content(package, &self.files));
        }
        files
    }

    pub fn walk(&mut self, entries: &[Entry], way: Way) -> Walk {
        let (mut walk, mut seen) = (Walk::default(), HashSet::new());
        let mut waiting: VecDeque<(Entry, Arc<str>)> =
            entries.iter().map(|entry| (entry.clone(), entry.0.as_str().into())).collect();
        while let Some(((path, name), from)) = waiting.pop_front() {
            let name = name.filter(|_| way != Way::Loaded);
            if !seen.insert((path.clone(), name.clone())) {
                continue;
            }
            let (module, is_first) = (self.module(&path), !walk.reached.contains_key(&path));
            walk.lost = walk.lost.or_else(|| module.lost.clone());
            let is_router = way == Way::Shared || self.routers.contains(&path);
            // TanStack writes this, and its routes are found by their own files.
            let is_tree_of_routes = stem_of(&path) == "routeTree" && way != Way::Loaded;
            for link in module.links.iter().filter(|_| !is_tree_of_routes) {
                let next = match (&name, way) {
                    (_, Way::Loaded) if link.reference.lazy_at.is_some() => continue,
                    (_, Way::Shared | Way::Used) if is_router && !link.routes.is_empty() => continue,
                    (Some(name), _) if link.reference.is_passed_on => self.passed_on(link, name),
                    _ if is_first || link.reference.is_passed_on => link.entries(),
                    _ => continue,
                };
                waiting.extend(next.into_iter().map(|entry| (entry, from.clone())));
            }
            walk.reached.entry(path).or_insert(from);
        }
        walk
    }

    /// Where a barrel has this name from.
    fn passed_on(&mut self, link: &Link, name: &str) -> Vec<Entry> {
        match &link.reference.names[..] {
            [(here, _)] if here == "*" => {
                let files = link.files.iter().filter(|file| self.may_export(file, name, &mut HashSet::new()));
                files.map(|file| (file.clone(), Some(name.to_owned()))).collect()
            }
            [(here, _)] if here != name => Vec::new(),
            _ => link.entries(),
        }
    }

    fn may_export(&mut self, path: &str, name: &str, seen: &mut HashSet<String>) -> bool {
        let module = self.module(path);
        let is_whole = |link: &&Link| link.reference.names.iter().any(|(here, _)| here == "*");
        let mut whole = module.links.iter().filter(is_whole).flat_map(|link| &link.files);
        seen.insert(path.into())
            && (module.exports.as_ref().is_none_or(|names| names.contains(name))
                || whole.any(|file| self.may_export(file, name, seen)))
    }
}

pub fn can_refer(path: &str) -> bool {
    Dialect::of(path).is_some() || is_sheet(path) || has_ending(path, "md pug cts")
}

/// One for each name. A name that is imported only to be exported is passed on, as by `export … from`.
fn by_name(reference: Reference, outline: &Outline, code: &str, names: &str) -> Vec<Reference> {
    let each = |(here, there): &(String, String)| {
        let with = |here: &str, is_passed_on| Reference {
            names: vec![(here.into(), there.clone())],
            is_passed_on,
            ..reference.clone()
        };
        if reference.is_passed_on
            || places_of(here, names).next().is_some()
            || !exported_names(code).any(|name| name == here)
        {
            return vec![with(here, reference.is_passed_on)];
        }
        let outer = outline.aliases.iter().filter(|(_, inner)| inner == here).map(|(outer, _)| outer);
        outer.chain([here]).map(|outer| with(outer, true)).collect()
    };
    if reference.names.is_empty() {
        vec![reference.clone()]
    } else {
        reference.names.iter().flat_map(each).collect()
    }
}
