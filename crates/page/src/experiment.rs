//! Reversible changes to a page's styles, and what they do to it.

mod chain;
mod colors;
mod edit;
mod suspect;
mod utilities;

pub use chain::{Declared, Link, Relation, Site};
pub use colors::{
    ColorDeclaration, ColorTrace, Layer, Mark, Paint, Picture, Place, Recipe, Term, Themes, TracedText,
};
pub use edit::{Compared, Declarations, Edit, Tag};
use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_model::Rect;
use pageglass_model::artifact::Handle;
use serde_json::json;
pub use suspect::{Origin, OriginKind, Styles, Suspect, Winner};
pub use utilities::{ClassChange, ServedClass, Utilities, Utility};

use crate::core::{Core, SETTLE_DEADLINE};
use crate::frames::Frames;

/// Changes in the document of one element. Whoever makes one calls `undo`.
pub struct Experiment<'a> {
    core: &'a Core,
    frames: &'a Frames,
    frame: FrameId,
    subject: Handle,
}

impl<'a> Experiment<'a> {
    pub(crate) fn new(core: &'a Core, frames: &'a Frames, subject: Handle) -> Result<Self> {
        Ok(Self { core, frames, frame: frames.frame_of(subject)?, subject })
    }

    fn nodes(&self, handles: &[Handle]) -> Vec<u32> {
        handles.iter().filter(|handle| handle.frame == self.subject.frame).map(|handle| handle.node).collect()
    }

    /// These elements, the first of them first, and their ancestors. With `follows_content`, also what holds them
    /// open and what shares their rows.
    pub async fn chain(
        &self,
        involved: &[Handle],
        properties: &[&str],
        follows_content: bool,
    ) -> Result<Vec<Link>> {
        let wanted = json!({ "nodes": self.nodes(involved), "properties": properties, "follows_content": follows_content });
        self.core.call(&self.frame, "traceChain", json!([wanted])).await
    }

    pub async fn origin(&self, suspect: &Suspect) -> Result<Origin> {
        let origin: Origin = self.core.call(&self.frame, "originOf", json!([suspect.index])).await?;
        Ok(origin.in_frame(&self.frame))
    }

    pub async fn value_without(&self, suspect: &Suspect) -> Result<String> {
        self.core.call(&self.frame, "valueWithout", json!([suspect.index])).await
    }

    /// On top of any that were made before.
    pub async fn apply(&self, edits: &[Edit]) -> Result<()> {
        self.core.call(&self.frame, "applyEdits", json!([edits])).await
    }

    /// Applies them, and tells what that moved. `involved` are the elements of the findings that they are to clear.
    pub async fn apply_and_compare(&self, edits: &[Edit], involved: &[Handle]) -> Result<Compared> {
        self.core.call(&self.frame, "tryEdits", json!([edits, self.nodes(involved)])).await
    }

    /// Lets scripts answer a change of sizes, as a chart does.
    pub async fn settle(&self) -> Result<()> {
        self.core.settle(SETTLE_DEADLINE, true).await.map(drop)
    }

    pub async fn undo(&self) -> Result<()> {
        self.core.call(&self.frame, "undoEdits", json!([])).await
    }

    /// Rules that have the edit's effect when they are added after all others.
    pub async fn css(&self, edit: &Edit) -> Result<String> {
        self.core.call(&self.frame, "cssOf", json!([edit])).await
    }

    /// The media queries of the document's sheets, as they are spelt.
    pub async fn queries(&self) -> Result<Vec<String>> {
        self.core.call(&self.frame, "sheetQueries", json!([])).await
    }

    /// The last rule of each sheet from the suspect's on, the last first.
    pub async fn last_rules(&self, suspect: &Suspect) -> Result<Vec<Suspect>> {
        self.core.call(&self.frame, "lastRules", json!([suspect.index])).await
    }

    pub async fn subject_bounds(&self) -> Result<Rect> {
        self.frames.scan().await?;
        self.core.call(&self.frame, "boundsOf", json!([self.subject.node])).await
    }

    /// Has contrast measured only under `selector` and in these elements; with no selector, everywhere again.
    pub async fn focus_on_text(&self, selector: Option<&str>, elements: &[Handle]) -> Result<()> {
        self.core.call(&self.frame, "focusOnText", json!([selector, self.nodes(elements)])).await
    }
}
