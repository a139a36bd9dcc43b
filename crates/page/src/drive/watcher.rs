//! Watches an action, and waits for what it sets off.

use std::sync::Arc;
use std::time::Duration;

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_engine::journal::{Event, State};
use pageglass_model::artifact::{Outcome, Request, ResourceKind};
use pageglass_model::tree::{Change, Uid};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::Instant;

use super::element::Obstacle;
use super::locator::{Locator, unless_gone};
use crate::core::Core;

/// For timers, transitions and requests together. What takes longer is reported with the next command.
const EFFECTS_PATIENCE: Duration = Duration::from_secs(2);
/// Just past the longest timer that counts as a handler's answer.
const TIMERS_PATIENCE: Duration = Duration::from_millis(1100);
/// Between a page asking to navigate and the browser setting out.
const LEAVING_PATIENCE: Duration = Duration::from_millis(500);
/// For the next document's first byte, and again for its load event.
const DOCUMENT_PATIENCE: Duration = Duration::from_secs(10);

/// How far a tab's journal had got.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Mark {
    pub documents: u32,
    pub url: String,
    pub requests: usize,
    pub incidents: u64,
}

/// What to do about a press that misses its target at the last moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OnMiss {
    Ignore,
    Note,
    Stop,
    /// The same for text that another field would get.
    StopEdits,
}

#[derive(Default, Deserialize)]
struct Receipt {
    stray: Option<Obstacle>,
}

/// Effects that the accessibility tree does not show.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Traces {
    /// The first lasting change to the DOM.
    pub markup: Option<String>,
    pub scrolled: bool,
    /// All that changed also changes by itself.
    pub has_restless: bool,
    pub passed: Vec<PassingText>,
    /// Which of storage, clipboard, socket, media, print and canvas the page used.
    pub unseen: Vec<String>,
    pub has_sent_focus: bool,
}

/// Words that came and went again.
#[derive(Deserialize)]
pub struct PassingText {
    pub text: String,
    /// In a live region.
    pub is_message: bool,
}

pub struct Watcher {
    core: Arc<Core>,
    locator: Arc<Locator>,
}

impl Watcher {
    pub(crate) fn new(core: Arc<Core>, locator: Arc<Locator>) -> Self {
        Self { core, locator }
    }

    pub fn mark(&self) -> Mark {
        self.core.journal.read(|state| Mark {
            documents: state.documents,
            url: state.url.clone(),
            requests: state.request_count(),
            incidents: state.incidents.last_number(),
        })
    }

    pub async fn begin(&self, frame: &FrameId, target: Option<Uid>, on_miss: OnMiss) -> Result<()> {
        self.core.journal.record(Event::Input);
        self.core.ask(frame, "beginWatch", json!([target, on_miss])).await
    }

    /// What kept the press from its target. Nothing, if its document went before it could be asked.
    pub async fn miss(&self, frame: &FrameId) -> Result<Option<Obstacle>> {
        let receipt: Receipt = self.unless_leaving(self.locator.drive(frame, "receipt", json!([]))).await?;
        Ok(receipt.stray)
    }

    /// With `doubts`, it may wait a second to tell the action's effects from a clock's.
    pub async fn end(&self, frame: &FrameId, doubts: bool) -> Result<Traces> {
        self.unless_leaving(self.core.ask(frame, "endWatch", json!([doubts]))).await
    }

    /// For each change, whether what the last watch found restless accounts for it.
    pub async fn blamed_on_ticks(&self, frame: &FrameId, changes: &[Change]) -> Result<Vec<bool>> {
        let uid_of = |change: &Change| match change {
            Change::Removed(..) => None,
            other => other.node().map(|node| node.uid),
        };
        let uids: Vec<_> = changes.iter().map(uid_of).collect();
        self.unless_leaving(self.core.ask(frame, "blamedOnTicks", json!([uids]))).await
    }

    /// While the next document is awaited, the browser holds back every call to the present one.
    pub fn is_between_documents(&self) -> bool {
        self.core.journal.read(is_between_documents)
    }

