//! A driven page's content and styles.

mod snapshot;

use std::sync::Arc;

use pageglass_engine::Result;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::element::{Located, Scope};
use super::locator::{Locator, unless_gone};
use super::watcher::Watcher;
use crate::core::Core;
use crate::experiment::{Origin, Styles, Winner};
use crate::frames::Frames;
use crate::markup::ElementId;
use crate::resources::Resources;

#[derive(Deserialize)]
pub struct Markup {
    pub html: String,
    pub truncated: bool,
}

#[derive(Deserialize)]
pub struct Records {
    pub count: usize,
    /// The first of them.
    pub records: Vec<Map<String, Value>>,
}

pub struct Reader {
    core: Arc<Core>,
    frames: Arc<Frames>,
    resources: Arc<Resources>,
    locator: Arc<Locator>,
    watcher: Arc<Watcher>,
}

impl Reader {
    pub(crate) fn new(
        core: Arc<Core>,
        frames: Arc<Frames>,
        resources: Arc<Resources>,
        locator: Arc<Locator>,
        watcher: Arc<Watcher>,
    ) -> Self {
        Self { core, frames, resources, locator, watcher }
    }

    /// What an element shows as text, through shadow roots.
    pub async fn text_of(&self, element: &Located) -> Result<String> {
        self.core.ask(&element.scope.frame, "textOf", json!([element.uid()])).await
    }

    /// The same for a document, followed by its frames.
    pub async fn text_in(&self, scope: &Scope) -> Result<String> {
        let mut text: String = self.core.ask(&scope.frame, "textOf", json!([null])).await?;
        for inner in self.locator.scopes_below(scope).await? {
            let more: String = unless_gone(self.core.ask(&inner.frame, "textOf", json!([null])).await)?;
            text.extend(["\n", &more]);
        }
        Ok(text.trim_end().to_owned())
    }

    pub async fn rendered_html(&self, scope: &Scope) -> Result<Markup> {
        self.core.ask(&scope.frame, "renderedHtml", json!([])).await
    }

    pub async fn records(&self, scope: &Scope, within: Option<&Located>) -> Result<Records> {
        let frame = within.map_or(&scope.frame, |element| &element.scope.frame);
        self.locator.drive(frame, "extractRecords", json!([within.map(Located::uid)])).await
    }

    /// With no properties named, all that are declared.
    pub async fn styles(&self, element: &Located, properties: &[String]) -> Result<Styles> {
        // This brings the text of sheets from other origins.
        self.resources.media_boundaries(&self.frames.scan().await?).await?;
        self.core.ask(&element.scope.frame, "winningStyles", json!([element.uid(), properties])).await
    }

    pub async fn id_of(&self, element: &Located) -> Result<ElementId> {
        let frame = element.scope.frame.clone();
        Ok(ElementId { node: self.core.call(&frame, "nodeWithUid", json!([element.uid().0])).await?, frame })
    }

    /// For a winner of the last call to `styles`.
    pub async fn origin_of(&self, element: &Located, winner: &Winner) -> Result<Origin> {
        let origin: Origin =
            self.core.call(&element.scope.frame, "originOf", json!([winner.suspect.index])).await?;
        Ok(origin.in_frame(&element.scope.frame))
    }

    /// Scrolls past what waits to be seen, and back.
    pub async fn load_lazy_content(&self) -> Result<()> {
        let (since, options) = (self.watcher.mark(), json!([{ "deadline_ms": 4000, "whole_page": true }]));
        self.core.call_top::<serde::de::IgnoredAny>("revealLazyContent", options).await?;
        self.watcher.wait_for_effects(&self.core.tab.top_frame(), &since).await.map(drop)
    }
}
