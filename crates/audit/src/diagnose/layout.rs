//! The causes and fixes of boxes that have the wrong size or place.
//!
//! A case reasons from the chain of boxes to some remedies, and tries them where its finding is worst. The best of
//! each case are then proved together, in one pass over the widths, since a resize costs more than a trial.

mod attempt;
mod case;
mod proof;
mod remedies;
mod trial;
mod zone;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::Instant;

use case::{Baselines, Case};
use pageglass_engine::Result;
use pageglass_model::{Scope, Severity, Widths};
use pageglass_rules::LiveFinding;
use proof::Prover;
use zone::Breakpoints;

use super::classes::Vocabularies;
use super::measure::{self, key_of};
use super::outcome::{NO_TIME, Outcome};
use super::{Stage, excused};
use crate::sampler::Sampler;
use crate::sweep;

const MAX_LATE_CAUSES: usize = 20;
const BROKE_OFF: &str = "the page broke off the experiment";
const CLOSES: &str = "what it is in does not outlast a resize, so other widths cannot be checked";

/// The page, and what all cases know of it.
pub struct Scene<'a> {
    pub sampler: &'a Sampler<'a>,
    /// The audit's findings, and after them any that a survey found at widths that were not audited.
    pub live: Cow<'a, [LiveFinding]>,
    /// Where each finding holds, as far as that is known.
    pub ranges: Vec<Widths>,
    pub breakpoints: Breakpoints,
    pub vocabularies: &'a Vocabularies,
}

impl Scene<'_> {
    /// A colour or a size has its own cause, whatever else happens to clear it, and a mere info leaves a width sound.
    pub fn can_share_a_fix(&self, lead: usize, other: usize) -> bool {
        let [lead, other] = [lead, other].map(|index| &self.live[index]);
        let frame = |one: &LiveFinding| one.hit.element.as_ref().map(|element| element.handle.frame);
        Stage::of(lead) == Stage::of(other) && frame(lead) == frame(other)
    }

    /// The other findings that the fix for these could clear.
    pub fn strangers(&self, cleared: &[usize]) -> Vec<usize> {
        (0..self.live.len())
            .filter(|index| !cleared.contains(index) && self.can_share_a_fix(cleared[0], *index))
            .collect()
    }
}

pub struct Search<'a> {
    scene: Scene<'a>,
    audited: usize,
    has_ranges: bool,
    baselines: Baselines,
    open: Vec<Case<'a>>,
    outcomes: Vec<Outcome>,
    /// The findings that have an outcome, or need none.
    settled: HashSet<usize>,
}

impl<'a> Search<'a> {
    pub fn new(sampler: &'a Sampler<'a>, live: &'a [LiveFinding], vocabularies: &'a Vocabularies) -> Self {
        let breakpoints = Breakpoints::of(sampler, vocabularies.screens().collect());
        let range = |one: &LiveFinding| match one.hit.rule.scope() {
            Scope::Sweep => {
                let mut widths = one.finding.widths.clone();
                let masked = one.masked.iter().filter(|(hit, _)| hit.gravity() > Severity::Info);
                masked.for_each(|(_, more)| widths.extend(more));
                widths
            }
            _ => zone::bands(&one.finding.widths, &sampler.plan.viewports),
        };
        let scene = Scene {
            sampler,
            live: live.into(),
            ranges: live.iter().map(range).collect(),
            breakpoints,
            vocabularies,
        };
        // A fault may go on among another device's widths.
        let has_ranges = sampler.plan.options.sweep && sampler.plan.options.devices.len() <= 1;
        Self {
            scene,
            audited: live.len(),
            has_ranges,
            baselines: Baselines::new(),
            open: Vec::new(),
            outcomes: Vec::new(),
            settled: HashSet::new(),
        }
    }

    /// Goes on where an earlier call ran out of time.
    pub async fn run(&mut self, wanted: &[usize], deadline: Instant) -> Result<()> {
        // The finding that holds most widely is the nearest to the root of its fault.
        let mut wanted = wanted.to_vec();
        wanted.sort_by_key(|&index| {
            let one = &self.scene.live[index];
            (Stage::of(one) != Some(Stage::Size))
                .then(|| Reverse((one.finding.severity, one.finding.widths.count())))
        });
        let halfway = || Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        // Later, every finding gets its cause before any gets its fix.
        let one_by_one_until = halfway();
        while Instant::now() < deadline {
            for case in std::mem::take(&mut self.open) {
                self.advance(case, deadline).await?;
            }
            // The other half is for their proof.
            let open_by = halfway();
            while let Some(lead) = self.next_lead(&wanted, Instant::now() < one_by_one_until)
                && Instant::now() < open_by
            {
                match excused(Case::open(&mut self.scene, lead).await)? {
                    Some(case) => self.advance(case, deadline).await?,
                    None => drop(self.settled.insert(lead)),
                }
            }
            if self.open.is_empty() && self.next_lead(&wanted, false).is_none() {
                break;
            }
            if !self.has_ranges {
                self.survey(deadline).await?;
            }
            let prover = Prover { scene: &self.scene, cases: &mut self.open, baselines: &mut self.baselines };
            if excused(prover.run(deadline).await)?.is_none() {
                for case in &mut self.open {
                    case.experiment().undo().await?;
                    case.give_up(BROKE_OFF);
                }
            }
        }
        Ok(())
    }

