//! The engine's primitives for one tab, which is a window of the browser.

use std::net::SocketAddr;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine as _;
use pageglass_model::text::decode;
use pageglass_model::{EngineName, Rect, Viewport};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::browser::Browser;
use super::inspector::{Inspector, Listener};
use super::observing::SharedConditions;
use super::text_of;
use super::watcher::{Known, TOP, Watcher};
use crate::engine::{Driving, Fetched, FrameId, Navigation, Tab, World};
use crate::journal::{Event, Journal, State};
use crate::{Error, Result, http, locked};

/// The longest single step is axe-core on a very large page.
const CALL_DEADLINE: Duration = Duration::from_secs(90);

/// What the tabs of one browser have in common.
#[derive(Clone)]
pub struct Setup {
    pub browser: Arc<Browser>,
    pub proxy: SocketAddr,
    pub preload: Vec<(World, &'static str)>,
    pub driving: Option<Driving>,
    pub conditions: SharedConditions,
}

pub struct WebkitTab {
    pub(super) watcher: Arc<Watcher>,
    pub(super) viewport: Mutex<Option<Viewport>>,
    pub(super) toolbar_height: Mutex<u32>,
    pub(super) evaluations: AtomicU64,
    /// Each is held through calls whose answers come as events.
    pub(super) making_world: tokio::sync::Mutex<()>,
    pub(super) describing: tokio::sync::Mutex<()>,
}

impl Drop for WebkitTab {
    fn drop(&mut self) {
        let (browser, window) = (Arc::downgrade(&self.watcher.setup.browser), self.watcher.window.clone());
        // With its last tab, the browser is gone before this runs.
        let _ = tokio::runtime::Handle::try_current().map(|runtime| {
            runtime.spawn(async move {
                let closing = browser.upgrade()?.driver.clone();
                closing.command(&window, reqwest::Method::DELETE, "/window", Value::Null).await.ok()
            })
        });
    }
}

impl WebkitTab {
    pub(super) async fn around(
        setup: Setup,
        journal: Journal,
        window: String,
        inspector: Arc<Inspector>,
    ) -> Result<Self> {
        let watcher =
            Arc::new(Watcher { inspector, journal, window, setup, known: Mutex::<Known>::default() });
        let tab = Self {
            watcher: watcher.clone(),
            viewport: Mutex::default(),
            toolbar_height: Mutex::default(),
            evaluations: AtomicU64::default(),
            making_world: Default::default(),
            describing: Default::default(),
        };
        let tree = tab.call("Page.getResourceTree", json!({})).await?;
        locked(&watcher.known).top_frame = text_of(&tree["frameTree"]["frame"]["id"]);
        locked(&watcher.setup.conditions).tabs.push(Arc::downgrade(&watcher));
        watcher.inspector.listen(Arc::downgrade(&watcher) as Weak<dyn Listener>);
        let toolbar = tab.text_from(TOP, World::Page, "`${outerHeight - innerHeight}`").await;
        let toolbar = toolbar.ok().flatten().and_then(|height| height.parse().ok());
        *locked(&tab.toolbar_height) = toolbar.filter(|height| *height < 200).unwrap_or_default();
        Ok(tab)
    }

    /// Gives work a deadline, and gives it up when the tab dies or a dialog holds it up.
    pub(super) async fn guarded<T, Work: Future<Output = Result<T>>>(
        &self,
        begin: impl FnOnce() -> Work,
    ) -> Result<T> {
        let journal = &self.watcher.journal;
        // A call that a dialog holds up would run once it is answered, long after it was given up on.
        journal.read(State::halt).map_or(Ok(()), Err)?;
        tokio::select! {
            biased;
            outcome = begin() => outcome,
            halt = journal.halt() => Err(halt),
            () = tokio::time::sleep(CALL_DEADLINE) => Err(Error::Unresponsive(CALL_DEADLINE.as_secs())),
        }
    }

    /// To the inspector.
    pub(super) async fn call(&self, method: &str, params: Value) -> Result<Value> {
        self.guarded(|| self.watcher.inspector.call(None, method, params)).await
    }

