//! What the page knows of an element that leads to where it is written.

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_model::artifact::Handle;
use serde::Deserialize;
use serde_json::json;

use crate::core::Core;
use crate::frames::Frames;

/// An element, for as long as its document is open.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ElementId {
    pub frame: FrameId,
    pub node: u32,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Excerpt {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    /// Without its children's, and with them.
    pub own_text: String,
    pub text: String,
    pub is_text_cut: bool,
    /// It is a field with no `label`.
    pub is_unlabelled: bool,
    pub child_count: usize,
    /// The first few, and none far from the element.
    pub children: Vec<Excerpt>,
    /// Its index among its siblings and their number, and the same among those of its name.
    pub among_all: Option<(usize, usize)>,
    pub among_kin: Option<(usize, usize)>,
    /// The same among all of its name in the document. One in a shadow root has none.
    pub in_document: Option<(usize, usize)>,
}

#[derive(Debug, Default, Deserialize)]
pub struct Lineage {
    /// The element, and then its ancestors.
    pub line: Vec<Excerpt>,
    /// Its document's address as it was loaded, and now.
    pub served: String,
    pub url: String,
}

impl Excerpt {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.attribute("class").unwrap_or_default().split_ascii_whitespace()
    }
}

pub struct Markup<'a> {
    pub(crate) core: &'a Core,
    pub(crate) frames: &'a Frames,
}

impl Markup<'_> {
    pub fn id_of(&self, handle: Handle) -> Result<ElementId> {
        Ok(ElementId { frame: self.frames.frame_of(handle)?, node: handle.node })
    }

    pub async fn lineage(&self, element: &ElementId) -> Result<Lineage> {
        self.core.call(&element.frame, "lineageOf", json!([element.node])).await
    }

    pub async fn lineages(&self, frame: &FrameId, nodes: &[u32]) -> Result<Vec<Result<Lineage>>> {
        self.core.call_for_all(frame, "lineageOf", nodes.iter().map(|node| json!([node]))).await
    }

    pub async fn first_of(&self, selector: &str) -> Result<Option<ElementId>> {
        self.in_top_document("firstOf", selector).await
    }

    /// The element that has the page load this address.
    pub async fn loader_of(&self, url: &str) -> Result<Option<ElementId>> {
        self.in_top_document("loaderOf", url).await
    }

    async fn in_top_document(&self, finder: &str, wanted: &str) -> Result<Option<ElementId>> {
        let node: Option<u32> = self.core.call_top(finder, json!([wanted])).await?;
        Ok(node.map(|node| ElementId { frame: self.core.tab.top_frame(), node }))
    }

    pub async fn whole_text(&self, frame: &FrameId) -> Result<String> {
        self.core.call(frame, "wholeText", json!([])).await
    }
}
