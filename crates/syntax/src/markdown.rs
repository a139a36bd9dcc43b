//! The tags that Markdown compiles to, each at the place of what it is made from.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag as Part};

use crate::dialect::Dialect;
use crate::expr::Expr;
use crate::markup::Scanner;
use crate::outline::{Attribute, Outline, Tag};

/// Names and values. None for a value that a renderer chooses.
type Attributes = Vec<(&'static str, Option<String>)>;

fn element_of(part: &Part, is_in_head: bool) -> Option<(String, Attributes)> {
    let (name, attributes) = match part {
        Part::Heading { level, .. } => return Some((level.to_string(), vec![("id", None)])),
        Part::Link { dest_url, .. } => ("a", vec![("href", Some(dest_url.to_string()))]),
        Part::Image { dest_url, .. } => ("img", vec![("src", Some(dest_url.to_string())), ("alt", None)]),
        Part::CodeBlock(_) => ("pre", vec![("class", None), ("style", None)]),
        Part::Paragraph => ("p", vec![]),
        Part::BlockQuote(_) => ("blockquote", vec![]),
        Part::List(first) => (if first.is_some() { "ol" } else { "ul" }, vec![]),
        Part::Item => ("li", vec![]),
        Part::Table(_) => ("table", vec![]),
        Part::TableHead | Part::TableRow => ("tr", vec![]),
        Part::TableCell => (if is_in_head { "th" } else { "td" }, vec![]),
        Part::Emphasis => ("em", vec![]),
        Part::Strong => ("strong", vec![]),
        _ => return None,
    };
    Some((name.into(), attributes))
}

fn words(span: Range<usize>, text: &str) -> Option<Expr> {
    let value = text.split_whitespace().collect::<Vec<_>>().join(" ");
    // Renderers differ on which quotes and dashes they make curly and long.
    value.contains(char::is_alphanumeric).then(|| Expr::text_at(span, value))
}

pub(crate) fn read(text: &str, outline: &mut Outline) {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_SMART_PUNCTUATION;
    let (mut open, mut is_in_head) = (Vec::<Option<usize>>::new(), false);
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        let parent = open.iter().flatten().next_back().copied();
        let around = Tag { parent, span: span.clone(), ..Tag::default() };
        match event {
            Event::Start(Part::HtmlBlock) | Event::InlineHtml(_) => {
                open.extend(matches!(event, Event::Start(_)).then_some(None));
                let (text, dialect) = (&text[..span.end], Dialect::Html);
                Scanner { text, dialect, outline, holes: &[], read_expr: &Expr::other, around }
                    .scan(span.start);
            }
            Event::Start(part) => {
                is_in_head = part == Part::TableHead || (is_in_head && part != Part::TableRow);
                let attribute = |(name, value): (&str, Option<String>)| Attribute {
                    name: name.into(),
                    span: span.clone(),
                    value: Some(
                        value.map_or(Expr::other(span.clone()), |value| Expr::text_at(span.clone(), value)),
                    ),
                };
                open.push(element_of(&part, is_in_head).map(|(name, attributes)| {
                    let attributes = attributes.into_iter().map(attribute).collect();
                    // A renderer puts other elements between these and their children.
                    let content =
                        Vec::from_iter(["table", "pre"].contains(&&*name).then(|| Expr::other(span.clone())));
                    outline.add_tag(Tag { name, attributes, content, ..around })
                }));
            }
            Event::End(_) => drop(open.pop()),
            Event::Code(code) => {
                let content = Vec::from_iter(words(span, &code));
                outline.add_tag(Tag { name: "code".into(), content, ..around });
            }
            Event::Text(shown) => {
                if let Some(tag) =
                    parent.map(|parent| &mut outline.tags[parent]).filter(|tag| tag.name != "img")
                {
                    let parts =
                        if tag.name == "pre" { shown.lines().take(2).collect() } else { vec![&*shown] };
                    tag.content.extend(parts.into_iter().filter_map(|part| words(span.clone(), part)));
                }
            }
            _ => {}
        }
    }
}
