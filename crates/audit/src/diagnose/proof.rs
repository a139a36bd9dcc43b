//! Applies a proposed change in the live page, and sees whether it holds.

use std::collections::{BTreeSet, HashSet};
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::text::shorten;
use pageglass_model::{Scope, Severity};
use pageglass_page::experiment::{Experiment, Suspect};
use pageglass_rules::{Diagnosis, Hit, Rule, Selection, Trait};
use pageglass_source::Edit;

use crate::diagnose::investigation::Investigation;
use crate::sampler::Sampler;
use crate::sweep;
use crate::sweep::NARROWEST;

/// Of the sweep's planned widths inside a range, at most about this many are checked besides its ends and boundaries.
const GRID_WIDTHS_IN_RANGE: usize = 4;

pub struct Proposal {
    pub selector: String,
    pub conditions: Vec<String>,
    pub edit: Edit,
    /// The declaration whose own rule is edited. Otherwise a rule is added after all others.
    pub in_place: Option<Suspect>,
    /// It belongs where the cause is written.
    pub edits_cause: bool,
    /// As an added rule, it needs `!important` to win.
    pub must_override: bool,
}

impl Proposal {
    pub fn css(&self) -> String {
        let edit = Edit {
            changes: self.edit.changes.clone(),
            important: self.edit.important || self.must_override,
            only_at: None,
        };
        let rule = format!("{} {{ {} }}", self.selector, edit.declarations().join("; "));
        let scope = self.edit.only_at.as_ref().map(|query| format!("@media {query}"));
        self.conditions
            .iter()
            .chain(&scope)
            .rfold(rule, |inner, condition| format!("{condition} {{ {inner} }}"))
    }

    pub async fn apply(&self, experiment: &Experiment<'_>) -> Result<()> {
        match &self.in_place {
            Some(suspect) => experiment.edit(suspect, &self.edit.changes).await,
            None => experiment.append(&self.css(), &self.edit.changes).await,
        }
    }
}

pub enum Proof {
    /// With the peers that it clears over their whole range too.
    Holds {
        cleared_too: Vec<usize>,
    },
    Fails(String),
}

/// The first proposal that holds, or else the first that at least clears the finding where it is worst.
pub async fn first_proven(
    sampler: &Sampler<'_>,
    case: &Investigation<'_>,
    proposals: Vec<Proposal>,
    deadline: Instant,
) -> Result<Option<(Proposal, Proof)>> {
    let mut unproven = None;
    for proposal in proposals {
        if Instant::now() >= deadline {
            break;
        }
        let proof = prove(sampler, case, &proposal, deadline).await?;
        case.experiment.undo().await?;
        match proof {
            Some(proof @ Proof::Holds { .. }) => return Ok(Some((proposal, proof))),
            Some(failure) => unproven = unproven.or(Some((proposal, failure))),
            None => {}
        }
    }
    Ok(unproven)
}

/// None if the change does not even clear the finding where it is worst.
async fn prove(
    sampler: &Sampler<'_>,
    case: &Investigation<'_>,
    proposal: &Proposal,
    deadline: Instant,
) -> Result<Option<Proof>> {
    let experiment = &case.experiment;
    if case.kind == Diagnosis::Contrast {
        experiment.focus_on_text(Some(&proposal.selector), &case.group_handles()).await?;
    }
    let mut remaining = HashSet::new();
    sampler.go_to(case.width).await?;
    proposal.apply(experiment).await?;
    for width in [case.width].into_iter().chain(
        widths_to_check(sampler, case, proposal).into_iter().rev().filter(|&width| width != case.width),
    ) {
        if Instant::now() >= deadline {
            return Ok(
                (width != case.width).then(|| Proof::Fails("there was no time to check every width".into()))
            );
        }
        let rules = rules_at(sampler, case, width);
        let after = case.hits_now(sampler, &rules, width).await?;
        if after.iter().any(|hit| case.is(hit)) {
            return Ok(
                (width != case.width).then(|| Proof::Fails(format!("the finding remains at {width} px")))
            );
        }
        if width == case.width && case.kind != Diagnosis::Breakpoint && !experiment.subject_is_shown().await?
        {
            return Ok(None);
        }
        if let Some(new) = introduced(sampler, case, proposal, &rules, width, &after).await? {
            let is_same_fault_moved = width == case.width && new.rule.name == case.hit.rule.name;
            let message = shorten(&new.plain_message(), 120);
            return Ok((!is_same_fault_moved)
                .then(|| Proof::Fails(format!("at {width} px it brings {}: {message}", new.rule.name))));
        }
        remaining.extend(
            after.into_iter().filter(|hit| hit.rule.name == case.hit.rule.name).map(|hit| hit.subject),
        );
    }
    let was_checked = |peer: &&crate::diagnose::investigation::Peer| {
        let within = |&[low, high]: &[u32; 2]| {
            case.finding.widths.ranges().iter().any(|&[from, to]| from <= low && high <= to)
        };
        peer.widths.ranges().iter().all(within)
            && peer.handle.is_some_and(|handle| handle.frame == case.element.handle.frame)
    };
    let cleared = case.peers.iter().filter(was_checked).filter(|peer| !remaining.contains(&peer.subject));
    Ok(Some(Proof::Holds { cleared_too: cleared.map(|peer| peer.index).collect() }))
}

