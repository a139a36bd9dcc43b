pub mod blocked;
pub mod failed;

use pageglass_model::Capture;
use pageglass_model::text::shorten;
use url::Url;

/// On the page's own host, whatever the port.
fn is_first_party(url: &Url, capture: &Capture) -> bool {
    Url::parse(&capture.key.final_url).is_ok_and(|page| page.host() == url.host())
}

/// A URL for a message: the path alone on the page's own origin.
pub(crate) fn short_url(url: &str, capture: &Capture) -> String {
    let origin = Url::parse(&capture.key.final_url)
        .map(|page| page.origin().ascii_serialization())
        .unwrap_or_default();
    shorten(url.strip_prefix(&origin).filter(|path| path.starts_with('/')).unwrap_or(url), 100)
}