    /// What is left gets no fix. A size still gets its cause, which takes no trial.
    pub async fn finish(mut self, wanted: &[usize]) -> Result<Vec<Outcome>> {
        for case in std::mem::take(&mut self.open) {
            self.close(case);
        }
        let mut groups = HashSet::new();
        while let Some(lead) = self.next_lead(wanted, false) {
            let one = &self.scene.live[lead];
            let is_size = Stage::of(one) == Some(Stage::Size) && groups.len() < MAX_LATE_CAUSES;
            self.settled.insert(lead);
            if groups.insert(one.finding.group.clone()) {
                let case = if is_size { excused(Case::open(&mut self.scene, lead).await)? } else { None };
                let blame = case.and_then(|case| case.into_outcome().blame);
                self.outcomes.push(Outcome {
                    findings: vec![lead],
                    blame,
                    fix: Err(NO_TIME.into()),
                    clash: None,
                });
            }
        }
        Ok(self.outcomes)
    }

    fn next_lead(&self, wanted: &[usize], one_by_one: bool) -> Option<usize> {
        let Scene { live, ranges, .. } = &self.scene;
        // One fault often has many findings. Each of its own would get a patch, where one change mends them all.
        let waits = |index: usize| {
            let is_near = |case: &Case| {
                ranges[case.lead()].overlaps(&ranges[index])
                    || live[case.lead()].hit.rule.name == live[index].hit.rule.name
            };
            Stage::of(&live[index]) != Some(Stage::Size)
                && self.open.iter().any(|case| !case.subject.is_of_size && is_near(case))
        };
        let is_free = |index: &usize| {
            !self.settled.contains(index) && !self.open.iter().any(|case| case.claims(*index))
        };
        wanted.iter().copied().filter(is_free).find(|&index| !(one_by_one && waits(index)))
    }

    /// Leaves the case open if it has a remedy to prove, or ran out of time.
    async fn advance(&mut self, mut case: Case<'a>, deadline: Instant) -> Result<()> {
        if self.settled.contains(&case.lead()) {
            return Ok(());
        }
        let searched = case.search(&self.scene, &mut self.baselines, deadline).await;
        case.experiment().undo().await?;
        if excused(searched)?.is_none() {
            case.give_up(BROKE_OFF);
        }
        if case.is_over() {
            self.close(case)
        } else {
            self.open.push(case)
        }
        Ok(())
    }

    fn close(&mut self, case: Case<'_>) {
        let (live, lead) = (&self.scene.live, case.lead());
        let mut outcome = case.into_outcome();
        outcome.findings.retain(|index| *index < self.audited && !self.settled.contains(index));
        self.settled.extend(&outcome.findings);
        // Its lookalikes would fare no better.
        if outcome.fix.is_err() && outcome.blame.as_ref().is_none_or(|blame| blame.suspect.is_attribute) {
            self.settled.extend(
                (0..live.len()).filter(|&index| live[index].finding.group == live[lead].finding.group),
            );
        }
        self.outcomes.extend(Some(outcome).filter(|outcome| !outcome.findings.is_empty()));
    }

    /// Without a sweep, nothing says yet which other widths are sound.
    async fn survey(&mut self, deadline: Instant) -> Result<()> {
        let Scene { sampler, live, ranges, .. } = &mut self.scene;
        let is_swept = |one: &LiveFinding| one.diagnosis().is_some() && one.hit.rule.scope() == Scope::Sweep;
        if !self.open.iter().any(|case| is_swept(&live[case.lead()])) {
            return Ok(());
        }
        self.has_ranges = true;
        let rules = sampler
            .plan
            .rules
            .those(|rule| live.iter().any(|one| is_swept(one) && one.hit.rule.name == rule.name));
        let found =
            excused(sweep::survey(sampler, &rules, &sampler.captures, deadline).await)?.unwrap_or_default();
        for surveyed in found {
            match live.iter().position(|one| one.hit.key() == surveyed.hit.key()) {
                Some(known) => ranges[known].extend(&surveyed.finding.widths),
                None => {
                    ranges.push(surveyed.finding.widths.clone());
                    live.to_mut().push(surveyed);
                }
            }
        }
        for case in self.open.iter_mut().filter(|case| is_swept(&live[case.lead()])) {
            let lead = &live[case.lead()];
            let hits =
                excused(measure::hits(sampler, &rules, lead.viewport.width).await)?.unwrap_or_default();
            if !measure::keys_of(&hits).contains(&key_of(&lead.hit)) {
                case.give_up(CLOSES);
            }
        }
        Ok(())
    }
}
