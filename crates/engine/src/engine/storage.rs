//! What the tabs of one context remember of sites. The records have the form of Playwright's storage state.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a leading dot, it holds for subdomains too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// In place of a domain and a path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// In Unix seconds. Negative for one that lasts for the session.
    #[serde(default = "for_the_session")]
    pub expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default)]
    pub same_site: SameSite,
    /// The top-level site under which alone it is sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<String>,
    #[serde(rename = "_crHasCrossSiteAncestor", skip_serializing_if = "Option::is_none")]
    pub has_cross_site_ancestor: Option<bool>,
}

fn for_the_session() -> f64 {
    -1.0
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub enum SameSite {
    Strict,
    #[default]
    Lax,
    None,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OriginStorage {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<StoredItem>,
}

#[derive(Deserialize, Serialize)]
pub struct StoredItem {
    pub name: String,
    pub value: String,
}

/// None of these makes a request.
#[async_trait]
pub trait Storage {
    async fn stored_cookies(&self) -> Result<Vec<Cookie>>;

    async fn store_cookies(&self, cookies: &[Cookie]) -> Result<()>;

    /// Of every origin that a tab has shown, or that was given some.
    async fn stored_items(&self) -> Result<Vec<OriginStorage>>;

    async fn store_items(&self, origins: &[OriginStorage]) -> Result<()>;
}
