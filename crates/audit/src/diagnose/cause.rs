//! Switches declarations off, one at a time, until the finding goes.

use std::collections::HashSet;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_page::experiment::{Origin, Suspect};
use pageglass_rules::{Diagnosis, Hit};

use super::{drawn, remedies, suspicion};
use crate::diagnose::investigation::Investigation;
use crate::sampler::Sampler;

const MAX_TRIALS: usize = 24;
/// After a declaration that clears the finding but breaks something else, a cleaner one is sought this much longer.
const TRIALS_FOR_A_CLEANER_ONE: usize = 3;

pub struct Culprit {
    pub suspect: Suspect,
    pub origin: Origin,
    /// The values that apply without it.
    pub fallback: Vec<String>,
}

pub struct CauseSearch {
    /// None where no declaration is to blame, as when one is missing.
    pub culprit: Option<Culprit>,
    /// The peers that went with it.
    pub cleared_too: Vec<usize>,
}

/// None if the finding is not there to experiment on, as on a page that has changed since.
pub async fn find(
    sampler: &Sampler<'_>,
    case: &Investigation<'_>,
    deadline: Instant,
) -> Result<Option<CauseSearch>> {
    let (experiment, rules) = (&case.experiment, case.own_rule());
    if case.kind == Diagnosis::Contrast {
        experiment.focus_on_text(Some(":not(*)"), &case.group_handles()).await?;
    }
    let before = case.hits_now(sampler, &rules, case.width).await?;
    if !before.iter().any(|hit| case.is(hit)) {
        return Ok(None);
    }
    if case.kind == Diagnosis::NotAsDrawn {
        return drawn::inquire(case).await.map(Some);
    }
    let known: HashSet<_> = before.iter().map(Hit::key).collect();
    let involved: Vec<_> = case.hit.elements().map(|element| element.handle).collect();
    let inherited_only = matches!(case.kind, Diagnosis::Contrast | Diagnosis::TextSize);
    let suspects = experiment.suspects(&involved, &suspicion::groups(case.kind), inherited_only).await?;

    let (mut best, mut trials_left) = (None::<(u8, Suspect, Vec<String>, Vec<usize>)>, MAX_TRIALS);
    for suspect in suspicion::ranked(suspects, case.kind, &case.finding) {
        if trials_left == 0 || Instant::now() >= deadline {
            break;
        }
        let Some(fallback) = neutralise(case, &suspect).await? else {
            experiment.undo().await?;
            continue;
        };
        trials_left -= 1;
        let after = case.hits_now(sampler, &rules, case.width).await?;
        let is_shown = case.kind == Diagnosis::Breakpoint || experiment.subject_is_shown().await?;
        experiment.undo().await?;
        let breaks_more = after.iter().any(|hit| !known.contains(&hit.key()));
        let merit = match after.iter().find(|hit| case.is(hit)) {
            _ if !is_shown => continue,
            None => 3 - u8::from(breaks_more),
            // Two declarations may share the blame. The larger share is named.
            Some(left) if !breaks_more && left.excess() < case.hit.excess() * 0.4 => 1,
            Some(_) => continue,
        };
        if best.as_ref().is_none_or(|(best, ..)| merit > *best) {
            let is_in = |hits: &[Hit], subject: &str| hits.iter().any(|hit| hit.subject == subject);
            let cleared = case
                .peers
                .iter()
                .filter(|peer| is_in(&before, &peer.subject) && !is_in(&after, &peer.subject));
            best = Some((merit, suspect, fallback, cleared.map(|peer| peer.index).collect()));
            trials_left = match merit {
                3 => 0,
                2 => trials_left.min(TRIALS_FOR_A_CLEANER_ONE),
                _ => trials_left,
            };
        }
    }
    let Some((_, suspect, fallback, cleared_too)) = best else {
        return Ok(Some(CauseSearch { culprit: None, cleared_too: Vec::new() }));
    };
    // The trial's measurements are stale, and naming the element needs fresh ones.
    sampler.page.frames().scan().await?;
    let origin = experiment.origin(&suspect).await?;
    Ok(Some(CauseSearch { culprit: Some(Culprit { suspect, origin, fallback }), cleared_too }))
}

/// Takes a suspect's effect away. Returns the values that apply without it, or none if it had no effect.
async fn neutralise(case: &Investigation<'_>, suspect: &Suspect) -> Result<Option<Vec<String>>> {
    let fallback = case.experiment.switch_off(suspect).await?;
    if let Some(changes) = remedies::harmless_value(case, suspect).filter(|_| fallback.is_some()) {
        case.experiment.undo().await?;
        case.experiment.edit(suspect, &changes).await?;
    }
    Ok(fallback)
}
