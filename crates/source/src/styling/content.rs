//! For an element whose tag is not known: the one style in the project that has what its rule has.

use std::sync::Arc;

use pageglass_syntax::{Attribute, Kind};

use super::layers::{base_of, read_styled};
use super::reader::{Reader, followed};
use super::{Notation, Rule, Theme, Wanted, inline_rules};
use crate::parsed::Parsed;
use crate::search::clear_winner;
use crate::tree::Tree;

fn likest(wanted: &Wanted, styles: impl IntoIterator<Item = Vec<Rule>>) -> Option<Vec<Rule>> {
    clear_winner(styles.into_iter().filter_map(|rules| Some((wanted.likeness(&rules)?, rules))).collect())
}

pub fn inline_like(tree: &Tree, wanted: &Wanted) -> Option<Vec<Rule>> {
    let tags = tree.components(false).files.iter().flat_map(Parsed::tags);
    likest(wanted, tags.filter(|tag| tag.attribute("style").is_some()).map(|tag| inline_rules(tree, &[tag])))
}

pub fn generated_like(
    tree: &Tree,
    theme: &Arc<Theme>,
    wanted: &Wanted,
    is_global: bool,
) -> Option<Vec<Rule>> {
    let ways = match is_global {
        true => vec![("styles", Notation::Plain)],
        false => vec![("css", Notation::Plain), ("sx", Notation::Sx(theme.clone()))],
    };
    let mut styles = Vec::new();
    for parsed in &tree.components(false).files {
        let definitions = parsed.outline.bindings.iter().filter(|_| !is_global);
        for value in definitions.map(|one| &one.value) {
            let (Kind::Call(callee, _) | Kind::Tagged(callee, _)) = &value.kind else { continue };
            if base_of(value).is_some() || callee.path().as_deref() == Some("css") {
                read_styled(tree, parsed, value, styles.push_mut(Vec::new()));
            }
        }
        for (tag, (name, notation)) in
            parsed.outline.tags.iter().flat_map(|tag| ways.iter().map(move |way| (tag, way)))
        {
            let Some(Attribute { span, value: Some(value), .. }) = tag.attribute(name) else { continue };
            // A `css` that has a name is among those above.
            if *name != "css" || followed(tree, parsed, value).is_none() {
                Reader::new(tree, parsed, notation.clone()).read(
                    value,
                    Some(span.clone()),
                    styles.push_mut(Vec::new()),
                );
            }
        }
    }
    likest(wanted, styles)
}
