//! Findings of the keyboard walk or of zoom that are only what a layout fault looks like to another rule.

use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::{Capture, CaptureKey};
use pageglass_rules::{LiveFinding, Selection, Trait};

use super::Stage;
use super::outcome::Outcome;
use crate::sampler::Sampler;

/// Each can take a walk through the whole page.
const MAX_TRIALS: usize = 4;

/// Adds to each outcome those that its fix clears too.
pub async fn join(
    sampler: &Sampler<'_>,
    live: &[LiveFinding],
    outcomes: &mut [Outcome],
    deadline: Instant,
) -> Result<()> {
    let mut left: Vec<usize> =
        (0..live.len()).filter(|&index| live[index].hit.rule.has(Trait::FollowsLayout)).collect();
    let mut trials = 0;
    for outcome in
        outcomes.iter_mut().filter(|outcome| Stage::of(&live[outcome.findings[0]]) == Some(Stage::Layout))
    {
        let (Ok(edits), Some(element)) = (&outcome.fix, &live[outcome.findings[0]].hit.element) else {
            continue;
        };
        let own: Vec<&LiveFinding> = outcome.findings.iter().map(|&index| &live[index]).collect();
        let is_near = |index: &usize| {
            let (one, width) = (&live[*index], live[*index].viewport.width);
            let is_alike = |fault: &&LiveFinding| {
                fault.hit.elements().any(|its| one.hit.elements().any(|other| other.shape == its.shape))
            };
            own.iter().any(|fault| fault.finding.widths.contains(width)) && own.iter().any(is_alike)
        };
        let mut tried = Vec::new();
        while let Some(first) = left.iter().copied().filter(is_near).find(|index| !tried.contains(index)) {
            trials += 1;
            if trials > MAX_TRIALS || Instant::now() >= deadline {
                return Ok(());
            }
            let (rule, experiment) = (live[first].hit.rule, sampler.page.experiment(element.handle)?);
            let alike: Vec<usize> =
                left.iter().copied().filter(|&index| live[index].hit.rule.name == rule.name).collect();
            let mut stayed = Vec::new();
            let measured = async {
                experiment.apply(edits).await?;
                let at_viewports =
                    sampler.plan.viewports.iter().filter(|at| live[first].finding.widths.contains(at.width));
                let mut viewports: Vec<_> =
                    [live[first].viewport].into_iter().chain(at_viewports.copied()).collect();
                viewports.dedup();
                for &viewport in &viewports {
                    sampler.page.emulator().resize(viewport).await?;
                    let mut capture = Capture::new(CaptureKey { viewport, ..sampler.key.clone() });
                    sampler.page.gatherer().gather(rule.needs, &sampler.plan.settings, &mut capture).await?;
                    let hits = sampler.hits(&Selection::of(|other| other.name == rule.name), &capture);
                    let is_whole =
                        rule.needs.iter().all(|&need| capture.has(need) && capture.gap(need).is_none());
                    stayed.extend(alike.iter().filter(|&&index| {
                        !is_whole || hits.iter().any(|hit| hit.key() == live[index].hit.key())
                    }));
                }
                Ok(())
            };
            let measured: Result<()> = measured.await;
            measured.and(experiment.undo().await)?;
            // Only those were looked for wherever they hold.
            let goes = |index: &mut usize| {
                alike.contains(index)
                    && !stayed.contains(index)
                    && live[*index].finding.widths == live[first].finding.widths
            };
            outcome.findings.extend(left.extract_if(.., goes));
            tried.extend(alike);
        }
    }
    Ok(())
}
