//! Scrolls lazy content into being, in the page and in its frames.

use std::time::Duration;

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_engine::journal::State;
use pageglass_model::Rect;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::Loader;
use super::late::LATE_DEADLINE;
use crate::core::SETTLE_DEADLINE;
use crate::frames::{Document, Scan};

/// For each round in the page, and for all of its frames together.
const LAZY_DEADLINE: Duration = Duration::from_secs(4);
/// An endless feed grows each time that its end is reached.
const MAX_LAZY_ROUNDS: u32 = 3;
const MAX_TIMERS_IN_A_FRAME: u32 = 30;

#[derive(Deserialize)]
struct Revealed {
    scrolled: bool,
    finished: bool,
    has_frames: bool,
}

impl Loader {
    /// Also ends animations, and leaves the page at its start. Returns what was still under way.
    pub async fn reveal(&self) -> Result<Vec<String>> {
        self.reveal_more(true).await
    }

    /// The same, where only the viewport has changed since the last time.
    pub async fn reveal_again(&self) -> Result<Vec<String>> {
        self.reveal_more(false).await
    }

    async fn reveal_more(&self, mut may_have_changed: bool) -> Result<Vec<String>> {
        self.core.call_top::<()>("scrollToStart", json!([])).await?;
        let requests = || self.core.journal.read(|state| state.requests.len());
        let (mut notes, requests_before) = (Vec::new(), requests());
        let (first_request, deadline) =
            (self.core.journal.read(State::request_count), Instant::now() + LATE_DEADLINE);
        for round in 1..=MAX_LAZY_ROUNDS {
            let Revealed { scrolled, mut finished, has_frames } =
                self.scroll_through(&self.core.tab.top_frame(), LAZY_DEADLINE).await?;
            may_have_changed |= scrolled;
            let is_last = !scrolled || round == MAX_LAZY_ROUNDS;
            if is_last && has_frames {
                finished &= self.reveal_frames().await?;
            }
            notes = self.core.wait_until_quiet(true).await?;
            if scrolled || has_frames {
                let late = self.await_late_content(first_request.max(1), deadline, self.may_hurry()).await?;
                may_have_changed |= late.is_some();
                notes = late.unwrap_or(notes);
            }
            self.frames.set_partly_revealed(!finished);
            if is_last {
                break;
            }
        }
        if may_have_changed || requests() != requests_before {
            // Sheets that arrived meanwhile leave no trace in the DOM.
            self.frames.forget_measurements().await?;
        }
        Ok(notes)
    }

    async fn scroll_through(&self, frame: &FrameId, limit: Duration) -> Result<Revealed> {
        let options = json!([{ "deadline_ms": limit.as_millis() as u64, "whole_page": true }]);
        self.core.call(frame, "revealLazyContent", options).await
    }

    /// Whether every frame had its turn in time.
    async fn reveal_frames(&self) -> Result<bool> {
        let (scan, mut finished) = (self.frames.scan().await?, true);
        let deadline = Instant::now() + LAZY_DEADLINE;
        for document in &scan.documents {
            let Some(owner) = &document.owner else { continue };
            let area = Rect { x: 0.0, y: 0.0, ..owner.bounds };
            match self.reveal_frame(&scan, document, area, deadline).await {
                Ok(in_time) => finished &= in_time,
                // The checks meet the same frame, and list what it costs them.
                Err(error) => drop(document.excuse(error)?),
            }
        }
        self.frames.restore_scroll(&scan).await.map(|()| finished)
    }

    async fn reveal_frame(
        &self,
        scan: &Scan,
        document: &Document,
        area: Rect,
        deadline: Instant,
    ) -> Result<bool> {
        let left = || deadline.saturating_duration_since(Instant::now());
        // An observer in a frame sees only what the top viewport shows.
        self.frames.scroll_to_document(scan, document, area).await?;
        let Revealed { finished, .. } = self.scroll_through(&document.frame, left()).await?;
        let mut timers_left = if self.may_hurry() { MAX_TIMERS_IN_A_FRAME } else { 0 };
        loop {
            self.core.settle_in(&document.frame, left().min(SETTLE_DEADLINE), true).await?;
            if left().is_zero() || !self.hurry_timers(&document.frame, &mut timers_left).await? {
                return Ok(finished);
            }
            self.core.wait_until_quiet_by(deadline, false).await?;
        }
    }
}
