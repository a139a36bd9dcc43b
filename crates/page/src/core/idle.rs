//! Waits until a page is at rest.

use std::time::Duration;

use pageglass_engine::engine::FrameId;
use pageglass_engine::{Error, Result};
use pageglass_model::text::shorten;
use serde_json::json;
use tokio::time::{Instant, timeout};

use super::Core;

const QUIET_DEADLINE: Duration = Duration::from_secs(8);
/// For fonts, images, timers and layout, between one request and the next.
pub(crate) const SETTLE_DEADLINE: Duration = Duration::from_millis(2500);
/// How long past its own deadline a script may take before the page counts as hung.
const HANG_ALLOWANCE: Duration = Duration::from_secs(15);

impl Core {
    /// Waits until no request is in flight and the page is at rest. Says what never got there.
    pub async fn wait_until_quiet(&self, finish_animations: bool) -> Result<Vec<String>> {
        self.wait_until_quiet_by(Instant::now() + QUIET_DEADLINE, finish_animations).await
    }

    pub async fn wait_until_quiet_by(
        &self,
        deadline: Instant,
        finish_animations: bool,
    ) -> Result<Vec<String>> {
        loop {
            while let Some(until) =
                self.journal.read(|state| state.busy_until()).filter(|_| Instant::now() < deadline)
            {
                self.journal.wait(until.min(deadline), |state| state.busy_until() != Some(until)).await?;
            }
            let requests = self.journal.read(|state| state.requests.len());
            let mut pending = self.settle(SETTLE_DEADLINE, finish_animations).await?;
            let is_quiet =
                self.journal.read(|state| state.requests.len() == requests && state.busy_until().is_none());
            if is_quiet || Instant::now() >= deadline {
                pending.retain(|what| what != "timers");
                self.journal.read(|state| {
                    pending.extend(state.unanswered().take(3).map(|request| shorten(&request.url, 100)))
                });
                let note = format!("checked while still waiting for: {}", pending.join(", "));
                return Ok(if pending.is_empty() { Vec::new() } else { vec![note] });
            }
        }
    }

    pub async fn settle(&self, deadline: Duration, finish_animations: bool) -> Result<Vec<String>> {
        self.settle_in(&self.tab.top_frame(), deadline, finish_animations).await
    }

    pub async fn settle_in(
        &self,
        frame: &FrameId,
        deadline: Duration,
        finish_animations: bool,
    ) -> Result<Vec<String>> {
        self.settle_by("settle", frame, deadline, finish_animations).await
    }

    /// The same after a resize, with no frame if the page has no use for one.
    pub async fn settle_resized(&self) -> Result<()> {
        self.settle_by("settleResized", &self.tab.top_frame(), SETTLE_DEADLINE, true).await.map(drop)
    }

    async fn settle_by(
        &self,
        name: &str,
        frame: &FrameId,
        deadline: Duration,
        finish: bool,
    ) -> Result<Vec<String>> {
        let options = json!([{ "deadline_ms": deadline.as_millis() as u64, "finish": finish }]);
        let limit = deadline + HANG_ALLOWANCE;
        timeout(limit, self.call(frame, name, options))
            .await
            .map_err(|_| Error::Unresponsive(limit.as_secs()))?
    }

    pub async fn next_frame(&self) -> Result<()> {
        self.ask(&self.tab.top_frame(), "quickFrame", json!([])).await
    }
}
