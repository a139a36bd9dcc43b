//! The page's viewport and media features.

mod conditions;
mod device;
mod switches;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use conditions::{DarkMode, Way};
use pageglass_engine::engine::Emulation;
use pageglass_engine::{Result, locked};
use pageglass_model::{Rect, Viewport};
use serde_json::json;
pub use switches::{Pins, Reading, Switch};
use tokio::time::Instant;

use crate::core::{Core, SETTLE_DEADLINE};
use crate::frames::Frames;

/// For what a page requests at one of the sweep's many widths.
const ANSWER_DEADLINE: Duration = Duration::from_millis(500);

struct Sizing {
    viewport: Viewport,
    /// What the page is laid out in. A phone may make that larger than its screen.
    layout: Viewport,
    /// It is laid out for that viewport, but painted for an earlier one.
    is_unpainted: bool,
}

struct PlainMetrics<'a>(&'a Emulator);

impl Drop for PlainMetrics<'_> {
    fn drop(&mut self) {
        self.0.core.tab.use_plain_metrics(false, self.0.viewport());
    }
}

pub struct Emulator {
    core: Arc<Core>,
    frames: Arc<Frames>,
    state: Mutex<Sizing>,
    /// Its requests have outlasted the deadline once, and would at every width.
    stays_busy: AtomicBool,
    /// Its viewport meta tag, or the lack of one, gives it another width than the device has.
    has_own_width: AtomicBool,
}

impl Emulator {
    pub(crate) fn new(core: Arc<Core>, frames: Arc<Frames>, viewport: Viewport) -> Self {
        Self {
            core,
            frames,
            state: Sizing { viewport, layout: viewport, is_unpainted: false }.into(),
            has_own_width: false.into(),
            stays_busy: false.into(),
        }
    }

    pub(crate) fn viewport(&self) -> Viewport {
        locked(&self.state).viewport
    }

    /// What the viewport shows of a page that is scrolled to its start.
    pub fn screen(&self) -> Rect {
        locked(&self.state).layout.rect()
    }

    /// Of a tab whose size someone else decides.
    pub async fn measure_viewport(&self) -> Result<Viewport> {
        self.core.call_top("viewportSize", json!([])).await
    }

    /// Changes the viewport, and waits for the page's answer to that.
    pub async fn resize(&self, viewport: Viewport) -> Result<()> {
        if viewport != self.viewport() || locked(&self.state).is_unpainted {
            let layout = self.layout_in(viewport).await?;
            self.core.timed("resize", self.core.tab.set_viewport(layout)).await?;
            *locked(&self.state) = Sizing { viewport, layout, is_unpainted: false };
        }
        self.core.settle(SETTLE_DEADLINE, true).await.map(drop)
    }

    /// The same, for a width that is measured and most likely not pictured.
    pub async fn resize_unpainted(&self, viewport: Viewport) -> Result<()> {
        let requests = self.core.journal.read(|state| state.requests.len());
        let layout = self.layout_in(viewport).await?;
        self.core.timed("resize", self.core.tab.set_layout_size(layout)).await?;
        *locked(&self.state) = Sizing { viewport, layout, is_unpainted: true };
        self.core.settle_resized().await?;
        let has_asked = self
            .core
            .journal
            .read(|state| state.requests.iter().skip(requests).any(|request| !state.is_of_tool(request)));
        if has_asked && !self.stays_busy.load(Ordering::Relaxed) {
            let deadline = Instant::now() + ANSWER_DEADLINE;
            self.core.wait_until_quiet_by(deadline, true).await?;
            self.stays_busy.store(Instant::now() >= deadline, Ordering::Relaxed);
        }
        Ok(())
    }

    /// For a picture beyond the viewport, Chromium makes that 1 px for a moment, which starts the narrow layout's transitions.
    pub async fn end_transitions(&self) -> Result<()> {
        self.core.call_top("finishTransitions", json!([])).await
    }

    pub(crate) async fn repaint(&self) -> Result<()> {
        let is_unpainted = locked(&self.state).is_unpainted;
        if is_unpainted { self.resize(self.viewport()).await } else { Ok(()) }
    }

    /// Unlike `resize`, it leaves the page's animations alone and waits for nothing.
    pub async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        let layout = self.layout_in(viewport).await?;
        self.core.tab.set_viewport(layout).await?;
        let state = &mut *locked(&self.state);
        (state.viewport, state.layout) = (viewport, layout);
        Ok(())
    }

    /// Suspends an emulated device scale and mobile mode, which measuring cannot work with.
    /// They are back once `work` ends or is dropped.
    pub async fn with_plain_metrics<T>(&self, work: impl Future<Output = T>) -> T {
        self.core.tab.use_plain_metrics(true, self.viewport());
        let _restores = PlainMetrics(self);
        work.await
    }

    /// The usual conditions are back once `work` has ended, even if it failed.
    pub(crate) async fn with_emulation<T>(
        &self,
        other: Emulation,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let switch = async |emulation| {
            self.core.tab.emulate(emulation).await?;
            self.core.wait_until_quiet(true).await?;
            self.frames.in_each_document::<()>(&self.frames.scan().await?, "restyle", json!([])).await
        };
        let usual = self.core.tab.emulation();
        let outcome = async { switch(other).await.map(drop).and(work.await) }.await;
        switch(usual).await.and(outcome)
    }

    pub async fn in_dark_mode<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.in_color_scheme("dark", work).await
    }

    pub async fn in_color_scheme<T>(&self, scheme: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.with_emulation(
            Emulation { color_scheme: Some(scheme.into()), ..self.core.tab.emulation() },
            work,
        )
        .await
    }

    /// "dark" or "light".
    pub fn color_scheme(&self) -> &'static str {
        if self.core.tab.emulation().color_scheme.as_deref() == Some("dark") { "dark" } else { "light" }
    }
}
