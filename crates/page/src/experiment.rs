//! Reversible changes to a page's styles, and where those styles came from.

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_model::Rect;
use pageglass_model::artifact::Handle;
use serde::Deserialize;
use serde_json::json;

use crate::core::Core;
use crate::frames::Frames;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Own,
    Ancestor,
    Descendant,
    Sibling,
}

/// A declaration, or a few that act together, on an element of a finding or near one.
#[derive(Debug, Clone, Deserialize)]
pub struct Suspect {
    pub(crate) index: usize,
    pub properties: Vec<String>,
    pub values: Vec<String>,
    pub important: bool,
    /// The part of its rule's selector that matches.
    pub selector: String,
    /// The at-rules around it, outermost first.
    pub conditions: Vec<String>,
    pub relation: Relation,
    pub distance: u32,
    /// Its rule's place among all rules. A style attribute comes last.
    pub order: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OriginKind {
    Linked,
    /// A style element, or a sheet that a script built.
    Embedded,
    Attribute,
}

/// Where the browser got a declaration from.
#[derive(Debug, Clone, Deserialize)]
pub struct Origin {
    pub kind: OriginKind,
    pub document: String,
    pub url: Option<String>,
    /// The content of the style element or attribute.
    pub text: String,
    /// The file that a dev server says it made the element from.
    pub dev_file: Option<String>,
    /// The rule's whole selector.
    pub written: String,
    /// How many earlier rules of the sheet have that selector and property, or elements that attribute.
    pub ordinal: usize,
    /// The element that it applies to, and its classes.
    pub element: String,
    pub classes: String,
}

#[derive(Deserialize)]
pub struct Styles {
    /// In its own document.
    pub bounds: Rect,
    pub computed: Vec<(String, String)>,
    pub winners: Vec<Winner>,
}

#[derive(Deserialize)]
pub struct Winner {
    pub suspect: Suspect,
    /// The longhands that it decides.
    pub won: Vec<String>,
    /// Another declaration decides some that it sets.
    pub is_partial: bool,
}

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

    /// Forgets the suspects of any earlier call.
    pub async fn suspects(
        &self,
        involved: &[Handle],
        groups: &[Vec<String>],
        ancestors_only: bool,
    ) -> Result<Vec<Suspect>> {
        let wanted =
            json!({ "nodes": self.nodes(involved), "groups": groups, "ancestors_only": ancestors_only });
        self.core.call(&self.frame, "findSuspects", json!([wanted])).await
    }

    /// The declarations that decide these properties of the subject. Forgets the suspects of any earlier call.
    pub async fn winners(&self, properties: &[String]) -> Result<Vec<Winner>> {
        let styles: Styles =
            self.core.call(&self.frame, "winnersOn", json!([self.subject.node, properties])).await?;
        Ok(styles.winners)
    }

    pub async fn origin(&self, suspect: &Suspect) -> Result<Origin> {
        self.core.call(&self.frame, "originOf", json!([suspect.index])).await
    }

    /// The values that apply without it, or none if it had no effect.
    pub async fn switch_off(&self, suspect: &Suspect) -> Result<Option<Vec<String>>> {
        self.core.call(&self.frame, "switchOff", json!([suspect.index])).await
    }

    pub async fn edit(&self, suspect: &Suspect, changes: &[(String, String)]) -> Result<()> {
        self.core.call(&self.frame, "editSuspect", json!([suspect.index, changes])).await
    }

    pub async fn append(&self, css: &str, changes: &[(String, String)]) -> Result<()> {
        self.core.call(&self.frame, "appendRule", json!([css, changes, self.subject.node])).await
    }

    pub async fn undo(&self) -> Result<()> {
        self.core.call(&self.frame, "undoEdits", json!([])).await
    }

    pub async fn subject_is_shown(&self) -> Result<bool> {
        self.core.call(&self.frame, "isStillShown", json!([self.subject.node])).await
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
