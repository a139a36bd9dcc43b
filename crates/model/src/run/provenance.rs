//! Which site a page is of. Two apps on loopback have the same routes, and one app has many ports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Marks;

/// The first site that a store saw with a page.
pub const DEFAULT_SITE: &str = "default";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Provenance {
    /// Its route or its file, which several sites may have.
    pub page: String,
    pub site: String,
    /// The caller named the site.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_named: bool,
    /// It is below the base of the run's config.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_configured: bool,
    /// Its host and port. A file has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marks: Option<Marks>,
}

impl Provenance {
    /// What its history, baselines and accepted findings are filed under.
    pub fn key(&self) -> String {
        self.key_in(&self.site)
    }

    pub fn key_in(&self, site: &str) -> String {
        if site == DEFAULT_SITE { self.page.clone() } else { format!("{} of {site}", self.page) }
    }
}
