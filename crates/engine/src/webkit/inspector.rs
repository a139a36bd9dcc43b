//! The inspector's connection to one window. Each process that shows the window's page is a target of its own, and
//! messages for it travel inside those of the window.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use pageglass_log::Protocol;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::text_of;
use crate::transport::{Channel, parse};
use crate::{Error, Result, locked};

/// The inspector hangs up on a message of 128 KiB.
const MAX_MESSAGE_BYTES: usize = 127 << 10;
/// A text this long fits into one, however much of it must be escaped.
pub const MAX_PIECE_BYTES: usize = 16 << 10;
/// After this long, the system acknowledges a packet by itself.
const DELAYED_ACK: Duration = Duration::from_millis(40);

pub trait Listener: Send + Sync {
    /// The calls that a new target must get before it runs.
    fn preparations(&self) -> Vec<(&'static str, Value)>;
    fn event(self: Arc<Self>, target: &str, method: &str, params: &Value);
    fn ended(&self);
}

struct Waiting {
    target: String,
    /// The frame whose document the answer depends on.
    frame: Option<String>,
    reply: oneshot::Sender<Result<Value>>,
}

#[derive(Default)]
struct Routes {
    target: String,
    /// The one that is about to take over.
    provisional: Option<String>,
    last_id: u64,
    waiting: HashMap<u64, Waiting>,
    listener: Option<Weak<dyn Listener>>,
}

pub struct Inspector {
    outgoing: mpsc::UnboundedSender<String>,
    routes: Mutex<Routes>,
}

impl Inspector {
    /// For a number that no window has, it waits for ever.
    pub async fn attach(port: u16, number: u32) -> Result<Arc<Self>> {
        let channel = Channel::websocket(&format!("ws://127.0.0.1:{port}/socket/1/{number}/WebPage")).await;
        let (outgoing, mut incoming) = channel.map_err(|_| Error::BrowserGone)?.into_halves();
        let greeting: Value = parse(&incoming.recv().await.ok_or(Error::BrowserGone)?)?;
        let target = text_of(&greeting["params"]["targetInfo"]["targetId"]);
        let inspector = Arc::new(Self { outgoing, routes: Routes { target, ..Routes::default() }.into() });
        let reader = Arc::downgrade(&inspector);
        tokio::spawn(async move {
            while let (Some(text), Some(inspector)) = (incoming.recv().await, reader.upgrade()) {
                inspector.route(&text);
            }
            reader.upgrade().inspect(|inspector| inspector.end());
        });
        Ok(inspector)
    }

    pub fn listen(&self, listener: Weak<dyn Listener>) {
        locked(&self.routes).listener = Some(listener);
        self.tell_window("Target.setPauseOnStart", json!({ "pauseOnStart": true }));
        self.prepare(&self.target());
    }

    pub fn target(&self) -> String {
        locked(&self.routes).target.clone()
    }

    /// Its part in a navigation ends, and another's goes on.
    pub fn is_handing_over(&self, target: &str) -> bool {
        locked(&self.routes).provisional.as_ref().is_some_and(|next| next != target)
    }

    /// Calls arrive in the order in which they were made.
    pub fn send(&self, method: &str, params: Value) {
        self.send_to(&self.target(), method, params);
    }

    pub fn send_to(&self, target: &str, method: &str, params: Value) {
        self.dispatch(target, method, params, None);
    }

    /// Sends at once, and waits when polled. The caller sets the deadline.
    pub fn call(
        &self,
        frame: Option<&str>,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let ((reply, mut replied), target) = (oneshot::channel(), self.target());
        let waiting = Waiting { target: target.clone(), frame: frame.map(str::to_owned), reply };
        self.dispatch(&target, method, params, Some(waiting));
        let outgoing = self.outgoing.clone();
        async move {
            // Inside the browser, an answer waits until the last one is acknowledged. Any message from us does that.
            let nudge =
                json!({ "id": 0, "method": "Target.resume", "params": { "targetId": "" } }).to_string();
            let (begun, least) = (tokio::time::Instant::now(), Duration::from_millis(1));
            loop {
                let pause = begun.elapsed() / 8;
                match tokio::time::timeout(pause.max(least), &mut replied).await {
                    Ok(reply) => return reply.unwrap_or(Err(Error::Closed)),
                    Err(_) if pause < DELAYED_ACK => drop(outgoing.send(nudge.clone())),
                    Err(_) => {}
                }
            }
        }
    }

