//! The files that a framework imports for a file that only uses their names.

use std::collections::{HashMap, HashSet};

use super::code::{exported_names, is_in_name};
use super::files::Files;
use crate::paths::{has_ending, stem_of};
use crate::tree::components::squashed;

const SCRIPT_FOLDERS: [&str; 5] = ["composables", "utils", "stores", "store", "shared"];

/// By squashed name, the files of one package.
#[derive(Default)]
pub struct AutoImports {
    components: HashMap<String, Vec<String>>,
    scripts: HashMap<String, Vec<String>>,
}

impl AutoImports {
    pub fn of(package: &str, files: &Files) -> Self {
        let has = |name| files.depends_on(package, name);
        let is_nuxt = has("nuxt") || files.starting(&format!("{package}nuxt.config.")).next().is_some();
        let mut all = Self::default();
        for path in files.starting(package) {
            let inner = format!("/{}", &path[package.len()..]);
            if let Some((_, rest)) = inner.split_once("/components/")
                && (is_nuxt || has("unplugin-vue-components"))
                && has_ending(path, "vue jsx tsx js ts")
            {
                component_names(rest)
                    .into_iter()
                    .for_each(|name| all.components.entry(name).or_default().push(path.clone()));
            } else if (is_nuxt || has("unplugin-auto-import"))
                && has_ending(path, "js ts mjs")
                && inner.split('/').any(|folder| SCRIPT_FOLDERS.contains(&folder))
                && let Some(file) = files.tree.read(path)
            {
                let default = Some(stem_of(path)).filter(|_| file.text.contains("export default"));
                for name in exported_names(&file.text).chain(default) {
                    all.scripts.entry(squashed(name)).or_default().push(path.clone());
                }
            }
        }
        all
    }

    pub fn used_in(&self, text: &str, tags: &[&str]) -> Vec<String> {
        if self.components.is_empty() && self.scripts.is_empty() {
            return Vec::new();
        }
        let names: HashSet<&str> = text.split(|letter| !is_in_name(letter)).collect();
        let mut used: HashSet<&String> =
            names.iter().flat_map(|name| self.scripts.get(&squashed(name))).flatten().collect();
        // In `resolveComponent("…")`, and in an import from `#components`.
        let may_name_one = text.contains("resolveComponent")
            || text.contains("#components")
            || text.contains(" is=")
            || text.contains(":is=");
        let words = text.split(|letter| !is_in_name(letter) && letter != '-').filter(|_| may_name_one);
        for (word, is_tag) in tags.iter().map(|tag| (*tag, true)).chain(words.map(|word| (word, false))) {
            let (name, is_compound) =
                (squashed(word), word.contains('-') || word.contains(char::is_uppercase));
            match self.components.get(&name).or(self.components.get(name.trim_start_matches("lazy"))) {
                Some(paths) => used.extend(paths),
                // The config may give a folder any prefix.
                None if is_tag && is_compound => used.extend(
                    self.components
                        .iter()
                        .filter(|(own, _)| name.ends_with(*own))
                        .flat_map(|(_, paths)| paths),
                ),
                None => {}
            }
        }
        used.into_iter().cloned().collect()
    }
}

/// With its folders before it, less those that it repeats, and alone.
fn component_names(path: &str) -> Vec<String> {
    let mut parts: Vec<String> = path.split('/').map(|part| squashed(stem_of(part))).collect();
    parts.pop_if(|last| last == "index");
    let Some(own) = parts.pop().filter(|own| !own.is_empty()) else { return Vec::new() };
    (0..=parts.len()).map(|kept| parts[..kept].concat() + &own).collect()
}

/// Astro renders the entries of a collection for whichever page asks for them.
pub fn astro_content(package: &str, files: &Files) -> Vec<String> {
    let is_content = |path: &&String| {
        let inner = &path[package.len()..];
        let is_entry =
            has_ending(path, "md mdx mdoc") && inner.contains('/') && !inner.starts_with("src/pages/");
        is_entry || inner.starts_with("src/content/") || inner.starts_with("src/content.config.")
    };
    files.starting(package).filter(is_content).cloned().collect()
}
