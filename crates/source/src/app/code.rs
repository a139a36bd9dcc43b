//! A file's text with what is no code blanked out. Every offset stays as it was.

use std::ops::Range;
use std::sync::LazyLock;

use pageglass_model::text::pattern;
use pageglass_syntax::Outline;
use regex::Regex;

static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"//.*|/\*(?s:.*?)\*/|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?s:\\.|[^`\\])*`|\\."#)
});
static IMPORT_OR_LIST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"\bimport\s[\w\s,*${}]*?\bfrom\b(?:\s*["'][^"'\n]*)?|\bexport\s*(?:type\s*)?\{[^}]*\}"#)
});

fn blanked(text: &str, spans: impl Iterator<Item = Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for span in spans.filter(|span| text.get(span.clone()).is_some()) {
        bytes[span].fill(b' ');
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.to_owned())
}

/// Of a script: without its comments, and the texts between its tags.
pub fn without_prose(text: &str, outline: &Outline) -> String {
    let content = outline.tags.iter().flat_map(|tag| &tag.content);
    let is_prose =
        |span: &Range<usize>| text.get(span.clone()).is_some_and(|own| !own.starts_with(['"', '\'', '`']));
    let shown = content.filter(|one| one.text().is_some()).map(|one| one.span.clone()).filter(is_prose);
    let text = blanked(text, shown);
    let comments = STRING_OR_COMMENT.find_iter(&text).filter(|found| found.as_str().starts_with('/'));
    blanked(&text, comments.map(|found| found.range()))
}

/// Of a script without prose: only where its names are declared and used.
pub fn only_names(code: &str) -> String {
    let strings = STRING_OR_COMMENT.find_iter(code).filter(|found| found.as_str().starts_with(['"', '\'']));
    without_imports(&blanked(code, strings.map(|found| found.range())))
}

/// The most that can be done for a component, in whose markup a quoted text may be code.
pub fn without_imports(text: &str) -> String {
    blanked(text, IMPORT_OR_LIST.find_iter(text).map(|found| found.range()))
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// Where it stands as a whole word.
pub fn places_of<'a>(name: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_whole = move |at: &usize| {
        !text[..*at].ends_with(is_in_name) && !text[at + name.len()..].starts_with(is_in_name)
    };
    text.match_indices(name).map(|(at, _)| at).filter(is_whole)
}

/// The names that its `export` statements may give.
pub fn exported_names(code: &str) -> impl Iterator<Item = &str> {
    static EXPORT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"\bexport\s*(?:(?:type|const|let|var)\s*)?[{\[]([^}\]]*)|\bexport\s*\*\s*as\s+([\w$]+)|",
            r"\bexport\s+(?:(?:async|abstract|declare|const|let|var|function|class|enum|namespace|type|interface)[\s*]+)+([\w$]+)"
        ))
    });
    let lists = EXPORT.captures_iter(code).filter_map(|found| found.iter().skip(1).flatten().next());
    lists.flat_map(|list| list.as_str().split(|letter| !is_in_name(letter))).filter(|name| !name.is_empty())
}
