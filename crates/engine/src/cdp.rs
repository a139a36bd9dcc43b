//! Chromium, over the DevTools protocol. Only the fields that we read are typed.

mod arguments;
mod closed_roots;
mod connect;
mod context;
pub(crate) mod details;
mod downloads;
mod emulation;
mod events;
mod interception;
mod issues;
mod launch;
pub(crate) mod measures;
mod observing;
mod pacer;
mod profiling;
pub(crate) mod remote;
mod resources;
mod seats;
mod sessions;
mod stealth;
mod steering;
mod storage;
mod tab;
mod targets;

use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::Duration;

pub use arguments::check as check_argument;
use async_trait::async_trait;
pub use connect::DebuggingAddress;
use context::Context;
pub(crate) use launch::portable_flags;
use pageglass_model::EngineName;
use seats::{Seat, Seats};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::engine::{DialogPolicy, Driving, Engine, FrameId, Opened, Options, Tab, TabOptions, text_of};
use crate::process::ProcessTree;
use crate::profile::Profile;
use crate::proxy::Gate;
use crate::scratch::Scratch;
use crate::transport::{BROWSER_SESSION, Channel, Connection, parse};
use crate::{Error, Result, locked};

const BROWSER_DEADLINE: Duration = Duration::from_secs(30);
/// For a browser to write its profile and exit.
const EXIT_DEADLINE: Duration = Duration::from_secs(8);

pub struct Chromium {
    connection: Connection,
    version: String,
    targets: Arc<targets::Targets>,
    options: Options,
    process_id: Option<u32>,
    debugging_url: Option<String>,
    disguise: Option<Value>,
    /// The way out of a persistent profile.
    gate: Option<Gate>,
    /// Stands for the driver whose tabs open in the browser's own context.
    resident: std::sync::Mutex<Weak<std::sync::Mutex<DialogPolicy>>>,
    ownership: Mutex<Option<Ownership>>,
    /// In a browser whose frames we can pace.
    seats: Option<Seats>,
}

enum Ownership {
    /// In this order, so that the processes end before their folders are let go.
    Owner {
        processes: Box<ProcessTree>,
        _scratch: Scratch,
        kept: Option<Profile>,
    },
    Guest,
}

impl Chromium {
    pub async fn launch(program: &Path, options: Options) -> Result<Self> {
        Ok(launch::launch(program, options).await?)
    }

    pub async fn connect(address: &DebuggingAddress, options: Options) -> Result<Self> {
        Ok(connect::connect(address, options).await?)
    }

    /// Works in tabs of its own in a browser that someone else started.
    pub(crate) async fn attach(channel: Channel, options: Options) -> Result<Self> {
        let connection = Connection::over(channel);
        let about = ask_browser(&connection, "Browser.getVersion", json!({})).await?;
        let open = ask_browser(&connection, "Target.getTargets", json!({})).await?;
        let theirs =
            open["targetInfos"].as_array().into_iter().flatten().map(|tab| text_of(&tab["targetId"]));
        let chromium = Self::over(connection, &about, options, Ownership::Guest, None);
        chromium.targets.leave_alone(theirs.collect());
        Ok(chromium)
    }

    fn over(
        connection: Connection,
        about: &Value,
        options: Options,
        ownership: Ownership,
        gate: Option<Gate>,
    ) -> Self {
        Self {
            targets: targets::Targets::watch(&connection),
            connection,
            version: text_of(&about["product"]),
            process_id: if let Ownership::Owner { processes, .. } = &ownership {
                processes.id()
            } else {
                None
            },
            debugging_url: match &ownership {
                Ownership::Owner { processes, .. } => launch::announced_url(processes),
                Ownership::Guest => None,
            },
            disguise: options.stealth.then(|| stealth::user_agent(about)),
            options,
            gate,
            resident: Default::default(),
            ownership: Some(ownership).into(),
            seats: None,
        }
    }

    /// A flow or a replay that runs beside the driven page gets a fresh context, and a policy of its own.
    fn is_resident(&self, driving: &Driving) -> bool {
        let (mut resident, driver) = (locked(&self.resident), Arc::downgrade(&driving.dialogs));
        if resident.strong_count() == 0 {
            *resident = driver.clone();
        }
        resident.ptr_eq(&driver)
    }

    async fn open_here(&self, options: TabOptions, seat: Option<Seat>) -> Result<Box<dyn Tab>> {
        let mut context = self.context_for(&options).await?;
        context.seat = seat;
        match context.is_borrowed {
            true => downloads::only_hear_of(&self.connection).await?,
            false => downloads::deny(&self.connection, context.id.as_deref()),
        }
        let (is_paced, TabOptions { viewport, preload, journal, driving, .. }) =
            (context.seat.is_some(), options);
        let setup = tab::Setup { context: Arc::new(context), preload, driving, conditions: Arc::default() };
        let tab = tab::CdpTab::open(setup, journal, is_paced).await?;
        tab.set_viewport(viewport).await?;
        Ok(Box::new(tab))
    }

