//! Content that comes after the load. A page that says it is loading is waited for, and other timers are run early.

use std::collections::HashSet;
use std::time::Duration;

use pageglass_engine::engine::FrameId;
use pageglass_engine::journal::{Seal, State, Stopped};
use pageglass_engine::{Result, locked};
use pageglass_model::artifact::{Outcome, Request, ResourceKind};
use pageglass_model::text::shorten;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use url::Url;

use super::Loader;

/// Ten seconds, and time for what then arrives.
pub(super) const LATE_DEADLINE: Duration = Duration::from_secs(12);
/// For a timer that was run early at the last moment, and what it asks for.
const GRACE: Duration = Duration::from_secs(4);
const POLL: Duration = Duration::from_millis(100);
const MAX_HURRIED_TIMERS: u32 = 400;
const LATEST_REFRESH_S: f64 = 10.0;
/// In characters. With less content than this, a placeholder is the page: any at all, and one that says what it is.
const NO_CONTENT: usize = 30;
const LITTLE_CONTENT: usize = 160;
/// With more, a skeleton is only a part of it.
const MUCH_CONTENT: usize = 1000;
/// Of the viewport.
const SMALL_SKELETON: f64 = 0.08;
const LARGE_SKELETON: f64 = 0.4;

/// What `js/load/placeholders.js` sees.
#[derive(Default, Deserialize)]
struct Placeholders {
    /// The words or the kind of the first.
    shown: Option<String>,
    /// By words, ARIA or several bars. One thing that turns or pulses may be an ornament.
    is_declared: bool,
    is_in_view: bool,
    skeleton_share: f64,
    covers_page: bool,
    content: usize,
    has_scripts: bool,
    /// It has a timer that is due, a loop of frames or a worker.
    is_working: bool,
    refresh_s: Option<f64>,
}

impl Placeholders {
    fn stand_for_the_page(&self) -> bool {
        let large = if self.content < MUCH_CONTENT { SMALL_SKELETON } else { LARGE_SKELETON };
        let is_most = self.content < LITTLE_CONTENT || self.skeleton_share >= large;
        let is_all = self.content < if self.has_scripts { NO_CONTENT } else { 1 };
        self.shown.is_some() && (self.covers_page || is_all || (self.is_declared && is_most))
    }

    /// Whether it is worth real time. A page with no script has all that it will get.
    fn promise_more(&self, is_receiving: bool) -> bool {
        (self.stand_for_the_page() && self.has_scripts)
            || (self.content == 0 && (self.is_working || is_receiving))
            || (self.is_in_view && is_receiving)
            || self.refresh_s.is_some_and(|seconds| seconds <= LATEST_REFRESH_S)
    }
}

/// The calls and the code that have no answer yet, among the requests from `first` on. A poll's next turn is none.
fn awaited(state: &State, first: usize) -> impl Iterator<Item = &Request> {
    let (earlier, later) = state.requests.split_at(state.requests.len() - state.requests_since(first).len());
    let asked: HashSet<&str> = earlier.iter().map(|request| request.url.as_str()).collect();
    state.unanswered().filter(move |request| {
        matches!(request.kind, ResourceKind::Fetch | ResourceKind::Script | ResourceKind::Stylesheet)
            && !request.delivery.is_of_worker
            && !asked.contains(request.url.as_str())
            && later.iter().any(|own| std::ptr::eq(own, *request))
    })
}

fn is_receiving(state: &State) -> bool {
    let is_open = |request: &Request| match request.kind {
        ResourceKind::Stream => request.failure().is_none(),
        kind => kind == ResourceKind::Fetch && request.outcome == Outcome::Pending,
    };
    state.requests.iter().any(|request| is_open(request) && !state.is_of_tool(request))
}

impl Loader {
    async fn placeholders(&self, enough: usize) -> Result<Placeholders> {
        self.core.call_top("placeholders", json!([enough])).await
    }

    /// In characters, besides its frame and its headings. Counting stops at `enough`.
    pub async fn content_amount(&self, enough: usize) -> Result<usize> {
        Ok(self.placeholders(enough).await?.content)
    }

    /// Whether it has content of its own, and is more than a step on the way to another page.
    pub(super) async fn is_destination(&self) -> Result<bool> {
        let seen = self.placeholders(MUCH_CONTENT).await?;
        Ok(seen.content >= NO_CONTENT && !seen.stand_for_the_page())
    }

    /// Waits for what the requests from `first_request` on and the page's timers bring. A driven page's timers keep
    /// their time, since a toast is a part of its state. Returns None if there was nothing to wait for, and otherwise
    /// what was still under way.
    pub(super) async fn await_late_content(
        &self,
        first_request: usize,
        deadline: Instant,
        hurries: bool,
    ) -> Result<Option<Vec<String>>> {
        let (mut notes, mut timers_left) = (None, MAX_HURRIED_TIMERS);
        let top = self.core.tab.top_frame();
        loop {
            let has_waited = self.wait_while_loading(first_request, deadline).await?;
            let may_hurry = hurries && Instant::now() < deadline + GRACE;
            let has_hurried = !has_waited && may_hurry && self.hurry_timers(&top, &mut timers_left).await?;
            if !has_waited && !has_hurried {
                return Ok(notes);
            }
            let patience = deadline.max(Instant::now() + if has_hurried { GRACE } else { POLL });
            notes = Some(self.core.wait_until_quiet_by(patience, false).await?);
        }
    }

    /// The same for a page that someone has driven to where it is.
    pub async fn await_content(&self, hurries: bool) -> Result<()> {
        self.await_late_content(0, Instant::now() + LATE_DEADLINE, hurries).await?;
        if hurries { self.write_guard.unseal().await } else { Ok(()) }
    }

