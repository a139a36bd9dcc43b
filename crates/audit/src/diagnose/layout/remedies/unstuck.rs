//! Sticky boxes that do not stick.

use super::chain::{Chain, SLACK_PX, Shape};
use super::remedy::{Remedy, Step};
use super::trapped::scrolls_a_table;

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let Some(holder) = chain.link_named_by("container") else { return Vec::new() };
    let (name, outer) = (&chain.links[0].name, &chain.links[holder].name);
    match chain.datum("reason") {
        "scroll_container" => out_of_containers(chain, holder),
        "no_inset" => {
            let why = format!("{name} has no offset at which to stick");
            vec![Remedy::new(0.5, Step::add(chain, 0, "top: 0"), why)]
        }
        "stretched" => {
            let why = format!("{name} is stretched to the height of {outer}, so it has nowhere to move");
            let full = chain.links[0].declaration("height").filter(|one| one.value == "100%");
            let unstretched = Remedy::new(0.5, Step::add(chain, 0, "align-self: start"), &why);
            vec![unstretched.with(full.map(|height| Step::replace(0, height, ""))).restoring()]
        }
        "short_parent" => {
            let why =
                format!("the height of {outer} ends before its content does, and {name} cannot leave it");
            let height = chain.links[holder].declaration("height");
            let floor =
                |value: &str| format!("min-height: {}", if value == "100%" { "100vh" } else { value });
            Vec::from_iter(
                height.map(|one| {
                    Remedy::new(0.5, Step::replace(holder, one, floor(&one.value)), why).restoring()
                }),
            )
        }
        _ => with_room(chain, holder),
    }
}

/// `clip` cuts off as `hidden` does, and makes no scroll container.
fn out_of_containers(chain: &Chain, nearest: usize) -> Vec<Remedy> {
    let step = |at: usize| {
        let link = &chain.links[at];
        let is_guilty =
            |property| link.declaration(property).filter(|one| !["visible", "clip"].contains(&&*one.value));
        let (x, y) = (is_guilty("overflow-x"), is_guilty("overflow-y"));
        let guilty = x.or(y)?;
        let property = if x.and(y).is_some() { "overflow" } else { &guilty.property };
        let value = if guilty.value.contains("hidden") { "clip" } else { "visible" };
        Some(Step::change(at, guilty, format!("{property}: {value}")))
    };
    let Some(first) = step(nearest) else { return Vec::new() };
    let link = &chain.links[nearest];
    let why = format!(
        "the overflow of {} makes it the scroll container of {}, and it never scrolls down",
        link.name, chain.links[0].name
    );
    let is_idle = |at: &usize| chain.links[*at].spill[1] <= SLACK_PX && chain.links[*at].tag != "html";
    let further = chain.lineage(nearest).skip(1).take_while(is_idle).filter_map(step);
    let alone = Remedy::new(0.5, first, &why);
    // Without its overflow, the box no longer holds its floats and margins in.
    let contained =
        (link.style("display") == "block").then(|| Step::add(chain, nearest, "display: flow-root"));
    let carefully = |remedy: Remedy| {
        // One that sticks to the bottom comes into view.
        if chain.links[0].style("top") == "auto" {
            return remedy.restoring();
        }
        let fallbacks = vec![remedy.clone().dearer(0.4).with(contained.clone()).still()];
        remedy.still().or_else(fallbacks)
    };
    let (alone, all) = (carefully(alone.clone()), carefully(alone.dearer(0.3).with(further)));
    // A table that scrolls sideways keeps its head only if it scrolls down too.
    let capped = Remedy::new(1.5, Step::add(chain, nearest, "max-height: 80vh"), why).restoring();
    if scrolls_a_table(chain, nearest) { vec![alone.only_to_blame(), capped] } else { vec![alone, all] }
}

/// Its parent is no taller than it is.
fn with_room(chain: &Chain, parent: usize) -> Vec<Remedy> {
    let (own, outer) = (&chain.links[0], &chain.links[parent]);
    let why = format!("{} cannot leave {}, which is no taller than it is", own.name, outer.name);
    let is_row = |at: &usize| chain.links[*at].is_grid() || chain.links[*at].is_flex_row();
    let column = chain.lineage(parent).find(|&at| chain.holder(at).as_ref().is_some_and(is_row));
    let stretched = column
        .filter(|&at| chain.links[at].bounds.height <= own.bounds.height * 2.0)
        .map(|at| Remedy::new(0.5, Step::add(chain, at, "align-self: stretch"), &why).restoring());
    let level = Some(own.style("z-index"))
        .filter(|level| *level != "auto")
        .map(|level| format!("; z-index: {level}"));
    let top = own.declaration("top").map_or("0", |top| if top.value == "0px" { "0" } else { &top.value });
    let set = format!("position: sticky; top: {top}{}", level.unwrap_or_default());
    stretched.into_iter().chain([Remedy::new(0.8, Step::add(chain, parent, set), why)]).collect()
}
