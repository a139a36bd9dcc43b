//! Holds each case's best remedy to every width that could tell against it.

use std::collections::{BTreeSet, HashSet};
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::{Category, Scope};
use pageglass_page::experiment::Edit;
use pageglass_rules::disturbance;

use super::Scene;
use super::case::{Baselines, Case};
use super::remedies::boundaries_of;
use super::trial::{self, Objection, Reason, Seen, Trial};
use super::zone::Zone;
use crate::diagnose::measure::key_of;
use crate::sweep::{NARROWEST, WIDEST};

/// Findings whose ranges would take more widths than this are left to a case of their own.
const MAX_WIDTHS: usize = 30;
const MAX_WIDTHS_OF_OTHERS: usize = 8;

/// What is known so far of one case's remedy.
#[derive(Default)]
struct Proof {
    case: usize,
    lead: usize,
    edits: Vec<Edit>,
    /// The lead first.
    cleared: Vec<usize>,
    /// They outlast the remedy at some width, so they have another cause too.
    stayed: HashSet<usize>,
    checked: BTreeSet<u32>,
    pending: BTreeSet<u32>,
    /// Where something moved, with what, and whether it is only a little.
    moves: Vec<(u32, String, bool)>,
    objection: Option<Objection>,
}

pub struct Prover<'a, 'b> {
    pub scene: &'a Scene<'b>,
    pub cases: &'a mut [Case<'b>],
    pub baselines: &'a mut Baselines,
}

impl Prover<'_, '_> {
    /// Concludes each case that has a candidate, unless the time ends first.
    pub async fn run(mut self, deadline: Instant) -> Result<()> {
        let mut proofs = Vec::new();
        for case in 0..self.cases.len() {
            proofs.extend(self.begin(case).await?);
        }
        // Downwards, since a desktop is where most bad fixes show.
        loop {
            for proof in proofs.extract_if(.., |proof| proof.pending.is_empty() || proof.objection.is_some())
            {
                self.cases[proof.case].conclude(proof.verdict(self.scene));
            }
            let next = proofs.iter().filter_map(|proof| proof.pending.last().copied()).max();
            let Some(width) = next.filter(|_| Instant::now() < deadline) else { return Ok(()) };
            let due = proofs.iter_mut().filter(|proof| proof.pending.contains(&width));
            let (mut sizes, mut rest): (Vec<_>, Vec<_>) = due.partition(|proof| self.may_join(proof, width));
            let mut batches: Vec<&mut [&mut Proof]> = rest.chunks_mut(1).chain([&mut sizes[..]]).collect();
            while let Some(batch) = batches.pop() {
                if !batch.is_empty() && !self.check(batch, width).await? {
                    let (first, second) = batch.split_at_mut(batch.len() / 2);
                    batches.extend([first, second]);
                }
            }
        }
    }

    async fn begin(&mut self, at: usize) -> Result<Option<Proof>> {
        let Some(candidate) = self.cases[at].candidate() else { return Ok(None) };
        let (scene, first_width) = (self.scene, candidate.attempt.width());
        let mut cleared = candidate.cleared.clone();
        if candidate.attempt.is_scoped() {
            cleared.extend(self.cleared_at_other_widths(at).await?);
            self.cases[at].scope_to(scene, cleared.clone()).await?;
        }
        let case = &self.cases[at];
        let Some(edits) = case.candidate().map(|candidate| candidate.edits.clone()) else { return Ok(None) };
        let mut proof = Proof { case: at, lead: case.lead(), edits, ..Proof::default() };
        proof.checked.extend((!case.subject.is_of_size).then_some(first_width));
        if scene.live[case.lead()].finding.category != Category::Design {
            proof.want(proof.zone(scene, &cleared).widths_to_check(scene));
            // What is fluid differs most from what it replaces at the ends of its rule's own range.
            let ends = (proof.edits.iter())
                .flat_map(|edit| boundaries_of(&edit.suspect))
                .flat_map(|first| [first.saturating_sub(1), first]);
            proof.want(ends.filter(|width| (NARROWEST..=WIDEST).contains(width)).collect::<Vec<_>>());
        }
        cleared.iter().for_each(|&index| proof.add(scene, index));
        Ok(Some(proof))
    }

