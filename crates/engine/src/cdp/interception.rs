//! Answers the requests that the browser holds for us: aborts, mocks, added headers and forced downloads.

use base64::Engine as _;
use serde_json::{Value, json};

use super::details::headers_of;
use super::observing::Calls;
use super::sessions::Sessions;
use super::text_of;
use crate::engine::headers::{merged, value_of};
use crate::engine::{Decision, Held, Interception, Mock};
use crate::journal::Headers;
use crate::locked;

/// Only what may match is held. What comes from the cache would never be.
pub fn calls(Interception { rules, headers, is_sealed }: &Interception) -> Calls {
    let escaped = |text: &str| text.replace('\\', r"\\").replace('?', r"\?");
    let globs = rules.iter().map(|rule| format!("*{}*", escaped(&rule.pattern)));
    let globs = globs.chain(headers.iter().map(|(origin, _)| format!("{}/*", escaped(origin))));
    let globs = globs.chain(is_sealed.then(|| "*".to_owned()));
    let patterns: Vec<Value> = globs.map(|glob| json!({ "urlPattern": glob })).collect();
    // No write comes from the cache, so the seal leaves it on.
    let cache =
        ("Network.setCacheDisabled", json!({ "cacheDisabled": !rules.is_empty() || headers.is_some() }));
    match patterns.is_empty() {
        true => vec![cache, ("Fetch.disable", json!({}))],
        false => vec![cache, ("Fetch.enable", json!({ "patterns": patterns }))],
    }
}

fn listed(headers: &Headers) -> Value {
    headers.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

pub fn fulfilment(Mock { status, headers, body }: &Mock) -> Value {
    // Without a phrase, a status that the browser has no name for is refused.
    json!({ "responseCode": status, "responsePhrase": "Mocked", "responseHeaders": listed(headers),
        "body": base64::engine::general_purpose::STANDARD.encode(body) })
}

/// Keeps the file name that the server gave.
fn as_attachment(mut headers: Headers) -> Value {
    let disposition = value_of(&headers, "Content-Disposition").unwrap_or_default();
    let details = disposition.find("filename").map(|at| format!("; {}", &disposition[at..]));
    headers.retain(|(name, _)| !name.eq_ignore_ascii_case("Content-Security-Policy"));
    let attachment = ("Content-Disposition".into(), format!("attachment{}", details.unwrap_or_default()));
    listed(&merged(headers, &vec![attachment]))
}

impl Sessions {
    pub fn answer_held_request(&self, session: &str, held: &Value) {
        let is_response = held.get("responseStatusCode").or(held.get("responseErrorReason")).is_some();
        let (method, mut params) =
            if is_response { response_answer(held) } else { self.request_answer(held) };
        params["requestId"] = held["requestId"].clone();
        self.connection.send(Some(session), method, params);
    }

    fn request_answer(&self, held: &Value) -> (&'static str, Value) {
        let (url, method) = (text_of(&held["request"]["url"]), text_of(&held["request"]["method"]));
        let (id, headers) = (text_of(&held["networkId"]), headers_of(&held["request"]["headers"]));
        let body = Some(held["request"]["postData"].as_str().unwrap_or_default());
        let is_leaving = held["resourceType"] == "Document" && held["frameId"] == *self.top_frame.0;
        let held = Held { id: &id, method: &method, url: &url, headers, body, is_leaving };
        let decision = locked(&self.setup.conditions).interception.decide(held, &self.journal);
        match decision {
            Decision::Pass(headers) => {
                ("Fetch.continueRequest", json!({ "headers": headers.as_ref().map(listed) }))
            }
            Decision::Abort => ("Fetch.failRequest", json!({ "errorReason": "BlockedByClient" })),
            Decision::KeepIn => ("Fetch.failRequest", json!({ "errorReason": "Aborted" })),
            Decision::Mock(mock) | Decision::Preflight(mock) | Decision::Stay(mock) => {
                ("Fetch.fulfillRequest", fulfilment(&mock))
            }
        }
    }
}

/// A response is held only in a tab that is there to save it.
fn response_answer(held: &Value) -> (&'static str, Value) {
    let Some(status @ 200..300) = held["responseStatusCode"].as_u64() else {
        return ("Fetch.continueRequest", json!({}));
    };
    let headers = held["responseHeaders"].as_array().into_iter().flatten();
    let headers = headers.map(|header| (text_of(&header["name"]), text_of(&header["value"]))).collect();
    let params =
        json!({ "responseCode": status, "responsePhrase": "OK", "responseHeaders": as_attachment(headers) });
    ("Fetch.continueResponse", params)
}
