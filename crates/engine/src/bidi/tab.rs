//! The engine's primitives for one tab, which has a window to itself: a tab behind another is not painted.

use std::sync::Arc;

use async_trait::async_trait;
use base64::Engine as _;
use pageglass_model::text::decode;
use pageglass_model::{EngineName, Rect, Viewport};
use serde_json::{Value, json};

use super::ask;
use super::context::{Context, SANDBOX};
use super::values::bytes_of;
use super::window::Window;
use crate::engine::{Fetched, FrameId, Navigation, Storage, Tab, text_of};
use crate::journal::Journal;
use crate::{Error, Result, http, locked};

pub struct BidiTab {
    pub(super) window: Arc<Window>,
}

impl Drop for BidiTab {
    fn drop(&mut self) {
        let Window { context, top, known, .. } = &*self.window;
        if let Some(intercept) = locked(known).intercept.take() {
            context.connection.send(None, "network.removeIntercept", intercept);
        }
        // The last one closes with its context.
        if Arc::strong_count(context) > 1 {
            context.connection.send(None, "browsingContext.close", json!({ "context": top.0 }));
        }
    }
}

/// Whether a refusal says that the frame, or its document, is gone.
fn is_about_departure(refusal: &str) -> bool {
    ["no such frame", "no such handle", "no such node", "destroyed", "discarded"]
        .iter()
        .any(|words| refusal.contains(words))
}

impl BidiTab {
    pub async fn open(context: Arc<Context>, journal: Journal) -> Result<Self> {
        let blank = json!({ "type": "tab", "userContext": context.id });
        let created = ask(&context.connection, "browsingContext.create", blank).await?;
        let tab = Self::around(context, text_of(&created["context"]), journal);
        tab.window.impose_interception().await?;
        Ok(tab)
    }

    pub fn around(context: Arc<Context>, top: String, journal: Journal) -> Self {
        let window = Arc::new(Window {
            context: context.clone(),
            top: FrameId(top.clone()),
            journal,
            known: Default::default(),
            departures: Default::default(),
        });
        context.session.router.add(top, &window);
        let mut windows = locked(&context.windows);
        windows.retain(|window| window.strong_count() > 0);
        windows.push(Arc::downgrade(&window));
        Self { window }
    }

    pub(super) fn call(
        &self,
        method: &str,
        mut params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        self.window.journal.attend(&mut || self.window.context.connection.call(None, method, params.take()))
    }

    pub(super) fn call_top(
        &self,
        method: &str,
        mut params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        params["context"] = self.window.top.0.clone().into();
        self.call(method, params)
    }

    /// A call that ends, if it has no answer by then, when the frame loses its document.
    pub(super) async fn call_in(&self, frame: &FrameId, method: &str, params: Value) -> Result<Value> {
        let documents = || locked(&self.window.known).documents.get(&frame.0).copied();
        let before = documents();
        let departure = async {
            loop {
                let rung = self.window.departures.notified();
                if documents() != before {
                    break;
                }
                rung.await;
            }
        };
        tokio::select! {
            biased;
            reply = self.call(method, params) => reply.map_err(|error| match error {
                Error::Protocol(refusal) if is_about_departure(&refusal) => Error::Navigated,
                other => other,
            }),
            () = departure => Err(Error::Navigated),
        }
    }

    /// The protocol's description of the expression's value.
    pub(super) async fn remote_value(&self, frame: &FrameId, expression: &str) -> Result<Value> {
        let params = json!({ "expression": expression, "target": { "context": frame.0, "sandbox": SANDBOX },
            "awaitPromise": true, "serializationOptions": { "maxObjectDepth": 0 } });
        let mut reply = self.call_in(frame, "script.evaluate", params).await?;
        match reply.get("exceptionDetails") {
            Some(details) => {
                let place = text_of(&details["stackTrace"]["callFrames"][0]["functionName"]);
                Err(Error::Script(format!("{} at {place}", text_of(&details["text"]))))
            }
            None => Ok(reply["result"].take()),
        }
    }

    /// None if the browser has not kept it.
    pub(super) async fn body(&self, request: &str, kind: &str) -> Result<Option<Vec<u8>>> {
        let asked = self.call("network.getData", json!({ "dataType": kind, "request": request }));
        match tokio::time::timeout(http::BODY_DEADLINE, asked).await {
            Ok(Err(Error::Protocol(_))) | Err(_) => Ok(None),
            Ok(reply) => Ok(Some(bytes_of(&reply?["bytes"]))),
        }
    }

    pub(super) fn decode(reply: &Value, what: &str) -> Result<Vec<u8>> {
        let bytes =
            base64::engine::general_purpose::STANDARD.decode(reply["data"].as_str().unwrap_or_default());
        let bytes = bytes.ok().filter(|bytes| !bytes.is_empty());
        bytes.ok_or_else(|| Error::Protocol(format!("the {what} came back empty")))
    }
}

#[async_trait]
impl Tab for BidiTab {
    fn engine(&self) -> EngineName {
        EngineName::Firefox
    }

    fn top_frame(&self) -> FrameId {
        self.window.top.clone()
    }

    async fn navigate(&self, url: &str) -> Result<Navigation> {
        locked(&self.window.known).download = None;
        let reply = self.call_top("browsingContext.navigate", json!({ "url": url, "wait": "none" })).await;
        Ok(match reply {
            _ if locked(&self.window.known).download.is_some() => Navigation::Download,
            Err(Error::Protocol(refusal)) => {
                Navigation::Failed(refusal.rsplit(": ").next().unwrap_or_default().to_owned())
            }
            reply => reply.map(|_| Navigation::Committed)?,
        })
    }

    async fn set_viewport(&self, viewport: Viewport) -> Result<()> {
        self.call_top("browsingContext.setViewport", json!({ "viewport": viewport })).await.map(drop)
    }

    async fn evaluate(&self, frame: &FrameId, expression: &str) -> Result<Option<String>> {
        let mut value = self.remote_value(frame, expression).await?;
        Ok(match value["value"].take() {
            Value::String(text) if value["type"] == "string" => Some(text),
            _ => None,
        })
    }

    async fn content_frame(&self, frame: &FrameId, expression: &str) -> Result<Option<FrameId>> {
        let window = self.remote_value(frame, &format!("({expression})?.contentWindow")).await?;
        Ok(window["value"]["context"].as_str().map(|id| FrameId(id.to_owned())))
    }

    async fn screenshot(&self, area: Option<Rect>) -> Result<Vec<u8>> {
        let params = area.map_or(json!({}), |Rect { x, y, width, height }| {
            json!({ "origin": "document", "clip": { "type": "box", "x": x, "y": y, "width": width, "height": height } })
        });
        Self::decode(&self.call_top("browsingContext.captureScreenshot", params).await?, "screenshot")
    }

    async fn loaded_text(&self, frame: &FrameId, url: &str) -> Result<Option<String>> {
        let request =
            locked(&self.window.known).texts.get(url.split('#').next().unwrap_or_default()).cloned();
        let Some(request) = request else { return Ok(None) };
        // One that came from the cache has no body of its own.
        match self.body(&request, "response").await?.filter(|body| !body.is_empty()) {
            Some(body) => Ok(Some(decode(&body).into_owned())),
            None => Ok(self.fetch(frame, url).await?.and_then(|fetched| fetched.text)),
        }
    }

    async fn fetch(&self, _frame: &FrameId, url: &str) -> Result<Option<Fetched>> {
        Ok(http::fetch(self.window.context.proxy, &self.stored_cookies().await?, url).await)
    }
}
