//! The order of a bar and of what scrolls past it.

use pageglass_page::experiment::Relation;

use super::chain::Chain;
use super::remedy::{Remedy, Step};

/// A bar with no more than this has not been given a place among the page's layers.
const TOKEN_LEVEL: i64 = 1;

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let Some(bar) = chain.link_named_by("bar") else { return Vec::new() };
    let level = |name: &str| chain.hit.data.get(name).and_then(|level| level.as_i64());
    let (own, of_bar) = (level("z_index").unwrap_or(0), level("bar_z_index").unwrap_or(0));
    let (name, bar_name) = (&chain.links[0].name, &chain.links[bar].name);
    let placed = if chain.links[bar].style("position") == "static" { "; position: relative" } else { "" };
    let why = match level("bar_z_index") {
        None => format!("{bar_name} has no z-index, so {name} is painted after it"),
        Some(_) => format!("the z-index of {bar_name} is not above that of {name}"),
    };
    // Raising a bar that has its place could put it over dialogs that are closed now.
    let cost = if of_bar <= TOKEN_LEVEL { 0.4 } else { 1.6 };
    let raised = Step::add(chain, bar, format!("z-index: {}{placed}", own.saturating_add(1)));
    let mut remedies = vec![Remedy::new(cost, raised, why)];

    let around_bar: Vec<usize> = chain.lineage(bar).collect();
    let is_passer = |at: &usize| {
        chain.links[*at].relation == Relation::Own
            && chain.lineage(*at).all(|outer| outer != bar)
            && !around_bar.contains(at)
    };
    let passers: Vec<usize> = (0..chain.links.len()).filter(is_passer).collect();
    let why = format!("the z-index of {name} is not below that of {bar_name}");
    let lowered = |&at: &usize| {
        Some(Step::change(at, chain.links[at].declaration("z-index")?, format!("z-index: {}", of_bar - 1)))
    };
    let mut steps = passers.iter().filter_map(lowered).filter(|_| of_bar > TOKEN_LEVEL);
    let is_one_level =
        passers.iter().all(|&at| chain.links[at].style("z-index") == chain.links[0].style("z-index"));
    if let Some(first) = steps.next() {
        // Layers that end on one level would lose their order among themselves.
        remedies.push(Remedy::new(if is_one_level { 0.6 } else { 2.0 }, first, &why).with(steps));
    }
    let holds_all = |&outer: &usize| passers.iter().all(|&at| chain.lineage(at).any(|above| above == outer));
    let holder = chain.lineage(0).skip(1).find(holds_all).filter(|outer| !around_bar.contains(outer));
    remedies.extend(holder.map(|outer| {
        let why = format!(
            "{} is no stacking context, so the z-index of {name} competes with that of {bar_name}",
            chain.links[outer].name
        );
        Remedy::new(0.9, Step::add(chain, outer, "isolation: isolate"), why)
    }));
    remedies
}
