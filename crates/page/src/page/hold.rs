//! Lends a driven page to an audit, and gives it back as it was.

use pageglass_engine::proxy::Denial;
use pageglass_engine::{Result, locked};
use pageglass_model::Viewport;
use pageglass_model::policy::Endpoint;
use serde_json::json;

use super::Page;
use super::load::SETTLE_DEADLINE;

impl Page {
    /// From here on, each document notes its scroll positions and its focus when it is first looked at.
    /// Returns the viewport that `release` needs.
    pub fn hold(&self) -> Viewport {
        let document = self.journal.read(|state| state.documents);
        let mut state = locked(&self.state);
        (state.holds, state.is_held) = (state.holds + 1, true);
        (state.frames, state.loaded_document) = (vec![self.tab.top_frame()], Some(document));
        (state.unentered, state.is_partly_revealed) = (None, false);
        state.narrow_ranges.clear();
        state.viewport
    }

    pub(crate) fn is_held(&self) -> bool {
        locked(&self.state).is_held
    }

    /// Waits for what the last action set off, as a load does. Says what never came to rest.
    pub async fn come_to_rest(&self) -> Result<Vec<String>> {
        self.look().await?;
        self.wait_until_quiet(false).await
    }

    pub async fn release(&self, viewport: Viewport) -> Result<()> {
        let frames = {
            let mut state = locked(&self.state);
            (state.is_held, state.clears_modals, state.loaded_document) = (false, false, None);
            state.frames.clone()
        };
        // A frame that has gone needs nothing put back, and must not keep the others from it.
        let in_each_frame = async |name: &str| {
            for frame in frames.iter().rev() {
                let _ = self.call::<()>(frame, name, json!([])).await;
            }
        };
        in_each_frame("undoAudit").await;
        // A resize that was given up on may have arrived, so ours is not to be trusted.
        self.tab.set_viewport(viewport).await?;
        locked(&self.state).viewport = viewport;
        let settled = self.settle(SETTLE_DEADLINE, true).await;
        in_each_frame("releasePage").await;
        settled.and(self.settle(SETTLE_DEADLINE, false).await).map(drop)
    }

    /// Where the tab was sent, if the policy kept it from there.
    pub fn refused_destination(&self) -> Option<Endpoint> {
        let (request, _) = self.top_request(|state| &state.sought)?;
        let (endpoint, denial) = self.proxy.denial(&request.url)?;
        matches!(denial, Denial::Refused(_)).then_some(endpoint)
    }
}
