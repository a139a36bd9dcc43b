//! Fixes that each hold alone are tried all at once, as `pageglass fix` applies them.

use std::collections::BTreeSet;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_rules::{Diagnosis, LiveFinding};

use super::outcome::Outcome;
use super::{excused, measure};
use crate::sampler::Sampler;

const MAX_WIDTHS: usize = 6;
const UNTRIED: &str = "it could not be tried with the page's other fixes in time: raise --timeout";

/// Gives a `clash` to each fix that does not hold with those before it.
pub async fn check(
    sampler: &Sampler<'_>,
    live: &[LiveFinding],
    outcomes: &mut [Outcome],
    deadline: Instant,
) -> Result<()> {
    if excused(find_clashes(sampler, live, outcomes, deadline).await)? != Some(true) {
        let untried = outcomes.iter_mut().filter(|outcome| outcome.fix.is_ok() && outcome.clash.is_none());
        untried.skip(1).for_each(|outcome| outcome.clash = Some(UNTRIED.into()));
    }
    Ok(())
}

/// Returns whether there was time.
async fn find_clashes(
    sampler: &Sampler<'_>,
    live: &[LiveFinding],
    outcomes: &mut [Outcome],
    deadline: Instant,
) -> Result<bool> {
    let mut kept: Vec<usize> =
        (0..outcomes.len()).filter(|&at| outcomes[at].fix.is_ok() && outcomes[at].clash.is_none()).collect();
    let lead = |outcome: &Outcome| &live[outcome.findings[0]];
    // Colours move nothing, and were tried with each other.
    let moving = || {
        kept.iter()
            .map(|&at| lead(&outcomes[at]))
            .filter(|lead| lead.diagnosis() != Some(Diagnosis::Contrast))
    };
    if kept.len() < 2 || moving().next().is_none() {
        return Ok(true);
    }
    let mut widths: BTreeSet<u32> = sampler.plan.viewports.iter().map(|viewport| viewport.width).collect();
    for lead in moving() {
        widths.extend((widths.len() < MAX_WIDTHS).then_some(lead.viewport.width));
    }
    for width in widths.into_iter().rev() {
        loop {
            if Instant::now() >= deadline {
                return Ok(false);
            }
            let Some(mut reason) = failure(sampler, live, outcomes, &kept, width).await? else { break };
            // The shortest run of them that fails ends with one that clashes.
            let (mut holds, mut fails) = (0, kept.len());
            while fails - holds > 1 {
                let middle = holds.midpoint(fails);
                match failure(sampler, live, outcomes, &kept[..middle], width).await? {
                    Some(earlier) => (fails, reason) = (middle, earlier),
                    None => holds = middle,
                }
            }
            outcomes[kept.remove(fails - 1)].clash = Some(format!("with the page's other fixes, {reason}"));
        }
    }
    Ok(true)
}

async fn failure(
    sampler: &Sampler<'_>,
    live: &[LiveFinding],
    outcomes: &[Outcome],
    chosen: &[usize],
    width: u32,
) -> Result<Option<String>> {
    if chosen.len() < 2 {
        return Ok(None);
    }
    let cleared: Vec<&LiveFinding> =
        chosen.iter().flat_map(|&at| &outcomes[at].findings).map(|&index| &live[index]).collect();
    let rules = measure::guards(sampler, width, &Vec::from_iter(cleared.iter().map(|one| one.hit.rule.name)));
    let mut experiments = Vec::new();
    sampler.go_to(width).await?;
    let measured = async {
        for Outcome { findings, fix, .. } in chosen.iter().map(|&at| &outcomes[at]) {
            let (Some(element), Ok(edits)) = (&live[findings[0]].hit.element, fix) else { continue };
            experiments.push(sampler.page.experiment(element.handle)?);
            experiments[experiments.len() - 1].apply(edits).await?;
        }
        experiments[0].settle().await?;
        measure::hits(sampler, &rules, width).await
    };
    let after = measured.await;
    for experiment in &experiments {
        experiment.undo().await?;
    }
    let after = after?;
    match after.iter().find(|hit| cleared.iter().any(|one| one.hit.key() == hit.key())) {
        Some(left) => Ok(Some(format!("{} remains at {width} px", left.rule.name))),
        None => {
            let suspected = measure::unrecorded(sampler, &rules, width, after);
            Ok(measure::first_new(sampler, width, &suspected).await?.map(|new| measure::brings(width, new)))
        }
    }
}
