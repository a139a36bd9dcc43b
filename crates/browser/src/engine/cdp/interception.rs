//! Answers the requests that the browser holds for us: aborts, mocks, added headers and forced downloads.

use base64::Engine as _;
use serde_json::{Value, json};

use super::details::headers_of;
use super::observing::Calls;
use super::sessions::Sessions;
use super::text_of;
use crate::engine::{Interception, Mock};
use crate::journal::{Detail, Event, Headers};
use crate::locked;

/// Only what may match is held. What comes from the cache would never be.
pub fn calls(Interception { rules, headers, is_sealed }: &Interception) -> Calls {
    let escaped = |text: &str| text.replace('\\', r"\\").replace('?', r"\?");
    let globs = rules.iter().map(|rule| format!("*{}*", escaped(&rule.pattern)));
    let globs = globs.chain(headers.iter().map(|(origin, _)| format!("{}/*", escaped(origin))));
    let globs = globs.chain(is_sealed.then(|| "*".to_owned()));
    let patterns: Vec<Value> = globs.map(|glob| json!({ "urlPattern": glob })).collect();
    let cache = ("Network.setCacheDisabled", json!({ "cacheDisabled": !patterns.is_empty() }));
    match patterns.is_empty() {
        true => vec![cache, ("Fetch.disable", json!({}))],
        false => vec![cache, ("Fetch.enable", json!({ "patterns": patterns }))],
    }
}

fn value_of<'a>(headers: &'a Headers, wanted: &str) -> Option<&'a str> {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.as_str())
}

/// `over` replaces those of the same name.
fn merged(mut under: Headers, over: &Headers) -> Value {
    under.retain(|(name, _)| value_of(over, name).is_none());
    under.iter().chain(over).map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

/// Lets whichever origin asked read a mock.
fn cors_headers(asked: &Headers) -> Headers {
    let Some(origin) = value_of(asked, "Origin") else { return Vec::new() };
    let granted = [
        ("Origin", Some(origin)),
        ("Credentials", Some("true")),
        ("Methods", value_of(asked, "Access-Control-Request-Method")),
        ("Headers", value_of(asked, "Access-Control-Request-Headers")),
    ];
    let granted = granted.into_iter();
    granted
        .filter_map(|(name, value)| Some((format!("Access-Control-Allow-{name}"), value?.into())))
        .collect()
}

fn mocked(Mock { status, headers, body }: &Mock, asked: &Headers) -> Value {
    let mut cors = cors_headers(asked);
    if !cors.is_empty() {
        let names: Vec<_> = headers.iter().map(|(name, _)| name.as_str()).collect();
        cors.push(("Access-Control-Expose-Headers".into(), names.join(", ")));
    }
    // Without a phrase, a status that the browser has no name for is refused.
    json!({ "responseCode": status, "responsePhrase": "Mocked", "responseHeaders": merged(cors, headers),
        "body": base64::engine::general_purpose::STANDARD.encode(body) })
}

/// Keeps the file name that the server gave.
fn as_attachment(mut headers: Headers) -> Value {
    let disposition = value_of(&headers, "Content-Disposition").unwrap_or_default();
    let details = disposition.find("filename").map(|at| format!("; {}", &disposition[at..]));
    headers.retain(|(name, _)| !name.eq_ignore_ascii_case("Content-Security-Policy"));
    merged(
        headers,
        &vec![("Content-Disposition".into(), format!("attachment{}", details.unwrap_or_default()))],
    )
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
        let asked = headers_of(&held["request"]["headers"]);
        let interception = locked(&self.setup.conditions).interception.clone();
        let is_leaving = held["resourceType"] == "Document" && held["frameId"] == *self.top_frame.0;
        if interception.is_sealed && (is_leaving || method != "GET") {
            self.journal.record(Event::Stopped);
            // An empty response leaves the page as it is. A cancelled request is no failure of the page's.
            return match is_leaving {
                true => ("Fetch.fulfillRequest", json!({ "responseCode": 204 })),
                false => ("Fetch.failRequest", json!({ "errorReason": "Aborted" })),
            };
        }
        let announced = value_of(&asked, "Access-Control-Request-Method").filter(|_| method == "OPTIONS");
        let Some(rule) = interception.rule_for(announced.unwrap_or(&method), &url) else {
            // The browser adds these to this hop alone, and asks again after a redirect.
            return match interception.headers_for(&url) {
                Some(added) => ("Fetch.continueRequest", json!({ "headers": merged(asked, added) })),
                None => ("Fetch.continueRequest", json!({})),
            };
        };
        if announced.is_some() {
            let uncached = vec![("Access-Control-Max-Age".into(), "0".into())];
            let headers = merged(cors_headers(&asked), &uncached);
            return ("Fetch.fulfillRequest", json!({ "responseCode": 204, "responseHeaders": headers }));
        }
        let detail = Detail::Ruled(if rule.mock.is_some() { "mock" } else { "abort" });
        self.journal.record(Event::Detail { id: text_of(&held["networkId"]), detail });
        match &rule.mock {
            Some(mock) => ("Fetch.fulfillRequest", mocked(mock, &asked)),
            None => ("Fetch.failRequest", json!({ "errorReason": "BlockedByClient" })),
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
