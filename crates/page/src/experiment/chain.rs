//! The boxes that give an element its size and place.

use std::collections::HashMap;

use pageglass_model::Rect;
use serde::Deserialize;

use super::Suspect;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    #[default]
    Own,
    Ancestor,
    /// It stays wide when the box that sticks out is given no room.
    Content,
    /// A child or a sibling, which can take room.
    Neighbour,
}

/// One box of a chain. Its areas are in the viewport, and empty if it is not rendered.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Link {
    pub relation: Relation,
    pub distance: u32,
    pub node: u32,
    pub tag: String,
    /// Its tag and first classes.
    pub name: String,
    pub selector: String,
    /// Indexes in the chain. The container is the containing block.
    pub parent: Option<usize>,
    pub container: Option<usize>,
    pub bounds: Rect,
    pub content: Rect,
    /// What its percentages are of.
    pub room: Rect,
    /// How far its content runs past its right and bottom.
    pub spill: [f64; 2],
    /// How wide it and its content stay with no room. 0 unless it is among the widest.
    pub need: f64,
    /// The widths of its children in the flow.
    pub items: Vec<f64>,
    /// Of its own text.
    pub longest_line: f64,
    pub has_words: bool,
    /// Or anything else that takes the focus.
    pub has_controls: bool,
    pub is_opaque: bool,
    pub has_floating_pseudo: bool,
    /// For a box out of the flow: the properties that rules set while it has the focus.
    pub set_on_focus: Vec<String>,
    pub computed: HashMap<String, String>,
    pub declared: Vec<Declared>,
    pub sites: Vec<Site>,
}

/// A declaration that wins on the element itself, or on a pseudo-element of it.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Declared {
    /// The property that was asked about. The suspect may have a shorthand of it.
    pub name: String,
    pub suspect: Suspect,
    pub is_on_pseudo: bool,
}

/// A rule or the style attribute, as a place for another declaration.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Site {
    pub suspect: Suspect,
    /// How many elements it styles.
    pub reach: u32,
    /// Its selector is a list.
    pub is_shared: bool,
    /// In Tailwind's layer of that name.
    pub is_among_utilities: bool,
}

impl Link {
    pub fn style(&self, property: &str) -> &str {
        self.computed.get(property).map_or("", String::as_str)
    }

    /// 0 for what is no length.
    pub fn px(&self, property: &str) -> f64 {
        self.style(property).strip_suffix("px").and_then(|px| px.parse().ok()).unwrap_or(0.0)
    }

    pub fn declaration(&self, property: &str) -> Option<&Suspect> {
        self.declared.iter().find(|one| one.name == property && !one.is_on_pseudo).map(|one| &one.suspect)
    }
}
