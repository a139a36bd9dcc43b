//! Finds the tags of HTML and of the dialects that compile to it.
//! An HTML parser gives no places and would take a hole for markup, so this keeps its place in any text instead.

use std::ops::Range;

use crate::dialect::{Dialect, Hole, output_of};
use crate::expr::{Expr, Kind};
use crate::outline::{Attribute, Outline, SPREAD, Tag, plain_name, shown_text};
use crate::seam::{Seam, joint_in};

const VOID: &str = "area base br col embed hr img input link meta param source track wbr";
const RAW: &str = "script style textarea title";
const BLOCKS: &str = "address article aside blockquote details div dl fieldset figure footer form h1 h2 h3 h4 h5 h6 \
    header hr main nav ol p pre section table ul";
const MAX_DEPTH: usize = 512;

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether a start tag ends an open one whose end tag may be left out.
fn ends(open: &str, new: &str) -> bool {
    let kin = ["li", "dt dd", "option", "td th", "thead tbody tfoot", "tr"];
    kin.iter().any(|names| is_among(names, open) && is_among(names, new))
        || (is_among("td th tr", open) && is_among("tr tbody tfoot", new))
        || (open.eq_ignore_ascii_case("p") && is_among(BLOCKS, new))
}

pub(crate) struct Scanner<'a> {
    /// The file, up to where its markup ends.
    pub text: &'a str,
    pub dialect: Dialect,
    pub outline: &'a mut Outline,
    /// The `${…}` of a script's template, in order, each with its expression.
    pub holes: &'a [(Range<usize>, Expr)],
    pub read_expr: &'a dyn Fn(Range<usize>) -> Expr,
    /// What its top tags are like.
    pub around: Tag,
}

