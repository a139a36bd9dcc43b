//! Keeps emulation and interception in force in every session of a context's tabs.

use std::path::Path;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use pageglass_model::artifact::Outcome;
use pageglass_model::{Failure, Viewport};
use serde_json::{Value, json};

use super::sessions::Sessions;
use super::tab::CdpTab;
use super::{ask_browser, closed_roots, downloads, emulation, interception, resources};
use crate::engine::{DownloadWatch, Emulation, FrameId, Interception, Navigation, Observing, Tab};
use crate::journal::Exchange;
use crate::{Result, locked};

/// A frame that hangs or a tab with a dialog gets the calls all the same, and is not waited for any longer.
const OTHERS_PATIENCE: Duration = Duration::from_secs(2);

pub type Calls = Vec<(&'static str, Value)>;

#[derive(Default)]
pub struct Conditions {
    pub emulation: Emulation,
    pub interception: Interception,
    tabs: Vec<Weak<Sessions>>,
}

pub type SharedConditions = Arc<Mutex<Conditions>>;

/// Those of `new` that say something else than their counterpart in `old`.
fn changed(old: Calls, new: Calls) -> Calls {
    new.into_iter().filter(|call| !old.contains(call)).collect()
}

impl Sessions {
    /// For a session that has not run yet.
    pub fn impose_conditions(self: &Arc<Self>, session: &str) {
        let mut conditions = locked(&self.setup.conditions);
        let Conditions { emulation, interception, tabs } = &mut *conditions;
        let mut calls = self.emulation_calls(&Emulation::default(), emulation);
        calls.extend(changed(
            interception::calls(&Interception::default()),
            interception::calls(interception),
        ));
        if session == self.top_session {
            tabs.retain(|tab| tab.strong_count() > 0);
            tabs.push(Arc::downgrade(self));
            calls.extend(emulation.viewport.map(|viewport| emulation::metrics(emulation, viewport)));
        }
        calls.into_iter().for_each(|(method, params)| self.connection.send(Some(session), method, params));
    }

    fn emulation_calls(&self, old: &Emulation, new: &Emulation) -> Calls {
        let context = &self.setup.context;
        let calls = |emulation| emulation::calls(emulation, context.disguise.as_ref(), context.major_version);
        changed(calls(old), calls(new))
    }

    pub fn has_frame(&self, frame: &FrameId) -> bool {
        self.top_frame == *frame || locked(&self.known).page_contexts.contains_key(frame)
    }

    /// This tab, and those that share its cookies.
    pub fn family(&self) -> Vec<Arc<Self>> {
        locked(&self.setup.conditions).tabs.iter().filter_map(Weak::upgrade).collect()
    }

    pub fn metrics(&self, viewport: Viewport) -> (&'static str, Value) {
        let is_plain = locked(&self.known).has_plain_metrics;
        let emulation = locked(&self.setup.conditions).emulation.clone();
        let plain = || Emulation { scale: None, mobile: false, ..emulation.clone() };
        emulation::metrics(
            &if is_plain && !emulation.is_measured { plain() } else { emulation.clone() },
            viewport,
        )
    }
}

impl CdpTab {
    /// Only this tab's top session must agree: a frame or a worker refuses what does not apply to it.
    async fn tell_family(&self, calls: Calls) -> Result<()> {
        for (method, params) in &calls {
            self.call_top(method, params.clone()).await?;
        }
        let all = self.sessions.family().into_iter().flat_map(|tab| tab.all());
        let others: Vec<String> = all.filter(|session| *session != self.sessions.top_session).collect();
        let sent = others.iter().flat_map(|session| {
            let connection = &self.sessions.connection;
            calls.iter().map(move |(method, params)| connection.call(Some(session), method, params.clone()))
        });
        let _ = tokio::time::timeout(OTHERS_PATIENCE, join_all(sent.collect::<Vec<_>>())).await;
        Ok(())
    }

    async fn change_emulation(&self, old: &Emulation, new: &Emulation) -> Result<()> {
        if new.geolocation.is_some() && self.sessions.setup.context.is_borrowed {
            let error = "a position cannot be emulated under --reuse-session, where every tab would be allowed to read yours";
            return Err(Failure::new(error, "Leave --reuse-session out.").into());
        }
        locked(&self.sessions.setup.conditions).emulation = new.clone();
        let calls = self.sessions.emulation_calls(old, new);
        let mut releases = emulation::releases();
        releases.retain(|(method, _)| calls.iter().any(|(own, _)| own == method));
        for release in releases {
            self.tell_family_loosely(release).await;
        }
        if old.geolocation.is_some() != new.geolocation.is_some() {
            let setting = if new.geolocation.is_some() { "granted" } else { "prompt" };
            let permission = json!({ "permission": { "name": "geolocation" }, "setting": setting,
                "browserContextId": self.sessions.setup.context.id });
            ask_browser(&self.sessions.connection, "Browser.setPermission", permission).await?;
        }
        self.tell_family(calls).await
    }

    async fn tell_family_loosely(&self, (method, params): (&str, Value)) {
        let all = self.sessions.family().into_iter().flat_map(|tab| tab.all());
        let sent = all.map(|session| self.sessions.connection.call(Some(&session), method, params.clone()));
        let _ = tokio::time::timeout(OTHERS_PATIENCE, join_all(sent.collect::<Vec<_>>())).await;
    }
}

#[async_trait]
impl Observing for CdpTab {
    fn emulation(&self) -> Emulation {
        locked(&self.sessions.setup.conditions).emulation.clone()
    }

    async fn emulate(&self, new: Emulation) -> Result<()> {
        let old = self.emulation();
        let outcome = self.change_emulation(&old, &new).await;
        if outcome.is_err() {
            let _ = self.change_emulation(&new, &old).await;
        }
        outcome
    }

    fn use_plain_metrics(&self, is_on: bool, viewport: Viewport) {
        let before = self.sessions.metrics(viewport);
        locked(&self.sessions.known).has_plain_metrics = is_on;
        for (method, params) in changed(vec![before], vec![self.sessions.metrics(viewport)]) {
            self.sessions.connection.send(Some(&self.sessions.top_session), method, params);
        }
    }

    fn interception(&self) -> Interception {
        locked(&self.sessions.setup.conditions).interception.clone()
    }

    async fn intercept(&self, new: Interception) -> Result<()> {
        let (old, calls) = (self.interception(), interception::calls(&new));
        let calls = changed(interception::calls(&old), calls);
        locked(&self.sessions.setup.conditions).interception = new;
        let outcome = self.tell_family(calls).await;
        if outcome.is_err() {
            locked(&self.sessions.setup.conditions).interception = old;
        }
        outcome
    }

    async fn request_body(&self, exchange: &Exchange) -> Result<Option<Vec<u8>>> {
        match &exchange.request_body {
            Some(body) => Ok(Some(body.clone().into_bytes())),
            None => resources::body(self, exchange, "Network.getRequestPostData", "postData").await,
        }
    }

    async fn response_body(&self, exchange: &Exchange) -> Result<Option<Vec<u8>>> {
        match resources::body(self, exchange, "Network.getResponseBody", "body").await? {
            None if exchange.request.outcome == Outcome::Pending => {
                let so_far = resources::body(self, exchange, "Network.streamResourceContent", "bufferedData");
                Ok(so_far.await?.filter(|bytes| !bytes.is_empty()))
            }
            whole => Ok(whole),
        }
    }

    async fn enter_closed_roots(&self, frame: &FrameId) -> Result<bool> {
        closed_roots::enter(self, frame).await.map(|()| true)
    }

    async fn watch_downloads(&self, folder: &Path, max_bytes: u64) -> Result<DownloadWatch> {
        downloads::watch(self, folder, max_bytes).await
    }

    async fn navigate_to_save(&self, url: &str) -> Result<Navigation> {
        let stages =
            ["Request", "Response"].map(|stage| json!({ "resourceType": "Document", "requestStage": stage }));
        self.call_top("Fetch.enable", json!({ "patterns": stages })).await?;
        self.navigate(url).await
    }
}