    /// One fault can be several findings, each for the element that sticks out furthest over some range.
    async fn cleared_at_other_widths(&mut self, at: usize) -> Result<Vec<usize>> {
        let (scene, case, mut found) = (self.scene, &self.cases[at], Vec::new());
        let Some(candidate) = case.candidate() else { return Ok(found) };
        let edits: Vec<Edit> =
            candidate.edits.iter().map(|edit| Edit { only_at: None, ..edit.clone() }).collect();
        let mut others = scene.strangers(&candidate.cleared);
        others.retain(|&index| !scene.ranges[index].contains(candidate.attempt.width()));
        for _ in 0..MAX_WIDTHS_OF_OTHERS {
            let Some(width) = others.first().map(|&index| scene.live[index].viewport.width) else { break };
            let trial = Trial {
                scene,
                subjects: vec![&case.subject],
                edits: &edits,
                licence: candidate.attempt.remedy.licence,
            };
            let seen = trial.at(width, false).await?;
            let before = trial::baseline(scene, self.baselines, width).await?;
            let here = others.extract_if(.., |index| {
                scene.ranges[*index].contains(width) || scene.live[*index].viewport.width == width
            });
            let goes = |index: &usize| {
                before.contains(&key_of(&scene.live[*index].hit)) && seen.is_without(&scene.live[*index])
            };
            found.extend(here.filter(goes).filter(|_| seen.objection.is_none()));
        }
        Ok(found)
    }

    /// Where sizes may move things, they are tried all at once, and apart only if that fails.
    fn may_join(&self, proof: &Proof, width: u32) -> bool {
        let lead = &self.scene.live[proof.cleared[0]];
        let is_in_top_document = lead.hit.element.as_ref().is_some_and(|element| element.handle.frame == 0);
        self.cases[proof.case].subject.is_of_size
            && is_in_top_document
            && proof.is_broken_at(self.scene, width)
    }

    /// False if it is not yet known which of several remedies is at fault.
    async fn check(&mut self, batch: &mut [&mut Proof], width: u32) -> Result<bool> {
        let (scene, cases) = (self.scene, Vec::from_iter(batch.iter().map(|proof| &self.cases[proof.case])));
        let edits: Vec<Edit> = batch.iter().flat_map(|proof| proof.edits.clone()).collect();
        let licence = cases
            .iter()
            .find_map(|case| case.candidate())
            .map(|first| first.attempt.remedy.licence)
            .unwrap_or_default();
        let is_broken = batch[0].is_broken_at(scene, width);
        let trial = Trial {
            scene,
            subjects: cases.iter().map(|case| &case.subject).collect(),
            edits: &edits,
            licence,
        };
        let mut seen = trial.at(width, is_broken).await?;
        let left = batch.iter().find_map(|proof| seen.hit_of(&scene.live[proof.cleared[0]])).cloned();
        let remains = |hit| Objection {
            text: format!("at {width} px the finding remains"),
            reason: Reason::Remains(width, Box::new(hit)),
        };
        let stacking = disturbance::needless_stacking(&seen.movement).filter(|_| is_broken);
        let stacked = |text| Objection { text: format!("at {width} px {text}"), reason: Reason::Here };
        let unmasked = batch.iter().find_map(|proof| seen.unmasked(scene, &proof.cleared, width));
        let objection = left.map(remains).or(seen.objection.take()).or(unmasked).or(stacking.map(stacked));
        if objection.is_some() && batch.len() > 1 {
            return Ok(false);
        }
        for proof in batch.iter_mut() {
            proof.pending.remove(&width);
            proof.checked.insert(width);
            proof
                .stayed
                .extend(proof.cleared.iter().filter(|&&index| seen.hit_of(&scene.live[index]).is_some()));
        }
        match (objection, batch) {
            (Some(objection), [proof]) if is_broken => proof.objection = Some(objection),
            (Some(objection), [proof]) => {
                proof.objection = Some(Objection { reason: Reason::Elsewhere, ..objection })
            }
            (None, [proof]) => self.weigh_moves(proof, &seen, width).await?,
            _ => {}
        }
        Ok(true)
    }