    /// A promise of a document that is gone is never settled.
    pub fn fail_calls_in(&self, frame: &str) {
        self.fail_calls(|waiting| waiting.frame.as_deref() == Some(frame));
    }

    fn fail_calls(&self, is_lost: impl Fn(&Waiting) -> bool) {
        for (_, waiting) in locked(&self.routes).waiting.extract_if(|_, waiting| is_lost(waiting)) {
            let _ = waiting.reply.send(Err(Error::Navigated));
        }
    }

    fn dispatch(&self, target: &str, method: &str, mut params: Value, waiting: Option<Waiting>) {
        // The protocol has no null: an optional parameter is left out.
        params.as_object_mut().into_iter().for_each(|params| params.retain(|_, value| !value.is_null()));
        let mut routes = locked(&self.routes);
        routes.last_id += 1;
        let id = routes.last_id;
        let inner = json!({ "id": id, "method": method, "params": params });
        let params = json!({ "targetId": target, "message": inner.to_string() });
        let message =
            json!({ "id": 0, "method": "Target.sendMessageToTarget", "params": params }).to_string();
        if message.len() > MAX_MESSAGE_BYTES {
            let refusal = Error::Protocol(format!("{method} is too long for WebKit's inspector"));
            return drop(waiting.map(|waiting| waiting.reply.send(Err(refusal))));
        }
        routes.waiting.retain(|_, waiting| !waiting.reply.is_closed());
        routes.waiting.extend(waiting.map(|waiting| (id, waiting)));
        Protocol::Inspector.log_sent(&inner);
        let _ = self.outgoing.send(message);
    }

    fn tell_window(&self, method: &str, params: Value) {
        let message = json!({ "id": 0, "method": method, "params": params });
        Protocol::Inspector.log_sent(&message);
        let _ = self.outgoing.send(message.to_string());
    }

    fn listener(&self) -> Option<Arc<dyn Listener>> {
        locked(&self.routes).listener.as_ref()?.upgrade()
    }

    fn prepare(&self, target: &str) {
        for (method, params) in self.listener().map(|listener| listener.preparations()).unwrap_or_default() {
            self.send_to(target, method, params);
        }
    }

    fn route(&self, text: &str) {
        let Ok(message) = parse::<Value>(text) else { return };
        let params = &message["params"];
        let target = text_of(&params["targetId"]);
        // The window's replies only acknowledge what it has passed on.
        let Some(method) = message["method"].as_str() else { return };
        let inner = params["message"].as_str().filter(|_| method == "Target.dispatchMessageFromTarget");
        Protocol::Inspector.log_received(|| parse(inner.unwrap_or(text)).ok());
        if let Some(Ok(inner)) = inner.map(parse) {
            return self.deliver(&target, inner);
        }
        match method {
            "Target.targetCreated" if params["targetInfo"]["type"] == "page" => {
                let target = text_of(&params["targetInfo"]["targetId"]);
                locked(&self.routes).provisional = Some(target.clone());
                self.prepare(&target);
                self.tell_window("Target.resume", json!({ "targetId": target }));
            }
            "Target.didCommitProvisionalTarget" => {
                let mut routes = locked(&self.routes);
                (routes.target, routes.provisional) = (text_of(&params["newTargetId"]), None);
            }
            "Target.targetDestroyed" if target == self.target() => self.end(),
            "Target.targetDestroyed" => {
                locked(&self.routes).provisional.take_if(|given_up| *given_up == target);
                self.fail_calls(|waiting| waiting.target == target);
            }
            _ => {}
        }
    }

    fn deliver(&self, target: &str, mut message: Value) {
        if let Some(id) = message["id"].as_u64() {
            let Some(waiting) = locked(&self.routes).waiting.remove(&id) else { return };
            let _ = waiting.reply.send(match message.get("error") {
                Some(error) => Err(Error::Protocol(text_of(&error["message"]))),
                None => Ok(message["result"].take()),
            });
        } else if let (Some(method), Some(listener)) = (message["method"].as_str(), self.listener()) {
            listener.event(target, method, &message["params"]);
        }
    }

    fn end(&self) {
        self.listener().inspect(|listener| listener.ended());
    }
}
