//! Input, history and the user's scripts.

use std::path::PathBuf;

use async_trait::async_trait;
use base64::Engine as _;
use futures_util::future::try_join_all;
use pageglass_model::artifact::Exception;
use serde_json::{Value, json};

use super::remote::{stack_in, thrown_text};
use super::tab::CdpTab;
use super::text_of;
use crate::engine::{Button, FrameId, KeyStroke, Modifiers, Opened, Paper, Pointer, Steering};
use crate::journal::{Event, Journal};
use crate::scripts::plain_value;
use crate::{Error, Result, locked};

const SCRIPT_OBJECTS: &str = "pageglass-eval";

fn bits_of(Modifiers { alt, control, meta, shift }: Modifiers) -> u8 {
    u8::from(alt) | u8::from(control) << 1 | u8::from(meta) << 2 | u8::from(shift) << 3
}

fn mouse_event(event: Pointer, (x, y): (f64, f64), held: Modifiers) -> Value {
    let named = |button| match button {
        Button::Left => ("left", 1),
        Button::Right => ("right", 2),
        Button::Middle => ("middle", 4),
    };
    let (kind, (button, buttons), count) = match event {
        Pointer::Wheel(right, down) => {
            return json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": right, "deltaY": down });
        }
        Pointer::Move => ("mouseMoved", ("none", 0), 0),
        Pointer::Drag => ("mouseMoved", named(Button::Left), 0),
        Pointer::Down(button, count) => ("mousePressed", named(button), count),
        Pointer::Up(button, count) => ("mouseReleased", (named(button).0, 0), count),
    };
    json!({ "type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": count,
        "force": if buttons == 0 { 0.0 } else { 0.5 }, "modifiers": bits_of(held) })
}

fn key_event(KeyStroke { key, is_down, held }: &KeyStroke) -> Value {
    let text = key.text.as_ref().filter(|_| *is_down);
    let kind = match (is_down, text) {
        (false, _) => "keyUp",
        (true, None) => "rawKeyDown",
        (true, Some(_)) => "keyDown",
    };
    json!({ "type": kind, "key": key.key, "code": key.code, "windowsVirtualKeyCode": key.legacy_code,
        "text": text.cloned().unwrap_or_default(), "modifiers": bits_of(*held) })
}

fn thrown_by(reply: &Value) -> Option<Exception> {
    let thrown = &reply.get("exceptionDetails")?["exception"];
    Some(Exception { message: thrown_text(thrown), stack: stack_in(thrown), in_promise: false })
}

#[async_trait]
impl Steering for CdpTab {
    async fn point(&self, events: &[(Pointer, (f64, f64))], held: Modifiers) -> Result<()> {
        // Alone, a move waits for the next frame. A press behind it takes it along at once.
        let sent = events
            .iter()
            .map(|&(event, at)| self.call_top("Input.dispatchMouseEvent", mouse_event(event, at, held)));
        self.with_frames(try_join_all(sent.collect::<Vec<_>>())).await.map(drop)
    }

    async fn strike(&self, strokes: &[KeyStroke]) -> Result<()> {
        for stroke in strokes {
            self.call_top("Input.dispatchKeyEvent", key_event(stroke)).await?;
        }
        Ok(())
    }

    async fn insert_text(&self, text: &str) -> Result<()> {
        self.call_top("Input.insertText", json!({ "text": text })).await.map(drop)
    }

    async fn set_files(&self, frame: &FrameId, expression: &str, files: &[PathBuf]) -> Result<()> {
        let input =
            json!({ "objectId": self.remote_value(frame, expression).await?["objectId"], "files": files });
        self.call(&self.sessions.session_of(frame), "DOM.setFileInputFiles", input).await.map(drop)
    }

    async fn catch_file_chooser(&self, frame: &FrameId, is_on: bool) -> Result<()> {
        let session = self.sessions.session_of(frame);
        self.call(&session, "Page.setInterceptFileChooserDialog", json!({ "enabled": is_on })).await.map(drop)
    }

    async fn answer_file_chooser(&self, files: &[PathBuf]) -> Result<()> {
        let chooser = locked(&self.sessions.known).file_chooser.take();
        let (session, node) = chooser.ok_or_else(|| Error::Protocol("no file chooser is open".into()))?;
        self.call(&session, "DOM.setFileInputFiles", json!({ "backendNodeId": node, "files": files }))
            .await
            .map(drop)
    }

