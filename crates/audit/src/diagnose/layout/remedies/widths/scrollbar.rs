//! A size in `vw`, which counts the room that a classic scrollbar takes.

use pageglass_page::experiment::{Declared, Edit, Relation};

use crate::diagnose::layout::remedies::chain::{Chain, SLACK_PX};
use crate::diagnose::layout::remedies::remedy::{Remedy, Step};
use crate::diagnose::layout::remedies::sites::{self, Place};

/// The likeliest first.
const SIZES: [&str; 11] = [
    "width",
    "inline-size",
    "min-width",
    "min-inline-size",
    "flex-basis",
    "grid-template-columns",
    "grid-auto-columns",
    "margin-right",
    "margin-left",
    "margin-inline-end",
    "right",
];
/// Nothing sticks out of the page as it is measured, so every remedy is doubted by more than this.
const HEAD_START: f64 = 1.0;

/// The browser gives `calc(100% - 80px)` back as `calc(-80px + 100%)`.
fn as_written(value: &str) -> Option<String> {
    let (less, whole) = value.strip_prefix("calc(-")?.strip_suffix(')')?.split_once(" + ")?;
    (!less.contains([' ', '('])).then(|| format!("calc({whole} - {less})"))
}

pub fn propose(chain: &Chain, at: usize) -> Vec<Remedy> {
    let link = &chain.links[at];
    let is_in_vw = |one: &&Declared| {
        one.suspect.value.contains("vw") || (one.suspect.value.contains("var(") && one.name.contains("width"))
    };
    let mut sizes = SIZES.iter().flat_map(|name| link.declared.iter().filter(move |one| one.name == *name));
    let Some(Declared { suspect, name, is_on_pseudo }) =
        sizes.find(is_in_vw).filter(|_| link.relation != Relation::Neighbour)
    else {
        return Vec::new();
    };
    let (property, value) = (&suspect.property, &suspect.value);
    let why =
        format!("{} has a {property} of {value}, and vw counts the room that the scrollbar takes", link.name);
    let mut remedies = Vec::new();
    // A share of a narrower parent would undo a band that is meant to bleed out of it.
    let is_as_wide = |width: f64| (width - chain.page_width).abs() <= SLACK_PX;
    if is_as_wide(if *is_on_pseudo { link.bounds.width } else { link.room.width })
        && !name.starts_with("margin")
    {
        let share =
            ["dvw", "svw", "lvw", "vw"].iter().fold(value.clone(), |all, unit| all.replace(unit, "%"));
        let share = if value.contains("var(") && !value.contains("vw") { "100%".into() } else { share };
        let share = as_written(&share).unwrap_or(share);
        remedies.push(Remedy::new(0.2, Step::change(at, suspect, format!("{property}: {share}")), &why));
    }
    // Unlike hidden, clip makes no scroller, so what is sticky stays so.
    let around = chain.lineage(at).skip(usize::from(!is_on_pseudo));
    let spanning = around.filter(|&outer| chain.links[outer].tag != "html");
    let spanning = spanning
        .filter(|&outer| is_as_wide(chain.links[outer].bounds.width) || chain.links[outer].tag == "body");
    for (turn, outer) in (0..).zip(spanning) {
        let Some(Place { suspect: site, selector, overrides }) =
            sites::for_missing(chain, outer, "overflow-x").into_iter().next()
        else {
            continue;
        };
        let edit = Edit { selector, overrides, ..Edit::setting(&site, "overflow-x: clip") };
        let why = format!("{why}: {} can clip what that adds", chain.links[outer].name);
        let remedy = Remedy::new(1.0 + 0.1 * f64::from(turn), Step::change(at, suspect, ""), why);
        remedies.push(remedy.made_by(vec![edit]).clipping());
    }
    remedies.into_iter().map(|remedy| remedy.dearer(-HEAD_START)).collect()
}
