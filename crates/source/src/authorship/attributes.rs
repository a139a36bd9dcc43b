//! The evidence in a tag's attributes and its own text.

use pageglass_page::markup::Excerpt;
use pageglass_syntax::{Attribute, Expr, Kind};

use super::content::{MAX_CHILDREN, shows_its_children};
use crate::parsed::TagAt;

/// Attributes that tell elements apart, and that scripts seldom add or change.
const TELLING: [&str; 12] = [
    "id",
    "href",
    "src",
    "alt",
    "aria-label",
    "placeholder",
    "name",
    "title",
    "role",
    "type",
    "for",
    "data-testid",
];
/// Props that components show as text.
const SHOWN: [&str; 6] = ["label", "primary", "heading", "header", "text", "description"];
/// Those that scripts and frameworks change or take away.
const FICKLE: [&str; 6] = ["class", "style", "value", "key", "ref", "slot"];

pub fn by_attribute(Attribute { name, value, .. }: &Attribute, element: &Excerpt, is_literal: bool) -> f32 {
    let name = if name == "to" { "href" } else { name };
    let (is_telling, live) = (TELLING.contains(&name), element.attribute(name));
    let fixed: Vec<&str> = match value.as_ref().map(|value| (value.text(), &value.kind)) {
        Some((Some(text), _)) => vec![text.trim()],
        Some((_, Kind::Join(parts))) if !parts.iter().any(|part| part.kind == Kind::Other) => {
            parts.iter().filter_map(Expr::text).collect()
        }
        _ => Vec::new(),
    };
    let is_address = ["src", "href"].contains(&name);
    let agrees = |live: &str| match fixed[..] {
        // A build moves and renames files.
        [whole] if is_address && whole != live => {
            whole
                .rsplit('/')
                .next()
                .and_then(|file| file.rsplit_once('.'))
                .is_some_and(|(stem, _)| live.contains(stem))
                || (whole.len() > 1 && live.ends_with(whole))
        }
        [whole] => whole.split_whitespace().eq(live.split_whitespace()),
        _ => fixed.iter().all(|part| live.contains(part.trim())),
    };
    let against = if is_literal { 5.0 } else { 2.5 };
    match live {
        _ if FICKLE.contains(&name) => 0.5 * f32::from(name == "style" && live.is_some()),
        // A build puts a small file into its address.
        Some(live) if fixed.is_empty() || (is_address && live.starts_with("data:") && !agrees(live)) => 0.3,
        Some(live) if agrees(live) => match name {
            "id" | "data-testid" => 4.0,
            "type" | "role" => 0.7,
            _ if is_telling && live.len() > 1 => 2.5,
            _ => 0.7,
        },
        Some(_) => {
            if is_telling {
                -against
            } else {
                -0.5
            }
        }
        None if is_literal && is_telling && !fixed.is_empty() => -against,
        None if is_literal => 0.0,
        // A prop that became text, another attribute or a part of a class.
        None => match fixed[..] {
            [text]
                if text.len() > 3
                    && text.contains(|letter: char| !letter.is_ascii_lowercase())
                    && element.text.contains(text) =>
            {
                2.0
            }
            [text] if text.len() > 2 && (is_telling || SHOWN.contains(&name)) && has_value(element, text) => {
                1.5
            }
            [text]
                if text.len() > 1 && element.classes().any(|class| class.to_lowercase().ends_with(text)) =>
            {
                0.5
            }
            [text]
                if SHOWN.contains(&name)
                    && !text.is_empty()
                    && !element.is_text_cut
                    && !element.text.contains(text) =>
            {
                -1.5
            }
            _ if is_telling => -1.0 - f32::from(!fixed.is_empty()),
            _ => 0.0,
        },
    }
}

fn has_value(element: &Excerpt, text: &str) -> bool {
    element.attributes.iter().any(|(_, value)| value == text)
        || element.children.iter().any(|child| has_value(child, text))
}

pub fn by_text(tag: &TagAt, element: &Excerpt, is_literal: bool) -> f32 {
    let shown = if is_literal { &element.own_text } else { &element.text };
    // In a template, text between holes may be under an `if`.
    let is_certain = shows_its_children(tag) && tag.content.iter().all(|part| part.kind != Kind::Other);
    let of = |text: &str| match shown.contains(&text[..text.floor_char_boundary(200)]) {
        true if shown == text => 3.5,
        true => (text.len() as f32 / 4.0).min(2.5),
        // A highlighter wraps words in elements of its own.
        false if element.is_text_cut || element.text.contains(text) => 0.0,
        false if is_certain => -4.5,
        false => -2.0,
    };
    // Such as `t("Save")`, or either side of a `?:`.
    let may_give = |part: &Expr| match &part.kind {
        Kind::Call(_, texts) | Kind::Choice(texts) => {
            texts.iter().filter_map(Expr::text).any(|text| text.len() > 2 && shown.contains(text))
        }
        _ => false,
    };
    let by_holes = 2.0 * f32::from(tag.content.iter().any(may_give));
    (by_holes + tag.content.iter().filter_map(Expr::text).take(MAX_CHILDREN).map(of).sum::<f32>())
        .clamp(-5.0, 4.0)
}

/// What the element has, and its tag could not have given it.
pub fn unexplained(tag: &TagAt, element: &Excerpt) -> f32 {
    if tag.spreads() || tag.is_vue_root() {
        return 0.0;
    }
    let strays =
        TELLING.iter().filter(|name| element.attribute(name).is_some() && tag.attribute(name).is_none());
    let is_filled =
        |name: &str| ["html", "text", "children"].iter().any(|word| name.to_lowercase().contains(word));
    let may_have_text = !tag.content.is_empty()
        || tag.attributes.iter().any(|one| is_filled(&one.name))
        || tag.children().any(|child| {
            child.name.starts_with(char::is_uppercase) || ["slot", "template"].contains(&child.name.as_str())
        });
    // A script may fill an element that it finds by its id.
    let is_text_stray = !element.own_text.is_empty() && !may_have_text;
    let is_style_stray =
        element.attribute("style").is_some_and(|style| !style.is_empty()) && tag.attribute("style").is_none();
    1.2 * strays.count() as f32
        + 0.4 * f32::from(is_style_stray)
        + 3.0 * f32::from(is_text_stray)
        + f32::from(!element.own_text.is_empty() && tag.content.is_empty())
}
