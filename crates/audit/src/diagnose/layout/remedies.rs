//! What an engineer would try for a fault, given how its box got its size and place. Each remedy has a cost, lower for
//! the likelier cause and the more usual fix. Only an experiment convicts.

mod behind_bar;
mod breakpoints;
mod broken_words;
mod chain;
mod clear_bar;
mod distorted;
mod double_scroll;
mod drawn;
mod grid;
mod long_text;
mod over_bar;
mod placement;
mod remedy;
mod sites;
mod sizes;
mod spacing;
mod squashed;
mod tight_text;
mod too_tall;
mod too_wide;
mod trapped;
mod unstuck;
mod widths;

pub use chain::{Chain, boundaries_of};
use pageglass_rules::Diagnosis;
pub use remedy::{Licence, Remedy};

pub fn propose(chain: &Chain) -> Vec<Remedy> {
    let dearer =
        |remedies: Vec<Remedy>, by: f64| remedies.into_iter().map(|remedy| remedy.dearer(by)).collect();
    let (wide, tall) = (|| too_wide::propose(chain), || too_tall::propose(chain));
    let (spacing, placement) = (|| spacing::propose(chain), || placement::propose(chain));
    let lists: Vec<Vec<Remedy>> = match chain.kind {
        Diagnosis::TooWide => vec![trapped::parked(chain), wide(), spacing(), placement()],
        // A narrow box makes its text wrap, and so grow.
        Diagnosis::TooTall => {
            vec![tall(), too_wide::centred(chain), spacing(), placement(), dearer(wide(), 2.0)]
        }
        Diagnosis::Misplaced | Diagnosis::Overlap => {
            vec![tall(), spacing(), placement(), dearer(wide(), 0.2)]
        }
        Diagnosis::Wrapped => vec![spacing(), too_wide::dropped(chain)],
        Diagnosis::Trapped => vec![trapped::propose(chain)],
        Diagnosis::Squashed => vec![squashed::propose(chain)],
        Diagnosis::BrokenWords => vec![broken_words::propose(chain)],
        Diagnosis::TightText => vec![tight_text::propose(chain)],
        Diagnosis::Unstuck => vec![unstuck::propose(chain)],
        Diagnosis::BehindBar => vec![behind_bar::propose(chain)],
        Diagnosis::OverBar => vec![over_bar::propose(chain)],
        Diagnosis::ClearBar => vec![clear_bar::propose(chain)],
        Diagnosis::DoubleScroll => vec![double_scroll::propose(chain)],
        Diagnosis::Distorted => vec![distorted::propose(chain)],
        Diagnosis::Breakpoint => vec![breakpoints::propose(chain)],
        Diagnosis::TextSize => vec![sizes::for_text(chain)],
        Diagnosis::TargetSize => vec![sizes::for_target(chain)],
        Diagnosis::NotAsDrawn => vec![drawn::propose(chain)],
        Diagnosis::Contrast => Vec::new(),
    };
    let mut remedies: Vec<Remedy> =
        lists.into_iter().flatten().filter_map(|remedy| remedy.weighed(chain)).collect();
    remedies.sort_by(|one, other| one.cost.total_cmp(&other.cost));
    // Several boxes may lead to one rule.
    let mut known = std::collections::HashSet::new();
    remedies.retain(|remedy| known.insert(remedy.fingerprint(chain)));
    remedies
}
