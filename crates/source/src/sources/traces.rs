//! The source lines behind an exception, a console message or a request.

use std::sync::LazyLock;

use pageglass_engine::Result;
use pageglass_model::artifact::StackFrame;
use pageglass_model::finding::{Cause, Via};
use pageglass_model::text::pattern;
use pageglass_syntax::Dialect;
use regex::Regex;
use url::Url;

use super::evaluated::{evaluated_name, path_in};
use crate::faults::only_line_like;
use crate::file::{File, offset_of};
use crate::maps::{Original, is_library};
use crate::stacks::complaints::{KEYLESS, cause_among};
use crate::{Sources, tree};

/// Vue's devtools and their like write each tag's place into it before the file is compiled.
static PLACE_MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r#" data-[\w-]+="[^"\n]+:\d+:\d+""#));
const MAX_FRAMES: usize = 20;
/// How much of the served code, on each side of a position, is looked for in an original.
const NEARBY_BYTES: usize = 40;

pub struct Traced {
    /// The app's own topmost frame, or else its component that the message names.
    /// Failing both it is the topmost frame, with no line if that is a library's.
    pub cause: Cause,
    /// The cause is only the name of a library's file, which is not to be blamed.
    pub is_library: bool,
    pub stack: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Whose {
    /// A file under `--source`.
    Project,
    /// A map's source that is not there.
    Mapped,
    /// The page's own script, as it was served.
    Served,
    /// What a map leaves out.
    Bundler,
    Library,
}

impl Sources<'_> {
    pub async fn trace(&mut self, stack: &[StackFrame]) -> Result<Option<Traced>> {
        let (listed, called): (Vec<_>, Vec<_>) = stack.iter().partition(|frame| frame.url.is_empty());
        let (mut places, mut stack) = (Vec::new(), Vec::new());
        for frame in called.into_iter().take(MAX_FRAMES) {
            let (cause, whose) = Box::pin(self.place_of(frame)).await?;
            stack.push(format!("{} {}", frame.function, cause.place()).trim().to_owned());
            places.push((cause, whose));
        }
        let listed: Vec<&str> = listed.iter().map(|frame| frame.function.as_str()).collect();
        let named = || tokio::task::block_in_place(|| cause_among(self.tree, &listed));
        let own = places.iter().find(|(_, whose)| !matches!(whose, Whose::Library | Whose::Bundler));
        let own = own.map(|(cause, _)| cause.clone());
        let cause = match listed.first() {
            None => own,
            // React 18 complains where the list's parent is made.
            Some(&KEYLESS) => named().or(own),
            Some(_) => own.or_else(named),
        };
        let Some((top, _)) = places.into_iter().next() else { return Ok(None) };
        let is_library = cause.is_none() && (top.line.is_none() || is_library(&format!("/{}", top.file)));
        let top = if is_library { Cause { line: None, column: None, ..top } } else { top };
        Ok(Some(Traced { cause: cause.unwrap_or(top), is_library, stack }))
    }

    pub(super) async fn place_of(&mut self, frame: &StackFrame) -> Result<(Cause, Whose)> {
        let StackFrame { url, line, column, .. } = frame;
        let (evaluated, parsed) = (evaluated_name(url), Url::parse(url).ok());
        let path = match &evaluated {
            Some(name) => path_in(name).to_owned(),
            None => tree::file_path(parsed.as_ref().map_or("", Url::path)),
        };
        let name = if evaluated.is_some() { path.clone() } else { self.served_name(url) };
        let unplaced = |name: String, whose| (Cause::at(name, None, None, Via::Served), whose);
        // Their maps are the large ones, and only a copy that the project keeps has lines to name.
        let is_vendored = is_library(&path);
        if is_vendored
            && (evaluated.is_some() || ["node_modules", "/chunks/"].iter().any(|sign| path.contains(sign)))
        {
            return Ok(unplaced(name, Whose::Library));
        }
        let (text, map) = match &evaluated {
            Some(name) => (None, self.evaluated_map(name).await?),
            None => match self.served(url).await? {
                // A map named in a document belongs to one of its inline scripts, and does not count the document's lines.
                Some(text) if is_vendored || text.trim_start().starts_with('<') => (Some(text), None),
                text => (text, self.map_of(url).await?),
            },
        };
        let text = text.unwrap_or_default();
        Ok(tokio::task::block_in_place(|| {
            if let Some(original) = map.as_ref().and_then(|map| map.lookup(*line, *column, *line)) {
                return self.place_on_disk(&original, nearby(&text, *line, *column));
            }
            let at = |name, line| Cause::at(name, Some(line), Some(*column), Via::Served);
            if let Some(file) = parsed.as_ref().and_then(|url| self.tree.find_served(url.path(), &text)) {
                return (at(file.path, *line), if is_vendored { Whose::Library } else { Whose::Project });
            }
            if is_vendored {
                return unplaced(name, Whose::Library);
            }
            if evaluated.is_none() && parsed.is_none_or(|url| !self.is_own(&url)) {
                return (at(name, *line), Whose::Library);
            }
            // A dev server changes a file as it serves it.
            let changed = self.tree.find(&path, None).filter(|file| !file.is_built());
            match changed.map(|file| (same_line_in(&file, &text, *line), file)) {
                Some((Some(line), file)) => (at(file.path, line), Whose::Project),
                Some((None, file)) if !path.ends_with(".html") => unplaced(file.path, Whose::Project),
                _ if map.is_some() || evaluated.is_some() => unplaced(name, Whose::Bundler),
                _ => (at(name, *line), Whose::Served),
            }
        }))
    }

