//! Chromium, over the DevTools protocol. Only the fields that we read are typed.

mod details;
mod events;
mod launch;
mod remote;
mod resources;
mod sessions;
mod steering;
mod tab;
mod targets;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{Engine, Tab, TabOptions};
use crate::process::ProcessTree;
use crate::scratch::Scratch;
use crate::transport::{Connection, parse};
use crate::{Error, Result};

const BROWSER_DEADLINE: Duration = Duration::from_secs(30);

pub struct Chromium {
    connection: Connection,
    version: String,
    targets: Arc<targets::Targets>,
    /// In this order, so that the processes end before their folder goes.
    owned: Mutex<Option<(ProcessTree, Scratch)>>,
}

impl Chromium {
    pub async fn launch(program: &Path) -> Result<Self> {
        Ok(launch::launch(program).await?)
    }
}

/// A call to the browser itself, which answers even while a page hangs.
async fn ask_browser(connection: &Connection, method: &str, params: Value) -> Result<Value> {
    let reply = tokio::time::timeout(BROWSER_DEADLINE, connection.call(None, method, params)).await;
    parse(reply.map_err(|_| Error::Unresponsive(BROWSER_DEADLINE.as_secs()))??.get())
}

fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

#[async_trait]
impl Engine for Chromium {
    fn name(&self) -> &'static str {
        "chromium"
    }

    fn version(&self) -> &str {
        &self.version
    }

    fn is_running(&self) -> bool {
        self.connection.is_open()
    }

    async fn open(&self, options: TabOptions) -> Result<Box<dyn Tab>> {
        // Without the bypass list, loopback and link-local addresses would skip the proxy.
        let proxy =
            json!({ "proxyServer": format!("socks5://{}", options.proxy), "proxyBypassList": "<-loopback>" });
        let context = ask_browser(&self.connection, "Target.createBrowserContext", proxy).await?;
        let context = tab::Context {
            connection: self.connection.clone(),
            targets: self.targets.clone(),
            id: text_of(&context["browserContextId"]),
        };
        let downloads = json!({ "behavior": "deny", "browserContextId": context.id });
        self.connection.send(None, "Browser.setDownloadBehavior", downloads);
        let TabOptions { viewport, preload, journal, driving, .. } = options;
        let setup = tab::Setup { context: Arc::new(context), preload, driving };
        let tab = tab::CdpTab::open(setup, journal).await?;
        tab.set_viewport(viewport).await?;
        Ok(Box::new(tab))
    }

    async fn close(&self) {
        // The profile is thrown away, so there is nothing to shut down gently for.
        if let Some((mut processes, _profile)) = self.owned.lock().await.take() {
            processes.kill().await;
        }
    }
}
