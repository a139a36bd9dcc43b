//! Runs scripts, ours in an isolated world and the user's in the page's.

use pageglass_model::artifact::Exception;
use serde_json::{Value, json};

use super::inspector::MAX_PIECE_BYTES;
use super::tab::WebkitTab;
use super::text_of;
use super::watcher::{Contexts, TOP, note_inner_frames};
use crate::cdp::remote::thrown_text;
use crate::engine::{FrameId, World};
use crate::{Error, Result, locked};

/// The inspector cannot make an isolated world, but WebKit makes one for the controls of each media element that shows
/// captions. This element is in no tree, and its world lasts for as long as the inspector holds on to it.
const WORLD_KEEPER: &str = "{
    const audio = document.createElementNS('http://www.w3.org/1999/xhtml', 'audio');
    audio.addTextTrack('captions').mode = 'showing';
    audio
}";
/// A scrollbar would fade in and out of screenshots, and a styled one take room. The page may drop the sheet, so it is put back.
pub const HIDE_SCROLLBARS: &str = "{
    const sheet = (globalThis.pageglassScrollbars ??= new CSSStyleSheet());
    if (sheet.cssRules.length === 0) sheet.replaceSync('* { scrollbar-width: none !important }');
    if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
}";
const PLAIN_VALUE: &str = include_str!("../../js/plain-value.js");

/// One of the files that hold a single function.
pub fn function_in(file: &str) -> &str {
    file.trim_end().trim_end_matches(';')
}