impl Scanner<'_> {
    /// Returns the content of each script element.
    pub fn scan(&mut self, mut at: usize) -> Vec<Range<usize>> {
        let (mut open, mut scripts, mut text_from) = (Vec::<usize>::new(), Vec::new(), at);
        // Astro's holes that have markup in them: where each ends, and how many tags are open around it.
        let mut within = Vec::<(usize, usize)>::new();
        while let Some(next) = self.text[at..].find(['<', '{', '$']).map(|skipped| at + skipped) {
            while let Some((end, _)) = within.pop_if(|(end, _)| *end <= next) {
                text_from = text_from.max(end);
            }
            let (rest, hole) = (&self.text[next..], self.hole_at(next));
            let is_tag =
                rest.starts_with('<') && rest[1..].starts_with(|first: char| first.is_ascii_alphabetic());
            if hole.is_none() && !is_tag && !rest.starts_with("</") && !rest.starts_with("<!") {
                at = next + 1;
                continue;
            }
            let is_script = within.last().is_some_and(|(_, depth)| *depth == open.len());
            self.add_content(open.last(), shown_text(self.text, text_from..next).filter(|_| !is_script));
            at = if let Some(hole) = hole {
                let has_markup =
                    self.dialect == Dialect::Astro && !hole.is_comment && has_tag(&self.text[next..hole.end]);
                let expr = if has_markup { Expr::other(next..hole.end) } else { self.expr_of(next, &hole) };
                self.add_content(open.last(), Some(expr).filter(|_| !hole.is_comment));
                if self.dialect == Dialect::Template && !hole.is_comment {
                    let seam = |joint| Seam { joint, at: next, parent: open.last().copied() };
                    self.outline.seams.extend(joint_in(&self.text[next..hole.end]).map(seam));
                }
                within.extend(has_markup.then_some((hole.end, open.len())));
                if has_markup { next + 1 } else { hole.end }
            } else if is_tag {
                self.open_tag(next, &mut open, &mut scripts)
            } else {
                let name = rest.strip_prefix("</").map(name_at_start);
                let is_named = |&index: &usize| {
                    name.is_some_and(|name| self.outline.tags[index].name.eq_ignore_ascii_case(name))
                };
                open.truncate(open.iter().rposition(is_named).unwrap_or(open.len()));
                self.past(if rest.starts_with("<!--") { "-->" } else { ">" }, next)
            };
            text_from = at;
        }
        scripts
    }

    fn past(&self, mark: &str, from: usize) -> usize {
        self.text[from..].find(mark).map_or(self.text.len(), |at| from + at + mark.len())
    }

    fn add_content(&mut self, to: Option<&usize>, content: Option<Expr>) {
        if let Some(&index) = to {
            self.outline.tags[index].content.extend(content);
        }
    }

    fn given_hole(&self, at: usize) -> Option<&(Range<usize>, Expr)> {
        self.holes.get(self.holes.binary_search_by_key(&at, |(span, _)| span.start).ok()?)
    }

    fn hole_at(&self, at: usize) -> Option<Hole> {
        match self.given_hole(at) {
            Some((span, _)) => Some(Hole { end: span.end, script: None, is_comment: false }),
            None if self.text[at..].starts_with(['{', '<']) => self.dialect.hole_at(self.text, at),
            None => None,
        }
    }

    fn expr_of(&self, at: usize, hole: &Hole) -> Expr {
        let given = self.given_hole(at).map(|(_, expr)| expr.clone());
        let read = given.or_else(|| hole.script.clone().map(self.read_expr));
        read.or_else(|| output_of(self.text, at..hole.end)).unwrap_or(Expr::other(at..hole.end))
    }

    /// Returns where scanning goes on.
    fn open_tag(&mut self, start: usize, open: &mut Vec<usize>, scripts: &mut Vec<Range<usize>>) -> usize {
        let name = name_at_start(&self.text[start + 1..]);
        let (attributes, end) = self.attributes(start + 1 + name.len());
        // In a component, `Input` and `Link` are not HTML's.
        let is_html =
            !self.dialect.is_component() || !name.contains(|letter: char| letter.is_ascii_uppercase());
        while is_html && open.pop_if(|last| ends(&self.outline.tags[*last].name, name)).is_some() {}
        let parent = open.last().copied().or(self.around.parent);
        let index = self.outline.add_tag(Tag {
            name: name.into(),
            span: start..end,
            attributes,
            parent,
            ..self.around.clone()
        });
        if self.text[..end].ends_with("/>") || (is_html && is_among(VOID, name)) || open.len() == MAX_DEPTH {
            return end;
        }
        if !is_html || !is_among(RAW, name) {
            open.push(index);
            return end;
        }
        let content = end..self.text[end..].find(&format!("</{name}")).map_or(self.text.len(), |at| end + at);
        self.add_content(Some(&index), Some(Expr::other(content.clone())));
        scripts.extend(name.eq_ignore_ascii_case("script").then_some(content.clone()));
        content.end
    }

    /// Those from `at` on, and the end of the tag.
    fn attributes(&self, mut at: usize) -> (Vec<Attribute>, usize) {
        let mut attributes = Vec::new();
        loop {
            let rest =
                self.text[at..].trim_start_matches(|letter: char| letter.is_whitespace() || letter == '/');
            let start = self.text.len() - rest.len();
            if rest.is_empty() || rest.starts_with('>') {
                return (attributes, self.past(">", start));
            }
            let attribute = match self.hole_at(start) {
                Some(hole) => self.bare_hole(start, &hole),
                None => self.attribute(start),
            };
            at = attribute.span.end;
            attributes.push(attribute);
        }
    }

    /// `{alt}` sets `alt`. Any other may set anything.
    fn bare_hole(&self, start: usize, hole: &Hole) -> Attribute {
        let value = self.expr_of(start, hole);
        let name = match &value.kind {
            Kind::Name(name) if self.dialect.is_component() => name.clone(),
            _ => SPREAD.into(),
        };
        Attribute { name, span: start..hole.end, value: Some(value) }
    }

    fn attribute(&self, start: usize) -> Attribute {
        let rest = &self.text[start..];
        let is_end =
            |&(at, letter): &(usize, char)| at > 0 && (letter.is_whitespace() || "=>/{<".contains(letter));
        let written = &rest[..rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)];
        let name = plain_name(written);
        let Some(value) = rest[written.len()..].trim_start().strip_prefix('=').map(str::trim_start) else {
            return Attribute { name, span: start..start + written.len(), value: None };
        };
        let is_script = self.dialect != Dialect::Html
            && (written.starts_with([':', '['])
                || written.starts_with("v-")
                || written.starts_with("x-bind:"));
        let (value, end) = self.value(self.text.len() - value.len(), is_script);
        Attribute { name, span: start..end, value: Some(value) }
    }

    fn value(&self, start: usize, is_script: bool) -> (Expr, usize) {
        let quote = self.text[start..].chars().next().filter(|first| "\"'".contains(*first));
        let is_end =
            |letter: char| quote.map_or(letter.is_whitespace() || letter == '>', |quote| letter == quote);
        let first = start + usize::from(quote.is_some());
        let (mut parts, mut from, mut at) = (Vec::new(), first, first);
        let fixed = |span: Range<usize>| {
            Expr::text_at(span.clone(), htmlize::unescape_attribute(&self.text[span]).into())
        };
        while let Some(letter) = self.text[at..].chars().next().filter(|letter| !is_end(*letter)) {
            match self.hole_at(at).filter(|_| !is_script && self.dialect != Dialect::Vue) {
                // Astro has no holes within quotes.
                Some(hole) if quote.is_none() || self.dialect != Dialect::Astro => {
                    if quote.is_none() && at == first {
                        return (self.expr_of(at, &hole), hole.end);
                    }
                    parts.extend([fixed(from..at), self.expr_of(at, &hole)]);
                    (from, at) = (hole.end, hole.end);
                }
                _ => at += letter.len_utf8(),
            }
        }
        let end = (at + usize::from(quote.is_some())).min(self.text.len());
        let kind = match (is_script, parts.is_empty()) {
            (true, _) => return ((self.read_expr)(first..at), end),
            (_, true) => fixed(first..at).kind,
            _ => Kind::Join(parts.into_iter().chain([fixed(from..at)]).collect()),
        };
        (Expr { span: start..end, kind }, end)
    }
}

fn name_at_start(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && !"-_.:".contains(letter))
        .next()
        .unwrap_or_default()
}

pub(crate) fn has_tag(text: &str) -> bool {
    let opens =
        |rest: &str| rest.starts_with(|first: char| first.is_ascii_alphabetic()) && rest.contains('>');
    text.split('<').skip(1).any(opens)
}
