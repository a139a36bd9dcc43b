//! The routes that a framework's folders, or a router's table, declare.

use std::collections::BTreeSet;
use std::path::Path;

use pageglass_syntax::{Expr, Kind, Outline, Tag};

use super::files::{files_below, script_at};

/// By a dependency: the folders whose files are routes, and the file name that makes one where not all do.
const FOLDERS: [(&str, &[&str], Option<&str>); 6] = [
    ("next", &["app", "src/app"], Some("page")),
    ("next", &["pages", "src/pages"], None),
    ("nuxt", &["pages", "app/pages", "src/pages"], None),
    ("astro", &["src/pages"], None),
    ("gatsby", &["src/pages"], None),
    ("@sveltejs/kit", &["src/routes"], Some("+page")),
];
const PAGE_ENDINGS: [&str; 10] = ["js", "jsx", "ts", "tsx", "vue", "svelte", "astro", "md", "mdx", "html"];
const ROUTERS: [&str; 4] = ["react-router", "react-router-dom", "vue-router", "@angular/router"];
const VIEW_KEYS: [&str; 6] = ["component", "Component", "components", "element", "lazy", "loadComponent"];

/// With their parameters, as they are written. Call it within `with_deep_stack`.
pub fn declared(root: &Path, depends_on: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let mut routes = BTreeSet::new();
    for (framework, folders, marker) in FOLDERS.into_iter().filter(|(name, ..)| depends_on(name)) {
        let files = folders.iter().flat_map(|folder| files_below(&root.join(folder)));
        // Among Astro's pages, a script is an endpoint.
        let pages =
            files.filter(|file| framework != "astro" || !(file.ends_with(".js") || file.ends_with(".ts")));
        routes.extend(pages.filter_map(|file| route_of(&file, marker)));
    }
    if routes.is_empty() && ROUTERS.into_iter().any(depends_on) {
        routes.extend(of_router(&root.join("src")));
    }
    routes
}

/// It has no address until someone gives it a value.
pub fn is_dynamic(route: &str) -> bool {
    route.contains(['[', ':', '*'])
}

fn route_of(file: &str, marker: Option<&str>) -> Option<String> {
    let (stem, _) = file.rsplit_once('.').filter(|(_, ending)| PAGE_ENDINGS.contains(ending))?;
    let is_group = |part: &str| part.starts_with('(') && part.ends_with(')');
    let is_optional = |part: &str| part.starts_with("[[") && part.ends_with("]]");
    let mut parts: Vec<&str> = stem.split('/').filter(|part| !is_group(part) && !is_optional(part)).collect();
    let is_marked = parts.pop_if(|last| last.split('@').next() == marker.or(Some("index"))).is_some();
    let is_special = |part: &&str| {
        part.starts_with(['_', '@', '('])
            || part.replace("...", "").contains('.')
            || ["404", "500"].contains(part)
    };
    let is_api = marker.is_none() && parts.first() == Some(&"api");
    ((is_marked || marker.is_none()) && !is_api && !parts.iter().any(is_special))
        .then(|| format!("/{}", parts.join("/")))
}

fn of_router(folder: &Path) -> Vec<String> {
    let may_route = |file: &String| {
        let (lower, name) = (file.to_lowercase(), file.rsplit('/').next().unwrap_or(file).to_lowercase());
        let is_test = [".test.", ".spec.", ".stories."].iter().any(|sign| name.contains(sign));
        !is_test
            && (lower.contains("rout")
                || ["app.", "main.", "index."].iter().any(|start| lower.starts_with(start)))
    };
    let (mut routes, mut has_hash) = (Vec::new(), false);
    for outline in files_below(folder).filter(may_route).filter_map(|file| script_at(folder, &file)) {
        let mut imported = outline.imports.iter().flat_map(|import| &import.names);
        has_hash |= imported.any(|(_, name)| {
            ["HashRouter", "HashHistory", "HashLocation"].iter().any(|end| name.ends_with(end))
        });
        // A table that is declared apart may be mounted anywhere, so its relative paths count only in the app's own.
        let is_top = outline.imports.iter().any(|import| import.from == "@angular/router")
            && outline.bindings.iter().any(|binding| ["routes", "appRoutes"].contains(&&*binding.name))
            && routes.is_empty();
        for binding in &outline.bindings {
            in_table(&binding.value, is_top.then_some(""), &mut routes);
        }
        routes.extend(outline.tags.iter().filter(|tag| is_view(tag)).filter_map(|tag| of_tag(tag, &outline)));
    }
    routes.retain(|route| !route.contains('*'));
    let spelt = |route: String| match route.trim_end_matches('/') {
        "" => "/".to_owned(),
        route => format!("{}{route}", if has_hash { "/#" } else { "" }),
    };
    routes.into_iter().map(spelt).collect()
}

fn joined(parent: Option<&str>, path: &str) -> Option<String> {
    if path.starts_with('/') {
        Some(path.into())
    } else {
        Some(format!("{}/{path}", parent?.trim_end_matches('/')))
    }
}

fn in_table(expr: &Expr, parent: Option<&str>, routes: &mut Vec<String>) {
    match &expr.kind {
        Kind::Array(all) | Kind::Call(_, all) => all.iter().for_each(|one| in_table(one, parent, routes)),
        Kind::Object(_) => {
            let own = match expr.get("path") {
                Some(path) => path.text().and_then(|path| joined(parent, path)),
                None => parent.map(str::to_owned),
            };
            routes.extend(own.clone().filter(|_| VIEW_KEYS.iter().any(|key| expr.get(key).is_some())));
            // A layout without a path is at its parent's, or at the root.
            let around = own.as_deref().or(expr.get("path").is_none().then_some(""));
            ["children", "routes"]
                .iter()
                .filter_map(|key| expr.get(key))
                .for_each(|all| in_table(all, around, routes));
        }
        _ => {}
    }
}

fn is_view(tag: &Tag) -> bool {
    tag.name == "Route" && tag.children.is_empty()
}

fn of_tag(tag: &Tag, outline: &Outline) -> Option<String> {
    let parent = tag.parent.and_then(|index| outline.tags.get(index)).filter(|parent| parent.name == "Route");
    let around = parent.map_or(Some(String::new()), |parent| of_tag(parent, outline));
    match tag.attribute("path") {
        Some(path) => joined(around.as_deref(), path.value.as_ref()?.text()?),
        None => around,
    }
}
