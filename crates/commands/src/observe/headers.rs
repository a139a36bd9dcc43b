//! Headers as a caller gives them, and which of them hold credentials.

use pageglass_engine::journal::{Event, Headers};
use pageglass_model::Failure;
use pageglass_model::redact::{MASK, is_secret_header};
use pageglass_session::tabs::Session;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// The browser writes these itself, and fails a request on which they are set.
const BROWSERS_OWN: [&str; 9] = [
    "host",
    "connection",
    "content-length",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "set-cookie",
];

pub fn masked(headers: &Headers) -> Headers {
    let mask = |(name, value): &(String, String)| {
        (name.clone(), if is_secret_header(name) { MASK } else { value }.into())
    };
    headers.iter().map(mask).collect()
}

/// Reads `Name: value` lines that a caller may have given as an object, a list or one line.
pub fn lines<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    let line = |item: &Value| {
        text(item).or_else(|| Some(format!("{}: {}", text(&item["name"])?, text(&item["value"])?)))
    };
    let lines: Option<Vec<String>> = match Value::deserialize(input)? {
        Value::Null => Some(Vec::new()),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| Some(format!("{name}: {}", text(value)?))).collect()
        }
        Value::Array(items) => items.iter().map(line).collect(),
        item => line(&item).map(|line| vec![line]),
    };
    lines.ok_or_else(|| serde::de::Error::custom("expected \"Name: value\" lines, or an object of text"))
}

/// A complaint never quotes a line, which may hold a credential.
pub fn parse(lines: &[String]) -> Result<Headers, Failure> {
    let is_token = |letter: char| letter.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(letter);
    let parse = |(line, number): (&String, usize)| {
        let parts =
            line.split_once(':').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
        let is_sound = |(name, value): &(String, String)| {
            !name.is_empty() && name.chars().all(is_token) && !value.contains(char::is_control)
        };
        let hint = "Write it as \"Name: value\", on one line.";
        parts.filter(is_sound).ok_or_else(|| Failure::new(format!("header {number} is malformed"), hint))
    };
    lines.iter().zip(1..).map(parse).collect()
}

pub fn parse_for_request(lines: &[String]) -> Result<Headers, Failure> {
    let headers = parse(lines)?;
    let is_own = |name: &str| BROWSERS_OWN.contains(&name) || name.starts_with("proxy-");
    match headers.iter().find(|(name, _)| is_own(&name.to_ascii_lowercase())) {
        Some((name, _)) => {
            Err(Failure::new(format!("the browser sets {name} itself"), "Leave that header out."))
        }
        None => Ok(headers),
    }
}

/// Makes their credentials known secrets, and has placeholders stand for them in the step.
pub fn record(headers: &Headers, session: &mut Session) -> Result<(), Failure> {
    let (page, mut lines) = (session.page()?, Vec::new());
    for (name, value) in headers {
        if !is_secret_header(name) || value.is_empty() {
            lines.push(format!("{name}: {value}"));
            continue;
        }
        // A page repeats the token without its scheme, and a cookie without its name.
        let parts = value.split(';').filter_map(|part| {
            let part = part.trim();
            let is_cookie = name.to_ascii_lowercase().ends_with("cookie");
            if is_cookie { Some(part.split_once('=')?.1) } else { part.rsplit(' ').next() }
        });
        page.journal().record(Event::Secrets(parts.map(str::to_owned).collect()));
        lines.push(format!("{name}: {}", session.history.placeholder(name, value)));
    }
    if !lines.is_empty() {
        session.history.line.insert("headers".into(), lines.into());
    }
    Ok(())
}
