//! One finding under investigation, and the search among its remedies for the one that disturbs the page least.

use std::collections::HashSet;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::artifact::Handle;
use pageglass_page::experiment::{Edit, Experiment};
use pageglass_rules::{Diagnosis, LiveFinding, Selection, disturbance};

use super::Scene;
use super::remedies::{self, Chain, Remedy};
use super::trial::{self, Trial};
use super::zone::Zone;
use crate::diagnose::measure::{self, Key, key_of};
use crate::diagnose::outcome::{Blame, NO_TIME, Outcome};

const MAX_TRIALS: usize = 26;
/// A change that takes away this much of a fault is to blame for it, if none takes away all.
const BLAMED_SHARE: f64 = 0.6;
/// For a remedy that leaves all of the finding's lookalikes as they are.
const LEFTOVER_COST: f64 = 0.8;
const NO_REMEDY: &str = "no change of its styles that pageglass knows clears it";
const CHANGES_DESIGN: &str = "what clears it would change the design";
const GONE: &str = "the page no longer showed it when its cause was looked for";

/// A remedy that clears the finding where it is worst, and keeps the design there.
pub struct Candidate {
    pub remedy: Remedy,
    pub edits: Vec<Edit>,
    /// The findings that go with it, the lead first.
    pub cleared: Vec<usize>,
    cost: f64,
}

enum State {
    Searching,
    /// The first of the candidates awaits its proof.
    Proving,
    Proved,
    GivenUp,
}

pub struct Case<'a> {
    pub lead: usize,
    pub experiment: Experiment<'a>,
    /// The elements of the lead and of its lookalikes.
    pub involved: Vec<Handle>,
    /// A script may have to answer a change before the fault goes.
    pub awaits_scripts: bool,
    chain: Chain,
    untried: Vec<Remedy>,
    candidates: Vec<Candidate>,
    state: State,
    trials: usize,
    /// What the page shows unchanged, where the finding is worst.
    before: Option<HashSet<Key>>,
    /// The likeliest cause so far, whether an experiment cleared the finding by it, and all that it then cleared.
    suspected: Option<(Blame, bool, Vec<usize>)>,
    /// Why the best remedy that cleared it is not offered.
    objection: Option<String>,
}

impl<'a> Case<'a> {
    pub async fn open(scene: &mut Scene<'a>, lead: usize) -> Result<Self> {
        let (sampler, one) = (scene.sampler, &scene.live[lead]);
        let subject = one.hit.element.as_ref().map(|element| element.handle).unwrap_or_default();
        let experiment = sampler.page.experiment(subject)?;
        sampler.go_to(one.viewport.width).await?;
        // The handles of a frame, and the names of elements, need a fresh look.
        sampler.page.frames().scan().await?;
        scene.breakpoints.learn_spellings(&experiment).await?;
        let lookalikes = scene.live.iter().filter(|other| other.finding.group == one.finding.group);
        let involved = [one]
            .into_iter()
            .chain(lookalikes)
            .flat_map(|one| one.hit.elements())
            .map(|element| element.handle)
            .collect();
        let chain = Chain::trace(scene, lead, &experiment).await?;
        let untried = remedies::propose(&chain);
        // What sets a size is its cause, with no need of an experiment.
        let is_plain =
            matches!(chain.kind, Diagnosis::TextSize | Diagnosis::TargetSize | Diagnosis::NotAsDrawn);
        let likeliest =
            untried.iter().min_by(|one, other| one.cost.total_cmp(&other.cost)).filter(|_| is_plain);
        Ok(Self {
            lead,
            involved,
            awaits_scripts: sampler.page.inspector().may_be_sized_by_script(subject).await?,
            suspected: likeliest.map(|remedy| (remedy.blame(&chain), false, vec![lead])),
            experiment,
            chain,
            untried,
            candidates: Vec::new(),
            state: State::Searching,
            trials: 0,
            before: None,
            objection: None,
        })
    }

    /// A remedy's cost only grows when it is tried, so the search ends once a tried one is the cheapest.
    pub async fn search(&mut self, scene: &Scene<'_>, deadline: Instant) -> Result<()> {
        while matches!(self.state, State::Searching) && Instant::now() < deadline {
            self.untried.sort_by(|one, other| one.cost.total_cmp(&other.cost));
            self.candidates.sort_by(|one, other| one.cost.total_cmp(&other.cost));
            let is_blamed = self.suspected.as_ref().is_some_and(|(_, is_sure, _)| *is_sure);
            self.untried.retain(|remedy| remedy.is_offered || !is_blamed);
            let next = self.untried.first().filter(|_| self.trials < MAX_TRIALS).map(|remedy| remedy.cost);
            match (self.candidates.first(), next) {
                (Some(best), next) if next.is_none_or(|cost| best.cost <= cost) => {
                    self.state = State::Proving
                }
                (_, Some(_)) => {
                    let remedy = self.untried.remove(0);
                    self.try_out(scene, remedy).await?;
                }
                (_, None) => self.give_up(NO_REMEDY),
            }
        }
        Ok(())
    }

