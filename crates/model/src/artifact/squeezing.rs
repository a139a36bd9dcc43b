//! Small boxes, words and letters that have too little room.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Element, Side};
use crate::named::named;

named!(
    /// A picture is stretched or cropped to its box, where a drawing is scaled to fit it.
    Figure { Picture = "picture", Drawing = "drawing", Control = "control", DrawnBox = "drawn_box" }
);

/// A box without words that is smaller than it was told to be. Sizes are of its border box.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Squeeze {
    pub element: Element,
    /// The pseudo-element of it that is meant.
    pub pseudo: Option<String>,
    /// The flex item or the table cell that gives way: itself, or a wrapper that holds nothing else.
    pub item: Element,
    /// The images in it.
    pub images: Vec<Element>,
    pub figure: Figure,
    /// It is its height that gives way.
    pub is_upright: bool,
    pub given: f64,
    pub shown: f64,
    /// Its size the other way, as it was given.
    pub across: f64,
    /// It shrinks the other way too.
    pub keeps_shape: bool,
    pub is_round: bool,
    /// Its `min-width` or `min-height`.
    pub least: f64,
    /// What shares the item's row: a text counts as one.
    pub rivals: u32,
    /// Those of them that are items like itself.
    pub peers: u32,
    /// The padding at both ends of the row.
    pub padding: f64,
}

/// The lines of a narrow block, or of one that may break anywhere.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BrokenWords {
    pub element: Element,
    /// The table that it is in.
    pub table: Option<Element>,
    /// The words of letters alone that lie on several lines, each as its parts.
    pub broken: Vec<Vec<String>>,
    pub words: u32,
    pub lines: u32,
    /// The width of its longest line.
    pub measure: f64,
    pub font_px: f64,
    /// It has `hyphens: auto`.
    pub is_hyphenated: bool,
    /// It is code, or set in a monospace font.
    pub is_code: bool,
    /// It has letters of a script that may break anywhere.
    pub has_unspaced_script: bool,
    /// Its own `width`, if that is a length.
    pub given_width: Option<f64>,
}

named!(
    /// What is too tight: a line for its letters, a field for its words, a list box for its rows, or a box for the
    /// text of a pseudo-element.
    Tightness {
        Letters = "letters",
        Choice = "choice",
        Placeholder = "placeholder",
        Label = "label",
        Covered = "covered",
        Rows = "rows",
        Generated = "generated",
    }
);

/// Text that is cut where no range can show it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TightText {
    pub element: Element,
    pub pseudo: Option<String>,
    /// The box whose edge cuts it, or the icon that lies on the words of a field.
    pub clipper: Element,
    pub kind: Tightness,
    pub text: String,
    pub side: Side,
    pub px: f64,
    /// How much there is along the axis that is cut.
    pub room: f64,
    pub font_px: f64,
    /// An ellipsis is drawn at the cut.
    pub has_ellipsis: bool,
    /// The clipping box hides whole lines too, with no line clamp.
    pub hides_more: bool,
    /// It is faint, slanted, moving, faded out or inert.
    pub is_decoration: bool,
    /// The clipping box's `transition-property`, if that has a duration.
    pub transitions: String,
}
