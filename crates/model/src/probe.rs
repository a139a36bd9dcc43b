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
    /// With none, axe-core runs its usual rules.
    pub axe_tags: Vec<String>,
    /// How many blocks of text are looked at for collisions, if not all.
    pub max_overlap_texts: Option<usize>,
    /// The widths on either side, if this one is in a narrow range between two media queries.
    pub between: Option<[u32; 2]>,
    pub cues: &'static Cues,
}

/// The rules' word lists, as regular expressions. A probe leaves out what has none of them, and the rule decides.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Cues {
    /// What programs print by mistake. Only this one is case-sensitive.
    pub leak: String,
    /// What drafts are filled with.
    pub filler: String,
    /// What a link says that tells nothing.
    pub generic_link: String,
    /// What a control says that moves a strip sideways.
    pub pager: String,
    /// What a control says that unfolds a box.
    pub revealer: String,
    /// The ids and classes of carousels, their arrows, and drawn scrollbars.
    pub name: String,
}

impl ProbeSettings {
    pub fn new(settings: &Settings, between: Option<[u32; 2]>, cues: &'static Cues) -> Self {
        Self {
            min_text_px: settings.min_text_px(),
            min_target_px: settings.min_target_px(),
            aaa: settings.wcag == WcagLevel::Aaa,
            axe_tags: settings.axe_tags.clone(),
            max_overlap_texts: settings.max_overlap_texts,
            between,
            cues,
        }
    }
}

/// What a probe answered, not yet read as its artifact's type. Each method also says why a part is missing.
pub trait Answers {
    type Error;

    fn top_frame<T: DeserializeOwned>(self) -> Result<(T, Option<String>), Self::Error>;

    fn each_frame<T: DeserializeOwned>(self) -> Result<(Vec<T>, Option<String>), Self::Error>;
}
