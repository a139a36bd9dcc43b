//! Margins, padding, gaps and shifts that take a box's room or move it onto another.

use pageglass_page::experiment::{Declared, Link, Relation};
use pageglass_rules::Diagnosis;

use super::chain::{Chain, SLACK_PX, Shape};
use super::remedy::{Remedy, Step};

/// What a phone has room for.
const GUTTER_PX: f64 = 16.0;
const WIDE_PX: f64 = 28.0;
const SIDEBAR_SHARE: f64 = 0.4;
const SIZES: [&str; 6] =
    ["width", "min-width", "flex-basis", "grid-template-columns", "font-size", "white-space"];

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let mut remedies = Vec::new();
    for (at, link) in chain.boxes() {
        remedies.extend(link.declared.iter().filter_map(|declared| without(chain, at, declared)));
        if chain.kind != Diagnosis::TooTall && link.relation != Relation::Neighbour {
            remedies.extend(tighter(chain, at, link));
        }
    }
    remedies
}

/// A declaration that shifts the box, taken away.
fn without(chain: &Chain, at: usize, Declared { name, suspect, is_on_pseudo }: &Declared) -> Option<Remedy> {
    let link = &chain.links[at];
    let px = if *is_on_pseudo {
        pageglass_model::media::pixels(&suspect.value).unwrap_or(WIDE_PX)
    } else {
        link.px(name)
    };
    let is_vertical = ["top", "bottom", "block"].iter().any(|side| name.contains(side));
    let is_across_the_fault = match chain.kind {
        Diagnosis::TooWide | Diagnosis::Wrapped => is_vertical,
        Diagnosis::TooTall => !is_vertical && name.contains('-'),
        _ => false,
    };
    let is_offset = ["top", "right", "bottom", "left"].contains(&name.as_str()) || name.starts_with("inset");
    // One that is far smaller than the fault cannot be all of it.
    let doubt = if px.abs() + SLACK_PX >= chain.excess().min(WIDE_PX) { 0.0 } else { 1.5 };
    let (cost, effect) = match name.as_str() {
        _ if is_across_the_fault
            || suspect.property != *name
            || ["auto", "none", "normal"].contains(&suspect.value.as_str()) =>
        {
            return None;
        }
        _ if SIZES.contains(&name.as_str())
            && !is_on_pseudo
            && chain.is_broken_wherever_it_applies(suspect) =>
        {
            (
                0.7 + f64::from(
                    !link.is_replaced()
                        && link.need == 0.0
                        && link.spill == [0.0; 2]
                        && link.overhang() <= SLACK_PX,
                ),
                "does not suit the widths that it was written for",
            )
        }
        "transform" | "translate" | "scale" if suspect.value.contains("-50%") => return None,
        "transform" | "translate" | "scale" => (1.5, "moves it without making room"),
        _ if px == 0.0 => return None,
        "width" if *is_on_pseudo && link.has_floating_pseudo => (2.4, "is more than its room"),
        // Taking one side away would leave it lopsided.
        _ if name.starts_with("margin")
            && !is_vertical
            && px < 0.0
            && link.px("margin-left") == link.px("margin-right") =>
        {
            return None;
        }
        _ if name.starts_with("margin") && px < 0.0 => (1.0 + doubt, "pulls it out of its place"),
        _ if !is_vertical
            && (name.starts_with("margin") || is_offset && link.style("position") == "fixed")
            && px >= chain.page_width * SIDEBAR_SHARE
            && link.bounds.width > 0.0
            && px < chain.page_width =>
        {
            let why = format!(
                "the {name} of {} takes {px:.0} px of a page that is {} px wide",
                link.name, chain.page_width
            );
            return Some(Remedy::new(1.0, Step::change(at, suspect, format!("{name}: 0")), why));
        }
        _ if name.starts_with("margin") && px >= WIDE_PX => (2.0 + doubt, "takes room that is not there"),
        _ if is_offset && (link.style("position") == "relative" || *is_on_pseudo) => {
            (1.2 + doubt, "moves it without making room")
        }
        "letter-spacing" | "word-spacing" | "text-indent" if px > 0.0 => {
            (2.2, "makes its text wider than its line")
        }
        _ if name.starts_with("padding") && px >= 3.0 * WIDE_PX => (2.4, "leaves too little room inside it"),
        _ => return None,
    };
    let why = format!("the {name} of {} {effect}", link.name);
    let remedy = Remedy::new(cost, Step::replace(at, suspect, ""), why);
    Some(if chain.is_broken_wherever_it_applies(suspect) { remedy.restoring() } else { remedy })
}

/// Space on both sides, or between items, that suits a desktop.
fn tighter(chain: &Chain, at: usize, link: &Link) -> Vec<Remedy> {
    let (name, mut remedies) = (&link.name, Vec::new());
    let sides = [["left", "right"], ["inline-start", "inline-end"]];
    for (property, sides) in
        ["padding", "margin"].into_iter().flat_map(|property| sides.map(|sides| (property, sides)))
    {
        let sides = sides.map(|side| format!("{property}-{side}"));
        let (Some(first), px) =
            (link.declaration(&sides[0]).filter(|one| one.value != "auto"), link.px(&sides[0]))
        else {
            continue;
        };
        let both = |value: &str| match sides[0].ends_with("start") {
            true => Step::change(at, first, format!("{property}-inline: {value}")),
            false => Step::change(at, first, format!("{}: {value}; {}: {value}", sides[0], sides[1])),
        };
        if px != link.px(&sides[1]) {
            continue;
        }
        if px >= WIDE_PX {
            let why =
                format!("{name} has {px:.0} px of {property} on each side, which leaves too little room");
            let is_enough = 2.0 * (px - GUTTER_PX) >= chain.excess();
            remedies.push(Remedy::new(
                if is_enough { 1.5 } else { 3.0 },
                both(&format!("{GUTTER_PX}px")),
                why,
            ));
        } else if px < 0.0
            && link.room.right() <= chain.page_width + SLACK_PX
            && (link.relation == Relation::Own || link.bounds.right() > chain.page_width)
        {
            let holder = chain.holder(at).filter(|&holder| chain.links[holder].px("padding-left") < -px);
            let why = format!("the negative margins of {name} count on padding that its parent lacks");
            let padded =
                |holder| Step::add(chain, holder, format!("padding-left: {0}px; padding-right: {0}px", -px));
            remedies.extend(holder.map(|holder| Remedy::new(0.9, padded(holder), &why)));
            // It was meant to reach its parent's edges, and goes further.
            let padding = chain.holder(at).map_or(0.0, |holder| chain.links[holder].px("padding-left"));
            let (cost, value) =
                if padding > 0.0 { (0.7, format!("-{padding}px")) } else { (0.95, "0".into()) };
            remedies.push(Remedy::new(cost, both(&value), why));
        }
    }
    let (gap, gaps) = (link.px("column-gap"), link.items.len().saturating_sub(1) as f64);
    if let Some(declared) = link.declaration("column-gap").filter(|_| gap > GUTTER_PX && gaps > 0.0) {
        let why = format!("the gaps of {name} take {:.0} px of its row", gap * gaps);
        for (px, cost) in [(GUTTER_PX, 1.5), (GUTTER_PX / 2.0, 2.2)] {
            if (gap - px) * gaps >= chain.excess() {
                remedies.push(Remedy::new(
                    cost,
                    Step::change(at, declared, format!("column-gap: {px}px")),
                    &why,
                ));
            }
        }
    }
    remedies
}
