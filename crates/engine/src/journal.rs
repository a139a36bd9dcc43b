//! What has happened in a tab. Engines write to it; waiting and gathering read from it.

mod console;
mod incidents;
mod seal;
mod state;
mod traffic;

use std::sync::Arc;
use std::time::Duration;

pub use console::{ConsoleLog, Level, Logged};
pub use incidents::{Dialog, Incident, Ring};
use pageglass_model::artifact::{ConsoleMessage, Exception, Issue, Outcome, Request, StackFrame};
pub use seal::Seal;
use serde_json::Value;
use serde_json::value::RawValue;
pub use state::{MAX_MESSAGES, MAX_REQUESTS, State, TopDocument};
use tokio::sync::watch;
use tokio::time::Instant;
pub use traffic::{Detail, Exchange, Headers, Traffic};

use crate::Error;
use crate::transport::parse;

/// The longest single step is axe-core on a very large page.
const CALL_DEADLINE: Duration = Duration::from_secs(90);

pub enum Event {
    /// The top frame asked for another document, and may yet be refused.
    NavigationRequested,
    NavigationRefused,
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
    FrameMoved,
    RequestStarted {
        id: String,
        request: Request,
        is_top_document: bool,
        /// The status of the redirect that it follows.
        redirect_status: Option<u16>,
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
    Detail {
        id: String,
        detail: Detail,
    },
    Measured {
        id: String,
        measure: Measure,
    },
    /// An action is about to be sent to the page.
    Input,
    Sealed(Seal),
    /// The seal kept a request in, and the page does not know.
    Stopped(Stopped),
    /// The same, where the page sees it fail.
    Cancelled(Stopped),
    /// Whether the page's errors are our doing from now on.
    Excusing(bool),
    Issue(Issue),
    Console(ConsoleMessage),
    /// A console message below a warning.
    Chatter {
        level: Level,
        text: String,
        stack: Vec<StackFrame>,
    },
    Exception {
        id: String,
        exception: Exception,
    },
    /// A rejected promise got a handler after all.
    ExceptionHandled {
        id: String,
    },
    Dialog(Dialog),
    DialogClosed,
    Incident(Incident),
    Secrets(Vec<String>),
    /// The body of the exchange with this number had these tokens.
    Searched {
        number: u64,
        tokens: Vec<String>,
    },
    Died(Error),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stopped {
    /// Or `SEND` for a socket's message, `BEACON`, or `OPEN` for a window.
    pub method: String,
    pub url: String,
}

pub enum Measure {
    Answered { headers: Headers, waited_ms: Option<f64> },
    Received(u64),
    Finished { at_ms: f64, wire_bytes: u64 },
}

#[derive(Clone, Default)]
pub struct Journal(Arc<watch::Sender<State>>);

impl Journal {
    pub fn driven() -> Self {
        Self(Arc::new(watch::Sender::new(State::driven())))
    }

    /// Whether it wants every header, and the bodies.
    pub fn keeps_traffic(&self) -> bool {
        self.read(State::is_driven)
    }

    pub fn record(&self, event: Event) {
        self.0.send_modify(|state| state.apply(event));
    }

    /// Forgets what earlier documents did, but not their secrets.
    pub fn start_over(&self) {
        self.0.send_modify(State::start_over);
    }

    /// Reads and clears in one go, so that no message is cleared unread.
    pub fn take_console<T: Default>(&self, clears: bool, reader: impl FnOnce(&ConsoleLog) -> T) -> T {
        let mut taken = T::default();
        self.0.send_modify(|state| {
            taken = reader(&state.log);
            if clears {
                state.log.clear();
            }
        });
        taken
    }

    /// Forgets the requests up to the one with this number.
    pub fn clear_traffic(&self, last: u64) {
        self.0.send_modify(|state| state.traffic.clear(last));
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
        let settled = changes.wait_for(|state| state.halt().is_some() || condition(state));
        let in_time = tokio::time::timeout_at(deadline, settled).await.is_ok();
        self.read(State::halt).map_or(Ok(in_time), Err)
    }

    /// Makes a call to the tab at once, so that several can be under way together, and waits when polled.
    pub(crate) fn attend<Reply: Future<Output = Result<Box<RawValue>, Error>>>(
        &self,
        send: &mut dyn FnMut() -> Reply,
    ) -> impl Future<Output = Result<Value, Error>> + use<Reply> {
        // A call that a dialog holds up would run once it is answered, long after it was given up on.
        self.clone().await_reply(self.read(State::halt).map_or_else(|| Ok(send()), Err))
    }

    async fn await_reply(
        self,
        reply: Result<impl Future<Output = Result<Box<RawValue>, Error>>, Error>,
    ) -> Result<Value, Error> {
        tokio::select! {
            biased;
            reply = reply? => parse(reply?.get()),
            halt = self.halt() => Err(halt),
            () = tokio::time::sleep(CALL_DEADLINE) => Err(Error::Unresponsive(CALL_DEADLINE.as_secs())),
        }
    }

    /// Resolves only if the tab dies, or a dialog waits for its answer.
    pub async fn halt(&self) -> Error {
        let mut changes = self.0.subscribe();
        let halted = changes.wait_for(|state| state.halt().is_some()).await;
        halted.ok().and_then(|state| state.halt()).unwrap_or(Error::BrowserGone)
    }
}
