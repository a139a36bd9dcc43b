//! Puts a server's own words for a build error or an exception into a failure.

use pageglass_model::Failure;
use pageglass_model::artifact::ErrorOverlay;
use pageglass_model::run::PageResult;
use pageglass_model::text::{abridge, shorten};
use pageglass_page::Page;
use pageglass_source::Tree;

/// In text a long error is cut, and the place must stay.
const MAX_PREAMBLE: usize = 120;
const HINT: &str = "Mend that, then run it again.";

/// "lib/db.js:3: its message". A page that cannot be asked has none.
pub async fn fault_of(page: &Page, tree: &Tree) -> Option<String> {
    let fault = page.development().fault().await.ok()??;
    Some(tree.describe(&fault))
}

/// For a page whose server failed, and told the browser nothing.
pub fn explain_page(page: &mut PageResult, logged: impl FnOnce() -> Option<ErrorOverlay>, tree: &Tree) {
    if page.http_status >= Some(500)
        && page.hint.as_deref() != Some(HINT)
        && let Some((error, fault)) = page.error.as_ref().zip(logged())
    {
        let fault = tree.describe(&fault);
        (page.error, page.hint) =
            (Some(format!("{error}: {}", fault.trim_end_matches('.'))), Some(HINT.into()));
    }
}

/// For a failure that a fault of the server may be behind. Any other stays as it is.
pub async fn explain(failure: Failure, page: &Page, tree: &Tree) -> Failure {
    if failure.is_blocking {
        return failure;
    }
    if let Some(fault) = fault_of(page, tree).await {
        return Failure::new(
            format!("{}: {}", abridge(&failure.error, MAX_PREAMBLE), fault.trim_end_matches('.')),
            HINT,
        );
    }
    let unsaid = page.development().failed_request().filter(|request| !failure.error.contains(&request.url));
    let Some((status, request)) = unsaid.and_then(|request| Some((request.failure()?, request))) else {
        return failure;
    };
    let address = shorten(request.url.split('?').next().unwrap_or_default(), 120);
    Failure {
        error: format!("{}, after {} {address} answered {status}", failure.error, request.method),
        ..failure
    }
}
