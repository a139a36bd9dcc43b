//! Input, history and the user's scripts.

use std::path::PathBuf;

use async_trait::async_trait;
use pageglass_model::artifact::Exception;
use serde_json::{Value, json};

use super::tab::BidiTab;
use super::values::json_of;
use crate::engine::stacks::stack_of;
use crate::engine::{FrameId, KeyStroke, Modifiers, Opened, Paper, Pointer, Steering, Tab, actions, text_of};
use crate::journal::{Event, Journal};
use crate::scripts::{console_wordings, plain_value};
use crate::{Error, Result, locked};

const CM_PER_INCH: f64 = 2.54;
const MAX_FRAME_DEPTH: usize = 10;
const FOCUSED: &str = "((inmost) => inmost(document.activeElement, inmost))\
    ((element, inmost) => element?.shadowRoot?.activeElement ? inmost(element.shadowRoot.activeElement, inmost) : element)";

fn thrown_by(reply: &Value) -> Option<Exception> {
    let details = reply.get("exceptionDetails")?;
    Some(Exception {
        message: text_of(&details["text"]),
        stack: stack_of(&details["stackTrace"]),
        in_promise: false,
    })
}

impl BidiTab {
    async fn perform(&self, actions: Value) -> Result<()> {
        match self.call_top("input.performActions", json!({ "actions": actions })).await {
            // The page went away in answer to them.
            Err(Error::Protocol(refusal)) if refusal.contains("no such frame") => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    /// Tries each wording of the script until one is no syntax error, which runs nothing.
    async fn run_as_console(&self, frame: &FrameId, script: &str) -> Result<Value> {
        let mut first = None;
        for expression in console_wordings(script) {
            let params = json!({ "expression": expression, "target": { "context": frame.0 }, "awaitPromise": false,
                "resultOwnership": "root", "userActivation": true, "serializationOptions": { "maxObjectDepth": 0 } });
            let reply = self.call_in(frame, "script.evaluate", params).await?;
            let details = &reply["exceptionDetails"];
            let has_run =
                details["stackTrace"]["callFrames"].as_array().is_some_and(|frames| !frames.is_empty());
            if has_run || !text_of(&details["text"]).starts_with("SyntaxError") {
                return Ok(reply);
            }
            first.get_or_insert(reply);
        }
        Ok(first.unwrap_or_default())
    }
}

#[async_trait]
impl Steering for BidiTab {
    async fn point(&self, events: &[(Pointer, (f64, f64))], held: Modifiers) -> Result<()> {
        self.perform(actions::of_pointer(events, held)).await
    }

    async fn strike(&self, strokes: &[KeyStroke]) -> Result<()> {
        self.perform(actions::of_strokes(strokes)?).await
    }

    async fn insert_text(&self, text: &str) -> Result<()> {
        let mut frame = self.top_frame();
        for _ in 0..MAX_FRAME_DEPTH {
            let Some(inner) = self.content_frame(&frame, FOCUSED).await? else { break };
            frame = inner;
        }
        self.evaluate(&frame, &format!("document.execCommand('insertText', false, {})", json!(text)))
            .await
            .map(drop)
    }

    async fn set_files(&self, frame: &FrameId, expression: &str, files: &[PathBuf]) -> Result<()> {
        let input = json!({ "sharedId": self.remote_value(frame, expression).await?["sharedId"] });
        self.call("input.setFiles", json!({ "context": frame.0, "element": input, "files": files }))
            .await
            .map(drop)
    }

    /// The session has every chooser dismissed, and told of.
    async fn catch_file_chooser(&self, _frame: &FrameId, _is_on: bool) -> Result<()> {
        Ok(())
    }

    async fn answer_file_chooser(&self, files: &[PathBuf]) -> Result<()> {
        let chooser = locked(&self.window.known).file_chooser.take();
        let (frame, input) = chooser.ok_or_else(|| Error::Protocol("no file chooser is open".into()))?;
        let params =
            json!({ "context": frame, "element": { "sharedId": input["sharedId"] }, "files": files });
        self.call("input.setFiles", params).await.map(drop)
    }

    async fn run_script(&self, frame: &FrameId, script: &str) -> Result<Result<Value, Exception>> {
        let mut reply = self.run_as_console(frame, script).await?;
        if let Some(handle) = reply["result"].get("handle").cloned() {
            let target = json!({ "context": frame.0 });
            let plain = json!({ "functionDeclaration": plain_value(), "arguments": [{ "handle": handle }],
                "target": target, "awaitPromise": true });
            reply = self.call_in(frame, "script.callFunction", plain).await?;
            let released = json!({ "handles": [handle], "target": target });
            self.window.context.connection.send(None, "script.disown", released);
        }
        Ok(thrown_by(&reply).map_or_else(|| Ok(json_of(&reply["result"])), Err))
    }

    async fn history(&self) -> Result<(Vec<(String, String)>, usize)> {
        let title = self.evaluate(&self.top_frame(), "document.title").await?.unwrap_or_default();
        let history = &mut locked(&self.window.known).history;
        history.retitle(title);
        Ok(history.list())
    }

    async fn go_to_entry(&self, index: usize) -> Result<()> {
        let delta = locked(&self.window.known).history.seek(index);
        self.call_top("browsingContext.traverseHistory", json!({ "delta": delta })).await.map(drop)
    }

    async fn reload(&self, skips_cache: bool) -> Result<()> {
        // The protocol's own reload cannot skip the cache, and Firefox's `location.reload` can.
        let reload = format!("location.reload({skips_cache})");
        match self.evaluate(&self.top_frame(), &reload).await {
            Err(Error::Navigated) => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    async fn answer_dialog(&self, accept: bool, reply: Option<&str>) -> Result<()> {
        let frame = locked(&self.window.known).dialog_frame.take().unwrap_or(json!(self.window.top.0));
        // First, or this very call would give way to the dialog.
        self.window.journal.record(Event::DialogClosed);
        let answer = json!({ "context": frame, "accept": accept, "userText": reply.unwrap_or_default() });
        self.call("browsingContext.handleUserPrompt", answer).await.map(drop)
    }

    async fn open_beside(&self) -> Result<Opened> {
        let journal = Journal::driven();
        Ok(Opened { tab: Box::new(Self::open(self.window.context.clone(), journal.clone()).await?), journal })
    }

    async fn bring_to_front(&self) -> Result<()> {
        self.call_top("browsingContext.activate", json!({})).await.map(drop)
    }

    async fn print(
        &self,
        Paper { inches: (width, height), is_landscape, has_backgrounds }: Paper,
    ) -> Result<Vec<u8>> {
        let options = json!({ "page": { "width": width * CM_PER_INCH, "height": height * CM_PER_INCH },
            "orientation": if is_landscape { "landscape" } else { "portrait" }, "background": has_backgrounds });
        Self::decode(&self.call_top("browsingContext.print", options).await?, "PDF")
    }

    /// A script that runs cannot be ended.
    fn interrupt(&self) {
        let stop = json!({ "expression": "stop()", "target": { "context": self.window.top.0 }, "awaitPromise": false });
        self.window.context.connection.send(None, "script.evaluate", stop);
    }
}
