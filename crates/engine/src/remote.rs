//! Browsers that a Selenium Grid or a CDP service lends us.

mod address;
mod client;
mod grid;
pub mod locality;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub use address::Address;
use client::Client;
use grid::Offer;
use pageglass_model::{EngineName, Failure};
use reqwest::{Method, StatusCode};
use serde_json::Value;
use tokio::time::timeout;

use crate::bidi::Firefox;
use crate::cdp::Chromium;
use crate::engine::{Engine, Options};
use crate::transport::Line;

const ASK_DEADLINE: Duration = Duration::from_secs(15);
/// As long as a Grid keeps a request in its queue, unless it is told otherwise.
const QUEUE_DEADLINE: Duration = Duration::from_secs(300);
const ATTACH_DEADLINE: Duration = Duration::from_secs(90);

pub struct Remote {
    client: Client,
    /// Requests for sessions that are under way, which the Grid's status may not show yet.
    asking: AtomicUsize,
}

/// A browser that is ours until it is released.
pub struct RemoteSession {
    remote: Arc<Remote>,
    engine: EngineName,
    /// On a Grid: the session's id and its capabilities.
    session: Option<(String, Value)>,
    ways: Vec<Address>,
    attached: Option<(Line, Arc<dyn Engine>)>,
}

/// Refuses an engine that no service at this address could lend.
pub fn check_engine(address: &Address, engine: EngineName) -> Result<(), Failure> {
    let (error, hint) = match engine {
        EngineName::Webkit => (
            "webkit cannot come from --remote: a Grid does not pass on the inspector protocol that it is measured with",
            "Run WebKit on this machine, or split the run with --shard.",
        ),
        EngineName::Firefox if address.is_socket() => {
            ("firefox cannot come from a CDP service", "Give --remote the http address of a Selenium Grid.")
        }
        _ => return Ok(()),
    };
    Err(Failure::new(error, hint).blocking())
}

impl Remote {
    pub fn new(address: Address) -> Result<Arc<Self>, Failure> {
        Ok(Arc::new(Self { client: Client::new(address)?, asking: 0.into() }))
    }

    /// None if the Grid is full, and the caller will not join its queue.
    pub async fn borrow(
        self: &Arc<Self>,
        engine: EngineName,
        options: &Options,
        may_queue: bool,
    ) -> Result<Option<RemoteSession>, Failure> {
        let (client, address) = (&self.client, &self.client.address);
        check_engine(address, engine)?;
        let remote_session = |session, ways| {
            Ok(Some(RemoteSession { remote: self.clone(), engine, session, ways, attached: None }))
        };
        if let Some(ways) = self.cdp_sockets().await? {
            if engine != EngineName::Chromium || options.headed || !options.arguments.is_empty() {
                let what = "is a CDP service, which starts its own Chromium in its own way";
                return Err(
                    client.failure(what, "Leave out --engine, --headed and --chrome-arg, or use a Grid.")
                );
            }
            return remote_session(None, ways);
        }
        let status = client.ask(Method::GET, &["status"], None, ASK_DEADLINE).await?.body;
        let offer = Offer::in_status(&status, engine).ok_or_else(|| {
            client.failure(
                &format!("has no node with {engine}"),
                "Add one to the Grid, or choose another --engine.",
            )
        })?;
        let has_room = |asking: usize| may_queue || offer.free_slots.is_none_or(|free| free > asking);
        if !has_room(self.asking.fetch_add(1, Ordering::Relaxed)) {
            self.asking.fetch_sub(1, Ordering::Relaxed);
            return Ok(None);
        }
        let answer =
            client.ask(Method::POST, &["session"], Some(&offer.request(options)), QUEUE_DEADLINE).await;
        self.asking.fetch_sub(1, Ordering::Relaxed);
        let answer = answer?;
        let created = &answer.body["value"];
        let Some(id) = created["sessionId"].as_str() else {
            let hint = match answer.status {
                StatusCode::INTERNAL_SERVER_ERROR => {
                    "See the Grid's log. As root, Chromium needs --chrome-arg=--no-sandbox."
                }
                _ => "Give the address of a Selenium Grid, or the ws: address of a CDP service.",
            };
            return Err(client.failure(&format!("started no browser: {}", client.complaint(&answer)), hint));
        };
        let socket =
            &created["capabilities"][if engine == EngineName::Firefox { "webSocketUrl" } else { "se:cdp" }];
        let ways = address.ways_to(socket.as_str().unwrap_or_default());
        remote_session(Some((id.to_owned(), created["capabilities"].clone())), ways)
    }

    /// None if it is no CDP service.
    async fn cdp_sockets(&self) -> Result<Option<Vec<Address>>, Failure> {
        let address = &self.client.address;
        if address.is_socket() {
            return Ok(Some(vec![address.clone()]));
        }
        let about = self.client.ask(Method::GET, &["json", "version"], None, ASK_DEADLINE).await?.body;
        Ok(about["webSocketDebuggerUrl"].as_str().map(|named| address.ways_to(named)))
    }
}

impl RemoteSession {
    pub fn address(&self) -> &Address {
        &self.remote.client.address
    }

    /// Whether this ends well, badly or not at all, the session is still to be released.
    pub async fn attach(&mut self, options: Options) -> Result<Arc<dyn Engine>, Failure> {
        let client = &self.remote.client;
        // A CDP service queues the WebSocket itself.
        let deadline = if self.session.is_some() { ASK_DEADLINE } else { QUEUE_DEADLINE };
        let ping = if self.engine == EngineName::Firefox { "session.status" } else { "Browser.getVersion" };
        let (line, channel) = client.dial(&self.ways, ping, deadline).await?;
        let greeted = async {
            let engine: Arc<dyn Engine> = match (self.engine, &self.session) {
                (EngineName::Firefox, Some((_, given))) => {
                    Arc::new(Firefox::attach(channel, given, options).await?)
                }
                _ => Arc::new(Chromium::attach(channel, options).await?),
            };
            locality::find(&*engine).await.map(|()| engine)
        };
        let outcome = timeout(ATTACH_DEADLINE, greeted).await;
        let engine = outcome.unwrap_or(Err(crate::Error::Unresponsive(ATTACH_DEADLINE.as_secs()))).map_err(
            |error| {
                let what = format!(
                    "gave a browser that cannot be used: {}",
                    client.address.quote(&error.to_string())
                );
                client.failure(&what, "It must allow browser contexts. See the service's log.")
            },
        )?;
        self.attached = Some((line, engine.clone()));
        Ok(engine)
    }

    pub async fn is_answered(&self) -> bool {
        match &self.attached {
            Some((line, engine)) => engine.is_running() && line.is_answered().await,
            None => false,
        }
    }

    pub async fn release(&self) -> Result<(), Failure> {
        if let Some((line, engine)) = &self.attached {
            if self.session.is_none() {
                engine.close().await;
            }
            line.hang_up().await;
        }
        let (Some((id, _)), client) = (&self.session, &self.remote.client) else { return Ok(()) };
        let answer = client.ask(Method::DELETE, &["session", id], None, ASK_DEADLINE).await?;
        match answer.status.is_success() || answer.status == StatusCode::NOT_FOUND {
            true => Ok(()),
            false => Err(client.failure(&format!("kept a session: {}", client.complaint(&answer)), "")),
        }
    }
}
