//! Fixes that each hold alone are tried all at once, as `pageglass fix` applies them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::artifact::{Element, Handle};
use pageglass_model::text::shorten;
use pageglass_page::experiment::Edit;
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
    outcomes: &mut Vec<Outcome>,
    deadline: Instant,
) -> Result<()> {
    if excused(Joint { sampler, live, outcomes }.find_clashes(deadline).await)? != Some(true) {
        let untried = outcomes.iter_mut().filter(|outcome| outcome.fix.is_ok() && outcome.clash.is_none());
        untried.skip(1).for_each(|outcome| outcome.clash = Some(UNTRIED.into()));
    }
    Ok(())
}

struct Joint<'a> {
    sampler: &'a Sampler<'a>,
    live: &'a [LiveFinding],
    outcomes: &'a mut Vec<Outcome>,
}

struct Failure {
    reason: String,
    /// The finding that is still there, unless the reason is a new one.
    left: Option<usize>,
}

impl Joint<'_> {
    /// Returns whether there was time.
    async fn find_clashes(&mut self, deadline: Instant) -> Result<bool> {
        let is_offered = |at: &usize| self.outcomes[*at].fix.is_ok() && self.outcomes[*at].clash.is_none();
        let mut kept: Vec<usize> = (0..self.outcomes.len()).filter(is_offered).collect();
        // Colours move nothing, and were tried with each other.
        let leads = kept.iter().map(|&at| &self.live[self.outcomes[at].findings[0]]);
        let moving: Vec<_> = leads.filter(|lead| lead.diagnosis() != Some(Diagnosis::Contrast)).collect();
        let mut widths: BTreeSet<u32> =
            self.sampler.plan.viewports.iter().map(|viewport| viewport.width).collect();
        for lead in &moving {
            widths.extend((widths.len() < MAX_WIDTHS).then_some(lead.viewport.width));
        }
        for width in widths.into_iter().rev().filter(|_| !moving.is_empty()) {
            while kept.len() > 1 {
                if Instant::now() >= deadline {
                    return Ok(false);
                }
                let Some(failure) = self.failure(&kept, width).await? else { break };
                if !self.parts_with_a_straggler(&failure, width).await? {
                    let (place, reason) = self.first_to_clash(&kept, failure.reason, width).await?;
                    self.outcomes[kept.remove(place)].clash =
                        Some(format!("with the page's other fixes, {reason}"));
                }
            }
        }
        Ok(true)
    }

    /// The shortest run of them that fails ends with one that clashes.
    async fn first_to_clash(
        &self,
        kept: &[usize],
        mut reason: String,
        width: u32,
    ) -> Result<(usize, String)> {
        let (mut holds, mut fails) = (1, kept.len());
        while fails - holds > 1 {
            let middle = holds.midpoint(fails);
            match self.failure(&kept[..middle], width).await? {
                Some(earlier) => (fails, reason) = (middle, earlier.reason),
                None => holds = middle,
            }
        }
        Ok((fails - 1, reason))
    }

    /// A finding that now outlasts its fix even alone, as under a passing highlight, is no fault of the other fixes.
    /// It loses the fix, and the rest of its group keep it.
    async fn parts_with_a_straggler(&mut self, failure: &Failure, width: u32) -> Result<bool> {
        let Some(left) = failure.left else { return Ok(false) };
        let has_others = |outcome: &Outcome| outcome.findings.contains(&left) && outcome.findings.len() > 1;
        let Some(own) = self.outcomes.iter().position(has_others) else { return Ok(false) };
        if self.failure(&[own], width).await?.is_none_or(|alone| alone.left != Some(left)) {
            return Ok(false);
        }
        self.outcomes[own].findings.retain(|&index| index != left);
        let (blame, fix) =
            (self.outcomes[own].blame.clone(), Err(format!("with the fix for its like, {}", failure.reason)));
        self.outcomes.push(Outcome { findings: vec![left], blame, fix, clash: None });
        Ok(true)
    }

    async fn failure(&self, chosen: &[usize], width: u32) -> Result<Option<Failure>> {
        let (sampler, live) = (self.sampler, self.live);
        let cleared = || chosen.iter().flat_map(|&at| &self.outcomes[at].findings).copied();
        let rules = measure::guards(
            sampler,
            width,
            &Vec::from_iter(cleared().map(|index| live[index].hit.rule.name)),
        );
        // In one call for each document, which then works out its styles once.
        let mut by_frame = BTreeMap::<u32, (Handle, Vec<Edit>)>::new();
        for Outcome { findings, fix, .. } in chosen.iter().map(|&at| &self.outcomes[at]) {
            let (Some(Element { handle, .. }), Ok(edits)) = (&live[findings[0]].hit.element, fix) else {
                continue;
            };
            by_frame.entry(handle.frame).or_insert((*handle, Vec::new())).1.extend(edits.clone());
        }
        let mut experiments = Vec::new();
        sampler.go_to(width).await?;
        let measured = async {
            for (handle, edits) in by_frame.values() {
                experiments.push(sampler.page.experiment(*handle)?);
                experiments[experiments.len() - 1].apply(edits).await?;
            }
            if let Some(first) = experiments.first() {
                first.settle().await?;
            }
            measure::hits(sampler, &rules, width).await
        };
        let after = measured.await;
        for experiment in &experiments {
            experiment.undo().await?;
        }
        let after = after?;
        let remaining =
            |index: usize| Some((index, after.iter().find(|hit| hit.key() == live[index].hit.key())?));
        if let Some((index, hit)) = cleared().find_map(remaining) {
            let reason =
                format!("at {width} px {} remains: {}", hit.rule.name, shorten(&hit.plain_message(), 120));
            return Ok(Some(Failure { reason, left: Some(index) }));
        }
        let suspected = measure::unrecorded(sampler, &rules, width, after);
        let new = measure::first_new(sampler, width, &suspected).await?;
        Ok(new.map(|new| Failure { reason: measure::brings(width, new), left: None }))
    }
}
