//! What the style sheets say: fonts, themes, motion, and rules that do nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Element;
use crate::named::named;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fonts {
    /// Those that the page asked the network for, icon fonts aside.
    pub faces: Vec<FontFace>,
    /// Some face is adjusted to the measures of another.
    pub has_matched_fallback: bool,
    /// For each `font-family` that names web fonts alone, the first element with it.
    pub without_fallback: Vec<(String, Element)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FontFace {
    pub family: String,
    pub display: String,
    pub sheet: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Theme {
    pub has_dark_mode: bool,
    /// The root's colour variables that no rule for dark mode sets, with their values.
    pub unthemed: Vec<(String, String)>,
}

named!(Movement { Animation = "animation", Transition = "transition", Media = "media" });

/// Something that moves across the screen, or plays by itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mover {
    pub element: Element,
    pub kind: Movement,
    /// An animation's name, a transition's properties, or the source of a video.
    pub what: String,
    /// It goes on for over five seconds.
    pub is_lasting: bool,
    pub is_control: bool,
    /// It is small, or says that something is loading.
    pub is_indicator: bool,
    pub can_be_paused: bool,
    /// The page asks for `prefers-reduced-motion`, in a sheet or in a script.
    pub sheets_ask: bool,
    pub scripts_ask: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cascade {
    pub sheets: Vec<SheetUse>,
    /// Declarations that an `!important` one beats on every element.
    pub beaten: Vec<Clash>,
    /// Declarations of a class that React's inline style beats.
    pub inlined: Vec<Clash>,
    /// Each element with its `block__part` class, whose block is not around it.
    pub strays: Vec<(String, Element)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SheetUse {
    pub url: Option<String>,
    pub rules: u32,
    pub unused: u32,
    pub examples: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clash {
    pub element: Element,
    pub property: String,
    /// The selectors of both rules.
    pub loser: String,
    pub winner: String,
}
