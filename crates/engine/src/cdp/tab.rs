//! The engine's primitives for one tab.

use std::sync::Arc;

use async_trait::async_trait;
use base64::Engine as _;
use pageglass_model::{EngineName, Rect, Viewport};
use serde_json::{Value, json};

use super::context::Context;
use super::observing::SharedConditions;
use super::sessions::{Sessions, WORLD_NAME};
use super::{ask_browser, resources, text_of};
use crate::engine::{Driving, Fetched, FrameId, Navigation, Opened, Profiling, Tab, World};
use crate::journal::{Event, Journal};
use crate::{Error, Result, locked};

/// What the tabs of one context have in common.
#[derive(Clone)]
pub struct Setup {
    pub context: Arc<Context>,
    pub preload: Vec<(World, &'static str)>,
    pub driving: Option<Driving>,
    pub conditions: SharedConditions,
}

pub struct CdpTab {
    pub(super) sessions: Arc<Sessions>,
}

impl Drop for CdpTab {
    fn drop(&mut self) {
        self.sessions.stop();
        if self.sessions.is_guest {
            let session = json!({ "sessionId": self.sessions.top_session });
            self.sessions.connection.send(None, "Target.detachFromTarget", session);
        } else if self.sessions.setup.driving.is_some() {
            let target = json!({ "targetId": self.sessions.top_frame.0 });
            self.sessions.connection.send(None, "Target.closeTarget", target);
        }
    }
}

impl CdpTab {
    pub async fn open(setup: Setup, journal: Journal) -> Result<Self> {
        let connection = &setup.context.connection;
        let blank = json!({ "url": "about:blank", "browserContextId": setup.context.id });
        let target = text_of(&ask_browser(connection, "Target.createTarget", blank).await?["targetId"]);
        let attach = json!({ "targetId": target, "flatten": true });
        let attached = ask_browser(connection, "Target.attachToTarget", attach).await?;
        Ok(Self::attached(setup, journal, text_of(&attached["sessionId"]), FrameId(target)))
    }

    /// Follows a tab that someone else opened. Its console is told again, but not its requests.
    pub async fn join(setup: Setup, about: &Value) -> Result<Opened> {
        let (target, journal) = (text_of(&about["targetId"]), Journal::driven());
        setup.context.targets.expect_guest(&target);
        let attach = json!({ "targetId": target, "flatten": true });
        let attached = ask_browser(&setup.context.connection, "Target.attachToTarget", attach).await?;
        journal.record(Event::Committed { url: text_of(&about["url"]) });
        let tab =
            Self::around(setup, journal.clone(), text_of(&attached["sessionId"]), FrameId(target), true);
        Ok(Opened { tab: Box::new(tab), journal })
    }

    pub fn attached(setup: Setup, journal: Journal, top_session: String, top_frame: FrameId) -> Self {
        Self::around(setup, journal, top_session, top_frame, false)
    }

    fn around(
        setup: Setup,
        journal: Journal,
        top_session: String,
        top_frame: FrameId,
        is_guest: bool,
    ) -> Self {
        let connection = setup.context.connection.clone();
        let sessions = Arc::new(Sessions {
            connection,
            journal,
            top_session,
            top_frame,
            setup,
            is_guest,
            known: Default::default(),
            sinks: Default::default(),
        });
        let focused = json!({ "enabled": !is_guest });
        sessions.connection.send(Some(&sessions.top_session), "Emulation.setFocusEmulationEnabled", focused);
        if !is_guest && !sessions.setup.context.is_borrowed {
            // A browser that we did not start may lack the flag for this.
            let hidden = json!({ "hidden": true });
            sessions.connection.send(Some(&sessions.top_session), "Emulation.setScrollbarsHidden", hidden);
        }
        if is_guest {
            sessions.setup.context.targets.hear_of_closing(&sessions);
        } else if sessions.setup.driving.is_some() {
            sessions.setup.context.targets.follow(&sessions);
        }
        sessions.prepare(&sessions.top_session, true);
        Self { sessions }
    }

    /// Sends at once, so that several calls can be under way together, and waits when polled.
    pub(super) fn call(
        &self,
        session: &str,
        method: &str,
        mut params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        self.sessions
            .journal
            .attend(&mut || self.sessions.connection.call(Some(session), method, params.take()))
    }

    pub(super) fn call_top(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        self.call(&self.sessions.top_session, method, params)
    }

