//! Measures what a page keeps, in a load of its own: our probes hold on to elements too.

use pageglass_engine::Result;
use pageglass_model::artifact::Memory;
use pageglass_model::{Capability, Viewport};
use pageglass_page::Page;
use pageglass_page::explorer::Gesture;
use pageglass_page::keyboard::Chord;
use url::Url;

use super::explore::is_safe;
use crate::visit::loader::JobLoader;

const WIDGETS_IN_A_TRIP: usize = 3;
/// A leak shows in each of them, and a cache that fills in the first alone.
const TRIPS: usize = 3;

pub async fn measure(audited: &Page, loader: &JobLoader<'_>, url: &Url) -> Result<Memory> {
    let mut openers = audited.explorer().openers().await?;
    openers.retain(|opener| is_safe(opener) && !opener.is_link);
    let (viewport, limit) =
        (audited.viewport(), loader.visit.plan.settings.heap_growth_mb() * f64::from(1 << 20));
    let (page, _) = loader.load(url, viewport.width).await.map_err(|error| error.failure)?;
    let by_loading = least_growth(&page, limit, || async {
        // A page may save as it is left.
        page.write_guard().stop_writes().await?;
        page.loader().load("about:blank").await?;
        page.loader().load(url.as_str()).await.map(drop)
    });
    let by_loading = by_loading.await?;
    page.write_guard().seal().await?;
    let at_load = page.profiler().detached().await?;
    let use_it = || async {
        for opener in openers.iter().take(WIDGETS_IN_A_TRIP) {
            page.explorer().perform(&opener.element.selector, Gesture::Click).await?;
            page.driver().press(&Chord::parse("Escape")?).await?;
            if let Some(closer) = &opener.closer {
                page.explorer().perform(closer, Gesture::Click).await?;
            }
        }
        page.emulator().resize(Viewport { width: viewport.width + 1, ..viewport }).await?;
        page.emulator().resize(viewport).await
    };
    let growth = vec![
        ("the page is left and loaded again".into(), by_loading),
        ("its widgets are used and it is resized".into(), least_growth(&page, limit, use_it).await?),
    ];
    // A cache is full by now, and a closed menu that is kept for next time is there. Only a leak goes on growing.
    let (used, mut detached) = (page.profiler().detached().await?, at_load);
    if used.all_nodes() > detached.all_nodes() {
        // It may take one trip to open a widget and another to close it.
        use_it().await?;
        use_it().await?;
        let mut again = page.profiler().detached().await?;
        if again.cached_nodes() > used.cached_nodes() {
            again.count_cached();
        }
        if again.all_nodes() > used.all_nodes() {
            detached = again;
        }
    } else {
        detached = used;
    }
    Ok(Memory { detached, growth })
}

/// It stops at the first trip that stays within the limit.
async fn least_growth<Trip: Future<Output = Result<()>>>(
    page: &Page,
    limit: f64,
    trip: impl Fn() -> Trip,
) -> Result<f64> {
    let (mut before, mut least) =
        (page.profiler().engine(Capability::Heap)?.heap_bytes().await?, f64::INFINITY);
    for _ in 0..TRIPS {
        trip().await?;
        let now = page.profiler().engine(Capability::Heap)?.heap_bytes().await?;
        (before, least) = (now, least.min(now - before));
        if least <= limit {
            break;
        }
    }
    Ok(least)
}
