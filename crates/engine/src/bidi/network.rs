//! Firefox's events about requests, as the journal's.

use base64::Engine as _;
use pageglass_model::artifact::{Outcome, Request, ResourceKind};
use pageglass_model::finding::stable_id;
use pageglass_model::redact::secrets_in_header;
use pageglass_model::text::shorten;
use serde_json::{Value, json};

use super::values::bytes_of;
use super::window::Window;
use crate::engine::headers::{self, MAX_HEADER_LENGTH, MAX_URL_LENGTH, value_of};
use crate::engine::{Decision, Held, Mock, text_of};
use crate::journal::{Detail, Event, Headers, MAX_REQUESTS, Measure};
use crate::locked;

fn headers_of(headers: &Value) -> Headers {
    let header = |header: &Value| {
        let value = String::from_utf8_lossy(&bytes_of(&header["value"])).into_owned();
        (text_of(&header["name"]), shorten(&value, MAX_HEADER_LENGTH))
    };
    headers.as_array().into_iter().flatten().map(header).collect()
}

fn listed(headers: &Headers) -> Value {
    let header = |(name, value): &(String, String)| json!({ "name": name, "value": { "type": "string", "value": value } });
    headers.iter().map(header).collect()
}

fn kind_of(request: &Value, headers: &Headers) -> ResourceKind {
    let [destination, initiator] = ["destination", "initiatorType"].map(|name| request[name].as_str());
    match (destination.unwrap_or_default(), initiator.unwrap_or_default()) {
        _ if value_of(headers, "Sec-Purpose").is_some() => ResourceKind::Beacon,
        ("document" | "iframe" | "frame", _) => ResourceKind::Document,
        ("style", _) => ResourceKind::Stylesheet,
        ("script" | "worker" | "sharedworker" | "serviceworker", _) => ResourceKind::Script,
        ("image", _) => ResourceKind::Image,
        ("font", _) => ResourceKind::Font,
        ("audio" | "video" | "track", _) => ResourceKind::Media,
        ("report", _) | (_, "beacon" | "ping") => ResourceKind::Beacon,
        (_, "fetch" | "xmlhttprequest") => ResourceKind::Fetch,
        _ if is_socket(headers) || value_of(headers, "Accept") == Some("text/event-stream") => {
            ResourceKind::Stream
        }
        _ => ResourceKind::Other,
    }
}

fn is_socket(headers: &Headers) -> bool {
    value_of(headers, "Sec-WebSocket-Version").is_some()
}

fn request_of(sent: &Value, headers: &Headers) -> Option<Request> {
    let url = sent["url"].as_str().filter(|url| url.starts_with("http"))?.split('#').next()?;
    // The request that a preflight clears the way for tells the outcome.
    if sent["method"] == "OPTIONS" && value_of(headers, "Access-Control-Request-Method").is_some() {
        return None;
    }
    let url = if is_socket(headers) { url.replacen("http", "ws", 1) } else { url.to_owned() };
    let mut request =
        Request::new(shorten(&url, MAX_URL_LENGTH), text_of(&sent["method"]), kind_of(sent, headers));
    request.delivery.started_ms = sent["timings"]["requestTime"].as_f64().unwrap_or_default();
    request.delivery.body_digest = (sent["bodySize"] == 0).then(|| stable_id("body", &[""]));
    Some(request)
}

fn outcome_of(error: &str) -> Outcome {
    match error {
        "NS_BINDING_ABORTED" | "NS_ERROR_ABORT" | "NS_BINDING_REDIRECTED" | "NS_ERROR_PARSED_DATA_CACHED" => {
            Outcome::Cancelled
        }
        "NS_ERROR_DOM_BAD_URI" => Outcome::Failed("blocked by CORS".into()),
        _ => Outcome::Failed(error.to_owned()),
    }
}

fn redirect_in(response: &Value) -> Option<u16> {
    let status = response["status"].as_u64().filter(|status| matches!(status, 301..=303 | 307 | 308))?;
    value_of(&headers_of(&response["headers"]), "Location").and(status.try_into().ok())
}

impl Window {
    pub fn hear_of_request(&self, event: &str, params: &Value, is_top: bool) {
        let (request, response) = (&params["request"], &params["response"]);
        let (id, sent) = (text_of(&request["request"]), headers_of(&request["headers"]));
        let is_top_document = is_top && !params["navigation"].is_null();
        let record = |event| self.journal.record(event);
        match event {
            "beforeRequestSent" => {
                self.begin(&id, request, &sent, is_top_document);
                if params["isBlocked"] == true {
                    self.answer_held_request(&id, request, sent, is_top_document);
                }
            }
            "responseStarted" => self.begin_response(id, sent, params),
            // The next hop has the same id, and ends this one.
            "responseCompleted" if redirect_in(response).is_some() => {}
            "responseCompleted" => {
                let size = |size: &Value| size.as_u64().unwrap_or_default();
                let bytes = size(&response["content"]["size"]).max(size(&response["bodySize"]));
                let ended = request["timings"]["responseEnd"].as_f64().filter(|time| *time > 0.0);
                let at_ms = ended.or(request["timings"]["requestTime"].as_f64()).unwrap_or_default();
                let wire_bytes = size(&response["bytesReceived"]);
                for measure in [Measure::Received(bytes), Measure::Finished { at_ms, wire_bytes }] {
                    record(Event::Measured { id: id.clone(), measure });
                }
                self.add_detail(&id, || Detail::Received(bytes));
                record(Event::RequestEnded { id, outcome: Outcome::Finished });
            }
            "fetchError" => {
                let outcome = match locked(&self.known).cancelled.remove(&id) {
                    Some(false) => Outcome::Failed("aborted by a rule".into()),
                    Some(true) => Outcome::Cancelled,
                    None => outcome_of(params["errorText"].as_str().unwrap_or_default()),
                };
                let under_way = locked(&self.known).navigation.clone();
                let is_given_up = outcome == Outcome::Cancelled
                    && under_way.is_some_and(|(navigation, _)| navigation == params["navigation"]);
                record(Event::RequestEnded { id, outcome });
                // As after an empty response. The browser says so only when the next navigation starts.
                if is_given_up {
                    record(Event::LoadingStopped);
                }
            }
            _ => {}
        }
    }

