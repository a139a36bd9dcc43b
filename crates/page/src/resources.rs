//! The sheets and scripts that a page loaded: their text, and their media queries.

use std::collections::BTreeSet;
use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::engine::{Fetched, FrameId};
use pageglass_model::media;
use serde::Deserialize;
use serde_json::json;

use crate::core::Core;
use crate::frames::{Frames, Scan};

/// Each round brings the sheets that the last round's sheets import.
const MAX_IMPORT_DEPTH: usize = 6;

#[derive(Deserialize)]
struct Queries {
    queries: Vec<String>,
    unread: Vec<String>,
}

pub struct Resources {
    core: Arc<Core>,
    frames: Arc<Frames>,
}

impl Resources {
    pub(crate) fn new(core: Arc<Core>, frames: Arc<Frames>) -> Self {
        Self { core, frames }
    }

    /// As some frame loaded it, or else as the server gives it now.
    pub async fn served_text(&self, url: &str) -> Result<Option<String>> {
        for frame in &self.frames.known() {
            if let Some(text) = self.core.tab.loaded_text(frame, url).await? {
                return Ok(Some(text));
            }
        }
        Ok(self.fetch(url).await?.and_then(|fetched| fetched.text))
    }

    pub async fn fetch(&self, url: &str) -> Result<Option<Fetched>> {
        if !url.starts_with("http") {
            return Ok(None);
        }
        self.core.tab.fetch(&self.core.tab.top_frame(), url).await
    }

    /// The widths at which some media query of the top document changes its answer.
    /// A frame's queries are about its own width, so bisection finds those.
    pub async fn media_boundaries(&self, scan: &Scan) -> Result<BTreeSet<u32>> {
        let mut boundaries = BTreeSet::new();
        for document in &scan.documents {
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

    /// For each fix, a number that changes with the rules of any frame that set one of its properties.
    /// A fix is its CSS, and whether style attributes count too.
    pub async fn digest_styles(&self, fixes: &[(String, bool)]) -> Result<Vec<u32>> {
        let mut digests = vec![0u32; fixes.len()];
        let wanted: Vec<_> =
            fixes.iter().map(|(css, is_inline)| json!({ "css": css, "is_inline": is_inline })).collect();
        for document in &self.frames.scan().await?.documents {
            let read = async {
                // This brings the sheets of other origins.
                self.media_queries(&document.frame).await?;
                self.core.call::<Vec<u32>>(&document.frame, "digestStyles", json!([wanted])).await
            };
            match read.await {
                Ok(own) => digests.iter_mut().zip(own).for_each(|(all, own)| *all = all.wrapping_add(own)),
                Err(error) => drop(document.excuse(error)?),
            }
        }
        Ok(digests)
    }

    async fn media_queries(&self, frame: &FrameId) -> Result<Vec<String>> {
        let mut found: Queries = self.core.call(frame, "mediaQueries", json!([])).await?;
        for _ in 0..MAX_IMPORT_DEPTH {
            if found.unread.is_empty() {
                break;
            }
            for url in &found.unread {
                // One that did not load has no rules.
                let text = self.core.tab.loaded_text(frame, url).await?.unwrap_or_default();
                self.core.call::<()>(frame, "copySheet", json!([url, text])).await?;
            }
            found = self.core.call(frame, "mediaQueries", json!([])).await?;
        }
        Ok(found.queries)
    }
}
