//! A small box that gives way to what is beside it.

use pageglass_page::experiment::Suspect;

use super::chain::{Chain, SLACK_PX};
use super::remedy::{Remedy, Step};
use super::widths;

/// A wrapper further out holds more than the box.
const MAX_WRAPPERS: usize = 4;

/// Most are `restoring`: a picture that gets its size back changes its shape, which would count as harm.
pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let (Some(own), size) = (chain.links.first(), chain.datum("size")) else { return Vec::new() };
    let pseudo = chain.datum("pseudo");
    if !pseudo.is_empty() {
        let why = format!(
            "{}{pseudo} is a flex item that shrinks below its {size}: it needs flex-shrink: 0",
            own.name
        );
        let guilty =
            ["flex-shrink", size, "flex-basis"].into_iter().find_map(|name| on_pseudo(chain, 0, name));
        return Vec::from_iter(
            guilty.map(|guilty| Remedy::new(0.5, Step::change(0, guilty, "flex-shrink: 0"), why)),
        );
    }
    let mut remedies = Vec::new();
    for at in chain.lineage(0).take(MAX_WRAPPERS) {
        let (link, Some(holder)) = (&chain.links[at], chain.holder(at)) else { continue };
        let (name, row) = (&link.name, &chain.links[holder]);
        if !row.style("display").contains("flex") || link.style("flex-shrink") == "0" {
            continue;
        }
        let why = match at {
            0 => format!("{name} is a flex item that shrinks below its {size}: it needs flex-shrink: 0"),
            _ => format!(
                "{name} is a flex item that shrinks, and {} with it: it needs flex-shrink: 0",
                own.name
            ),
        };
        remedies.push(Remedy::new(0.5, Step::add(chain, at, "flex-shrink: 0"), why).restoring());
        if let Some(width) = row.declaration("width").filter(|one| widths::is_rigid(one) && row.has_words) {
            let why = format!("{} keeps its width of {}, and its content needs more", row.name, width.value);
            let growing = Step::replace(holder, width, format!("min-width: {}", width.value));
            remedies.push(Remedy::new(1.0, growing, why).restoring());
        }
        if row.items.len() > 2 && size == "width" && row.style("flex-wrap") == "nowrap" {
            let why = format!(
                "the {} items of {} do not fit in one row, and it may not wrap",
                row.items.len(),
                row.name
            );
            remedies.push(Remedy::new(1.8, Step::add(chain, holder, "flex-wrap: wrap"), why));
        }
    }
    if let Some(holder) = chain.holder(0).filter(|&holder| chain.links[holder].items.len() == 1) {
        let row = &chain.links[holder];
        let is_filled = size == "width" && row.content.width <= own.bounds.width + SLACK_PX;
        if is_filled && row.px("padding-left") > 0.0 && row.declaration("width").is_some() {
            let why = format!("the padding of {} leaves {} too little of its width", row.name, own.name);
            remedies.push(Remedy::new(0.9, Step::add(chain, holder, "padding: 0"), why));
        }
    }
    if own.style("max-width").contains('%') {
        let why = format!("{} may be no wider than its wrapper, which gives it no room of its own", own.name);
        // The rule that limits it is usually one for all images, which need it.
        let step = Step { guilty: None, ..Step::add(chain, 0, "max-width: none") };
        remedies.push(Remedy::new(1.2, step, why).restoring());
    }
    remedies
}

/// A declaration on the pseudo-element that the finding is about.
pub fn on_pseudo<'a>(chain: &'a Chain, at: usize, property: &str) -> Option<&'a Suspect> {
    let name = chain.datum("pseudo").trim_start_matches(':');
    let declared = chain.links[at].declared.iter().filter(|one| one.is_on_pseudo && one.name == property);
    declared.map(|one| &one.suspect).find(|suspect| !name.is_empty() && suspect.selector.ends_with(name))
}
