//! A user context: the windows that share cookies, storage and a proxy.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, Weak};

use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::ask;
use super::session::Session;
use super::window::Window;
use crate::engine::{Driving, Emulation, Interception, Options, TabOptions, World, text_of};
use crate::transport::Connection;
use crate::{Result, locked};

pub const SANDBOX: &str = "pageglass";
const MAX_VISITED: usize = 200;
const MAX_BODY_BYTES: usize = 16 << 20;
/// Tells what the protocol does not: which errors are rejections, and how the history changes.
const INFORMANT: &str = include_str!("../../js/informant.js");

/// Dropping it ends even a page that hangs, and every popup that it opened.
pub struct Context {
    pub connection: Connection,
    /// While this is held, no other context is given that session.
    pub session: Arc<Session>,
    pub id: String,
    pub proxy: SocketAddr,
    pub driving: Option<Driving>,
    pub emulation: Mutex<Emulation>,
    pub interception: Mutex<Interception>,
    pub windows: Mutex<Vec<Weak<Window>>>,
    /// The origins that its windows have shown.
    pub visited: Mutex<BTreeSet<String>>,
    /// The replies that name its preload scripts and its collector of bodies.
    additions: Vec<Value>,
}

impl Context {
    pub async fn create(session: Arc<Session>, tab: &TabOptions, options: &Options) -> Result<Arc<Self>> {
        let connection = &session.connection;
        let proxy = json!({ "proxyType": "manual", "socksProxy": tab.proxy.to_string(), "socksVersion": 5 });
        let wanted = match options.locality.is_elsewhere() {
            true => json!({ "acceptInsecureCerts": options.pages.egress.is_insecure }),
            // It trusts all certificates or none, so the proxy checks them.
            false => json!({ "proxy": proxy, "acceptInsecureCerts": true }),
        };
        let created = ask(connection, "browser.createUserContext", wanted).await?;
        let mut context = Self {
            connection: connection.clone(),
            session: session.clone(),
            id: text_of(&created["userContext"]),
            proxy: tab.proxy,
            driving: tab.driving.clone(),
            emulation: Mutex::default(),
            interception: Mutex::default(),
            windows: Mutex::default(),
            visited: Mutex::default(),
            additions: Vec::new(),
        };
        let scripts = tab.preload.iter().map(|(world, source)| {
            let mut script = json!({ "functionDeclaration": format!("() => {{{source}\n}}") });
            if *world == World::Isolated {
                script["sandbox"] = SANDBOX.into();
            }
            script
        });
        let informant = json!({ "functionDeclaration": INFORMANT.trim_end().trim_end_matches(';'),
            "sandbox": SANDBOX, "arguments": [{ "type": "channel", "value": { "channel": SANDBOX } }] });
        let kinds: &[&str] =
            if tab.journal.keeps_traffic() { &["request", "response"] } else { &["response"] };
        let calls = scripts.chain([informant]).map(|script| ("script.addPreloadScript", script)).chain([
            ("network.addDataCollector", json!({ "dataTypes": kinds, "maxEncodedDataSize": MAX_BODY_BYTES })),
            ("browser.setDownloadBehavior", json!({ "downloadBehavior": { "type": "denied" } })),
            ("browsingContext.setViewport", json!({ "viewport": tab.viewport, "devicePixelRatio": 1 })),
        ]);
        let sent: Vec<_> = calls.map(|(method, params)| context.set(method, params)).collect();
        context.additions = try_join_all(sent).await?;
        Ok(Arc::new(context))
    }

    /// Makes a call that holds for all of its windows, future ones too.
    pub fn set(&self, method: &str, mut params: Value) -> impl Future<Output = Result<Value>> + use<> {
        params["userContexts"] = json!([self.id]);
        ask(&self.connection, method, params)
    }

    pub fn note_visit(&self, url: &str) {
        let origin = url::Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let mut visited = locked(&self.visited);
        if origin.starts_with("http") && visited.len() < MAX_VISITED {
            visited.insert(origin);
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        for addition in self.additions.drain(..) {
            if addition.get("script").is_some() {
                self.connection.send(None, "script.removePreloadScript", addition);
            } else if addition.get("collector").is_some() {
                self.connection.send(None, "network.removeDataCollector", addition);
            }
        }
        self.connection.send(None, "browser.removeUserContext", json!({ "userContext": self.id }));
    }
}
