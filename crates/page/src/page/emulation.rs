//! Emulation, with the page's idea of its viewport kept true.

use pageglass_engine::engine::Emulation;
use pageglass_engine::{Result, locked};
use pageglass_model::Viewport;
use serde_json::json;

use super::Page;

struct PlainMetrics<'a>(&'a Page);

impl Drop for PlainMetrics<'_> {
    fn drop(&mut self) {
        self.0.tab.use_plain_metrics(false, self.0.viewport());
    }
}

impl Page {
    /// Unlike `resize`, it leaves the page's animations alone and waits for nothing.
    pub async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        self.tab.set_viewport(viewport).await?;
        locked(&self.state).viewport = viewport;
        Ok(())
    }

    /// Suspends an emulated device scale and mobile mode, which measuring cannot work with.
    /// They are back once `work` ends or is dropped.
    pub async fn with_plain_metrics<T>(&self, work: impl Future<Output = T>) -> T {
        self.tab.use_plain_metrics(true, self.viewport());
        let _restores = PlainMetrics(self);
        work.await
    }

    /// The usual conditions are back once `work` has ended, even if it failed.
    pub(crate) async fn under<T>(
        &self,
        other: Emulation,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let switch = async |emulation| {
            self.tab.emulate(emulation).await?;
            self.wait_until_quiet(true).await?;
            self.in_each_document::<()>(&self.look().await?, "restyle", json!([])).await
        };
        let usual = self.tab.emulation();
        let outcome = async { switch(other).await.map(drop).and(work.await) }.await;
        switch(usual).await.and(outcome)
    }

    pub async fn in_dark_mode<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.under(Emulation { color_scheme: Some("dark".into()), ..self.tab.emulation() }, work).await
    }

    /// "dark" or "light".
    pub fn color_scheme(&self) -> &'static str {
        if self.tab.emulation().color_scheme.as_deref() == Some("dark") { "dark" } else { "light" }
    }
}
