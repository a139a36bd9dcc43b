//! Finds each fault's cause in the live page, proposes a fix, and proves it there.

mod classes;
mod color;
mod focus_ring;
mod followers;
mod layout;
mod measure;
pub mod outcome;
pub mod record;
mod replicas;
mod stages;
mod together;

use std::collections::HashMap;
use std::time::Instant;

use classes::{Splitter, Vocabularies};
use outcome::{NO_TIME, Outcome};
use pageglass_engine::Result;
use pageglass_model::Need;
use pageglass_model::group::grouped;
use pageglass_rules::LiveFinding;
use pageglass_source::Sources;
use stages::{Investigation, Stage};

use crate::sampler::Sampler;
use crate::screenshots::Screenshots;

const MAX_TRACED_STACKS: usize = 50;
/// A picture costs more than most fixes do. `evidence` takes the rest.
const MAX_PICTURED_FIXES: usize = 4;

pub struct Diagnoser<'a, 'b> {
    pub sampler: &'a Sampler<'a>,
    pub sources: Sources<'a>,
    pub screenshots: &'a mut Screenshots<'b>,
    /// For the search. What it has found is then checked together, until the `last_moment`.
    pub deadline: Instant,
    pub last_moment: Instant,
}

impl Diagnoser<'_, '_> {
    /// Gives the `wanted` findings their causes and fixes, and one group to those that share them.
    /// Returns the ids that were looked into.
    pub async fn run(&mut self, live: &mut [LiveFinding], wanted: &[usize]) -> Result<Vec<String>> {
        self.trace_stacks(live, wanted).await?;
        if Instant::now() >= self.deadline {
            return Ok(Vec::new());
        }
        let (page, earlier_shots) = (self.sampler.page, self.screenshots.shots.len());
        let vocabularies = &excused(Vocabularies::read(&self.sources, page, live).await)?.unwrap_or_default();
        let (urgent, deadline) = (&by_urgency(live, wanted), self.deadline);
        let investigation = Investigation { live, wanted: urgent, vocabularies, deadline };
        let mut outcomes = Box::pin(investigation.run(self.sampler)).await?;
        Box::pin(self.check_and_picture(live, wanted, &mut outcomes)).await?;
        excused(followers::join(self.sampler, live, &mut outcomes, self.deadline).await)?;
        let rings = Box::pin(focus_ring::diagnose(self.sampler, live, wanted, self.deadline)).await;
        outcomes.extend(excused(rings)?.unwrap_or_default());
        let (sources, deadline) = (&mut self.sources, self.last_moment);
        let outcomes =
            Box::pin(Splitter { sources, page, live, vocabularies, deadline }.by_place(outcomes)).await?;
        let (mut diagnosed, mut fixes) = (Vec::new(), HashMap::new());
        for outcome in &outcomes {
            excused(record::write(&mut self.sources, self.sampler.page, live, outcome, &mut fixes).await)?;
            if !outcome.fix.as_ref().is_err_and(|reason| reason == NO_TIME) {
                diagnosed.extend(outcome.findings.iter().map(|&index| live[index].finding.id.clone()));
            }
        }
        let has_fix = |id: &String| live.iter().any(|one| one.finding.id == *id && one.finding.fix.is_some());
        let mut after_fixes = self.screenshots.shots.split_off(earlier_shots);
        after_fixes.retain(|shot| shot.after_fix.as_ref().is_none_or(|fix| has_fix(&fix.finding)));
        self.screenshots.shots.extend(after_fixes);
        Ok(diagnosed)
    }

    async fn trace_stacks(&mut self, live: &mut [LiveFinding], wanted: &[usize]) -> Result<()> {
        let thrown: Vec<usize> =
            wanted.iter().copied().filter(|&index| !live[index].hit.stack.is_empty()).collect();
        for index in thrown.into_iter().take(MAX_TRACED_STACKS) {
            let LiveFinding { finding, hit, .. } = &mut live[index];
            if let Some(traced) = excused(self.sources.trace(&hit.stack).await)?.flatten() {
                finding.cause = (!traced.is_library).then_some(traced.cause);
                finding.data.insert("stack".into(), traced.stack.into());
            }
        }
        Ok(())
    }

    /// A replica tries the fixes together while the page is pictured with each.
    async fn check_and_picture(
        &mut self,
        live: &[LiveFinding],
        wanted: &[usize],
        outcomes: &mut Vec<Outcome>,
    ) -> Result<()> {
        let (sampler, deadline) = (self.sampler, self.last_moment);
        let fixed = || outcomes.iter().filter(|outcome| outcome.fix.is_ok());
        let replica = replicas::alike(sampler, fixed().count().saturating_sub(1).min(1)).await?.pop();
        let elsewhere = async {
            let check = async |sampler: &Sampler<'_>, mut outcomes| {
                together::check(sampler, live, &mut outcomes, deadline).await.map(|()| outcomes)
            };
            replicas::work_in(replica?, sampler, outcomes.clone(), check).await
        };
        let pictures = async {
            for outcome in fixed().take(MAX_PICTURED_FIXES) {
                let shown = outcome.findings.iter().find(|index| wanted.contains(index));
                excused(self.picture(&live[*shown.unwrap_or(&outcome.findings[0])], outcome).await)?;
            }
            Ok(())
        };
        let (checked, pictured): (_, Result<()>) =
            tokio::join!(biased; Box::pin(elsewhere), Box::pin(pictures));
        pictured?;
        match checked {
            Some(checked) => *outcomes = checked,
            None => together::check(sampler, live, outcomes, deadline).await?,
        }
        Ok(())
    }

    async fn picture(
        &mut self,
        LiveFinding { finding, hit, viewport, .. }: &LiveFinding,
        outcome: &Outcome,
    ) -> Result<()> {
        let page = self.sampler.page;
        let (Some(bounds), Some(element), Ok(edits)) = (finding.bounds, &hit.element, &outcome.fix) else {
            return Ok(());
        };
        // The page is not in dark mode now, and would show nothing wrong.
        if hit.rule.needs.contains(&Need::DarkText) {
            return Ok(());
        }
        self.sampler.go_to(viewport.width).await?;
        if !self.screenshots.shows_at(finding, viewport.width) {
            self.screenshots.add_around(page, bounds).await?;
        }
        let experiment = page.experiment(element.handle)?;
        let pictured = async {
            experiment.apply(edits).await?;
            self.screenshots.add_after_fix(page, &finding.id, experiment.subject_bounds().await?).await
        };
        pictured.await.and(experiment.undo().await)
    }
}

/// In the order of a reply, and the first of every group before the second of any.
fn by_urgency(live: &[LiveFinding], wanted: &[usize]) -> Vec<usize> {
    let index_of: HashMap<&str, usize> =
        wanted.iter().map(|&index| (live[index].finding.id.as_str(), index)).collect();
    let groups = grouped(wanted.iter().map(|&index| &live[index].finding));
    let mut ranked: Vec<_> = groups.iter().flat_map(|group| group.0.iter().enumerate()).collect();
    ranked.sort_by_key(|(turn, _)| *turn);
    ranked.into_iter().map(|(_, finding)| index_of[finding.id.as_str()]).collect()
}

/// A cause is an extra. If an experiment breaks, the finding stands without one.
pub(crate) fn excused<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if !error.ends_page() => Ok(None),
        outcome => outcome.map(Some),
    }
}
