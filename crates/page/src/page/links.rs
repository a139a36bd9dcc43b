//! The links of a page.

use pageglass_engine::Result;
use pageglass_model::acts::LinkSigns;
use pageglass_model::artifact::Element;
use serde::Deserialize;
use serde_json::json;

use super::Page;

#[derive(Deserialize)]
pub struct Link {
    pub url: String,
    pub signs: LinkSigns,
    pub downloads: bool,
    /// It leads to a fragment of this page that is not there.
    pub lacks_fragment: bool,
}

impl Page {
    pub async fn links(&self) -> Result<Vec<Link>> {
        self.call_top("links", json!([])).await
    }

    /// For each address, a link to it.
    pub async fn links_to(&self, urls: &[&str]) -> Result<Vec<Option<Element>>> {
        self.call_top("linksTo", json!([urls])).await
    }
}
