//! The inspector's network events, as the journal's.

use pageglass_model::artifact::{Outcome, Request, ResourceKind};
use pageglass_model::redact::secrets_in_header;
use pageglass_model::text::shorten;
use serde_json::Value;

use super::console::stack_of;
use super::text_of;
use crate::cdp::details::headers_of;
use crate::cdp::measures::{body_digest, time_of};
use crate::engine::headers::{MAX_URL_LENGTH, for_rules};
use crate::journal::{Detail, Event, Measure};

/// How a request for a document ends that is saved or has no content.
pub const NOT_SHOWN: &str = "Frame load interrupted";

/// Each process counts its requests anew.
pub fn id_of(target: &str, params: &Value) -> String {
    format!("{target} {}", text_of(&params["requestId"]))
}

pub fn header(headers: &Value, wanted: &str) -> Option<String> {
    let mut headers = headers.as_object()?.iter();
    headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| text_of(value))
}

pub fn file_name(response: &Value) -> Option<String> {
    let disposition = header(&response["headers"], "content-disposition").unwrap_or_default();
    let name = match disposition.split_once("filename=") {
        Some((_, rest)) => rest.split(';').next()?.trim_matches('"'),
        None => response["url"].as_str()?.split(['?', '#']).next()?.rsplit('/').next()?,
    };
    Some(name.to_owned()).filter(|name| !name.is_empty())
}

pub fn translate(id: &str, method: &str, params: &Value, is_in_top: bool, wants_details: bool) -> Vec<Event> {
    let mut translation = Translation { id, wants_details, events: Vec::new() };
    match method.trim_start_matches("Network.") {
        "requestWillBeSent" => {
            let redirect = &params["redirectResponse"];
            translation.answered(redirect);
            translation.started(
                request(&params["request"], &params["type"], params),
                is_in_top,
                status_of(redirect),
            );
            translation.asked(&params["request"]);
        }
        "requestServedFromMemoryCache" => {
            let resource = &params["resource"];
            translation.started(request(resource, &resource["type"], params), false, None);
            translation.responded(&resource["response"]);
            translation.received(&resource["bodySize"]);
            translation.ended(Outcome::Finished);
        }
        "webSocketCreated" => translation.started(
            Some(Request::new(text_of(&params["url"]), "GET".into(), ResourceKind::Stream)),
            false,
            None,
        ),
        "webSocketWillSendHandshakeRequest" => translation.asked(&params["request"]),
        "responseReceived" | "webSocketHandshakeResponseReceived" => {
            translation.responded(&params["response"])
        }
        "dataReceived" => translation.received(&params["dataLength"]),
        "loadingFinished" => translation.finished(params),
        "webSocketClosed" => translation.ended(Outcome::Finished),
        "webSocketFrameError" => translation.ended(Outcome::Failed(text_of(&params["errorMessage"]))),
        "loadingFailed" if params["canceled"] == true => translation.ended(Outcome::Cancelled),
        "loadingFailed" => translation.ended(Outcome::Failed(text_of(&params["errorText"]))),
        _ => {}
    }
    translation.events
}

fn status_of(response: &Value) -> Option<u16> {
    response["status"].as_u64()?.try_into().ok().filter(|status| *status > 0)
}

fn request(asked: &Value, kind: &Value, params: &Value) -> Option<Request> {
    let url = asked["url"].as_str().filter(|url| url.starts_with("http"))?;
    let has = |name| header(&asked["headers"], name);
    let kind = match kind.as_str().unwrap_or_default() {
        // The request that it clears the way for tells the outcome.
        _ if has("access-control-request-method").is_some() => return None,
        _ if has("accept").is_some_and(|types| types == "text/event-stream") => ResourceKind::Stream,
        // The browser's own request for an icon.
        "Image" if has("accept").is_some_and(|types| types == "*/*") => ResourceKind::Other,
        "Document" => ResourceKind::Document,
        "StyleSheet" => ResourceKind::Stylesheet,
        "Script" => ResourceKind::Script,
        "Image" => ResourceKind::Image,
        "Font" => ResourceKind::Font,
        "Fetch" | "XHR" => ResourceKind::Fetch,
        "EventSource" | "WebSocket" => ResourceKind::Stream,
        "Ping" | "Beacon" => ResourceKind::Beacon,
        _ if has("icy-metadata").is_some() => ResourceKind::Media,
        _ => ResourceKind::Other,
    };
    let url = shorten(url.split('#').next().unwrap_or(url), MAX_URL_LENGTH);
    let mut request = Request::new(url, asked["method"].as_str().unwrap_or("GET").into(), kind);
    (request.delivery.started_ms, request.delivery.body_digest) = (time_of(params), body_digest(asked));
    request.initiator = stack_of(&params["initiator"]);
    Some(request)
}

