//! A background for a bar that the page shows through.

use pageglass_model::color::Rgb;

use super::chain::Chain;
use super::remedy::{Remedy, Step};

/// What it seems to have before anything scrolls: that of the nearest box around it.
pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let Some(bar) = chain.links.first() else { return Vec::new() };
    let backdrop = chain.lineage(0).skip(1).map(|at| &chain.links[at]).find(|link| link.is_opaque);
    let written =
        backdrop.and_then(|link| link.declaration("background-color")).map(|one| one.value.as_str());
    let token = written.filter(|value| value.starts_with("var("));
    let plain =
        backdrop.and_then(|link| Rgb::parse(link.style("background-color"))).map(|rgb| rgb.to_string());
    let color = token.or(plain.as_deref()).unwrap_or("Canvas");
    let why = format!("{} has no background, so what scrolls past shows through it", bar.name);
    let step = Step {
        guilty: bar.declaration("background-color").cloned(),
        ..Step::add(chain, 0, format!("background: {color}"))
    };
    let remedy = Remedy::new(0.5, step, why);
    // One colour would be wrong in the other theme.
    vec![if token.is_none() && backdrop.is_some() && chain.has_dark_mode {
        remedy.only_to_blame()
    } else {
        remedy
    }]
}
