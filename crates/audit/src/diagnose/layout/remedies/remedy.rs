//! A remedy, and the edits that make it: first in the rule where it belongs, then for fewer elements or widths.

use pageglass_engine::Result;
use pageglass_page::experiment::{Edit, Experiment, Suspect};

use super::chain::Chain;
use super::sites::{self, Place};
use crate::diagnose::layout::zone::Zone;
use crate::diagnose::outcome::Blame;

/// For each end of the finding's range at which the guilty rule's own media query switches.
const EDGE_BONUS: f64 = 0.7;
const OTHER_RULE_COST: f64 = 0.3;
const OWN_QUERY_COST: f64 = 0.4;
const NEW_QUERY_COST: f64 = 0.7;
const STEP_COST: f64 = 0.15;

/// One change to one box.
#[derive(Debug, Clone)]
pub struct Step {
    pub link: usize,
    /// Written as in a rule.
    pub set: String,
    /// The declaration at fault, whose rule gets the change. Without one, something is missing.
    pub guilty: Option<Suspect>,
    pub removes: bool,
    /// It is only for what is narrower than this.
    pub below: Option<u32>,
}

impl Step {
    pub fn change(link: usize, guilty: &Suspect, set: impl Into<String>) -> Self {
        Self { link, set: set.into(), guilty: Some(guilty.clone()), removes: false, below: None }
    }

    /// `set` takes the guilty declaration's place, and may be nothing.
    pub fn replace(link: usize, guilty: &Suspect, set: impl Into<String>) -> Self {
        Self { removes: true, ..Self::change(link, guilty, set) }
    }

    /// Where the box already has the first property by a rule of its own, that declaration is the one at fault.
    pub fn add(chain: &Chain, link: usize, set: impl Into<String>) -> Self {
        let set = set.into();
        let declared = chain.links[link].declaration(set.split(':').next().unwrap_or_default());
        let guilty =
            declared.filter(|one| !sites::is_universal(one) && !one.property.starts_with("all")).cloned();
        Self { link, set, guilty, removes: false, below: None }
    }

    fn first_declaration(&self) -> (String, String) {
        Edit::setting(&Suspect::default(), &self.set).changes.into_iter().next().unwrap_or_default()
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Reach {
    /// In the guilty rule, or in the best or a later place for what is missing.
    Plain(usize),
    /// In a rule that the box already has under a media query.
    OwnQuery,
    NewQuery,
}

/// What a remedy may do that would count against another.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Licence {
    #[default]
    None,
    /// It cuts off what nobody is meant to see.
    Clips,
    /// It brings back what the page has at the widths around, so there is no other design to keep.
    Restores,
    /// The opposite of a licence: it has no reason to move anything.
    Still,
}

#[derive(Debug, Clone)]
pub struct Remedy {
    pub cost: f64,
    /// The first is the one to blame.
    steps: Vec<Step>,
    why: String,
    reach: Reach,
    /// Tried only once this one has failed, however little they would disturb the page.
    fallbacks: Vec<Remedy>,
    /// Edits that no step can say.
    fixed: Option<Vec<Edit>>,
    pub licence: Licence,
    /// Otherwise it only tells whether its declaration is to blame.
    pub is_offered: bool,
}

impl Remedy {
    pub fn new(cost: f64, step: Step, why: impl Into<String>) -> Self {
        let (steps, why, reach) = (vec![step], why.into(), Reach::Plain(0));
        Self {
            cost,
            steps,
            why,
            reach,
            fallbacks: Vec::new(),
            fixed: None,
            licence: Licence::None,
            is_offered: true,
        }
    }

    pub fn with(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.extend(steps);
        self.fallbacks.clear();
        self
    }

    pub fn or_else(self, fallbacks: Vec<Self>) -> Self {
        Self { fallbacks, ..self }
    }

    /// The same with one step fewer, each at a cost that has it tried before this one is taken.
    pub fn shorter(&self) -> Vec<Self> {
        let without = |dropped: usize| {
            let mut shorter = Self { cost: self.cost - STEP_COST, fallbacks: Vec::new(), ..self.clone() };
            shorter.steps.remove(dropped);
            shorter
        };
        (1..self.steps.len()).rev().map(without).collect()
    }

