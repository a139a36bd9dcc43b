//! Boxes and viewports, in CSS pixels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub const fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height }
    }

    pub fn right(&self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(&self) -> f64 {
        self.y + self.height
    }

    pub fn area(&self) -> f64 {
        self.width * self.height
    }

    pub fn center(&self) -> (f64, f64) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn moved(&self, dx: f64, dy: f64) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..*self }
    }

    pub fn grown(&self, margin: f64) -> Self {
        Self::new(self.x - margin, self.y - margin, self.width + 2.0 * margin, self.height + 2.0 * margin)
    }

    pub fn union(&self, other: &Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self::new(x, y, self.right().max(other.right()) - x, self.bottom().max(other.bottom()) - y)
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (width, height) = (self.right().min(other.right()) - x, self.bottom().min(other.bottom()) - y);
        (width > 0.0 && height > 0.0).then_some(Self { x, y, width, height })
    }

    /// The distance from a point to the nearest point of the box; 0 inside it.
    pub fn distance_to(&self, (x, y): (f64, f64)) -> f64 {
        let dx = (self.x - x).max(x - self.right()).max(0.0);
        let dy = (self.y - y).max(y - self.bottom()).max(0.0);
        dx.hypot(dy)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
}

impl Viewport {
    pub const PHONE: Self = Self { width: 375, height: 812 };
    pub const TABLET: Self = Self { width: 768, height: 1024 };
    pub const DESKTOP: Self = Self { width: 1440, height: 900 };
    /// A window of 1280x1024 at 200% zoom.
    pub const ZOOMED: Self = Self { width: 640, height: 512 };
    pub const STANDARD: [Self; 3] = [Self::PHONE, Self::TABLET, Self::DESKTOP];

    /// A viewport of this width, as tall as the kind of device that has such a width.
    pub fn of_width(width: u32) -> Self {
        let device = match width {
            ..600 => Self::PHONE,
            600..1024 => Self::TABLET,
            _ => Self::DESKTOP,
        };
        Self { width, height: device.height }
    }

    pub fn rect(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width.into(), self.height.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn touching_boxes_do_not_intersect() {
        let left = Rect::new(0.0, 0.0, 10.0, 10.0);
        assert_eq!(left.intersection(&left.moved(10.0, 0.0)), None);
        assert_eq!(left.intersection(&left.moved(6.0, 3.0)), Some(Rect::new(6.0, 3.0, 4.0, 7.0)));
    }

    #[test]
    fn distance_is_to_the_nearest_corner_or_edge() {
        let square = Rect::new(0.0, 0.0, 10.0, 10.0);
        assert_eq!(square.distance_to((13.0, 14.0)), 5.0);
        assert_eq!(square.distance_to((5.0, 12.0)), 2.0);
        assert_eq!(square.distance_to((5.0, 5.0)), 0.0);
    }

    #[test]
    fn a_standard_width_gives_its_standard_viewport() {
        assert_eq!(Viewport::STANDARD.map(|viewport| Viewport::of_width(viewport.width)), Viewport::STANDARD);
    }
}
