//! What a tab's events add up to.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use pageglass_model::artifact::{
    ConsoleLevel, ConsoleMessage, Exception, Issue, Outcome, Request, ResourceKind,
};
use pageglass_model::development::{DevServer, is_chatter, is_tool_message, is_tool_request, is_weighing};
use pageglass_model::redact::{MIN_SHORT_SECRET_LENGTH, tokens_in};
use tokio::time::Instant;

use super::{ConsoleLog, Detail, Dialog, Event, Incident, Measure, Ring, Seal, Stopped, Traffic};
use crate::Error;

pub const MAX_MESSAGES: usize = 1000;
pub const MAX_REQUESTS: usize = 10_000;
/// Nobody could use a page that opens this many by itself, and it may never stop.
const MAX_DIALOGS: u32 = 100;
const MAX_SECRETS: usize = 1000;
const MAX_STOPPED: usize = 100;
/// How the engines and the usual clients word a request that got no answer.
const NO_ANSWER: [&str; 6] =
    ["Failed to fetch", "NetworkError", "Network Error", "Load failed", "Request aborted", "was aborted"];

/// A request that takes longer is taken for a long poll, and no longer waited for.
const REQUEST_PATIENCE: Duration = Duration::from_secs(5);
/// A fetch whose body the page never reads never finishes.
const BODY_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct TopDocument {
    /// Its place in `requests`.
    pub index: usize,
    /// How many of the requests after it were made before its answer, and so by the document before it.
    strays: usize,
    pub mime: String,
    /// The addresses that redirected to it, each with its status.
    pub redirects: Vec<(String, Option<u16>)>,
}

#[derive(Default)]
pub struct State {
    /// How many documents the top frame has had.
    pub documents: u32,
    /// How often it has got a document or an address.
    pub moves: u64,
    /// The same for the frames in it, whose moves are entries of the tab's history too.
    pub frame_moves: u64,
    pub url: String,
    pub is_leaving: bool,
    pub loading: bool,
    pub requests: Vec<Request>,
    /// The top document that was last asked for. A download or an empty response never gets shown.
    pub sought: Option<TopDocument>,
    pub shown: Option<TopDocument>,
    /// That of the present document.
    pub dev_server: Option<&'static DevServer>,
    pub console: Vec<ConsoleMessage>,
    /// Messages below a warning.
    pub logged: Vec<ConsoleMessage>,
    pub issues: Vec<Issue>,
    /// How many messages, exceptions and requests the present document had had before its first action.
    pub before_input: Option<[usize; 3]>,
    /// That of the present document.
    pub seal: Seal,
    /// What the seal kept in, each address once, and how often it did.
    pub stopped: Vec<Stopped>,
    pub stopped_count: u32,
    has_cancelled: bool,
    is_excusing: bool,
    pub exceptions: Vec<(String, Exception)>,
    pub dialogs: u32,
    pub open_dialog: Option<Dialog>,
    /// Across documents, for whoever drives the tab.
    pub incidents: Ring<Incident>,
    pub log: ConsoleLog,
    pub traffic: Traffic,
    pub secrets: BTreeSet<String>,
    pub death: Option<Error>,
    /// A driven tab lives long, so it keeps only the records of its present document, and the newest of those.
    is_driven: bool,
    /// How many requests were dropped from the front of `requests`.
    forgotten: usize,
    index_of: HashMap<String, usize>,
    /// Requests in flight, and until when each is worth waiting for.
    awaited: HashMap<usize, Instant>,
}

impl State {
    pub(super) fn driven() -> Self {
        Self { is_driven: true, ..Self::default() }
    }

    pub(super) fn is_driven(&self) -> bool {
        self.is_driven
    }

    pub(super) fn start_over(&mut self) {
        let Self { documents, secrets, death, is_driven, mut incidents, log, traffic, .. } =
            std::mem::take(self);
        incidents.retain(|_| false);
        *self = Self { documents, secrets, death, is_driven, incidents, log, traffic, ..Self::default() };
    }

    pub fn halt(&self) -> Option<Error> {
        self.death.clone().or(self.open_dialog.as_ref().map(|_| Error::DialogOpen))
    }

    /// When the last request that is still worth waiting for stops being so.
    pub fn busy_until(&self) -> Option<Instant> {
        self.busy_since(0)
    }

    /// The same for the requests made since `request_count` was this.
    pub fn busy_since(&self, count: usize) -> Option<Instant> {
        let recent = self.awaited.iter().filter(|(index, _)| *index + self.forgotten >= count);
        recent.map(|(_, until)| *until).max().filter(|&until| until > Instant::now())
    }

