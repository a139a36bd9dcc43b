//! Boxes out of the flow: where their offsets put them, what they cover, and what cuts them.

use pageglass_page::experiment::{Link, Relation};
use pageglass_rules::Diagnosis;

use super::chain::{Chain, SLACK_PX, Shape};
use super::remedy::{Remedy, Step};

/// No drawer is this far away: it is text for screen readers, or a skip link.
const FAR_PX: f64 = 2000.0;
const MIN_DRAWER_PX: f64 = 160.0;
const MAX_GUTTER_PX: f64 = 24.0;
const BAR_SHARE: f64 = 0.6;
const CLEARANCE_PX: f64 = 8.0;

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let mut remedies = Vec::new();
    let is_collision = matches!(chain.kind, Diagnosis::Overlap | Diagnosis::Misplaced);
    for (at, link) in
        chain.boxes().filter(|(_, link)| matches!(link.relation, Relation::Own | Relation::Ancestor))
    {
        if link.floats() {
            remedies.extend(if is_collision { room_for(chain, at) } else { past_the_edge(chain, at) });
            remedies.extend(anchoring(chain, at));
            remedies.extend(if is_collision { raising(chain, at) } else { unclipping(chain, at) });
            if let Some(position) = link.declaration("position") {
                let why = format!("{} is out of the flow, so nothing makes room for it", link.name);
                remedies.push(
                    Remedy::new(4.0, Step::change(at, position, "position: static"), why).only_to_blame(),
                );
            }
        } else if link.has_floating_pseudo
            && link.relation == Relation::Own
            && chain.kind == Diagnosis::TooWide
        {
            remedies.extend(clipping(chain, Some(at), 1.6, &format!("a pseudo-element of {}", link.name)));
        }
        if is_collision {
            remedies.extend(stacking(chain, at));
        }
    }
    remedies
}

/// The nearest box from `container` up that spans the page, and so can cut off only what is outside that.
fn clipping(chain: &Chain, container: Option<usize>, cost: f64, what: &str) -> Option<Remedy> {
    let spans = |at: &usize| {
        let Link { bounds, tag, .. } = &chain.links[*at];
        bounds.width >= chain.page_width - 20.0
            && bounds.right() <= chain.page_width + SLACK_PX
            && tag != "html"
    };
    let outer = chain.lineage(container?).find(spans)?;
    let why = format!("{what} hangs over the edge of {}, which does not cut it off", chain.links[outer].name);
    Some(Remedy::new(cost, Step::add(chain, outer, "overflow-x: clip"), why).clipping())
}

fn past_the_edge(chain: &Chain, at: usize) -> Vec<Remedy> {
    let (link, side) = (&chain.links[at], chain.side());
    let (name, bounds, mut remedies) = (&link.name, link.bounds, Vec::new());
    let is_parked = bounds.right() <= SLACK_PX || bounds.x >= chain.page_width - SLACK_PX;
    let offset =
        |side: &str| link.declaration(side).filter(|one| one.value != "auto" && one.property == side);
    if is_parked {
        let why = format!("{name} is parked on the side to which the page can scroll");
        let far =
            ["left", "right"].into_iter().find_map(|side| offset(side).filter(|_| link.px(side) < -FAR_PX));
        // A rule that brings it back by the same offset would no longer do so.
        if let Some(far) = far.filter(|far| {
            !link.set_on_focus.contains(&far.property)
                || link.set_on_focus.iter().any(|other| other.starts_with("inset"))
        }) {
            remedies.push(
                Remedy::new(0.6, Step::replace(at, far, format!("inset-inline-start: {}", far.value)), &why)
                    .clipping(),
            );
        }
        if let Some(position) = link
            .declaration("position")
            .filter(|_| link.container.is_none_or(|outer| chain.links[outer].tag == "body"))
        {
            remedies.push(Remedy::new(0.9, Step::change(at, position, "position: fixed"), why).clipping());
        }
    }
    if is_parked && (link.has_controls || bounds.width >= MIN_DRAWER_PX)
        || !link.has_words && !link.has_controls
    {
        remedies.extend(clipping(chain, link.container, 0.95, name));
    }
    let other = match side {
        _ if is_parked => return remedies,
        "right" => "left",
        "left" => "right",
        _ => return remedies,
    };
    let why = format!("{name} opens towards the {side}, where there is no room");
    let flipped = |value: &str| format!("{side}: {}", if value == "0px" { "0" } else { value });
    match (offset(other), offset(side)) {
        (_, Some(outward)) if link.px(side) < 0.0 => {
            let why = format!("the offset of {name} hangs it over the {side} edge");
            remedies.push(Remedy::new(1.1, Step::change(at, outward, format!("{side}: 0")), why));
        }
        (Some(anchor), None) => {
            let is_at_an_edge = ["0px", "100%"].contains(&anchor.value.as_str());
            remedies.push(Remedy::new(
                if is_at_an_edge { 0.9 } else { 2.3 },
                Step::replace(at, anchor, flipped(if is_at_an_edge { &anchor.value } else { "0" })),
                &why,
            ));
            remedies
                .push(Remedy::new(3.5, Step::change(at, anchor, format!("{other}: 0")), why).only_to_blame());
        }
        (None, None) => remedies.push(Remedy::new(1.0, Step::add(chain, at, flipped("0")), why)),
        _ => {}
    }
    remedies
}

