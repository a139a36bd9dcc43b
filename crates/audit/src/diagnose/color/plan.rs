//! Sorts the findings by their causes, and chooses for each cause a fix that agrees with the others.

use std::collections::BTreeMap;
use std::time::Instant;

use super::blame::blame;
use super::harm::objection;
use super::lever::{Kind, Lever, Side, levers};
use super::model::{Change, Model, Swatch};
use super::remedies::{Remedy, remedies};
use super::shade::is_light_on_dark;
use crate::diagnose::outcome::{Blame, NO_TIME};

/// A finding, by its index among the live ones.
#[derive(Debug, Clone, Copy)]
pub struct Failure {
    pub finding: usize,
    pub theme: usize,
    pub node: u32,
}

pub struct Group {
    pub failures: Vec<Failure>,
    pub blame: Option<Blame>,
    pub remedy: Result<Remedy, String>,
}

/// The findings whose text is painted in the same ways.
struct Case<'a> {
    failures: Vec<Failure>,
    /// The worst is the first.
    swatches: Vec<&'a Swatch>,
    /// The first is its cause, unless a later one brings a fix.
    levers: Vec<Lever>,
    tried: usize,
    reason: Option<String>,
}

impl Case<'_> {
    fn lever(&self) -> Option<Lever> {
        self.levers.get(self.tried).copied()
    }
}

fn worst_first<'a>(swatches: impl Iterator<Item = &'a Swatch>) -> Vec<&'a Swatch> {
    let mut sorted: Vec<&Swatch> = swatches.collect();
    sorted.sort_by(|one, other| {
        (one.pair.contrast() / one.limit).total_cmp(&(other.pair.contrast() / other.limit))
    });
    sorted
}

fn cases<'a>(model: &'a Model, failures: &[Failure]) -> Vec<Case<'a>> {
    let mut of_node = BTreeMap::<(usize, u32), Vec<usize>>::new();
    for (at, swatch) in model.swatches.iter().enumerate() {
        swatch.nodes.iter().for_each(|&node| of_node.entry((swatch.theme, node)).or_default().push(at));
    }
    let mut alike = BTreeMap::<Vec<usize>, Vec<Failure>>::new();
    for failure in failures {
        let mut own = of_node.get(&(failure.theme, failure.node)).cloned().unwrap_or_default();
        // Pixels can fail a text that its styles do not.
        if own.iter().any(|&at| model.swatches[at].fails()) {
            own.retain(|&at| model.swatches[at].fails());
        }
        alike.entry(own).or_default().push(*failure);
    }
    let case = |(own, failures): (Vec<usize>, _)| {
        let swatches = worst_first(own.into_iter().map(|at| &model.swatches[at]));
        let levers = swatches.first().map_or(Vec::new(), |worst| levers(model, worst));
        let reason = match swatches.first() {
            None => Some("the text is no longer shown, since the page was resized".to_owned()),
            Some(worst) if worst.fails() && !levers.is_empty() => None,
            Some(_) => Some("the styles do not explain the colours that are painted".to_owned()),
        };
        Case { failures, swatches, tried: if reason.is_some() { levers.len() } else { 0 }, levers, reason }
    };
    alike.into_iter().map(case).collect()
}

/// Every finding is in one group. Those that are left at the deadline get only their cause.
pub fn plan(model: &Model, failures: &[Failure], deadline: Instant) -> Vec<Group> {
    let (mut open, mut groups, mut changes) = (cases(model, failures), Vec::new(), Vec::<Change>::new());
    while let Some(lever) = next_lever(&open).filter(|_| Instant::now() < deadline) {
        set_odd_ones_aside(model, &mut open, lever);
        let members = open.iter().filter(|case| case.lever() == Some(lever));
        let swatches = worst_first(members.flat_map(|case| case.swatches.iter().copied()));
        match choose(model, lever, &swatches, &changes) {
            Ok(remedy) => {
                let is_cleared = |case: &mut Case<'_>| {
                    let clears = |swatch: &&Swatch| {
                        swatch.fails() && swatch.accepts(model.pair(swatch, &remedy.changes))
                    };
                    case.lever() == Some(lever)
                        || (!case.swatches.is_empty() && case.swatches.iter().all(clears))
                };
                let failures = open.extract_if(.., is_cleared).flat_map(|case| case.failures).collect();
                changes.extend(remedy.changes.iter().cloned());
                groups.push(Group {
                    failures,
                    blame: Some(blame(model, lever, &swatches, Some(&remedy))),
                    remedy: Ok(remedy),
                });
            }
            Err(reason) => {
                for case in open.iter_mut().filter(|case| case.lever() == Some(lever)) {
                    (case.tried, case.reason) = (case.tried + 1, case.reason.take().or(reason.clone()));
                }
            }
        }
    }
    groups.extend(unfixed(model, open));
    groups
}

