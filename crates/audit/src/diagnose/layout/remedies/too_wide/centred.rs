//! Alignment that puts the start of what does not fit where no scrolling reaches.

use super::super::chain::{Chain, Shape};
use super::super::remedy::{Remedy, Step};

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let is_upright = chain.side() == "top";
    let safe = |at: usize| {
        let link = &chain.links[at];
        let start = if link.style("direction") == "rtl" { "right" } else { "left" };
        let is_flex = link.style("display").contains("flex");
        let properties: &[&str] = match () {
            () if (!is_upright && chain.side() != start) || !(is_flex || link.is_grid()) => &[],
            () if link.is_grid() && is_upright => &["align-content", "align-items"],
            () if link.is_grid() || link.is_flex_row() != is_upright => &["justify-content"],
            () => &["align-items"],
        };
        // Where nothing scrolls sideways, the end would be lost in place of the start.
        let is_strip = !is_upright && link.is_flex_row();
        let cost =
            if !is_strip || chain.lineage(at).any(|outer| chain.links[outer].scrolls()) { 0.5 } else { 2.5 };
        properties.iter().filter_map(move |property| {
            let declared = link.declaration(property)?;
            let value = ["center", "flex-end", "end"].into_iter().find(|value| *value == link.style(property))?;
            let why = format!(
                "{} aligns what does not fit in it to the {value}, which puts the start where no scrolling reaches",
                link.name
            );
            // A box that may not grow is the likelier fault, unless it is a pane.
            let is_pane = ["auto", "scroll"].contains(&link.style("overflow-y"));
            let cost = if is_upright && !is_pane { cost + 2.2 } else { cost };
            Some(Remedy::new(cost, Step::change(at, declared, format!("{property}: safe {value}")), why))
        })
    };
    chain.lineage(0).flat_map(safe).collect()
}
