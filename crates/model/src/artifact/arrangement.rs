//! How boxes are arranged at one width, for the rules that compare widths.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Element, Handle, Side};
use crate::named::named;

/// One document's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Arrangement {
    pub frame: u32,
    /// Equal at two widths only if the same style rules apply at both.
    pub styles: String,
    /// Differs where boxes come, go, or change between side by side and stacked.
    pub signature: u32,
    /// The nodes that are shown, as inclusive ranges.
    pub rendered: Vec<[u32; 2]>,
    /// The rows whose items are all on one line.
    pub unbroken_rows: Vec<u32>,
    pub wraps: Vec<Wrap>,
    pub spills: Vec<Spill>,
}

impl Arrangement {
    pub fn shows(&self, handle: Handle) -> bool {
        handle.frame == self.frame
            && self.rendered.iter().any(|&[low, high]| (low..=high).contains(&handle.node))
    }
}

/// A row whose last item is alone on a second line.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Wrap {
    pub row: Element,
    pub item: Element,
    pub items_above: u32,
    pub fills_line: bool,
    pub follows_field: bool,
    #[serde(default)]
    pub make: RowMake,
}

/// What a row is made of. A property of its items is one that most of them have.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RowMake {
    /// The ids, classes and labels of the row, its parent and its last item.
    pub names: String,
    /// The alternative text and the file name of the last item's image.
    pub image_names: String,
    /// It is in a `nav`, a `header`, a menu bar or a list of tabs.
    pub is_navigation: bool,
    /// Its items are words in a sentence, or have commas between them.
    pub is_prose: bool,
    pub has_words: bool,
    pub has_pictures: bool,
    /// They have a background or a border.
    pub is_boxed: bool,
    pub is_of_one_size: bool,
    /// Of its last item.
    pub item_height: f64,
    /// Its `row-gap` and `column-gap`.
    pub gaps: [f64; 2],
    /// The margins above and below its last item.
    pub margins: f64,
}

/// Content that shows outside the painted box around it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spill {
    pub content: Element,
    /// The outermost box that crosses the edge with the content.
    pub carrier: Element,
    pub holder: Element,
    pub side: Side,
    pub px: f64,
    /// A position, a transform or a negative margin puts it there.
    pub offset: bool,
    pub partly_inside: bool,
}

named!(OddityKind {
    Appears = "appears",
    Vanishes = "vanishes",
    Both = "both",
    Neither = "neither",
    Overlaps = "overlaps",
    Beside = "beside",
    Stacked = "stacked",
});

/// Something that holds in a narrow range of widths, and on neither side of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Oddity {
    pub element: Element,
    /// Its partner first, for the kinds that have one.
    pub others: Vec<Element>,
    pub kind: OddityKind,
}
