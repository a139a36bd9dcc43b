//! A width that a box is given, and keeps where there is too little room for it or in it.

mod scrollbar;

use pageglass_page::experiment::{Link, Suspect};

use super::chain::{Chain, GUTTERS_PX, SLACK_PX, Shape};
use super::remedy::{Remedy, Step};

const MIN_RIGID_PX: f64 = 40.0;

pub fn is_rigid(suspect: &Suspect) -> bool {
    let value = &suspect.value;
    (value.contains(|letter: char| letter.is_ascii_digit()) || value.contains("var("))
        && !value.contains('%')
        && !value.contains("vw")
}

pub fn propose(chain: &Chain, at: usize) -> Vec<Remedy> {
    if chain.hit.data.contains_key("scrollbar") {
        return scrollbar::propose(chain, at);
    }
    let link = &chain.links[at];
    let (name, mut remedies) = (&link.name, Vec::new());
    let shares_row = chain.holder(at).is_some_and(|holder| {
        let holder = &chain.links[holder];
        (holder.is_flex_row() || holder.is_grid()) && holder.items.len() > 1
    });
    // Where each item would fit alone, it is their row that is at fault.
    let crowding = if shares_row && link.bounds.width <= link.room.width + SLACK_PX { 1.4 } else { 0.0 };
    let remedy = |cost: f64, step: Step, why: &str| Remedy::new(cost + crowding, step, why);
    let declared = |names: [&str; 2]| names.into_iter().find_map(|name| link.declaration(name));
    let cap = if link.floats() { format!("calc(100vw - {GUTTERS_PX}px)") } else { "100%".into() };

    let is_cramped = link.spill[0] > SLACK_PX && link.overhang() <= SLACK_PX && !link.scrolls();
    if let Some(least) = declared(["min-width", "min-inline-size"])
        .filter(|one| !["0px", "auto"].contains(&one.value.as_str()))
    {
        let (Suspect { property, value, .. }, px) = (least, link.px("min-width"));
        let why = format!("{name} cannot be narrower than its {property} of {value}");
        let capped = remedy(1.1, Step::change(at, least, format!("{property}: min({value}, {cap})")), &why);
        if px == 0.0 || (px >= MIN_RIGID_PX && px >= link.content.width - SLACK_PX) {
            remedies.push(
                remedy(0.9, Step::replace(at, least, ""), &why)
                    .or_else(Vec::from_iter(is_rigid(least).then_some(capped))),
            );
        }
    }
    let is_at_most = is_cramped && (SLACK_PX..=link.bounds.width + SLACK_PX).contains(&link.px("max-width"));
    if let Some(most) = link.declaration("max-width").filter(|_| is_at_most) {
        let why = format!("{name} may be no wider than {}, and its content needs more", most.value);
        remedies.push(Remedy::new(1.5, Step::replace(at, most, ""), why));
    }
    if let Some(width) = declared(["width", "inline-size"]).filter(|width| width.value != "auto") {
        let Suspect { property, value, .. } = width;
        if is_rigid(width) && is_cramped {
            let why = format!("{name} keeps its {property} of {value}, and its content needs more");
            let freed = Remedy::new(1.4, Step::replace(at, width, ""), &why);
            remedies.push(
                Remedy::new(0.9, Step::replace(at, width, format!("min-{property}: {value}")), why)
                    .or_else(vec![freed]),
            );
        }
        let own = match is_rigid(width) {
            true if link.bounds.width >= MIN_RIGID_PX => rigid_width(at, link, width, &cap, shares_row),
            false if link.overhang() > SLACK_PX => fluid_width(chain, at, width, &cap),
            false if is_cramped && value.ends_with('%') && value != "100%" => {
                let why = format!("{name} has {value} of its row, which is too little for its content here");
                vec![Remedy::new(1.6 - crowding, Step::change(at, width, format!("{property}: 100%")), why)]
            }
            _ => Vec::new(),
        };
        remedies.extend(own.into_iter().map(|remedy| remedy.dearer(crowding)));
    }
    let is_in_row = chain.holder(at).is_some_and(|holder| chain.links[holder].is_flex_row());
    if is_in_row
        && shares_row
        && is_cramped
        && link.style("flex-shrink") != "0"
        && link.px("flex-basis") == 0.0
        && link.style("flex-grow") == "0"
    {
        let why = format!("{name} is a flex item that shrinks below its content: it needs flex-shrink: 0");
        remedies.push(Remedy::new(0.85, Step::add(chain, at, "flex-shrink: 0"), why));
    }
    if let Some(shrink) =
        link.declaration("flex-shrink").filter(|_| is_in_row && link.style("flex-shrink") == "0")
    {
        let why = format!("{name} is a flex item that may not shrink");
        let rest = [(1.5, "max-width: 100%"), (1.8, "flex-shrink: 1; min-width: 0")];
        let rest = rest.map(|(cost, set)| remedy(cost, Step::change(at, shrink, set), &why));
        remedies.push(remedy(1.2, Step::change(at, shrink, "flex-shrink: 1"), &why).or_else(rest.into()));
    }
    remedies
}

