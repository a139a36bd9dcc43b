//! Where a page's time and memory go.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_engine::engine::Profiling;
use pageglass_model::artifact::{Detached, LongTask};
use pageglass_model::{Capability, Lack};
use serde_json::{Map, Value, json};

use crate::core::Core;
use crate::scripts;

pub struct Profiler {
    core: Arc<Core>,
}

impl Profiler {
    pub(crate) fn new(core: Arc<Core>) -> Self {
        Self { core }
    }

    pub fn engine(&self, capability: Capability) -> Result<&(dyn Profiling + Sync)> {
        Ok(self.core.tab.profiler().ok_or(Lack(self.core.tab.engine(), capability))?)
    }

    /// Starts the web-vitals library in this document, unless it runs there. Returns the document's time.
    pub async fn watch_vitals(&self) -> Result<f64> {
        let frame = self.core.tab.top_frame();
        if self.core.tab.evaluate(&frame, "globalThis.webVitals && 'present'").await?.is_none() {
            self.core.tab.evaluate(&frame, scripts::WEB_VITALS).await?;
        }
        self.core.call_top("watchVitals", json!([])).await
    }

    /// What was not measured has no key. With `since`, that is the load and all before this time.
    pub async fn profile(&self, since: Option<f64>) -> Result<Map<String, Value>> {
        self.watch_vitals().await?;
        self.core.call_top("profile", json!([since])).await
    }

    /// The longest first. None where the engine does not time scripts.
    pub async fn long_tasks(&self) -> Result<Option<Vec<LongTask>>> {
        crate::gatherer::long_tasks(&self.core).await
    }

    /// Our own scripts let go of the elements that they have measured, so that only the page's count.
    pub async fn release_elements(&self) -> Result<()> {
        self.core.call_top("releaseElements", json!([])).await
    }

    pub async fn detached(&self) -> Result<Detached> {
        self.release_elements().await?;
        let engine = self.engine(Capability::Heap)?;
        let [owner_stacks, detached] = [include_str!("../js/preload/owner-stacks.js"), scripts::DETACHED]
            .map(|script| script.trim_end().trim_end_matches(';'));
        engine.ask_live("Error", owner_stacks).await?;
        let counted = engine.ask_live("Element", detached).await?;
        Ok(serde_json::from_value(counted).unwrap_or_default())
    }
}
