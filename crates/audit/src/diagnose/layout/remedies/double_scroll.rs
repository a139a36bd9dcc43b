//! A pane that takes the whole screen's height, though a bar has some of that.

use super::chain::Chain;
use super::remedy::{Remedy, Step};

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let shortened = |at: usize| {
        let link = &chain.links[at];
        let height = link
            .declaration("height")
            .filter(|one| one.value.starts_with("100") && !one.value.ends_with("px"))?;
        let why = format!("{} is as tall as the screen, but starts {} px down", link.name, chain.excess());
        let set = format!("height: calc({} - {}px)", height.value, chain.excess());
        (link.bounds.y > 0.0).then(|| Remedy::new(0.5, Step::change(at, height, set), why))
    };
    chain.lineage(0).filter_map(shortened).collect()
}
