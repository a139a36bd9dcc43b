//! A page's picture, the elements in it, and how two such differ.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::element::Element;
use crate::{Rect, Viewport};

/// The elements of a picture, in document order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub properties: Vec<String>,
    /// Each has the computed value of every property. Many elements share one.
    pub styles: Vec<Vec<String>>,
    pub parts: Vec<Part>,
    /// Masked, or seen to change by themselves.
    pub dynamic: Vec<Rect>,
    /// There are more elements than these.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_cut: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Part {
    /// An earlier index.
    pub parent: Option<usize>,
    /// Its tag with its id, or with its first classes.
    pub name: String,
    /// What tells it from its siblings in a selector.
    pub step: String,
    /// Its own text or value, or the file that it shows.
    pub text: String,
    pub style: usize,
    pub bounds: Rect,
}

/// The page from its top down, in one viewport. Its files are in the run's folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct View {
    pub viewport: Viewport,
    pub theme: String,
    pub tiles: Vec<String>,
    pub layout: String,
    pub height: u32,
    /// The page goes on below.
    pub is_cut: bool,
}

impl View {
    /// Of its accessibility tree, if that was kept.
    pub fn tree_file(&self) -> String {
        self.layout.replace("layout.json.gz", "tree.txt")
    }
}

/// One thing that looks different, and what about it changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub element: Element,
    /// Such as `padding 8px to 12px`.
    pub what: Vec<String>,
    /// How many more elements changed in just this way.
    pub alike: usize,
    /// How far everything below it moved down.
    pub shift: f64,
    pub pixels: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// Without anti-aliasing, and without rows that only moved.
    pub pixels: u64,
    pub percent: f64,
    /// The largest first.
    pub changes: Vec<Change>,
}

/// Three pictures of the changed part of a page, in the run's folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    pub width: u32,
    pub percent: f64,
    pub pixels: u64,
    pub area: Rect,
    pub before: String,
    pub after: String,
    pub difference: String,
}
