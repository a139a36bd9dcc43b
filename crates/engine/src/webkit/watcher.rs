//! Follows what happens in one window, and writes it to the journal.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use pageglass_model::text::shorten;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::history::History;
use super::inspector::{Inspector, Listener};
use super::tab::Setup;
use super::{console, interception, network, observing, text_of};
use crate::engine::{Navigation, World};
use crate::journal::{Event, Incident, Journal};
use crate::{Error, locked};

const SIGNALS: &str = include_str!("../../js/signals.js");
/// Stands for the top frame, whose id can change with its process.
pub const TOP: &str = "top";

pub struct Watcher {
    pub inspector: Arc<Inspector>,
    pub journal: Journal,
    /// WebDriver's name for it.
    pub window: String,
    pub setup: Setup,
    pub known: Mutex<Known>,
}

#[derive(Default)]
pub struct Known {
    pub top_frame: String,
    pub frames: HashMap<String, Contexts>,
    /// The frame inside each node that the inspector has described.
    pub inner_frames: HashMap<i64, String>,
    pub history: History,
    /// Hears how the navigation that we asked for goes.
    pub traveller: Option<oneshot::Sender<Navigation>>,
    pub sought: Option<Sought>,
    pub console: console::Memory,
    /// How many dialogs have closed.
    pub dialogs: u64,
    /// What the page has signalled, and the tab has yet to act on.
    pub was_resized: bool,
    pub expects_popup: bool,
}

/// Those of a frame's present document.
#[derive(Default, Clone, Copy)]
pub struct Contexts {
    pub page: Option<i64>,
    pub isolated: Option<i64>,
    /// The newest that WebKit made for itself.
    pub internal: Option<i64>,
}

/// The request for the next top document.
#[derive(Default)]
pub struct Sought {
    pub id: String,
    url: String,
    has_content: bool,
    file_name: Option<String>,
    has_failed: bool,
}

impl Listener for Watcher {
    fn preparations(&self) -> Vec<(&'static str, Value)> {
        let domains = ["Page.enable", "Runtime.enable", "Network.enable", "Console.enable", "Worker.enable"];
        let mut calls: Vec<_> = domains.map(|method| (method, json!({}))).into();
        calls.push(("Page.setBootstrapScript", json!({ "source": self.bootstrap() })));
        let conditions = locked(&self.setup.conditions);
        calls.extend(observing::emulation_calls(&conditions.emulation));
        calls.extend(interception::calls(&conditions.interception));
        calls
    }

    fn event(self: Arc<Self>, target: &str, method: &str, params: &Value) {
        let frame = self.name_of(&params["frameId"]);
        let is_handing_over = self.inspector.is_handing_over(target);
        match method {
            "Page.frameStoppedLoading" if is_handing_over => {}
            "Runtime.executionContextCreated" if target != self.inspector.target() => {}
            "Runtime.executionContextCreated" => self.note_context(&params["context"]),
            "Page.frameNavigated" => self.note_document(&params["frame"]),
            "Page.frameDetached" => self.forget_document(&frame),
            "Page.frameScheduledNavigation" if frame == TOP && params["delay"] == 0 => {
                self.journal.record(Event::NavigationRequested)
            }
            "Page.frameClearedScheduledNavigation" if frame == TOP => {
                self.journal.record(Event::NavigationRefused)
            }
            "Page.frameStartedLoading" if frame == TOP => self.journal.record(Event::NavigationStarted),
            "Page.frameStoppedLoading" if frame == TOP => self.journal.record(Event::LoadingStopped),
            "DOM.setChildNodes" => note_inner_frames(&params["nodes"], &mut locked(&self.known).inner_frames),
            "Console.messageAdded" | "Console.messageRepeatCountUpdated" => self.hear_console("", params),
            "Worker.workerCreated" => {
                let (worker, enable) = (&params["workerId"], json!({ "id": 1, "method": "Console.enable" }));
                let message = json!({ "workerId": worker, "message": enable.to_string() });
                self.inspector.send_to(target, "Worker.sendMessageToWorker", message);
                self.inspector.send_to(target, "Worker.initialized", json!({ "workerId": worker }));
            }
            "Worker.dispatchMessageFromWorker" => self.hear_worker(params),
            "Network.requestIntercepted" => self.answer_held_request(target, params),
            _ if method.starts_with("Network.") => {
                let id = network::id_of(target, params);
                let events =
                    network::translate(&id, method, params, frame == TOP, self.journal.keeps_traffic());
                events.into_iter().for_each(|event| self.journal.record(event));
                self.note_cookie_places(params);
                if !is_handing_over {
                    self.follow_top_request(id, method, params, frame == TOP);
                }
            }
            _ => {}
        }
    }

