//! One Firefox, and the session that we have in it.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::ask;
use super::router::Router;
use crate::Result;
use crate::engine::text_of;
use crate::process::ProcessTree;
use crate::scratch::Scratch;
use crate::transport::Connection;

pub struct Session {
    pub connection: Connection,
    pub router: Arc<Router>,
    pub version: String,
    pub process_id: Option<u32>,
    /// In this order, so that the processes end before their folder goes.
    pub owned: Mutex<Option<(ProcessTree, Scratch)>>,
}

impl Session {
    pub async fn over(connection: Connection, capabilities: &Value) -> Result<Self> {
        let router = Router::listen(&connection);
        let events = ["browsingContext", "network", "log", "input", "script.message"];
        ask(&connection, "session.subscribe", json!({ "events": events })).await?;
        // Or a prompt for a password would hold the page up.
        ask(&connection, "network.addIntercept", json!({ "phases": ["authRequired"] })).await?;
        let version = format!("Firefox/{}", text_of(&capabilities["browserVersion"]));
        Ok(Self { connection, router, version, process_id: None, owned: Mutex::default() })
    }

    pub async fn end(&self) {
        if let Some((mut processes, _scratch)) = self.owned.lock().await.take() {
            processes.kill().await;
        }
    }
}
