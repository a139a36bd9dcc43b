//! The thresholds that rules judge by.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::design::Design;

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
    #[serde(skip)]
    pub design: Option<Arc<Design>>,
    /// What is cut off or covered counts even where that looks deliberate.
    #[serde(skip)]
    pub ignores_intent: bool,
    /// The page only frames a component, so what a whole page needs is not asked of it.
    #[serde(skip)]
    pub is_story: bool,
    /// The page is an error page, and is meant to answer with this.
    #[serde(skip)]
    pub expected_status: Option<u16>,
    /// With none, axe-core runs its usual rules.
    #[serde(skip)]
    pub axe_tags: Vec<String>,
    /// How many of axe-core's rules may be reported, and how many blocks of text compared. More cuts a rule short.
    #[serde(skip)]
    pub max_axe_violations: Option<usize>,
    #[serde(skip)]
    pub max_overlap_texts: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// Under which text_tiny is a warning [default: 10, and info under 12]
    pub min_text_px: Option<f64>,
    /// For tap_target_small [default: by the WCAG level]
    pub min_target_px: Option<f64>,
    /// For contrast_low, of text that is not large [default: by the WCAG level]
    pub min_contrast: Option<f64>,
    /// From when perf_lcp is a warning [default: 2500]
    pub lcp_ms: Option<f64>,
    /// And critical [default: 4000]
    pub lcp_critical_ms: Option<f64>,
    /// From when perf_cls is a warning [default: 0.1]
    pub cls: Option<f64>,
    /// And critical [default: 0.25]
    pub cls_critical: Option<f64>,
    /// From when perf_fcp is a warning [default: 1800]
    pub fcp_ms: Option<f64>,
    /// And critical [default: 3000]
    pub fcp_critical_ms: Option<f64>,
    /// From when perf_tti is a warning [default: 3500]
    pub tti_ms: Option<f64>,
    /// And critical [default: 7300]
    pub tti_critical_ms: Option<f64>,
    /// From when perf_ttfb is a warning [default: 800]
    pub ttfb_ms: Option<f64>,
    /// And critical [default: 1800]
    pub ttfb_critical_ms: Option<f64>,
    /// From when perf_inp is a warning [default: 200]
    pub inp_ms: Option<f64>,
    /// And critical [default: 500]
    pub inp_critical_ms: Option<f64>,
    /// From when a long_task is reported, 50 or more [default: 50]
    pub long_task_ms: Option<f64>,
    /// And a warning [default: 250]
    pub long_task_warning_ms: Option<f64>,
    /// From when slow_api is a warning [default: 1000]
    pub api_ms: Option<f64>,
    /// And critical [default: 3000]
    pub api_critical_ms: Option<f64>,
    /// From when large_payload is a warning [default: 500]
    pub payload_kb: Option<f64>,
    /// And critical [default: 2048]
    pub payload_critical_kb: Option<f64>,
    /// From when a script is a warning of perf_bundle_large [default: 500]
    pub script_kb: Option<f64>,
    /// And critical [default: 2048]
    pub script_critical_kb: Option<f64>,
    /// And a style sheet [default: 150]
    pub stylesheet_kb: Option<f64>,
    /// The longest wait that slow_third_party_blocking allows [default: 2000]
    pub third_party_ms: Option<f64>,
    /// The longest that font_slow_load allows [default: 1000]
    pub font_ms: Option<f64>,
    /// The most that redirect_chain allows [default: 2]
    pub redirect_hops: Option<f64>,
    /// From how many calls api_duplicate_call is a warning [default: 3]
    pub duplicate_calls: Option<f64>,
    /// And critical [default: 5]
    pub duplicate_calls_critical: Option<f64>,
    /// Over how many memory_detached_dom_nodes is a warning [default: 10]
    pub detached_nodes: Option<f64>,
    /// And critical [default: 100]
    pub detached_nodes_critical: Option<f64>,
    /// The most per round trip that memory_heap_growth allows [default: 2]
    pub heap_growth_mb: Option<f64>,
    /// For image_distorted [default: 5]
    pub image_distortion_percent: Option<f64>,
    /// How many times wider than shown image_oversized lets an image be [default: 2]
    pub image_oversize: Option<f64>,
    /// Under which a category is a warning [default: 90]
    pub lighthouse_score: Option<f64>,
    /// And accessibility critical [default: 50]
    pub lighthouse_critical_score: Option<f64>,
    /// The share of changed pixels from which visual_regression is a warning [default: 0.1]
    pub visual_percent: Option<f64>,
    /// And critical [default: 5]
    pub visual_critical_percent: Option<f64>,
    /// With fewer changed pixels, a change is not a visual_regression of its own [default: 0]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visual_change_pixels: Option<f64>,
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

    pub fn heap_growth_mb(&self) -> f64 {
        self.thresholds.heap_growth_mb.unwrap_or(2.0)
    }

    pub fn color_tolerance(&self) -> u8 {
        self.thresholds.color_tolerance.unwrap_or(8)
    }
}
