//! Tells tags apart by what a maker was given.

use pageglass_page::makers::{Maker, Stack};
use pageglass_syntax::{Attribute, SPREAD};

use crate::parsed::TagAt;
use crate::tree::components::squashed;

/// A framework keeps these for itself, or changes their values.
const UNTOLD: [&str; 9] = ["key", "ref", "is", "this", "css", "children", "slot", "i18n", "style"];
const REWRITTEN: [&str; 4] = ["src", "srcset", "href", "poster"];

/// How much of a tag the maker has. None if it cannot be that tag.
pub fn agreement(tag: &TagAt, maker: &Maker) -> Option<usize> {
    let last_spread = tag.attributes.iter().rposition(|one| one.name == SPREAD);
    let of = |(index, attribute): (usize, &Attribute)| {
        let may_be_overridden = last_spread > Some(index) || tag.is_vue_root();
        by_attribute(attribute, maker).or(may_be_overridden.then_some(0))
    };
    let by_text = match (&tag.content[..], &maker.text) {
        ([only], Some(given)) if tag.children.is_empty() => {
            only.text().map_or(Some(0), |written| same_words(written, given).then_some(2))?
        }
        _ => 0,
    };
    Some(by_text + tag.attributes.iter().enumerate().map(of).sum::<Option<usize>>()?)
}

fn by_attribute(Attribute { name, value, .. }: &Attribute, maker: &Maker) -> Option<usize> {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    if !is_plain || name.starts_with("v-") || UNTOLD.contains(&name.as_str()) {
        return Some(0);
    }
    let plain = |key: &str| match key {
        "className" => "class".into(),
        "htmlFor" => "for".into(),
        key => squashed(key),
    };
    let given = maker.props.iter().find(|(key, _)| plain(key) == squashed(name)).map(|(_, value)| value);
    // The other stacks tell only an element's attributes, which a binding may leave out and a library may add.
    let is_bound = value.as_ref().is_some_and(|value| value.text().is_none());
    match (value.as_ref().and_then(|value| value.text()), given) {
        _ if is_bound && !matches!(maker.stack, Stack::React | Stack::Vue) => Some(0),
        (Some(written), Some(Some(given))) if same_words(written, given) => Some(2),
        (Some(written), Some(Some(given))) if name == "class" => written
            .split_whitespace()
            .all(|class| given.split_whitespace().any(|own| own == class))
            .then_some(1),
        (Some(_), Some(Some(_))) => REWRITTEN.contains(&name.as_str()).then_some(0),
        (_, Some(_)) => Some(2),
        (None, None) => (!is_bound && maker.stack != Stack::React).then_some(0),
        (Some(written), None) => written.is_empty().then_some(0),
    }
}

fn same_words(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

/// The one tag that agrees best. With a rival that may have been given anything, there is none.
pub fn best_of(tags: impl Iterator<Item = TagAt>, maker: &Maker) -> Option<TagAt> {
    let mut scored: Vec<_> = tags.filter_map(|tag| Some((agreement(&tag, maker)?, tag))).collect();
    scored.sort_by_key(|(score, _)| *score);
    let (top, best) = scored.pop()?;
    scored.iter().all(|(score, rival)| *score < top && !rival.spreads()).then_some(best)
}
