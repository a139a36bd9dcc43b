//! What the debugging log is told. Nothing is formatted unless someone listens to the topic.

mod listeners;
mod outline;

use std::fmt::Display;

pub use listeners::{Listening, Log};
use outline::{outline, without_ids};
use pageglass_model::text::{plain, shorten};
use serde_json::Value;
use tracing::instrument::Instrumented;
use tracing::{Instrument, Span, info, info_span};

use crate::transport::parse;

/// The topic of the messages to and from a browser. Each is an event.
pub const PROTOCOL: &str = "protocol";
/// The topic of commands and their parts. Each is a span.
pub const PHASE: &str = "phase";

const MAX_ERROR_LENGTH: usize = 200;

/// A phase that lasts until this is dropped. Its name must hold nothing that came from a page.
pub fn phase(name: impl Display) -> Span {
    info_span!(target: PHASE, "phase", message = %name)
}

pub trait InPhase: Future + Sized {
    /// The work is a phase, and the phases that it begins are its parts.
    fn in_phase(self, name: impl Display) -> Instrumented<Self> {
        self.instrument(phase(name))
    }
}

impl<Work: Future> InPhase for Work {}

/// The protocol does not tell which of our scripts runs, since no script's text is shown.
pub fn script(name: &str) {
    info!(target: PROTOCOL, "script {name}");
}

/// A protocol of numbered calls and of events.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protocol {
    Cdp,
    Bidi,
    Inspector,
}

impl Protocol {
    fn name(self) -> &'static str {
        match self {
            Self::Cdp => "cdp",
            Self::Bidi => "bidi",
            Self::Inspector => "inspector",
        }
    }

    pub fn log_sent(self, message: &Value) {
        info!(target: PROTOCOL, "{} > {}", self.name(), summary(message));
    }

    pub fn log_received(self, text: &str) {
        let read = || parse(text).map_or("an unreadable message".into(), |message| summary(&message));
        info!(target: PROTOCOL, "{} < {}", self.name(), read());
    }
}

/// Such as `#7 Page.navigate {"url":"http://localhost:3000/***"} in 4F0C`.
fn summary(message: &Value) -> String {
    let method = message["method"].as_str();
    let rest = match &message["error"] {
        Value::Null => outline(method, &message[if method.is_some() { "params" } else { "result" }]),
        // BiDi's message, which stands beside this name, quotes the call.
        Value::String(name) => error(name),
        refusal => error(refusal["message"].as_str().unwrap_or_default()),
    };
    let id = message["id"].as_u64().map(|id| format!("#{id}"));
    let session = message["sessionId"].as_str().map(|session| format!("in {}", plain(session)));
    [id, method.map(plain), Some(rest), session].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn error(cause: &str) -> String {
    format!("error: {}", shorten(&plain(cause), MAX_ERROR_LENGTH))
}

/// `path` is the part that we chose, since the rest of a service's address may be a credential.
pub(crate) fn webdriver_sent(method: &reqwest::Method, path: &str, body: &Value) {
    info!(target: PROTOCOL, "webdriver > {method} {} {}", without_ids(path), outline(None, body));
}

pub(crate) fn webdriver_received(status: reqwest::StatusCode, path: &str, body: &Value) {
    // A script's result may have a field of this name too.
    let refusal = || body["value"]["error"].as_str().filter(|_| !status.is_success());
    let rest = || refusal().map_or_else(|| outline(None, body), error);
    info!(target: PROTOCOL, "webdriver < {} {} {}", status.as_u16(), without_ids(path), rest());
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_call_a_reply_and_a_refusal_are_told_by_their_number() {
        for (message, told) in [
            (
                json!({ "id": 7, "method": "Page.enable", "params": {}, "sessionId": "4F0C" }),
                "#7 Page.enable {} in 4F0C",
            ),
            (json!({ "id": 7, "result": { "frameId": "A1" } }), r#"#7 {"frameId":"A1"}"#),
            (
                json!({ "id": 7, "error": { "message": "Invalid parameters", "data": "hunter2" } }),
                "#7 error: Invalid parameters",
            ),
            (
                json!({ "id": 7, "error": "invalid argument", "message": "got hunter2" }),
                "#7 error: invalid argument",
            ),
        ] {
            assert_eq!(summary(&message), told);
        }
    }
}
