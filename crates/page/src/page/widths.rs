//! What a sweep of widths needs to know about a page.

use std::collections::BTreeSet;

use pageglass_engine::engine::FrameId;
use pageglass_engine::{Result, locked};
use pageglass_model::artifact::Handle;
use pageglass_model::{Viewport, media};
use serde::Deserialize;
use serde_json::json;

use super::{Look, Page};

/// Each round brings the sheets that the last round's sheets import.
const MAX_IMPORT_DEPTH: usize = 6;

#[derive(Deserialize)]
struct Queries {
    queries: Vec<String>,
    unread: Vec<String>,
}

impl Page {
    /// The widths at which some media query of the top document changes its answer.
    /// A frame's queries are about its own width, so bisection finds those.
    pub async fn media_boundaries(&self, look: &Look) -> Result<BTreeSet<u32>> {
        let mut boundaries = BTreeSet::new();
        for document in &look.documents {
            match self.media_queries(&document.frame).await {
                Ok(queries) if document.owner.is_none() => {
                    boundaries.extend(queries.iter().flat_map(|query| media::boundaries(query)))
                }
                Ok(_) => {}
                Err(error) => drop(document.excuse(error)?),
            }
        }
        Ok(boundaries)
    }

    async fn media_queries(&self, frame: &FrameId) -> Result<Vec<String>> {
        let mut found: Queries = self.call(frame, "mediaQueries", json!([])).await?;
        for _ in 0..MAX_IMPORT_DEPTH {
            if found.unread.is_empty() {
                break;
            }
            for url in &found.unread {
                // One that did not load has no rules.
                let text = self.tab.loaded_text(frame, url).await?.unwrap_or_default();
                self.call::<()>(frame, "copySheet", json!([url, text])).await?;
            }
            found = self.call(frame, "mediaQueries", json!([])).await?;
        }
        Ok(found.queries)
    }

    /// Visits both widths, so that those between can be compared with them.
    pub async fn flank(&self, sides: [u32; 2]) -> Result<()> {
        if locked(&self.state).narrow_ranges.contains(&sides) {
            return Ok(());
        }
        for width in sides.into_iter().rev() {
            self.resize_unseen(Viewport::of_width(width)).await?;
            self.in_each_document::<()>(&self.look().await?, "rememberOutline", json!([width])).await?;
        }
        locked(&self.state).narrow_ranges.push(sides);
        Ok(())
    }

    pub async fn may_be_sized_by_script(&self, element: Handle) -> Result<bool> {
        self.call(&self.frame_of(element)?, "mayBeSizedByScript", json!([element.node])).await
    }

    pub(crate) fn narrow_range(&self) -> Option<[u32; 2]> {
        let state = locked(&self.state);
        state
            .narrow_ranges
            .iter()
            .copied()
            .find(|&[low, high]| low < state.viewport.width && state.viewport.width < high)
    }
}
