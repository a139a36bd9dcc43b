//! All widths of a page, as a load at each would show them: the viewports, and then those between.

use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::Capture;
use url::Url;

use super::collector::Collector;
use super::loader::JobLoader;
use super::switches::{self, Pinning};
use super::unseen::Unseen;
use super::viewports::AtViewports;
use super::{Approach, Visit};
use crate::sampler::Sampler;
use crate::sweep;

/// What the viewports showed, and why the sweep did not end.
type Checked = (AtViewports, Option<String>);

/// How a page is loaded again, how many replicas it may have, and when its sweep must end.
#[derive(Clone, Copy)]
pub struct Loads<'a> {
    pub loader: &'a JobLoader<'a>,
    pub url: &'a Url,
    pub replicas: usize,
    pub sweep_by: Instant,
}

impl Loads<'_> {
    async fn pin(
        &self,
        sampler: &Sampler<'_>,
        collector: &mut Collector<'_>,
        deadline: Instant,
    ) -> Result<Option<Pinning>> {
        let result = &mut collector.visited.page;
        switches::pin(sampler, self.loader, self.url, deadline, self.replicas > 0, result).await
    }
}

impl Visit<'_> {
    pub(super) async fn check_as_loaded(
        &self,
        sampler: &mut Sampler<'_>,
        whole: &mut Capture,
        approach: &Approach<'_>,
        collector: &mut Collector<'_>,
        replicas: usize,
        sweep_by: Instant,
    ) -> Result<Checked> {
        let &Approach::Loaded { url, loader } = approach else {
            let seen = Box::pin(self.check_viewports(sampler, whole, collector, None)).await?;
            return self.check_between(sampler, seen, sweep_by).await;
        };
        let loads = Loads { loader, url, replicas, sweep_by };
        let halfway = Instant::now() + sweep_by.saturating_duration_since(Instant::now()) / 2;
        let mut checked = None;
        if loads.pin(sampler, collector, halfway).await?.is_none() {
            checked = Box::pin(self.check_unpinned(sampler, whole, collector, loads)).await?;
        }
        let checked = match checked {
            Some(checked) => checked,
            None => {
                sampler.captures.clear();
                sampler.replicas.clear();
                collector.forget_views();
                let seen = Box::pin(self.check_viewports_and_ahead(sampler, whole, collector, loads)).await?;
                self.check_between(sampler, seen, sweep_by).await?
            }
        };
        for replica in &sampler.replicas {
            // One that fails is found unlike the page before it is used again.
            let _ = replica.emulator().follow_resizes(loader.pins.get()).await;
        }
        Ok(checked)
    }

    /// What only a resize sets off shows on the way. None if the page is pinned for that, and must be looked at anew.
    async fn check_unpinned(
        &self,
        sampler: &mut Sampler<'_>,
        whole: &mut Capture,
        collector: &mut Collector<'_>,
        loads: Loads<'_>,
    ) -> Result<Option<Checked>> {
        let begun = Instant::now();
        let seen = Box::pin(self.check_viewports_and_ahead(sampler, whole, collector, loads)).await?;
        if seen.unseen.is_some() {
            return self.check_between(sampler, seen, loads.sweep_by).await.map(Some);
        }
        // Pins are of use while there is time to look again.
        let learn_by = || loads.sweep_by.checked_sub(begun.elapsed()).unwrap_or(begun);
        let pinning = loads.pin(sampler, collector, learn_by()).await?;
        if pinning == Some(Pinning::ByWidth) || (pinning == Some(Pinning::AsLoaded) && !seen.is_unswitched) {
            return Ok(None);
        }
        let checked = self.check_between(sampler, seen, loads.sweep_by).await?;
        let still_counts = pinning.is_some()
            || matches!(loads.pin(sampler, collector, learn_by()).await?, None | Some(Pinning::Needless));
        Ok(still_counts.then_some(checked))
    }

    async fn check_between(
        &self,
        sampler: &mut Sampler<'_>,
        seen: AtViewports,
        sweep_by: Instant,
    ) -> Result<Checked> {
        let page = sampler.page;
        let unswept = if self.plan.options.sweep && !matches!(seen.unseen, Some(Unseen::Withheld(_))) {
            sweep::sweep(sampler, sweep_by, &|share, step| self.tell_of_sweep(share, step)).await?
        } else {
            sweep::add_references(sampler).await.map(|()| None)?
        };
        page.lap("sweep");
        Ok((seen, unswept))
    }

    pub(super) fn tell_of_sweep(&self, share: f64, step: &str) {
        (self.progress)(0.4 + 0.3 * share, step)
    }
}
