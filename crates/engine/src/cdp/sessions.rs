//! The sessions of one tab: its page, each frame in another process, and its workers.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use pageglass_model::text::shorten;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::pacer::{self, Pacer};
use super::profiling::Sinks;
use super::tab::Setup;
use super::{details, events, measures, resources, text_of};
use crate::engine::{Driving, FrameId, World};
use crate::journal::{Dialog, Event, Journal};
use crate::transport::{Connection, Listener, parse};
use crate::{Error, locked};

pub const WORLD_NAME: &str = "pageglass";

pub struct Sessions {
    pub connection: Connection,
    pub journal: Journal,
    pub top_session: String,
    pub top_frame: FrameId,
    pub setup: Setup,
    /// Someone else opened it, and is using it.
    pub is_guest: bool,
    pub known: Mutex<Known>,
    pub sinks: Mutex<Sinks>,
    pub pacer: Mutex<Option<Arc<Pacer>>>,
}

#[derive(Default)]
pub struct Known {
    children: Vec<String>,
    frame_sessions: HashMap<FrameId, String>,
    /// The id of each frame's isolated context, until the frame navigates.
    pub contexts: HashMap<FrameId, i64>,
    /// The same for the page's own world.
    pub page_contexts: HashMap<FrameId, i64>,
    /// The session whose dialog waits for an answer.
    pub dialog_session: Option<String>,
    /// The session and the node of the file input that last asked for files.
    pub file_chooser: Option<(String, Value)>,
    pub has_plain_metrics: bool,
}

impl Sessions {
    pub fn session_of(&self, frame: &FrameId) -> String {
        locked(&self.known).frame_sessions.get(frame).unwrap_or(&self.top_session).clone()
    }

    pub fn pacer(&self) -> Option<Arc<Pacer>> {
        locked(&self.pacer).clone()
    }

    /// A frame lives in its parent's session unless it has one of its own.
    pub fn inherit_session(&self, frame: &FrameId, parent: &FrameId) {
        let session = self.session_of(parent);
        locked(&self.known).frame_sessions.entry(frame.clone()).or_insert(session);
    }

    /// Turns on the events that the journal records. A new target waits for this before it runs.
    pub fn prepare(self: &Arc<Self>, session: &str, has_documents: bool) {
        self.connection.listen(session, self.clone());
        let send = |method, params| self.connection.send(Some(session), method, params);
        send("Runtime.enable", json!({}));
        send("Network.enable", resources::buffers(self.journal.keeps_traffic()));
        send(
            "Target.setAutoAttach",
            json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true }),
        );
        if let Some(user_agent) = &self.setup.context.disguise {
            send("Network.setUserAgentOverride", user_agent.clone());
        }
        if has_documents {
            send("Page.enable", json!({}));
            send("Log.enable", json!({}));
            send("Audits.enable", json!({}));
            for (world, source) in &self.setup.preload {
                let mut script = json!({ "source": source });
                if *world == World::Isolated {
                    script["worldName"] = WORLD_NAME.into();
                }
                send("Page.addScriptToEvaluateOnNewDocument", script);
            }
        }
        self.impose_conditions(session);
        send("Runtime.runIfWaitingForDebugger", json!({}));
    }

    pub fn all(&self) -> Vec<String> {
        [&self.top_session].into_iter().chain(&locked(&self.known).children).cloned().collect()
    }

    /// All but the workers'.
    pub fn of_documents(&self) -> BTreeSet<String> {
        locked(&self.known).frame_sessions.values().chain([&self.top_session]).cloned().collect()
    }

    pub fn stop(&self) {
        locked(&self.pacer).take();
        let children = std::mem::take(&mut locked(&self.known).children);
        children
            .iter()
            .chain([&self.top_session])
            .for_each(|session| self.connection.stop_listening(session));
    }

    fn attach(self: &Arc<Self>, params: &Value) {
        let (session, is_frame) = (text_of(&params["sessionId"]), params["targetInfo"]["type"] == "iframe");
        let mut known = locked(&self.known);
        known.children.push(session.clone());
        if is_frame {
            let frame = FrameId(text_of(&params["targetInfo"]["targetId"]));
            known.contexts.remove(&frame);
            known.frame_sessions.insert(frame, session.clone());
        }
        drop(known);
        if is_frame && self.pacer().is_some() {
            pacer::offer_frames(&self.connection, &session, WORLD_NAME);
        }
        self.prepare(&session, is_frame);
    }

    /// Answered from here, since the page and every call to it stand still until then.
    fn meet_dialog(&self, session: &str, params: &Value) {
        let kind = text_of(&params["type"]);
        let (accepted, reply) = match self.is_guest {
            true => (None, None),
            false => Driving::answer_to(self.setup.driving.as_ref(), &kind),
        };
        match accepted {
            Some(accept) => {
                let reply = reply.unwrap_or_else(|| text_of(&params["defaultPrompt"]));
                let answer = json!({ "accept": accept, "promptText": reply });
                self.connection.send(Some(session), "Page.handleJavaScriptDialog", answer);
            }
            None => locked(&self.known).dialog_session = Some(session.to_owned()),
        }
        let message = shorten(params["message"].as_str().unwrap_or_default(), 300);
        self.journal.record(Event::Dialog(Dialog { kind, message, accepted }));
    }

    fn detach(&self, session: &str) {
        let mut known = locked(&self.known);
        known.children.retain(|child| child != session);
        let orphans: Vec<_> = known.frame_sessions.extract_if(|_, owner| owner == session).collect();
        for (frame, _) in orphans {
            known.contexts.remove(&frame);
        }
        drop(known);
        self.connection.fail_calls_to(session, &Error::Navigated);
        self.connection.stop_listening(session);
    }
}