    async fn wait_while_loading(&self, first_request: usize, deadline: Instant) -> Result<bool> {
        let (started, documents) = (Instant::now(), self.core.journal.read(|state| state.documents));
        let is_answered = |state: &State| awaited(state, first_request).next().is_none();
        let mut has_waited = false;
        while Instant::now() < deadline {
            if !self.core.journal.read(is_answered) {
                self.core.journal.wait(deadline, is_answered).await?;
                return Ok(true);
            }
            let is_loading = self.core.call_top("isReading", json!([])).await?
                || (first_request == 0
                    && self
                        .placeholders(MUCH_CONTENT)
                        .await?
                        .promise_more(self.core.journal.read(is_receiving)));
            if !is_loading || self.core.journal.read(|state| state.documents) != documents {
                break;
            }
            has_waited = true;
            tokio::time::sleep(POLL.max(started.elapsed() / 30)).await;
        }
        Ok(has_waited)
    }

    /// Runs them in their order, until one makes a request, whose answer must come before the next. Whether any ran.
    pub(super) async fn hurry_timers(&self, frame: &FrameId, left: &mut u32) -> Result<bool> {
        let count = || self.core.journal.read(State::request_count);
        if *left == 0 || !self.core.call::<bool>(frame, "isWorking", json!([])).await? {
            return Ok(false);
        }
        // What a timer would write only later, it does not write for us.
        self.write_guard.stop_writes().await?;
        let (before, all) = (count(), *left);
        while *left > 0 && count() == before {
            if !self.core.call::<bool>(frame, "hurryTimer", json!([])).await? {
                break;
            }
            *left -= 1;
            locked(&self.requests_unhurried).get_or_insert(before);
        }
        if count() != before {
            self.core.call::<()>(frame, "notePoll", json!([])).await?;
        }
        Ok(*left < all)
    }

    /// Not on a driven page, nor on one that is sealed so that its timer cannot leave it.
    pub(super) fn may_hurry(&self) -> bool {
        !self.frames.has_checkpoint() && self.core.journal.read(|state| state.seal) < Seal::Whole
    }

    /// How many of the requests were made in the page's own time.
    pub(crate) fn requests_unhurried(&self) -> Option<usize> {
        *locked(&self.requests_unhurried)
    }

    /// The calls that were waited for in vain.
    pub(crate) fn unanswered_calls(&self) -> Vec<String> {
        self.core.journal.read(|state| awaited(state, 0).map(|request| shorten(&request.url, 100)).collect())
    }

    /// A sheet, or a script of its own origin. Without either it is not the page that a visitor gets.
    pub fn unanswered_asset(&self) -> Option<String> {
        let origin_of = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        self.core.journal.read(|state| {
            let is_needed = |request: &&Request| match request.kind {
                ResourceKind::Script => origin_of(&request.url) == origin_of(&state.url),
                kind => kind == ResourceKind::Stylesheet,
            };
            awaited(state, 0).find(is_needed).map(|request| shorten(&request.url, 100))
        })
    }

    /// What it shows in place of content.
    pub async fn readiness(&self) -> Result<Readiness> {
        let (seen, calls) = (self.placeholders(MUCH_CONTENT).await?, self.unanswered_calls());
        if let Some(asset) = self.unanswered_asset() {
            return Ok(Readiness::Unready(format!("the page still waits for {asset}")));
        }
        let Some(shown) = &seen.shown else {
            return Ok(if seen.has_scripts { Readiness::Ready } else { Readiness::Static });
        };
        // What a held request would have brought is not known.
        let held = if seen.is_declared { self.write_guard.stopped().await? } else { Vec::new() };
        Ok(match calls.first() {
            None if let Some(Stopped { method, url }) = held.first() => {
                let url = shorten(url, 100);
                Readiness::Unready(format!(
                    "the page still shows {shown}, and its {method} to {url} was held back as a write"
                ))
            }
            Some(call) => Readiness::Unready(format!("the page still shows {shown}, and waits for {call}")),
            None if seen.stand_for_the_page() => {
                Readiness::Unready(format!("the page still shows {shown} in place of its content"))
            }
            None => Readiness::Partly(format!("checked while it still shows {shown}")),
        })
    }
}

pub enum Readiness {
    Ready,
    /// It has no script, so what it shows is all that there is.
    Static,
    /// Among much else, as at the end of a feed.
    Partly(String),
    Unready(String),
}

#[cfg(test)]
mod tests {
    use super::*;

    fn showing(content: usize, skeleton_share: f64) -> Placeholders {
        Placeholders {
            shown: Some("a spinner".into()),
            is_declared: true,
            content,
            skeleton_share,
            ..Placeholders::default()
        }
    }

    #[test]
    fn a_placeholder_is_the_page_only_beside_little_else() {
        assert!(showing(100, 0.0).stand_for_the_page());
        assert!(showing(400, 0.1).stand_for_the_page());
        assert!(showing(3000, 0.6).stand_for_the_page());
        assert!(Placeholders { covers_page: true, ..showing(3000, 0.0) }.stand_for_the_page());
        assert!(Placeholders { is_declared: false, ..showing(0, 0.0) }.stand_for_the_page());
        assert!(!Placeholders { is_declared: false, ..showing(100, 0.2) }.stand_for_the_page());
        assert!(!showing(400, 0.0).stand_for_the_page());
        assert!(!showing(3000, 0.1).stand_for_the_page());
        assert!(!Placeholders::default().stand_for_the_page());
    }

    #[test]
    fn a_page_with_no_script_is_not_waited_for() {
        assert!(!showing(20, 0.5).promise_more(false));
        assert!(Placeholders { has_scripts: true, ..showing(20, 0.5) }.promise_more(false));
    }
}
