//! What has happened in a tab. Engines write to it; waiting and gathering read from it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use pageglass_model::artifact::{ConsoleMessage, Exception, Outcome, Request, ResourceKind};
use pageglass_model::redact::MIN_SECRET_LENGTH;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::Error;

pub const MAX_MESSAGES: usize = 1000;
pub const MAX_REQUESTS: usize = 10_000;
const MAX_SECRETS: usize = 1000;

/// A request that takes longer is taken for a long poll, and no longer waited for.
const REQUEST_PATIENCE: Duration = Duration::from_secs(5);
/// A fetch whose body the page never reads never finishes.
const BODY_PATIENCE: Duration = Duration::from_secs(1);

pub enum Event {
    /// The top frame set out for another document.
    NavigationStarted,
    /// It has one, at this address.
    Committed {
        url: String,
    },
    /// It changed its address and kept its document.
    Rerouted {
        url: String,
    },
    /// It is no longer loading, whether or not the navigation went through.
    LoadingStopped,
    RequestStarted {
        id: String,
        request: Request,
        is_top_document: bool,
    },
    Responded {
        id: String,
        status: u16,
        status_text: String,
        mime: String,
    },
    DataReceived {
        id: String,
    },
    RequestEnded {
        id: String,
        outcome: Outcome,
    },
    Console(ConsoleMessage),
    Exception {
        id: String,
        exception: Exception,
    },
    /// A rejected promise got a handler after all.
    ExceptionHandled {
        id: String,
    },
    Dialog,
    Secrets(Vec<String>),
    Died(Error),
}

#[derive(Clone)]
pub struct TopDocument {
    /// Its place in `requests`.
    pub index: usize,
    pub mime: String,
}

#[derive(Default)]
pub struct State {
    /// How many documents the top frame has had.
    pub documents: u32,
    pub url: String,
    pub loading: bool,
    pub requests: Vec<Request>,
    /// The top document that was last asked for. A download or an empty response never gets shown.
    pub sought: Option<TopDocument>,
    pub shown: Option<TopDocument>,
    pub console: Vec<ConsoleMessage>,
    pub exceptions: Vec<(String, Exception)>,
    pub dialogs: u32,
    pub secrets: BTreeSet<String>,
    pub death: Option<Error>,
    index_of: HashMap<String, usize>,
    /// Requests in flight, and until when each is worth waiting for.
    awaited: HashMap<usize, Instant>,
}

impl State {
    /// When the last request that is still worth waiting for stops being so.
    pub fn busy_until(&self) -> Option<Instant> {
        self.awaited.values().copied().max().filter(|&until| until > Instant::now())
    }

    /// Requests that were waited for in vain.
    pub fn unanswered(&self) -> impl Iterator<Item = &Request> {
        let awaited = self.requests.iter().enumerate().filter(|(index, _)| self.awaited.contains_key(index));
        awaited.map(|(_, request)| request).filter(|request| request.status.is_none())
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::NavigationStarted => self.loading = true,
            Event::Rerouted { url } => self.url = url,
            Event::LoadingStopped => self.loading = false,
            Event::Committed { url } => {
                (self.documents, self.url) = (self.documents + 1, url);
                self.shown = self.sought.clone();
                // The old document's requests end without a word.
                let top = self.shown.as_ref().map(|document| document.index);
                self.awaited.retain(|&index, _| Some(index) >= top);
            }
            Event::RequestStarted { id, request, is_top_document } => {
                self.start(id, request, is_top_document)
            }
            Event::Responded { id, status, status_text, mime } => {
                self.respond(&id, status, status_text, mime)
            }
            Event::DataReceived { id } => {
                if let Some(until) = self.index_of.get(&id).and_then(|index| self.awaited.get_mut(index)) {
                    *until = (*until).max(Instant::now() + BODY_PATIENCE / 4);
                }
            }
            Event::RequestEnded { id, outcome } => {
                if let Some(index) = self.index_of.remove(&id) {
                    self.requests[index].outcome = outcome;
                    self.awaited.remove(&index);
                }
            }
            Event::Console(message) if self.console.len() < MAX_MESSAGES => self.console.push(message),
            Event::Exception { id, exception } if self.exceptions.len() < MAX_MESSAGES => {
                self.exceptions.push((id, exception));
            }
            Event::Console(_) | Event::Exception { .. } => {}
            Event::ExceptionHandled { id } => self.exceptions.retain(|(thrown, _)| *thrown != id),
            Event::Dialog => self.dialogs = self.dialogs.saturating_add(1),
            Event::Secrets(found) => {
                let room = MAX_SECRETS.saturating_sub(self.secrets.len());
                self.secrets
                    .extend(found.into_iter().filter(|secret| secret.len() >= MIN_SECRET_LENGTH).take(room));
            }
            Event::Died(error) => self.death = self.death.take().or(Some(error)),
        }
    }

    fn start(&mut self, id: String, request: Request, is_top_document: bool) {
        // A redirect keeps the id of the request that it answers.
        self.apply(Event::RequestEnded { id: id.clone(), outcome: Outcome::Finished });
        if self.requests.len() >= MAX_REQUESTS {
            return;
        }
        let index = self.requests.len();
        if !matches!(request.kind, ResourceKind::Stream | ResourceKind::Media | ResourceKind::Beacon) {
            self.awaited.insert(index, Instant::now() + REQUEST_PATIENCE);
        }
        if is_top_document {
            self.sought = Some(TopDocument { index, mime: String::new() });
        }
        self.index_of.insert(id, index);
        self.requests.push(request);
    }

    fn respond(&mut self, id: &str, status: u16, status_text: String, mime: String) {
        let Some(&index) = self.index_of.get(id) else { return };
        let request = &mut self.requests[index];
        (request.status, request.status_text) = (Some(status), status_text);
        let is_stream = mime == "text/event-stream" || mime.starts_with("multipart/x-mixed");
        if is_stream || (request.kind == ResourceKind::Fetch && status >= 400) {
            self.awaited.remove(&index);
        } else if request.kind == ResourceKind::Fetch {
            self.awaited.insert(index, Instant::now() + BODY_PATIENCE);
        }
        if let Some(document) = self.sought.as_mut().filter(|document| document.index == index) {
            document.mime = mime;
        }
    }
}

#[derive(Clone, Default)]
pub struct Journal(Arc<watch::Sender<State>>);

impl Journal {
    pub fn record(&self, event: Event) {
        self.0.send_modify(|state| state.apply(event));
    }

    /// Forgets what earlier documents did, but not their secrets.
    pub fn start_over(&self) {
        self.0.send_modify(|state| {
            let State { documents, secrets, death, .. } = std::mem::take(state);
            *state = State { documents, secrets, death, ..State::default() };
        });
    }

    pub fn read<T>(&self, reader: impl FnOnce(&State) -> T) -> T {
        reader(&self.0.borrow())
    }

    /// Whether the condition came to hold before the deadline.
    pub async fn wait(
        &self,
        deadline: Instant,
        mut condition: impl FnMut(&State) -> bool,
    ) -> Result<bool, Error> {
        let mut changes = self.0.subscribe();
        let settled = changes.wait_for(|state| state.death.is_some() || condition(state));
        let in_time = tokio::time::timeout_at(deadline, settled).await.is_ok();
        self.read(|state| state.death.clone()).map_or(Ok(in_time), Err)
    }

    /// Resolves only if the tab dies.
    pub async fn death(&self) -> Error {
        let _ = self.0.subscribe().wait_for(|state| state.death.is_some()).await;
        self.read(|state| state.death.clone()).unwrap_or(Error::BrowserGone)
    }
}
