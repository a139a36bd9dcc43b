//! What answered the request for the top document, and why that is not the page.

use pageglass_engine::journal::{State, TopDocument};
use pageglass_engine::proxy::Denial;
use pageglass_engine::remote::locality;
use pageglass_engine::{Result, locked, tls};
use pageglass_model::Failure;
use pageglass_model::artifact::{Outcome, Request};
use pageglass_model::policy::Endpoint;
use pageglass_model::text::shorten;

use super::Loader;

impl Loader {
    /// The request for a top document, and the type of its response.
    pub(crate) fn top_request(&self, which: fn(&State) -> &Option<TopDocument>) -> Option<(Request, String)> {
        self.core.journal.read(|state| {
            let TopDocument { index, mime, .. } = which(state).clone()?;
            Some((state.requests.get(index)?.clone(), mime))
        })
    }

    /// An error page, whether the server's or the browser's, is not the page that was asked for.
    pub(super) fn check_response(
        &self,
        url: &str,
        response: Option<(Request, String)>,
    ) -> Result<(), Failure> {
        let Some((request, mime)) = response else { return Ok(()) };
        let reached = &request.url;
        match (request.status, &request.outcome) {
            (Some(status @ 400..), _) if request.status != *locked(&self.expected_status) => {
                Err(unexpected_status(
                    format!("{reached} answered {}", request.failure().unwrap_or_default()),
                    status,
                ))
            }
            // The browser shows a page of its own for it.
            (Some(400..), Outcome::Failed(_)) => Err(not_a_page(url, "an empty response")),
            (None, Outcome::Failed(error)) => Err(self.explain(reached, error)),
            (Some(204 | 205), _) => Err(not_a_page(url, "an empty response")),
            // The browser would wrap it in a page of its own, and that is what the rules would judge.
            (Some(_), _) if !mime.ends_with("html") && !mime.ends_with("xml") => {
                Err(not_a_page(url, &shorten(&mime, 60)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn explain(&self, url: &str, error: &str) -> Failure {
        if let Some(failure) = locality::explain(url, error).filter(|_| self.core.proxy.is_bypassed) {
            return failure;
        }
        let says = |word| error.to_uppercase().contains(word);
        let hint = match self.core.proxy.denial(url) {
            Some((endpoint, Denial::Refused(refusal))) => return refusal.explain(&endpoint),
            Some((endpoint, Denial::Unreachable(cause))) => {
                let hint = if endpoint.is_loopback() {
                    "Start the server, or check the port."
                } else {
                    "Check the address and the network."
                };
                return Failure::new(format!("cannot reach {endpoint}: {cause}"), hint);
            }
            Some((_, Denial::Untrusted(fault))) => {
                return Failure::new(format!("{url} did not load: {fault}"), tls::HINT);
            }
            None if says("REDIRECT") => "Look for a redirect loop on the server.",
            None if says("CERT") => tls::HINT,
            None if says("SSL") || says("TLS") => {
                "If the server speaks plain http, write http:// before the address."
            }
            None if url.starts_with("http:") && (says("EMPTY_RESPONSE") || says("RESET")) => {
                "If the server speaks https, write https:// before the address."
            }
            None if says("UNSAFE_PORT") || says("RESTRICTED") => {
                "Browsers refuse this port: serve the site on another."
            }
            None => "Check that it opens in a browser.",
        };
        Failure::new(format!("{url} did not load: {error}"), hint)
    }

    /// After a load that failed: the status that the document got, if a server answered.
    pub fn refused_status(&self) -> Option<u16> {
        self.top_request(|state| &state.sought)?.0.status
    }

    /// Whether that was for what the server sent, such as an error or a download, and not for a fault of ours.
    pub fn has_refused_document(&self) -> bool {
        self.check_response("", self.top_request(|state| &state.sought)).is_err()
    }

    /// Where the tab was sent, if the policy kept it from there.
    pub fn refused_destination(&self) -> Option<Endpoint> {
        let (request, _) = self.top_request(|state| &state.sought)?;
        let (endpoint, denial) = self.core.proxy.denial(&request.url)?;
        matches!(denial, Denial::Refused(_)).then_some(endpoint)
    }
}

/// For an error status that nobody asked for.
pub fn unexpected_status(error: String, status: u16) -> Failure {
    let hint = match status {
        401 | 403 => "For its sign-in, give --storage-state, or put the credentials in the URL.",
        500.. => "Look at the server's log, then run it again.",
        _ => "Check the path.",
    };
    Failure::new(error, format!("{hint} To audit the error page itself, give --expect-status {status}."))
}

pub(super) fn not_a_page(url: &str, what: &str) -> Failure {
    Failure::new(format!("{url} is {what}, not a web page"), "Give the address of an HTML page.")
}
