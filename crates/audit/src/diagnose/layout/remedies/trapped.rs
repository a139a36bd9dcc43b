//! A dialog, a menu or a drawer that an ancestor traps or cuts, or that the screen has no room for.

use pageglass_page::experiment::{Edit, Link, Suspect};

use super::chain::{GUTTERS_PX, SLACK_PX, Shape, boundaries_of};
use super::remedy::Step;
use super::{Chain, Remedy, placement, too_tall, too_wide};

const OFFSETS: [&str; 6] = ["top", "right", "bottom", "left", "inset-inline-start", "inset-inline-end"];
/// What each must be for the box to trap nothing.
const TRAPS: [(&str, &str); 9] = [
    ("backdrop-filter", "none"),
    ("filter", "none"),
    ("transform", "none"),
    ("translate", "none"),
    ("scale", "none"),
    ("rotate", "none"),
    ("perspective", "none"),
    ("will-change", "auto"),
    ("contain", "none"),
];
/// They give the box a layer of its own, and change nothing that is seen.
const IDLE_VALUES: [&str; 6] = ["matrix(1, 0, 0, 1, 0, 0)", "0px", "1", "0deg", "blur(0px)", "0px 0px"];

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let (Some(panel), side) = (chain.link_named_by("overlay"), chain.side()) else { return Vec::new() };
    let floats = |link: &Link| link.floats() || link.style("position") == "sticky";
    let layer = chain.lineage(panel).find(|&at| floats(&chain.links[at])).unwrap_or(panel);
    if let Some(ancestor) = chain.link_named_by("trapped_by") {
        return freeing(chain, ancestor, layer);
    }
    let is_across = ["left", "right"].contains(&side);
    let cutter =
        chain.link_named_by("cut_by").filter(|&at| chain.lineage(layer).skip(1).any(|above| above == at));
    let own = match cutter {
        Some(cutter) => unclipping(chain, cutter, layer),
        None if is_across => narrowing(chain, panel, layer),
        None => scrolling(chain, panel, layer),
    };
    let usual = if is_across { too_wide::propose(chain) } else { too_tall::propose(chain) };
    let others = placement::propose(chain).into_iter().chain(usual.into_iter().map(|one| one.dearer(0.5)));
    own.into_iter().chain(others).collect()
}

/// A fixed box that is parked beside the screen makes the page scroll only if an ancestor holds it.
pub fn parked(chain: &Chain) -> Vec<Remedy> {
    let fixed = chain.lineage(0).find(|&at| chain.links[at].style("position") == "fixed");
    let held = fixed.and_then(|layer| Some((chain.links[layer].container?, layer)));
    let remedies = held.map(|(ancestor, layer)| freeing(chain, ancestor, layer)).unwrap_or_default();
    remedies
        .into_iter()
        .filter(|remedy| remedy.is_offered)
        .map(|remedy| remedy.dearer(-0.4).clipping())
        .collect()
}

fn freeing(chain: &Chain, ancestor: usize, layer: usize) -> Vec<Remedy> {
    let (link, name) = (&chain.links[ancestor], &chain.links[layer].name);
    let traps: Vec<(&str, &Suspect)> =
        (TRAPS.iter().filter(|(property, idle)| link.style(property) != *idle))
            .filter_map(|(property, _)| Some((*property, link.declaration(property)?)))
            .collect();
    let Some(&(property, guilty)) = traps.first() else {
        return Vec::from_iter(ending(chain, ancestor, layer));
    };
    let why = format!("the {property} of {} makes it, and not the screen, hold the fixed {name}", link.name);
    let removal = |(_, suspect): &(&str, &Suspect)| Step::replace(ancestor, suspect, "");
    let removing = Remedy::new(1.0, removal(&traps[0]), &why).with(traps[1..].iter().map(removal));
    let is_seen = |(property, _): &(&str, &Suspect)| {
        !["will-change", "contain", "perspective", "backdrop-filter"].contains(property)
            && !IDLE_VALUES.contains(&link.style(property))
    };
    if traps.iter().any(is_seen) {
        // The markup has to change: the layer belongs outside the box.
        return vec![removing.only_to_blame()];
    }
    let can_move_blur = traps.len() == 1
        && property == "backdrop-filter"
        && link.style("position") != "static"
        && link.style("z-index") != "auto"
        && !link.has_floating_pseudo
        && !guilty.is_attribute
        && guilty.utility_class().is_none();
    if !can_move_blur {
        return vec![removing];
    }
    let blur =
        format!("content: \"\"; position: absolute; inset: 0; z-index: -1; {property}: {}", guilty.value);
    let behind =
        Edit { selector: Some(format!("{}::before", guilty.selector)), ..Edit::setting(guilty, &blur) };
    let edits = vec![Edit::setting(guilty, "").removing("none"), behind];
    vec![Remedy::new(0.6, removal(&traps[0]), why).made_by(edits).or_else(vec![removing])]
}

