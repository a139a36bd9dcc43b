//! An app's pages, by its framework's conventions, and the files that all of them have.

use std::sync::LazyLock;

use pageglass_model::text::pattern;
use regex::Regex;

use super::files::Files;
use super::graph::{Entry, Graph, Way};
use super::pattern::Pattern;
use crate::paths::{folder_of, has_ending, name_of, stem_of};

const CODE: &str = "js jsx ts tsx mjs mts cjs vue svelte astro md mdx svx html";
/// At an app's root or in its `src`, by their stems.
const SHARED: &str = "main index App app error middleware proxy hooks instrumentation instrumentation-client \
    mdx-components service-worker entry-client entry-server router client server";
/// Their configs change no page.
const TOOLS: [&str; 7] = ["vitest", "jest", "playwright", "cypress", "eslint", "prettier", "stylelint"];
const NEXT_FRAMES: [&str; 9] = [
    "layout",
    "template",
    "loading",
    "error",
    "global-error",
    "not-found",
    "default",
    "forbidden",
    "unauthorized",
];

pub struct Page {
    pub pattern: Pattern,
    pub entries: Vec<Entry>,
    /// It is around the pages that fit it, and is none itself.
    pub is_frame: bool,
    /// Where its route may be below another, its address is not known.
    pub is_listed: bool,
}

#[derive(Default)]
pub struct Pages {
    pub all: Vec<Page>,
    pub shared: Vec<Entry>,
    pub is_in_fragment: bool,
}

fn whole(path: &str) -> Entry {
    (path.into(), None)
}

/// Each file of code below a folder, with its path from there.
fn code_below<'a>(folder: &str, files: &'a Files) -> Vec<(&'a String, &'a str)> {
    let is_code = |path: &&String| {
        has_ending(path, CODE)
            && ![".test.", ".spec.", ".stories.", ".d.ts"].iter().any(|sign| path.contains(sign))
    };
    files.starting(folder).filter(is_code).map(|path| (path, &path[folder.len()..])).collect()
}

/// Less its groups and slots.
fn route_of(path: &str) -> Pattern {
    let is_shown = |part: &&str| !((part.starts_with('(') && part.ends_with(')')) || part.starts_with('@'));
    Pattern::new(&path.split('/').filter(is_shown).collect::<Vec<_>>().join("/"))
}

fn without_ending(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(rest, _)| rest)
}

impl Pages {
    /// `app` is the folder of its package.json.
    pub fn of(app: &str, graph: &mut Graph) -> Self {
        let (mut pages, files) = (Self::default(), &graph.files);
        let has = |start: &str| files.starting(&format!("{app}{start}")).next().is_some();
        let uses = |name: &str| files.depends_on(app, name) || has(&format!("{name}.config."));
        let roots = ["", "src/"].map(|folder| format!("{app}{folder}"));
        pages.add_shared(&roots, files);
        if uses("next") || has("app/layout.") || has("src/app/layout.") {
            for root in &roots {
                pages.add_next_app(&format!("{root}app/"), files);
                pages.add_by_file(&format!("{root}pages/"), files, |path| {
                    path.starts_with("api/") || path.starts_with('_')
                });
            }
        } else if uses("nuxt") {
            roots.iter().cloned().chain([format!("{app}app/")]).for_each(|root| pages.add_nuxt(&root, files));
        } else if uses("astro") {
            let is_endpoint =
                |path: &str| has_ending(path, "js ts") && !path.starts_with('_') && !path.contains("/_");
            pages.add_by_file(&format!("{app}src/pages/"), files, is_endpoint);
            pages.share(&format!("{app}src/actions/"), files);
        } else {
            pages.add_sveltekit(&format!("{app}src/routes/"), files);
            pages.add_tanstack(&format!("{app}src/routes/"), files);
            pages.add_routers(graph);
        }
        pages
    }

    fn add(&mut self, pattern: Pattern, entries: Vec<Entry>) {
        self.all.push(Page { pattern, entries, is_frame: false, is_listed: true });
    }

