//! A line that is too low for its letters, and a field or a pseudo-element that is too small for its words.

use pageglass_page::experiment::{Site, Suspect};

use super::chain::{Chain, Shape};
use super::remedy::{Remedy, Step};
use super::squashed::on_pseudo;
use super::{too_tall, too_wide, widths};

/// What holds the letters of most fonts, and those with accents on capitals.
const LINE_HEIGHTS: [f64; 2] = [1.25, 1.5];
const ICON_GAP_PX: f64 = 4.0;

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let (Some(own), is_upright) = (chain.links.first(), ["top", "bottom"].contains(&chain.side())) else {
        return Vec::new();
    };
    let dearer = |remedies: Vec<Remedy>| remedies.into_iter().map(|remedy| remedy.dearer(0.6));
    match chain.datum("cut") {
        "generated" => {
            let around = if is_upright { too_tall::propose(chain) } else { too_wide::propose(chain) };
            generated(chain, is_upright).into_iter().chain(dearer(around)).collect()
        }
        "covered" => Vec::from_iter(clear_of_icon(chain)),
        _ if own.is_replaced() && is_upright => low_field(chain),
        _ if own.is_replaced() => narrow_field(chain),
        _ => tight_line(chain).into_iter().chain(dearer(too_tall::propose(chain))).collect(),
    }
}

fn tight_line(chain: &Chain) -> Vec<Remedy> {
    let own = &chain.links[0];
    let Some((owner, leading)) = chain.inherited(0, "line-height") else { return Vec::new() };
    let why = format!("the lines of {} are lower than its letters, and what sticks out is cut off", own.name);
    let is_higher =
        |height: &f64| own.px("line-height") > 0.0 && own.px("line-height") < own.px("font-size") * height;
    let higher = |height: f64| {
        let set = format!("line-height: {height}");
        // A rule for the text of a whole section is right for the rest of it.
        let is_own = owner == 0 || chain.links[owner].items.len() <= 1;
        Remedy::new(
            height - 0.8,
            if is_own { Step::change(owner, leading, set) } else { Step::add(chain, 0, set) },
            &why,
        )
    };
    LINE_HEIGHTS.into_iter().filter(is_higher).map(higher).collect()
}

/// The declaration gone, or made a minimum. `snug` is for a box that would then take its whole row.
fn freed(at: usize, size: &Suspect, snug: Option<&str>, why: &str) -> Vec<Remedy> {
    let Suspect { property, value, .. } = size;
    if let Some(snug) = snug.filter(|_| property == "width" && widths::is_rigid(size)) {
        return vec![Remedy::new(
            0.7,
            Step::change(at, size, format!("width: {snug}; min-width: {value}")),
            why,
        )];
    }
    let gone = Remedy::new(1.1, Step::replace(at, size, ""), why);
    match property.starts_with("max-") || !widths::is_rigid(size) {
        true => vec![gone],
        false => {
            vec![Remedy::new(0.7, Step::replace(at, size, format!("min-{property}: {value}")), why), gone]
        }
    }
}

/// The icon is the finding's second element.
fn clear_of_icon(chain: &Chain) -> Option<Remedy> {
    let (field, icon, side) = (chain.links.first()?, chain.links.get(1)?, chain.side());
    let reach = match side {
        "left" => icon.bounds.right() - field.bounds.x,
        _ => field.bounds.right() - icon.bounds.x,
    };
    let padding = ((reach + ICON_GAP_PX) / ICON_GAP_PX).ceil() * ICON_GAP_PX;
    let why = format!("{} lies on {}, whose padding leaves no room for it", icon.name, field.name);
    let set = format!("padding-{side}: {padding}px");
    let boxed = Remedy::new(0.9, Step::add(chain, 0, format!("{set}; box-sizing: border-box")), &why);
    Some(Remedy::new(0.5, Step::add(chain, 0, set), why).or_else(vec![boxed]))
}

fn low_field(chain: &Chain) -> Vec<Remedy> {
    let own = &chain.links[0];
    let sizes = ["height", "max-height"].into_iter().filter_map(|property| own.declaration(property));
    let why = |size: &Suspect| {
        format!("the {} of {}, {}, is too little for its text", size.property, own.name, size.value)
    };
    sizes.flat_map(|size| freed(0, size, None, &why(size))).collect()
}

fn narrow_field(chain: &Chain) -> Vec<Remedy> {
    let own = &chain.links[0];
    let (name, mut remedies) = (&own.name, Vec::new());
    let sizes = ["width", "max-width"].into_iter().filter_map(|property| own.declaration(property));
    for size in sizes.filter(|size| widths::is_rigid(size)) {
        let why = format!("the {} of {name}, {}, is too little for its text", size.property, size.value);
        let is_another_width = |site: &Site| {
            site.suspect.order != size.order && site.suspect.declares.iter().any(|name| name == "width")
        };
        remedies.extend(freed(0, size, own.sites.iter().any(is_another_width).then_some("auto"), &why));
        // Unlike a select, a text field does not grow with its words.
        let needed = (own.bounds.width + chain.excess() + own.px("font-size")) / 10.0;
        let wider = format!("{}: {}px", size.property, needed.ceil() * 10.0);
        remedies.push(Remedy::new(1.2, Step::change(0, size, wider), why));
    }
    if let Some(row) = chain.holder(0).filter(|&row| chain.links[row].is_flex_row()) {
        let why = format!("{name} shrinks below its text, since {} may not wrap", chain.links[row].name);
        remedies.push(Remedy::new(1.6, Step::add(chain, row, "flex-wrap: wrap"), why));
    }
    let why = format!("{name} has too little room for its text, and does not show that there is more");
    remedies.push(Remedy::new(2.4, Step::add(chain, 0, "text-overflow: ellipsis"), why).clipping());
    remedies
}

fn generated(chain: &Chain, is_upright: bool) -> Vec<Remedy> {
    let sizes = if is_upright { ["height", "max-height"] } else { ["width", "max-width"] };
    let name = format!("{}{}", chain.links[0].name, chain.datum("pseudo"));
    let why = |size: &Suspect| {
        format!("the {} of {name}, {}, is too little for its text", size.property, size.value)
    };
    let declared = sizes.into_iter().filter_map(|property| on_pseudo(chain, 0, property));
    let is_block = on_pseudo(chain, 0, "display").is_some_and(|display| display.value == "block");
    let snug = is_block.then_some("fit-content");
    let mut remedies: Vec<Remedy> = declared.flat_map(|size| freed(0, size, snug, &why(size))).collect();
    let hides = |at: &usize| ["hidden", "clip"].contains(&chain.links[*at].style("overflow-x"));
    if let Some(at) = chain.lineage(0).find(hides).filter(|_| chain.links[0].has_floating_pseudo)
        && let Some(overflow) = chain.links[at].declaration("overflow-x")
    {
        let why = format!("{} hides what sticks out of it, and so a part of {name}", chain.links[at].name);
        remedies.push(Remedy::new(1.3, Step::change(at, overflow, "overflow: visible"), why));
    }
    remedies
}
