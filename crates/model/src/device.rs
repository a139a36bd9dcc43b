//! What a viewport is besides its size, and which widths belong to each such device.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// No viewport is wider.
pub const MAX_WIDTH: u32 = 7680;

/// The default is a desktop browser with a mouse.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Device {
    pub is_mobile: bool,
    pub has_touch: bool,
    /// Device pixels to a CSS pixel, unless that is 1.
    pub scale: Option<f64>,
}

impl Device {
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

/// The widths at which a page is seen as one device.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DeviceRange {
    pub device: Device,
    pub from: u32,
    pub to: u32,
}

impl DeviceRange {
    pub fn contains(&self, width: u32) -> bool {
        (self.from..=self.to).contains(&width)
    }

    /// Narrowest first. Each width has the device of the nearest viewport. Empty if all are plain.
    pub fn all_of(viewports: impl IntoIterator<Item = (u32, Device)>) -> Vec<Self> {
        let mut sorted = Vec::from_iter(viewports);
        sorted.sort_by_key(|(width, _)| *width);
        let (mut ranges, mut below) = (Vec::<Self>::new(), 0);
        for (width, device) in sorted {
            match ranges.last_mut() {
                None => ranges.push(Self { device, from: 0, to: MAX_WIDTH }),
                Some(last) if last.device == device => {}
                Some(last) => {
                    last.to = width.midpoint(below);
                    ranges.push(Self { device, from: width.midpoint(below) + 1, to: MAX_WIDTH });
                }
            }
            below = width;
        }
        if ranges.iter().all(|range| range.device.is_plain()) { Vec::new() } else { ranges }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranges<const N: usize>(viewports: [(u32, bool); N]) -> Vec<(u32, u32, bool)> {
        let viewports =
            viewports.map(|(width, has_touch)| (width, Device { has_touch, ..Device::default() }));
        DeviceRange::all_of(viewports).iter().map(|own| (own.from, own.to, own.device.has_touch)).collect()
    }

    #[test]
    fn a_width_has_the_device_of_the_nearest_viewport() {
        assert_eq!(
            ranges([(1440, false), (375, true), (768, true)]),
            [(0, 1104, true), (1105, MAX_WIDTH, false)]
        );
        assert_eq!(ranges([(375, true)]), [(0, MAX_WIDTH, true)]);
        assert_eq!(ranges([(375, false), (768, false)]), []);
    }
}
