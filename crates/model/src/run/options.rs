//! The conditions of a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::device::DeviceRange;
use crate::{Condition, EngineName, WcagLevel};

/// What a later command needs to look at the same pages in the same way.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunOptions {
    pub rules: Vec<String>,
    pub widths: Vec<u32>,
    pub sweep: bool,
    /// Empty if every width is seen as a desktop browser.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub devices: Vec<DeviceRange>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub axe_tags: Vec<String>,
    pub wcag: WcagLevel,
    pub lockdown: bool,
    pub allow_origin: Vec<String>,
    pub source: String,
    /// The folder that file targets are relative to.
    pub directory: String,
    /// Whether menus, dialogs and the like were opened.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub explore: bool,
    /// The conditions that were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vary: Vec<Condition>,
    /// The config that it was made with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
    /// In place of the config's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    /// The address or the folder of the Storybook whose stories its pages are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storybook: Option<String>,
    /// Besides the config's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mask: Vec<String>,
    /// Empty for Chromium alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub engines: Vec<EngineName>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub design: Option<DesignSource>,
    /// Whatever answers is the page, even a sign-in form or a skeleton.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub as_is: bool,
    #[serde(default, skip_serializing_if = "BrowserOptions::is_plain")]
    pub browser: BrowserOptions,
}

/// The global options that bear on what a page shows, under their flags' names.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BrowserOptions {
    /// The file's path. The login itself is never stored with a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_state: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chrome_arg: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub insecure: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stealth: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub headed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chromium: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firefox: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webkit: Option<String>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
}

impl BrowserOptions {
    fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

/// A frame in a saved reply of Figma's API.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DesignSource {
    pub file: String,
    pub node: Option<String>,
}

impl RunOptions {
    pub fn stored_form(engines: Vec<EngineName>) -> Vec<EngineName> {
        Some(engines).filter(|all| *all != [EngineName::Chromium]).unwrap_or_default()
    }

    pub fn engines(&self) -> &[EngineName] {
        if self.engines.is_empty() { &[EngineName::Chromium] } else { &self.engines }
    }
}
