//! An element that was found: where it is, what it holds, and what keeps a person from it.

use pageglass_engine::engine::FrameId;
use pageglass_model::tree::{Node, Uid};
use serde::Deserialize;

/// One element, as a reply names it.
#[derive(Debug, Clone, Deserialize)]
pub struct Brief {
    #[serde(flatten)]
    pub node: Node,
    /// Within its own document.
    pub selector: String,
    pub is_shown: bool,
}

/// A document, and the frame elements that lead to it from the top.
#[derive(Debug, Clone)]
pub struct Scope {
    pub frame: FrameId,
    pub(super) owners: Vec<(FrameId, Brief)>,
}

#[derive(Debug, Clone)]
pub struct Located {
    pub scope: Scope,
    pub brief: Brief,
    /// What the first match held when it was found, which spares a call.
    pub(super) field: Option<Field>,
}

impl Scope {
    pub fn is_top(&self) -> bool {
        self.owners.is_empty()
    }

    /// The selector of its frame element; empty for the top document.
    pub fn selector(&self) -> String {
        self.owners.iter().map(|(_, owner)| owner.selector.as_str()).collect::<Vec<_>>().join(" >>> ")
    }
}

impl Located {
    pub fn uid(&self) -> Uid {
        self.brief.node.uid
    }

    /// From the top document.
    pub fn selector(&self) -> String {
        match self.scope.is_top() {
            true => self.brief.selector.clone(),
            false => format!("{} >>> {}", self.scope.selector(), self.brief.selector),
        }
    }

    pub fn is_frame(&self) -> bool {
        self.brief.node.role == "iframe"
    }

    /// Gives the element in the isolated world.
    pub(crate) fn expression(&self) -> String {
        uid_expression(self.uid())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Text,
    /// A date, a colour or a slider, which has no caret.
    Picked,
    Select,
    Checkbox,
    Radio,
    File,
    Other,
}

/// An element's value and state. Actions and assertions both read through this.
#[derive(Debug, Clone, Deserialize)]
pub struct Field {
    pub kind: FieldKind,
    /// Not masked. For a list, the labels of what is chosen.
    pub value: Option<String>,
    pub option_values: Vec<String>,
    pub is_secret: bool,
    /// Its name or id.
    pub key: String,
    pub takes_many: bool,
    pub states: Vec<String>,
}

impl Field {
    pub fn is(&self, state: &str) -> bool {
        self.states.iter().any(|own| own == state)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ObstacleKind {
    Gone,
    Hidden,
    Disabled,
    /// It takes no pointer events.
    Inert,
    OffScreen,
    Clipped,
    Covered,
    /// It left the pointer between press and release.
    Slipped,
}

/// What keeps a person from an element.
#[derive(Debug, Clone, Deserialize)]
pub struct Obstacle {
    #[serde(rename = "obstacle")]
    pub kind: ObstacleKind,
    /// The cover, the clipping box or the hidden ancestor.
    pub by: Option<Brief>,
}

pub(super) fn uid_expression(uid: Uid) -> String {
    format!("pageglassApi.elementWithUid({})", uid.0)
}
