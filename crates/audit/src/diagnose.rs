//! Finds each fault's cause by experiment in the live page, proposes a fix, and proves it there.

mod cause;
mod drawn;
mod investigation;
mod proof;
mod recolor;
mod remedies;
mod suspicion;

use std::collections::VecDeque;
use std::time::Instant;

use investigation::Investigation;
use pageglass_engine::Result;
use pageglass_model::finding::{Fix, stable_id};
use pageglass_model::group::{Group, grouped};
use pageglass_model::{Category, Finding};
use pageglass_rules::{Diagnosis, LiveFinding, has_css_cause, rule_of};
use pageglass_source::Sources;
use proof::{Proof, Proposal};

use crate::sampler::Sampler;
use crate::screenshots::Screenshots;

/// Of the time for causes, what colours and sizes get. A page that has one pale grey has many.
const SHARE_FOR_THE_REST: f64 = 0.15;
const MAX_GROUP_SPLITS: usize = 10;
const MAX_TRACED_STACKS: usize = 50;

pub struct Diagnoser<'a, 'b> {
    pub sampler: &'a Sampler<'a>,
    pub sources: Sources<'a>,
    pub screenshots: &'a mut Screenshots<'b>,
    pub deadline: Instant,
}

impl Diagnoser<'_, '_> {
    /// Gives causes and fixes to the first finding of each group, and to those that share them.
    /// Returns the ids that were looked into.
    pub async fn run(&mut self, live: &mut [&mut LiveFinding]) -> Result<Vec<String>> {
        for LiveFinding { finding, hit, .. } in
            live.iter_mut().filter(|one| !one.hit.stack.is_empty()).take(MAX_TRACED_STACKS)
        {
            if let Some(traced) = excused(self.sources.trace(&hit.stack).await)?.flatten() {
                finding.cause = Some(traced.cause);
                finding.data.insert("stack".into(), traced.stack.into());
            }
        }
        let (mut diagnosed, mut deadline_for_the_rest) = (Vec::new(), None);
        let share = self.deadline.saturating_duration_since(Instant::now()).mul_f64(SHARE_FOR_THE_REST);
        let (mut queue, mut splits) = (VecDeque::from(leads(live)), 0);
        while let Some(lead) = queue.pop_front() {
            let finding = &live[lead].finding;
            let start_by = match is_broken_layout(finding) || finding.category == Category::Design {
                true => self.deadline,
                false => {
                    self.deadline.min(*deadline_for_the_rest.get_or_insert_with(|| Instant::now() + share))
                }
            };
            if Instant::now() >= start_by {
                break;
            }
            diagnosed.push(live[lead].finding.id.clone());
            excused(self.diagnose(live, lead).await)?;
            if splits < MAX_GROUP_SPLITS
                && let Some(next) = split_off_strangers(live, lead)
            {
                splits += 1;
                queue.push_front(next);
            }
        }
        Ok(diagnosed)
    }

    async fn diagnose(&mut self, live: &mut [&mut LiveFinding], lead: usize) -> Result<()> {
        let Some(case) = Investigation::of(self.sampler, live, lead)? else { return Ok(()) };
        let outcome = self.investigate(&case).await;
        case.experiment.undo().await?;
        case.experiment.focus_on_text(None, &[]).await?;
        let Some(Explanation { cause, fix, shared_with }) = outcome? else { return Ok(()) };
        for index in shared_with.into_iter().chain([lead]) {
            let finding = &mut live[index].finding;
            (finding.cause, finding.fix) = (cause.clone(), fix.clone());
        }
        Ok(())
    }

