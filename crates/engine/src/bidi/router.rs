//! Hands each event to the window that it is about. All come over one connection.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::tab::BidiTab;
use super::window::Window;
use crate::engine::{Opened, text_of};
use crate::journal::{Event, Journal};
use crate::transport::{BROWSER_SESSION, Connection, Listener, parse};
use crate::{Error, locked};

pub struct Router {
    connection: Connection,
    /// By the id of a top frame, or of a frame in it.
    windows: Mutex<HashMap<String, Weak<Window>>>,
}

impl Router {
    pub fn listen(connection: &Connection) -> Arc<Self> {
        let router = Arc::new(Self { connection: connection.clone(), windows: Mutex::default() });
        connection.listen(BROWSER_SESSION, router.clone());
        router
    }

    pub fn add(&self, frame: String, window: &Arc<Window>) {
        let mut windows = locked(&self.windows);
        windows.retain(|_, window| window.strong_count() > 0);
        windows.insert(frame, Arc::downgrade(window));
    }

    fn window_of(&self, frame: &Value) -> Option<Arc<Window>> {
        locked(&self.windows).get(frame.as_str()?)?.upgrade()
    }

    fn meet(&self, created: &Value) -> Option<()> {
        let frame = text_of(&created["context"]);
        if let Some(window) = self.window_of(&created["parent"]) {
            self.add(frame, &window);
            return Some(());
        }
        let context = self.window_of(&created["originalOpener"])?.context.clone();
        let (popups, journal) = (context.driving.as_ref()?.popups.clone(), Journal::driven());
        let tab = BidiTab::around(context, frame, journal.clone());
        tab.window.follow_interception();
        popups.send(Opened { tab: Box::new(tab), journal }).ok()
    }
}

impl Listener for Router {
    fn event(self: Arc<Self>, _session: &str, method: &str, params: &RawValue) {
        let Ok(params) = parse::<Value>(params.get()) else { return };
        let frame = params.get("context").unwrap_or(&params["source"]["context"]);
        let request = &params["request"]["request"];
        match (method, self.window_of(frame)) {
            ("network.authRequired", _) => {
                let answer = json!({ "request": request, "action": "cancel" });
                self.connection.send(None, "network.continueWithAuth", answer);
            }
            ("browsingContext.contextCreated", _) => drop(self.meet(&params)),
            ("browsingContext.contextDestroyed", Some(window)) => {
                locked(&self.windows).remove(&text_of(frame));
                window.lose(&text_of(frame));
            }
            (_, Some(window)) => window.hear(method, &params, *frame == window.top.0),
            ("network.beforeRequestSent", None) if params["isBlocked"] == true => {
                self.connection.send(None, "network.failRequest", json!({ "request": request }));
            }
            _ => {}
        }
    }

    fn closed(&self) {
        let windows: Vec<_> = locked(&self.windows).values().filter_map(Weak::upgrade).collect();
        windows.iter().for_each(|window| window.journal.record(Event::Died(Error::BrowserGone)));
    }
}
