//! Takes what was found of utility classes to the tags that have them: one outcome for each place, with its edits
//! said in classes.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::artifact::Handle;
use pageglass_page::Page;
use pageglass_page::experiment::{ClassChange, Edit, Experiment, Suspect};
use pageglass_rules::{Diagnosis, LiveFinding};
use pageglass_source::{Sources, Vocabulary};

use super::outcome::{NO_TIME, Outcome};

/// What a fix counts for more if classes cannot say it, and for each that has a formula or a width of its own.
const UNSAYABLE_COST: f64 = 1.5;
const ARBITRARY_COST: f64 = 1.2;

/// Of each document that has a finding with a cause in its styles.
#[derive(Default)]
pub struct Vocabularies {
    by_frame: HashMap<u32, Arc<Vocabulary>>,
}

fn handle_of(one: &LiveFinding) -> Option<Handle> {
    one.hit.element.as_ref().map(|element| element.handle)
}

fn node_of(suspect: &Suspect) -> Option<u32> {
    suspect.utility.as_ref().map(|utility| utility.node)
}

impl Vocabularies {
    pub async fn read(sources: &Sources<'_>, page: &Page, live: &[LiveFinding]) -> Result<Self> {
        let mut all = Self::default();
        let is_styled = |one: &&LiveFinding| one.diagnosis().is_some() || one.finding.condition.is_some();
        for handle in live.iter().filter(is_styled).filter_map(handle_of) {
            if let Entry::Vacant(slot) = all.by_frame.entry(handle.frame) {
                let utilities = page.experiment(handle)?.utilities().await?;
                slot.insert(sources.vocabulary(utilities));
            }
        }
        Ok(all)
    }

    pub fn of(&self, one: &LiveFinding) -> Arc<Vocabulary> {
        handle_of(one).and_then(|handle| self.by_frame.get(&handle.frame)).cloned().unwrap_or_default()
    }

    /// The breakpoints of the top document that no rule may use yet.
    pub fn screens(&self) -> impl Iterator<Item = u32> {
        self.by_frame.get(&0).into_iter().flat_map(|vocabulary| vocabulary.screens())
    }
}

/// What the edits of one element come to.
fn change_on(node: u32, edits: &[Edit], vocabulary: &Vocabulary) -> Option<ClassChange> {
    vocabulary.change(&Vec::from_iter(edits.iter().filter(|edit| node_of(&edit.suspect) == Some(node))))
}

/// How far some edits are from what an author who uses classes would write.
pub fn awkwardness(edits: &[Edit], vocabulary: &Vocabulary) -> f64 {
    let mut nodes: Vec<u32> = edits.iter().filter_map(|edit| node_of(&edit.suspect)).collect();
    nodes.dedup();
    let cost = |node: u32| match change_on(node, edits, vocabulary) {
        Some(change) => {
            let is_odd = |class: &&String| {
                ["repeat(", "min(", "clamp(", "px]:"].iter().any(|sign| class.contains(sign))
            };
            ARBITRARY_COST * change.added.iter().filter(is_odd).count() as f64
        }
        None => UNSAYABLE_COST,
    };
    nodes.into_iter().map(cost).sum()
}

/// The elements that one place makes, and the change that they get there.
#[derive(Clone)]
struct Place {
    nodes: Vec<u32>,
    change: Option<ClassChange>,
}

/// For each element that is blamed or edited, the places of it and of its kin, by their keys.
type Places = BTreeMap<u32, BTreeMap<String, Place>>;

pub struct Splitter<'a, 'b> {
    pub sources: &'a mut Sources<'b>,
    pub page: &'a Page,
    pub live: &'a [LiveFinding],
    pub vocabularies: &'a Vocabularies,
    pub deadline: Instant,
}

impl Splitter<'_, '_> {
    /// A change was tried on all elements with the same classes, and several tags may have made those.
    pub async fn by_place(mut self, outcomes: Vec<Outcome>) -> Result<Vec<Outcome>> {
        let mut all = Vec::new();
        for outcome in outcomes {
            match self.split(&outcome).await {
                Ok(Some(parts)) => all.extend(parts),
                Ok(None) => all.push(outcome),
                Err(error) if error.ends_page() => return Err(error),
                // Its line could be that of another element.
                Err(_) => all.push(Outcome { blame: None, ..outcome }),
            }
        }
        Ok(all)
    }