    fn share(&mut self, folder: &str, files: &Files) {
        self.shared.extend(code_below(folder, files).iter().map(|(path, _)| whole(path)));
    }

    fn add_shared(&mut self, roots: &[String], files: &Files) {
        let is_shared = |inner: &str| {
            let (stem, is_config) = (stem_of(inner), inner.contains(".config."));
            !inner.contains('/')
                && (SHARED.split_whitespace().any(|name| name == stem)
                    || (is_config && !TOOLS.contains(&stem)))
        };
        for root in roots {
            self.shared.extend(
                code_below(root, files)
                    .iter()
                    .filter(|(_, inner)| is_shared(inner))
                    .map(|(path, _)| whole(path)),
            );
            ["middleware/", "params/"]
                .iter()
                .for_each(|folder| self.share(&format!("{root}{folder}"), files));
        }
    }

    /// Each file is a page. Any page may call an endpoint, so those are among what `is_shared`.
    fn add_by_file(&mut self, folder: &str, files: &Files, is_shared: impl Fn(&str) -> bool) {
        for (path, inner) in code_below(folder, files) {
            let route =
                format!("/{}", without_ending(inner).trim_end_matches(".client").trim_end_matches(".server"));
            if is_shared(inner) {
                self.shared.push(whole(path));
            } else if !route.contains("/_") {
                // In Nuxt, `users.vue` is around the pages in `users/`.
                let parents = route
                    .match_indices('/')
                    .map(|(at, _)| format!("{}{}.vue", folder.trim_end_matches('/'), &route[..at]));
                let entries = [path.clone()].into_iter().chain(parents.filter(|parent| files.has(parent)));
                self.add(
                    route_of(route.strip_suffix("/index").unwrap_or(&route)),
                    entries.map(|path| (path, None)).collect(),
                );
            }
        }
    }

    fn add_nuxt(&mut self, root: &str, files: &Files) {
        self.add_by_file(&format!("{root}pages/"), files, |_| false);
        let folders = [
            "app.",
            "error.",
            "layouts/",
            "middleware/",
            "plugins/",
            "modules/",
            "server/",
            "components/global/",
            "components/content/",
        ];
        folders.iter().for_each(|start| self.share(&format!("{root}{start}"), files));
        let global = code_below(&format!("{root}components/"), files)
            .into_iter()
            .filter(|(path, _)| path.contains(".global."));
        self.shared.extend(global.map(|(path, _)| whole(path)));
    }

    fn add_next_app(&mut self, folder: &str, files: &Files) {
        let all = code_below(folder, files);
        // The folder whose pages a slot or an intercepting route may be shown with.
        let host = |inner: &str| {
            let at = ["/@", "/(."].iter().filter_map(|mark| format!("/{inner}").find(mark)).min();
            at.map_or(folder_of(inner), |at| &inner[..at]).to_owned()
        };
        let is_beside = |inner: &str| stem_of(inner) == "page" && host(inner) != folder_of(inner);
        let frames: Vec<_> = all
            .iter()
            .filter(|(_, inner)| NEXT_FRAMES.contains(&stem_of(inner)) || is_beside(inner))
            .collect();
        for (path, inner) in &all {
            if stem_of(inner) == "route" {
                self.shared.push(whole(path));
            } else if stem_of(inner) == "page" && !inner.contains("(.") && !format!("/{inner}").contains("/_")
            {
                let around = frames.iter().filter(|(_, frame)| inner.starts_with(&host(frame)));
                let entries = [*path].into_iter().chain(around.map(|(path, _)| *path));
                self.add(route_of(folder_of(inner)), entries.map(|path| whole(path)).collect());
            }
        }
    }