/// A colour moves nothing. Any other change is held to every layout rule, selected or not, and at the
/// viewports also to the rules that moving things can break.
fn rules_at(sampler: &Sampler<'_>, case: &Investigation<'_>, width: u32) -> Selection {
    let is_viewport = sampler.plan.viewports.iter().any(|viewport| viewport.width == width);
    let may_break =
        |rule: &Rule| rule.scope() == Scope::Sweep || (is_viewport && rule.has(Trait::GuardsFixes));
    Selection::of(|rule| {
        rule.name == case.hit.rule.name || (case.kind != Diagnosis::Contrast && may_break(rule))
    })
}

/// A hit that the page does not have at this width without the change.
async fn introduced(
    sampler: &Sampler<'_>,
    case: &Investigation<'_>,
    proposal: &Proposal,
    rules: &Selection,
    width: u32,
    after: &[Hit],
) -> Result<Option<Hit>> {
    // Letting a row wrap is a fair cure for a page that scrolls sideways.
    let counts = |hit: &&Hit| hit.gravity() > Severity::Info || case.finding.severity == Severity::Info;
    let first_new = |before: &[Hit]| {
        let known: HashSet<_> = before.iter().map(Hit::key).collect();
        after.iter().filter(counts).find(|hit| !known.contains(&hit.key())).cloned()
    };
    let recorded = sampler.capture_at(width).map(|capture| sampler.hits(rules, capture)).unwrap_or_default();
    if first_new(&recorded).is_none() {
        return Ok(None);
    }
    // The record may lack this width or this rule, and the page may have changed by itself.
    case.experiment.undo().await?;
    let before = case.hits_now(sampler, rules, width).await?;
    proposal.apply(&case.experiment).await?;
    Ok(first_new(&before))
}

/// The viewports; and after a sweep the narrowest width, every boundary, each end of the range from both sides,
/// each side of every boundary inside it, and some widths between.
fn widths_to_check(sampler: &Sampler<'_>, case: &Investigation<'_>, proposal: &Proposal) -> BTreeSet<u32> {
    let mut widths: BTreeSet<u32> = sampler.plan.viewports.iter().map(|viewport| viewport.width).collect();
    if !sampler.plan.options.sweep || case.kind == Diagnosis::Contrast {
        return widths;
    }
    widths.insert(NARROWEST);
    if proposal.edit.only_at.is_none() {
        // Each stretch between two boundaries has its own rules for the change to meet, and is tightest at its start.
        widths.extend(sampler.boundaries.range(NARROWEST..=sweep::WIDEST));
    }
    let planned = sweep::planned_widths(&sampler.boundaries);
    for &[low, high] in case.finding.widths.ranges().iter().filter(|_| case.hit.rule.scope() == Scope::Sweep)
    {
        widths.extend(
            [low - 1, low, high, high + 1]
                .into_iter()
                .filter(|width| (NARROWEST..=sweep::WIDEST).contains(width)),
        );
        widths.extend(sampler.boundaries.range(low..=high).flat_map(|&first| [(first - 1).max(low), first]));
        let inside: Vec<u32> = planned.range(low..=high).copied().collect();
        widths.extend(inside.iter().step_by(inside.len() / GRID_WIDTHS_IN_RANGE + 1));
    }
    widths
}
