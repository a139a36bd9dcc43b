//! The thresholds that rules judge by.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WcagLevel {
    #[default]
    Aa,
    Aaa,
}

/// Gatherers read these too, so that they describe only the elements that can fail.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub wcag: WcagLevel,
}

impl Settings {
    pub fn min_contrast(&self, large_text: bool) -> f64 {
        match (self.wcag, large_text) {
            (WcagLevel::Aa, true) => 3.0,
            (WcagLevel::Aa, false) | (WcagLevel::Aaa, true) => 4.5,
            (WcagLevel::Aaa, false) => 7.0,
        }
    }

    pub fn min_target_px(&self) -> f64 {
        match self.wcag {
            WcagLevel::Aa => 24.0,
            WcagLevel::Aaa => 44.0,
        }
    }

    pub fn min_text_px(&self) -> f64 {
        12.0
    }
}