    pub fn request_count(&self) -> usize {
        self.forgotten + self.requests.len()
    }

    pub fn requests_since(&self, count: usize) -> &[Request] {
        self.requests.get(count.saturating_sub(self.forgotten)..).unwrap_or_default()
    }

    /// Requests that were waited for in vain.
    pub fn unanswered(&self) -> impl Iterator<Item = &Request> {
        let awaited = self.requests.iter().enumerate().filter(|(index, _)| self.awaited.contains_key(index));
        awaited
            .map(|(_, request)| request)
            .filter(|request| request.status.is_none() && !self.is_of_tool(request))
    }

    /// What a page says about a request that we stopped is our doing.
    fn is_our_doing(&self, event: &Event) -> bool {
        let text = match event {
            Event::Console(message) => &message.text,
            Event::Exception { exception, .. } => &exception.message,
            _ => return false,
        };
        self.is_excusing
            || text.contains("held back by pageglass")
            // A sandboxed frame's own scripts are refused as it loads, and our observers afterwards.
            || (self.seal != Seal::Open && text.starts_with("Blocked script execution in"))
            || (self.has_cancelled && NO_ANSWER.iter().any(|words| text.contains(words)))
    }

    /// A dev server's tools are not the page.
    pub fn is_of_tool(&self, request: &Request) -> bool {
        self.dev_server.is_some() && (is_tool_request(request) || is_weighing(request, &self.requests))
    }

    fn is_said_by_tool(&self, event: &Event) -> bool {
        self.dev_server.is_some()
            && match event {
                Event::Console(message) => is_tool_message(message),
                Event::Chatter { text, .. } => is_chatter(text),
                _ => false,
            }
    }

    fn set_seal(&mut self, seal: Seal) {
        if self.seal == Seal::Open && seal != Seal::Open {
            self.stopped.clear();
        }
        self.has_cancelled &= seal != Seal::Open;
        self.seal = seal;
    }

    fn note_stopped(&mut self, stopped: Stopped) {
        self.stopped_count = self.stopped_count.saturating_add(1);
        if self.stopped.len() < MAX_STOPPED && !self.stopped.contains(&stopped) {
            self.stopped.push(stopped);
        }
    }

    /// They leave room for what is typed, since a page may make any number.
    fn learn_tokens(&mut self, tokens: Vec<String>) {
        let room = (MAX_SECRETS / 2).saturating_sub(self.secrets.len());
        self.secrets.extend(tokens.into_iter().take(room));
    }

