//! One finding under investigation, and the search among its remedies for the one that disturbs the page least.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::{Severity, Widths};
use pageglass_page::experiment::{Edit, Experiment};
use pageglass_rules::{Diagnosis, Hit, LiveFinding, Selection, disturbance};

use super::Scene;
use super::attempt::{Attempt, Base};
use super::remedies::{Chain, Licence, Remedy};
use super::trial::{self, Objection, Reason, Seen, Subject, Trial};
use crate::diagnose::classes::awkwardness;
use crate::diagnose::measure::{Key, key_of};
use crate::diagnose::outcome::{Blame, NO_TIME, Outcome};
use crate::sweep;

const MAX_TRIALS: usize = 50;
const MAX_TRIED_ALONE: usize = 2;
const MAX_FOLLOW_UPS: usize = 4;
/// About the least that a second remedy costs.
const FOLLOW_UP_COST: f64 = 0.7;
/// A change that takes away this much of a fault is to blame for it, if none takes away all.
const BLAMED_SHARE: f64 = 0.6;
/// For a remedy that leaves all the other findings at its width as they are. One cause is likelier than several.
const LEFTOVER_COST: f64 = 0.8;
const NO_REMEDY: &str = "no change of its styles that pageglass knows clears it";
const CHANGES_DESIGN: &str = "what clears it would change the design";
const ISLAND: &str = "it would hold only in a band of widths that starts at no breakpoint";
const GONE: &str = "the page no longer showed it when its cause was looked for";

/// A remedy that clears the finding where it was tried, and keeps the design there.
pub struct Candidate {
    pub attempt: Attempt,
    pub edits: Vec<Edit>,
    /// The findings that go with it, the lead first.
    pub cleared: Vec<usize>,
    cost: f64,
}

/// What is left of a fault after a remedy, and at which width.
struct Remainder {
    base: Base,
    width: u32,
    hit: Hit,
}

/// The likeliest cause so far.
struct Suspicion {
    blame: Blame,
    /// An experiment cleared the finding by it.
    is_confirmed: bool,
    findings: Vec<usize>,
}

enum State {
    Searching,
    /// The first of the candidates awaits its proof.
    Proving,
    Proved,
    GivenUp,
}

pub struct Case<'a> {
    pub subject: Subject<'a>,
    untried: Vec<Attempt>,
    remainders: Vec<Remainder>,
    candidates: Vec<Candidate>,
    state: State,
    /// The edits that were tried, each with its width.
    tried: HashSet<String>,
    follow_ups: usize,
    suspicion: Option<Suspicion>,
    /// Why the best remedy that cleared it is not offered.
    objection: Option<String>,
}

/// What the page shows unchanged at each width that a case has asked about.
pub type Baselines = HashMap<u32, HashSet<Key>>;

impl<'a> Case<'a> {
    pub async fn open(scene: &mut Scene<'a>, lead: usize) -> Result<Self> {
        let one = &scene.live[lead];
        scene.sampler.go_to(one.viewport.width).await?;
        let subject = Subject::of(scene, lead).await?;
        scene.breakpoints.learn_spellings(&subject.experiment).await?;
        let chain = Chain::trace(scene, lead, &one.hit, one.viewport.width, &subject.experiment).await?;
        // What sets a size is its cause, with no need of an experiment.
        let is_plain = subject.is_of_size || chain.kind == Diagnosis::NotAsDrawn;
        let untried = Attempt::all_from(chain, None);
        let suspect =
            |first: &Attempt| Suspicion { blame: first.blame(), is_confirmed: false, findings: vec![lead] };
        Ok(Self {
            subject,
            suspicion: untried.first().filter(|_| is_plain).map(suspect),
            untried,
            remainders: Vec::new(),
            candidates: Vec::new(),
            state: State::Searching,
            tried: HashSet::new(),
            follow_ups: 0,
            objection: None,
        })
    }

    pub fn lead(&self) -> usize {
        self.subject.lead
    }

