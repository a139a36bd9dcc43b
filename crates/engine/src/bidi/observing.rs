//! Emulation and interception, for all the windows of a context.

use std::path::Path;
use std::sync::{Arc, Weak};

use async_trait::async_trait;
use pageglass_model::{Capability, EngineName, Lack, Viewport};
use serde_json::{Value, json};

use super::ask;
use super::tab::BidiTab;
use super::window::Window;
use crate::engine::{DownloadWatch, Emulation, Interception, Navigation, Observing};
use crate::journal::Exchange;
use crate::{Result, locked};

const NO_DOWNLOADS: Lack = Lack(EngineName::Firefox, Capability::Downloads);

/// A null ends an override.
fn calls(emulation: &Emulation) -> [(&'static str, Value); 3] {
    [
        ("emulation.setUserAgentOverride", json!({ "userAgent": emulation.user_agent })),
        ("emulation.setLocaleOverride", json!({ "locale": emulation.locale })),
        ("emulation.setTimezoneOverride", json!({ "timezone": emulation.timezone })),
    ]
}

impl Window {
    /// Holds its requests while there is something to do with them. What comes from the cache would not be held.
    pub async fn impose_interception(&self) -> Result<()> {
        let is_wanted =
            locked(&self.known).is_visitor || *locked(&self.context.interception) != Interception::default();
        let (connection, intercept) = (&self.context.connection, locked(&self.known).intercept.clone());
        if is_wanted == intercept.is_some() {
            return Ok(());
        }
        let cache = json!({ "cacheBehavior": if is_wanted { "bypass" } else { "default" }, "contexts": [self.top.0] });
        let held = json!({ "phases": ["beforeRequestSent"], "contexts": [self.top.0] });
        let reply = match intercept {
            Some(intercept) => ask(connection, "network.removeIntercept", intercept).await?,
            None => ask(connection, "network.addIntercept", held).await?,
        };
        locked(&self.known).intercept = Some(reply).filter(|_| is_wanted);
        ask(connection, "network.setCacheBehavior", cache).await.map(drop)
    }

    /// The same for a popup, which does not wait for us.
    pub fn follow_interception(self: &Arc<Self>) {
        let window = self.clone();
        tokio::spawn(async move { window.impose_interception().await });
    }
}

impl BidiTab {
    async fn change_emulation(&self, old: &Emulation, new: &Emulation) -> Result<()> {
        let context = &self.window.context;
        *locked(&context.emulation) = new.clone();
        for (call, before) in calls(new).into_iter().zip(calls(old)) {
            if call != before {
                context.set(call.0, call.1).await?;
            }
        }
        if let Some(viewport) = new.viewport.filter(|_| new.viewport != old.viewport) {
            context.set("browsingContext.setViewport", json!({ "viewport": viewport })).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl Observing for BidiTab {
    fn emulation(&self) -> Emulation {
        locked(&self.window.context.emulation).clone()
    }

    async fn emulate(&self, new: Emulation) -> Result<()> {
        new.check_for(EngineName::Firefox)?;
        let old = self.emulation();
        let outcome = self.change_emulation(&old, &new).await;
        if outcome.is_err() {
            let _ = self.change_emulation(&new, &old).await;
        }
        outcome
    }

    /// Its metrics are always plain.
    fn use_plain_metrics(&self, _is_on: bool, _viewport: Viewport) {}

    fn interception(&self) -> Interception {
        locked(&self.window.context.interception).clone()
    }

    async fn intercept(&self, new: Interception) -> Result<()> {
        let context = &self.window.context;
        *locked(&context.interception) = new;
        let windows: Vec<_> = locked(&context.windows).iter().filter_map(Weak::upgrade).collect();
        for window in windows.iter().filter(|window| !Arc::ptr_eq(window, &self.window)) {
            // It may be closing.
            let _ = window.impose_interception().await;
        }
        self.window.impose_interception().await
    }

    async fn request_body(&self, exchange: &Exchange) -> Result<Option<Vec<u8>>> {
        self.body(&exchange.id, "request").await
    }

    async fn response_body(&self, exchange: &Exchange) -> Result<Option<Vec<u8>>> {
        self.body(&exchange.id, "response").await
    }

    async fn watch_downloads(&self, _folder: &Path, _max_bytes: u64) -> Result<DownloadWatch> {
        Err(NO_DOWNLOADS.into())
    }

    async fn navigate_to_save(&self, _url: &str) -> Result<Navigation> {
        Err(NO_DOWNLOADS.into())
    }
}