    pub(super) fn apply(&mut self, event: Event) {
        if let Event::Chatter { text, .. } = &event {
            self.dev_server = self.dev_server.or_else(|| DevServer::greeting(text));
        }
        if self.is_our_doing(&event) || self.is_said_by_tool(&event) {
            return;
        }
        match &event {
            Event::RequestStarted { request, .. } => self.learn_tokens(tokens_in(&request.url)),
            Event::Committed { url } | Event::Rerouted { url } => self.learn_tokens(tokens_in(url)),
            Event::Detail { detail: Detail::Asked { body: Some(body), .. }, .. } => {
                self.learn_tokens(tokens_in(body))
            }
            _ => {}
        }
        if self.is_driven {
            self.keep(&event);
        }
        match event {
            Event::Detail { id, detail } => self.traffic.add_detail(id, detail),
            Event::Measured { id, measure } => self.measure(&id, measure),
            Event::Input => {
                self.before_input.get_or_insert([
                    self.console.len(),
                    self.exceptions.len(),
                    self.requests.len(),
                ]);
            }
            Event::Sealed(seal) => self.set_seal(seal),
            Event::Stopped(stopped) => self.note_stopped(stopped),
            Event::Cancelled(stopped) => {
                self.has_cancelled = true;
                self.note_stopped(stopped)
            }
            Event::Excusing(is_excusing) => self.is_excusing = is_excusing,
            Event::Issue(issue) => self.issues.extend(
                Some(issue).filter(|issue| self.issues.len() < MAX_MESSAGES && !self.issues.contains(issue)),
            ),
            Event::Chatter { text, stack, .. } => {
                let message = ConsoleMessage { level: ConsoleLevel::Log, text, stack, about_request: false };
                self.logged.extend((self.logged.len() < MAX_MESSAGES).then_some(message));
            }
            Event::NavigationRequested => self.is_leaving = true,
            Event::NavigationRefused => self.is_leaving = false,
            Event::NavigationStarted => (self.loading, self.is_leaving) = (true, false),
            Event::Rerouted { url } => (self.url, self.is_leaving, self.moves) = (url, false, self.moves + 1),
            Event::FrameMoved => self.frame_moves += 1,
            Event::LoadingStopped => self.loading = false,
            Event::Committed { url } => self.commit(url),
            Event::RequestStarted { id, request, is_top_document, redirect_status } => {
                self.start(id, request, is_top_document, redirect_status)
            }
            Event::Responded { id, status, status_text, mime } => {
                self.respond(&id, status, status_text, mime)
            }
            Event::DataReceived { id } => {
                if let Some(until) = self.index_of.get(&id).and_then(|index| self.awaited.get_mut(index)) {
                    *until = (*until).max(Instant::now() + BODY_PATIENCE / 4);
                }
            }
            Event::RequestEnded { id, outcome } => self.end(&id, outcome),
            Event::Console(message) => {
                if message.level == ConsoleLevel::Error && !message.about_request {
                    self.note(|| Incident::ConsoleError(message.clone()));
                }
                self.console.extend((self.console.len() < MAX_MESSAGES).then_some(message));
            }
            Event::Exception { id, exception } => {
                self.note(|| Incident::Exception { id: id.clone(), exception: exception.clone() });
                self.exceptions.extend((self.exceptions.len() < MAX_MESSAGES).then_some((id, exception)));
            }
            Event::ExceptionHandled { id } => {
                self.exceptions.retain(|(thrown, _)| *thrown != id);
                self.incidents
                    .retain(|seen| !matches!(seen, Incident::Exception { id: own, .. } if *own == id));
            }
            Event::Dialog(dialog) => {
                self.dialogs = self.dialogs.saturating_add(1);
                if self.dialogs > MAX_DIALOGS && !self.is_driven {
                    let error = format!("the page opened over {MAX_DIALOGS} dialogs");
                    let hint = "Look for a loop around alert, confirm or prompt.";
                    self.death.get_or_insert(pageglass_model::Failure::new(error, hint).into());
                }
                self.note(|| Incident::Dialog(dialog.clone()));
                self.open_dialog = Some(dialog).filter(|dialog| dialog.accepted.is_none());
            }
            Event::DialogClosed => self.open_dialog = None,
            Event::Incident(incident) => self.note(|| incident),
            Event::Secrets(found) => {
                let room = MAX_SECRETS.saturating_sub(self.secrets.len());
                self.secrets.extend(
                    found.into_iter().filter(|secret| secret.len() >= MIN_SHORT_SECRET_LENGTH).take(room),
                );
            }
            Event::Searched { number, tokens } => {
                self.traffic.mark_searched(number);
                self.learn_tokens(tokens)
            }
            Event::Died(error) => self.death = self.death.take().or(Some(error)),
        }
    }

    /// Adds to the records that outlast a document.
    fn keep(&mut self, event: &Event) {
        match event {
            Event::RequestStarted { id, request, is_top_document, .. } if !self.is_of_tool(request) => {
                self.traffic.start(id, request.clone(), self.documents + u32::from(*is_top_document))
            }
            Event::Responded { id, status, status_text, .. } => {
                self.traffic.respond(id, *status, status_text)
            }
            Event::RequestEnded { id, outcome } => self.traffic.end(id, outcome.clone()),
            Event::Committed { .. } => self.traffic.leave_for(self.documents + 1),
            Event::Chatter { level, text, stack } => {
                self.log.add(*level, text.clone(), stack.clone(), self.documents)
            }
            Event::Console(message) => self.log.add_message(message.clone(), self.documents),
            Event::Exception { id, exception } => {
                self.log.add_exception(id.clone(), exception.clone(), self.documents)
            }
            Event::ExceptionHandled { id } => self.log.withdraw_exception(id),
            _ => {}
        }
    }

    fn note(&mut self, incident: impl FnOnce() -> Incident) {
        if self.is_driven {
            self.incidents.push(incident());
        }
    }

    fn commit(&mut self, url: String) {
        (self.documents, self.moves) = (self.documents + 1, self.moves + 1);
        (self.url, self.is_leaving) = (url, false);
        self.set_seal(Seal::Open);
        (self.before_input, self.dev_server) = (None, None);
        // A blank page comes with no request.
        self.shown = self.sought.clone().filter(|_| !self.url.starts_with("about:"));
        // The old document's requests end without a word.
        let top = self.shown.as_ref().map_or(self.requests.len(), |document| document.index);
        let strays = self.shown.as_ref().map_or(0, |document| document.strays);
        self.awaited.retain(|&index, _| index == top || index > top + strays);
        if self.is_driven {
            self.forget_requests(top);
            self.console.clear();
            self.logged.clear();
            self.issues.clear();
            self.exceptions.clear();
        }
    }

