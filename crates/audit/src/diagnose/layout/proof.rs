//! Holds each case's best remedy to every width that could tell against it.

use std::collections::{BTreeSet, HashSet};
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::{Category, Scope};
use pageglass_rules::disturbance;

use super::Scene;
use super::case::Case;
use super::trial::{self, Trial};
use super::zone::Zone;
use crate::diagnose::measure::{self, key_of};

/// Findings whose ranges would take more widths than this are left to a case of their own.
const MAX_WIDTHS: usize = 24;

/// Why a remedy fails, and whether that is at a width where its findings do not hold.
type Objection = (String, bool);

/// What is known so far of one case's remedy.
struct Proof {
    case: usize,
    /// The lead first.
    cleared: Vec<usize>,
    /// They outlast the remedy at some width, so they have another cause too.
    stayed: HashSet<usize>,
    checked: BTreeSet<u32>,
    pending: BTreeSet<u32>,
    /// Where something moved, with what, and whether it is only a little.
    moves: Vec<(u32, String, bool)>,
}

/// Concludes each case that has a candidate, unless the time ends first.
pub async fn prove(scene: &Scene<'_>, cases: &mut [Case<'_>], deadline: Instant) -> Result<()> {
    let mut proofs = Vec::new();
    for (at, case) in cases.iter_mut().enumerate() {
        let Some(cleared) = case.candidate().map(|candidate| candidate.cleared.clone()) else { continue };
        let zone = Zone::of(scene, &cleared);
        case.scope_to(&zone).await?;
        let checked = BTreeSet::from([scene.live[case.lead].viewport.width]);
        let mut proof = Proof {
            case: at,
            cleared: Vec::new(),
            stayed: HashSet::new(),
            checked,
            pending: BTreeSet::new(),
            moves: Vec::new(),
        };
        cleared.into_iter().for_each(|index| proof.add(scene, index));
        if scene.live[case.lead].finding.category != Category::Design {
            proof.want(zone.widths_to_check(scene));
        }
        proofs.push(proof);
    }
    // Downwards, since a desktop is where most bad fixes show.
    loop {
        for proof in proofs.extract_if(.., |proof| proof.pending.is_empty()) {
            cases[proof.case].conclude(proof.verdict(scene));
        }
        let next = proofs.iter().filter_map(|proof| proof.pending.last().copied()).max();
        let Some(width) = next.filter(|_| Instant::now() < deadline) else { return Ok(()) };
        for mut proof in std::mem::take(&mut proofs) {
            let case = &mut cases[proof.case];
            let objection = match proof.pending.remove(&width) {
                true => proof.check(scene, case, width).await,
                false => Ok(None),
            };
            case.experiment.undo().await?;
            match objection? {
                Some(objection) => case.conclude(Err(objection)),
                None => proofs.push(proof),
            }
        }
    }
}

impl Proof {
    fn want(&mut self, widths: impl IntoIterator<Item = u32>) {
        self.pending.extend(widths.into_iter().filter(|width| !self.checked.contains(width)));
    }

    /// Takes on a finding that the remedy seems to clear: it must be gone where it is worst and at its ends.
    fn add(&mut self, scene: &Scene<'_>, index: usize) {
        let one = &scene.live[index];
        let range =
            if one.hit.rule.scope() == Scope::Sweep { &scene.ranges[index] } else { &one.finding.widths };
        let widths: BTreeSet<u32> =
            range.ranges().iter().flatten().copied().chain([one.viewport.width]).collect();
        let count = (&(&self.checked | &self.pending) | &widths).len();
        if self.cleared.is_empty() || count <= MAX_WIDTHS {
            self.cleared.push(index);
            self.want(widths);
        }
    }

    async fn check(&mut self, scene: &Scene<'_>, case: &Case<'_>, width: u32) -> Result<Option<Objection>> {
        let Some(candidate) = case.candidate() else { return Ok(None) };
        self.checked.insert(width);
        let holds = |index: &usize| scene.ranges[*index].contains(width);
        let is_broken = self.cleared.iter().any(holds);
        let trial = Trial { scene, case, edits: &candidate.edits, clips: candidate.remedy.clips };
        let seen = trial.at(width, is_broken).await?;
        let is_left = |index: &usize| seen.keys.contains(&key_of(&scene.live[*index].hit));
        if is_left(&case.lead) {
            return Ok(Some((format!("the finding remains at {width} px"), !is_broken)));
        }
        self.stayed.extend(self.cleared.iter().filter(|index| is_left(index)));
        if let Some(objection) = seen.objection {
            return Ok(Some((objection, !is_broken)));
        }
        if is_broken && let Some(stacking) = disturbance::needless_stacking(&seen.movement) {
            return Ok(Some((format!("at {width} px {stacking}"), false)));
        }
        let Some(moved) = disturbance::first_move(&seen.movement, disturbance::STILL_PX) else {
            return Ok(None);
        };
        // The same change may mend other elements at other widths.
        let others = (0..scene.live.len())
            .filter(|index| !self.cleared.contains(index) && scene.can_share_a_fix(case.lead, *index));
        let others: Vec<usize> = others.collect();
        if others.iter().any(|index| holds(index) && !is_left(index)) {
            let rules = trial::rules_of_findings(scene, width);
            let before = measure::keys_of(&measure::hits(scene.sampler, &rules, width).await?);
            let went = others
                .iter()
                .filter(|index| before.contains(&key_of(&scene.live[**index].hit)) && !is_left(index));
            went.for_each(|&index| self.add(scene, index));
        }
        let is_slight = disturbance::first_move(&seen.movement, Zone::SLIGHT_PX).is_none();
        let hoped_for = [&self.cleared[..], &others[..]].concat();
        if !Zone::of(scene, &hoped_for).allows(width, is_slight) {
            return Ok(Some(moved_at(width, &moved)));
        }
        self.moves.push((width, moved, is_slight));
        Ok(None)
    }

    fn verdict(&self, scene: &Scene<'_>) -> std::result::Result<Vec<usize>, Objection> {
        let zone = Zone::of(scene, &self.cleared);
        match self.moves.iter().find(|(width, _, is_slight)| !zone.allows(*width, *is_slight)) {
            Some((width, moved, _)) => Err(moved_at(*width, moved)),
            None => Ok(self.cleared.iter().copied().filter(|index| !self.stayed.contains(index)).collect()),
        }
    }
}

fn moved_at(width: u32, moved: &str) -> Objection {
    (format!("at {width} px, which was sound, {moved}"), true)
}
