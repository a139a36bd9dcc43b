//! All widths of a page, as a load at each would show them: the viewports, and then those between.

use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::Capture;

use super::collector::Collector;
use super::switches::{self, Pinning};
use super::unseen::Unseen;
use super::viewports::AtViewports;
use super::{Approach, Visit};
use crate::sampler::Sampler;
use crate::sweep;

impl Visit<'_> {
    /// Also tells why the sweep did not end.
    pub(super) async fn check_as_loaded(
        &self,
        sampler: &mut Sampler<'_>,
        whole: &mut Capture,
        approach: &Approach<'_>,
        collector: &mut Collector<'_>,
        replicas: usize,
        sweep_by: Instant,
    ) -> Result<(AtViewports, Option<String>)> {
        let &Approach::Loaded { url, loader } = approach else {
            let seen = Box::pin(self.check_viewports(sampler, whole, collector, None)).await?;
            let unswept = self.check_between(sampler, &seen, sweep_by).await?;
            return Ok((seen, unswept));
        };
        let halfway = Instant::now() + sweep_by.saturating_duration_since(Instant::now()) / 2;
        let mut is_learnt =
            switches::pin(sampler, loader, url, halfway, replicas > 0, &mut collector.visited.page)
                .await?
                .is_some();
        loop {
            let begun = Instant::now();
            let look = (&mut *whole, &mut *collector);
            let seen =
                Box::pin(self.check_viewports_and_ahead(sampler, look, (loader, url), replicas, sweep_by))
                    .await?;
            // What only a resize sets off shows on the way. Pins are of use while there is time to look again.
            let mut learn = async |sampler: &Sampler<'_>, collector: &mut Collector<'_>| {
                let learn_by = sweep_by.checked_sub(begun.elapsed()).unwrap_or(begun);
                if is_learnt || seen.unseen.is_some() {
                    return Ok(None);
                }
                let pinning =
                    switches::pin(sampler, loader, url, learn_by, replicas > 0, &mut collector.visited.page)
                        .await;
                pinning.inspect(|pinning| is_learnt = pinning.is_some())
            };
            let still_counts = match learn(sampler, collector).await? {
                None | Some(Pinning::Needless) => true,
                Some(Pinning::AsLoaded) => seen.is_unswitched,
                Some(Pinning::ByWidth) => false,
            };
            if still_counts {
                let unswept = self.check_between(sampler, &seen, sweep_by).await?;
                if matches!(learn(sampler, collector).await?, None | Some(Pinning::Needless)) {
                    for replica in &sampler.replicas {
                        // One that fails is found unlike the page before it is used again.
                        let _ = replica.emulator().follow_resizes(loader.pins.get()).await;
                    }
                    return Ok((seen, unswept));
                }
            }
            sampler.captures.clear();
            sampler.replicas.clear();
            collector.forget_views();
        }
    }

    async fn check_between(
        &self,
        sampler: &mut Sampler<'_>,
        seen: &AtViewports,
        sweep_by: Instant,
    ) -> Result<Option<String>> {
        let page = sampler.page;
        let unswept = if self.plan.options.sweep && !matches!(seen.unseen, Some(Unseen::Withheld(_))) {
            let progress = |share: f64, step: &str| (self.progress)(0.4 + 0.3 * share, step);
            sweep::sweep(sampler, sweep_by, &progress).await?
        } else {
            sweep::add_references(sampler).await.map(|()| None)?
        };
        page.lap("sweep");
        Ok(unswept)
    }
}
