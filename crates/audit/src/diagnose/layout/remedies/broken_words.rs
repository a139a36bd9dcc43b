//! Text that may break anywhere, and the boxes that leave it no room.

use pageglass_page::experiment::Relation;

use super::chain::{Chain, Shape};
use super::remedy::{Remedy, Step};
use super::{grid, spacing, widths};

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let mut remedies = milder_breaks(chain);
    for at in chain.lineage(0) {
        remedies.extend(own_size(chain, at));
        remedies.extend(row(chain, at));
        remedies.extend(grid::propose(chain, at).into_iter().map(|remedy| remedy.dearer(0.3)));
    }
    remedies.extend(spacing::propose(chain).into_iter().map(|remedy| remedy.dearer(0.5)));
    remedies
}

/// `break-word` still breaks an address that is longer than its line, but keeps the room for whole words.
fn milder_breaks(chain: &Chain) -> Vec<Remedy> {
    let Some(own) = chain.links.first().filter(|_| chain.hit.data.contains_key("word")) else {
        return Vec::new();
    };
    let mut steps = Vec::new();
    for (property, harsh) in [
        ("word-break", "break-all"),
        ("word-break", "break-word"),
        ("overflow-wrap", "anywhere"),
        ("line-break", "anywhere"),
    ] {
        let Some((owner, guilty)) = chain.inherited(0, property).filter(|_| own.style(property) == harsh)
        else {
            continue;
        };
        let name = &chain.links[owner].name;
        let why =
            format!("{property}: {harsh} on {name} lets any word break, so no room is kept for a whole one");
        let step = match property {
            "overflow-wrap" => Step::change(owner, guilty, "overflow-wrap: break-word"),
            _ => Step::replace(owner, guilty, "overflow-wrap: break-word"),
        };
        steps.push((step, why));
    }
    let Some((first, why)) = steps.first().cloned() else { return Vec::new() };
    // Columns that were crushed to fit are no design to keep.
    let milder =
        Remedy::new(0.5, first, why).with(steps.into_iter().skip(1).map(|(step, _)| step)).restoring();
    let table = chain.lineage(0).find(|&at| chain.links[at].style("display") == "table");
    let scrolling =
        table.map(|at| milder.clone().with([Step::add(chain, at, "display: block; overflow-x: auto")]));
    vec![milder.or_else(Vec::from_iter(scrolling.map(|remedy| remedy.dearer(0.4))))]
}

/// A size of the text's own box, or of one around it.
fn own_size(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    let (name, mut remedies) = (&link.name, Vec::new());
    let is_as_narrow = link.content.width <= chain.links[0].bounds.width * 2.0;
    let is_item = chain.holder(at).is_some_and(|holder| chain.links[holder].is_flex_row());
    for property in ["width", "max-width", "flex-basis"].into_iter().filter(|_| is_as_narrow) {
        let limits = |value: &str| !["auto", "none", "100%", "0%", "0px"].contains(&value);
        if let Some(size) = link.declaration(property).filter(|size| limits(&size.value)) {
            let why = format!("the {property} of {name}, {}, is too little for its words", size.value);
            if property == "width" && widths::is_rigid(size) {
                remedies.push(Remedy::new(
                    1.0,
                    Step::replace(at, size, format!("min-width: {}", size.value)),
                    &why,
                ));
            }
            remedies.push(Remedy::new(1.2, Step::replace(at, size, ""), why));
        }
    }
    if is_item && is_as_narrow && link.style("flex-shrink") != "0" && link.style("flex-grow") == "0" {
        let why = format!("{name} is a flex item that shrinks below its words: it needs flex-shrink: 0");
        let is_label = link.bounds.height < chain.links[0].px("font-size") * 8.0;
        remedies.push(Remedy::new(
            if is_label { 0.9 } else { 2.2 },
            Step::add(chain, at, "flex-shrink: 0"),
            why,
        ));
    }
    if let Some(fixed) = link.declaration("table-layout").filter(|one| one.value == "fixed") {
        let why = format!("{name} shares out its width whatever its cells hold");
        let freed = Remedy::new(0.9, Step::replace(at, fixed, ""), &why);
        let scrolling = Remedy::new(1.5, Step::replace(at, fixed, "display: block; overflow-x: auto"), why);
        remedies.push(freed.or_else(vec![scrolling]));
    }
    if let Some(count) = link.declaration("column-count").filter(|one| one.value != "auto") {
        let why = format!("{name} has {} columns, however little room there is", count.value);
        remedies.push(Remedy::new(0.9, Step::change(at, count, "column-width: 12em"), why));
    }
    remedies
}

/// A row whose other items take the room.
fn row(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    if !link.is_flex_row() || link.items.len() < 2 {
        return Vec::new();
    }
    let why =
        |cure: &str| format!("the items of {} leave the text too little of their row, and {cure}", link.name);
    let mut remedies =
        vec![Remedy::new(1.7, Step::add(chain, at, "flex-direction: column"), why("nothing stacks them"))];
    if link.style("flex-wrap") == "nowrap" {
        remedies.push(Remedy::new(1.3, Step::add(chain, at, "flex-wrap: wrap"), why("it may not wrap")));
    }
    let beside =
        chain.boxes().filter(|(_, one)| one.parent == Some(at) && one.relation == Relation::Neighbour);
    for (other, _) in beside.filter(|(_, one)| one.bounds.width > link.content.width / 2.0) {
        remedies.extend(widths::propose(chain, other));
    }
    remedies
}
