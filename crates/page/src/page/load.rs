//! Loads a page and waits, on events, until it is ready to be measured.

use std::time::Duration;

use pageglass_engine::engine::{FrameId, Navigation};
use pageglass_engine::journal::{Event, State, TopDocument};
use pageglass_engine::proxy::Denial;
use pageglass_engine::remote::whereabouts;
use pageglass_engine::{Error, Result, locked};
use pageglass_model::artifact::{Outcome, Request};
use pageglass_model::redact::secrets_in_url;
use pageglass_model::text::{counted, shorten};
use pageglass_model::{Failure, Viewport};
use serde_json::json;
use tokio::time::{Instant, timeout};
use url::Url;

use super::Page;
use super::late::LATE_DEADLINE;

const BLANK: &str = "about:blank";
pub(crate) const RESPONSE_DEADLINE: Duration = Duration::from_secs(30);
const LOAD_DEADLINE: Duration = Duration::from_secs(15);
const QUIET_DEADLINE: Duration = Duration::from_secs(8);
/// For fonts, images, timers and layout, between one request and the next.
pub(super) const SETTLE_DEADLINE: Duration = Duration::from_millis(2500);
/// How long past its own deadline a script may take before the page counts as hung.
const HANG_ALLOWANCE: Duration = Duration::from_secs(15);
const MAX_CLIENT_REDIRECTS: u32 = 8;

pub struct Loaded {
    pub final_url: String,
    /// What was still under way when the waiting ended.
    pub notes: Vec<String>,
    /// Selectors that the caller waited for in vain.
    pub never_came: Vec<String>,
}

impl Page {
    /// Until its requests have ended and it is at rest.
    pub async fn load(&self, url: &str) -> Result<Loaded> {
        Ok(self.load_until(url, false).await?.0)
    }

    /// The same, and then until the content that comes late is there too. Also tells whether a timer then took the
    /// visitor away from a page with content of its own.
    pub async fn load_whole(&self, url: &str) -> Result<(Loaded, bool)> {
        self.load_until(url, true).await
    }

    async fn load_until(&self, url: &str, is_whole: bool) -> Result<(Loaded, bool)> {
        locked(&self.state).loaded_document = None;
        self.journal.record(Event::Secrets(secrets_in_url(url)));
        let url = &self.sign_in(url).await?;
        let first_document = self.journal.read(|state| state.documents) + 1;
        let is_looping = |state: &State| state.documents > first_document + MAX_CLIENT_REDIRECTS;
        self.start_navigation(url).await?;
        let (mut addresses, mut destination) = (Vec::new(), None);
        for _ in 0..=MAX_CLIENT_REDIRECTS {
            let loaded = (self.journal)
                .wait(Instant::now() + LOAD_DEADLINE, |state| {
                    (state.documents >= first_document && !state.loading) || is_looping(state)
                })
                .await?;
            if self.journal.read(is_looping) {
                break;
            }
            self.check_response(url, self.top_request(|state| &state.shown))?;
            let (document, address) = self.journal.read(|state| (state.documents, state.url.clone()));
            // A page that reloads itself by a timer would do so for ever.
            let hurries = addresses.iter().filter(|seen| **seen == address).count() < 2;
            addresses.push(address);
            locked(&self.state).requests_unhurried = None;
            let deadline = Instant::now() + LATE_DEADLINE;
            let mut quiet = self.wait_until_quiet(false).await;
            if is_whole && quiet.is_ok() && !self.journal.read(|state| loaded && state.loading) {
                if destination.is_none() && self.is_destination().await.unwrap_or(false) {
                    destination = Some((document, without_query(&self.url())));
                }
                quiet = self.await_late_content(0, deadline, hurries).await.transpose().unwrap_or(quiet);
            }
            let (now, loading, final_url) =
                self.journal.read(|state| (state.documents, state.loading, state.url.clone()));
            if matches!(quiet, Err(Error::Navigated)) || now != document || (loaded && loading) {
                continue;
            }
            let mut notes = quiet?;
            if !loaded {
                notes.push(format!("the load event had not come after {} s", LOAD_DEADLINE.as_secs()));
            }
            match self.journal.read(|state| state.dialogs) {
                0 => {}
                dialogs => notes.push(format!("dismissed {}", counted(dialogs as usize, "dialog"))),
            }
            locked(&self.state).loaded_document = Some(document);
            let was_left = destination.is_some_and(|first| first != (document, without_query(&final_url)));
            return Ok((Loaded { final_url, notes, never_came: Vec::new() }, was_left));
        }
        Err(Failure::new(
            format!("{url} keeps reloading or redirecting"),
            "Look for a redirect loop in its scripts.",
        )
        .into())
    }

