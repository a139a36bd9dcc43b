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
    #[serde(default)]
    pub thresholds: Thresholds,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// For text_tiny [default: 12]
    pub min_text_px: Option<f64>,
    /// For tap_target_small [default: by the WCAG level]
    pub min_target_px: Option<f64>,
    /// For contrast_low, of text that is not large [default: by the WCAG level]
    pub min_contrast: Option<f64>,
    /// From when perf_lcp is a warning [default: 2500]
    pub lcp_ms: Option<f64>,
    /// From when perf_cls is a warning [default: 0.1]
    pub cls: Option<f64>,
    /// The share of changed pixels from which visual_regression is a warning [default: 0.1]
    pub visual_percent: Option<f64>,
    /// And critical [default: 5]
    pub visual_critical_percent: Option<f64>,
    /// By how much of 255 a colour channel may differ unnoticed [default: 8]
    pub color_tolerance: Option<u8>,
}

impl Settings {
    pub fn min_contrast(&self, large_text: bool) -> f64 {
        let by_level = match (self.wcag, large_text) {
            (WcagLevel::Aa, true) => 3.0,
            (WcagLevel::Aa, false) | (WcagLevel::Aaa, true) => 4.5,
            (WcagLevel::Aaa, false) => 7.0,
        };
        self.thresholds.min_contrast.map_or(by_level, |own| if large_text { own.min(by_level) } else { own })
    }

    pub fn min_target_px(&self) -> f64 {
        self.thresholds.min_target_px.unwrap_or(match self.wcag {
            WcagLevel::Aa => 24.0,
            WcagLevel::Aaa => 44.0,
        })
    }

    pub fn min_text_px(&self) -> f64 {
        self.thresholds.min_text_px.unwrap_or(12.0)
    }

    pub fn color_tolerance(&self) -> u8 {
        self.thresholds.color_tolerance.unwrap_or(8)
    }
}
