//! Content that will not shrink, and the items between it and the edge that will not shrink below it.

mod centred;
mod dropped;

pub use centred::propose as centred;
pub use dropped::propose as dropped;
use pageglass_page::experiment::{Link, Relation};

use super::chain::{Chain, SLACK_PX, Shape};
use super::remedy::{Remedy, Step};
use super::{grid, long_text, sites, widths};

const PANE_SHARE: f64 = 0.6;

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let widest = chain.links.iter().map(|link| link.need).fold(1.0, f64::max);
    let mut remedies = centred(chain);
    for (at, link) in chain.boxes() {
        let is_out = link.overhang() > SLACK_PX
            || link.spill[0] > SLACK_PX
            || link.bounds.right() > chain.page_width + SLACK_PX
            || chain.starves(at);
        let doubt = if link.need > 0.0 { 1.0 - link.need / widest } else { 1.5 * f64::from(!is_out) };
        let mut own = widths::propose(chain, at);
        if link.need > 0.0 || (is_out && link.relation != Relation::Neighbour) {
            own.extend(
                [rows(chain, at), grid::propose(chain, at), long_text::propose(chain, at), blocks(chain, at)]
                    .into_iter()
                    .flatten(),
            );
        }
        for remedy in own {
            // The items around it may have to let go too.
            let around = shrinkers(chain, at, remedy.link() == at && link.overhang() > SLACK_PX);
            remedies.extend((!around.is_empty()).then(|| remedy.clone().with(around).dearer(doubt + 0.5)));
            remedies.push(remedy.dearer(doubt));
        }
        remedies.extend(unshrinking(chain, at).map(|remedy| remedy.dearer(doubt)));
    }
    remedies
}

/// The steps that let each flex or grid item from this box up be narrower than its content, the outermost first.
fn shrinkers(chain: &Chain, link: usize, skips_own: bool) -> Vec<Step> {
    let step = |at: usize| {
        let (item, holder_at) = (&chain.links[at], chain.holder(at)?);
        let holder = &chain.links[holder_at];
        if item.need == 0.0
            || item.floats()
            || !["visible", "clip"].contains(&item.style("overflow-x"))
            || item.px("min-width") > 0.0
        {
            return None;
        }
        match () {
            () if item.tag == "fieldset" && item.style("min-width") != "0px" => {
                Some(Step::add(chain, at, "min-width: 0"))
            }
            () if item.style("min-width") != "auto" => None,
            () if holder.is_grid() => {
                grid::shrinkable(chain, holder_at).or(Some(Step::add(chain, at, "min-width: 0")))
            }
            () if holder.is_flex_row() && item.style("flex-shrink") != "0" => {
                Some(Step::add(chain, at, "min-width: 0"))
            }
            () if holder.style("display").contains("flex") && item.overhang() > SLACK_PX => {
                Some(Step::add(chain, at, "max-width: 100%"))
            }
            () => None,
        }
    };
    let is_own_size = chain.links[link].is_replaced() && skips_own;
    let mut steps: Vec<Step> = chain.lineage(link).skip(usize::from(is_own_size)).filter_map(step).collect();
    steps.reverse();
    steps
}

/// Content that could give way, by scrolling, an ellipsis or a break, in an item that does not let it.
fn unshrinking(chain: &Chain, at: usize) -> Option<Remedy> {
    let link = &chain.links[at];
    let is_innermost = chain.links.iter().all(|other| other.parent != Some(at) || other.need == 0.0);
    let is_soft = link.scrolls()
        || link.style("text-overflow") == "ellipsis" && link.style("overflow-x") != "visible"
        || link.longest_line > 0.0
            && link.style("overflow-wrap") == "break-word"
            && link.style("white-space") == "normal"
        || link.is_replaced()
            && (link.style("max-width").contains('%')
                || !["img", "iframe", "video"].contains(&link.tag.as_str()));
    let mut steps = shrinkers(chain, at, false).into_iter();
    let first = steps.next().filter(|_| link.need > 0.0 && (is_soft || is_innermost))?;
    let inside =
        |other: &(usize, &Link)| other.1.need > 0.0 && chain.lineage(other.0).any(|outer| outer == at);
    let table = chain.boxes().filter(inside).find(|(_, other)| other.tag == "table");
    let content = table
        .map_or(if link.longest_line > 0.0 && link.tag != "pre" { "text" } else { &link.tag }, |_| "table");
    let (item, holder) =
        (&chain.links[first.link], chain.holder(first.link).map(|holder| &chain.links[holder]));
    let why = match holder {
        _ if first.set.starts_with("grid") => {
            format!("a track of {} cannot shrink below its {content}: it needs a minimum of 0", item.name)
        }
        Some(holder) if item.tag != "fieldset" => {
            let kind = if holder.is_grid() { "grid" } else { "flex" };
            format!(
                "{} is a {kind} item that cannot shrink below its {content}: it needs {}",
                item.name, first.set
            )
        }
        _ => format!("{} cannot shrink below its {content}: it needs {}", item.name, first.set),
    };
    // What a pane holds can often give way in a manner that is not known here. A chip's text cannot.
    let is_pane = item.bounds.width >= chain.page_width * PANE_SHARE;
    // A row of controls had better wrap than be squeezed.
    let is_toolbar = item.is_flex_row()
        && item.items.len() > 1
        && !link.scrolls()
        && link.style("text-overflow") != "ellipsis"
        && link.style("flex-grow") == "0";
    let cost = if is_soft {
        0.4
    } else if is_pane {
        0.75
    } else {
        2.4
    } + f64::from(is_toolbar);
    Some(Remedy::new(cost, first, why).with(steps))
}