/// A menu or a badge is meant to hang out of its box, which cuts it off.
fn unclipping(chain: &Chain, at: usize) -> Option<Remedy> {
    let hides = |link: &Link| {
        ["overflow-x", "overflow-y"].iter().any(|axis| ["hidden", "clip"].contains(&link.style(axis)))
    };
    let outer = chain.lineage(chain.links[at].container?).find(|&outer| hides(&chain.links[outer]))?;
    let clipper =
        Some(&chain.links[outer]).filter(|clipper| !["html", "body"].contains(&clipper.tag.as_str()))?;
    let hiding = clipper.declaration("overflow-y").or(clipper.declaration("overflow-x"))?;
    let why = format!("{} hangs out of {}, which hides what does", chain.links[at].name, clipper.name);
    Some(Remedy::new(0.85, Step::change(outer, hiding, "overflow: visible"), why))
}

/// A menu is only as high as the outermost stacking context that holds it and not its cover.
fn raising(chain: &Chain, at: usize) -> Option<Remedy> {
    let victims: Vec<usize> = chain.lineage(0).collect();
    let cover =
        chain.boxes().find(|(other, link)| link.relation == Relation::Own && !victims.contains(other))?.0;
    let shared: Vec<usize> = chain.lineage(cover).collect();
    let level = |outer: &usize| chain.links[*outer].style("z-index").parse::<i32>().ok();
    let is_context = |outer: &usize| {
        let link = &chain.links[*outer];
        level(outer).is_some()
            || link.style("transform") != "none"
            || link.style("opacity") != "1"
            || link.style("position") == "sticky"
    };
    let own = || chain.lineage(at).filter(|outer| !shared.contains(outer));
    let context = own().filter(is_context).last().or(own().next()).filter(|_| victims.contains(&at))?;
    let above = shared
        .iter()
        .filter(|outer| !victims.contains(outer))
        .filter_map(level)
        .next_back()
        .unwrap_or(0)
        .saturating_add(1);
    let (holder, name) = (&chain.links[context], &chain.links[at].name);
    let why = match context == at {
        true => format!("{name} is lower in the stack than {}", chain.links[cover].name),
        false => format!(
            "{} is a stacking context, so {name} cannot rise above {}",
            holder.name, chain.links[cover].name
        ),
    };
    let placed = if holder.style("position") == "static" { "; position: relative" } else { "" };
    // A badge that is let lie on the text it covered would only trade places with it.
    chain.links[at]
        .has_controls
        .then(|| Remedy::new(0.9, Step::add(chain, context, format!("z-index: {above}{placed}")), why))
}

/// An offset that was meant to count from the parent.
fn anchoring(chain: &Chain, at: usize) -> Option<Remedy> {
    let (link, parent) = (&chain.links[at], chain.holder(at)?);
    let why = format!(
        "{} is not positioned, so the offsets of {} count from something further out",
        chain.links[parent].name, link.name
    );
    let is_astray = link.style("position") == "absolute"
        && link.container != Some(parent)
        && chain.links[parent].tag != "body";
    is_astray.then(|| Remedy::new(1.3, Step::add(chain, parent, "position: relative"), why))
}

