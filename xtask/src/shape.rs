//! Holds the code to what docs/architecture.md says of its shape.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use pageglass_model::text::pattern;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

/// In the order of the page's table.
fn crates() -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    pattern(r"(?m)^\| `(\w+)` \|").captures_iter(&page).map(|row| row[1].to_owned()).collect()
}

/// Each file's path below `src`, and its code without comments and unit tests.
fn sources(name: &str) -> Vec<(PathBuf, String)> {
    let folder = root().join("crates").join(name).join("src");
    let files = ignore::Walk::new(&folder).flatten().map(|entry| entry.into_path());
    let read = |file: PathBuf| {
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests").next().unwrap().lines();
        let code = code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        (file.strip_prefix(&folder).unwrap().to_owned(), code)
    };
    files.filter(|file| file.extension().is_some_and(|ending| ending == "rs")).map(read).collect()
}

/// The top-level modules that each one names. What `lib.rs` exports counts as the module that has it.
fn imports(sources: &[(PathBuf, String)]) -> BTreeMap<String, BTreeSet<String>> {
    let (word, export) = (pattern(r"\w+"), pattern(r"use (\w+)::([^;]*);"));
    let (from_root, from_top) =
        (pattern(r"\bcrate::(\w+|\{[^}]*\})"), pattern(r"\b(?:crate|super)::(\w+|\{[^}]*\})"));
    let mut homes = BTreeMap::new();
    for (_, code) in sources.iter().filter(|(file, _)| file == Path::new("lib.rs")) {
        for found in export.captures_iter(code) {
            homes.extend(
                word.find_iter(&found[2]).map(|name| (name.as_str().to_owned(), found[1].to_owned())),
            );
        }
    }
    let mut all = BTreeMap::<String, BTreeSet<String>>::new();
    for (file, code) in sources {
        let own = file.with_extension("").iter().next().unwrap().to_string_lossy().into_owned();
        let paths = if file.iter().count() == 1 { &from_top } else { &from_root };
        let names = paths.captures_iter(code).flat_map(|path| word.find_iter(path.get(1).unwrap().as_str()));
        let named = names.map(|name| homes.get(name.as_str()).map_or(name.as_str(), String::as_str));
        all.entry(own.clone()).or_default().extend(named.filter(|name| *name != own).map(str::to_owned));
    }
    all
}

/// Those that are left once every module that imports none of the rest has been taken away.
fn in_circles(mut imports: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    while let Some((leaf, _)) =
        imports.iter().find(|(_, used)| used.iter().all(|name| !imports.contains_key(name)))
    {
        imports.remove(&leaf.clone());
    }
    imports.into_keys().collect()
}

#[test]
fn the_table_has_every_crate_after_those_that_it_uses() {
    let (crates, dependency) = (crates(), pattern(r"(?m)^pageglass-(\w+)\."));
    assert_eq!(crates.len(), fs::read_dir(root().join("crates")).unwrap().count());
    for (index, name) in crates.iter().enumerate() {
        let manifest = fs::read_to_string(root().join("crates").join(name).join("Cargo.toml")).unwrap();
        for used in dependency.captures_iter(&manifest) {
            assert!(crates[..index].contains(&used[1].to_owned()), "{name} uses {}", &used[1]);
        }
    }
}

#[test]
fn no_crate_has_a_circle_of_modules() {
    let file = |name: &str, code: &str| (PathBuf::from(name), code.to_owned());
    let knot =
        [file("lib.rs", "pub use a::A;"), file("a.rs", "use super::b;"), file("b/c.rs", "use crate::{A};")];
    assert_eq!(in_circles(imports(&knot)), ["a", "b"]);
    for name in crates() {
        assert_eq!(in_circles(imports(&sources(&name))), [""; 0], "in {name}");
    }
}

#[test]
fn only_the_rules_and_the_compat_modes_know_a_rule_by_name() {
    // A name of one word, such as `console`, is also a command's.
    let names: Vec<_> =
        pageglass_rules::RULES.iter().map(|rule| rule.name).filter(|name| name.contains('_')).collect();
    for name in crates().iter().filter(|name| !["model", "rules"].contains(&name.as_str())) {
        let is_compat = |file: &Path| file.starts_with("compat") || file.ends_with("visual_qa.rs");
        for (file, code) in sources(name).iter().filter(|(file, _)| !is_compat(file)) {
            let known = names.iter().find(|rule| code.contains(&format!("\"{rule}\"")));
            assert_eq!(known, None, "in {name}/src/{}", file.display());
        }
    }
}