/// An animation that fills forwards keeps its last transform, even one that moves nothing.
fn ending(chain: &Chain, ancestor: usize, layer: usize) -> Option<Remedy> {
    let (link, name) = (&chain.links[ancestor], &chain.links[layer].name);
    let fill =
        link.declaration("animation-fill-mode").filter(|one| ["both", "forwards"].contains(&&*one.value))?;
    let why = format!(
        "the animation of {} leaves a transform, so it, and not the screen, holds the fixed {name}",
        link.name
    );
    let remedy = Remedy::new(0.6, Step::change(ancestor, fill, "animation-fill-mode: backwards"), why);
    let is_idle = |(property, none): &(&str, &str)| {
        link.style(property) == *none || IDLE_VALUES.contains(&link.style(property))
    };
    Some(if TRAPS.iter().all(is_idle) { remedy } else { remedy.only_to_blame() })
}

/// The box cuts a menu that is meant to hang out of it.
fn unclipping(chain: &Chain, cutter: usize, layer: usize) -> Vec<Remedy> {
    let (link, menu, mut remedies) = (&chain.links[cutter], &chain.links[layer], Vec::new());
    let why = format!("{} hangs out of {}, which cuts off what does", menu.name, link.name);
    let declared =
        ["overflow-x", "overflow-y"].map(|axis| link.declaration(axis).filter(|one| one.value != "visible"));
    if let [Some(across), None] = declared
        && across.value == "hidden"
    {
        let why = format!("overflow-x: hidden makes {} a scroller, which cuts off {}", link.name, menu.name);
        remedies.push(Remedy::new(0.4, Step::change(cutter, across, "overflow-x: clip"), why));
    }
    // With no offsets it lies where it would in the flow, whichever box it counts from.
    let is_unanchored =
        OFFSETS.iter().all(|side| menu.declaration(side).is_none_or(|one| one.value == "auto"));
    if let Some(holder) = menu.container.filter(|_| is_unanchored && link.scrolls())
        && let Some(position) =
            chain.links[holder].declaration("position").filter(|one| one.value == "relative")
    {
        let why = format!(
            "{} is positioned, which keeps {} inside {}",
            chain.links[holder].name, menu.name, link.name
        );
        remedies.push(Remedy::new(0.3, Step::change(holder, position, "position: static"), why));
    }
    if let Some(guilty) = declared.into_iter().flatten().next() {
        let is_alone = declared.iter().flatten().all(|other| other.property == guilty.property);
        let set = format!("{}: visible", if is_alone { &guilty.property } else { "overflow" });
        let cost = if link.scrolls() { 1.0 } else { 0.6 };
        let showing = Remedy::new(cost, Step::change(cutter, guilty, set), &why);
        remedies.push(if scrolls_a_table(chain, cutter) { showing.only_to_blame() } else { showing });
    }
    if let Some(contain) = link.declaration("contain").filter(|one| one.value != "none") {
        remedies.push(Remedy::new(0.7, Step::replace(cutter, contain, ""), why));
    }
    remedies
}

/// The table may fit today, and will need its scroller with other data.
pub fn scrolls_a_table(chain: &Chain, at: usize) -> bool {
    let mut inside = chain.lineage(0).take_while(|&inner| inner != at);
    chain.links[at].scrolls() && inside.any(|inner| chain.links[inner].tag == "table")
}

/// What a content box takes beyond its limit.
fn trim(link: &Link, whole: f64, content: f64) -> f64 {
    if link.style("box-sizing") == "content-box" { (whole - content).round() } else { 0.0 }
}

fn less(whole: &str, px: f64) -> String {
    if px < SLACK_PX { whole.into() } else { format!("calc({whole} - {px:.0}px)") }
}

fn narrowing(chain: &Chain, panel: usize, layer: usize) -> Vec<Remedy> {
    let link = &chain.links[panel];
    if link.bounds.width <= chain.page_width - GUTTERS_PX {
        return Vec::new();
    }
    let is_drawer =
        link.bounds.x.abs() < SLACK_PX || (link.bounds.right() - chain.page_width).abs() < SLACK_PX;
    let gutters = if is_drawer { 0.0 } else { GUTTERS_PX };
    let most = less("100vw", gutters + trim(link, link.bounds.width, link.content.width));
    let rigid = |at: usize, property| {
        let is_rigid = |one: &&Suspect| one.value.ends_with("px") || one.value.ends_with("em");
        Some((at, chain.links[at].declaration(property).filter(is_rigid)?))
    };
    let why = |guilty: &Suspect| {
        format!(
            "{} keeps its {} of {} on a screen that is narrower",
            link.name, guilty.property, guilty.value
        )
    };
    let least = rigid(panel, "min-width").map(|(at, guilty)| {
        Remedy::new(
            0.5,
            Step::change(at, guilty, format!("min-width: min({}, {most})", guilty.value)),
            why(guilty),
        )
    });
    let mut holders = chain.lineage(panel).take_while(|&at| Some(at) != chain.links[layer].parent);
    let fixed = holders.find_map(|at| rigid(at, "width")).map(|(at, guilty)| {
        Remedy::new(0.4, Step::change(at, guilty, format!("max-width: {most}")), why(guilty))
    });
    least.into_iter().chain(fixed).collect()
}