    async fn try_out(&mut self, scene: &Scene<'_>, remedy: Remedy) -> Result<()> {
        let (sampler, lead) = (scene.sampler, &scene.live[self.lead]);
        let (width, own) = (lead.viewport.width, Selection::of(|rule| rule.name == lead.hit.rule.name));
        if self.before.is_none() {
            let rules = trial::rules_of_findings(scene, width);
            self.before = Some(measure::keys_of(&measure::hits(sampler, &rules, width).await?));
        }
        let was_there =
            |one: &LiveFinding| self.before.as_ref().is_some_and(|before| before.contains(&key_of(&one.hit)));
        if !was_there(lead) {
            self.give_up(GONE);
            return Ok(());
        }
        let edits = remedy.edits(&self.chain, &Zone::of(scene, &[self.lead]), &self.experiment).await?;
        self.trials += 1;
        let trial = Trial { scene, case: self, edits: &edits, clips: remedy.clips };
        let result = trial.at_worst(width, &own).await?;
        let seen = match result {
            Ok(seen) => seen,
            Err(left) => {
                if left < lead.hit.excess() * (1.0 - BLAMED_SHARE) && self.suspected.is_none() {
                    self.suspected = Some((remedy.blame(&self.chain), false, vec![self.lead]));
                }
                // Another rule may outrank the one that was edited.
                self.untried.extend(remedy.outranking(&self.chain));
                return Ok(());
            }
        };
        let is_cleared = |&index: &usize| {
            let one = &scene.live[index];
            index != self.lead
                && scene.can_share_a_fix(self.lead, index)
                && was_there(one)
                && !seen.keys.contains(&key_of(&one.hit))
        };
        let cleared: Vec<usize> =
            [self.lead].into_iter().chain((0..scene.live.len()).filter(is_cleared)).collect();
        let lookalikes = scene
            .live
            .iter()
            .enumerate()
            .filter(|(_, one)| one.finding.group == lead.finding.group && was_there(one));
        let (all, left) = lookalikes.fold((0.0, 0.0), |(all, left), (index, _)| {
            (all + 1.0, left + f64::from(!cleared.contains(&index)))
        });
        if !self.suspected.as_ref().is_some_and(|(_, is_sure, _)| *is_sure) && !seen.has_only_moved {
            self.suspected = Some((remedy.blame(&self.chain), true, cleared.clone()));
        }
        match seen.objection {
            _ if !remedy.is_offered => self.objection = self.objection.take().or(Some(CHANGES_DESIGN.into())),
            Some(objection) if !seen.has_only_moved => self.reject(&remedy, &edits, &objection, false),
            Some(_) => {}
            None => {
                let cost = remedy.cost + disturbance::cost(&seen.movement) + LEFTOVER_COST * left / all;
                self.candidates.push(Candidate { remedy, edits, cleared, cost });
            }
        }
        Ok(())
    }

    fn reject(&mut self, remedy: &Remedy, edits: &[Edit], objection: &str, is_elsewhere: bool) {
        let change = edits.iter().map(Edit::summary).collect::<Vec<_>>().join(", and ");
        self.objection.get_or_insert_with(|| format!("{change} clears it, but {objection}"));
        self.untried.extend(remedy.narrower(&self.chain, is_elsewhere));
    }

    /// The one that awaits its proof.
    pub fn candidate(&self) -> Option<&Candidate> {
        self.candidates.first().filter(|_| matches!(self.state, State::Proving))
    }

    /// A scoped remedy's query follows from all that it clears, which only its trial has told.
    pub async fn scope_to(&mut self, zone: &Zone) -> Result<()> {
        if let Some(candidate) = self.candidates.first_mut().filter(|candidate| candidate.remedy.is_scoped())
        {
            candidate.edits = candidate.remedy.edits(&self.chain, zone, &self.experiment).await?;
        }
        Ok(())
    }

    /// The findings that it clears at all their widths, or why it fails. `is_elsewhere`: at a width that was sound.
    pub fn conclude(&mut self, proof: std::result::Result<Vec<usize>, (String, bool)>) {
        match proof {
            Ok(cleared) => (self.candidates[0].cleared, self.state) = (cleared, State::Proved),
            Err((objection, is_elsewhere)) => {
                let Candidate { remedy, edits, .. } = self.candidates.remove(0);
                self.reject(&remedy, &edits, &objection, is_elsewhere);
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
        finding == self.lead || self.candidates.first().is_some_and(|best| best.cleared.contains(&finding))
    }

    pub fn into_outcome(mut self) -> Outcome {
        if matches!(self.state, State::Proved) {
            let Candidate { remedy, edits, cleared, .. } = self.candidates.remove(0);
            return Outcome {
                findings: cleared,
                blame: Some(remedy.blame(&self.chain)),
                fix: Ok(edits),
                clash: None,
            };
        }
        let reason =
            self.objection.filter(|_| matches!(self.state, State::GivenUp)).unwrap_or(NO_TIME.into());
        let (blame, findings) = self.suspected.map(|(blame, _, cleared)| (blame, cleared)).unzip();
        Outcome { findings: findings.unwrap_or(vec![self.lead]), blame, fix: Err(reason), clash: None }
    }
}

impl Scene<'_> {
    /// A colour has its own cause, whatever else happens to clear it.
    pub fn can_share_a_fix(&self, lead: usize, other: usize) -> bool {
        let [lead, other] = [lead, other].map(|index| &self.live[index]);
        let frame = |one: &LiveFinding| one.hit.element.as_ref().map(|element| element.handle.frame);
        other.diagnosis().is_some_and(|kind| kind != Diagnosis::Contrast) && frame(lead) == frame(other)
    }
}
