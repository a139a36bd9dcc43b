//! Lets an audit work on a driven page, and puts the page back as it was.

use pageglass_engine::Result;
use pageglass_model::Viewport;
use serde_json::json;

use super::Page;
use crate::core::SETTLE_DEADLINE;

impl Page {
    /// From here on, each document notes its scroll positions and its focus when it is first scanned.
    /// Returns the viewport that `restore` needs.
    pub fn checkpoint(&self) -> Viewport {
        self.core.pin_document(Some(self.core.journal.read(|state| state.documents)));
        self.frames.begin_checkpoint();
        self.gatherer.forget_ranges();
        self.viewport()
    }

    pub async fn restore(&self, viewport: Viewport) -> Result<()> {
        self.core.pin_document(None);
        self.frames.end_checkpoint();
        self.modals.allow_new();
        let frames = self.frames.known();
        // A frame that has gone needs nothing put back, and must not keep the others from it.
        let in_each_frame = async |name: &str| {
            for frame in frames.iter().rev() {
                let _ = self.core.call::<()>(frame, name, json!([])).await;
            }
        };
        in_each_frame("undoAudit").await;
        // A resize that was given up on may have arrived, so ours is not to be trusted.
        self.emulator.set_viewport(viewport).await?;
        let settled = self.core.settle(SETTLE_DEADLINE, true).await;
        in_each_frame("restoreCheckpoint").await;
        settled.and(self.core.settle(SETTLE_DEADLINE, false).await).map(drop)
    }
}
