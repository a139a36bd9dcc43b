//! A page's requests as a HAR that is fit for git: sorted, and with no time, port, header or body.

use pageglass_model::artifact::{Exchange, Outcome, Request};
use pageglass_model::redact::Redactor;
use serde_json::{Value, json};
use url::Url;

use crate::json_file::JsonFile;

const VERSION: u64 = 1;
/// Stands for the page's own origin, which changes with the port or the deployment.
const OWN_ORIGIN: &str = "http://site.invalid";

pub fn exchanges(requests: &[Request], page: &str, redactor: &Redactor) -> Vec<Exchange> {
    let own = Url::parse(page).ok().map(|url| url.origin());
    let exchange = |request: &Request| {
        let url = Url::parse(&request.url).ok().filter(|url| url.scheme().starts_with("http"))?;
        let start =
            if Some(url.origin()) == own { url::Position::BeforePath } else { url::Position::BeforeScheme };
        Some(Exchange {
            method: request.method.clone(),
            url: redactor.text(&url[start..url::Position::AfterQuery]),
            kind: request.kind,
            status: request.status.or(matches!(request.outcome, Outcome::Failed(_)).then_some(0)),
        })
    };
    // The browser asks for an icon if it has the time.
    joined(requests.iter().filter_map(exchange).filter(|one| one.url != "/favicon.ico").collect(), &[])
}

/// In order, and each once.
pub fn joined(mut all: Vec<Exchange>, more: &[Exchange]) -> Vec<Exchange> {
    all.extend_from_slice(more);
    all.sort_by_key(|one| (one.url.clone(), one.method.clone(), one.status));
    all.dedup();
    all
}

pub fn write(exchanges: &[Exchange], widths: &str) -> String {
    let entry = |Exchange { method, url, kind, status }: &Exchange| {
        let url = if url.starts_with('/') { format!("{OWN_ORIGIN}{url}") } else { url.clone() };
        json!({
            "startedDateTime": "1970-01-01T00:00:00.000Z", "time": 0,
            "request": { "method": method, "url": url, "httpVersion": "", "cookies": [], "headers": [],
                "queryString": [], "headersSize": -1, "bodySize": -1 },
            "response": { "status": status.unwrap_or(0), "statusText": "", "httpVersion": "", "cookies": [], "headers": [],
                "content": { "size": 0, "mimeType": "" }, "redirectURL": "", "headersSize": -1, "bodySize": -1,
                "_isKnown": status.is_some() },
            "cache": {}, "timings": { "send": 0, "wait": 0, "receive": 0 }, "_resourceType": kind,
        })
    };
    // An entry a line, so that a changed request is one line of a diff.
    let entries: Vec<String> = exchanges.iter().map(|exchange| entry(exchange).to_string()).collect();
    let head = format!(
        r#""version":"1.2","creator":{{"name":"pageglass","version":""}},"_format":{VERSION},"_widths":{}"#,
        json!(widths)
    );
    format!("{{\"log\":{{{head},\"entries\":[\n{}\n]}}}}\n", entries.join(",\n"))
}

pub fn is_newer(bytes: &[u8]) -> bool {
    JsonFile::parse(bytes).is_ok_and(|file| file.value["log"]["_format"].as_u64() > Some(VERSION))
}

pub fn read(bytes: &[u8], redactor: &Redactor) -> Result<(Vec<Exchange>, String), String> {
    let log = JsonFile::parse(bytes)
        .map_err(|failure| failure.error)?
        .value
        .get("log")
        .cloned()
        .unwrap_or_default();
    let exchange = |entry: &Value| {
        let (url, response) = (entry["request"]["url"].as_str()?, &entry["response"]);
        Some(Exchange {
            method: entry["request"]["method"].as_str()?.to_owned(),
            // One that was approved with a token in it must equal what is masked now.
            url: redactor.text(url.strip_prefix(OWN_ORIGIN).unwrap_or(url)),
            kind: serde_json::from_value(entry["_resourceType"].clone()).ok()?,
            status: Some(response["status"].as_u64()?.try_into().ok()?)
                .filter(|_| response["_isKnown"] != false),
        })
    };
    let entries: Option<Vec<_>> =
        log["entries"].as_array().and_then(|entries| entries.iter().map(exchange).collect());
    Ok((
        entries.ok_or("it is not a HAR that `approve` wrote")?,
        log["_widths"].as_str().unwrap_or_default().to_owned(),
    ))
}