/// Padding that keeps the content clear of a bar or a badge.
fn room_for(chain: &Chain, at: usize) -> Vec<Remedy> {
    let (cover, mut remedies) = (&chain.links[at], Vec::new());
    let is_covered = |(other, link): &(usize, &Link)| {
        link.relation == Relation::Own && chain.lineage(*other).all(|outer| outer != at)
    };
    let Some((covered, text)) = chain.boxes().find(is_covered) else { return remedies };
    let why = |holder: usize| {
        format!("{} is out of the flow, and {} leaves no room for it", cover.name, chain.links[holder].name)
    };
    if cover.bounds.width >= cover.room.width * BAR_SHARE {
        let side = if cover.bounds.center().1 < cover.room.center().1 { "top" } else { "bottom" };
        let height = (cover.bounds.height / 4.0).ceil() * 4.0;
        let is_around = |&outer: &usize| {
            chain.links[outer].tag != "html"
                && (cover.container.is_none()
                    || chain.lineage(outer).any(|above| Some(above) == cover.container))
        };
        let around: Vec<usize> = chain.lineage(covered).filter(is_around).collect();
        let mut offsets = Vec::new();
        for property in ["padding", "margin"].map(|property| format!("{property}-{side}")) {
            // An offset that was meant to clear it, and no longer does.
            let is_meant = |&&outer: &&usize| {
                (height / 3.0..height).contains(&chain.links[outer].px(&property))
                    && chain.links[outer].px(&property) > MAX_GUTTER_PX
            };
            if let Some(&outer) = around.iter().rfind(is_meant) {
                remedies.push(Remedy::new(
                    1.0,
                    Step::add(chain, outer, format!("{property}: {height}px")),
                    why(outer),
                ));
                let gutter = chain.links[outer].px(&property.replace(side, "left"));
                offsets.push(Step::add(chain, outer, format!("{property}: {gutter}px")));
            }
        }
        if let Some(&outer) = around.last() {
            remedies.push(Remedy::new(
                1.5,
                Step::add(chain, outer, format!("padding-{side}: {height}px")),
                why(outer),
            ));
        }
        if let Some(position) = cover.declaration("position").filter(|one| one.value == "fixed") {
            let why = format!("{} is fixed, so nothing makes room for it", cover.name);
            remedies
                .push(Remedy::new(1.2, Step::change(at, position, "position: sticky"), why).with(offsets));
        }
        return remedies;
    }
    let block =
        if text.style("display") == "inline" { chain.holder(covered).unwrap_or(covered) } else { covered };
    for (holder, cost) in [
        (Some(block), 1.3),
        (cover.container.filter(|outer| chain.lineage(block).any(|above| above == *outer)), 1.7),
    ] {
        let Some((holder, bounds)) = holder.map(|holder| (holder, chain.links[holder].bounds)) else {
            continue;
        };
        let (side, px) = match cover.bounds.center().0 > bounds.center().0 {
            true => ("right", bounds.right() - cover.bounds.x),
            false => ("left", cover.bounds.right() - bounds.x),
        };
        let px = ((px + CLEARANCE_PX / 2.0) / 4.0).ceil() * 4.0;
        if px < bounds.width * BAR_SHARE {
            remedies.push(Remedy::new(
                cost,
                Step::add(chain, holder, format!("padding-{side}: {px}px")),
                why(holder),
            ));
        }
    }
    remedies
}

/// Which of two boxes is in front, and which takes the click.
fn stacking(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    let (name, is_victim, mut remedies) = (&link.name, chain.lineage(0).any(|outer| outer == at), Vec::new());
    if !is_victim
        && !link.has_controls
        && !link.has_words
        && !link.is_opaque
        && chain.kind == Diagnosis::Misplaced
    {
        let why = format!("{name} lies in front, and takes clicks that it has no use for");
        remedies.push(Remedy::new(0.8, Step::add(chain, at, "pointer-events: none"), why));
    }
    if let Some(deaf) = link.declaration("pointer-events").filter(|one| one.value == "none" && is_victim) {
        remedies.push(Remedy::new(
            0.8,
            Step::replace(at, deaf, ""),
            format!("{name} lets every click through"),
        ));
    }
    if let Some(level) = link
        .declaration("z-index")
        .filter(|one| one.value != "auto" && one.value.starts_with('-') == is_victim)
    {
        let why = format!(
            "the z-index of {name} puts it {}",
            if is_victim { "behind its own parent" } else { "in front" }
        );
        remedies.push(Remedy::new(1.9, Step::replace(at, level, ""), why));
    }
    let is_beside_cover = |other: &Link| {
        other.parent == link.parent && other.floats() && !other.has_words && !other.has_controls
    };
    if is_victim && !link.floats() && chain.links.iter().any(is_beside_cover) {
        let why = format!("{name} is not positioned, so a box beside it that is lies in front of it");
        remedies.push(Remedy::new(1.1, Step::add(chain, at, "position: relative; z-index: 1"), why));
    }
    remedies
}