/// A width that no desktop misses is deleted. One that it needs becomes a maximum.
fn rigid_width(at: usize, link: &Link, width: &Suspect, cap: &str, shares_row: bool) -> Vec<Remedy> {
    let Suspect { property, value, .. } = width;
    let why = format!("{} keeps its {property} of {value}, however little room there is", link.name);
    let set = |cost: f64, set: String| Remedy::new(cost, Step::change(at, width, set), &why);
    let mut last = vec![set(2.2, format!("{property}: auto"))];
    if link.style("box-sizing") == "content-box" && link.bounds.width > link.content.width {
        last.push(set(1.9, format!("{property}: 100%; box-sizing: border-box")));
    }
    let mut later = vec![set(1.5, format!("{property}: 100%; max-{property}: {value}")).or_else(last)];
    if ["img", "video", "canvas", "svg"].contains(&link.tag.as_str()) {
        later.push(set(1.15, format!("max-{property}: 100%; height: auto")));
    }
    let capped = set(1.1, format!("max-{property}: {cap}")).or_else(later);
    let is_block =
        ["block", "flex", "grid", "flow-root"].contains(&link.style("display")) && !link.is_replaced();
    if !is_block || link.floats() || link.style("float") != "none" || shares_row {
        return vec![capped];
    }
    let as_maximum = Remedy::new(1.0, Step::replace(at, width, format!("max-{property}: {value}")), &why);
    let as_maximum = match width.utility {
        Some(_) => set(1.0, format!("{property}: 100%; max-{property}: {value}"))
            .or_else(vec![as_maximum.or_else(vec![capped.clone()])]),
        None => as_maximum.or_else(vec![capped.clone()]),
    };
    let next = if link.declaration("max-width").is_none() { as_maximum } else { capped };
    vec![Remedy::new(0.95, Step::replace(at, width, ""), &why).or_else(vec![next])]
}

/// A share or a keyword that comes to more than the room.
fn fluid_width(chain: &Chain, at: usize, width: &Suspect, cap: &str) -> Vec<Remedy> {
    let (link, Suspect { property, value, .. }) = (&chain.links[at], width);
    let why = format!("{} is {value} wide, which is more than its room", link.name);
    let mut remedies = vec![Remedy::new(1.3, Step::replace(at, width, ""), &why)];
    let set = if value.ends_with("-content") {
        format!("max-{property}: {cap}")
    } else {
        format!("{property}: 100%")
    };
    remedies.extend((value != "100%").then(|| Remedy::new(1.0, Step::change(at, width, set), why)));
    if link.style("box-sizing") == "content-box" && link.bounds.width > link.content.width {
        let why = format!(
            "{} is {value} wide, and its padding and border come on top: it needs box-sizing: border-box",
            link.name
        );
        remedies.push(Remedy::new(0.8, Step::add(chain, at, "box-sizing: border-box"), why));
    }
    remedies
}