/// The events that one of the inspector's comes to.
struct Translation<'a> {
    id: &'a str,
    wants_details: bool,
    events: Vec<Event>,
}

impl Translation<'_> {
    fn detail(&mut self, detail: impl FnOnce() -> Detail) {
        self.events
            .extend(self.wants_details.then(|| Event::Detail { id: self.id.into(), detail: detail() }));
    }

    fn measure(&mut self, measure: Measure) {
        self.events.push(Event::Measured { id: self.id.into(), measure });
    }

    fn secrets(&mut self, headers: &Value) {
        let headers = headers.as_object().into_iter().flatten();
        let found: Vec<_> =
            headers.flat_map(|(name, value)| secrets_in_header(name, &text_of(value))).collect();
        self.events.extend((!found.is_empty()).then_some(Event::Secrets(found)));
    }

    fn started(&mut self, request: Option<Request>, is_in_top: bool, redirect_status: Option<u16>) {
        self.events.extend(request.map(|request| Event::RequestStarted {
            id: self.id.into(),
            is_top_document: is_in_top && request.kind == ResourceKind::Document,
            request,
            redirect_status,
        }));
    }

    fn asked(&mut self, request: &Value) {
        self.secrets(&request["headers"]);
        let body = request["postData"].as_str().map(str::to_owned);
        let headers = || headers_of(&request["headers"]);
        self.detail(|| Detail::Asked {
            holder: String::new(),
            headers: headers(),
            has_body: body.is_some(),
            body,
        });
    }

    fn answered(&mut self, response: &Value) {
        let Some(status) = status_of(response) else { return };
        self.secrets(&response["headers"]);
        self.detail(|| Detail::Answered {
            holder: String::new(),
            status,
            headers: headers_of(&response["headers"]),
            mime: text_of(&response["mimeType"]),
            protocol: String::new(),
        });
    }

    fn responded(&mut self, response: &Value) {
        let Some(status) = status_of(response) else { return };
        let (headers, timing) = (for_rules(headers_of(&response["headers"])), &response["timing"]);
        let times = timing["responseStart"].as_f64().zip(timing["requestStart"].as_f64());
        let waited_ms =
            times.map(|(answered, sent)| answered - sent.max(0.0)).filter(|waited| *waited >= 0.0);
        self.measure(Measure::Answered { headers, waited_ms });
        self.events.push(Event::Responded {
            id: self.id.into(),
            status,
            status_text: shorten(response["statusText"].as_str().unwrap_or_default(), 60),
            mime: text_of(&response["mimeType"]),
        });
        self.answered(response);
    }

    fn received(&mut self, length: &Value) {
        let bytes = length.as_u64().unwrap_or_default();
        self.measure(Measure::Received(bytes));
        self.events.push(Event::DataReceived { id: self.id.into() });
        self.detail(|| Detail::Received(bytes));
    }

    fn finished(&mut self, params: &Value) {
        let metrics = &params["metrics"];
        let parts = ["responseHeaderBytesReceived", "responseBodyBytesReceived"];
        let wire_bytes = parts.iter().filter_map(|part| metrics[part].as_u64()).fold(0, u64::saturating_add);
        self.measure(Measure::Finished { at_ms: time_of(params), wire_bytes });
        // Only now does it tell the headers that went over the wire, cookies included.
        if let Some(headers) = metrics.get("requestHeaders") {
            self.secrets(headers);
            self.detail(|| Detail::Sent(headers_of(headers)));
        }
        self.ended(Outcome::Finished);
    }

    fn ended(&mut self, outcome: Outcome) {
        self.events.push(Event::RequestEnded { id: self.id.into(), outcome });
    }
}