/// A box that floats only under a media query gets the change in that rule.
fn beside_position(chain: &Chain, at: usize, set: String) -> Step {
    let step = Step::add(chain, at, set);
    let position = chain.links[at].declaration("position").filter(|one| !boundaries_of(one).is_empty());
    Step { guilty: step.guilty.clone().or(position.cloned()), ..step }
}

fn scrolling(chain: &Chain, panel: usize, layer: usize) -> Vec<Remedy> {
    let (link, outer, mut remedies) = (&chain.links[panel], &chain.links[layer], Vec::new());
    let rises = if outer.style("position") == "sticky" { outer.bounds.y - outer.px("top") } else { 0.0 };
    let (name, top) = (&link.name, (link.bounds.y - rises).max(0.0).round());
    let is_inside = |at: usize| chain.lineage(at).any(|above| above == panel);
    let scrolls_down = |link: &Link| ["auto", "scroll"].contains(&link.style("overflow-y"));
    let has_scroller = chain.lineage(0).any(|at| is_inside(at) && scrolls_down(&chain.links[at]));
    let (scrolls, why) = match has_scroller {
        true => {
            ("", format!("{name} runs past the edge of the screen, and so does the end of what it scrolls"))
        }
        false => ("; overflow-y: auto", format!("{name} is taller than the screen, and does not scroll")),
    };
    let of_screen = |one: &&Suspect| ["100vh", "100dvh", "100svh", "100%"].contains(&one.value.as_str());
    let trimmed = trim(link, link.bounds.height, link.content.height);
    for guilty in ["height", "max-height"].iter().filter_map(|one| link.declaration(one).filter(of_screen)) {
        let why = format!("{name} is as tall as the screen, and starts {top:.0} px down it");
        let set = format!("{}: {}{scrolls}", guilty.property, less(&guilty.value, top + trimmed));
        remedies.extend(
            (top + trimmed >= SLACK_PX).then(|| Remedy::new(0.3, Step::change(panel, guilty, set), why)),
        );
    }
    if link.spill[1] > SLACK_PX && !has_scroller {
        remedies.push(Remedy::new(0.4, beside_position(chain, panel, "overflow-y: auto".into()), &why));
    }
    // The layer fills the screen, and is what should scroll.
    if panel != layer && !scrolls_down(outer) && outer.spill[1] > SLACK_PX {
        let why =
            format!("{} holds {name}, which is taller than the screen, and does not scroll", outer.name);
        let cost = if outer.declaration("overflow-y").is_some() { 0.1 } else { 0.7 };
        remedies.push(Remedy::new(cost, Step::add(chain, layer, "overflow-y: auto"), why));
    }
    if panel != layer && scrolls_down(outer) {
        let why = format!("{} centres {name}, whose top then lies where no scrolling reaches", outer.name);
        let centring =
            ["align-items", "justify-content"].into_iter().filter(|one| outer.style(one) == "center");
        let axis = if outer.is_flex_row() || outer.is_grid() { "align-items" } else { "justify-content" };
        let safely = |property| Step::add(chain, layer, format!("{property}: safe center"));
        remedies.extend(centring.filter(|one| *one == axis).map(|one| Remedy::new(0.3, safely(one), &why)));
    }
    // A bar or a drawer reaches to the edge, a dialog keeps clear of it, and one in the middle of both.
    let is_centred = link.bounds.y < -SLACK_PX || link.style("transform") != "none" && top < GUTTERS_PX;
    let is_at_a_side = link.bounds.x <= SLACK_PX || link.bounds.right() >= chain.page_width - SLACK_PX;
    let free = if is_centred { GUTTERS_PX } else { top + if is_at_a_side { 0.0 } else { GUTTERS_PX / 2.0 } };
    let offset = link.declaration("top").filter(|one| one.value.ends_with('%') || one.value.ends_with("vh"));
    let share = offset.and_then(|one| one.value.trim_end_matches(['%', 'v', 'h']).parse::<f64>().ok());
    let set = match share.filter(|_| !is_centred && link.style("position") == "fixed") {
        Some(share) => {
            format!("max-height: {}{scrolls}", less(&format!("{}dvh", 100.0 - share), free - top + trimmed))
        }
        None => format!("max-height: {}{scrolls}", less("100dvh", free + trimmed)),
    };
    let mut step = beside_position(chain, panel, set);
    step.guilty =
        step.guilty.or_else(|| link.declaration("height").filter(|one| one.value != "auto").cloned());
    let lowered = link.declaration("min-height").filter(|_| link.px("min-height") > 0.0).map(|guilty| {
        let least = format!("min-height: min({}, {})", guilty.value, less("100dvh", free + trimmed));
        Remedy::new(0.9, Step::change(panel, guilty, least), &why).with([step.clone()])
    });
    remedies.extend([Remedy::new(0.5, step, &why)].into_iter().chain(lowered));
    // A part of it scrolls, and must be made to give way.
    if has_scroller && !scrolls_down(link) {
        let whole = format!("max-height: {}; overflow-y: auto", less("100dvh", free + trimmed));
        remedies.push(Remedy::new(1.0, beside_position(chain, panel, whole), why));
    }
    remedies
}
