//! What the tabs of one context remember of sites. The records have the form of Playwright's storage state.

use async_trait::async_trait;
use pageglass_model::Failure;
use pageglass_model::text::{plain, shorten};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Result;
use crate::transport::parse;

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
    /// Only `indexed-db.js` looks into them.
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    pub databases: Vec<Value>,
    /// The databases that a file cannot hold, each with the reason.
    #[serde(skip)]
    pub unsaved: Vec<String>,
}

fn database_script(call: &str) -> String {
    format!("({})().{call}", include_str!("../../js/indexed-db.js").trim_end().trim_end_matches(';'))
}

impl OriginStorage {
    /// An expression for a document of the origin, whose answer `found` takes.
    pub(crate) fn reading_databases() -> String {
        database_script("read()")
    }

    /// None if the origin stores nothing.
    pub(crate) fn found(
        origin: String,
        local_storage: Vec<StoredItem>,
        answer: &str,
    ) -> Result<Option<Self>> {
        let (databases, unsaved): (Vec<Value>, Vec<String>) = parse(answer)?;
        let is_empty = local_storage.is_empty() && databases.is_empty() && unsaved.is_empty();
        Ok((!is_empty).then_some(Self { origin, local_storage, databases, unsaved }))
    }

    /// The same for `check_written`. None if there is nothing to write.
    pub(crate) fn writing_databases(&self) -> Option<String> {
        let text = Value::from(json!(self.databases).to_string());
        (!self.databases.is_empty()).then(|| database_script(&format!("write({text})")))
    }

    pub(crate) fn check_written(&self, answer: &str) -> Result<()> {
        if answer.is_empty() {
            return Ok(());
        }
        let error =
            format!("cannot restore the IndexedDB of {}: {}", self.origin, shorten(&plain(answer), 200));
        Err(Failure::new(error, "Load the login before the site is open, or save it again.").into())
    }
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
