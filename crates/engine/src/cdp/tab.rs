//! The engine's primitives for one tab.

use std::sync::Arc;

use async_trait::async_trait;
use base64::Engine as _;
use futures_util::FutureExt;
use pageglass_model::{EngineName, Rect, Viewport};
use serde_json::{Value, json};

use super::context::Context;
use super::observing::SharedConditions;
use super::pacer::{self, Pacer};
use super::sessions::{Sessions, WORLD_NAME};
use super::{ask_browser, emulation, resources, text_of};
use crate::engine::{
    Driving, Emulation, Fetched, FrameId, Navigation, Observing, Opened, Profiling, Tab, World,
};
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
    pub async fn open(setup: Setup, journal: Journal, is_paced: bool) -> Result<Self> {
        let connection = &setup.context.connection.clone();
        let blank = json!({ "url": "about:blank", "browserContextId": setup.context.id,
            "enableBeginFrameControl": is_paced.then_some(true) });
        let target = text_of(&ask_browser(connection, "Target.createTarget", blank).await?["targetId"]);
        let attach = json!({ "targetId": target, "flatten": true });
        let attached = ask_browser(connection, "Target.attachToTarget", attach).await?;
        let session = text_of(&attached["sessionId"]);
        let tab = Self::attached(setup, journal.clone(), session.clone(), FrameId(target));
        if is_paced {
            pacer::offer_frames(connection, &session, WORLD_NAME);
            *locked(&tab.sessions.pacer) = Some(Pacer::start(connection.clone(), session, journal).into());
        }
        Ok(tab)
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
            pacer: Default::default(),
        });
        let focused = json!({ "enabled": !is_guest });
        sessions.connection.send(Some(&sessions.top_session), "Emulation.setFocusEmulationEnabled", focused);
        if !is_guest && !sessions.setup.context.is_borrowed {
            // A browser that we did not start may lack the flags for these.
            let hidden = json!({ "hidden": true });
            sessions.connection.send(Some(&sessions.top_session), "Emulation.setScrollbarsHidden", hidden);
            if sessions.setup.context.is_insecure {
                let all = json!({ "ignore": true });
                sessions.connection.send(
                    Some(&sessions.top_session),
                    "Security.setIgnoreCertificateErrors",
                    all,
                );
            }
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
        let Sessions { journal, connection, .. } = &*self.sessions;
        let under_way = self.sessions.pacer().map(|pacer| pacer.call());
        let reply = journal.attend(&mut || connection.call(Some(session), method, params.take()));
        reply.inspect(|_| drop(under_way))
    }

    pub(super) fn call_top(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        self.call(&self.sessions.top_session, method, params)
    }

    /// For a call that the browser answers only after some frames.
    pub(super) async fn with_frames<T>(&self, call: impl Future<Output = T>) -> T {
        match self.sessions.pacer() {
            Some(pacer) => pacer.hurry(call).await,
            None => call.await,
        }
    }

    async fn capture(&self, area: Option<Rect>, is_beyond_viewport: bool) -> Result<Vec<u8>> {
        let Emulation { scale, touch, is_measured, .. } = self.emulation();
        let scale = scale.filter(|_| is_measured);
        // Only a clip can be scaled.
        let area = if area.is_none() && scale.is_some() { Some(self.shown_area().await?) } else { area };
        let clip = |Rect { x, y, width, height }| json!({ "x": x, "y": y, "width": width, "height": height, "scale": 1.0 / scale.unwrap_or(1.0) });
        let params = json!({ "format": "png", "optimizeForSpeed": true, "clip": area.map(clip),
            "captureBeyondViewport": is_beyond_viewport });
        let picture = self.call_top("Page.captureScreenshot", params);
        // Before and after such a picture, a browser that was started with a mouse puts that back.
        let keep_touch = || {
            if touch && is_beyond_viewport {
                let (method, params) = emulation::touch(true);
                self.sessions.connection.send(Some(&self.sessions.top_session), method, params);
            }
        };
        keep_touch();
        let reply = self.with_frames(picture).await;
        keep_touch();
        let reply = reply?;
        let png =
            base64::engine::general_purpose::STANDARD.decode(reply["data"].as_str().unwrap_or_default());
        png.ok()
            .filter(|png| !png.is_empty())
            .ok_or_else(|| Error::Protocol("the screenshot came back empty".into()))
    }

    async fn shown_area(&self) -> Result<Rect> {
        let metrics = self.call_top("Page.getLayoutMetrics", json!({})).await?;
        let [y, width, height] = ["pageY", "clientWidth", "clientHeight"]
            .map(|name| metrics["cssVisualViewport"][name].as_f64().unwrap_or_default());
        // As in a clip, this counts from the left edge of a right-to-left page too.
        Ok(Rect::new(metrics["cssLayoutViewport"]["pageX"].as_f64().unwrap_or_default(), y, width, height))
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
        self.capture(area, area.is_some()).await
    }

    async fn screenshot_around(&self, part: Rect) -> Result<(Vec<u8>, (f64, f64))> {
        let metrics = self.call_top("Page.getLayoutMetrics", json!({})).await?;
        let [top, width, height] = ["pageY", "clientWidth", "clientHeight"]
            .map(|name| metrics["cssVisualViewport"][name].as_f64().unwrap_or_default());
        let whole_pixels =
            Rect::new(part.x.floor(), part.y.floor(), part.width.ceil() + 1.0, part.height.ceil() + 1.0);
        // A clip is in the page's coordinates, which are in doubt where it scrolls sideways.
        let is_plain = top.fract() == 0.0 && metrics["cssContentSize"]["width"].as_f64() <= Some(width);
        match whole_pixels.intersection(&Rect::new(0.0, 0.0, width, height)).filter(|_| is_plain) {
            Some(part) if self.sessions.pacer().is_some() => {
                Ok((self.capture(Some(part.moved(0.0, top)), false).await?, (part.x, part.y)))
            }
            _ => Ok((self.screenshot(None).await?, (0.0, 0.0))),
        }
    }

    /// A browser that draws with a GPU repeats the top of a picture that is taller than its textures.
    fn takes_tall_pictures(&self) -> bool {
        self.sessions.pacer().is_some()
    }

    async fn loaded_text(&self, frame: &FrameId, url: &str) -> Result<Option<String>> {
        resources::loaded_text(self, frame, url).await
    }

    async fn fetch(&self, frame: &FrameId, url: &str) -> Result<Option<Fetched>> {
        resources::fetch(self, frame, url).await
    }
}
