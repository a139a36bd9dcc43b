//! Answers the requests that the browser holds for us: aborts, mocks and added headers.

use base64::Engine as _;
use serde_json::{Map, Value, json};

use super::watcher::Watcher;
use super::{network, text_of};
use crate::cdp::details::headers_of;
use crate::engine::headers::value_of;
use crate::engine::{Decision, Held, Interception, Mock};
use crate::journal::Headers;
use crate::locked;

/// What comes from the cache would never be held.
pub fn calls(interception: &Interception) -> Vec<(&'static str, Value)> {
    let is_on = *interception != Interception::default();
    let has_rules = !interception.rules.is_empty() || interception.headers.is_some();
    let everything = json!({ "url": "^https?:", "isRegex": true, "stage": "request" });
    vec![
        ("Network.setResourceCachingDisabled", json!({ "disabled": has_rules })),
        ("Network.setInterceptionEnabled", json!({ "enabled": is_on })),
        (if is_on { "Network.addInterception" } else { "Network.removeInterception" }, everything),
    ]
}

fn by_name(headers: Headers) -> Map<String, Value> {
    headers.into_iter().map(|(name, value)| (name, value.into())).collect()
}

fn fulfilment(Mock { status, headers, body }: Mock) -> Value {
    let mime = value_of(&headers, "Content-Type").and_then(|kind| kind.split(';').next());
    json!({ "status": status, "statusText": "Mocked", "mimeType": mime.unwrap_or("text/plain").to_owned(),
        "headers": by_name(headers), "content": base64::engine::general_purpose::STANDARD.encode(body),
        "base64Encoded": true })
}

impl Watcher {
    pub fn answer_held_request(&self, target: &str, held: &Value) {
        let (method, mut params) = self.answer_for(network::id_of(target, held), &held["request"]);
        params["requestId"] = held["requestId"].clone();
        self.inspector.send_to(target, method, params);
    }

    fn answer_for(&self, id: String, request: &Value) -> (&'static str, Value) {
        let (url, method) = (text_of(&request["url"]), text_of(&request["method"]));
        let is_leaving = locked(&self.known).sought.as_ref().is_some_and(|sought| sought.id == id);
        let (headers, body) = (headers_of(&request["headers"]), request["postData"].as_str());
        let held = Held { id: &id, method: &method, url: &url, headers, body, is_leaving };
        let decision = locked(&self.setup.conditions).interception.decide(held, &self.journal);
        let failing = |kind| ("Network.interceptRequestWithError", json!({ "errorType": kind }));
        match decision {
            Decision::Pass(headers) => {
                ("Network.interceptWithRequest", json!({ "headers": headers.map(by_name) }))
            }
            Decision::Abort => failing("General"),
            Decision::KeepIn | Decision::Stay(_) => failing("Cancellation"),
            Decision::Mock(mock) | Decision::Preflight(mock) => {
                ("Network.interceptRequestWithResponse", fulfilment(mock))
            }
        }
    }
}