    fn ended(&self) {
        let is_first = self.window == self.setup.browser.driver.first_window;
        // Only a window that a script opened can close itself.
        self.journal.record(Event::Died(if is_first { Error::Crashed } else { Error::Closed }));
    }
}

impl Watcher {
    /// A frame's first window can get it twice.
    fn bootstrap(&self) -> String {
        let own = self.setup.preload.iter().filter(|(world, _)| *world == World::Page);
        let scripts: Vec<&str> = [SIGNALS].into_iter().chain(own.map(|(_, source)| *source)).collect();
        format!(
            "if (dispatchEvent(new Event('pageglass:begun', {{ cancelable: true }}))) {{
addEventListener('pageglass:begun', (event) => event.preventDefault());\n{}\n}}",
            scripts.join("\n")
        )
    }

    fn name_of(&self, frame: &Value) -> String {
        if *frame == *locked(&self.known).top_frame { TOP.to_owned() } else { text_of(frame) }
    }

    fn note_context(&self, context: &Value) {
        let (frame, id) = (self.name_of(&context["frameId"]), context["id"].as_i64());
        let mut known = locked(&self.known);
        let contexts = known.frames.entry(frame).or_default();
        match context["type"].as_str() {
            Some("normal") if contexts.page != id => *contexts = Contexts { page: id, ..Contexts::default() },
            Some("internal") => contexts.internal = id,
            _ => {}
        }
    }

    fn forget_document(&self, frame: &str) {
        locked(&self.known).frames.remove(frame);
        self.inspector.fail_calls_in(frame);
    }

    fn note_document(&self, frame: &Value) {
        let url = text_of(&frame["url"]);
        self.note_visit(&url);
        if frame.get("parentId").is_some() {
            self.forget_document(&text_of(&frame["id"]));
            return self.journal.record(Event::FrameMoved);
        }
        let mut known = locked(&self.known);
        known.top_frame = text_of(&frame["id"]);
        known.frames.clear();
        // The browser's error page has no address, so it goes by the one that failed.
        let failed = known.sought.take().filter(|sought| sought.has_failed && url == "about:blank");
        let url = failed.map_or(url, |sought| sought.url);
        known.history.commit(&url);
        self.journal.record(Event::Committed { url });
        known.end_travel(Navigation::Committed);
        drop(known);
        self.inspector.fail_calls_in(TOP);
    }

    fn follow_top_request(&self, id: String, method: &str, params: &Value, is_in_top: bool) {
        let mut known = locked(&self.known);
        if method == "Network.requestWillBeSent" && is_in_top && params["type"] == "Document" {
            let url = text_of(&params["request"]["url"]);
            if url.starts_with("http") {
                known.sought = Some(Sought { id, url, ..Sought::default() });
            }
            return;
        }
        let Some(sought) = known.sought.as_mut().filter(|sought| sought.id == id) else { return };
        match method {
            "Network.responseReceived" => {
                sought.has_content = matches!(params["response"]["status"].as_u64(), Some(200..=203 | 206));
                sought.file_name = network::file_name(&params["response"]);
            }
            "Network.loadingFailed" if params["canceled"] != true => {
                sought.has_failed = true;
                known.end_travel(Navigation::Failed(text_of(&params["errorText"])));
            }
            "Network.loadingFailed" if sought.has_content && params["errorText"] == network::NOT_SHOWN => {
                let name = shorten(sought.file_name.as_deref().unwrap_or("download"), 200);
                self.journal.record(Event::Incident(Incident::Download(name)));
                known.end_travel(Navigation::Download);
            }
            "Network.loadingFailed" => known.end_travel(Navigation::Failed("ABORTED".into())),
            _ => {}
        }
    }
}

impl Known {
    pub fn end_travel(&mut self, outcome: Navigation) {
        let _ = self.traveller.take().map(|traveller| traveller.send(outcome));
    }
}

pub fn note_inner_frames(nodes: &Value, inner_frames: &mut HashMap<i64, String>) {
    for node in nodes.as_array().into_iter().flatten() {
        let inner = node["contentDocument"]["frameId"].as_str().map(str::to_owned);
        inner_frames.extend(node["nodeId"].as_i64().zip(inner));
        note_inner_frames(&node["children"], inner_frames);
    }
}
