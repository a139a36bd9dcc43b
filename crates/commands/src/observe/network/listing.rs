//! Requests as lines and as JSON.

use pageglass_engine::journal::{Exchange, Headers};
use pageglass_model::Failure;
use pageglass_model::artifact::Outcome;
use pageglass_model::text::{counted, plain, shorten};
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use pageglass_session::tabs::Session;
use serde_json::{Map, Value, json};

use super::Network;
use super::bodies::Body;
use crate::observe::{headers, records};

const ROWS_WITH_BODIES: usize = 20;
const BODY_IN_LIST: usize = 2000;
/// Leaves room for the headers in a text reply.
const BODY_IN_TEXT: usize = 2000;
const BODY_IN_DETAIL: usize = 10_000;

fn row(exchange: &Exchange) -> (String, Value) {
    let Exchange { number, request, mime, bytes, rule, .. } = exchange;
    let mut line = format!("{number} {} {}", records::summary(exchange), request.kind.name());
    let mut json = json!({ "id": number, "method": request.method, "url": request.url,
        "status": request.status, "type": request.kind.name() });
    if request.status.is_none() || matches!(request.outcome, Outcome::Failed(_)) {
        let key = if request.outcome == Outcome::Pending { "state" } else { "error" };
        json[key] = records::result_of(exchange).into();
    }
    if request.status.is_some() {
        (json["mime"], json["bytes"]) = (mime.as_str().into(), (*bytes).into());
        line += &format!(" {bytes} B");
    }
    if let Some(ms) = exchange.took.or(exchange.waited).map(|time| time.as_millis() as u64) {
        json["ms"] = ms.into();
        line += &format!(" {ms} ms");
    }
    if *rule == Some("mock") {
        json["mocked"] = true.into();
        line += " mocked";
    }
    (line, json)
}

/// Puts both bodies in the JSON, and returns them as lines.
async fn add_bodies(
    exchange: &Exchange,
    limit: usize,
    json: &mut Value,
    session: &Session,
) -> Result<Vec<String>, Failure> {
    let (page, redactor, mut lines) = (session.page()?, session.redactor(), Vec::new());
    let sent = Body::sent(exchange, &page, &redactor).await?.map(|body| ("request_body", body));
    for (key, body) in sent.into_iter().chain([("body", Body::received(exchange, &page, &redactor).await?)]) {
        let (text, note) = body.shown(limit);
        let aside = note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        lines.push(format!(
            "{}{aside}: {}",
            key.replace('_', " "),
            plain(text.as_deref().unwrap_or_default())
        ));
        json[key] = text.into();
        note.into_iter().for_each(|note| json[format!("{key}_note")] = note.into());
    }
    Ok(lines)
}

impl Network {
    pub(super) async fn list(
        &self,
        exchanges: &[Exchange],
        period: &str,
        session: &Session,
    ) -> Result<Answer, Failure> {
        let (mut rows, mut paging): (Vec<_>, Paging) = (exchanges.iter().map(row).collect(), self.paging);
        if self.mock.is_none() && self.body.as_deref() == Some("true") {
            paging.limit.get_or_insert(ROWS_WITH_BODIES);
            let shown = records::window(paging, ROWS_WITH_BODIES);
            for (exchange, (line, json)) in exchanges.iter().zip(&mut rows).take(shown.end).skip(shown.start)
            {
                let bodies =
                    add_bodies(exchange, self.max_body.unwrap_or(BODY_IN_LIST), json, session).await?;
                *line += &format!("; {}", bodies.join("; "));
            }
        }
        let mut answer = Answer::default();
        let cleared = if self.clear { ", now cleared" } else { "" };
        answer.say(Tone::Strong, format!("{} {period}{cleared}", counted(rows.len(), "request")));
        answer.list_items("requests", rows, paging);
        Ok(answer)
    }
}

/// By lower-case name, with the values of a repeated one joined.
fn header_object(all: &Headers) -> Map<String, Value> {
    let mut object = Map::new();
    for (name, value) in headers::masked(all) {
        let name = name.to_ascii_lowercase();
        let earlier = object.get(&name).and_then(Value::as_str).map(|earlier| format!("{earlier}, "));
        object.insert(name, (earlier.unwrap_or_default() + &value).into());
    }
    object
}

pub async fn detail(exchange: &Exchange, limit: Option<usize>, session: &Session) -> Result<Answer, Failure> {
    let ((line, mut json), mut answer) = (row(exchange), Answer::default());
    answer.say(Tone::Strong, line);
    let sides = [
        ("request_headers", '>', &exchange.request_headers),
        ("response_headers", '<', &exchange.response_headers),
    ];
    for (key, arrow, all) in sides {
        for (name, value) in headers::masked(all) {
            answer.say(Tone::Faint, format!("{arrow} {name}: {value}"));
        }
        json[key] = header_object(all).into();
    }
    for line in add_bodies(exchange, limit.unwrap_or(BODY_IN_DETAIL), &mut json, session).await? {
        answer.say(Tone::Plain, shorten(&line, limit.map_or(BODY_IN_TEXT, |_| usize::MAX)));
    }
    answer.set("request", json);
    Ok(answer)
}