    /// It does all that the other does, and more.
    pub fn goes_beyond(&self, other: &Self) -> bool {
        let has = |step: &Step| {
            self.steps
                .iter()
                .any(|own| (own.link, &own.set, own.removes) == (step.link, &step.set, step.removes))
        };
        self.steps.len() > other.steps.len() && other.steps.iter().all(has)
    }

    pub fn made_by(self, edits: Vec<Edit>) -> Self {
        Self { fixed: Some(edits), ..self }
    }

    pub fn dearer(self, by: f64) -> Self {
        let fallbacks = self.fallbacks.into_iter().map(|fallback| fallback.dearer(by)).collect();
        Self { cost: self.cost + by, fallbacks, ..self }
    }

    /// For the widths of the fault alone, from the first.
    pub fn scoped(self) -> Self {
        Self { reach: Reach::NewQuery, cost: self.cost + NEW_QUERY_COST, ..self }
    }

    pub fn clipping(self) -> Self {
        Self { licence: Licence::Clips, ..self }
    }

    pub fn restoring(self) -> Self {
        Self { licence: Licence::Restores, ..self }
    }

    pub fn still(self) -> Self {
        Self { licence: Licence::Still, ..self }
    }

    pub fn only_to_blame(self) -> Self {
        Self { is_offered: false, ..self }
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub fn link(&self) -> usize {
        self.steps[0].link
    }

    /// With what its place says for or against it. None if there is no place for it.
    pub fn weighed(self, chain: &Chain) -> Option<Self> {
        let first = &self.steps[0];
        let edges = first.guilty.as_ref().map_or(0, |guilty| chain.shared_edges(guilty));
        let by = chain.remoteness(first.link) - EDGE_BONUS * edges as f64;
        // The box has a rule for just the widths of the fault, and that is where its author saw to such things.
        let is_for_the_fault = |place: Place| edges == 0 && chain.shared_edges(&place.suspect) > 0;
        if let Some(own) = self.at(Reach::OwnQuery, by - EDGE_BONUS / 2.0, chain)
            && first.guilty.is_some()
            && !first.removes
            && sites::under_own_query(chain, first).is_some_and(is_for_the_fault)
        {
            return Some(Self { fallbacks: vec![self.dearer(by)], ..own });
        }
        self.steps.iter().all(|step| self.place_of(step, chain).is_some()).then(|| self.dearer(by))
    }

    pub fn fingerprint(&self, chain: &Chain) -> String {
        let of = |step: &Step| {
            let place = self
                .place_of(step, chain)
                .map(|place| (place.suspect.order, place.suspect.selector, place.selector));
            let removed = step.guilty.as_ref().filter(|_| step.removes).map(|guilty| &guilty.property);
            format!(
                "{place:?} {} {:?} {removed:?} {:?}",
                step.set,
                step.below,
                self.fixed.as_ref().map(|edits| edits[0].summary())
            )
        };
        self.steps.iter().map(of).collect()
    }

    pub fn is_scoped(&self) -> bool {
        self.reach == Reach::NewQuery
    }

    fn place_of(&self, step: &Step, chain: &Chain) -> Option<Place> {
        match (self.reach, &step.guilty) {
            (Reach::OwnQuery, _) => sites::under_own_query(chain, step),
            (_, Some(guilty)) => Some(sites::of_guilty(guilty)),
            (reach, None) => {
                let mut places = sites::for_missing(chain, step.link, &step.first_declaration().0);
                let rank = if let Reach::Plain(rank) = reach { rank } else { 0 };
                places.truncate(rank + 1);
                places.pop()
            }
        }
    }

    fn at(&self, reach: Reach, by: f64, chain: &Chain) -> Option<Self> {
        let other = Self { reach, cost: self.cost + by, fallbacks: Vec::new(), ..self.clone() };
        let is_placed = other.steps.iter().all(|step| other.place_of(step, chain).is_some());
        (is_placed
            && self.fixed.is_none()
            && (other.is_scoped() || other.fingerprint(chain) != self.fingerprint(chain)))
        .then_some(other)
    }

    /// The same for fewer elements, and if it failed only where the page was sound, for fewer widths.
    pub fn narrower(&self, chain: &Chain, is_elsewhere: bool) -> Vec<Self> {
        let Reach::Plain(rank) = self.reach else { return self.fallbacks.clone() };
        let mut narrower = vec![self.at(Reach::Plain(rank + 1), OTHER_RULE_COST, chain)];
        if is_elsewhere && rank == 0 {
            narrower.push(self.at(Reach::OwnQuery, OWN_QUERY_COST, chain));
            narrower.push(self.at(Reach::NewQuery, NEW_QUERY_COST, chain));
        }
        narrower.into_iter().flatten().chain(self.fallbacks.clone()).collect()
    }

    /// What to try once it has not cleared the finding. A rule for all elements may have outranked it.
    pub fn successors(&self, chain: &Chain) -> Vec<Self> {
        let first = &self.steps[0];
        let has_rival = first.guilty.is_none()
            && chain.links[first.link].declaration(&first.first_declaration().0).is_some();
        let elsewhere = match self.reach {
            Reach::Plain(rank) if has_rival => self.at(Reach::Plain(rank + 1), OTHER_RULE_COST, chain),
            _ => None,
        };
        self.fallbacks.iter().cloned().chain(elsewhere).collect()
    }

    pub fn blame(&self, chain: &Chain) -> Blame {
        let (first, why) = (&self.steps[0], self.why.clone());
        // A rule that was written for these widths is the one that forgot.
        let guilty = first.guilty.clone().filter(|_| self.reach != Reach::OwnQuery || first.set.is_empty());
        match guilty {
            Some(suspect) => Blame { suspect, lacks: None, why },
            None => {
                let suspect = self.place_of(first, chain).map(|place| place.suspect).unwrap_or_default();
                Blame { suspect, lacks: Some(first.first_declaration()), why }
            }
        }
    }

    /// Added to the `edits` that it builds on.
    pub async fn edits(
        &self,
        mut edits: Vec<Edit>,
        chain: &Chain,
        zone: &Zone,
        experiment: &Experiment<'_>,
    ) -> Result<Vec<Edit>> {
        edits.extend(self.fixed.iter().flatten().cloned());
        for step in self.steps.iter().filter(|_| self.fixed.is_none()) {
            let Some(Place { suspect, selector, overrides }) = self.place_of(step, chain) else { continue };
            let below = step.below.map(|width| format!("(max-width: {}px)", width.saturating_sub(1)));
            let only_at = below.or(zone.query.clone().filter(|_| self.is_scoped()));
            let overrides = overrides || (suspect.is_attribute && only_at.is_some());
            let mut edit = Edit { selector, only_at, overrides, ..Edit::setting(&suspect, &step.set) };
            if let Some(guilty) = &step.guilty {
                edit.important = guilty.important;
                if step.removes {
                    let fallback = experiment.value_without(guilty).await?;
                    let gone =
                        (guilty.property.clone(), if fallback == "0px" { "0".into() } else { fallback });
                    if self.reach == Reach::OwnQuery {
                        edit.changes.insert(0, gone)
                    } else {
                        edit.removed.push(gone)
                    }
                }
            }
            let is_same_rule = |other: &&mut Edit| {
                (
                    other.suspect.order,
                    &other.suspect.selector,
                    &other.selector,
                    &other.only_at,
                    other.important,
                ) == (
                    edit.suspect.order,
                    &edit.suspect.selector,
                    &edit.selector,
                    &edit.only_at,
                    edit.important,
                )
            };
            match edits.iter_mut().find(is_same_rule) {
                Some(other) => {
                    other.changes.retain(|(name, _)| edit.declarations().all(|(newer, _)| newer != name));
                    edit.removed.retain(|gone| !other.removed.contains(gone));
                    other.changes.extend(edit.changes);
                    other.removed.extend(edit.removed);
                }
                None => edits.push(edit),
            }
        }
        Ok(edits)
    }
}
