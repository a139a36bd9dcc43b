//! What the project's configs say that a specifier means: tsconfig's paths, a bundler's aliases and workspace packages.

use std::sync::{Arc, LazyLock};

use pageglass_engine::locked;
use pageglass_model::text::pattern;
use regex::Regex;
use serde_json::Value;

use crate::paths::{folders_above, joined};
use crate::tree::Tree;

const TS_CONFIGS: [&str; 4] = ["tsconfig.json", "jsconfig.json", "tsconfig.app.json", "tsconfig.base.json"];
const BUNDLERS: [&str; 7] = ["vite", "svelte", "astro", "nuxt", "webpack", "vue", "craco"];
const BUILT: [&str; 4] = ["dist/", "build/", "lib/", "esm/"];
const MAX_EXTENDS: usize = 4;
const MAX_PACKAGES: usize = 1000;
const MAX_ALIASES_BYTES: usize = 3000;
/// After a folder: any of its files may be meant.
const ANY_FILE: &str = "/**";

/// A pattern and a path. A `*` in the first stands for the same text in the second.
pub type Alias = (String, String);

impl Tree {
    /// The paths that it may stand for, by the nearest config first.
    pub(super) fn aliased(&self, importer: &str, specifier: &str) -> Vec<String> {
        let meaning = |(pattern, path): &Alias| match pattern.split_once('*') {
            _ if pattern == specifier => Some(path.clone()),
            Some((start, end)) => {
                let rest = specifier.strip_prefix(start)?.strip_suffix(end)?;
                joined("", &if path.ends_with(ANY_FILE) { path.clone() } else { path.replacen('*', rest, 1) })
            }
            None => None,
        };
        let of_folder = |folder| self.aliases_in(folder).iter().filter_map(meaning).collect::<Vec<_>>();
        folders_above(importer).flat_map(of_folder).collect()
    }

    fn aliases_in(&self, folder: &str) -> Arc<Vec<Alias>> {
        if let Some(known) = locked(&self.aliases).get(folder) {
            return known.clone();
        }
        let mut all: Vec<Alias> = TS_CONFIGS.iter().flat_map(|name| self.ts_paths(folder, name)).collect();
        if let Some(package) = self.json(&format!("{folder}package.json")) {
            all.extend(self.bundler_aliases(folder));
            all.extend(entries(&package["imports"]).flat_map(|(key, to)| targets(folder, key, to)));
            all.extend(self.packages(folder, &package).iter().flat_map(|folder| self.ways_into(folder)));
        }
        let is_last_resort = |(_, path): &Alias| path.ends_with(ANY_FILE);
        all.sort_by_key(|alias| {
            (is_last_resort(alias), std::cmp::Reverse(alias.0.find('*').unwrap_or(usize::MAX)))
        });
        locked(&self.aliases).entry(folder.into()).or_insert(all.into()).clone()
    }

