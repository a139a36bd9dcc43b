//! How a page looked around its findings, by which a recheck tells an edit that mends it from one that spoils it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::EngineName;
use crate::device::Device;
use crate::movement::Look;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Surroundings {
    pub samples: Vec<Sample>,
    /// The findings of contrast whose text has enough of it in dark mode, each with a hash of its subject.
    pub legible_in_dark: BTreeMap<String, String>,
}

/// At one width, in one state.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sample {
    pub engine: EngineName,
    #[serde(default, skip_serializing_if = "Device::is_plain")]
    pub device: Device,
    pub width: u32,
    pub outline: Outline,
    pub anchors: Vec<Anchor>,
}

/// A finding's place in an outline.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    pub id: String,
    pub node: usize,
    /// It holds at this width, or so near it that a breakpoint may lie beyond.
    pub is_broken: bool,
    /// It reached too far, by this many pixels. Other faults may be mended by putting a box back into the flow.
    pub overreach: Option<f64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outline {
    /// In document order. One has all its children here, or none.
    pub nodes: Vec<Node>,
    pub page_width: f64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// An earlier index.
    pub parent: Option<usize>,
    pub name: String,
    /// A hash of all the text in it, whatever its digits.
    pub words: u32,
    pub look: Look,
    /// How many of its children a style keeps from being rendered.
    pub hidden: u32,
    pub is_inline: bool,
    pub is_control: bool,
    pub is_picture: bool,
    /// A picture that has not its own shape.
    pub is_stretched: bool,
}

impl Surroundings {
    pub fn is_empty(&self) -> bool {
        self.samples.is_empty() && self.legible_in_dark.is_empty()
    }
}

impl Sample {
    pub fn anchor(&self, id: &str) -> Option<&Anchor> {
        self.anchors.iter().find(|anchor| anchor.id == id && anchor.node < self.outline.nodes.len())
    }
}
