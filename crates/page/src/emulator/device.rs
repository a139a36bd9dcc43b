//! Audits a page as a device. It loads as on the device itself. A phone then zooms out of whatever is too wide, which
//! would scale every box and picture, so the page is measured at the size that the phone has laid it out in.

use std::sync::atomic::Ordering;

use pageglass_engine::Result;
use pageglass_engine::engine::Emulation;
use pageglass_model::Viewport;
use pageglass_model::device::Device;
use serde::Deserialize;
use serde_json::json;

use super::Emulator;
use crate::core::SETTLE_DEADLINE;

#[derive(Deserialize)]
struct Layout {
    #[serde(flatten)]
    size: Viewport,
    /// The viewport meta tag has a width in pixels, which may happen to be the device's.
    names_width: bool,
}

impl Emulator {
    /// For a page that has not loaded yet.
    pub async fn become_device(&self, Device { is_mobile, has_touch, scale }: Device) -> Result<()> {
        let emulation = Emulation { mobile: is_mobile, touch: has_touch, scale, ..self.core.tab.emulation() };
        self.core.tab.emulate(emulation).await?;
        self.set_viewport(self.viewport()).await
    }

    /// For one that has. From now on it is not zoomed out, and its pictures are in CSS pixels.
    pub async fn measure_as_device(&self) -> Result<()> {
        if self.core.tab.emulation().mobile {
            let Layout { size, names_width } = self.core.call_top("layoutSize", json!([])).await?;
            self.has_own_width.store(names_width || size.width != self.viewport().width, Ordering::Relaxed);
        }
        self.set_measured(true).await?;
        self.set_viewport(self.viewport()).await?;
        self.core.settle(SETTLE_DEADLINE, false).await.map(drop)
    }

    /// The browser is asked what a phone of this size makes of the viewport meta tag.
    pub(super) async fn layout_in(&self, viewport: Viewport) -> Result<Viewport> {
        if !self.has_own_width.load(Ordering::Relaxed) {
            return Ok(viewport);
        }
        self.set_measured(false).await?;
        let layout = async {
            self.core.tab.set_viewport(viewport).await?;
            self.core.call_top::<Layout>("layoutSize", json!([])).await
        };
        let layout = Box::pin(layout).await;
        self.set_measured(true).await.and(layout).map(|layout| layout.size)
    }

    async fn set_measured(&self, is_measured: bool) -> Result<()> {
        self.core.tab.emulate(Emulation { is_measured, ..self.core.tab.emulation() }).await
    }
}