/// Of one kind, the one that answers for the most.
fn next_lever(open: &[Case<'_>]) -> Option<Lever> {
    let mut sizes = BTreeMap::<Lever, usize>::new();
    for case in open {
        case.lever().into_iter().for_each(|lever| *sizes.entry(lever).or_default() += case.failures.len());
    }
    sizes
        .into_iter()
        .min_by_key(|(lever, size)| (lever.theme, lever.kind, std::cmp::Reverse(*size)))
        .map(|(lever, _)| lever)
}

/// Text that is also faded, or that needs the colour to go the other way, has a cause of its own.
fn set_odd_ones_aside(model: &Model, open: &mut [Case<'_>], lever: Lever) {
    if !matches!(lever.kind, Kind::Token | Kind::Swap | Kind::Use) {
        return;
    }
    let need = |case: &Case<'_>| {
        let worst = case.swatches[0];
        let side = Side::reading(model, worst, lever.declaration);
        let lightens = (is_light_on_dark(worst.pair) == (side == Side::Ink)) == side.step(worst).is_some();
        (lightens, side == Side::Ink && worst.recipe.layers.iter().any(|layer| layer.fade.is_some()))
    };
    let mut sizes = BTreeMap::<(bool, bool), usize>::new();
    for case in open.iter().filter(|case| case.lever() == Some(lever)) {
        *sizes.entry(need(case)).or_default() += case.failures.len();
    }
    let usual =
        sizes.into_iter().max_by_key(|&((_, is_faded), size)| (!is_faded, size)).map(|(need, _)| need);
    for case in open.iter_mut().filter(|case| case.lever() == Some(lever) && Some(need(case)) != usual) {
        let is_another = |other: &Lever| other.declaration != lever.declaration || other.within.is_some();
        if case.levers[case.tried..].iter().any(is_another) {
            case.levers = case.levers[case.tried..].iter().copied().filter(is_another).collect();
            case.tried = 0;
        }
    }
}

/// The first remedy that nothing speaks against, or what speaks against the first.
fn choose(
    model: &Model,
    lever: Lever,
    swatches: &[&Swatch],
    earlier: &[Change],
) -> Result<Remedy, Option<String>> {
    let mut reason = None;
    for remedy in remedies(model, lever, swatches, earlier) {
        match objection(model, swatches, &remedy.changes, earlier) {
            None => return Ok(remedy),
            objection => reason = reason.or(objection),
        }
    }
    Err(reason)
}

fn unfixed(model: &Model, open: Vec<Case<'_>>) -> Vec<Group> {
    let mut by_cause = BTreeMap::<Option<Lever>, Vec<Case<'_>>>::new();
    for case in open {
        // A nudge is a way out, and seldom a cause.
        let cause = case.levers.iter().find(|lever| lever.kind != Kind::Nudge).or(case.levers.first());
        by_cause.entry(cause.copied()).or_default().push(case);
    }
    let mut groups = Vec::new();
    for (lever, cases) in by_cause {
        let worst = worst_first(cases.iter().flat_map(|case| case.swatches.iter().copied()));
        let reason = match cases.iter().find_map(|case| case.reason.clone()) {
            _ if cases.iter().any(|case| case.lever().is_some()) => NO_TIME.into(),
            Some(reason) => reason,
            None => "no change to this one value clears it and keeps the design".into(),
        };
        let blame = lever.map(|lever| blame(model, lever, &worst, None));
        groups.push(Group {
            failures: cases.into_iter().flat_map(|case| case.failures).collect(),
            blame,
            remedy: Err(reason),
        });
    }
    groups
}
