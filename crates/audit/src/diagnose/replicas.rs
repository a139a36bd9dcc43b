//! Has a part of a diagnosis done in another load of the page.

use futures_util::future::join_all;
use pageglass_engine::Result;
use pageglass_page::Page;

use super::outcome::Outcome;
use crate::sampler::Sampler;

/// So many at most of the replicas that are still as the page is.
pub async fn alike<'a>(sampler: &'a Sampler<'_>, most: usize) -> Result<Vec<&'a Page>> {
    let replicas = &sampler.replicas[..most.min(sampler.replicas.len())];
    if replicas.is_empty() {
        return Ok(Vec::new());
    }
    let digests = join_all(replicas.iter().map(|replica| async {
        replica.emulator().resize_unpainted(sampler.page.viewport()).await.ok()?;
        replica.likeness().digest().await.ok()
    }));
    let likeness = sampler.page.likeness();
    let (own, digests) = tokio::join!(likeness.digest(), digests);
    let own = Some(own?);
    Ok(replicas.iter().zip(digests).filter(|(_, its)| *its == own).map(|(replica, _)| replica).collect())
}

/// Takes outcomes there, and brings back those that `work` makes. None if it fails, or meets elements that the page
/// does not know by the same handles: then the work is still to do.
pub async fn work_in<'a>(
    replica: &'a Page,
    sampler: &Sampler<'a>,
    mut outcomes: Vec<Outcome>,
    work: impl AsyncFnOnce(&Sampler<'a>, Vec<Outcome>) -> Result<Vec<Outcome>>,
) -> Option<Vec<Outcome>> {
    let (own, other) = (sampler.page.likeness(), replica.likeness());
    other.take_over(&own, outcomes.iter_mut().flat_map(Outcome::suspects).collect()).await.ok()?;
    let handles = other.handle_count().await.ok()?;
    let mut outcomes = work(&sampler.on(replica), outcomes).await.ok()?;
    (other.handle_count().await.ok()? == handles).then_some(())?;
    own.take_over(&other, outcomes.iter_mut().flat_map(Outcome::suspects).collect()).await.ok()?;
    Some(outcomes)
}
