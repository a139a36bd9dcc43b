//! Hears of tabs as they open and close, to hand a driven tab its popups.

use std::sync::{Arc, Mutex, Weak};

use pageglass_model::text::shorten;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::sessions::Sessions;
use super::tab::CdpTab;
use super::text_of;
use crate::engine::{FrameId, Opened};
use crate::journal::{Event, Incident, Journal};
use crate::transport::{BROWSER_SESSION, Connection, Listener, parse};
use crate::{Error, locked};

pub struct Targets {
    connection: Connection,
    driven: Mutex<Vec<Weak<Sessions>>>,
    is_attaching: std::sync::Once,
    /// The tabs that were open before we came.
    theirs: Mutex<Vec<String>>,
}

impl Targets {
    pub fn watch(connection: &Connection) -> Arc<Self> {
        let targets = Arc::new(Self {
            connection: connection.clone(),
            driven: Mutex::default(),
            is_attaching: std::sync::Once::new(),
            theirs: Mutex::default(),
        });
        connection.listen(BROWSER_SESSION, targets.clone());
        targets
    }

    /// From the first driven tab on, every new page waits until `meet` has looked at it.
    pub fn follow(&self, sessions: &Arc<Sessions>) {
        self.hear_of_closing(sessions);
        self.is_attaching.call_once(|| {
            let pages = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "page" }] });
            self.connection.send(None, "Target.setAutoAttach", pages);
        });
    }

    pub fn hear_of_closing(&self, sessions: &Arc<Sessions>) {
        let mut driven = locked(&self.driven);
        driven.retain(|tab| tab.strong_count() > 0);
        driven.push(Arc::downgrade(sessions));
    }

    /// The next session on this tab is one that we asked for.
    pub fn expect_guest(&self, target: &str) {
        locked(&self.theirs).retain(|theirs| theirs != target);
    }

    pub fn leave_alone(&self, targets: Vec<String>) {
        *locked(&self.theirs) = targets;
    }

    fn driven_tab(&self, test: impl Fn(&Sessions) -> bool) -> Option<Arc<Sessions>> {
        let tabs: Vec<_> = locked(&self.driven).iter().filter_map(Weak::upgrade).collect();
        tabs.into_iter().find(|tab| test(tab))
    }

    fn meet(&self, session: String, about: &Value) {
        let opener = self.driven_tab(|tab| about["openerId"] == *tab.top_frame.0 && !tab.is_guest);
        match opener.as_ref().and_then(|opener| Some((&opener.setup, opener.setup.driving.as_ref()?))) {
            Some((setup, driving)) => {
                let (journal, frame) = (Journal::driven(), FrameId(text_of(&about["targetId"])));
                let tab = CdpTab::attached(setup.clone(), journal.clone(), session, frame);
                // With nobody left to take it, it is dropped, and so closed.
                let _ = driving.popups.send(Opened { tab: Box::new(tab), journal });
            }
            None => {
                self.connection.send(Some(&session), "Runtime.runIfWaitingForDebugger", json!({}));
                self.connection.send(None, "Target.detachFromTarget", json!({ "sessionId": session }));
            }
        }
    }
}

impl Listener for Targets {
    fn event(self: Arc<Self>, _: &str, method: &str, params: &RawValue) {
        let Ok(params) = parse::<Value>(params.get()) else { return };
        let session = text_of(&params["sessionId"]);
        match method {
            "Target.attachedToTarget" if params["waitingForDebugger"] == true => {
                self.meet(session, &params["targetInfo"])
            }
            "Target.attachedToTarget"
                if locked(&self.theirs).contains(&text_of(&params["targetInfo"]["targetId"])) =>
            {
                self.connection.send(None, "Target.detachFromTarget", json!({ "sessionId": session }));
            }
            "Browser.downloadWillBegin" => {
                let frame = FrameId(text_of(&params["frameId"]));
                if let Some(tab) = self.driven_tab(|tab| tab.has_frame(&frame)) {
                    let name = shorten(&text_of(&params["suggestedFilename"]), 200);
                    tab.journal.record(Event::Incident(Incident::Download(name)));
                }
            }
            "Target.detachedFromTarget" => {
                if let Some(tab) = self.driven_tab(|tab| tab.top_session == session) {
                    tab.journal.record(Event::Died(Error::Closed));
                }
            }
            _ => {}
        }
    }

    fn closed(&self) {}
}