    async fn weigh_moves(&mut self, proof: &mut Proof, seen: &Seen, width: u32) -> Result<()> {
        let scene = self.scene;
        let Some(moved) = disturbance::first_move(&seen.movement, disturbance::STILL_PX) else {
            return Ok(());
        };
        // The same change may mend other elements at other widths.
        let others = scene.strangers(&proof.cleared);
        let gone = others
            .iter()
            .filter(|&&index| scene.ranges[index].contains(width) && seen.is_without(&scene.live[index]));
        for &index in gone {
            if trial::baseline(scene, self.baselines, width).await?.contains(&key_of(&scene.live[index].hit))
            {
                proof.add(scene, index);
            }
        }
        let is_slight = disturbance::first_move(&seen.movement, Zone::SLIGHT_PX).is_none();
        // One that holds here and stays is no excuse. One that holds further down may yet go.
        let hoped_for = others
            .into_iter()
            .filter(|&index| !scene.ranges[index].contains(width))
            .chain(proof.cleared.clone());
        match proof.zone(scene, &Vec::from_iter(hoped_for)).allows(width, is_slight) {
            true => proof.moves.push((width, moved, is_slight)),
            false => proof.objection = Some(moved_at(width, &moved)),
        }
        Ok(())
    }
}

impl Proof {
    fn want(&mut self, widths: impl IntoIterator<Item = u32>) {
        self.pending.extend(widths.into_iter().filter(|width| !self.checked.contains(width)));
    }

    fn zone(&self, scene: &Scene<'_>, findings: &[usize]) -> Zone {
        Zone::of(scene, findings).stretched_for(&self.edits, scene, self.lead)
    }

    fn is_broken_at(&self, scene: &Scene<'_>, width: u32) -> bool {
        self.cleared.iter().any(|&index| scene.ranges[index].contains(width))
    }

    /// Takes on a finding that the remedy seems to clear. It must be gone where it is worst, if it is the lead, and
    /// somewhere in each of its ranges.
    fn add(&mut self, scene: &Scene<'_>, index: usize) {
        let (one, planned) = (&scene.live[index], &self.checked | &self.pending);
        let range =
            if one.hit.rule.scope() == Scope::Sweep { &scene.ranges[index] } else { &one.finding.widths };
        let unseen = range.ranges().iter().filter(|&&[low, high]| planned.range(low..=high).next().is_none());
        let widths: Vec<u32> = unseen
            .map(|&[low, _]| low)
            .chain(self.cleared.is_empty().then_some(one.viewport.width))
            .collect();
        if self.cleared.is_empty() || widths.is_empty() || planned.len() + widths.len() <= MAX_WIDTHS {
            self.cleared.push(index);
            self.want(widths);
        }
    }

    fn verdict(mut self, scene: &Scene<'_>) -> std::result::Result<Vec<usize>, Objection> {
        let zone = self.zone(scene, &self.cleared);
        let stray = self.moves.iter().find(|(width, _, is_slight)| !zone.allows(*width, *is_slight));
        self.cleared.retain(|index| !self.stayed.contains(index));
        self.objection
            .or(stray.map(|(width, moved, _)| moved_at(*width, moved)))
            .map_or(Ok(self.cleared), Err)
    }
}

fn moved_at(width: u32, moved: &str) -> Objection {
    Objection { text: format!("at {width} px, which was sound, {moved}"), reason: Reason::Elsewhere }
}
