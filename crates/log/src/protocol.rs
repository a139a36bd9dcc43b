//! The messages to and from a browser.

use pageglass_model::text::{plain, shorten};
use serde_json::Value;
use tracing::info;

use crate::outline::{outline, without_ids};

pub const PROTOCOL: &str = "protocol";
const MAX_ERROR_LENGTH: usize = 200;

/// The protocol does not tell which of our scripts runs, since no script's text is shown.
pub fn script(name: &str) {
    info!(target: PROTOCOL, "script {name}");
}

/// A protocol of numbered calls and of events.
#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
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

    /// `read` runs only if someone listens.
    pub fn log_received(self, read: impl Fn() -> Option<Value>) {
        let told = || read().map_or("an unreadable message".into(), |message| summary(&message));
        info!(target: PROTOCOL, "{} < {}", self.name(), told());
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
pub fn webdriver_sent(method: &str, path: &str, body: &Value) {
    info!(target: PROTOCOL, "webdriver > {method} {} {}", without_ids(path), outline(None, body));
}

pub fn webdriver_received(status: u16, path: &str, body: &Value) {
    // A script's result may have a field of this name too.
    let refusal = || body["value"]["error"].as_str().filter(|_| status >= 400);
    let rest = || refusal().map_or_else(|| outline(None, body), error);
    info!(target: PROTOCOL, "webdriver < {status} {} {}", without_ids(path), rest());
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