    /// A document whose address holds a password cannot `fetch` a relative URL. So that address is only
    /// visited to have the browser remember the credentials, and the one without them is returned.
    pub(crate) async fn sign_in(&self, url: &str) -> Result<String> {
        let Some(mut bare) =
            Url::parse(url).ok().filter(|url| !url.username().is_empty() || url.password().is_some())
        else {
            return Ok(url.to_owned());
        };
        for step in [url, BLANK] {
            let before = self.journal.read(|state| state.documents);
            self.start_navigation(step).await?;
            let has_arrived =
                |state: &State| state.documents > before && (state.url == BLANK) == (step == BLANK);
            self.journal.wait(Instant::now() + LOAD_DEADLINE, has_arrived).await?;
        }
        self.journal.start_over();
        let _ = (bare.set_username(""), bare.set_password(None));
        Ok(bare.into())
    }

    async fn start_navigation(&self, url: &str) -> Result<()> {
        let failure = match timeout(RESPONSE_DEADLINE, self.tab.navigate(url)).await {
            Ok(navigation) => match navigation? {
                Navigation::Committed => return Ok(()),
                Navigation::Download => not_a_page(url, "a download"),
                Navigation::Failed(error) => {
                    let sought = self.top_request(|state| &state.sought);
                    self.check_response(url, sought.clone())?;
                    self.explain(&sought.map_or(url.to_owned(), |(request, _)| request.url), &error)
                }
            },
            Err(_) => Failure::new(
                format!("{url} did not answer within {} s", RESPONSE_DEADLINE.as_secs()),
                "Check that the server is up, then run it again.",
            ),
        };
        Err(failure.into())
    }