    /// To WebDriver.
    pub(super) async fn command(&self, path: &str, body: Value) -> Result<Value> {
        self.guarded(|| self.watcher.setup.browser.driver.post(&self.watcher.window, path, body)).await
    }
}

pub fn bytes_of(reply: &Value, field: &str) -> Vec<u8> {
    let text = reply[field].as_str().unwrap_or_default();
    match reply["base64Encoded"] == true {
        true => base64::engine::general_purpose::STANDARD.decode(text).unwrap_or_default(),
        false => text.into(),
    }
}

/// The browser refuses where it has no such resource, which is an answer and not a fault.
pub fn unless_refused(reply: Result<Value>) -> Result<Option<Value>> {
    reply.map(Some).or_else(|error| if matches!(error, Error::Protocol(_)) { Ok(None) } else { Err(error) })
}

#[async_trait]
impl Tab for WebkitTab {
    fn engine(&self) -> EngineName {
        EngineName::Webkit
    }

    fn top_frame(&self) -> FrameId {
        FrameId(self.watcher.window.clone())
    }

    async fn navigate(&self, url: &str) -> Result<Navigation> {
        let (traveller, outcome) = oneshot::channel();
        {
            let mut known = locked(&self.watcher.known);
            // The end of a navigation that this one cuts short is not this one's.
            (known.traveller, known.sought) = (Some(traveller), None);
        }
        let is_there = url.contains('#') && self.watcher.journal.read(|state| state.url == url);
        self.command("/url", json!({ "url": url })).await?;
        if is_there {
            self.watcher.journal.record(Event::Rerouted { url: url.to_owned() });
            return Ok(Navigation::Committed);
        }
        self.guarded(|| async { outcome.await.map_err(|_| Error::Navigated) }).await
    }

    async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        self.fit(viewport).await
    }

    async fn evaluate(&self, frame: &FrameId, expression: &str) -> Result<Option<String>> {
        self.refit().await?;
        let text = self.text_from(self.name_of(frame), World::Isolated, expression).await?;
        self.await_popup().await.map(|()| text)
    }

    async fn content_frame(&self, frame: &FrameId, expression: &str) -> Result<Option<FrameId>> {
        self.frame_inside(self.name_of(frame), expression).await
    }

    async fn screenshot(&self, area: Option<Rect>) -> Result<Vec<u8>> {
        self.refit().await?;
        let viewport = locked(&self.viewport).unwrap_or(Viewport::DESKTOP);
        let Rect { x, y, width, height } = area.unwrap_or(viewport.rect());
        let [x, y, width, height] = [x, y, width, height].map(|length| length.round() as i64);
        let system = if area.is_some() { "Page" } else { "Viewport" };
        let params = json!({ "x": x, "y": y, "width": width, "height": height, "coordinateSystem": system });
        let reply = self.call("Page.snapshotRect", params).await?;
        let encoded = reply["dataURL"].as_str().and_then(|url| url.strip_prefix("data:image/png;base64,"));
        let png = encoded.and_then(|encoded| base64::engine::general_purpose::STANDARD.decode(encoded).ok());
        png.filter(|png| !png.is_empty())
            .ok_or_else(|| Error::Protocol("the screenshot came back empty".into()))
    }

    async fn loaded_text(&self, frame: &FrameId, url: &str) -> Result<Option<String>> {
        let frame = match self.name_of(frame) {
            TOP => locked(&self.watcher.known).top_frame.clone(),
            inner => inner.to_owned(),
        };
        let reply = self.call("Page.getResourceContent", json!({ "frameId": frame, "url": url })).await;
        let bytes = unless_refused(reply)?.map(|reply| bytes_of(&reply, "content"));
        Ok(bytes.filter(|bytes| !bytes.is_empty()).map(|bytes| decode(&bytes).into_owned()))
    }

    async fn fetch(&self, _frame: &FrameId, url: &str) -> Result<Option<Fetched>> {
        Ok(http::fetch(self.watcher.setup.proxy, &self.cookies_in_reach().await?, url).await)
    }
}
