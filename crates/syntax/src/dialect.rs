//! The kinds of files, and how each writes a hole in its markup.

use std::ops::Range;

use crate::expr::{Expr, Kind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// As a browser gets it, with no holes.
    Html,
    /// Jinja, Django, Handlebars, Liquid, ERB, PHP, Go, Angular and their like.
    Template,
    /// No name gives it, since most such files are no page.
    Markdown,
    Vue,
    Svelte,
    Astro,
    /// JavaScript, which may have JSX.
    Script,
    TypeScript,
    Tsx,
}

const TEMPLATES: &str = "html htm php phtml erb njk hbs handlebars mustache twig liquid ejs j2 jinja jinja2 \
    tmpl gohtml heex eex cshtml razor jsp edge";
/// How a template's hole starts and ends, and whether it is a comment.
const MARKS: [(&str, &str, bool); 8] = [
    ("{{!--", "--}}", true),
    ("{{--", "--}}", true),
    ("{{{", "}}}", false),
    ("{{", "}}", false),
    ("{%", "%}", false),
    ("{#", "#}", true),
    ("<%", "%>", false),
    ("<?", "?>", false),
];
/// An opening mark with no end within this is text.
const MAX_HOLE_BYTES: usize = 16 << 10;

pub(crate) struct Hole {
    pub end: usize,
    /// Where it has JavaScript.
    pub script: Option<Range<usize>>,
    pub is_comment: bool,
}

impl Dialect {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "vue" => Self::Vue,
            "svelte" => Self::Svelte,
            "astro" | "mdx" => Self::Astro,
            "js" | "jsx" | "mjs" | "cjs" => Self::Script,
            "ts" | "mts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            other => TEMPLATES.split_whitespace().any(|known| known == other).then_some(Self::Template)?,
        })
    }

    pub fn is_script(self) -> bool {
        matches!(self, Self::Script | Self::TypeScript | Self::Tsx)
    }

    /// The whole file is one component.
    pub fn is_component(self) -> bool {
        matches!(self, Self::Vue | Self::Svelte | Self::Astro)
    }

    pub(crate) fn hole_at(self, text: &str, at: usize) -> Option<Hole> {
        let rest = text.get(at..text.floor_char_boundary(at + MAX_HOLE_BYTES))?;
        let marked = |&(start, end, is_comment): &(&str, &str, bool)| {
            let inner = at + start.len()..at + start.len() + rest.strip_prefix(start)?.find(end)?;
            let end = inner.end + end.len();
            Some(Hole { end, script: Some(inner).filter(|_| self == Self::Vue), is_comment })
        };
        match self {
            Self::Template => MARKS.iter().find_map(marked),
            Self::Vue => marked(&("{{", "}}", false)),
            Self::Svelte | Self::Astro if rest.starts_with('{') => {
                let end = at + balanced(rest)?;
                Some(Hole { end, script: Some(at + 1..end - 1), is_comment: rest.starts_with("{/*") })
            }
            _ => None,
        }
    }
}

/// A template's hole that prints something, as a call with its first string. None for an `if` or a loop.
pub(crate) fn output_of(text: &str, span: Range<usize>) -> Option<Expr> {
    let written = &text[span.clone()];
    let first = written.trim_start_matches(['{', '<', '%', '?', '=', '-', '~', ' ']);
    let is_among =
        |words: &str| words.split(' ').any(|word| first.split([' ', '}', '(']).next() == Some(word));
    let prints = match written.get(..2)? {
        "{{" => {
            !first.starts_with(['#', '/', '^', '>'])
                && !is_among("if else end range with block define template")
        }
        "{%" => is_among("trans translate url static"),
        _ => written[2..].starts_with('='),
    };
    let string = written.match_indices(['"', '\'']).next().and_then(|(at, quote)| {
        let value = written[at + 1..].split(quote).next()?;
        Some(Expr::text_at(span.start + at + 1..span.start + at + 1 + value.len(), value.into()))
    });
    prints.then(|| Expr { kind: Kind::Call(Expr::other(span.clone()).into(), Vec::from_iter(string)), span })
}

/// The length of the braces that `text` starts with.
fn balanced(text: &str) -> Option<usize> {
    let (bytes, mut depth, mut at) = (text.as_bytes(), 0, 0);
    loop {
        match *bytes.get(at)? {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(at + 1),
            b'}' => depth -= 1,
            // An apostrophe in Astro's markup opens no string, and none but a template goes past its line.
            quote @ (b'"' | b'\'' | b'`') if quote == b'`' || !bytes[at - 1].is_ascii_alphanumeric() => {
                let mut rest = bytes[at + 1..].iter().take_while(|byte| quote == b'`' || **byte != b'\n');
                at += rest.position(|byte| *byte == quote).map_or(0, |length| length + 1);
            }
            _ => {}
        }
        at += 1;
    }
}