    /// The request for a top document, and the type of its response.
    pub(crate) fn top_request(&self, which: fn(&State) -> &Option<TopDocument>) -> Option<(Request, String)> {
        self.journal.read(|state| {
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
            (Some(status @ 400..), _) => Err(Failure::new(
                format!("{reached} answered {}", request.failure().unwrap_or_default()),
                match status {
                    401 | 403 => "For its sign-in, give --storage-state, or put the credentials in the URL.",
                    500.. => "Look at the server's log, then run it again.",
                    _ => "Check the path.",
                },
            )),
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
        if let Some(failure) = whereabouts::explain(url, error).filter(|_| self.proxy.is_bypassed) {
            return failure;
        }
        let says = |word| error.to_uppercase().contains(word);
        let hint = match self.proxy.denial(url) {
            Some((endpoint, Denial::Refused(refusal))) => return refusal.explain(&endpoint),
            Some((endpoint, Denial::Unreachable(cause))) => {
                let hint = if endpoint.is_loopback() {
                    "Start the server, or check the port."
                } else {
                    "Check the address and the network."
                };
                return Failure::new(format!("cannot reach {endpoint}: {cause}"), hint);
            }
            None if says("REDIRECT") => "Look for a redirect loop on the server.",
            None if says("CERT") => "Use a certificate that this machine trusts, or plain http.",
            None if says("SSL") || says("TLS") => {
                "If the server speaks plain http, write http:// before the address."
            }
            None if says("UNSAFE_PORT") || says("RESTRICTED") => {
                "Browsers refuse this port: serve the site on another."
            }
            None => "Check that it opens in a browser.",
        };
        Failure::new(format!("{url} did not load: {error}"), hint)
    }

    /// Waits until no request is in flight and the page is at rest. Says what never got there.
    pub(super) async fn wait_until_quiet(&self, finish_animations: bool) -> Result<Vec<String>> {
        self.wait_until_quiet_by(Instant::now() + QUIET_DEADLINE, finish_animations).await
    }

    pub(super) async fn wait_until_quiet_by(
        &self,
        deadline: Instant,
        finish_animations: bool,
    ) -> Result<Vec<String>> {
        loop {
            while let Some(until) =
                self.journal.read(|state| state.busy_until()).filter(|_| Instant::now() < deadline)
            {
                self.journal.wait(until.min(deadline), |state| state.busy_until() != Some(until)).await?;
            }
            let requests = self.journal.read(|state| state.requests.len());
            let mut pending = self.settle(SETTLE_DEADLINE, finish_animations).await?;
            let is_quiet =
                self.journal.read(|state| state.requests.len() == requests && state.busy_until().is_none());
            if is_quiet || Instant::now() >= deadline {
                pending.retain(|what| what != "timers");
                self.journal.read(|state| {
                    pending.extend(state.unanswered().take(3).map(|request| shorten(&request.url, 100)))
                });
                let note = format!("checked while still waiting for: {}", pending.join(", "));
                return Ok(if pending.is_empty() { Vec::new() } else { vec![note] });
            }
        }
    }

    pub(crate) async fn settle(&self, deadline: Duration, finish_animations: bool) -> Result<Vec<String>> {
        self.settle_in(&self.tab.top_frame(), deadline, finish_animations).await
    }

    pub(super) async fn settle_in(
        &self,
        frame: &FrameId,
        deadline: Duration,
        finish_animations: bool,
    ) -> Result<Vec<String>> {
        let options = json!([{ "deadline_ms": deadline.as_millis() as u64, "finish": finish_animations }]);
        let limit = deadline + HANG_ALLOWANCE;
        timeout(limit, self.call(frame, "settle", options))
            .await
            .map_err(|_| Error::Unresponsive(limit.as_secs()))?
    }

    /// Changes the viewport, and waits for the page's answer to that.
    pub async fn resize(&self, viewport: Viewport) -> Result<()> {
        if viewport != self.viewport() || locked(&self.state).is_unseen {
            self.timed("resize", self.tab.set_viewport(viewport)).await?;
            let state = &mut locked(&self.state);
            (state.viewport, state.is_unseen) = (viewport, false);
        }
        self.settle(SETTLE_DEADLINE, true).await.map(drop)
    }

    /// The same, for a width that is measured and most likely not pictured.
    pub async fn resize_unseen(&self, viewport: Viewport) -> Result<()> {
        self.timed("resize", self.tab.set_layout_size(viewport)).await?;
        {
            let state = &mut locked(&self.state);
            (state.viewport, state.is_unseen) = (viewport, true);
        }
        self.settle(SETTLE_DEADLINE, true).await.map(drop)
    }

    pub(super) async fn show(&self) -> Result<()> {
        let is_unseen = locked(&self.state).is_unseen;
        if is_unseen { self.resize(self.viewport()).await } else { Ok(()) }
    }
}

/// A route after the `#` is kept.
fn without_query(url: &str) -> String {
    let (address, fragment) = url.split_once('#').unwrap_or((url, ""));
    let route = Some(fragment).filter(|route| route.starts_with(['/', '!'])).unwrap_or_default();
    [address, route].map(|part| part.split('?').next().unwrap_or_default()).concat()
}

fn not_a_page(url: &str, what: &str) -> Failure {
    Failure::new(format!("{url} is {what}, not a web page"), "Give the address of an HTML page.")
}
