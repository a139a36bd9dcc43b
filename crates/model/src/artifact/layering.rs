//! Text and controls that share their place with something else.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Element, Handle};
use crate::Rect;

/// One box on another. Their *branches* are the two sibling boxes that hold them, and a *side* is a box with its
/// ancestors up to its branch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Layers {
    /// The lower branch.
    pub under: Rect,
    /// The upper branch.
    pub over: Rect,
    pub viewport_height: f64,
    /// The upper side has a dialog, a menu, or a banner that can be dismissed.
    pub has_popup: bool,
    /// The upper box shows no content, and lies beside an open dialog or menu.
    pub is_empty_scrim: bool,
    /// The branches' parent has `aria-busy`.
    pub is_busy: bool,
    /// A box on either side moves for ever.
    pub is_moving: bool,
    /// The upper side has an opaque fill, or a picture.
    pub is_solid: bool,
    /// The upper branch's `transition-property`, if that has a duration.
    pub over_transitions: String,
    /// The upper branch is fixed, and the lower one is not.
    pub over_is_fixed: bool,
    pub under_is_out_of_flow: bool,
    /// The control that names the lower branch as its target has `aria-expanded="false"`.
    pub under_is_collapsed: bool,
}

/// Controls that no hit test reached at any scroll position, and what was hit in their place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cover {
    pub cover: Element,
    /// It paints nothing, nor does anything in it.
    pub invisible: bool,
    pub controls: Vec<CoveredControl>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CoveredControl {
    pub control: Element,
    pub blocker: Blocker,
}

/// What takes a control's clicks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Blocker {
    /// By its pseudo-element, or since the control has sunk behind it.
    Ancestor {
        is_busy: bool,
    },
    /// Its side paints nothing. A scrim lies beside an open dialog or menu.
    Clear {
        is_scrim: bool,
    },
    Painted {
        layers: Layers,
    },
}

/// Where the text in one box meets a sibling box or its text, or its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Collision {
    /// The largest that a hit test has confirmed, those of text with text first.
    pub contacts: Vec<Contact>,
    /// Each element that is a party to one of them.
    pub elements: Vec<Element>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Contact {
    pub text: Party,
    pub partner: Party,
    pub width: f64,
    pub height: f64,
    /// The height of the smaller glyphs involved.
    pub glyph_height: f64,
    pub in_one_control: bool,
    pub has_same_words: bool,
    /// How far apart their top left corners are, on the axis where that is more.
    pub offset: f64,
    /// With the partner on the text.
    pub layers: Layers,
    /// With the text on the partner. None where the partner is no text, but an opaque box in front.
    pub reverse_layers: Option<Layers>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Party {
    pub handle: Handle,
    /// The element itself, or a wrapper with an id that holds only its text.
    pub named: Element,
    /// Its line is inside its block.
    pub stays_in_block: bool,
    pub font_px: f64,
    /// Of its letters, with the opacity of its ancestors.
    pub alpha: f64,
    pub aria_hidden: bool,
    pub is_blurred: bool,
    pub is_slanted: bool,
    /// A box on its side is placed absolutely.
    pub is_placed: bool,
    pub branch: Branch,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Branch {
    pub element: Element,
    /// Its first ones.
    pub words: String,
    pub is_absolute: bool,
    pub width: f64,
    /// The number in its top left radius, in pixels or percent.
    pub corner_radius: f64,
}