    async fn investigate(&mut self, case: &Investigation<'_>) -> Result<Option<Explanation>> {
        let Some(search) = cause::find(self.sampler, case, self.deadline).await? else { return Ok(None) };
        let mut located = None;
        if let Some(culprit) = &search.culprit {
            located = Some(self.sources.locate(&culprit.suspect, &culprit.origin).await?);
        }
        let is_utility = located.as_ref().is_some_and(|located| located.cause.class.is_some());
        let proposals =
            remedies::propose(case, search.culprit.as_ref(), is_utility, self.sampler.plan.options.sweep);
        let Some((proposal, proof)) =
            proof::first_proven(self.sampler, case, proposals, self.deadline).await?
        else {
            return Ok(Some(Explanation {
                cause: located.map(|located| located.cause),
                fix: None,
                shared_with: search.cleared_too,
            }));
        };
        self.picture(case, &proposal).await?;
        let patch = located
            .as_ref()
            .filter(|_| proposal.edits_cause)
            .and_then(|located| located.patch(&proposal.edit));
        let change = proposal
            .edit
            .changes
            .iter()
            .map(|(property, value)| format!("{property}: {value}"))
            .collect::<Vec<_>>()
            .join("; ");
        let change =
            proposal.edit.only_at.as_ref().map_or(change.clone(), |query| format!("{change} at {query}"));
        let change = if proposal.edits_cause { change } else { format!("{change} on {}", proposal.selector) };
        let (note, shared_with) = match proof {
            Proof::Holds { cleared_too } => (None, cleared_too),
            Proof::Fails(reason) => (Some(reason), Vec::new()),
        };
        let fix = Fix { css: proposal.css(), change, verified: note.is_none(), patch, note };
        Ok(Some(Explanation { cause: located.map(|located| located.cause), fix: Some(fix), shared_with }))
    }

    async fn picture(&mut self, case: &Investigation<'_>, proposal: &Proposal) -> Result<()> {
        let (page, finding) = (self.sampler.page, &case.finding);
        let Some(bounds) = finding.bounds else { return Ok(()) };
        self.sampler.go_to(case.width).await?;
        if !self.screenshots.shows_at(finding, case.width) {
            self.screenshots.add_around(page, bounds).await?;
        }
        proposal.apply(&case.experiment).await?;
        let mended = case.experiment.subject_bounds().await?;
        self.screenshots.add_after_fix(page, &finding.id, mended).await
    }
}

struct Explanation {
    cause: Option<pageglass_model::finding::Cause>,
    fix: Option<Fix>,
    /// The other findings of the group that went with this one.
    shared_with: Vec<usize>,
}

/// A cause is an extra. If an experiment breaks, the finding stands without one.
fn excused<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if !error.ends_page() => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Layout findings are grouped by how their elements look. Those that did not share the lead's cause are
/// another fault, and get a group of their own. Returns its first.
fn split_off_strangers(live: &mut [&mut LiveFinding], lead: usize) -> Option<usize> {
    let Finding { group, cause, .. } =
        Some(&live[lead].finding).filter(|lead| is_broken_layout(lead) && lead.cause.is_some())?.clone();
    let strangers = live
        .iter_mut()
        .enumerate()
        .filter(|(_, other)| other.finding.group == group && other.finding.cause != cause);
    let moved = strangers.map(|(index, other)| {
        other.finding.group = stable_id("grp", &[&group]);
        index
    });
    moved.collect::<Vec<_>>().first().copied()
}

fn is_broken_layout(finding: &Finding) -> bool {
    finding.category == Category::Layout
        && rule_of(finding).is_some_and(|rule| rule.diagnosis != Some(Diagnosis::TextSize))
}

/// The first finding of each group: broken layout before the rest, and otherwise in the order of a reply.
fn leads(live: &[&mut LiveFinding]) -> Vec<usize> {
    let groups = grouped(live.iter().map(|one| &one.finding).filter(|finding| has_css_cause(finding)));
    let mut leads: Vec<&Finding> = groups.iter().map(Group::lead).collect();
    leads.sort_by_key(|lead| !is_broken_layout(lead));
    leads.into_iter().filter_map(|lead| live.iter().position(|one| one.finding.id == lead.id)).collect()
}