    pub fn experiment(&self) -> &Experiment<'a> {
        &self.subject.experiment
    }

    fn is_blamed(&self) -> bool {
        self.suspicion.as_ref().is_some_and(|suspicion| suspicion.is_confirmed)
    }

    /// A remedy's cost only grows when it is tried, so the search ends once a tried one is the cheapest.
    pub async fn search(
        &mut self,
        scene: &Scene<'_>,
        baselines: &mut Baselines,
        deadline: Instant,
    ) -> Result<()> {
        while matches!(self.state, State::Searching) && Instant::now() < deadline {
            let is_blamed = self.is_blamed();
            self.untried.retain(|attempt| attempt.remedy.is_offered || !is_blamed);
            self.untried.sort_by(|one, other| one.cost().total_cmp(&other.cost()));
            self.candidates.sort_by(|one, other| one.cost.total_cmp(&other.cost));
            self.remainders.sort_by(|one, other| one.base.cost.total_cmp(&other.base.cost));
            let best = self.candidates.first().map_or(f64::INFINITY, |best| best.cost);
            let [attempt, follow_up] = [
                self.untried.first().map(Attempt::cost),
                self.remainders
                    .first()
                    .filter(|_| self.follow_ups < MAX_FOLLOW_UPS)
                    .map(|left| left.base.head_start() + FOLLOW_UP_COST),
            ]
            .map(|cost| cost.filter(|_| self.tried.len() < MAX_TRIALS).unwrap_or(f64::INFINITY));
            match () {
                () if best.min(attempt).min(follow_up).is_infinite() => self.give_up(NO_REMEDY),
                () if best <= attempt.min(follow_up) => self.state = State::Proving,
                () if follow_up < attempt => self.follow_up(scene).await?,
                () => {
                    let attempt = self.untried.remove(0);
                    self.try_out(scene, baselines, attempt, deadline).await?;
                }
            }
        }
        Ok(())
    }

    /// Reasons again about what a remedy leaves, with that remedy made.
    async fn follow_up(&mut self, scene: &Scene<'_>) -> Result<()> {
        let Remainder { base, width, hit } = self.remainders.remove(0);
        self.follow_ups += 1;
        scene.sampler.go_to(width).await?;
        // A rule that is added for a trial cannot be edited in turn.
        let in_place: Vec<Edit> = base.edits.iter().filter(|edit| !edit.is_new_rule()).cloned().collect();
        self.experiment().apply(&in_place).await?;
        let chain = Chain::trace(scene, self.lead(), &hit, width, self.experiment()).await;
        self.experiment().undo().await?;
        let attempts = Attempt::all_from(chain?.without(&in_place), Some(base));
        // The second remedy may turn out to be the only one that was needed.
        self.untried.extend(
            attempts.iter().take(MAX_TRIED_ALONE).map(|attempt| Attempt { base: None, ..attempt.clone() }),
        );
        self.untried.extend(attempts);
        Ok(())
    }

    /// The widths at which the fault outlasts a remedy.
    async fn left_by(&self, scene: &Scene<'_>, base: &Base, deadline: Instant) -> Result<Widths> {
        let own = Selection::of(|rule| rule.name == scene.live[self.lead()].hit.rule.name);
        self.experiment().apply(&base.edits).await?;
        let found = sweep::survey(scene.sampler, &own, &[], deadline).await;
        self.experiment().undo().await?;
        let is_another_fault = |left: &LiveFinding| {
            scene.strangers(&base.cleared).iter().any(|&index| scene.live[index].hit.key() == left.hit.key())
        };
        let mut widths = Widths::default();
        found?
            .iter()
            .filter(|left| !is_another_fault(left))
            .for_each(|left| widths.extend(&left.finding.widths));
        Ok(if widths.is_empty() { scene.ranges[self.lead()].clone() } else { widths })
    }

    async fn try_out(
        &mut self,
        scene: &Scene<'_>,
        baselines: &mut Baselines,
        attempt: Attempt,
        deadline: Instant,
    ) -> Result<()> {
        let (lead, width) = (&scene.live[self.lead()], attempt.width());
        let before = trial::baseline(scene, baselines, width).await?;
        let was_there = |one: &LiveFinding| before.contains(&key_of(&one.hit));
        if !was_there(lead) {
            // A second remedy may be for a width at which only another of the fault's findings holds.
            if lead.finding.widths.contains(width) {
                self.give_up(GONE);
            }
            return Ok(());
        }
        if let Some(base) =
            attempt.base.as_ref().filter(|base| attempt.remedy.is_scoped() && base.left_at.get().is_none())
        {
            let _ = base.left_at.set(self.left_by(scene, base, deadline).await?);
        }
        let (edits, _) = attempt.edits(scene, &[self.lead()], self.experiment()).await?;
        let fingerprint = edits.iter().map(|edit| {
            format!("{} {} {:?} {}", edit.suspect.order, edit.suspect.selector, edit.selector, edit.summary())
        });
        if !self.tried.insert(format!("{width} {} {}", fingerprint.collect::<String>(), attempt.parts())) {
            return Ok(());
        }
        let trial =
            Trial { scene, subjects: vec![&self.subject], edits: &edits, licence: attempt.remedy.licence };
        let mut seen = trial.first(width).await?;
        if let Some(left) = seen.hit_of(lead) {
            if left.excess() < lead.hit.excess() * (1.0 - BLAMED_SHARE) {
                let findings = vec![self.lead()];
                self.suspicion.get_or_insert(Suspicion {
                    blame: attempt.blame(),
                    is_confirmed: false,
                    findings: findings.clone(),
                });
                self.note_remainder(&attempt, edits, findings, width, left.clone());
            }
            self.add(&attempt, attempt.remedy.successors(&attempt.chain));
            return Ok(());
        }
        let goes = |&index: &usize| {
            let one = &scene.live[index];
            scene.can_share_a_fix(self.lead(), index) && was_there(one) && seen.is_without(one)
        };
        let mut cleared = attempt.base.as_ref().map_or(vec![self.lead()], |base| base.cleared.clone());
        cleared.extend(
            (0..scene.live.len()).filter(|index| !cleared.contains(index) && goes(index)).collect::<Vec<_>>(),
        );
        seen.objection = seen.objection.take().or_else(|| seen.unmasked(scene, &cleared, width));
        let is_akin = |one: &LiveFinding| !self.subject.is_of_size || one.finding.group == lead.finding.group;
        let left = scene
            .strangers(&cleared)
            .into_iter()
            .filter(|&index| was_there(&scene.live[index]) && is_akin(&scene.live[index]));
        let left = left.count() as f64;
        let leftover = left / (left + cleared.len() as f64);
        let extra = LEFTOVER_COST * leftover + awkwardness(&edits, &scene.vocabularies.of(lead));
        self.weigh(attempt, edits, cleared, seen, extra);
        Ok(())
    }

    fn weigh(
        &mut self,
        attempt: Attempt,
        mut edits: Vec<Edit>,
        cleared: Vec<usize>,
        seen: Seen,
        extra_cost: f64,
    ) {
        let has_only_moved = matches!(seen.objection, Some(Objection { reason: Reason::Remains(..), .. }));
        if !self.is_blamed() && (!has_only_moved || self.suspicion.is_none()) {
            let findings = if has_only_moved { vec![self.lead()] } else { cleared.clone() };
            self.suspicion =
                Some(Suspicion { blame: attempt.blame(), is_confirmed: !has_only_moved, findings });
        }
        if !has_only_moved && !self.subject.is_of_size {
            self.untried.retain(|other| {
                !Arc::ptr_eq(&other.chain, &attempt.chain) || !other.remedy.goes_beyond(&attempt.remedy)
            });
            self.add(&attempt, attempt.remedy.shorter());
            self.untried.extend(attempt.on_less());
        }
        match seen.objection {
            _ if !attempt.remedy.is_offered => {
                self.objection = self.objection.take().or(Some(CHANGES_DESIGN.into()))
            }
            Some(Objection { reason: Reason::Remains(width, hit), .. }) => {
                self.add(&attempt, attempt.remedy.successors(&attempt.chain));
                self.note_remainder(&attempt, edits, cleared, width, *hit)
            }
            Some(objection) => self.reject(Candidate { attempt, edits, cleared, cost: 0.0 }, objection),
            None => {
                let cost = attempt.cost()
                    + disturbance::cost(&seen.movement)
                        * f64::from(attempt.remedy.licence != Licence::Restores)
                    + extra_cost;
                if attempt.base.is_none() {
                    // It has no need of the remedy that it was found through.
                    let own = attempt.remedy.fingerprint(&attempt.chain);
                    self.untried.retain(|other| {
                        other.base.is_none() || other.remedy.fingerprint(&other.chain) != own
                    });
                }
                if let Some(first) = edits.first_mut() {
                    first.scrollers = seen.scrollers;
                }
                self.candidates.push(Candidate { attempt, edits, cleared, cost });
            }
        }
    }

    fn add(&mut self, like: &Attempt, remedies: Vec<Remedy>) {
        self.untried.extend(remedies.into_iter().map(|remedy| like.with(remedy)));
    }

    fn note_remainder(
        &mut self,
        attempt: &Attempt,
        edits: Vec<Edit>,
        cleared: Vec<usize>,
        width: u32,
        hit: Hit,
    ) {
        if attempt.remedy.is_offered && attempt.remedy.licence != Licence::Clips && !self.subject.is_of_size {
            let base = Base {
                edits,
                blame: attempt.blame(),
                cost: attempt.cost(),
                cleared,
                left_at: OnceLock::new(),
            };
            self.remainders.push(Remainder { base, width, hit });
        }
    }

    fn reject(
        &mut self,
        Candidate { attempt, edits, cleared, .. }: Candidate,
        Objection { text, reason }: Objection,
    ) {
        let named = |edit: &Edit| {
            format!("{} on {}", edit.summary(), edit.selector.as_ref().unwrap_or(&edit.suspect.selector))
        };
        let change = edits.iter().map(named).collect::<Vec<_>>().join(", and ");
        self.objection.get_or_insert_with(|| format!("{change} clears it where it is worst, but {text}"));
        self.add(&attempt, attempt.remedy.narrower(&attempt.chain, matches!(reason, Reason::Elsewhere)));
        self.untried.extend(attempt.with_scoped_base().filter(|_| matches!(reason, Reason::Elsewhere)));
        if let Reason::Remains(width, hit) = reason {
            self.note_remainder(&attempt, edits, cleared, width, *hit);
        }
    }

    /// The one that awaits its proof.
    pub fn candidate(&self) -> Option<&Candidate> {
        self.candidates.first().filter(|_| matches!(self.state, State::Proving))
    }

    /// A scoped remedy's query follows from all that it clears. It fails if that is one which no author would write.
    pub async fn scope_to(&mut self, scene: &Scene<'_>, cleared: Vec<usize>) -> Result<()> {
        let Some(candidate) = self.candidates.first_mut() else { return Ok(()) };
        let scrollers = candidate.edits.first().map(|first| first.scrollers.clone()).unwrap_or_default();
        let (edits, is_island) = candidate.attempt.edits(scene, &cleared, &self.subject.experiment).await?;
        candidate.edits = edits;
        if let Some(first) = candidate.edits.first_mut() {
            first.scrollers = scrollers;
        }
        candidate.cleared = cleared;
        if is_island
            && !self.subject.is_of_size
            && scene.live[self.subject.lead].finding.severity > Severity::Info
        {
            self.conclude(Err(Objection { text: ISLAND.into(), reason: Reason::Here }));
        }
        Ok(())
    }

    /// With the findings that the candidate clears at all their widths, or with why it fails.
    pub fn conclude(&mut self, proof: std::result::Result<Vec<usize>, Objection>) {
        match proof {
            Ok(cleared) => (self.candidates[0].cleared, self.state) = (cleared, State::Proved),
            Err(objection) => {
                let failed = self.candidates.remove(0);
                self.reject(failed, objection);
                self.state = State::Searching;
            }
        }
    }

    pub fn give_up(&mut self, reason: &str) {
        if !self.is_over() {
            self.objection.get_or_insert_with(|| reason.into());
            self.state = State::GivenUp;
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.state, State::Proved | State::GivenUp)
    }

    pub fn claims(&self, finding: usize) -> bool {
        finding == self.lead() || self.candidates.first().is_some_and(|best| best.cleared.contains(&finding))
    }

    pub fn into_outcome(mut self) -> Outcome {
        if matches!(self.state, State::Proved) {
            let Candidate { attempt, edits, cleared, .. } = self.candidates.remove(0);
            return Outcome { findings: cleared, blame: Some(attempt.blame()), fix: Ok(edits), clash: None };
        }
        let reason =
            self.objection.filter(|_| matches!(self.state, State::GivenUp)).unwrap_or(NO_TIME.into());
        let (blame, findings) = self.suspicion.map(|suspicion| (suspicion.blame, suspicion.findings)).unzip();
        Outcome {
            findings: findings.unwrap_or(vec![self.subject.lead]),
            blame,
            fix: Err(reason),
            clash: None,
        }
    }
}