    fn add_detail(&self, id: &str, detail: impl FnOnce() -> Detail) {
        if self.journal.keeps_traffic() {
            self.journal.record(Event::Detail { id: id.to_owned(), detail: detail() });
        }
    }

    fn begin(&self, id: &str, sent: &Value, headers: &Headers, is_top_document: bool) {
        let Some(request) = request_of(sent, headers) else { return };
        let mut known = locked(&self.known);
        if matches!(request.kind, ResourceKind::Document | ResourceKind::Stylesheet | ResourceKind::Script) {
            if known.texts.len() >= MAX_REQUESTS {
                known.texts.clear();
            }
            known.texts.insert(request.url.clone(), id.to_owned());
        }
        let redirect_status = known.redirects.remove(id);
        if let Some((_, sought)) =
            known.navigation.as_mut().filter(|_| redirect_status.is_some() && is_top_document)
        {
            sought.clone_from(&request.url);
        }
        drop(known);
        self.journal.record(Event::RequestStarted {
            id: id.to_owned(),
            request,
            is_top_document,
            redirect_status,
        });
        let has_body = sent["bodySize"].as_u64().is_some_and(|size| size > 0);
        self.add_detail(id, || Detail::Asked {
            holder: String::new(),
            headers: headers.clone(),
            has_body,
            body: None,
        });
    }

    fn begin_response(&self, id: String, sent: Headers, params: &Value) {
        let (response, timings) = (&params["response"], &params["request"]["timings"]);
        let Some(status) = response["status"].as_u64().and_then(|status| status.try_into().ok()) else {
            return;
        };
        let headers = headers_of(&response["headers"]);
        let mime = text_of(&response["mimeType"]).split(';').next().unwrap_or_default().to_owned();
        let secrets = sent.iter().chain(&headers).flat_map(|(name, value)| secrets_in_header(name, value));
        self.journal.record(Event::Secrets(secrets.collect()));
        self.add_detail(&id, || Detail::Wire { is_response: false, headers: sent });
        self.add_detail(&id, || Detail::Answered {
            holder: String::new(),
            status,
            headers: headers.clone(),
            mime: mime.clone(),
            protocol: text_of(&response["protocol"]),
        });
        if redirect_in(response).is_some() {
            locked(&self.known).redirects.insert(id, status);
            return;
        }
        let [asked, answered] = ["requestStart", "responseStart"].map(|name| timings[name].as_f64());
        let waited_ms =
            answered.zip(asked.filter(|time| *time > 0.0)).map(|(answered, asked)| answered - asked);
        let measure = Measure::Answered { headers: headers::for_rules(headers), waited_ms };
        self.journal.record(Event::Measured { id: id.clone(), measure });
        let status_text = shorten(response["statusText"].as_str().unwrap_or_default(), 60);
        self.journal.record(Event::Responded { id, status, status_text, mime });
    }

    fn answer_held_request(&self, id: &str, request: &Value, sent: Headers, is_leaving: bool) {
        let (url, method) = (text_of(&request["url"]), text_of(&request["method"]));
        let held = Held { id, method: &method, url: &url, headers: sent, body: None, is_leaving };
        let decision = match locked(&self.known).is_visitor {
            true => Decision::Preflight(Mock::empty_page()),
            false => locked(&self.context.interception).decide(held, &self.journal),
        };
        let (method, mut params) = match decision {
            Decision::Pass(None) => ("network.continueRequest", json!({})),
            Decision::Pass(Some(headers)) => {
                ("network.continueRequest", json!({ "headers": listed(&headers) }))
            }
            Decision::Abort | Decision::KeepIn => {
                locked(&self.known).cancelled.insert(id.to_owned(), decision == Decision::KeepIn);
                ("network.failRequest", json!({}))
            }
            Decision::Mock(mock) | Decision::Preflight(mock) | Decision::Stay(mock) => {
                let body = base64::engine::general_purpose::STANDARD.encode(&mock.body);
                let response = json!({ "statusCode": mock.status, "reasonPhrase": "Mocked",
                    "headers": listed(&mock.headers), "body": { "type": "base64", "value": body } });
                ("network.provideResponse", response)
            }
        };
        params["request"] = id.into();
        self.context.connection.send(None, method, params);
    }
}