    async fn run_script(&self, frame: &FrameId, script: &str) -> Result<Result<Value, Exception>> {
        let session = self.sessions.session_of(frame);
        // As in a console: `await` needs no function, and a `let` can be repeated.
        let mut params = json!({ "expression": script, "replMode": true, "userGesture": true, "objectGroup": SCRIPT_OBJECTS });
        if *frame != self.sessions.top_frame {
            let context = locked(&self.sessions.known).page_contexts.get(frame).copied();
            params["contextId"] = context.ok_or(Error::Navigated)?.into();
        }
        let mut reply = self.call(&session, "Runtime.evaluate", params).await?;
        if let (Some(object), None) = (reply["result"].get("objectId"), reply.get("exceptionDetails")) {
            let plain = json!({ "objectId": object, "arguments": [{ "objectId": object }],
                "functionDeclaration": plain_value(),
                "awaitPromise": true, "returnByValue": true });
            reply = self.call(&session, "Runtime.callFunctionOn", plain).await?;
        }
        let objects = json!({ "objectGroup": SCRIPT_OBJECTS });
        self.sessions.connection.send(Some(&session), "Runtime.releaseObjectGroup", objects);
        let result = &reply["result"];
        let value = result.get("value").or(result.get("unserializableValue")).cloned().unwrap_or_default();
        Ok(thrown_by(&reply).map_or(Ok(value), Err))
    }

    async fn history(&self) -> Result<(Vec<(String, String)>, usize)> {
        let history = self.call_top("Page.getNavigationHistory", json!({})).await?;
        let entries = history["entries"].as_array().into_iter().flatten();
        let entries = entries.map(|entry| (text_of(&entry["url"]), text_of(&entry["title"]))).collect();
        Ok((entries, history["currentIndex"].as_u64().unwrap_or_default() as usize))
    }

    async fn go_to_entry(&self, index: usize) -> Result<()> {
        let history = self.call_top("Page.getNavigationHistory", json!({})).await?;
        let entry = json!({ "entryId": history["entries"][index]["id"] });
        self.call_top("Page.navigateToHistoryEntry", entry).await.map(drop)
    }

    async fn reload(&self, skips_cache: bool) -> Result<()> {
        self.call_top("Page.reload", json!({ "ignoreCache": skips_cache })).await.map(drop)
    }

    async fn answer_dialog(&self, accept: bool, reply: Option<&str>) -> Result<()> {
        let session = locked(&self.sessions.known).dialog_session.take();
        // First, or this very call would give way to the dialog.
        self.sessions.journal.record(Event::DialogClosed);
        let answer = json!({ "accept": accept, "promptText": reply.unwrap_or_default() });
        let session = session.as_ref().unwrap_or(&self.sessions.top_session);
        self.call(session, "Page.handleJavaScriptDialog", answer).await.map(drop)
    }

    async fn open_beside(&self) -> Result<Opened> {
        let journal = Journal::driven();
        Ok(Opened {
            tab: Box::new(Self::open(self.sessions.setup.clone(), journal.clone(), false).await?),
            journal,
        })
    }

    async fn bring_to_front(&self) -> Result<()> {
        self.call_top("Page.bringToFront", json!({})).await.map(drop)
    }

    async fn print(
        &self,
        Paper { inches: (width, height), is_landscape, has_backgrounds }: Paper,
    ) -> Result<Vec<u8>> {
        let options = json!({ "paperWidth": width, "paperHeight": height, "landscape": is_landscape,
            "printBackground": has_backgrounds, "preferCSSPageSize": true });
        let printed = self.call_top("Page.printToPDF", options).await?;
        let pdf =
            base64::engine::general_purpose::STANDARD.decode(printed["data"].as_str().unwrap_or_default());
        pdf.ok()
            .filter(|pdf| !pdf.is_empty())
            .ok_or_else(|| Error::Protocol("the PDF came back empty".into()))
    }

    fn interrupt(&self) {
        self.sessions.connection.send(Some(&self.sessions.top_session), "Page.stopLoading", json!({}));
        for session in self.sessions.of_documents() {
            self.sessions.connection.send(Some(&session), "Runtime.terminateExecution", json!({}));
        }
    }
}
