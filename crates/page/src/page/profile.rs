//! Where a page's time and memory go.

use pageglass_engine::Result;
use pageglass_model::Capability;
use pageglass_model::artifact::{Detached, LongTask};
use serde_json::{Map, Value, json};

use super::Page;
use crate::{gather, scripts};

impl Page {
    /// Starts the web-vitals library in this document, unless it runs there. Returns the document's time.
    pub async fn watch_vitals(&self) -> Result<f64> {
        let frame = self.tab.top_frame();
        if self.tab.evaluate(&frame, "globalThis.webVitals && 'present'").await?.is_none() {
            self.tab.evaluate(&frame, scripts::WEB_VITALS).await?;
        }
        self.call_top("watchVitals", json!([])).await
    }

    /// What was not measured has no key. With `since`, that is the load and all before this time.
    pub async fn profile(&self, since: Option<f64>) -> Result<Map<String, Value>> {
        self.watch_vitals().await?;
        self.call_top("profile", json!([since])).await
    }

    /// The longest first. None where the engine does not time scripts.
    pub async fn long_tasks(&self) -> Result<Option<Vec<LongTask>>> {
        gather::long_tasks(self).await
    }

    /// Waits for a load or an action, without reading the page, which would be work of ours in its timings.
    pub async fn fall_quiet(&self) -> Result<Vec<String>> {
        self.wait_until_quiet(false).await
    }

    /// Our own scripts let go of the elements that they have measured, so that only the page's count.
    pub async fn let_go(&self) -> Result<()> {
        self.call_top("letGo", json!([])).await
    }

    pub async fn detached(&self) -> Result<Detached> {
        self.let_go().await?;
        let counted = self
            .profiler(Capability::Heap)?
            .ask_live_elements(scripts::DETACHED.trim_end().trim_end_matches(';'))
            .await?;
        Ok(serde_json::from_value(counted).unwrap_or_default())
    }
}
