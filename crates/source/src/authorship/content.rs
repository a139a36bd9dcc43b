//! What a tag's element must have in it, and what it only may.

use pageglass_syntax::{Expr, Kind};

use crate::parsed::TagAt;

pub const MAX_CHILDREN: usize = 8;
/// Components with one of these in their names show their children only at times, or elsewhere.
const HIDING: &str = "accordion collaps content dialog drawer dropdown menu modal noscript overlay pop portal route select \
    sheet show slot snack step suspense tab teleport template toast tooltip transition";

pub fn is_plain(tag: &TagAt) -> bool {
    tag.name.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit())
        && !["slot", "template", "component", "noscript"].contains(&tag.name.as_str())
}

/// No `if`, loop or prop stands between it and its parent.
pub fn is_unconditional(tag: &TagAt) -> bool {
    let is_script = tag.parsed.dialect.is_script();
    let may_hide =
        |part: &Expr| if is_script { part.span.contains(&tag.span.start) } else { part.kind == Kind::Other };
    !tag.attributes.iter().any(|one| one.name.starts_with("v-") || one.name.starts_with('*'))
        && tag.parent().is_some_and(|parent| {
            !parent.span.contains(&tag.span.start) && !parent.content.iter().any(may_hide)
        })
}

pub fn is_always_made(tag: &TagAt) -> bool {
    is_plain(tag) && is_unconditional(tag) && tag.parent().is_some_and(|parent| is_plain(&parent))
}

pub fn shows_its_children(tag: &TagAt) -> bool {
    let name = tag.name.to_lowercase().replace("table", "").replace("cardcontent", "");
    is_plain(tag)
        || !(HIDING.split_whitespace().any(|word| name.contains(word)) || tag.attribute("open").is_some())
}

/// The texts below it that no condition hides, each with whether only plain elements lead to it.
pub fn expected_texts(tag: &TagAt, depth: usize) -> Vec<(&str, bool)> {
    let (tags, mut level, mut texts) = (&tag.parsed.outline.tags, vec![(tag.clone(), true)], Vec::new());
    for _ in 0..depth {
        let parents = level.iter().filter(|(parent, _)| shows_its_children(parent));
        let children = parents.flat_map(|(parent, is_certain)| {
            parent.children().map(|child| (*is_certain && is_always_made(&child), child))
        });
        level = children
            .filter(|(_, child)| is_unconditional(child) && shows_its_children(child))
            .map(|(is_certain, child)| (child, is_certain))
            .take(MAX_CHILDREN)
            .collect();
        for (child, is_certain) in &level {
            let content = &tags[child.index].content;
            let fixed = content
                .iter()
                .filter(|_| content.iter().all(|part| part.kind != Kind::Other))
                .filter_map(Expr::text);
            texts.extend(fixed.filter(|text| text.len() > 2).map(|text| (text, *is_certain)));
        }
    }
    texts
}

/// The fixed texts in a tag and below it.
pub fn texts_below(tag: &TagAt, depth: usize) -> Vec<&str> {
    let (tags, mut level, mut texts) = (&tag.parsed.outline.tags, vec![tag.index], Vec::new());
    for _ in 0..depth {
        texts.extend(
            level
                .iter()
                .flat_map(|&index| &tags[index].content)
                .filter_map(Expr::text)
                .filter(|text| text.len() > 2),
        );
        level = level.iter().flat_map(|&index| &tags[index].children).copied().take(MAX_CHILDREN).collect();
    }
    texts
}

/// Its own texts, and those that it has translated, unless they are only keys.
pub fn wording(tag: &TagAt) -> impl Iterator<Item = &str> {
    let texts = tag.content.iter().filter_map(|part| match &part.kind {
        Kind::Call(_, arguments) => {
            arguments.first()?.text().filter(|text| text.starts_with(char::is_uppercase))
        }
        _ => part.text(),
    });
    texts.filter(|text| text.len() > 2)
}
