pub mod api;
pub mod blocked;
pub mod broken_link;
pub mod delivery;
pub mod failed;

use pageglass_model::Capture;
use pageglass_model::artifact::Request;
use pageglass_model::text::shorten;
use url::Url;

use crate::particulars::without_particulars;
use crate::{Hit, Written};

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

pub(crate) fn is_same_origin(url: &str, capture: &Capture) -> bool {
    Url::parse(url)
        .ok()
        .zip(Url::parse(&capture.key.final_url).ok())
        .is_some_and(|(url, page)| url.origin() == page.origin())
}

pub(crate) fn kilobytes(bytes: u64) -> f64 {
    (bytes / 1024) as f64
}

/// The message is the request followed by `predicate`. It says whose the request is, and which line made it.
pub(crate) fn about_request(request: &Request, capture: &Capture, predicate: &str) -> Option<Hit> {
    let (url, method) = (Url::parse(&request.url).ok()?, &request.method);
    let (party, host, note) = match is_first_party(&url, capture) {
        true => ("first", "", ""),
        false => ("third", url.host_str().unwrap_or_default(), " (third party)"),
    };
    let message = format!("{method} {} {predicate}{note}", short_url(&request.url, capture));
    let hit = Hit::about(format!("{method} {host}{}", url.path()), message)
        .group(format!("{host}{}", without_particulars(url.path())))
        .stack(&request.initiator)
        .written(Written::Address(request.url.clone()))
        .data("method", method.as_str())
        .data("request_url", request.url.as_str())
        .data("resource_type", request.kind.name())
        .data("party", party);
    Some(hit)
}
