//! Picks from a tab's console messages and requests, for listing them and for assertions.

use std::ops::Range;
use std::time::Duration;

use pageglass_engine::journal::{Exchange, Level};
use pageglass_model::Failure;
use pageglass_model::artifact::Outcome;
use pageglass_model::text::shorten;
use pageglass_page::Page;
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const FLUSH_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Since {
    #[default]
    Tab,
    #[serde(alias = "navigation", alias = "load")]
    Page,
}

impl Since {
    /// The first of the tab's documents that counts.
    pub fn document(self, page: &Page) -> u32 {
        if self == Self::Page { page.watcher().mark().documents } else { 0 }
    }

    pub fn period(self, was_cleared: bool) -> &'static str {
        match (self, was_cleared) {
            (Self::Tab, false) => "since this tab opened",
            (Self::Tab, true) => "since the last clear",
            (Self::Page, false) => "since this page loaded",
            (Self::Page, true) => "on this page since the last clear",
        }
    }
}

/// Names with commas between them. `error` is all that a console shows in red.
pub fn levels(names: Option<&str>) -> Result<Vec<Level>, Failure> {
    let mut wanted = Vec::new();
    for name in names.unwrap_or("all").split(',').map(|name| name.trim().to_lowercase()) {
        wanted.extend_from_slice(match name.as_str() {
            "all" => &Level::ALL,
            "debug" | "verbose" => &[Level::Debug],
            "log" => &[Level::Log],
            "info" => &[Level::Info],
            "warn" | "warning" => &[Level::Warning],
            "error" => &[Level::Error, Level::Network, Level::Exception],
            "network" => &[Level::Network],
            "exception" | "pageerror" => &[Level::Exception],
            _ => {
                let hint = "Give debug, log, info, warning, error, network or exception.";
                return Err(Failure::new(format!("{name:?} is not a console level"), hint));
            }
        });
    }
    Ok(Level::ALL.into_iter().filter(|level| wanted.contains(level)).collect())
}

/// Refuses what is neither a status such as 404 nor a class such as 4xx.
pub fn check_status(pattern: &str) -> Result<(), Failure> {
    match pattern.to_lowercase().as_bytes() {
        [b'1'..=b'5', b'x', b'x'] | [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9' | b'x'] => Ok(()),
        _ => Err(Failure::new(format!("{pattern:?} is not a status"), "Give one such as 404, or 4xx.")),
    }
}

pub fn has_status(exchange: &Exchange, pattern: &str) -> bool {
    let start = pattern.trim_end_matches(['x', 'X']);
    exchange.request.status.is_some_and(|status| status.to_string().starts_with(start))
}

/// Oldest first, with the reason why the proxy made no connection.
pub fn exchanges(page: &Page, since: Since) -> Vec<Exchange> {
    let document = since.document(page);
    let mut all: Vec<_> = page.journal().read(|state| state.traffic.exchanges(document).cloned().collect());
    for exchange in &mut all {
        match exchange.rule {
            Some("abort") => exchange.request.outcome = Outcome::Failed("aborted by a rule".into()),
            _ => page.proxy().explain(&mut exchange.request),
        }
    }
    all
}

/// What the origin policy blocked is not the page's fault, and the browser asks for an icon by itself.
pub fn has_failed(Exchange { request, .. }: &Exchange) -> bool {
    request.failure().is_some() && !request.url.ends_with("/favicon.ico")
}

/// Its status, or why it has none, or both if it failed after the response began.
pub fn result_of(Exchange { request, .. }: &Exchange) -> String {
    match (request.status, &request.outcome) {
        (Some(status @ ..400), Outcome::Failed(cause)) => format!("{status}, then {cause}"),
        (Some(status), _) => status.to_string(),
        (None, Outcome::Failed(cause)) => cause.clone(),
        (None, Outcome::Blocked) => "blocked by the origin policy".into(),
        (None, Outcome::Pending) => "pending".into(),
        (None, Outcome::Cancelled | Outcome::Finished) => "cancelled".into(),
    }
}

pub fn summary(exchange: &Exchange) -> String {
    format!("{} {} {}", exchange.request.method, shorten(&exchange.request.url, 200), result_of(exchange))
}

/// What a page logged or requested before it answers a call has arrived by then. A stuck one is not waited for.
pub async fn flush(page: &Page) {
    if !page.watcher().is_blocked() {
        let _ =
            tokio::time::timeout(FLUSH_PATIENCE, page.tab().evaluate(&page.tab().top_frame(), "''")).await;
    }
}

/// The rows that a reply may show, which alone are worth a call to the page.
pub fn window(paging: Paging, most: usize) -> Range<usize> {
    let first = paging.offset.unwrap_or(0);
    first..first.saturating_add(paging.limit.unwrap_or(most))
}

pub fn tell_dropped(count: u64, answer: &mut Answer) {
    if count > 0 {
        answer.set("dropped", count).say(Tone::Caution, format!("{count} older ones were not kept"));
    }
}
