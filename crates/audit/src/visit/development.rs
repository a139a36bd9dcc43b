//! Loads a page past a dev server's first compile, and says why the server could not give it.

use pageglass_model::{Capture, Category, Failure, Need};
use pageglass_page::Page;
use pageglass_page::loader::Loaded;
use pageglass_rules::LiveFinding;
use pageglass_session::faults;
use url::Url;

use super::Visit;
use super::loader::VisitError;

/// Vite may find more to bundle in the load that follows its first reload.
const MAX_LOADS: usize = 3;

impl Visit<'_> {
    /// Each load has a page of its own, so that nothing of a rebuild is in the records. Also tells whether a timer led on.
    pub(super) async fn load_warm<Blank: Future<Output = Result<Page, VisitError>>>(
        &self,
        url: &Url,
        blank: impl Fn() -> Blank,
    ) -> Result<(Page, Loaded, bool), VisitError> {
        let mut loads = 0;
        loop {
            let page = Box::pin(blank()).await?;
            let (loaded, was_left) = match Box::pin(page.loader().load_whole(url.as_str())).await {
                Ok(loaded) => loaded,
                Err(error) => return Err(self.refusal(&page, error.into()).await),
            };
            loads += 1;
            let development = page.development();
            if (loads < MAX_LOADS && development.was_rebuilding().await?)
                || (loads == 1 && development.had_slow_call())
            {
                continue;
            }
            // The rule for a blank page reports it, where that runs.
            let is_reported = self.plan.rules.reads(Need::Paint);
            if !is_reported && !self.plan.options.as_is && faults::fault_of(&page, self.tree).await.is_some()
            {
                let failure = Failure::new(format!("{url} shows an error"), "Look at the server's log.");
                return Err(self.explained(&page, failure).await.into());
            }
            return Ok((page, loaded, was_left));
        }
    }

    async fn refusal(&self, page: &Page, failure: Failure) -> VisitError {
        let status = page.loader().refused_status();
        VisitError {
            is_no_page: status.is_some_and(|status| status < 500) && page.loader().has_refused_document(),
            failure: if status >= Some(500) { self.explained(page, failure).await } else { failure },
            http_status: status.filter(|status| *status >= 400),
        }
    }

    pub(super) async fn explained(&self, page: &Page, failure: Failure) -> Failure {
        let failure = faults::explain(failure, page, self.tree).await;
        Failure {
            error: self.store.redactor().knowing(page.secrets().known()).text(&failure.error),
            ..failure
        }
    }

    /// Gives the finding about an error overlay the line that the server blames.
    pub(super) fn place_fault(&self, live: &mut Vec<LiveFinding>, whole: &Capture) {
        let Some(fault) = whole.paint.value().and_then(|paint| paint.overlay.as_ref()) else { return };
        // The server may have stopped before it wrote the head.
        live.retain(|one| one.finding.category != Category::Seo);
        for one in live.iter_mut().filter(|one| one.hit.rule.reads(Need::Paint)) {
            one.finding.cause = self.tree.cause_of(fault);
        }
    }
}
