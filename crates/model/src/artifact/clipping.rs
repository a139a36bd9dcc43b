//! Text and controls beyond an edge that does not scroll, with the boxes around them.
//! A box's *names* are its id and its classes. They are listed only where they hold one of the probe's cues.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Element, Side};
use crate::named::named;

/// All that one box cuts off, or that one box carries past the edge of the page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cut {
    pub edges: Vec<Edge>,
    pub crossings: Vec<Crossing>,
}

/// One side of a clipping box, of the viewport for what is fixed, or of the page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Edge {
    /// The clipping box, the fixed box, or the root.
    pub owner: Element,
    pub side: Side,
    /// It is the left or right edge of the page, or of a wrapper around all of the page.
    pub at_page_edge: bool,
    /// The clipping box's padding box, or else the viewport.
    pub stage: Extent,
    pub clipper: Option<Clipper>,
    /// The owner has `aria-expanded="false"`.
    pub is_collapsed: bool,
    /// Whether the control that names the owner as its target is expanded, if there is one.
    pub opener_is_expanded: Option<bool>,
    /// Those in and beside the owner that have a cue, and those beside it that are collapsed.
    pub controls: Vec<NearControl>,
}

/// A size, along the axis that is cut and across it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Extent {
    pub along: f64,
    pub across: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clipper {
    pub height: f64,
    /// Zero for `normal`.
    pub line_height: f64,
    /// The shorter side of its content box.
    pub room: f64,
    /// A script has scrolled it.
    pub is_scrolled: bool,
    /// It has a mask, or a layer whose gradient ends in a clear colour.
    pub has_fade: bool,
    /// Its `transition-property`, if that has a duration.
    pub transitions: String,
    /// Its button or its markup says that it is open, and no script has written its height.
    #[serde(default)]
    pub is_open: bool,
    /// Its own and its nearest ancestors'.
    pub labels: Labels,
    /// The names of its absolutely placed children and next sibling.
    pub overlay_names: Vec<String>,
}

/// What the markup calls some boxes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Labels {
    pub names: Vec<String>,
    pub role_descriptions: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NearControl {
    pub words: String,
    pub names: String,
    /// It is in the edge's owner.
    pub is_inside: bool,
    /// It comes after the owner's start tag.
    pub follows: bool,
    /// The number of the owner's child that it is, or is in.
    pub branch: Option<u32>,
    pub is_out_of_flow: bool,
    /// It has `aria-controls`.
    pub has_target: bool,
    /// It has `aria-expanded="false"`, and no `aria-haspopup`.
    pub is_collapsed: bool,
    /// How far it is above or below the owner.
    pub gap: f64,
    /// How far its bottom is below the owner's.
    pub overhang: f64,
}

named!(ContentKind {
    Text = "text",
    Field = "field",
    WordlessControl = "wordless_control",
    Embed = "embed",
    Player = "player",
    Picture = "picture",
});

named!(
    /// What is drawn where text is cut.
    Truncation { Ellipsis = "ellipsis", LineClamp = "line_clamp" }
);

/// One element's content beyond one edge. *The boxes between* are its own and its ancestors' inside the clipping box.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Crossing {
    /// An index into the cut's edges.
    pub edge: usize,
    pub content: Element,
    /// The outermost box that crosses the edge with the content.
    pub carrier: Element,
    pub kind: ContentKind,
    /// Along the axis that is cut. Zero for text.
    pub size: f64,
    pub px: f64,
    /// None of the content shows.
    pub whole: bool,
    pub truncation: Option<Truncation>,
    pub style: ContentStyle,
    /// One of the boxes between moves for ever, or the clipping box is a marquee.
    pub is_moving: bool,
    /// One of the boxes between is a table.
    pub in_table: bool,
    /// It is before the start because a box centres, or a scroller aligns to its end, what does not fit.
    #[serde(default)]
    pub is_aligned_out: bool,
    /// Of the boxes between.
    pub labels: Labels,
    /// The number of the outermost box between.
    pub branch: Option<u32>,
    pub series_item: Option<SeriesItem>,
    /// The boxes between that are moved or placed. Listed only where none of the content shows.
    pub displacements: Vec<Displacement>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ContentStyle {
    pub is_inert: bool,
    pub aria_hidden: bool,
    /// With that of its ancestors.
    pub opacity: f64,
    pub font_px: f64,
    pub is_slanted: bool,
    pub is_right_to_left: bool,
    pub text_indent: f64,
    pub has_border: bool,
}

/// The outermost box between that is one of several of a size, lined up along the axis that is cut.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SeriesItem {
    pub size: Extent,
    /// The stage holds all of its box.
    pub is_on_stage: bool,
    /// It is transformed, or a box between it and the clipping box is.
    pub is_transformed: bool,
    /// Each `transition-property` of the boxes between it and the clipping box.
    pub track_transitions: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Displacement {
    /// Along the axis that is cut.
    pub size: f64,
    /// On the side that is cut.
    pub margin: f64,
    /// How far a transform moves it towards that side. None where a `calc()` does not tell.
    pub shift: Option<f64>,
    pub is_scaled_or_turned: bool,
    pub inset: Option<Inset>,
}

/// A box that is out of the flow, or relative with an offset.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Inset {
    pub is_fixed: bool,
    pub is_partly_shown: bool,
    pub has_transition: bool,
    pub has_opener: bool,
    /// Between the edge and the box.
    pub gap: f64,
    /// Past a right edge: its `left` in widths of the viewport, if that is declared in pixels.
    pub left_in_viewports: Option<f64>,
}
