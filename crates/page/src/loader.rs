//! Loads a page and waits, on events, until it is ready to be measured.

mod late;
mod lazy;
mod response;
mod story;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use late::LATE_DEADLINE;
pub use late::Readiness;
use pageglass_engine::engine::Navigation;
use pageglass_engine::journal::{Event, State};
use pageglass_engine::{Error, Result, locked};
use pageglass_model::Failure;
use pageglass_model::redact::secrets_in_url;
use pageglass_model::text::counted;
use response::not_a_page;
pub use response::unexpected_status;
use tokio::time::{Instant, timeout};
use url::Url;

use crate::core::Core;
use crate::frames::Frames;
use crate::write_guard::WriteGuard;

const BLANK: &str = "about:blank";
const LOAD_DEADLINE: Duration = Duration::from_secs(15);
const MAX_CLIENT_REDIRECTS: u32 = 8;

pub struct Loaded {
    pub final_url: String,
    /// What was still under way when the waiting ended.
    pub notes: Vec<String>,
    /// Selectors that the caller waited for in vain.
    pub never_came: Vec<String>,
}

pub struct Loader {
    core: Arc<Core>,
    frames: Arc<Frames>,
    write_guard: Arc<WriteGuard>,
    /// How many requests there were when a timer was first run early.
    requests_unhurried: Mutex<Option<usize>>,
    expects_story: AtomicBool,
    /// An error status that makes the answer the page that was meant.
    expected_status: Mutex<Option<u16>>,
}

impl Loader {
    pub(crate) fn new(core: Arc<Core>, frames: Arc<Frames>, write_guard: Arc<WriteGuard>) -> Self {
        let (requests_unhurried, expects_story, expected_status) = Default::default();
        Self { core, frames, write_guard, requests_unhurried, expects_story, expected_status }
    }

    /// Until its requests have ended and it is at rest.
    pub async fn load(&self, url: &str) -> Result<Loaded> {
        Ok(self.load_until(url, false).await?.0)
    }

    /// The same, and then until the content that comes late is there too. Also tells whether a timer then took the
    /// visitor away from a page with content of its own.
    pub async fn load_whole(&self, url: &str) -> Result<(Loaded, bool)> {
        self.load_until(url, true).await
    }

    /// From now on, a whole load ends once Storybook shows its story. One that throws is an error.
    pub fn expect_story(&self) {
        self.expects_story.store(true, Ordering::Relaxed);
    }

    /// From now on, an answer with this error status is loaded as any page is.
    pub fn expect_status(&self, status: Option<u16>) {
        *locked(&self.expected_status) = status;
    }

    /// From now on, a load whose load event has not come after this long is an error.
    pub fn limit_loads(&self, limit: Option<Duration>) {
        *locked(&self.core.load_limit) = limit;
    }

    /// Waits for what the last action set off, as a load does. Says what never came to rest.
    pub async fn stabilize(&self) -> Result<Vec<String>> {
        self.frames.scan().await?;
        self.core.wait_until_quiet(false).await
    }

    /// Waits for a load or an action, without reading the page, which would be work of ours in its timings.
    pub async fn wait_until_idle(&self) -> Result<Vec<String>> {
        self.core.wait_until_quiet(false).await
    }

    async fn load_until(&self, url: &str, is_whole: bool) -> Result<(Loaded, bool)> {
        self.core.pin_document(None);
        self.core.journal.record(Event::Secrets(secrets_in_url(url)));
        let url = &self.sign_in(url).await?;
        let first_document = self.core.journal.read(|state| state.documents) + 1;
        let is_looping = |state: &State| state.documents > first_document + MAX_CLIENT_REDIRECTS;
        let (started, limit) = (Instant::now(), *locked(&self.core.load_limit));
        self.start_navigation(url).await?;
        let (mut addresses, mut destination) = (Vec::new(), None);
        for _ in 0..=MAX_CLIENT_REDIRECTS {
            let since = if addresses.is_empty() && limit.is_some() { started } else { Instant::now() };
            let loaded = self
                .core
                .journal
                .wait(since + limit.unwrap_or(LOAD_DEADLINE), |state| {
                    (state.documents >= first_document && !state.loading) || is_looping(state)
                })
                .await?;
            if self.core.journal.read(is_looping) {
                break;
            }
            self.check_response(url, self.top_request(|state| &state.shown))?;
            if let Some(limit) = limit.filter(|_| !loaded) {
                let error = format!("{url} did not load within {} s", limit.as_secs_f64());
                return Err(Failure::new(error, "Raise the config's browser.navigationTimeoutMs.").into());
            }
            let (document, address) = self.core.journal.read(|state| (state.documents, state.url.clone()));
            // A page that reloads itself by a timer would do so for ever.
            let hurries = addresses.iter().filter(|seen| **seen == address).count() < 2;
            addresses.push(address);
            *locked(&self.requests_unhurried) = None;
            let deadline = Instant::now() + LATE_DEADLINE;
            let mut quiet = self.core.wait_until_quiet(false).await;
            let has_stayed = quiet.is_ok() && !self.core.journal.read(|state| loaded && state.loading);
            if is_whole && has_stayed && self.expects_story.load(Ordering::Relaxed) {
                quiet = Box::pin(self.await_story()).await;
            } else if is_whole && has_stayed {
                if destination.is_none() && self.is_destination().await.unwrap_or(false) {
                    destination = Some((document, without_query(&self.core.url())));
                }
                quiet = self.await_late_content(0, deadline, hurries).await.transpose().unwrap_or(quiet);
            }
            let (now, loading, final_url) =
                self.core.journal.read(|state| (state.documents, state.loading, state.url.clone()));
            if matches!(quiet, Err(Error::Navigated)) || now != document || (loaded && loading) {
                continue;
            }
            let mut notes = quiet?;
            if !loaded {
                notes.push(format!("the load event had not come after {} s", LOAD_DEADLINE.as_secs()));
            }
            match self.core.journal.read(|state| state.dialogs) {
                0 => {}
                dialogs => notes.push(format!("dismissed {}", counted(dialogs as usize, "dialog"))),
            }
            self.core.pin_document(Some(document));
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
            let before = self.core.journal.read(|state| state.documents);
            self.start_navigation(step).await?;
            let has_arrived =
                |state: &State| state.documents > before && (state.url == BLANK) == (step == BLANK);
            self.core.journal.wait(Instant::now() + LOAD_DEADLINE, has_arrived).await?;
        }
        self.core.journal.start_over();
        let _ = (bare.set_username(""), bare.set_password(None));
        Ok(bare.into())
    }

    async fn start_navigation(&self, url: &str) -> Result<()> {
        let deadline = self.core.response_deadline(url);
        let failure = match timeout(deadline, self.core.tab.navigate(url)).await {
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
                format!("{url} did not answer within {} s", deadline.as_secs_f64()),
                "Check that the server is up, then run it again.",
            ),
        };
        Err(failure.into())
    }
}

/// A route after the `#` is kept.
fn without_query(url: &str) -> String {
    let (address, fragment) = url.split_once('#').unwrap_or((url, ""));
    let route = Some(fragment).filter(|route| route.starts_with(['/', '!'])).unwrap_or_default();
    [address, route].map(|part| part.split('?').next().unwrap_or_default()).concat()
}