    pub(super) async fn context_of(&self, session: &str, frame: &FrameId) -> Result<i64> {
        if let Some(&context) = locked(&self.sessions.known).contexts.get(frame) {
            return Ok(context);
        }
        let world = json!({ "frameId": frame.0, "worldName": WORLD_NAME });
        let created = self.call(session, "Page.createIsolatedWorld", world).await?;
        let context = created["executionContextId"].as_i64().ok_or(Error::Navigated)?;
        locked(&self.sessions.known).contexts.insert(frame.clone(), context);
        Ok(context)
    }

    /// The protocol's description of the expression's value.
    pub(super) async fn remote_value(&self, frame: &FrameId, expression: &str) -> Result<Value> {
        let session = self.sessions.session_of(frame);
        let evaluated = async {
            let context = self.context_of(&session, frame).await?;
            let params = json!({ "expression": expression, "contextId": context, "awaitPromise": true });
            self.call(&session, "Runtime.evaluate", params).await
        };
        let mut reply = evaluated.await.map_err(|error| match error {
            Error::Protocol(text)
                if ["context", "navigated", "frame"].iter().any(|word| text.contains(word)) =>
            {
                locked(&self.sessions.known).contexts.remove(frame);
                Error::Navigated
            }
            other => other,
        })?;
        match reply.get("exceptionDetails") {
            Some(details) => {
                let text = details["exception"]["description"].as_str().or(details["text"].as_str());
                Err(Error::Script(
                    text.unwrap_or_default().lines().take(2).map(str::trim).collect::<Vec<_>>().join(" "),
                ))
            }
            None => Ok(reply["result"].take()),
        }
    }
}

#[async_trait]
impl Tab for CdpTab {
    fn engine(&self) -> EngineName {
        EngineName::Chromium
    }

    fn profiler(&self) -> Option<&(dyn Profiling + Sync)> {
        Some(self)
    }

    fn top_frame(&self) -> FrameId {
        self.sessions.top_frame.clone()
    }

    async fn navigate(&self, url: &str) -> Result<Navigation> {
        let reply = self.call_top("Page.navigate", json!({ "url": url })).await?;
        Ok(match reply["errorText"].as_str() {
            _ if reply["isDownload"] == true => Navigation::Download,
            Some(error) if !error.is_empty() => Navigation::Failed(error.to_owned()),
            _ => Navigation::Committed,
        })
    }

    async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        let (method, metrics) = self.sessions.metrics(viewport);
        self.call_top(method, metrics).await.map(drop)
    }

    async fn set_layout_size(&self, viewport: Viewport) -> Result<()> {
        let (method, mut metrics) = self.sessions.metrics(viewport);
        // A new surface for each width would be half of the work.
        metrics["dontSetVisibleSize"] = true.into();
        self.call_top(method, metrics).await.map(drop)
    }

    async fn evaluate(&self, frame: &FrameId, expression: &str) -> Result<Option<String>> {
        Ok(match self.remote_value(frame, expression).await?["value"].take() {
            Value::String(text) => Some(text),
            _ => None,
        })
    }

    async fn content_frame(&self, frame: &FrameId, expression: &str) -> Result<Option<FrameId>> {
        let element = json!({ "objectId": self.remote_value(frame, expression).await?["objectId"] });
        let described = self.call(&self.sessions.session_of(frame), "DOM.describeNode", element).await?;
        let inner = described["node"]["frameId"].as_str().map(|id| FrameId(id.to_owned()));
        Ok(inner.inspect(|inner| self.sessions.inherit_session(inner, frame)))
    }

    async fn screenshot(&self, area: Option<Rect>) -> Result<Vec<u8>> {
        let mut params = json!({ "format": "png", "optimizeForSpeed": true });
        if let Some(Rect { x, y, width, height }) = area {
            params["clip"] = json!({ "x": x, "y": y, "width": width, "height": height, "scale": 1 });
            params["captureBeyondViewport"] = true.into();
        }
        let reply = self.call_top("Page.captureScreenshot", params).await?;
        let png =
            base64::engine::general_purpose::STANDARD.decode(reply["data"].as_str().unwrap_or_default());
        png.ok()
            .filter(|png| !png.is_empty())
            .ok_or_else(|| Error::Protocol("the screenshot came back empty".into()))
    }

    async fn loaded_text(&self, frame: &FrameId, url: &str) -> Result<Option<String>> {
        resources::loaded_text(self, frame, url).await
    }

    async fn fetch(&self, frame: &FrameId, url: &str) -> Result<Option<Fetched>> {
        resources::fetch(self, frame, url).await
    }
}