impl WebkitTab {
    pub(super) fn name_of<'a>(&self, frame: &'a FrameId) -> &'a str {
        if frame.0 == self.watcher.window { TOP } else { &frame.0 }
    }

    fn contexts(&self, frame: &str) -> Contexts {
        locked(&self.watcher.known).frames.get(frame).copied().unwrap_or_default()
    }

    async fn call_in(&self, frame: &str, method: &str, params: Value) -> Result<Value> {
        self.guarded(|| self.watcher.inspector.call(Some(frame), method, params)).await.map_err(|error| {
            match error {
                Error::Protocol(text) if text.contains("injected script") => Error::Navigated,
                other => other,
            }
        })
    }

    /// The top frame's needs no id.
    fn page_context(&self, frame: &str) -> Result<Option<i64>> {
        match self.contexts(frame).page {
            _ if frame == TOP => Ok(None),
            None => Err(Error::Script("WebKit runs no script in this frame".into())),
            context => Ok(context),
        }
    }

    async fn isolated_context(&self, frame: &str) -> Result<i64> {
        let _alone = self.making_world.lock().await;
        if let Some(context) = self.contexts(frame).isolated {
            return Ok(context);
        }
        let keeper = json!({ "expression": WORLD_KEEPER, "contextId": self.page_context(frame)?,
            "objectGroup": "pageglass-world", "doNotPauseOnExceptionsAndMuteConsole": true });
        let earlier = self.contexts(frame).internal;
        self.call_in(frame, "Runtime.evaluate", keeper).await?;
        let context = {
            let mut known = locked(&self.watcher.known);
            let contexts = known.frames.get_mut(frame).ok_or(Error::Navigated)?;
            contexts.isolated = contexts.internal.filter(|made| Some(*made) != earlier);
            contexts
                .isolated
                .ok_or_else(|| Error::Script("WebKit gave no isolated world for this document".into()))?
        };
        let preload = self.watcher.setup.preload.iter().filter(|(world, _)| *world == World::Isolated);
        for script in preload.map(|(_, source)| *source).chain([HIDE_SCROLLBARS]) {
            self.watcher
                .inspector
                .send("Runtime.evaluate", json!({ "expression": script, "contextId": context }));
        }
        Ok(context)
    }

    /// One that is too long for a message is sent in pieces, and joined in the page.
    async fn run_source(&self, frame: &str, mut source: &str, mut params: Value) -> Result<Value> {
        if source.len() <= MAX_PIECE_BYTES {
            params["expression"] = source.into();
            return self.call_in(frame, "Runtime.evaluate", params).await;
        }
        params["expression"] = "({ source: '' })".into();
        let holder = self.call_in(frame, "Runtime.evaluate", params).await?["result"]["objectId"].take();
        while !source.is_empty() {
            let (piece, rest) = source.split_at(source.floor_char_boundary(MAX_PIECE_BYTES));
            let adding = json!({ "objectId": holder, "arguments": [{ "value": piece }],
                "functionDeclaration": "function (piece) { this.source += piece }" });
            self.watcher.inspector.send("Runtime.callFunctionOn", adding);
            source = rest;
        }
        let running = json!({ "objectId": holder, "functionDeclaration": "function () { return (0, eval)(this.source) }" });
        self.call_in(frame, "Runtime.callFunctionOn", running).await
    }

    /// The protocol's description of the expression's awaited value. The objects in it last as long as `held`.
    async fn remote_value(
        &self,
        frame: &str,
        world: World,
        expression: &str,
        held: &Held<'_>,
    ) -> Result<Value> {
        let context = match world {
            World::Isolated => Some(self.isolated_context(frame).await?),
            World::Page => self.page_context(frame)?,
        };
        // Without a gesture, a frame of another origin cannot take the focus.
        let is_gesture = frame != TOP && self.watcher.setup.driving.is_some();
        let params =
            json!({ "contextId": context, "objectGroup": held.group, "emulateUserGesture": is_gesture });
        let mut reply = self.run_source(frame, expression, params).await?;
        if reply["result"]["className"] == "Promise" && reply["wasThrown"] != true {
            let promise = json!({ "promiseObjectId": reply["result"]["objectId"] });
            reply = self.call_in(frame, "Runtime.awaitPromise", promise).await?;
        }
        match reply["wasThrown"] == true {
            true => Err(Error::Script(thrown_text(&reply["result"]))),
            false => Ok(reply["result"].take()),
        }
    }

    pub(super) async fn text_from(
        &self,
        frame: &str,
        world: World,
        expression: &str,
    ) -> Result<Option<String>> {
        Ok(match self.remote_value(frame, world, expression, &Held::by(self)).await?["value"].take() {
            Value::String(text) => Some(text),
            _ => None,
        })
    }

    pub(super) async fn frame_inside(&self, frame: &str, expression: &str) -> Result<Option<FrameId>> {
        let held = Held::by(self);
        // A frame that has no script of its own gets its context when its window is first asked for.
        let touching = format!("((owner) => (owner.contentWindow, owner))({expression})");
        let owner = self.remote_value(frame, World::Isolated, &touching, &held).await?;
        let _alone = self.describing.lock().await;
        locked(&self.watcher.known).inner_frames.clear();
        let top = self.call("DOM.getDocument", json!({})).await?;
        note_inner_frames(&top["root"]["children"], &mut locked(&self.watcher.known).inner_frames);
        let node = self.call_in(frame, "DOM.requestNode", json!({ "objectId": owner["objectId"] })).await?;
        let inner =
            node["nodeId"].as_i64().and_then(|id| locked(&self.watcher.known).inner_frames.remove(&id));
        Ok(inner.map(FrameId))
    }

    pub(super) async fn run_as_console(&self, frame: &str, script: &str) -> Result<Result<Value, Exception>> {
        let (held, context) = (Held::by(self), self.page_context(frame)?);
        let params = json!({ "contextId": context, "objectGroup": held.group, "emulateUserGesture": true });
        let script = self.with_await_allowed(script).await?;
        let mut reply = self.run_source(frame, &script, params.clone()).await?;
        // Nothing has run yet. In a block, a `let` can be repeated.
        if reply["wasThrown"] == true
            && text_of(&reply["result"]["description"]).contains("duplicate variable")
        {
            reply = self.run_source(frame, &format!("{{{script}\n}}"), params).await?;
        }
        if let Some(object) = reply["result"].get("objectId").filter(|_| reply["wasThrown"] != true) {
            let plain = json!({ "objectId": object, "arguments": [{ "objectId": object }],
                "functionDeclaration": function_in(PLAIN_VALUE), "awaitPromise": true, "returnByValue": true });
            reply = self.call_in(frame, "Runtime.callFunctionOn", plain).await?;
        }
        let result = &reply["result"];
        Ok(match &result["value"] {
            _ if reply["wasThrown"] == true => {
                Err(Exception { message: thrown_text(result), stack: Vec::new(), in_promise: false })
            }
            // NaN and its like have only a description.
            Value::Null if result["type"] == "number" || result["type"] == "bigint" => {
                Ok(result["description"].clone())
            }
            value => Ok(value.clone()),
        })
    }

    /// A script that awaits becomes a function, which returns its last statement if that is an expression.
    async fn with_await_allowed(&self, script: &str) -> Result<String> {
        const MOST_TRIES: usize = 40;
        let parses = async |source: &str| {
            Ok::<_, Error>(self.call("Runtime.parse", json!({ "source": source })).await?["result"] == "none")
        };
        if !script.contains("await") || (!script.contains("await (") && parses(script).await?) {
            return Ok(script.to_owned());
        }
        let body = script.trim_end().trim_end_matches(';');
        let breaks = body.rmatch_indices([';', '\n', '}']).map(|(index, _)| index + 1).take(MOST_TRIES);
        for (head, last) in [0].into_iter().chain(breaks).map(|index| body.split_at(index)) {
            let function = format!("(async () => {{{head}\n;return ({last}\n)}})()");
            if parses(&function).await? {
                return Ok(function);
            }
        }
        Ok(format!("(async () => {{{script}\n}})()"))
    }
}

/// The objects of one evaluation, which the inspector keeps alive until this is dropped.
struct Held<'a> {
    tab: &'a WebkitTab,
    group: String,
}

impl<'a> Held<'a> {
    fn by(tab: &'a WebkitTab) -> Self {
        Self {
            tab,
            group: format!(
                "pageglass-{}",
                tab.evaluations.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
            ),
        }
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.tab.watcher.inspector.send("Runtime.releaseObjectGroup", json!({ "objectGroup": self.group }));
    }
}
