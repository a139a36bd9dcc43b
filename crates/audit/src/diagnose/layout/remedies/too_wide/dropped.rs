//! A row whose items, with the room around each, come to a little more than its line.

use super::super::chain::Chain;
use super::super::remedy::{Remedy, Step};
use super::super::widths;

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let (Some(item), Some(at)) = (chain.links.first(), chain.holder(0)) else { return Vec::new() };
    let (row, mut remedies) = (&chain.links[at], Vec::new());
    let why = |what: &str| {
        format!("with {what}, the {} items of {} do not fit in one line", row.items.len(), row.name)
    };
    // With none of it, the items would touch.
    let shares = [(0.5, 1.6), (0.25, 2.2)];
    if let Some(gap) = row.declaration("column-gap").filter(|_| row.px("column-gap") > 0.0) {
        let set = format!("column-gap: {}px", (row.px("column-gap") / 2.0).floor());
        remedies.push(Remedy::new(1.6, Step::change(at, gap, set), why("their gaps")));
    }
    for property in ["margin", "padding"] {
        let sides = ["left", "right"].map(|side| format!("{property}-{side}"));
        let spaced: Vec<&String> = sides.iter().filter(|side| item.px(side) > 0.0).collect();
        let Some(declared) = spaced.iter().find_map(|side| item.declaration(side)) else { continue };
        for (share, cost) in shares {
            let set: Vec<String> =
                spaced.iter().map(|side| format!("{side}: {}px", (item.px(side) * share).floor())).collect();
            remedies.push(Remedy::new(
                cost,
                Step::change(0, declared, set.join("; ")),
                why(&format!("their {property}")),
            ));
        }
    }
    if let Some(width) = item.declaration("width").filter(|width| widths::is_rigid(width)) {
        let why = why(&format!("a width of {} each", width.value));
        remedies.push(Remedy::new(2.6, Step::change(0, width, "width: 0"), why).only_to_blame());
    }
    remedies
}
