//! A frame as a designer drew it, and the elements that stand for its layers on a page.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Rect;
use crate::color::Rgba;
use crate::element::Element;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Design {
    /// The frame first, and every layer after its parent.
    pub layers: Vec<Layer>,
    pub tokens: Vec<Token>,
}

impl Design {
    pub fn unmatched(&self, found: &Counterparts) -> Vec<Unmatched> {
        let layers = self.layers.iter().zip(&found.twins).filter(|(_, twin)| twin.is_none());
        let told = |(layer, _): (&Layer, _)| Unmatched {
            node: layer.id.clone(),
            name: layer.name.clone(),
            is_group: layer.kind == LayerKind::Group,
        };
        layers.map(told).collect()
    }
}

/// A layer of a design that no element stands for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unmatched {
    pub node: String,
    pub name: String,
    /// It paints nothing, so it needs no element.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_group: bool,
}

/// A named colour.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Token {
    pub name: String,
    pub color: Rgba,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LayerKind {
    /// It paints nothing, so a page need have no element for it.
    #[default]
    Group,
    Shape,
    Component,
    /// Made of vectors, which a page may draw without an element.
    Icon,
    Text,
}

/// What decides a layer's size along one axis.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub enum Sizing {
    #[default]
    Unknown,
    Fixed,
    Content,
    Parent,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Layer {
    pub id: String,
    pub name: String,
    pub kind: LayerKind,
    pub parent: Option<usize>,
    /// From the frame's corner.
    pub bounds: Rect,
    /// Across, then down.
    pub sizing: [Sizing; 2],
    pub is_absolute: bool,
    /// As it shows, in its case.
    pub text: Option<String>,
    pub look: Look,
    pub stack: Option<Stack>,
}

/// Children in a row or a column.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Stack {
    /// 0 across, 1 down.
    pub axis: usize,
    /// None where the children are spread out.
    pub gap: Option<f64>,
    /// Top, right, bottom and left.
    pub padding: [f64; 4],
}

/// What a layer and an element both have.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// The background, or the colour of a text layer. None for a picture or a gradient.
    pub fill: Option<Rgba>,
    pub opacity: f64,
    /// Clockwise from the top left.
    pub radii: [f64; 4],
    /// Top, right, bottom and left.
    pub stroke_widths: [f64; 4],
    pub stroke_color: Option<Rgba>,
    /// None where a filter casts them.
    pub shadows: Option<Vec<Shadow>>,
    pub font: Option<Font>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shadow {
    pub x: f64,
    pub y: f64,
    pub blur: f64,
    pub spread: f64,
    pub color: Rgba,
    pub is_inset: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Font {
    pub family: Option<String>,
    pub size: Option<f64>,
    pub weight: Option<f64>,
    pub is_italic: bool,
    /// None where the font decides.
    pub line_height: Option<f64>,
    pub letter_spacing: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Counterparts {
    /// One for each layer.
    pub twins: Vec<Option<Twin>>,
    /// One for each token.
    pub variables: Vec<Option<Variable>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Twin {
    pub element: Element,
    /// `data-testid`, `aria-label`, `id`, `class`, `text`, `place` or `page`.
    pub by: String,
    pub look: Look,
    /// What shows through its background.
    pub backdrop: Option<Rgba>,
    pub padding: [f64; 4],
    pub border: [f64; 4],
    /// Across and down. None where no gap property applies.
    pub gaps: [Option<f64>; 2],
    pub text: String,
    /// Around its lines.
    pub text_bounds: Option<Rect>,
}

/// A custom property of the root.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub color: Rgba,
    pub element: Element,
}

/// What a model says of a screenshot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opinion {
    pub message: String,
    pub suggestion: String,
    /// Such as `spacing`.
    pub aspect: String,
    pub is_minor: bool,
    /// What it calls the element, if it speaks of one.
    pub named: Option<String>,
    /// The captured element of that name.
    pub element: Option<Element>,
}
