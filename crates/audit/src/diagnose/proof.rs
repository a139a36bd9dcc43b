//! Applies a proposed change in the live page, and sees whether it holds.

use std::collections::{BTreeSet, HashSet};
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::text::shorten;
use pageglass_model::{Scope, Severity};
use pageglass_page::page::{Experiment, Suspect};
use pageglass_rules::{Diagnosis, Hit, Rule, Selection, Trait};
use pageglass_source::Edit;

use super::fault::Fault;
use crate::bench::Bench;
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
    bench: &Bench<'_>,
    fault: &Fault<'_>,
    proposals: Vec<Proposal>,
    deadline: Instant,
) -> Result<Option<(Proposal, Proof)>> {
    let mut unproven = None;
    for proposal in proposals {
        if Instant::now() >= deadline {
            break;
        }
        let proof = prove(bench, fault, &proposal, deadline).await?;
        fault.experiment.undo().await?;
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
    bench: &Bench<'_>,
    fault: &Fault<'_>,
    proposal: &Proposal,
    deadline: Instant,
) -> Result<Option<Proof>> {
    let experiment = &fault.experiment;
    if fault.kind == Diagnosis::Contrast {
        experiment.focus_on_text(Some(&proposal.selector), &fault.group_handles()).await?;
    }
    let mut remaining = HashSet::new();
    bench.go_to(fault.width).await?;
    proposal.apply(experiment).await?;
    for width in [fault.width].into_iter().chain(
        widths_to_check(bench, fault, proposal).into_iter().rev().filter(|&width| width != fault.width),
    ) {
        if Instant::now() >= deadline {
            return Ok(
                (width != fault.width).then(|| Proof::Fails("there was no time to check every width".into()))
            );
        }
        let rules = rules_at(bench, fault, width);
        let after = fault.hits_now(bench, &rules, width).await?;
        if after.iter().any(|hit| fault.is(hit)) {
            return Ok(
                (width != fault.width).then(|| Proof::Fails(format!("the finding remains at {width} px")))
            );
        }
        if width == fault.width
            && fault.kind != Diagnosis::Breakpoint
            && !experiment.subject_is_shown().await?
        {
            return Ok(None);
        }
        if let Some(new) = introduced(bench, fault, proposal, &rules, width, &after).await? {
            let is_same_fault_moved = width == fault.width && new.rule.name == fault.hit.rule.name;
            let message = shorten(&new.plain_message(), 120);
            return Ok((!is_same_fault_moved)
                .then(|| Proof::Fails(format!("at {width} px it brings {}: {message}", new.rule.name))));
        }
        remaining.extend(
            after.into_iter().filter(|hit| hit.rule.name == fault.hit.rule.name).map(|hit| hit.subject),
        );
    }
    let was_checked = |peer: &&super::fault::Peer| {
        let within = |&[low, high]: &[u32; 2]| {
            fault.finding.widths.ranges().iter().any(|&[from, to]| from <= low && high <= to)
        };
        peer.widths.ranges().iter().all(within)
            && peer.handle.is_some_and(|handle| handle.frame == fault.element.handle.frame)
    };
    let cleared = fault.peers.iter().filter(was_checked).filter(|peer| !remaining.contains(&peer.subject));
    Ok(Some(Proof::Holds { cleared_too: cleared.map(|peer| peer.index).collect() }))
}

/// A colour moves nothing. Any other change is held to every layout rule, selected or not, and at the
/// viewports also to the rules that moving things can break.
fn rules_at(bench: &Bench<'_>, fault: &Fault<'_>, width: u32) -> Selection {
    let is_viewport = bench.plan.viewports.iter().any(|viewport| viewport.width == width);
    let may_break =
        |rule: &Rule| rule.scope() == Scope::Sweep || (is_viewport && rule.has(Trait::GuardsFixes));
    Selection::of(|rule| {
        rule.name == fault.hit.rule.name || (fault.kind != Diagnosis::Contrast && may_break(rule))
    })
}

/// A hit that the page does not have at this width without the change.
async fn introduced(
    bench: &Bench<'_>,
    fault: &Fault<'_>,
    proposal: &Proposal,
    rules: &Selection,
    width: u32,
    after: &[Hit],
) -> Result<Option<Hit>> {
    // Letting a row wrap is a fair cure for a page that scrolls sideways.
    let counts = |hit: &&Hit| hit.gravity() > Severity::Info || fault.finding.severity == Severity::Info;
    let first_new = |before: &[Hit]| {
        let known: HashSet<_> = before.iter().map(Hit::key).collect();
        after.iter().filter(counts).find(|hit| !known.contains(&hit.key())).cloned()
    };
    let recorded = bench.capture_at(width).map(|capture| bench.hits(rules, capture)).unwrap_or_default();
    if first_new(&recorded).is_none() {
        return Ok(None);
    }
    // The record may lack this width or this rule, and the page may have changed by itself.
    fault.experiment.undo().await?;
    let before = fault.hits_now(bench, rules, width).await?;
    proposal.apply(&fault.experiment).await?;
    Ok(first_new(&before))
}

/// The viewports; and after a sweep the narrowest width, every boundary, each end of the range from both sides,
/// each side of every boundary inside it, and some widths between.
fn widths_to_check(bench: &Bench<'_>, fault: &Fault<'_>, proposal: &Proposal) -> BTreeSet<u32> {
    let mut widths: BTreeSet<u32> = bench.plan.viewports.iter().map(|viewport| viewport.width).collect();
    if !bench.plan.options.sweep || fault.kind == Diagnosis::Contrast {
        return widths;
    }
    widths.insert(NARROWEST);
    if proposal.edit.only_at.is_none() {
        // Each stretch between two boundaries has its own rules for the change to meet, and is tightest at its start.
        widths.extend(bench.boundaries.range(NARROWEST..=sweep::WIDEST));
    }
    let planned = sweep::planned_widths(&bench.boundaries);
    for &[low, high] in
        fault.finding.widths.ranges().iter().filter(|_| fault.hit.rule.scope() == Scope::Sweep)
    {
        widths.extend(
            [low - 1, low, high, high + 1]
                .into_iter()
                .filter(|width| (NARROWEST..=sweep::WIDEST).contains(width)),
        );
        widths.extend(bench.boundaries.range(low..=high).flat_map(|&first| [(first - 1).max(low), first]));
        let inside: Vec<u32> = planned.range(low..=high).copied().collect();
        widths.extend(inside.iter().step_by(inside.len() / GRID_WIDTHS_IN_RANGE + 1));
    }
    widths
}
