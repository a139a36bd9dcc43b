//! Firefox, over the WebDriver BiDi that it has built in.

mod context;
mod history;
mod launch;
mod log;
mod network;
mod observing;
mod preferences;
mod router;
mod steering;
mod storage;
mod tab;
mod values;
mod window;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use pageglass_model::EngineName;
pub use preferences::preferences;
use router::Router;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::{Engine, Options, Tab, TabOptions, text_of};
use crate::process::ProcessTree;
use crate::scratch::Scratch;
use crate::transport::{Channel, Connection, parse};
use crate::{Error, Result};

const BROWSER_DEADLINE: Duration = Duration::from_secs(60);

pub struct Firefox {
    connection: Connection,
    router: Arc<Router>,
    version: String,
    options: Options,
    process_id: Option<u32>,
    /// In this order, so that the processes end before their folder goes.
    owned: Mutex<Option<(ProcessTree, Scratch)>>,
}

impl Firefox {
    pub async fn launch(program: &Path, options: Options) -> Result<Self> {
        Ok(launch::launch(program, options).await?)
    }

    /// What a session must be made with. Dialogs are left for us to answer.
    pub fn capabilities() -> Value {
        json!({ "unhandledPromptBehavior": { "default": "ignore", "beforeUnload": "ignore", "file": "dismiss" } })
    }

    /// Takes over a session that someone else made, with the capabilities that it was given.
    pub async fn attach(channel: Channel, capabilities: &Value, options: Options) -> Result<Self> {
        Self::over(Connection::over_bidi(channel), capabilities, options).await
    }

    async fn over(connection: Connection, capabilities: &Value, options: Options) -> Result<Self> {
        let router = Router::listen(&connection);
        let events = ["browsingContext", "network", "log", "input", "script.message"];
        ask(&connection, "session.subscribe", json!({ "events": events })).await?;
        // Or a prompt for a password would hold the page up.
        ask(&connection, "network.addIntercept", json!({ "phases": ["authRequired"] })).await?;
        let version = format!("Firefox/{}", text_of(&capabilities["browserVersion"]));
        Ok(Self { connection, router, version, options, process_id: None, owned: Mutex::default() })
    }
}

/// A call that the browser answers even while a page hangs. It is sent at once.
fn ask(connection: &Connection, method: &str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
    let reply = timeout(BROWSER_DEADLINE, connection.call(None, method, params));
    async { parse(reply.await.map_err(|_| Error::Unresponsive(BROWSER_DEADLINE.as_secs()))??.get()) }
}

#[async_trait]
impl Engine for Firefox {
    fn name(&self) -> EngineName {
        EngineName::Firefox
    }

    fn version(&self) -> &str {
        &self.version
    }

    fn is_running(&self) -> bool {
        self.connection.is_open()
    }

    fn process_id(&self) -> Option<u32> {
        self.process_id
    }

    fn options(&self) -> &Options {
        &self.options
    }

    async fn open(&self, options: TabOptions) -> Result<Box<dyn Tab>> {
        let context = context::Context::create(&self.connection, &self.router, &options).await?;
        Ok(Box::new(tab::BidiTab::open(context, options.journal).await?))
    }

    async fn close(&self) {
        if let Some((mut processes, _scratch)) = self.owned.lock().await.take() {
            processes.kill().await;
        }
    }
}