    fn forget_requests(&mut self, count: usize) {
        self.requests.drain(..count);
        self.forgotten += count;
        let moved = |index: usize| index.checked_sub(count);
        self.index_of.retain(|_, index| moved(*index).map(|new| *index = new).is_some());
        self.awaited =
            self.awaited.iter().filter_map(|(&index, &until)| Some((moved(index)?, until))).collect();
        for document in [&mut self.sought, &mut self.shown] {
            *document = document.take().and_then(|old| Some(TopDocument { index: moved(old.index)?, ..old }));
        }
    }

    fn start(
        &mut self,
        id: String,
        mut request: Request,
        is_top_document: bool,
        redirect_status: Option<u16>,
    ) {
        // A redirect keeps the id of the request that it answers.
        let redirected = self.index_of.get(&id).map(|&index| {
            let Request { url, delivery, .. } = &mut self.requests[index];
            delivery.is_redirect = true;
            request.delivery.redirects = [&delivery.redirects[..], std::slice::from_ref(url)].concat();
            url.clone()
        });
        request.delivery.is_top_document = is_top_document;
        self.end(&id, Outcome::Finished);
        match self.requests.len() >= MAX_REQUESTS {
            true if self.is_driven => self.forget_requests(MAX_REQUESTS / 2),
            true => return,
            false => {}
        }
        let index = self.requests.len();
        if !matches!(request.kind, ResourceKind::Stream | ResourceKind::Media | ResourceKind::Beacon) {
            self.awaited.insert(index, Instant::now() + REQUEST_PATIENCE);
        }
        if is_top_document {
            let earlier = self.sought.take().filter(|_| redirected.is_some());
            let mut redirects = earlier.map(|document| document.redirects).unwrap_or_default();
            redirects.extend(redirected.map(|url| (url, redirect_status)));
            self.sought = Some(TopDocument { index, strays: 0, mime: String::new(), redirects });
        }
        self.index_of.insert(id, index);
        self.requests.push(request);
    }

    fn respond(&mut self, id: &str, status: u16, status_text: String, mime: String) {
        let Some(&index) = self.index_of.get(id) else { return };
        let request = &mut self.requests[index];
        (request.status, request.status_text, request.delivery.mime) =
            (Some(status), status_text, mime.clone());
        self.dev_server = self.dev_server.or_else(|| DevServer::serving(request));
        let is_stream = mime == "text/event-stream" || mime.starts_with("multipart/x-mixed");
        if is_stream || (request.kind == ResourceKind::Fetch && status >= 400) {
            self.awaited.remove(&index);
        } else if request.kind == ResourceKind::Fetch {
            self.awaited.insert(index, Instant::now() + BODY_PATIENCE);
        }
        if let Some(document) = self.sought.as_mut().filter(|document| document.index == index) {
            (document.mime, document.strays) = (mime, self.requests.len() - index - 1);
        }
        self.note_failure(index);
    }

    fn measure(&mut self, id: &str, measure: Measure) {
        let Some(&index) = self.index_of.get(id) else { return };
        let delivery = &mut self.requests[index].delivery;
        match measure {
            Measure::Answered { headers, waited_ms } => {
                (delivery.headers, delivery.waited_ms) = (headers, waited_ms)
            }
            Measure::Received(bytes) => delivery.bytes = delivery.bytes.saturating_add(bytes),
            Measure::Finished { at_ms, wire_bytes } => {
                (delivery.took_ms, delivery.wire_bytes) = (Some(at_ms - delivery.started_ms), wire_bytes)
            }
        }
    }

    fn end(&mut self, id: &str, outcome: Outcome) {
        let Some(index) = self.index_of.remove(id) else { return };
        let had_failed = self.requests[index].failure().is_some();
        self.requests[index].outcome = outcome;
        self.awaited.remove(&index);
        if !had_failed {
            self.note_failure(index);
        }
    }

    fn note_failure(&mut self, index: usize) {
        if self.is_driven
            && self.requests[index].failure().is_some()
            && !self.is_of_tool(&self.requests[index])
        {
            self.incidents.push(Incident::FailedRequest(self.requests[index].clone()));
        }
    }
}
