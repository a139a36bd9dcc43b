//! Follows a download from a browser session of its own, which outlasts the popup that may have begun it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::sessions::Sessions;
use super::tab::CdpTab;
use super::{ask_browser, text_of};
use crate::Result;
use crate::engine::{DownloadWatch, FrameId, Progress, Transfer};
use crate::transport::{Connection, Listener, parse};

struct Watcher {
    tab: Arc<Sessions>,
    session: String,
    folder: PathBuf,
    max_bytes: u64,
    first_id: OnceLock<String>,
    first: watch::Sender<Option<Transfer>>,
}

struct Guard(Arc<Watcher>);

/// The browser tells of each all the same.
pub fn deny(connection: &Connection, context: Option<&str>) {
    let denied = json!({ "behavior": "deny", "browserContextId": context, "eventsEnabled": true });
    connection.send(None, "Browser.setDownloadBehavior", denied);
}

/// For someone's own session, whose downloads must stay as they are. The events of one context are those of all.
pub async fn only_hear_of(connection: &Connection) -> Result<()> {
    let spare =
        ask_browser(connection, "Target.createBrowserContext", json!({ "disposeOnDetach": true })).await?;
    deny(connection, spare["browserContextId"].as_str());
    connection.send(None, "Target.disposeBrowserContext", spare);
    Ok(())
}

pub async fn watch(caller: &CdpTab, folder: &Path, max_bytes: u64) -> Result<DownloadWatch> {
    let (tab, connection) = (caller.sessions.clone(), &caller.sessions.connection);
    let attached = ask_browser(connection, "Target.attachToBrowserTarget", json!({})).await?;
    let (session, (sender, first)) = (text_of(&attached["sessionId"]), watch::channel(None));
    let allowed = json!({ "behavior": "allowAndName", "downloadPath": folder.to_string_lossy(),
        "eventsEnabled": true, "browserContextId": tab.setup.context.id });
    let watcher =
        Watcher { tab, session, folder: folder.into(), max_bytes, first_id: OnceLock::new(), first: sender };
    let guard = Guard(Arc::new(watcher));
    connection.listen(&guard.0.session, guard.0.clone());
    caller.call(&guard.0.session, "Browser.setDownloadBehavior", allowed).await?;
    Ok(DownloadWatch { first, _guard: Box::new(guard) })
}

impl Watcher {
    fn cancel(&self, id: &str) {
        let download = json!({ "guid": id, "browserContextId": self.tab.setup.context.id });
        self.tab.connection.send(None, "Browser.cancelDownload", download);
    }

    fn begin(&self, id: &str, params: &Value) {
        // The events are of the whole browser.
        let frame = FrameId(text_of(&params["frameId"]));
        if !self.tab.family().iter().any(|tab| tab.has_frame(&frame)) {
            return;
        }
        if self.first_id.set(id.to_owned()).is_err() {
            self.cancel(id);
            return self.first.send_modify(|first| first.iter_mut().for_each(|first| first.others += 1));
        }
        self.first.send_replace(Some(Transfer {
            name: text_of(&params["suggestedFilename"]),
            url: text_of(&params["url"]),
            file: self.folder.join(id),
            progress: Progress::UnderWay,
            others: 0,
        }));
    }

    fn advance(&self, id: &str, params: &Value) {
        let exceeds = |field: &str| params[field].as_f64().is_some_and(|bytes| bytes > self.max_bytes as f64);
        let progress = match params["state"].as_str() {
            _ if exceeds("receivedBytes") || exceeds("totalBytes") => Progress::TooLarge,
            Some("completed") => Progress::Complete,
            Some("canceled") => Progress::Failed,
            _ => return,
        };
        if progress == Progress::TooLarge && params["state"] == "inProgress" {
            self.cancel(id);
        }
        self.first.send_modify(|first| {
            let open = first.iter_mut().filter(|first| first.progress == Progress::UnderWay);
            open.for_each(|first| first.progress = progress);
        });
    }
}

impl Listener for Watcher {
    fn event(self: Arc<Self>, _: &str, method: &str, params: &RawValue) {
        let Ok(params) = parse::<Value>(params.get()) else { return };
        let id = text_of(&params["guid"]);
        match method {
            "Browser.downloadWillBegin" => self.begin(&id, &params),
            "Browser.downloadProgress" if self.first_id.get() == Some(&id) => self.advance(&id, &params),
            _ => {}
        }
    }

    fn closed(&self) {
        self.first.send_modify(|first| first.iter_mut().for_each(|first| first.progress = Progress::Failed));
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let Watcher { tab, session, first_id, .. } = &*self.0;
        first_id.get().into_iter().for_each(|id| self.0.cancel(id));
        tab.connection.stop_listening(session);
        // Leaving puts the browser's own behaviour back, so the denial comes after it.
        tab.connection.send(None, "Target.detachFromTarget", json!({ "sessionId": session }));
        if tab.setup.context.is_borrowed {
            return;
        }
        deny(&tab.connection, tab.setup.context.id.as_deref());
    }
}