    async fn split(&mut self, outcome: &Outcome) -> Result<Option<Vec<Outcome>>> {
        let edits = outcome.fix.as_deref().unwrap_or_default();
        let mut suspects = BTreeMap::<u32, &Suspect>::new();
        for suspect in
            outcome.blame.iter().map(|blame| &blame.suspect).chain(edits.iter().map(|edit| &edit.suspect))
        {
            node_of(suspect).into_iter().for_each(|node| _ = suspects.entry(node).or_insert(suspect));
        }
        let lead = &self.live[outcome.findings[0]];
        let handles: Option<Vec<Handle>> =
            outcome.findings.iter().map(|&index| handle_of(&self.live[index])).collect();
        let Some(handles) = handles.filter(|_| !suspects.is_empty()) else { return Ok(None) };
        let (experiment, vocabulary) = (self.page.experiment(handles[0])?, self.vocabularies.of(lead));
        let is_of_layout =
            lead.diagnosis().is_some_and(|kind| kind != Diagnosis::Contrast && !kind.is_of_size());
        let mut places = vec![Places::new(); handles.len()];
        let mut is_late = vec![false; handles.len()];
        for (&own, suspect) in &suspects {
            let Some(utility) = &suspect.utility else { continue };
            let (change, mut known) = (change_on(own, edits, &vocabulary), HashMap::new());
            let near = experiment.carriers_near(suspect, &handles, is_of_layout).await?;
            for (at, nodes) in near.into_iter().enumerate() {
                for node in nodes {
                    if !known.contains_key(&node) && (known.is_empty() || Instant::now() < self.deadline) {
                        let element = experiment.element(node);
                        known.insert(
                            node,
                            self.sources.class_place(&element, utility, change.clone(), &vocabulary).await?,
                        );
                    }
                    let Some(found) = known.get(&node) else {
                        is_late[at] = true;
                        continue;
                    };
                    let place = Place { nodes: Vec::new(), change: found.change.clone() };
                    places[at]
                        .entry(own)
                        .or_default()
                        .entry(found.key.clone())
                        .or_insert(place)
                        .nodes
                        .push(node);
                }
            }
        }
        let mut groups = Vec::<(Vec<usize>, Places)>::new();
        let mut late = Vec::new();
        for ((places, &finding), is_late) in places.into_iter().zip(&outcome.findings).zip(is_late) {
            match groups.iter_mut().find(|(_, other)| shares_a_place(other, &places)) {
                _ if is_late => late.push(finding),
                Some((findings, other)) => {
                    findings.push(finding);
                    merge(other, places);
                }
                None => groups.push((vec![finding], places)),
            }
        }
        let mut parts = Vec::new();
        for (findings, places) in groups {
            parts.push(at_places(outcome, findings, &places, &experiment).await?);
        }
        parts.extend((!late.is_empty()).then(|| Outcome {
            findings: late,
            blame: None,
            fix: Err(NO_TIME.into()),
            clash: None,
        }));
        Ok(Some(parts))
    }
}

/// For every element that is changed. One that all share, such as their row, does not make their own classes one.
fn shares_a_place(one: &Places, other: &Places) -> bool {
    one.iter().all(|(node, places)| {
        other.get(node).is_some_and(|own| own.keys().any(|key| places.contains_key(key)))
    })
}

fn merge(all: &mut Places, more: Places) {
    for (node, places) in more {
        for (key, place) in places {
            let known = all.entry(node).or_default().entry(key).or_insert(place.clone());
            let new: Vec<u32> = place.nodes.into_iter().filter(|node| !known.nodes.contains(node)).collect();
            known.nodes.extend(new);
        }
    }
}

/// The suspect at each of its places, its own first.
async fn moved(
    suspect: &Suspect,
    places: &Places,
    experiment: &Experiment<'_>,
) -> Result<Vec<(Suspect, Option<ClassChange>)>> {
    let Some((own, places)) = node_of(suspect).and_then(|node| places.get_key_value(&node)) else {
        return Ok(vec![(suspect.clone(), None)]);
    };
    let mut places: Vec<&Place> = places.values().collect();
    places.sort_by_key(|place| !place.nodes.contains(own));
    let mut all = Vec::new();
    for Place { nodes, change } in places {
        let node = if nodes.contains(own) { *own } else { nodes[0] };
        all.push((experiment.suspect_on(suspect, node, nodes).await?, change.clone()));
    }
    Ok(all)
}

async fn at_places(
    outcome: &Outcome,
    findings: Vec<usize>,
    places: &Places,
    experiment: &Experiment<'_>,
) -> Result<Outcome> {
    let mut part = Outcome {
        findings,
        blame: outcome.blame.clone(),
        fix: outcome.fix.clone(),
        clash: outcome.clash.clone(),
    };
    if let Some(blame) = &mut part.blame {
        let first = moved(&blame.suspect, places, experiment).await?.into_iter().next();
        first.into_iter().for_each(|(suspect, _)| blame.suspect = suspect);
    }
    let Ok(edits) = &mut part.fix else { return Ok(part) };
    for edit in std::mem::take(edits) {
        for (suspect, classes) in moved(&edit.suspect, places, experiment).await? {
            let selector = match (&edit.selector, &edit.suspect.utility, &suspect.utility) {
                (Some(selector), Some(old), Some(new)) => {
                    Some(selector.replacen(&old.selector, &new.selector, 1))
                }
                _ => edit.selector.clone(),
            };
            edits.push(Edit { suspect, selector, classes, ..edit.clone() });
        }
    }
    Ok(part)
}
