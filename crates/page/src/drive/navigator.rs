//! Goes somewhere, and tells what answered. Unlike an audit's load, an error page is an answer.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::engine::Navigation;
use pageglass_engine::journal::{Event, State};
use pageglass_model::Failure;
use pageglass_model::redact::secrets_in_url;
use tokio::time::{Instant, timeout};

use super::watcher::{Mark, Watcher};
use crate::core::Core;
use crate::loader::Loader;

pub enum Destination<'a> {
    To(&'a str),
    /// To this entry of the history.
    Entry(usize),
    Reload {
        skips_cache: bool,
    },
}

/// The document that a tab shows.
pub struct ShownDocument {
    pub url: String,
    pub status: Option<u16>,
    /// No server answered, and the browser shows a page of its own.
    pub has_failed: bool,
    /// The addresses that the server redirected from, each with its status.
    pub redirects: Vec<(String, Option<u16>)>,
}

pub struct Navigator {
    core: Arc<Core>,
    loader: Arc<Loader>,
    watcher: Arc<Watcher>,
}

impl Navigator {
    pub(crate) fn new(core: Arc<Core>, loader: Arc<Loader>, watcher: Arc<Watcher>) -> Self {
        Self { core, loader, watcher }
    }

    /// Returns what was still loading when the waiting ended.
    pub async fn go(&self, destination: Destination<'_>) -> Result<Vec<String>> {
        let url = match destination {
            Destination::To(url) => {
                self.core.journal.record(Event::Secrets(secrets_in_url(url)));
                self.loader.sign_in(url).await?
            }
            _ => self.core.url(),
        };
        let since = self.watcher.mark();
        let deadline = self.core.response_deadline(&url);
        match timeout(deadline, self.start(destination, &url, &since)).await {
            Ok(outcome) => outcome?,
            Err(_) => {
                self.core.tab.interrupt();
                let error = format!("{url} did not answer within {} s", deadline.as_secs_f64());
                return Err(Failure::new(error, "Check that the server is up, then try again.").into());
            }
        }
        let pending = self.watcher.wait_for_effects(&self.core.tab.top_frame(), &since).await?;
        self.unreachable().map_or(Ok(pending), |failure| Err(failure.into()))
    }

    async fn start(&self, destination: Destination<'_>, url: &str, since: &Mark) -> Result<()> {
        let (moves, frame_moves) = self.core.journal.read(|state| (state.moves, state.frame_moves));
        let may_move_a_frame = matches!(destination, Destination::Entry(_));
        match destination {
            Destination::Entry(index) => self.core.tab.go_to_entry(index).await?,
            Destination::Reload { skips_cache } => self.core.tab.reload(skips_cache).await?,
            Destination::To(_) => match self.core.tab.navigate(url).await? {
                Navigation::Committed => {}
                Navigation::Download => {
                    let error = format!("{url} is a download, not a page");
                    return Err(Failure::new(error, "Save it with `download`.").into());
                }
                Navigation::Failed(error) if error.contains("ABORTED") => {
                    self.finish_refusing(since).await;
                    let error = format!("{url} gave no page, or the open page would not be left");
                    return Err(Failure::new(
                        error,
                        "The tab is where it was. `dialog accept` lets a page be left.",
                    )
                    .into());
                }
                // The browser puts up a page of its own, which tells the rest.
                Navigation::Failed(_) => {}
            },
        }
        let has_moved = |state: &State| {
            let is_frame_only = may_move_a_frame && state.frame_moves > frame_moves && !state.loading;
            state.moves > moves || was_kept(state, since) || is_frame_only
        };
        self.core.journal.wait(Instant::now() + self.core.response_deadline(url) * 2, has_moved).await?;
        self.finish_refusing(since).await;
        Ok(())
    }

    /// A navigation that starts while the page still winds up a refusal is dropped with it, unasked.
    async fn finish_refusing(&self, since: &Mark) {
        if self.core.journal.read(|state| was_kept(state, since)) {
            let _ = self.core.next_frame().await;
        }
    }

    /// Whether the page asked not to be left, and the answer was no.
    pub fn was_kept(&self, since: &Mark) -> bool {
        self.core.journal.read(|state| was_kept(state, since) && state.documents == since.documents)
    }

    /// Why the tab shows the browser's own error page, where no server answered.
    pub fn unreachable(&self) -> Option<Failure> {
        let (request, _) =
            self.loader.top_request(|state| &state.shown).filter(|(request, _)| request.status.is_none())?;
        Some(self.loader.explain(&request.url, &request.failure()?))
    }

    pub fn document(&self) -> ShownDocument {
        let request = self.loader.top_request(|state| &state.shown).map(|(request, _)| request);
        let redirects =
            self.core.journal.read(|state| state.shown.as_ref().map(|shown| shown.redirects.clone()));
        ShownDocument {
            url: self.core.url(),
            status: request.and_then(|request| request.status),
            has_failed: self.unreachable().is_some(),
            redirects: redirects.unwrap_or_default(),
        }
    }
}

fn was_kept(state: &State, since: &Mark) -> bool {
    state.incidents.after(since.incidents).any(|(_, incident)| incident.is_refused_leave())
}
