//! With cores to spare, further loads of a page run axe-core and a part of the sweep while the first is pictured.
//! What one of them measured counts only if it showed the same as the first at every viewport.

use std::sync::{Mutex, OnceLock};

use futures_util::future::join_all;
use pageglass_engine::{Result, locked};
use pageglass_model::{Capture, CaptureKey, EngineName, Need};
use pageglass_page::Page;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::Visit;
use super::collector::Collector;
use super::loader::JobLoader;
use super::viewports::{self, AtViewports};
use super::widths::Loads;
use crate::sampler::Sampler;
use crate::sweep::Ahead;

/// With less, another load costs more than it takes off the first.
const MIN_WEIGHT: usize = 1000;

/// The page at each viewport so far.
pub type Digests = Mutex<Vec<String>>;

/// The ways in which the loads work together.
struct Crew<'a> {
    visit: &'a Visit<'a>,
    loader: &'a JobLoader<'a>,
    url: &'a Url,
    key: CaptureKey,
    ahead: Ahead<'a>,
    /// Those of the first load.
    digests: Digests,
    axe_is_taken: OnceLock<()>,
    /// The first load has nothing left to share.
    done: CancellationToken,
}

struct Replica {
    page: Page,
    digests: Vec<String>,
    /// One for each viewport, if it ran axe-core.
    with_axe: Vec<Capture>,
    samples: Vec<Capture>,
}

impl Visit<'_> {
    /// Call before anything gives an element a handle.
    pub(super) async fn count_replicas(&self, page: &Page) -> Result<usize> {
        let is_near = self.engine.name() == EngineName::Chromium && self.engine.process_id().is_some();
        let pays = is_near && self.plan.replicas > 0 && page.likeness().weigh().await? >= MIN_WEIGHT;
        Ok(if pays && page.likeness().has_only_read() && !page.frames().has_any() {
            self.plan.replicas
        } else {
            0
        })
    }

    /// Leaves the sampler with the captures at the viewports, with those taken ahead of the sweep, and with its replicas.
    pub(super) async fn check_viewports_and_ahead(
        &self,
        sampler: &mut Sampler<'_>,
        whole: &mut Capture,
        collector: &mut Collector<'_>,
        Loads { loader, url, replicas: count, sweep_by }: Loads<'_>,
    ) -> Result<AtViewports> {
        if count == 0 {
            return Box::pin(self.check_viewports(sampler, whole, collector, None)).await;
        }
        let progress = |share: f64, step: &str| self.tell_of_sweep(share, step);
        let crew = Crew {
            visit: self,
            loader,
            url,
            key: sampler.key.clone(),
            ahead: Ahead::new(sweep_by, &progress),
            digests: Digests::default(),
            axe_is_taken: OnceLock::new(),
            done: CancellationToken::new(),
        };
        let own = async {
            let _done = crew.done.drop_guard_ref();
            let seen = Box::pin(self.check_viewports(sampler, whole, collector, Some(&crew.digests))).await?;
            let samples = match self.plan.options.sweep && seen.unseen.is_none() {
                true => Box::pin(crew.ahead.take_samples(sampler.on(sampler.page))).await?,
                false => Vec::new(),
            };
            Ok((seen, samples))
        };
        // Whatever becomes of a replica, the first load can do without it.
        let others = join_all((0..count).map(|_| async { Box::pin(crew.replicate()).await.ok().flatten() }));
        let ((seen, mut samples), others) = tokio::try_join!(own, async { Result::<_>::Ok(others.await) })?;
        let mut lacks_axe = self.plan.rules.reads(Need::Axe);
        sampler.replicas.clear();
        for replica in others.into_iter().flatten().filter(|one| one.digests == *locked(&crew.digests)) {
            lacks_axe &= replica.with_axe.is_empty();
            sampler.captures.iter_mut().zip(replica.with_axe).for_each(|(own, its)| own.axe = its.axe);
            samples.extend(replica.samples);
            sampler.replicas.push(replica.page);
        }
        for at in (0..sampler.captures.len()).filter(|_| lacks_axe) {
            let width = sampler.captures[at].key.viewport.width;
            sampler.captures[at].axe = sampler.measure(width, &[Need::Axe]).await?.axe;
        }
        sampler.ahead = samples.into_iter().map(|capture| (capture.key.viewport.width, capture)).collect();
        Ok(seen)
    }
}

impl Crew<'_> {
    /// None if it came too late, or is not like the first load.
    async fn replicate(&self) -> Result<Option<Replica>> {
        let (plan, width) = (self.visit.plan, self.key.viewport.width);
        let loaded = self.done.run_until_cancelled(Box::pin(self.loader.load_replica(self.url, width))).await;
        let Some(Ok(page)) = loaded else { return Ok(None) };
        page.likeness().weigh().await?;
        let mut sampler = Sampler::new(&page, plan, self.key.clone());
        let runs_axe = plan.rules.reads(Need::Axe) && self.axe_is_taken.set(()).is_ok();
        let (mut digests, mut with_axe) = (Vec::new(), Vec::new());
        for (index, viewport) in plan.viewports.iter().enumerate() {
            let (scan, _) = viewports::arrive(&sampler, index).await?;
            if index == 0 {
                sampler.boundaries = page.resources().media_boundaries(&scan).await?;
            }
            digests.push(page.likeness().digest().await?);
            if page.frames().has_any()
                || digests.iter().zip(&*locked(&self.digests)).any(|(own, its)| own != its)
            {
                return Ok(None);
            }
            if runs_axe {
                let handles = page.likeness().handle_count().await?;
                let capture = sampler.measure(viewport.width, &[Need::Axe]).await?;
                if !capture.has(Need::Axe) || page.likeness().handle_count().await? != handles {
                    return Ok(None);
                }
                with_axe.push(capture);
            }
        }
        let samples = match plan.options.sweep {
            true => Box::pin(self.ahead.take_samples(sampler)).await?,
            false => Vec::new(),
        };
        Ok(Some(Replica { page, digests, with_axe, samples }))
    }
}
