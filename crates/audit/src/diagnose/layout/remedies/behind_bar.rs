//! Room for a bar above the place to which a link scrolls.

use super::chain::Chain;
use super::remedy::{Remedy, Step};

const CLEARANCE_PX: f64 = 8.0;

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let is_scroller = |at: &usize| {
        let link = &chain.links[*at];
        link.tag == "html" || chain.datum("scroller").ends_with(&link.selector)
    };
    let (scroller, bar) = (chain.lineage(0).find(is_scroller), chain.link_named_by("bar"));
    // A script that works out its own place takes no notice of styles.
    let Some((scroller, bar)) =
        scroller.zip(bar).filter(|_| !chain.hit.data.contains_key("scrolled_by_script"))
    else {
        return Vec::new();
    };
    let bottom = chain.hit.data.get("bar_bottom").and_then(|px| px.as_f64()).unwrap_or_default();
    let (padding, margin) =
        (chain.links[scroller].px("scroll-padding-top"), chain.links[0].px("scroll-margin-top"));
    let enough = |px: f64| ((px + CLEARANCE_PX) / 4.0).ceil() * 4.0;
    let why = |what: &str| {
        format!(
            "{} ends {bottom} px down the screen, and {what} to keep a link's target below it",
            chain.links[bar].name
        )
    };
    let mut remedies = Vec::new();
    if margin > 0.0 && padding == 0.0 {
        let step = Step::add(
            chain,
            0,
            format!("scroll-margin-top: {}px", enough(bottom.max(margin + chain.excess()))),
        );
        remedies.push(Remedy::new(0.2, step, why("the scroll-margin is too small")));
    }
    let why =
        why(if padding > 0.0 { "the scroll-padding is too small" } else { "nothing tells the browser" });
    // The bar's own token follows it through the breakpoints.
    let token = chain.links[bar].declaration("height").filter(|height| height.value.starts_with("var("));
    let values = token.map(|height| format!("calc({} + {CLEARANCE_PX}px)", height.value)).into_iter();
    let values = values.chain([format!("{}px", enough((bottom - margin).max(padding + chain.excess())))]);
    remedies.extend(values.enumerate().map(|(rank, value)| {
        let step = Step::add(chain, scroller, format!("scroll-padding-top: {value}"));
        Remedy::new(0.5 + 0.1 * rank as f64, step, &why)
    }));
    remedies
}
