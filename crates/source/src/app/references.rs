//! The other files that one file names. Where in doubt, it names one too many.

use std::collections::HashSet;
use std::sync::LazyLock;

use pageglass_model::text::pattern;
use pageglass_syntax::{Dialect, Outline};
use regex::Regex;

use crate::paths::{has_ending, is_sheet};

/// How far before a pattern the call of `import.meta.glob` may start.
const GLOB_BYTES: usize = 300;

/// A quoted word, and what leads to it. It may be the start of a longer string.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:(?<sheet>@(?:import|use|forward|reference|config|plugin)\b)|(?<lazy>\bimport\s*\((?:\s*/\*.*?\*/)*)|",
        r"(?<import>\bfrom|\bimport|\brequire\s*\()|(?<folder>\.context\s*\()|(?<src>\bsrc\s*=|\btemplateUrl\s*:)|",
        r"(?<include>\b(?:include|extends|embed|render|partial|layout|component|template|require)\w*[\s(:=]*))?",
        r#"\s*["'`](?<word>[\w@~#$./\[\]()+*:-]+)"#
    ))
});
static UNQUOTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)(?:(?<url>url\(|\]\()|^layout:|\{\{#?>|\{%-?\s*(?:include|extends)\w*)\s*(?<word>[\w@~./-]+)",
    )
});

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Module,
    Sheet,
    Template,
    /// A string that is a file's whole name. A link to another page is none.
    Mention,
    /// The same as the address of something that is loaded.
    Loaded,
    /// The fixed start of a glob, or of a path that is put together.
    Start,
}

#[derive(Debug, Clone)]
pub struct Reference {
    pub specifier: String,
    pub kind: Kind,
    /// As here, and as there. With none, all of it is used.
    pub names: Vec<(String, String)>,
    pub is_passed_on: bool,
    /// For an `import()`, which loads nothing until it runs.
    pub lazy_at: Option<usize>,
}

impl Reference {
    pub fn whole(specifier: &str, kind: Kind) -> Self {
        Self { specifier: specifier.into(), kind, names: Vec::new(), is_passed_on: false, lazy_at: None }
    }
}

/// `is_parsed` if the outline has all its static imports.
pub fn references_in(path: &str, text: &str, outline: &Outline, is_parsed: bool) -> Vec<Reference> {
    let is_template = Dialect::of(path) == Some(Dialect::Template) || has_ending(path, "md pug");
    let (mut all, mut eager) = (Vec::new(), HashSet::new());
    for found in QUOTED.captures_iter(text) {
        let Some(word) = found.name("word") else { continue };
        let (specifier, after) = (word.as_str(), &text[word.end()..]);
        let has = |lead| found.name(lead).is_some();
        let before = &text[text.floor_char_boundary(word.start().saturating_sub(GLOB_BYTES))..word.start()];
        let is_glob = specifier.contains('*') && before.contains(".glob");
        let is_put_together = (specifier.ends_with('$') && after.starts_with('{'))
            || after.get(1..).is_some_and(|rest| rest.trim_start().starts_with('+'));
        let (specifier, kind) = match () {
            () if has("sheet") || is_sheet(path) => (specifier, Kind::Sheet),
            () if has("folder") => (&*format!("{specifier}/"), Kind::Start),
            () if is_glob => (specifier.split(['*', '[', '(']).next().unwrap_or_default(), Kind::Start),
            () if is_put_together
                && (has("lazy") || has("import") || before.trim_end_matches('`').ends_with("URL(")) =>
            {
                (specifier.trim_end_matches('$'), Kind::Start)
            }
            () if is_template && (has("include") || has("import")) && !specifier.starts_with("./") => {
                (specifier, Kind::Template)
            }
            () if has("lazy") => {
                all.push(Reference {
                    lazy_at: Some(word.start()),
                    ..Reference::whole(specifier, Kind::Module)
                });
                continue;
            }
            () if has("import") => {
                eager.insert(specifier);
                if is_parsed
                    || outline.imports.iter().any(|import| import.from.split('?').next() == Some(specifier))
                {
                    continue;
                }
                (specifier, Kind::Module)
            }
            () if is_template && has("include") => (specifier, Kind::Template),
            () if has("src") => (specifier, Kind::Loaded),
            () => (specifier, Kind::Mention),
        };
        all.push(Reference::whole(specifier, kind));
    }
    all.extend(UNQUOTED.captures_iter(text).map(|found| {
        Reference::whole(
            &found["word"],
            if found.name("url").is_some() { Kind::Mention } else { Kind::Template },
        )
    }));
    let lazy: HashSet<String> =
        all.iter().filter(|one| one.lazy_at.is_some()).map(|one| one.specifier.clone()).collect();
    let is_static = |from: &str| eager.contains(from) || !lazy.contains(from);
    all.extend(outline.imports.iter().filter(|import| !import.is_type && is_static(&import.from)).map(
        |import| {
            let (names, is_passed_on) = (import.names.clone(), import.is_passed_on);
            Reference { names, is_passed_on, ..Reference::whole(&import.from, Kind::Module) }
        },
    ));
    all
}
