//! An image that has lost its aspect ratio.

use super::chain::{Chain, Shape};
use super::remedy::{Remedy, Step};

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let Some(image) = chain.links.first() else { return Vec::new() };
    let is_set = |property| image.declaration(property).is_some_and(|one| one.value != "auto");
    let (has_width, has_height) =
        (is_set("width"), is_set("height") || is_set("max-height") || is_set("aspect-ratio"));
    let remedy = |cost, set: &str, why: &str| {
        Remedy::new(cost, Step::add(chain, 0, set), format!("{} {why}", image.name))
    };
    let mut remedies = Vec::new();
    if !has_height {
        remedies.push(
            remedy(0.5, "height: auto", "keeps its height attribute while its width changes").restoring(),
        );
        if chain.holder(0).is_some_and(|holder| chain.links[holder].is_flex_row()) {
            remedies
                .push(remedy(0.7, "align-self: start", "is stretched to the height of its row").restoring());
        }
    } else if !has_width {
        remedies.push(
            remedy(0.5, "width: auto", "keeps its width attribute while its height changes").restoring(),
        );
    }
    // A photograph can lose its edges, and a logo cannot.
    let is_logo = [&image.name, chain.datum("src")].iter().any(|name| name.to_lowercase().contains("logo"));
    let fit = if is_logo { "object-fit: contain" } else { "object-fit: cover" };
    remedies.push(remedy(if has_height { 0.8 } else { 3.0 }, fit, "fills a box of another shape"));
    remedies
}
