//! Pictures of a page under audit, and its layout as pictured.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_model::Rect;
use pageglass_model::visual::Layout;
use serde::Deserialize;
use serde_json::json;

use crate::core::Core;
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
        let beyond = Some(area).filter(|area| *area != self.emulator.viewport().rect());
        let picture =
            self.secrets.while_covered(self.core.timed("screenshot", self.core.tab.screenshot(beyond)));
        self.with_panes_unfolded(picture).await
    }

    /// In an app shell, the page is as tall as what its panes hold for as long as `work` takes.
    pub(crate) async fn with_panes_unfolded<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        if !self.core.call_top::<bool>("unfoldPanes", json!([])).await? {
            return work.await;
        }
        let outcome = async { self.core.next_frame().await.and(work.await) }.await;
        self.core.call_top::<()>("foldPanes", json!([])).await.and(outcome)
    }

    pub(crate) async fn picture(&self) -> Result<Picture> {
        Picture::decode(self.pixels().await?).await
    }

    /// The viewport as a PNG that is measured and not kept, so nothing in it is covered.
    pub(crate) async fn pixels(&self) -> Result<Vec<u8>> {
        self.emulator.repaint().await?;
        self.core.timed("pixels", self.core.tab.screenshot(None)).await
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
