//! Follows imports from one file of the project to another.

use std::sync::Arc;

use pageglass_syntax::Expr;

use crate::parsed::Parsed;
use crate::tree::Tree;

const ENDINGS: [&str; 9] = ["", ".tsx", ".ts", ".jsx", ".js", ".mjs", ".vue", ".svelte", ".astro"];
const MAX_REEXPORTS: usize = 8;

/// A name where it is declared. In a file that is one component, that is `default`.
#[derive(Clone)]
pub struct Definition {
    pub parsed: Arc<Parsed>,
    pub name: String,
    /// An offset at which the name has this meaning.
    at: usize,
}

impl Definition {
    pub fn value(&self) -> Option<&Expr> {
        self.parsed.outline.binding(&self.name, self.at).map(|binding| &binding.value)
    }
}

impl Tree {
    /// The path of the file that `importer` means. A package is none.
    pub fn resolve(&self, importer: &str, specifier: &str) -> Option<&str> {
        let specifier = specifier.split('?').next()?;
        let stem = specifier.strip_suffix(".js").or(specifier.strip_suffix(".jsx"));
        let spellings =
            [specifier.to_owned(), format!("{specifier}/index")].into_iter().chain(stem.map(Into::into));
        let mut names = spellings.flat_map(|name| ENDINGS.map(|ending| format!("{name}{ending}")));
        if specifier.starts_with('.') {
            return names.find_map(|name| self.listed(&joined(importer, &name)?));
        }
        // An alias such as `@/`, `~/` or `$lib/` nearly always stands for `src` or the root of the importer's package.
        let mut folders = importer.rmatch_indices('/').map(|(at, _)| &importer[..=at]).chain([""]);
        let names: Vec<String> =
            names.map(|name| name.trim_start_matches(['@', '~', '$', '#', '/']).into()).collect();
        let is_path = specifier.contains('/') || specifier.starts_with('$');
        folders
            .find_map(|folder| names.iter().find_map(|name| self.listed(&format!("{folder}{name}"))))
            .filter(|_| is_path)
    }

    /// What a name, or `Namespace.name`, means at an offset of a file. None if it is not the project's.
    pub fn definition(&self, parsed: &Arc<Parsed>, name: &str, at: usize) -> Option<Definition> {
        if parsed.outline.binding(name, at).is_some() && self.imported(parsed, name, false).is_none() {
            return Some(Definition { parsed: parsed.clone(), name: name.into(), at });
        }
        let (first, member) =
            name.split_once('.').map_or((name, None), |(first, member)| (first, Some(member)));
        match (self.imported(parsed, first, false)?, member) {
            ((from, "*"), Some(member)) => self.exported(&from, member, 0),
            ((from, there), None) => self.exported(&from, there, 0),
            _ => None,
        }
    }

    /// The file that a name comes from, and its name there.
    fn imported<'a>(
        &self,
        parsed: &'a Parsed,
        name: &str,
        is_passed_on: bool,
    ) -> Option<(Arc<Parsed>, &'a str)> {
        let mut imports = parsed.outline.imports.iter().filter(|import| import.is_passed_on == is_passed_on);
        let (import, (_, there)) =
            imports.find_map(|import| Some((import, import.names.iter().find(|(here, _)| here == name)?)))?;
        Some((self.parsed(self.resolve(&parsed.file.path, &import.from)?)?, there))
    }

    fn exported(&self, parsed: &Arc<Parsed>, name: &str, depth: usize) -> Option<Definition> {
        let (outline, at) = (&parsed.outline, parsed.file.text.len());
        let own = outline.aliases.iter().find(|(outer, _)| outer == name).map_or(name, |(_, inner)| inner);
        let is_declared = outline.binding(own, at).is_some()
            || outline.tags.iter().any(|tag| tag.component.as_deref() == Some(own))
            || (own == "default" && parsed.dialect.is_component());
        if is_declared {
            return Some(Definition { parsed: parsed.clone(), name: own.into(), at });
        }
        if depth == MAX_REEXPORTS {
            return None;
        }
        if let Some((from, there)) =
            self.imported(parsed, own, true).or_else(|| self.imported(parsed, own, false))
        {
            return self.exported(&from, there, depth + 1);
        }
        let mut whole =
            outline.imports.iter().filter(|import| import.names.iter().any(|(here, _)| here == "*"));
        whole.find_map(|import| {
            let from = self.parsed(self.resolve(&parsed.file.path, &import.from)?)?;
            // Barrels can pass each other on.
            self.exported(&from, name, (depth + 3).min(MAX_REEXPORTS))
        })
    }
}

/// None if it leaves the root.
fn joined(file: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = file.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            ".." => drop(parts.pop()?),
            "." | "" => {}
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}
