//! Requests as an HTTP Archive, version 1.2.

use std::path::Path;
use std::time::Duration;

use base64::Engine as _;
use pageglass_engine::journal::{Exchange, Headers};
use pageglass_model::Failure;
use pageglass_model::artifact::Outcome;
use pageglass_model::redact::Redactor;
use pageglass_model::text::counted;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::Context;
use pageglass_session::tabs::Session;
use serde_json::{Value, json};

use super::bodies::Body;
use crate::observe::{headers, records};

const MAX_BODY_BYTES: usize = 1 << 20;

fn pairs(all: impl IntoIterator<Item = (String, String)>) -> Value {
    all.into_iter().map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

fn value_of<'a>(all: &'a Headers, wanted: &str) -> &'a str {
    all.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map_or("", |(_, value)| value)
}

fn content(body: Body, mime: &str, size: u64) -> Value {
    let mut content = json!({ "size": size, "mimeType": mime });
    match body {
        Body::Text(text) if text.len() <= MAX_BODY_BYTES => content["text"] = text.into(),
        Body::Binary(bytes) if bytes.len() <= MAX_BODY_BYTES => {
            content["text"] = base64::engine::general_purpose::STANDARD.encode(bytes).into();
            content["encoding"] = "base64".into();
        }
        Body::Missing(why) => content["comment"] = why.into(),
        _ => content["comment"] = "left out: over 1 MiB".into(),
    }
    content
}

/// Bytes that are not text cannot be masked, and so are left out.
fn post_data(body: Body, mime: &str) -> Value {
    match body {
        Body::Text(text) if text.len() <= MAX_BODY_BYTES => json!({ "mimeType": mime, "text": text }),
        _ => json!({ "mimeType": mime, "text": "", "comment": "left out: not text, too large, or not kept" }),
    }
}

fn entry(exchange: &Exchange, sent: Option<Body>, received: Body, redactor: &Redactor) -> Value {
    let Exchange { request, request_headers, response_headers, .. } = exchange;
    let url = redactor.text(&request.url);
    let query = url::Url::parse(&url).map(|url| url.query_pairs().into_owned().collect::<Vec<_>>());
    let ms = |time: Option<Duration>| time.unwrap_or_default().as_millis() as u64;
    let wait = ms(exchange.waited.or(exchange.took));
    let time = ms(exchange.took).max(wait);
    let started = jiff::Timestamp::try_from(exchange.started).unwrap_or_default();
    let version = exchange.protocol.to_uppercase();
    let mut entry = json!({
        "startedDateTime": format!("{started:.3}"),
        "time": time,
        "request": { "method": request.method, "url": url, "httpVersion": version, "cookies": [],
            "headers": pairs(headers::masked(request_headers)), "queryString": pairs(query.unwrap_or_default()),
            "headersSize": -1, "bodySize": if sent.is_some() { -1 } else { 0 } },
        "response": { "status": request.status.unwrap_or(0), "statusText": request.status_text,
            "httpVersion": version, "cookies": [], "headers": pairs(headers::masked(response_headers)),
            "content": content(received, &exchange.mime, exchange.bytes),
            "redirectURL": value_of(response_headers, "Location"), "headersSize": -1, "bodySize": -1 },
        "cache": {},
        "timings": { "send": 0, "wait": wait, "receive": time - wait },
        "_resourceType": request.kind.name(),
    });
    if let Some(body) = sent {
        entry["request"]["postData"] = post_data(body, value_of(request_headers, "Content-Type"));
    }
    if request.status.is_none() || matches!(request.outcome, Outcome::Failed(_)) {
        entry["response"]["_error"] = records::result_of(exchange).into();
    }
    redactor.json(&mut entry);
    entry
}

pub async fn export(
    exchanges: &[Exchange],
    file: &Path,
    session: &Session,
    context: &Context,
) -> Result<Answer, Failure> {
    let (page, redactor, mut entries) = (session.page()?, session.redactor(), Vec::new());
    for exchange in exchanges {
        let sent = Body::sent(exchange, &page, &redactor).await?;
        entries.push(entry(exchange, sent, Body::received(exchange, &page, &redactor).await?, &redactor));
    }
    let creator = json!({ "name": "pageglass", "version": env!("CARGO_PKG_VERSION") });
    let archive = json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } });
    let path = context.outputs().save_file(Some(file), "network.har", format!("{archive:#}\n").as_bytes())?;
    let mut answer = Answer::default();
    answer.say(Tone::Good, format!("wrote {} to {}", counted(exchanges.len(), "request"), path.display()));
    answer.set("path", path.to_string_lossy());
    Ok(answer)
}
