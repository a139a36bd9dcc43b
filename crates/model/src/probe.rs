//! Artifacts that one function of a page script returns.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Settings, WcagLevel};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Probe {
    /// The file in `crates/page/js/probes`, without its extension.
    pub script: &'static str,
    /// The function that it exports.
    pub name: &'static str,
    pub reach: Reach,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    TopFrame,
    /// It returns a list, and those of all frames are joined.
    EachFrame,
}

/// The one argument of every probe.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ProbeSettings {
    pub min_text_px: f64,
    pub min_target_px: f64,
    /// Whether the WCAG level is AAA.
    pub aaa: bool,
    /// The widths on either side, if this one is in a narrow range between two media queries.
    pub between: Option<[u32; 2]>,
}

impl ProbeSettings {
    pub fn new(settings: &Settings, between: Option<[u32; 2]>) -> Self {
        Self {
            min_text_px: settings.min_text_px(),
            min_target_px: settings.min_target_px(),
            aaa: settings.wcag == WcagLevel::Aaa,
            between,
        }
    }
}

/// What a probe answered, not yet read as its artifact's type. Each method also says why a part is missing.
pub trait Answers {
    type Error;

    fn top_frame<T: DeserializeOwned>(self) -> Result<(T, Option<String>), Self::Error>;

    fn each_frame<T: DeserializeOwned>(self) -> Result<(Vec<T>, Option<String>), Self::Error>;
}
