//! The viewport widths at which something holds.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Inclusive ranges, sorted, neither overlapping nor touching.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Widths(Vec<[u32; 2]>);

impl Widths {
    pub fn add(&mut self, from: u32, to: u32) {
        let (mut from, mut to) = (from.min(to), from.max(to));
        self.0.retain(|&[low, high]| {
            let apart = high.saturating_add(1) < from || to.saturating_add(1) < low;
            if !apart {
                (from, to) = (from.min(low), to.max(high));
            }
            apart
        });
        self.0.push([from, to]);
        self.0.sort_unstable();
    }

    pub fn extend(&mut self, other: &Self) {
        for &[from, to] in other.ranges() {
            self.add(from, to);
        }
    }

    pub fn ranges(&self) -> &[[u32; 2]] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, width: u32) -> bool {
        self.0.iter().any(|&[low, high]| (low..=high).contains(&width))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().any(|&[low, high]| other.0.iter().any(|&[from, to]| from <= high && low <= to))
    }

    /// How many widths the ranges hold.
    pub fn count(&self) -> u64 {
        self.0.iter().map(|&[low, high]| u64::from(high.saturating_sub(low)) + 1).sum()
    }
}

impl fmt::Display for Widths {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranges: Vec<String> = (self.0.iter())
            .map(|&[low, high]| if low == high { low.to_string() } else { format!("{low}-{high}") })
            .collect();
        write!(out, "{} px", ranges.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn prints_points_and_ranges() {
        let mut widths = Widths::default();
        widths.add(700, 819);
        widths.add(375, 375);
        assert_eq!(widths.to_string(), "375, 700-819 px");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn holds_exactly_what_was_added(added in prop::collection::vec((0..60u32, 0..8u32), 0..10)) {
            let mut widths = Widths::default();
            added.iter().for_each(|&(from, length)| widths.add(from, from + length));
            for width in 0..70 {
                let expected = added.iter().any(|&(from, length)| (from..=from + length).contains(&width));
                prop_assert_eq!(widths.contains(width), expected);
            }
            prop_assert!(widths.ranges().windows(2).all(|pair| pair[0][1] + 1 < pair[1][0]));
        }
    }
}