    async fn unless_leaving<T: Default>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        if self.is_between_documents() {
            return Ok(T::default());
        }
        tokio::select! {
            biased;
            answer = call => unless_gone(answer),
            left = self.core.journal.wait(Instant::now() + Duration::from_secs(3600), is_between_documents) => left.map(|_| T::default()),
        }
    }

    /// Whether the input has set nothing off. Asking is quicker than `rest`, which waits for a frame.
    pub async fn is_still(&self, frame: &FrameId, since: &Mark) -> Result<bool> {
        let is_still: bool = self.unless_leaving(self.core.ask(frame, "isStill", json!([]))).await?;
        Ok(is_still
            && self.mark() == *since
            && self.core.journal.read(|state| !state.is_leaving && !state.loading))
    }

    /// Waits until what began after `since` has ended. Says what has not.
    pub async fn wait_for_effects(&self, frame: &FrameId, since: &Mark) -> Result<Vec<String>> {
        let (mut deadline, mut documents) = (Instant::now() + EFFECTS_PATIENCE, since.documents);
        let (last_chance, mut frame) = (Instant::now() + DOCUMENT_PATIENCE * 2, frame.clone());
        loop {
            let requests = self.core.journal.read(State::request_count);
            let left = deadline.saturating_duration_since(Instant::now()).min(TIMERS_PATIENCE);
            let arguments = json!([left.as_millis() as u64, requests == since.requests]);
            let rested = self.core.ask::<bool>(&frame, "restAfterAction", arguments);
            self.unless_leaving(rested).await?;
            if !self.core.journal.wait(Instant::now() + LEAVING_PATIENCE, |state| !state.is_leaving).await? {
                self.core.journal.record(Event::NavigationRefused);
            }
            let has_left =
                self.core.journal.read(|state| state.documents != documents || is_between_documents(state));
            if has_left && Instant::now() < last_chance {
                let patience = (Instant::now() + DOCUMENT_PATIENCE).min(last_chance);
                if !self.core.journal.wait(patience, |state| !state.loading).await? {
                    break;
                }
                (deadline, frame) = (Instant::now() + EFFECTS_PATIENCE, self.core.tab.top_frame());
                documents = self.core.journal.read(|state| state.documents);
                continue;
            }
            let was_busy = self.wait_for_requests(since.requests, deadline).await?;
            let is_quiet = !was_busy && self.core.journal.read(State::request_count) == requests;
            if is_quiet || Instant::now() >= deadline {
                break;
            }
        }
        Ok(self.pending_requests(since.requests))
    }

    /// Those without an answer, of the requests made since the count was this.
    pub fn pending_requests(&self, since: usize) -> Vec<String> {
        self.core.journal.read(|state| pending_since(state, since))
    }

    /// Whether no call to the page would be answered now.
    pub fn is_blocked(&self) -> bool {
        self.core.journal.read(|state| state.halt().is_some() || is_between_documents(state))
    }

    /// Whether there was any to wait for.
    pub async fn wait_for_requests(&self, since: usize, deadline: Instant) -> Result<bool> {
        let mut was_busy = false;
        while let Some(until) =
            self.core.journal.read(|state| state.busy_since(since)).filter(|_| Instant::now() < deadline)
        {
            was_busy = true;
            self.core
                .journal
                .wait(until.min(deadline), |state| state.busy_since(since) != Some(until))
                .await?;
        }
        Ok(was_busy)
    }

    /// Gives a document that is on its way the time to arrive.
    pub async fn wait_for_document(&self) -> Result<bool> {
        self.core.journal.wait(Instant::now() + DOCUMENT_PATIENCE, |state| !is_between_documents(state)).await
    }
}

fn is_between_documents(state: &State) -> bool {
    let sought = state.sought.as_ref().map(|document| document.index);
    let is_open = |request: &Request| request.outcome == Outcome::Pending;
    state.loading
        && sought != state.shown.as_ref().map(|document| document.index)
        && sought.and_then(|index| state.requests.get(index)).is_some_and(is_open)
}

fn pending_since(state: &State, count: usize) -> Vec<String> {
    let is_awaited = |request: &&Request| {
        let ends = !matches!(request.kind, ResourceKind::Stream | ResourceKind::Media | ResourceKind::Beacon);
        ends && request.status.is_none() && request.outcome == Outcome::Pending
    };
    let pending = state.requests_since(count).iter().filter(is_awaited);
    pending.map(|request| format!("{} {}", request.method, request.url)).collect()
}