impl Listener for Sessions {
    fn event(self: Arc<Self>, session: &str, method: &str, params: &RawValue) {
        let Ok(params) = parse::<Value>(params.get()) else { return };
        match method {
            "Runtime.bindingCalled" => {
                return self.pacer().iter().for_each(|pacer| pacer.ask(params["payload"] == "drawn"));
            }
            "Target.attachedToTarget" => self.attach(&params),
            "Target.detachedFromTarget" => self.detach(&text_of(&params["sessionId"])),
            "Page.frameNavigated" => {
                self.setup.context.note_visit(&text_of(&params["frame"]["securityOrigin"]));
                locked(&self.known).contexts.remove(&FrameId(text_of(&params["frame"]["id"])));
            }
            "Runtime.executionContextCreated" if params["context"]["auxData"]["isDefault"] == true => {
                let frame = FrameId(text_of(&params["context"]["auxData"]["frameId"]));
                locked(&self.known)
                    .page_contexts
                    .extend(params["context"]["id"].as_i64().map(|id| (frame, id)));
            }
            "Page.frameDetached" if params["reason"] == "remove" => {
                let (frame, mut known) = (FrameId(text_of(&params["frameId"])), locked(&self.known));
                known.contexts.remove(&frame);
                known.page_contexts.remove(&frame);
                known.frame_sessions.remove(&frame);
            }
            "Page.fileChooserOpened" => {
                locked(&self.known).file_chooser =
                    Some((session.to_owned(), params["backendNodeId"].clone()));
            }
            "HeapProfiler.addHeapSnapshotChunk" => self.add_heap_chunk(&params),
            "Tracing.tracingComplete" => self.hand_over_trace(&params),
            "Fetch.requestPaused" => self.answer_held_request(session, &params),
            "Page.javascriptDialogOpening" => self.meet_dialog(session, &params),
            "Inspector.targetCrashed" if session == self.top_session => {
                self.journal.record(Event::Died(Error::Crashed))
            }
            _ => {}
        }
        let event = events::translate(session, method, &params, &self.top_frame);
        let measured = measures::translate(method, &params);
        let events = match self.journal.keeps_traffic() {
            true => [
                details::redirect(session, &params),
                measured,
                event,
                details::translate(session, method, &params),
            ],
            false => [None, measured, event, None],
        };
        events.into_iter().flatten().for_each(|event| self.journal.record(event));
    }

    fn closed(&self) {
        self.journal.record(Event::Died(Error::BrowserGone));
    }
}