/// A row of items that do not fit side by side.
fn rows(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    let (name, total) = (
        &link.name,
        link.items.iter().sum::<f64>() + link.px("column-gap") * link.items.len().saturating_sub(1) as f64,
    );
    let is_crowded = total > link.content.width + SLACK_PX
        || link.need >= link.bounds.width - SLACK_PX
        || chain.starves(at);
    let mut remedies = Vec::new();
    if !link.is_flex_row() || link.items.len() < 2 || link.style("flex-wrap") != "nowrap" || !is_crowded {
        return remedies;
    }
    let count = link.items.len();
    let why = |cure: &str| format!("the {count} items of {name} do not fit in one row, and {cure}");
    let is_strip = link.scrolls()
        || link.items.iter().any(|item| *item > link.content.width.min(chain.page_width) + SLACK_PX);
    // The panes of an app fill the screen, and have no second row to go to.
    let is_shell = ["height", "min-height"]
        .iter()
        .any(|name| link.declaration(name).is_some_and(|one| one.value.contains("vh")));
    let wrapping = Step::add(chain, at, "flex-wrap: wrap");
    remedies.push(Remedy::new(
        if is_strip || is_shell { 1.9 } else { 0.9 },
        wrapping,
        why("it may not wrap"),
    ));
    remedies.push(Remedy::new(
        1.7,
        Step::add(chain, at, "flex-direction: column"),
        why("nothing stacks them"),
    ));
    if link.has_controls && count > 2 {
        remedies.push(Remedy::new(3.0, Step::add(chain, at, "overflow-x: auto"), why("it does not scroll")));
    }
    remedies
}

/// A picture, a table or a listing that has a width of its own.
fn blocks(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    let (name, mut remedies) = (&link.name, Vec::new());
    let mut offer = |cost: f64, link: usize, set: &str, why: &str| {
        remedies.push(Remedy::new(cost, Step::add(chain, link, set), why))
    };
    if link.is_replaced()
        && link.declaration("width").is_none_or(|width| !widths::is_rigid(width) || width.is_attribute)
    {
        let why = format!("{name} has a width of its own, and nothing limits it");
        offer(0.8, at, "max-width: 100%", &why);
        if ["img", "video", "canvas", "svg"].contains(&link.tag.as_str()) {
            offer(if link.tag == "img" { 0.85 } else { 0.75 }, at, "max-width: 100%; height: auto", &why);
        }
        offer(1.8, at, "width: 100%", &why);
    }
    let is_listing = link.tag == "pre" || (link.style("white-space") == "pre" && link.longest_line > 0.0);
    if is_listing && !link.scrolls() && link.style("display") != "inline" {
        let why = format!("{name} keeps its lines whole, and does not scroll");
        offer(0.9, at, "overflow-x: auto", &why);
        offer(2.4, at, "white-space: pre-wrap; overflow-wrap: anywhere", &why);
    }
    if link.style("display") == "table" || (is_listing && !link.scrolls()) {
        let why = format!("{name} cannot be narrower than its content, and nothing lets it scroll");
        let is_wrapper = |outer: &usize| {
            chain.links[*outer].items.len() == 1
                && !["body", "main"].contains(&chain.links[*outer].tag.as_str())
        };
        let cuts = |outer: &usize| {
            ["hidden", "clip"].contains(&chain.links[*outer].style("overflow-x"))
                && !["body", "html"].contains(&chain.links[*outer].tag.as_str())
        };
        let around = || chain.lineage(at).skip(1);
        if let Some(wrapper) = around()
            .take(3)
            .find(cuts)
            .or(around().take(1).find(is_wrapper))
            .filter(|&outer| !chain.links[outer].scrolls())
        {
            offer(if is_listing { 1.3 } else { 1.15 }, wrapper, "overflow-x: auto", &why);
        }
        if !is_listing {
            offer(1.7, at, "display: block; overflow-x: auto", &why);
        }
    }
    let is_for_scrolling = |name: &String| {
        ["scroll-snap-type", "scrollbar-", "overscroll-"].iter().any(|stem| name.starts_with(stem))
    };
    let is_scroller_to_be = (link.tag == "table" && link.style("display") == "block")
        || link.sites.iter().any(|site| {
            !sites::is_universal(&site.suspect) && site.suspect.declares.iter().any(is_for_scrolling)
        });
    if is_scroller_to_be
        && link.spill[0] > SLACK_PX
        && !link.scrolls()
        && !["html", "body"].contains(&link.tag.as_str())
    {
        offer(
            0.6,
            at,
            "overflow-x: auto",
            &format!("{name} is narrower than its content, and does not scroll"),
        );
    }
    if link.overhang() > SLACK_PX && !link.is_replaced() && link.style("display") != "table" {
        offer(
            2.5,
            at,
            "max-width: 100%",
            &format!("{name} takes the width of its content, and nothing limits it"),
        );
    }
    remedies
}
