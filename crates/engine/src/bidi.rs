//! Firefox, over the WebDriver BiDi that it has built in.

mod context;
mod history;
mod launch;
mod log;
mod network;
mod observing;
mod preferences;
mod router;
mod session;
mod steering;
mod storage;
mod tab;
mod values;
mod window;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use pageglass_model::EngineName;
pub use preferences::preferences;
use serde_json::{Value, json};
use session::Session;
use tokio::time::timeout;

use crate::engine::{Engine, Options, Tab, TabOptions};
use crate::transport::{Channel, Connection, parse};
use crate::{Error, Result, locked};

const BROWSER_DEADLINE: Duration = Duration::from_secs(60);

/// Only one window of a Firefox has the focus, and a page without it shows no focus ring and closes its menus.
/// So each context that is open has a process to itself, which the next one reuses.
pub struct Firefox {
    /// None for a session that someone else made, which is all there is.
    program: Option<PathBuf>,
    sessions: Mutex<Vec<Arc<Session>>>,
    version: String,
    options: Options,
    process_id: Option<u32>,
}

impl Firefox {
    pub async fn launch(program: &Path, options: Options) -> Result<Self> {
        let session = launch::launch(program, &options).await?;
        Ok(Self::around(session, Some(program.to_owned()), options))
    }

    /// What a session must be made with. Dialogs are left for us to answer.
    pub fn capabilities() -> Value {
        json!({ "unhandledPromptBehavior": { "default": "ignore", "beforeUnload": "ignore", "file": "dismiss" } })
    }

    /// Takes over a session that someone else made, with the capabilities that it was given.
    pub async fn attach(channel: Channel, capabilities: &Value, options: Options) -> Result<Self> {
        Ok(Self::around(Session::over(Connection::over_bidi(channel), capabilities).await?, None, options))
    }

    fn around(session: Session, program: Option<PathBuf>, options: Options) -> Self {
        let (version, process_id) = (session.version.clone(), session.process_id);
        Self { program, sessions: vec![Arc::new(session)].into(), version, options, process_id }
    }

    async fn idle_session(&self) -> Result<Arc<Session>> {
        let is_idle = |session: &&Arc<Session>| Arc::strong_count(session) == 1 || self.program.is_none();
        let idle = {
            let mut sessions = locked(&self.sessions);
            sessions.retain(|session| session.connection.is_open());
            sessions.iter().find(is_idle).cloned()
        };
        if let Some(session) = idle {
            return Ok(session);
        }
        let session =
            Arc::new(launch::launch(self.program.as_ref().ok_or(Error::BrowserGone)?, &self.options).await?);
        locked(&self.sessions).push(session.clone());
        Ok(session)
    }
}

/// A call that the browser answers even while a page hangs. It is sent at once.
fn ask(connection: &Connection, method: &str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
    let reply = timeout(BROWSER_DEADLINE, connection.call(None, method, params));
    async { parse(reply.await.map_err(|_| Error::Unresponsive(BROWSER_DEADLINE.as_secs()))??.get()) }
}

#[async_trait]
impl Engine for Firefox {
    fn name(&self) -> EngineName {
        EngineName::Firefox
    }

    fn version(&self) -> &str {
        &self.version
    }

    fn is_running(&self) -> bool {
        locked(&self.sessions).iter().any(|session| session.connection.is_open())
    }

    fn process_id(&self) -> Option<u32> {
        self.process_id
    }

    fn options(&self) -> &Options {
        &self.options
    }

    async fn open(&self, options: TabOptions) -> Result<Box<dyn Tab>> {
        let session = self.idle_session().await?;
        let context = context::Context::create(session, &options, &self.options).await?;
        Ok(Box::new(tab::BidiTab::open(context, options.journal).await?))
    }

    async fn close(&self) {
        let sessions = std::mem::take(&mut *locked(&self.sessions));
        futures_util::future::join_all(sessions.iter().map(|session| session.end())).await;
    }
}