    fn place_on_disk(&self, original: &Original, served: &str) -> (Cause, Whose) {
        let file = (!original.is_library).then(|| self.tree.find(&original.path, original.content)).flatten();
        let named = original.path.rfind("node_modules/").map_or(&*original.path, |at| &original.path[at..]);
        let named = named.trim_start_matches('/').to_owned();
        let (name, whose, is_there) = match file {
            Some(file) if has_it(&file.text, original, served) => (file.path, Whose::Project, true),
            // The map of a component's script may be of that script alone, as it was reprinted.
            Some(file) => {
                let quote = original
                    .content
                    .and_then(|text| text.lines().nth((original.line as usize).checked_sub(1)?));
                let quote = quote.filter(|_| Dialect::of(&file.path).is_some_and(Dialect::is_component));
                let line = quote.and_then(|quote| only_line_like(&file, quote));
                return (Cause::at(file.path, line, None, Via::SourceMap), Whose::Project);
            }
            None if original.is_library => (named, Whose::Library, false),
            None => {
                (named, Whose::Mapped, original.content.is_none_or(|text| has_it(text, original, served)))
            }
        };
        let (line, column) = is_there.then_some((original.line, original.column)).unzip();
        (Cause::at(name, line, column, Via::SourceMap), whose)
    }
}

/// Whether a file has what a map says is at a position: a map may be stale, or plainly wrong.
fn has_it(text: &str, &Original { content, line, column, .. }: &Original, served: &str) -> bool {
    let index = line as usize - 1;
    let own = text.lines().nth(index).unwrap_or_default();
    let around = |text: &str| {
        let lines = text.lines().skip(index.saturating_sub(1)).take(index.min(1) + 2);
        lines
            .map(|line| line.trim_start_matches('\u{feff}').trim_end().to_owned())
            .filter(|line| !line.is_empty())
            .collect::<Vec<_>>()
    };
    let plain = content.map(|content| PLACE_MARK.replace_all(content, ""));
    let is_marked = plain.as_deref() != content;
    let mut words = served.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 2);
    !own.trim().is_empty()
        && (is_marked || column as usize <= own.encode_utf16().count() + 1)
        && match &plain {
            Some(content) => around(text) == around(content),
            None => words.any(|word| own.contains(word)),
        }
}

/// The served code on each side of a position, in its line.
fn nearby(text: &str, line: u32, column: u32) -> &str {
    let own = text.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default();
    let at = offset_of(own, 1, column).unwrap_or(own.len());
    &own[own.floor_char_boundary(at.saturating_sub(NEARBY_BYTES))..own.floor_char_boundary(at + NEARBY_BYTES)]
}

/// The one line of a file that reads as a line of the served text does, if that has only one too.
fn same_line_in(file: &File, served: &str, line: u32) -> Option<u32> {
    let wanted =
        served.lines().nth((line as usize).checked_sub(1)?).filter(|line| !line.trim().is_empty())?;
    let only = |text: &str| {
        let mut alike = (1..).zip(text.lines()).filter(|(_, own)| *own == wanted);
        alike.next().filter(|_| alike.next().is_none()).map(|(number, _)| number)
    };
    only(served).and(only(&file.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUILT: &str = "let cart;\nfunction total() {\n  return cart.price;\n}\n";

    fn has(text: &str, content: Option<&str>, line: u32, column: u32) -> bool {
        has_it(
            text,
            &Original { path: String::new(), content, line, column, is_library: false },
            "n(){return t.price}",
        )
    }

    #[test]
    fn a_line_is_given_only_while_the_file_has_it() {
        assert!(has(BUILT, Some(BUILT), 3, 15) && has(&format!("{BUILT}total();\n"), Some(BUILT), 3, 15));
        assert!(!has(&format!("// new\n{BUILT}"), Some(BUILT), 3, 15), "the file has moved on");
        assert!(!has(BUILT, Some(BUILT), 804, 1) && !has(BUILT, Some(BUILT), 4, 30), "the map is wrong");
    }

    #[test]
    fn an_inspectors_marks_are_no_change_of_the_file() {
        let marked = r#"<td data-v-inspector="src/A.vue:1:1">{{ a.b }}</td>"#;
        assert!(
            has("<td>{{ a.b }}</td>", Some(marked), 1, 41) && !has("<td>{{ c }}</td>", Some(marked), 1, 41)
        );
    }

    #[test]
    fn without_the_maps_copy_the_line_must_share_a_word_with_the_served_code() {
        assert!(has(BUILT, None, 3, 15));
        assert!(!has(BUILT, None, 1, 5));
    }
}
