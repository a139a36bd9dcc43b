//! A first config, from a look at the project.

use std::collections::BTreeSet;
use std::path::Path;

use pageglass_model::config::VERSION;
use pageglass_store::json_file::JsonFile;
use serde_json::{Value, json};

const MAX_ROUTES: usize = 50;
const MAX_FILES: usize = 20_000;
/// By a dependency that tells the dev server, its usual port. The more specific come first.
const SERVERS: [(&str, u16); 12] = [
    ("next", 3000),
    ("nuxt", 3000),
    ("astro", 4321),
    ("@angular/core", 4200),
    ("gatsby", 8000),
    ("@docusaurus/core", 3000),
    ("react-scripts", 3000),
    ("@11ty/eleventy", 8080),
    ("parcel", 1234),
    ("vite", 5173),
    ("webpack-dev-server", 8080),
    ("@vue/cli-service", 8080),
];
const RUNNERS: [(&str, &str); 4] =
    [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
const SITE_FOLDERS: [&str; 7] = [".", "dist", "build", "_site", "out", "public", "site"];
/// Folders whose files are routes, with the file name that makes one where not all do.
const ROUTE_FOLDERS: [(&str, Option<&str>); 5] = [
    ("app", Some("page")),
    ("src/app", Some("page")),
    ("src/routes", Some("+page")),
    ("pages", None),
    ("src/pages", None),
];
const PAGE_ENDINGS: [&str; 10] = ["js", "jsx", "ts", "tsx", "vue", "svelte", "astro", "md", "mdx", "html"];

pub struct Starter {
    pub config: Value,
    /// What it rests on, and what is only a guess.
    pub findings: Vec<String>,
}

pub fn propose(root: &Path, base_url: Option<String>) -> Starter {
    let package = JsonFile::read(&root.join("package.json"), "").unwrap_or_default().value;
    let depends_on =
        |name: &str| ["dependencies", "devDependencies"].iter().any(|key| package[key].get(name).is_some());
    let server = SERVERS.into_iter().find(|(name, _)| depends_on(name));
    let script = ["dev", "start", "serve"]
        .into_iter()
        .find_map(|name| Some((name, package["scripts"][name].as_str()?)));
    let folder = SITE_FOLDERS.into_iter().find(|folder| root.join(folder).join("index.html").is_file());
    let mut config = json!({ "$schema": "./pageglass.schema.json", "version": VERSION });
    let routes_by_file = ["next", "nuxt", "astro", "gatsby", "@sveltejs/kit"].into_iter().any(depends_on);
    let mut routes = if routes_by_file { framework_routes(root) } else { BTreeSet::new() };
    let finding = match (base_url, script, folder) {
        (Some(base), ..) => {
            config["base_url"] = base.into();
            "base_url is as given".to_owned()
        }
        (_, Some((name, line)), _) if server.is_some() || folder.is_none() => {
            let runner =
                RUNNERS.iter().find(|(file, _)| root.join(file).exists()).map_or("npm", |(_, name)| name);
            let port = port_in(line).or(server.map(|(_, port)| port)).unwrap_or(3000);
            config["preview"] = json!({ "command": format!("{runner} run {name}"), "url": format!("http://localhost:{port}") });
            format!("the {name} script of package.json is the preview: check that it answers on port {port}")
        }
        (_, _, Some(folder)) => {
            config["base_url"] = folder.into();
            let pages =
                files_below(&root.join(folder)).filter(|file| file.ends_with(".html") && file != "404.html");
            routes =
                pages.map(|file| format!("/{file}")).map(|path| path.replace("/index.html", "/")).collect();
            format!("the folder {folder} has an index.html, and is served as the site")
        }
        _ => {
            config["base_url"] = "http://localhost:3000".into();
            "no dev script or index.html was found: correct base_url".to_owned()
        }
    };
    routes.insert("/".into());
    let mut routes: Vec<String> = routes.into_iter().collect();
    routes.sort_by_key(|route| route.trim_end_matches('/').matches('/').count());
    let cut =
        (routes.len() > MAX_ROUTES).then(|| format!("{MAX_ROUTES} of {} routes are listed", routes.len()));
    config["routes"] = routes.into_iter().take(MAX_ROUTES).collect();
    Starter { config, findings: [finding].into_iter().chain(cut).collect() }
}

fn port_in(script: &str) -> Option<u16> {
    let words: Vec<&str> = script.split([' ', '=']).collect();
    words.windows(2).find(|pair| ["--port", "-p", "PORT"].contains(&pair[0]))?[1].parse().ok()
}

fn files_below(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.parents(false).filter_entry(|entry| entry.file_name() != "node_modules");
    let folder = folder.to_owned();
    let files = walk.build().take(MAX_FILES).flatten().filter(|entry| entry.path().is_file());
    files.filter_map(move |entry| Some(entry.path().strip_prefix(&folder).ok()?.to_str()?.replace('\\', "/")))
}

/// One with a parameter has no address until someone gives it a value.
fn framework_routes(root: &Path) -> BTreeSet<String> {
    let route_of = |file: String, marker: Option<&str>| {
        let (stem, _) = file.rsplit_once('.').filter(|(_, ending)| PAGE_ENDINGS.contains(ending))?;
        let mut parts: Vec<&str> = stem.split('/').filter(|part| !part.starts_with('(')).collect();
        let is_marked = parts.pop_if(|last| *last == marker.unwrap_or("index")).is_some();
        let is_special = |part: &&str| {
            part.contains(['[', '@', '.']) || part.starts_with('_') || ["api", "404", "500"].contains(part)
        };
        ((is_marked || marker.is_none()) && !parts.iter().any(is_special))
            .then(|| format!("/{}", parts.join("/")))
    };
    let in_folder =
        |(folder, marker)| files_below(&root.join(folder)).filter_map(move |file| route_of(file, marker));
    ROUTE_FOLDERS.into_iter().flat_map(in_folder).collect()
}