    fn add_sveltekit(&mut self, folder: &str, files: &Files) {
        let all = code_below(folder, files);
        let is = |inner: &str, kinds: &[&str]| kinds.iter().any(|kind| name_of(inner).starts_with(kind));
        self.shared
            .extend(all.iter().filter(|(_, inner)| is(inner, &["+server"])).map(|(path, _)| whole(path)));
        for (_, inner) in all.iter().filter(|(_, inner)| is(inner, &["+page"]) && !has_ending(inner, "js ts"))
        {
            let is_of_it = |other: &str| match is(other, &["+page"]) {
                true => folder_of(other) == folder_of(inner),
                false => is(other, &["+layout", "+error"]) && inner.starts_with(folder_of(other)),
            };
            let entries = all.iter().filter(|(_, other)| is_of_it(other)).map(|(path, _)| whole(path));
            self.add(route_of(folder_of(inner)), entries.collect());
        }
    }

    fn add_tanstack(&mut self, folder: &str, files: &Files) {
        static ID: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"create(?:Lazy)?FileRoute\(\s*['"`]([^'"`]+)"#));
        let id_of =
            |path: &String| Some((ID.captures(&files.tree.read(path)?.text)?[1].to_owned(), path.clone()));
        let ids: Vec<_> = code_below(folder, files).into_iter().filter_map(|(path, _)| id_of(path)).collect();
        self.share(&format!("{folder}__root."), files);
        for (id, _) in &ids {
            let is_around =
                |other: &str| other == id || id.strip_prefix(other).is_some_and(|rest| rest.starts_with('/'));
            let parts =
                id.split('/').filter(|part| !part.starts_with('_')).map(|part| part.trim_end_matches('_'));
            if !name_of(id).starts_with('_') {
                let entries = ids.iter().filter(|(other, _)| is_around(other)).map(|(_, path)| whole(path));
                self.add(route_of(&parts.collect::<Vec<_>>().join("/")), entries.collect());
            }
        }
    }

    /// Those that a router declares, in a file that every page has.
    fn add_routers(&mut self, graph: &mut Graph) {
        let mut routers: Vec<String> = graph.walk(&self.shared, Way::Shared).reached.into_keys().collect();
        routers.sort();
        let modules: Vec<_> = routers.iter().map(|path| graph.module(path)).collect();
        if modules.iter().all(|module| module.routes.all.is_empty()) {
            return;
        }
        let mut texts = routers.iter().filter_map(|path| graph.files.tree.read(path));
        self.is_in_fragment =
            texts.any(|file| ["HashRouter", "HashHistory"].iter().any(|sign| file.text.contains(sign)));
        graph.routers.extend(routers);
        let all_routes = || modules.iter().flat_map(|module| &module.routes.all);
        let open: Vec<&str> =
            all_routes().filter(|route| route.is_open).map(|route| route.path.as_str()).collect();
        for module in &modules {
            let routes = &module.routes.all;
            for (index, route) in routes.iter().enumerate() {
                let lineage: Vec<usize> =
                    std::iter::successors(Some(index), |&one| routes[one].parent).collect();
                let links =
                    module.links.iter().filter(|link| link.routes.iter().any(|one| lineage.contains(one)));
                let entries: Vec<Entry> = links.flat_map(|link| link.entries()).collect();
                let is_placed = route.path.starts_with('/') || !open.iter().any(|other| *other != route.path);
                let pattern = Pattern::new(&route.path);
                let is_index = pattern.name().route == "/";
                let pattern = if is_placed || is_index { pattern } else { pattern.anywhere() };
                // It may be the index of any route whose children are elsewhere.
                let hosts = open.iter().filter(|_| is_index && !is_placed).map(|path| Pattern::new(path));
                for pattern in hosts.chain(route.is_open.then(|| pattern.clone().and_below())) {
                    self.all.push(Page {
                        pattern,
                        entries: entries.clone(),
                        is_frame: true,
                        is_listed: false,
                    });
                }
                if route.has_address {
                    let is_listed =
                        is_placed || open.iter().all(|path| !path.starts_with('/') || *path == "/");
                    self.all.push(Page { pattern, entries, is_frame: false, is_listed });
                }
            }
        }
    }
}