    async fn context_for(&self, tab: &TabOptions) -> Result<Context> {
        let has_own_context = self.options.reuses_session || self.gate.is_some();
        let is_at_home =
            has_own_context && tab.driving.as_ref().is_some_and(|driving| self.is_resident(driving));
        // Without the bypass list, loopback and link-local addresses would skip the proxy.
        let fresh = match self.options.locality.is_elsewhere() {
            true => json!({ "disposeOnDetach": true }),
            false => {
                json!({ "proxyServer": format!("socks5://{}", tab.proxy), "proxyBypassList": "<-loopback>", "disposeOnDetach": true })
            }
        };
        let id = match is_at_home {
            true => None,
            false => Some(text_of(
                &ask_browser(&self.connection, "Target.createBrowserContext", fresh).await?["browserContextId"],
            )),
        };
        Ok(Context {
            connection: self.connection.clone(),
            targets: self.targets.clone(),
            id,
            is_borrowed: is_at_home && self.options.reuses_session,
            is_insecure: self.options.pages.egress.is_insecure,
            major_version: self
                .version
                .split(['/', '.'])
                .nth(1)
                .and_then(|major| major.parse().ok())
                .unwrap_or(0),
            disguise: self.disguise.clone(),
            visited: Default::default(),
            seat: None,
            _passage: self.gate.as_ref().filter(|_| is_at_home).map(|gate| gate.lead_to(tab.proxy)),
        })
    }
}

/// A call to the browser itself, which answers even while a page hangs.
async fn ask_browser(connection: &Connection, method: &str, params: Value) -> Result<Value> {
    ask(connection, None, method, params).await
}

async fn ask(connection: &Connection, session: Option<&str>, method: &str, params: Value) -> Result<Value> {
    let reply = timeout(BROWSER_DEADLINE, connection.call(session, method, params)).await;
    parse(reply.map_err(|_| Error::Unresponsive(BROWSER_DEADLINE.as_secs()))??.get())
}

#[async_trait]
impl Engine for Chromium {
    fn name(&self) -> EngineName {
        EngineName::Chromium
    }

    fn version(&self) -> &str {
        &self.version
    }

    fn is_running(&self) -> bool {
        self.connection.is_open()
    }

    fn process_id(&self) -> Option<u32> {
        self.process_id
    }

    fn debugging_url(&self) -> Option<&str> {
        self.debugging_url.as_deref()
    }

    fn options(&self) -> &Options {
        &self.options
    }

    fn paces_frames(&self) -> bool {
        self.seats.is_some() && pacer::is_trusted()
    }

    async fn open(&self, options: TabOptions) -> Result<Box<dyn Tab>> {
        let seat = match (&self.seats, &options.driving) {
            (Some(seats), None) => seats.take(&self.options).await,
            (seats, _) => {
                seats.iter().for_each(Seats::note_driven);
                None
            }
        };
        let (seat, annex) = seat.unzip();
        annex.flatten().as_deref().unwrap_or(self).open_here(options, seat).await
    }

    async fn join(&self, known: &[FrameId], options: TabOptions) -> Result<Vec<Opened>> {
        let context = Arc::new(self.context_for(&options).await?);
        let all = ask_browser(&self.connection, "Target.getTargets", json!({})).await?;
        let is_theirs = |about: &&Value| {
            let is_page = about["type"] == "page" && text_of(&about["url"]).starts_with("http");
            context.is_borrowed && is_page && known.iter().all(|frame| about["targetId"] != *frame.0)
        };
        let setup = tab::Setup {
            context: context.clone(),
            preload: options.preload,
            driving: options.driving,
            conditions: Arc::default(),
        };
        let mut joined = Vec::new();
        for about in all["targetInfos"].as_array().into_iter().flatten().filter(is_theirs) {
            // It may have closed meanwhile.
            joined.extend(tab::CdpTab::join(setup.clone(), about).await);
        }
        Ok(joined)
    }

    async fn close(&self) {
        if let Some(seats) = &self.seats {
            seats.close().await;
        }
        match self.ownership.lock().await.take() {
            Some(Ownership::Owner { mut processes, _scratch, kept }) => {
                // A profile that is thrown away needs no gentle end.
                if let Some(profile) = &kept {
                    if let Ok(Ok(cookies)) =
                        timeout(EXIT_DEADLINE, storage::cookies(&self.connection, None)).await
                    {
                        let _ = profile.keep_session_cookies(&cookies);
                    }
                    self.connection.send(None, "Browser.close", json!({}));
                    processes.wait(EXIT_DEADLINE).await;
                }
                processes.kill().await;
            }
            Some(Ownership::Guest) => {
                // Its answer also says that the orders to close our tabs have arrived.
                let let_go = json!({ "autoAttach": false, "waitForDebuggerOnStart": false, "flatten": true });
                let _ =
                    timeout(EXIT_DEADLINE, self.connection.call(None, "Target.setAutoAttach", let_go)).await;
                self.connection.stop_listening(BROWSER_SESSION);
            }
            None => {}
        }
    }
}
