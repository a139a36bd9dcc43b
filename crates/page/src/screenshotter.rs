//! Pictures of a page under audit, and its layout as pictured.

use std::sync::Arc;
use std::time::Duration;

use pageglass_engine::Result;
use pageglass_model::Rect;
use pageglass_model::visual::Layout;
use serde::Deserialize;
use serde_json::json;

use crate::core::{Core, SETTLE_DEADLINE};
use crate::emulator::Emulator;
use crate::picture::Picture;
use crate::secrets::Secrets;

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct PageSize {
    pub width: f64,
    pub height: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Motion {
    /// Where scripts kept changing the page.
    pub moving: Vec<Rect>,
    /// The capture itself set off a transition or an observer.
    pub is_disturbed: bool,
}

pub struct Screenshotter {
    core: Arc<Core>,
    emulator: Arc<Emulator>,
    secrets: Arc<Secrets>,
}

impl Screenshotter {
    pub(crate) fn new(core: Arc<Core>, emulator: Arc<Emulator>, secrets: Arc<Secrets>) -> Self {
        Self { core, emulator, secrets }
    }

    pub async fn page_size(&self) -> Result<PageSize> {
        self.core.call_top("pageSize", json!([])).await
    }

    /// A PNG of an area of the page, which must be scrolled to its start.
    pub async fn take(&self, area: Rect) -> Result<Vec<u8>> {
        self.emulator.repaint().await?;
        // Capturing beyond the viewport fires a resize in the page, so it is avoided where it can be.
        let beyond = Some(area).filter(|area| *area != self.emulator.screen());
        let picture =
            self.secrets.while_covered(self.core.timed("screenshot", self.core.tab.screenshot(beyond)));
        self.with_panes_unfolded(picture).await
    }

    /// Whether two pictures of the viewport in a row were alike, among at most `attempts`.
    pub async fn await_stillness(&self, attempts: u32, pause: Duration) -> Result<bool> {
        let mut last = self.take(self.emulator.screen()).await?;
        for _ in 1..attempts {
            tokio::time::sleep(pause).await;
            let earlier = std::mem::replace(&mut last, self.take(self.emulator.screen()).await?);
            if earlier == last {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A PNG of the viewport with the page scrolled to `top`, and the area that it shows. None for an app shell.
    pub async fn take_scrolled(&self, top: f64) -> Result<Option<(Vec<u8>, Rect)>> {
        self.emulator.repaint().await?;
        let Some(y) = self.core.call_top::<Option<f64>>("scrollPageTo", json!([top])).await? else {
            return Ok(None);
        };
        let png = async {
            self.core.settle(SETTLE_DEADLINE, true).await?;
            self.secrets.while_covered(self.core.timed("screenshot", self.core.tab.screenshot(None))).await
        };
        let png = png.await;
        self.core.call_top::<()>("restoreScroll", json!([])).await?;
        self.core.settle(SETTLE_DEADLINE, true).await?;
        Ok(Some((png?, Rect { y, ..self.emulator.screen() })))
    }

    /// In an app shell, the page is as tall as what its panes hold for as long as `work` takes.
    pub(crate) async fn with_panes_unfolded<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if !self.core.call_top::<bool>("unfoldPanes", json!([])).await? {
            return work.await;
        }
        let outcome = async { self.core.next_frame().await.and(work.await) }.await;
        self.core.call_top::<()>("foldPanes", json!([])).await.and(outcome)
    }

    /// Of the viewport. It is measured and not kept, so nothing in it is covered.
    pub(crate) async fn picture(&self) -> Result<Picture> {
        self.emulator.repaint().await?;
        Picture::decode(self.core.timed("pixels", self.core.tab.screenshot(None)).await?, (0.0, 0.0)).await
    }

    /// The same of this part of it, if not of more.
    pub(crate) async fn picture_around(&self, part: Rect) -> Result<Picture> {
        self.emulator.repaint().await?;
        let (png, origin) = self.core.timed("pixels", self.core.tab.screenshot_around(part)).await?;
        Picture::decode(png, origin).await
    }

    /// Stops carets, videos and drawings, and lists the elements down to this height.
    pub async fn freeze(&self, height: f64) -> Result<Layout> {
        let masks = self.secrets.painted_over();
        self.core.call_top("freeze", json!([height, masks])).await
    }

    /// Lets them go on.
    pub async fn unfreeze(&self) -> Result<Motion> {
        self.core.call_top("unfreeze", json!([])).await
    }

    /// Every element's box, with what decides whether it shows and where. Masked and `skipped` ones count as dynamic.
    pub async fn placements(&self, skipped: &[String]) -> Result<Layout> {
        let masks = [&self.secrets.painted_over(), skipped].concat();
        self.core.call_top("placements", json!([masks])).await
    }
}
