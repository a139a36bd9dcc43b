//! What a recheck needs to tell a finding that is mended from one that it merely did not see.

use std::collections::HashMap;

use pageglass_engine::Result;
use pageglass_model::identity::{Place, Presence};
use pageglass_model::{Capture, Finding};
use pageglass_rules::Judged;

use super::Visit;
use crate::Purpose;
use crate::bench::Bench;

const MAX_PLACES: usize = 1000;
/// Times are judged again as this much longer, so that a rule tells of one that is now below its limit.
const STRETCH: f64 = 2.0;

impl Visit<'_> {
    /// By finding id, for those in the top document.
    pub(crate) async fn places(&self, judged: &[Judged], bench: &Bench<'_>) -> Result<Vec<(String, Place)>> {
        let in_top = |one: &'_ Judged| {
            let handle = one.hit.element.as_ref()?.handle;
            (handle.frame == 0).then(|| (one.finding.id.clone(), handle.node))
        };
        let (ids, nodes): (Vec<_>, Vec<_>) = judged.iter().filter_map(in_top).take(MAX_PLACES).unzip();
        if nodes.is_empty() {
            return Ok(Vec::new());
        }
        let places = bench.page.places_of(&nodes).await?;
        Ok(ids.into_iter().zip(places).filter_map(|(id, place)| Some((id, place?))).collect())
    }

    pub(crate) async fn presences(
        &self,
        bench: &Bench<'_>,
        found: &[Finding],
    ) -> Result<HashMap<String, Presence>> {
        let Purpose::Recheck { chosen, places, .. } = &self.plan.purpose else { return Ok(HashMap::new()) };
        let is_absent = |old: &&Finding| {
            old.url == bench.key.url
                && old.state == bench.key.state
                && (old.steps.is_empty() || old.measured_at == Some(bench.key.viewport.width))
                && !found.iter().any(|new| new.id == old.id)
        };
        let mut absent: Vec<&Finding> = chosen.iter().filter(is_absent).collect();
        absent.sort_by_key(|old| old.measured_at);
        let mut presences = HashMap::new();
        for old in absent {
            let Some((selector, width)) = old.selector.as_ref().zip(old.measured_at) else { continue };
            bench.go_to(width).await?;
            let presence = match bench.page.presence_of(selector, places.get(&old.id)).await {
                Err(error) if error.ends_page() => return Err(error),
                presence => presence.unwrap_or(Presence::Unseen),
            };
            presences.insert(old.id.clone(), presence);
        }
        Ok(presences)
    }

    /// The times that were measured for findings whose rule no longer fires.
    pub(crate) fn times_below_limits(
        &self,
        bench: &Bench<'_>,
        route: &str,
        whole: &Capture,
    ) -> Vec<(String, Presence)> {
        if !matches!(self.plan.purpose, Purpose::Recheck { .. }) {
            return Vec::new();
        }
        let below = |Judged { finding, hit, .. }: Judged| {
            let metric = finding.metric.filter(|_| hit.is_timed)?;
            Some((finding.id, Presence::Timed((metric.value / STRETCH) as u32)))
        };
        Bench::new(bench.page, self.plan, bench.key.clone())
            .findings(route, &[whole.slowed(STRETCH)])
            .into_iter()
            .filter_map(below)
            .collect()
    }
}