    /// With comments and trailing commas, as tsconfig has them.
    pub(crate) fn json(&self, path: &str) -> Option<Value> {
        static COMMENT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"("(?:\\.|[^"\\])*")|//.*|/\*(?s:.*?)\*/"#));
        static COMMA: LazyLock<Regex> = LazyLock::new(|| pattern(r#"("(?:\\.|[^"\\])*")|,(\s*[}\]])"#));
        let file = self.read(path)?;
        let bare = COMMENT.replace_all(file.text.trim_start_matches('\u{feff}'), "$1");
        serde_json::from_str(&COMMA.replace_all(&bare, "$1$2")).ok()
    }

    fn ts_paths(&self, folder: &str, name: &str) -> Vec<Alias> {
        let (mut chain, mut waiting) = (Vec::new(), vec![format!("{folder}{name}")]);
        while let Some(path) = waiting.pop().filter(|_| chain.len() <= MAX_EXTENDS) {
            let Some(config) = self.json(&path) else { continue };
            let extended = texts(&config["extends"]).into_iter().filter_map(|other| joined(&path, other));
            waiting.extend(extended.map(|other| format!("{}.json", other.trim_end_matches(".json"))));
            chain.push((path, config));
        }
        let option =
            |key| chain.iter().find_map(|(path, config)| Some((path, config["compilerOptions"].get(key)?)));
        let base = option("baseUrl").and_then(|(path, base)| joined(path, &format!("{}/*", base.as_str()?)));
        let mapped = option("paths").into_iter().flat_map(|(path, paths)| {
            let from = base.as_ref().unwrap_or(path);
            entries(paths).flat_map(move |(key, to)| targets(from, key, to))
        });
        mapped.chain(base.clone().map(|base| ("*".into(), base))).collect()
    }

    /// A config is a script, so this takes each key whose line names a path that exists.
    fn bundler_aliases(&self, folder: &str) -> Vec<Alias> {
        static PAIR: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?:find:\s*)?['"]?([@~$#\w/*-]+)['"]?\s*(?::|,\s*replacement:)\s*[^'"\n{\[]*['"]([^'"\n]+)['"]"#,
            )
        });
        let endings = ["ts", "js", "mts", "mjs", "cjs"];
        let names =
            BUNDLERS.iter().flat_map(|tool| endings.map(|ending| format!("{folder}{tool}.config.{ending}")));
        let mut all = Vec::new();
        for file in names.filter_map(|name| self.read(&name)) {
            let listed = file.text.split_once("alias").unwrap_or_default().1;
            for found in PAIR.captures_iter(&listed[..listed.floor_char_boundary(MAX_ALIASES_BYTES)]) {
                let [key, to] = [&found[1], &found[2]].map(|text| text.trim_end_matches(['/', '*']));
                if let Some(path) = joined(folder, to).filter(|path| self.root.join(path).exists()) {
                    all.extend([(format!("{key}/*"), format!("{path}/*")), (key.to_owned(), path)]);
                }
            }
        }
        all
    }

    /// The folders of a workspace's packages, and of those that a package links to.
    fn packages(&self, folder: &str, package: &Value) -> Vec<String> {
        let yaml =
            self.read(&format!("{folder}pnpm-workspace.yaml")).map(|file| file.text).unwrap_or_default();
        let of_pnpm =
            yaml.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split_whitespace().next());
        let versions = ["dependencies", "devDependencies"].into_iter().flat_map(|key| texts(&package[key]));
        let linked =
            versions.filter_map(|version| version.strip_prefix("file:").or(version.strip_prefix("link:")));
        let globs = texts(&package["workspaces"]).into_iter().chain(of_pnpm).chain(linked);
        let globs = globs.filter_map(|glob| joined(folder, glob.trim_matches(['"', '\''])));
        globs.flat_map(|glob| self.folders_like(&glob)).take(MAX_PACKAGES).collect()
    }

    fn folders_like(&self, glob: &str) -> Vec<String> {
        let inside = |folder: &String| -> Vec<String> {
            let entries = std::fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
            let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
            let names = names.filter(|name| name != "node_modules").take(MAX_PACKAGES);
            names.map(|name| format!("{folder}{name}/")).collect()
        };
        glob.split('/').fold(vec![String::new()], |folders, part| {
            let deeper =
                |folders: &[String]| folders.iter().flat_map(inside).take(MAX_PACKAGES).collect::<Vec<_>>();
            match part {
                "**" => [deeper(&folders), deeper(&deeper(&folders))].concat(),
                _ if part.contains('*') => deeper(&folders),
                _ => folders.iter().map(|folder| format!("{folder}{part}/")).collect(),
            }
        })
    }

    fn ways_into(&self, folder: &str) -> Vec<Alias> {
        let package = self.json(&format!("{folder}package.json")).unwrap_or_default();
        let Some(name) = package["name"].as_str() else { return Vec::new() };
        let mut ways: Vec<(String, &str)> = Vec::new();
        for (key, to) in entries(&package["exports"]) {
            let key = format!("{name}{}", key.strip_prefix('.').unwrap_or_default());
            ways.extend(texts(to).into_iter().map(|to| (key.clone(), to)));
        }
        let fields = ["exports", "source", "svelte", "module", "main"].map(|field| package[field].as_str());
        ways.extend(fields.into_iter().flatten().chain(["src/index", "index"]).map(|to| (name.into(), to)));
        ways.extend(["*", "src/*"].map(|to| (format!("{name}/*"), to)));
        ways.extend([name.into(), format!("{name}/*")].map(|key| (key, "**")));
        // What is built says nothing of the sources, which mostly lie in the same places below `src`.
        let in_sources = |to: &str| {
            let rest = BUILT.iter().find_map(|built| to.trim_start_matches("./").strip_prefix(built))?;
            Some(format!(
                "src/{}",
                [".mjs", ".cjs", ".js"].iter().fold(rest, |rest, end| rest.trim_end_matches(end))
            ))
        };
        let paths = |(key, to): (String, &str)| {
            let paths = in_sources(to).into_iter().chain([to.to_owned()]).filter(|to| !to.contains("dist/"));
            paths.filter_map(|to| joined(folder, &to)).map(|path| (key.clone(), path)).collect::<Vec<_>>()
        };
        ways.into_iter().filter(|(_, to)| !to.ends_with(".d.ts")).flat_map(paths).collect()
    }
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// At any depth, as in the conditions of `exports`.
fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

fn targets(from: &str, key: &str, to: &Value) -> Vec<Alias> {
    texts(to).into_iter().filter_map(|to| Some((key.to_owned(), joined(from, to)?))).collect()
}
