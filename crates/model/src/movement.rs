//! What a change did to the boxes of a page, at one width.

use serde::{Deserialize, Serialize};

use crate::Rect;

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Movement {
    /// Those that changed, and those that hold them.
    pub boxes: Vec<Moved>,
    pub page_width: f64,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Moved {
    pub name: String,
    pub before: Look,
    pub after: Look,
    /// Its first children in the flow, before and after.
    pub items: Vec<[Rect; 2]>,
    pub is_control: bool,
    pub is_picture: bool,
    /// A picture that takes the shape of its box, and whose own rule was changed.
    pub is_stretchable: bool,
    /// It is, is in or holds an element of a finding that the change is to clear.
    pub is_involved: bool,
}

/// The default is a box that is not rendered.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    pub bounds: Rect,
    /// From the box before it, or from the top of its parent. Unlike `bounds`, it stays when something above grows.
    pub drop: f64,
    /// Scrolling can bring it into view.
    pub is_seen: bool,
    /// The containing block of a box that is out of the flow.
    pub floats_in: Option<Rect>,
    /// 0 without text of its own.
    pub font_px: f64,
}
