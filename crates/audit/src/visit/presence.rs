//! What a recheck needs to tell a finding that is mended from one that it merely did not see.

use std::collections::HashMap;

use pageglass_engine::Result;
use pageglass_model::identity::{Place, Presence};
use pageglass_model::{Capture, Condition, Finding};
use pageglass_rules::LiveFinding;

use super::{Visit, surroundings};
use crate::Purpose;
use crate::sampler::Sampler;

const MAX_PLACES: usize = 1000;
/// Times are judged again as this much longer, so that a rule tells of one that is now below its limit.
const STRETCH: f64 = 2.0;

impl Visit<'_> {
    /// By finding id, for those in the top document.
    pub(crate) async fn places(
        &self,
        live: &[LiveFinding],
        sampler: &Sampler<'_>,
    ) -> Result<Vec<(String, Place)>> {
        let in_top = |one: &'_ LiveFinding| {
            let handle = one.hit.element.as_ref()?.handle;
            (handle.frame == 0).then(|| (one.finding.id.clone(), handle.node))
        };
        let (ids, nodes): (Vec<_>, Vec<_>) = live.iter().filter_map(in_top).take(MAX_PLACES).unzip();
        if nodes.is_empty() {
            return Ok(Vec::new());
        }
        let places = sampler.page.inspector().places_of(&nodes).await?;
        Ok(ids.into_iter().zip(places).filter_map(|(id, place)| Some((id, place?))).collect())
    }

    pub(crate) async fn presences(
        &self,
        sampler: &Sampler<'_>,
        found: &[Finding],
    ) -> Result<HashMap<String, Presence>> {
        self.presences_under(None, sampler, found).await
    }

    /// Of the findings that held under the condition that the page is in.
    pub(crate) async fn presences_under(
        &self,
        condition: Option<Condition>,
        sampler: &Sampler<'_>,
        found: &[Finding],
    ) -> Result<HashMap<String, Presence>> {
        let Purpose::Recheck { chosen, places, surroundings: then, .. } = &self.plan.purpose else {
            return Ok(HashMap::new());
        };
        let is_absent = |old: &&Finding| {
            old.url == sampler.key.url
                // Where a page has lost its dark mode, its text is looked for as it is.
                && (old.condition == condition || (condition, old.condition) == (None, Some(Condition::Dark)))
                && old.state == sampler.key.state
                && old.measured_at.is_none_or(|width| self.plan.covers(width))
                && (old.steps.is_empty() || old.measured_at == Some(sampler.key.viewport.width))
                && !found.iter().any(|new| new.id == old.id)
        };
        let mut absent: Vec<&Finding> = chosen.iter().filter(is_absent).collect();
        absent.sort_by_key(|old| old.measured_at);
        let mut presences = HashMap::new();
        for &old in &absent {
            let Some((selector, width)) = old.selector.as_ref().zip(old.measured_at) else { continue };
            sampler.go_to(width).await?;
            let presence = match sampler.page.inspector().presence_of(selector, places.get(&old.id)).await {
                Err(error) if error.ends_page() => return Err(error),
                presence => presence.unwrap_or(Presence::Unseen),
            };
            presences.insert(old.id.clone(), presence);
        }
        Box::pin(surroundings::compare(sampler, then, &absent, found, &mut presences)).await?;
        Ok(presences)
    }

    /// The times that were measured for findings whose rule no longer fires.
    pub(crate) fn times_below_limits(
        &self,
        sampler: &Sampler<'_>,
        route: &str,
        whole: &Capture,
    ) -> Vec<(String, Presence)> {
        if !matches!(self.plan.purpose, Purpose::Recheck { .. }) {
            return Vec::new();
        }
        let below = |LiveFinding { finding, hit, .. }: LiveFinding| {
            let metric = finding.metric.filter(|_| hit.is_timed)?;
            Some((finding.id, Presence::Timed((metric.value / STRETCH) as u32)))
        };
        Sampler::new(sampler.page, self.plan, sampler.key.clone())
            .findings(route, &[whole.slowed(STRETCH)])
            .into_iter()
            .filter_map(below)
            .collect()
    }
}
