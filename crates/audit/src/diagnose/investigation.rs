//! One finding under investigation.

use pageglass_engine::{Error, Result};
use pageglass_model::artifact::{Element, Handle};
use pageglass_model::{Finding, Scope, Settings, Widths};
use pageglass_page::experiment::Experiment;
use pageglass_rules::{Diagnosis, Evidence, Hit, LiveFinding, Selection};

use crate::sampler::Sampler;

/// Another finding of the same group, which the same change may clear.
pub struct Peer {
    pub index: usize,
    pub subject: String,
    pub widths: Widths,
    pub handle: Option<Handle>,
}

pub struct Investigation<'a> {
    pub kind: Diagnosis,
    pub finding: Finding,
    pub hit: Hit,
    pub element: Element,
    /// Where it is worst.
    pub width: u32,
    pub peers: Vec<Peer>,
    pub experiment: Experiment<'a>,
}

impl<'a> Investigation<'a> {
    pub fn of(sampler: &Sampler<'a>, live: &[&mut LiveFinding], lead: usize) -> Result<Option<Self>> {
        let LiveFinding { finding, hit, viewport } = &*live[lead];
        let (Some(kind), Some(element)) = (live[lead].diagnosis(), hit.element.clone()) else {
            return Ok(None);
        };
        let peer = |(index, other): (usize, &&mut LiveFinding)| {
            let handle = other.hit.element.as_ref().map(|element| element.handle);
            (index != lead && other.finding.group == finding.group).then(|| Peer {
                index,
                subject: other.hit.subject.clone(),
                widths: other.finding.widths.clone(),
                handle,
            })
        };
        Ok(Some(Self {
            kind,
            finding: finding.clone(),
            hit: hit.clone(),
            experiment: sampler.page.experiment(element.handle)?,
            element,
            width: viewport.width,
            peers: live.iter().enumerate().filter_map(peer).collect(),
        }))
    }

    pub fn own_rule(&self) -> Selection {
        Selection::of(|rule| rule.name == self.hit.rule.name)
    }

    /// What the measurement has to reach.
    pub fn limit(&self) -> f64 {
        self.finding.metric.as_ref().map_or(0.0, |metric| metric.limit)
    }

    pub fn is(&self, hit: &Hit) -> bool {
        hit.key() == self.hit.key()
    }

    /// Its own element and those of its peers.
    pub fn group_handles(&self) -> Vec<Handle> {
        self.peers.iter().filter_map(|peer| peer.handle).chain([self.element.handle]).collect()
    }
}

impl Investigation<'_> {
    /// What the rules say of the page as it is now. A probe that fails is an error here, never an all-clear.
    pub async fn hits_now(&self, sampler: &Sampler<'_>, rules: &Selection, width: u32) -> Result<Vec<Hit>> {
        let capture = sampler.measure(width, &rules.needs(&[Scope::Sweep, Scope::Viewport])).await?;
        if let Some(rule) = rules.rules().iter().find(|rule| !rule.can_judge(&capture)) {
            return Err(Error::Script(format!("{} could not be measured", rule.name)));
        }
        let mut hits = sampler.hits(rules, &capture);
        if self.finding.widths.contains(width) && !hits.iter().any(|hit| self.is(hit)) {
            // A change that makes the fault look deliberate, say by covering the text whole, has not mended it.
            let settings = &Settings { ignores_intent: true, ..sampler.plan.settings.clone() };
            let evidence = Evidence { capture: &capture, others: &sampler.captures, settings };
            hits.extend(
                pageglass_rules::hits(&self.own_rule(), &evidence).into_iter().filter(|hit| self.is(hit)),
            );
        }
        Ok(hits)
    }
}
