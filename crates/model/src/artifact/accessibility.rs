//! Colours, targets and axe-core's results.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Element;
use crate::color::Rgb;
use crate::{Rect, Settings};

/// A glyph's colour and the colour behind it, as both reach the screen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColorPair {
    pub ink: Rgb,
    pub paper: Rgb,
}

impl ColorPair {
    pub fn contrast(self) -> f64 {
        self.ink.contrast(self.paper)
    }

    /// Where it reaches the limit, and falls over a tenth short for some colour-blind people: how far, and for whom.
    pub fn colorblind_loss(self, limit: f64) -> Option<(f64, &'static str)> {
        Some(self.ink.colorblind_contrast(self.paper))
            .filter(|(ratio, _)| *ratio < limit * 0.9 && self.contrast() >= limit)
    }
}

/// What stands in a control in place of words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Icon {
    /// Its names say that it is a brand's mark.
    pub is_logo: bool,
}

impl Icon {
    /// At every level of WCAG.
    pub const MIN_CONTRAST: f64 = 3.0;
}

/// Those of an element's text, or of the icon that is a control's only label.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TextColors {
    pub element: Element,
    /// Large as WCAG counts it: from 24 px, or 18.66 px in bold.
    pub large: bool,
    /// One pair on a flat backdrop; otherwise one for each stretch of about a letter.
    pub pairs: Vec<ColorPair>,
    pub from_pixels: bool,
    /// The `color` that the page declares.
    pub declared: String,
    pub aria_hidden: bool,
    /// The pseudo-element that the text is in, if it is generated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pseudo: Option<String>,
    /// It is a field with no value, and these are the colours of what would be typed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_untyped: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub icon: Option<Icon>,
}

impl TextColors {
    pub fn min_contrast(&self, settings: &Settings) -> f64 {
        if self.icon.is_some() { Icon::MIN_CONTRAST } else { settings.min_contrast(self.large) }
    }
}

/// A pointer target below the required size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Target {
    pub element: Element,
    pub area: Rect,
    pub in_sentence: bool,
    /// The browser chose its size, as for an unstyled checkbox.
    pub native_size: bool,
    /// A label or a link to the same place is large enough.
    pub has_equivalent: bool,
    /// These and their lines have no spare room: an index has ten thousand targets at each viewport.
    pub neighbours: Box<[Neighbour]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Neighbour {
    pub selector: String,
    /// The whole target, and one box for each line that it takes.
    pub area: Rect,
    pub lines: Box<[Rect]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AxeViolation {
    pub axe_id: String,
    pub impact: String,
    pub help: String,
    pub help_url: String,
    pub tags: Vec<String>,
    pub act: Vec<String>,
    pub element: Element,
    pub tag: String,
    pub role: Option<String>,
    /// The start tag, without any field's value.
    pub html: String,
    pub advice: String,
    /// For a heading: the level of the one before it, and its own.
    pub levels: Option<[u8; 2]>,
    /// For a control whose name lacks its text: that text, and the name.
    pub label_and_name: Option<[String; 2]>,
}
