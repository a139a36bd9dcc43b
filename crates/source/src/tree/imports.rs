//! Follows imports from one file of the project to another.

mod aliases;

use std::sync::Arc;

pub use aliases::Alias;
use pageglass_syntax::Expr;

use crate::parsed::Parsed;
use crate::paths::{folder_of, folders_above, joined, name_of};
use crate::tree::Tree;

const ENDINGS: [&str; 12] =
    ["", ".tsx", ".ts", ".jsx", ".js", ".mjs", ".vue", ".svelte", ".astro", ".mts", ".cjs", ".json"];
const SHEET_ENDINGS: [&str; 6] = ["", ".scss", ".sass", ".less", ".css", ".styl"];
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
        let paths = [self.meanings(importer, specifier), Self::guesses(importer, specifier)].concat();
        paths.iter().flat_map(|path| Self::spellings(path, false)).find_map(|path| self.listed(&path))
    }

    /// The paths that a specifier stands for by itself or by a config, the first first. They may lack their endings.
    pub(crate) fn meanings(&self, importer: &str, specifier: &str) -> Vec<String> {
        match specifier.starts_with('.') {
            true => Vec::from_iter(joined(importer, specifier)),
            false => self.aliased(importer, specifier),
        }
    }

    /// An alias such as `@/`, `~/` or `$lib/` nearly always stands for `src` or the root of the importer's package.
    pub(crate) fn guesses(importer: &str, specifier: &str) -> Vec<String> {
        let is_path = !specifier.starts_with('.') && (specifier.contains('/') || specifier.starts_with('$'));
        let mut folders: Vec<&str> = folders_above(importer).filter(|_| is_path).collect();
        folders.sort_by_key(|folder| (!format!("/{folder}").ends_with("/src/"), folder.len()));
        let rest = specifier.trim_start_matches(['@', '~', '$', '#', '/']);
        folders.into_iter().filter_map(|folder| joined(folder, rest)).collect()
    }

    /// The files that a bundler tries for a path, or Sass does.
    pub(crate) fn spellings(path: &str, is_of_sheet: bool) -> impl Iterator<Item = String> + use<> {
        let index = |name| joined("", &format!("{path}/{name}"));
        let (others, endings) = match is_of_sheet {
            true => (
                [Some(format!("{}_{}", folder_of(path), name_of(path))), index("_index")],
                &SHEET_ENDINGS[..],
            ),
            // TypeScript has `a.ts` imported as `a.js`.
            false => ([".js", ".jsx"].map(|ending| path.strip_suffix(ending).map(Into::into)), &ENDINGS[..]),
        };
        let names = [Some(path.to_owned()), index("index")].into_iter().chain(others).flatten();
        names.flat_map(move |name| endings.iter().map(move |ending| format!("{name}{ending}")))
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
