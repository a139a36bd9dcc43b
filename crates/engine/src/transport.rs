//! Numbered calls and events over a pipe or a WebSocket.

mod channel;
mod json;
mod line;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub use channel::Channel;
pub use json::parse;
pub use line::Line;
use pageglass_log::Protocol;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::{Error, Result, locked};

/// Stands for the browser itself, whose events name no session.
pub const BROWSER_SESSION: &str = "";

/// Gets a session's events in order, each before any reply that followed it.
pub trait Listener: Send + Sync {
    fn event(self: Arc<Self>, session: &str, method: &str, params: &RawValue);
    fn closed(&self);
}

type Reply = oneshot::Sender<Result<Box<RawValue>>>;

#[derive(Default)]
struct Routes {
    last_id: u64,
    /// Each with the session that it went to.
    waiting: HashMap<u64, (String, Reply)>,
    listeners: HashMap<String, Arc<dyn Listener>>,
    closed: bool,
}

#[derive(Clone)]
pub struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    routes: Arc<Mutex<Routes>>,
    protocol: Protocol,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    /// CDP's has a message in it. BiDi's is a name, with the message beside it.
    error: Option<Value>,
    message: Option<String>,
    method: Option<String>,
    params: Option<Box<RawValue>>,
    session_id: Option<String>,
}

impl Connection {
    pub fn over(channel: Channel) -> Self {
        Self::speaking(Protocol::Cdp, channel)
    }

    pub fn over_bidi(channel: Channel) -> Self {
        Self::speaking(Protocol::Bidi, channel)
    }

    fn speaking(protocol: Protocol, channel: Channel) -> Self {
        let Channel { outgoing, mut incoming } = channel;
        let routes = Arc::<Mutex<Routes>>::default();
        let connection = Self { outgoing, routes: routes.clone(), protocol };
        tokio::spawn(async move {
            while let Some(message) = incoming.recv().await {
                protocol.log_received(|| parse(&message).ok());
                route(&routes, &message);
            }
            let ended =
                std::mem::replace(&mut *locked(&routes), Routes { closed: true, ..Routes::default() });
            ended.listeners.values().for_each(|listener| listener.closed());
        });
        connection
    }

    pub fn is_open(&self) -> bool {
        !locked(&self.routes).closed
    }

    /// Sends a call without waiting for its reply. Calls arrive in the order in which they were made.
    pub fn send(&self, session: Option<&str>, method: &str, params: Value) {
        self.dispatch(session, method, params, None);
    }

    /// Sends at once, and waits when polled. The caller sets the deadline: a hung page never replies.
    pub fn call(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Box<RawValue>>> + use<> {
        let (reply, replied) = oneshot::channel();
        self.dispatch(session, method, params, Some(reply));
        async { replied.await.unwrap_or(Err(Error::BrowserGone)) }
    }

    fn dispatch(&self, session: Option<&str>, method: &str, mut params: Value, reply: Option<Reply>) {
        // In BiDi a null has a meaning. CDP has none, and an optional parameter is left out.
        if let Some(params) = params.as_object_mut().filter(|_| self.protocol == Protocol::Cdp) {
            params.retain(|_, value| !value.is_null());
        }
        let mut routes = locked(&self.routes);
        if routes.closed {
            return;
        }
        routes.last_id += 1;
        let id = routes.last_id;
        // Calls that were given up on get no reply if their page is gone.
        routes.waiting.retain(|_, (_, reply)| !reply.is_closed());
        routes
            .waiting
            .extend(reply.map(|reply| (id, (session.unwrap_or(BROWSER_SESSION).to_owned(), reply))));
        let mut message = json!({ "id": id, "method": method, "params": params });
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        self.protocol.log_sent(&message);
        let _ = self.outgoing.send(message.to_string());
    }

    pub fn listen(&self, session: &str, listener: Arc<dyn Listener>) {
        locked(&self.routes).listeners.insert(session.to_owned(), listener);
    }

    /// The browser never answers a call to a session that has ended.
    pub fn fail_calls_to(&self, session: &str, error: &Error) {
        for (_, (_, reply)) in locked(&self.routes).waiting.extract_if(|_, (own, _)| own == session) {
            let _ = reply.send(Err(error.clone()));
        }
    }

    pub fn stop_listening(&self, session: &str) {
        // Dropped after the lock is released, since a listener may send a last call.
        let _listener = locked(&self.routes).listeners.remove(session);
    }
}

fn route(routes: &Mutex<Routes>, text: &str) {
    let message: Incoming = match parse(text) {
        Ok(message) => message,
        Err(error) => {
            // Some call would otherwise wait for its deadline, and none can tell which.
            for (_, (_, reply)) in locked(routes).waiting.drain() {
                let _ = reply.send(Err(error.clone()));
            }
            return;
        }
    };
    if let Some((_, reply)) = message.id.and_then(|id| locked(routes).waiting.remove(&id)) {
        let refusal = || match (message.error.unwrap_or_default(), message.message) {
            (Value::String(name), text) => format!("{name}: {}", text.unwrap_or_default()),
            (error, _) => error["message"].as_str().unwrap_or("no result").to_owned(),
        };
        let _ = reply.send(message.result.ok_or_else(|| Error::Protocol(refusal())));
    } else if let (Some(method), Some(params)) = (message.method, message.params) {
        let session = message.session_id.unwrap_or_else(|| BROWSER_SESSION.to_owned());
        let listener = locked(routes).listeners.get(&session).cloned();
        if let Some(listener) = listener {
            listener.event(&session, &method, &params);
        }
    }
}
