//! What is known of one window and its frames, and how its events become the journal's.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use pageglass_model::artifact::Exception;
use pageglass_model::text::shorten;
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::context::Context;
use super::history::History;
use crate::engine::{Driving, FrameId, text_of};
use crate::journal::{Dialog, Event, Incident, Journal};
use crate::transport::parse;
use crate::{Error, locked};

pub struct Window {
    pub context: Arc<Context>,
    pub top: FrameId,
    pub journal: Journal,
    pub known: Mutex<Known>,
    /// Rung when a frame loses its document, whose pending calls then get no reply.
    pub departures: Notify,
}

#[derive(Default)]
pub struct Known {
    /// The id and address of the navigation that is under way.
    pub navigation: Option<(Value, String)>,
    /// The last navigation that turned out to be a download.
    pub download: Option<Value>,
    /// How many documents each frame has had.
    pub documents: HashMap<String, u32>,
    /// By address, the request that brought a document, a sheet or a script.
    pub texts: HashMap<String, String>,
    /// Rejections that a document has told of, and the log has not yet: the id, and what the log's text will hold.
    pub rejections: VecDeque<(String, String, Exception)>,
    /// By request, the status of the redirect whose next hop is to come.
    pub redirects: HashMap<String, u16>,
    pub history: History,
    /// The frame whose dialog waits for an answer.
    pub dialog_frame: Option<Value>,
    /// The frame and the input that last asked for files.
    pub file_chooser: Option<(Value, Value)>,
    pub intercept: Option<Value>,
    /// Requests that we cancelled: for the seal, or else for a rule.
    pub cancelled: HashMap<String, bool>,
    /// It is there to reach an origin's storage, and is handed empty documents.
    pub is_visitor: bool,
}

/// The address of a page that the browser shows in place of one that did not load.
fn is_error_page(url: &str) -> bool {
    ["about:neterror", "about:certerror", "about:blocked", "about:httpsonlyerror"]
        .iter()
        .any(|start| url.starts_with(start))
}

impl Window {
    pub fn hear(&self, method: &str, params: &Value, is_top: bool) {
        match method.split_once('.').unwrap_or_default() {
            ("network", event) => self.hear_of_request(event, params, is_top),
            ("log", _) => self.hear_of_entry(params),
            ("script", _) => self.hear_informant(params, is_top),
            ("input", _) => self.meet_chooser(params),
            (_, "userPromptOpened") => self.meet_dialog(params),
            (_, "userPromptClosed") => self.journal.record(Event::DialogClosed),
            (_, event) => self.hear_of_navigation(event, params, is_top),
        }
    }

    pub fn lose(&self, frame: &str) {
        self.replace_document(frame);
        if frame == self.top.0 {
            self.journal.record(Event::Died(Error::Closed));
        }
    }

    fn replace_document(&self, frame: &str) {
        *locked(&self.known).documents.entry(frame.to_owned()).or_default() += 1;
        self.departures.notify_waiters();
    }

    fn hear_of_navigation(&self, event: &str, params: &Value, is_top: bool) {
        let url = text_of(&params["url"]);
        if event == "navigationCommitted" {
            self.context.note_visit(&url);
            self.replace_document(&text_of(&params["context"]));
        }
        let mut known = locked(&self.known);
        let is_current = known.navigation.as_ref().is_some_and(|(id, _)| *id == params["navigation"]);
        let event = match event {
            "downloadWillBegin" => {
                known.download = Some(params["navigation"].clone());
                let name = shorten(params["suggestedFilename"].as_str().unwrap_or_default(), 200);
                self.journal.record(Event::Incident(Incident::Download(name)));
                Some(Event::LoadingStopped).filter(|_| is_current)
            }
            "navigationCommitted" | "fragmentNavigated" | "historyUpdated" if !is_top => {
                Some(Event::FrameMoved)
            }
            _ if !is_top => None,
            "navigationStarted" => {
                known.navigation = Some((params["navigation"].clone(), url));
                Some(Event::NavigationStarted)
            }
            "navigationCommitted" if url.starts_with("about:tabcrashed") => Some(Event::Died(Error::Crashed)),
            "navigationCommitted" => {
                let sought = known.navigation.as_ref().filter(|_| is_error_page(&url));
                let url = sought.map_or(url, |(_, sought)| sought.clone());
                known.history.commit(&url);
                Some(Event::Committed { url })
            }
            "fragmentNavigated" | "historyUpdated" => Some(Event::Rerouted { url }),
            "domContentLoaded" if is_error_page(&url) => Some(Event::LoadingStopped),
            "load" | "navigationFailed" | "navigationAborted" if is_current => Some(Event::LoadingStopped),
            _ => None,
        };
        event.into_iter().for_each(|event| self.journal.record(event));
    }

    fn hear_informant(&self, params: &Value, is_top: bool) {
        let Ok(told) = parse::<Value>(params["data"]["value"].as_str().unwrap_or_default()) else { return };
        let id = format!("{} {}", params["source"]["realm"], told["id"]);
        match told["kind"].as_str().unwrap_or_default() {
            "rejected" => self.expect_rejection(id, &told),
            "handled" => self.withdraw_rejection(id),
            "moved" => locked(&self.known).history.hear(&told, is_top),
            "titled" if is_top => locked(&self.known).history.retitle(text_of(&told["title"])),
            _ => {}
        }
    }

    fn meet_chooser(&self, params: &Value) {
        locked(&self.known).file_chooser = Some((params["context"].clone(), params["element"].clone()));
        self.journal.record(Event::Incident(Incident::FileChooser));
    }

    /// Answered from here, since the page and every call to it stand still until then.
    fn meet_dialog(&self, params: &Value) {
        let kind = text_of(&params["type"]);
        let (accepted, reply) = Driving::answer_to(self.context.driving.as_ref(), &kind);
        match accepted {
            Some(accept) => {
                let reply = reply.unwrap_or_else(|| text_of(&params["defaultValue"]));
                let answer = json!({ "context": params["context"], "accept": accept, "userText": reply });
                self.context.connection.send(None, "browsingContext.handleUserPrompt", answer);
            }
            None => locked(&self.known).dialog_frame = Some(params["context"].clone()),
        }
        let message = shorten(params["message"].as_str().unwrap_or_default(), 300);
        let is_kept = kind == "beforeunload" && accepted == Some(false);
        self.journal.record(Event::Dialog(Dialog { kind, message, accepted }));
        if is_kept {
            self.journal.record(Event::LoadingStopped);
        }
    }
}
