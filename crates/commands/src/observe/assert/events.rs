//! Claims about what the page logged, threw and requested.

use std::time::Duration;

use pageglass_engine::journal::{Exchange, Level, Logged};
use pageglass_model::Failure;
use pageglass_model::artifact::Outcome;
use pageglass_model::text::{matches_pattern, shorten};
use pageglass_page::Page;
use tokio::time::Instant;
use url::{Origin, Position, Url};

use super::arguments::What;
use super::{Assert, Look, Reading};
use crate::observe::records;

const MOST_SHOWN: usize = 5;
/// For requests under way, which may yet fail, or have a handler that throws.
const REQUESTS_PATIENCE: Duration = Duration::from_secs(5);

fn line_of(entry: &Logged) -> String {
    format!("{}: {}", entry.level.name(), shorten(&entry.text, 200))
}

impl Assert {
    pub(super) fn wanted_origin(&self) -> Result<Option<Origin>, Failure> {
        let parse = |text: &String| {
            let origin = Url::parse(text).map(|url| url.origin()).ok().filter(Origin::is_tuple);
            let hint = "Give one such as http://localhost:3000.";
            origin.ok_or_else(|| Failure::new(format!("{text:?} is not an origin"), hint))
        };
        self.origin.as_ref().map(parse).transpose()
    }

    /// With records missing, a count is only a lower bound, and decides only what more could not change.
    fn counted(&self, subject: String, found: Vec<String>, dropped: u64, was_cleared: bool) -> Look {
        let ((min, max), count) = (self.bounds(), found.len());
        if dropped > 0 && max.map_or(count < min, |max| count <= max) {
            let error = format!("found {count} {subject}, but {dropped} older records were not kept");
            return Ok(Err(Failure::new(error, "Narrow it by level, or clear the records before the step.")));
        }
        Ok(Ok(Reading {
            period: Some(self.since.unwrap_or_default().period(was_cleared)),
            found: found.into_iter().take(MOST_SHOWN).collect(),
            ..Reading::new(subject, self.count_claim(), count, self.allows(count))
        }))
    }

    pub(super) fn read_console(&self, page: &Page) -> Look {
        let (levels, comparison) = (records::levels(self.level.as_deref())?, self.comparison()?);
        let document = self.since.unwrap_or_default().document(page);
        let kind = self.level.as_deref().unwrap_or("console");
        let subject = match &comparison {
            Some(wanted) => format!("{kind} messages ({} {:?})", wanted.name(), wanted.expected()),
            None => format!("{kind} messages"),
        };
        page.journal().read(|state| {
            let mut entries = state.log.entries(&levels, document);
            entries.retain(|entry| comparison.as_ref().is_none_or(|wanted| wanted.holds_for(&entry.text)));
            let found = entries.into_iter().map(line_of).collect();
            self.counted(subject, found, state.log.dropped(&levels, document), state.log.was_cleared)
        })
    }

    pub(super) fn read_requests(&self, page: &Page) -> Look {
        let (since, comparison) = (self.since.unwrap_or_default(), self.comparison()?);
        let own_origin = Url::parse(&page.url()).ok().filter(|_| self.path.is_some()).map(|url| url.origin());
        let origin = self.wanted_origin()?.or(own_origin);
        let has_address = |exchange: &Exchange| {
            let Ok(url) = Url::parse(&exchange.request.url) else { return false };
            let has_path = |path: &String| url.path() == path || url[Position::BeforePath..] == *path;
            self.path.as_ref().is_none_or(has_path)
                && self.url.as_ref().is_none_or(|pattern| matches_pattern(url.as_str(), pattern))
                && comparison.as_ref().is_none_or(|wanted| wanted.holds_for(url.as_str()))
        };
        let has_the_rest = |exchange: &Exchange| {
            let own = || Url::parse(&exchange.request.url).ok().map(|url| url.origin());
            (origin.is_none() || origin == own())
                && self
                    .method
                    .as_ref()
                    .is_none_or(|method| exchange.request.method.eq_ignore_ascii_case(method))
                // One that the origin policy stopped never left.
                && self.status.as_ref().map_or(exchange.request.outcome != Outcome::Blocked, |status| records::has_status(exchange, status))
        };
        let (found, near): (Vec<_>, Vec<_>) =
            records::exchanges(page, since).into_iter().filter(has_address).partition(has_the_rest);
        let named = [&self.method, &self.origin, &self.path, &self.url, &self.status].into_iter().flatten();
        let named = named.map(String::as_str).chain(comparison.as_ref().map(|wanted| wanted.expected()));
        let subject = format!("requests ({})", named.collect::<Vec<_>>().join(" "));
        let document = since.document(page);
        let (dropped, was_cleared) =
            page.journal().read(|state| (state.traffic.dropped(false, document), state.traffic.was_cleared));
        let mut look =
            self.counted(subject, found.iter().map(records::summary).collect(), dropped, was_cleared)?;
        if let Some(reading) = look.as_mut().ok().filter(|_| found.is_empty() && !self.not) {
            let nearest = near.iter().rev().take(MOST_SHOWN);
            reading.found = nearest.map(|other| format!("not this: {}", records::summary(other))).collect();
        }
        Ok(look)
    }

    pub(super) async fn read_errors(&self, page: &Page) -> Look {
        let (subject, levels, has_requests): (_, &[Level], _) = match self.what() {
            What::NoConsoleErrors => ("console errors", &[Level::Error, Level::Exception], false),
            What::NoScriptErrors => ("uncaught exceptions", &[Level::Exception], false),
            What::NoNetworkErrors => ("failed requests", &[], true),
            _ => ("errors", &[Level::Error, Level::Exception], true),
        };
        page.watcher().wait_for_requests(0, Instant::now() + REQUESTS_PATIENCE).await?;
        // Whatever the page logged before this call has arrived by its answer.
        page.tab().evaluate(&page.tab().top_frame(), "''").await?;
        let since = self.since.unwrap_or_default();
        let (document, mut failed) = (since.document(page), records::exchanges(page, since));
        failed.retain(|exchange| has_requests && records::has_failed(exchange));
        let pending = if has_requests { page.watcher().pending_requests(0) } else { Vec::new() };
        Ok(page.journal().read(|state| {
            let mut found: Vec<String> =
                state.log.entries(levels, document).into_iter().map(line_of).collect();
            found.extend(failed.iter().map(records::summary));
            let unknown = if has_requests { state.traffic.dropped(true, document) } else { 0 };
            if found.is_empty() && unknown > 0 {
                let error = format!("{unknown} requests that had not succeeded were not kept");
                return Err(Failure::new(error, "Run `network --clear` before the step."));
            }
            let count = found.len() as u64 + state.log.dropped(levels, document);
            if let Some(request) = pending.first().filter(|_| count == 0) {
                let error = format!("no errors so far, but {} has no answer yet", shorten(request, 200));
                return Err(Failure::new(
                    error,
                    "Give a timeout. If it is a long poll, assert no-console-errors.",
                ));
            }
            found.extend(pending.iter().map(|request| format!("no answer yet: {}", shorten(request, 200))));
            found.truncate(MOST_SHOWN);
            let was_cleared =
                (has_requests && state.traffic.was_cleared) || (!levels.is_empty() && state.log.was_cleared);
            let reading = Reading::new(subject, ("exactly", 0.into()), count, count == 0);
            Ok(Reading { period: Some(since.period(was_cleared)), found, ..reading })
        }))
    }
}
