//! Safari, over WebDriver alone. With no inspector it has no events, no isolated world and no proxy: it can be
//! audited for what a script and a screenshot show, and all else is refused.

mod refusals;
mod tab;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use pageglass_model::{Capability, EngineName, Failure, Lack};
use serde_json::json;
use tab::SafariTab;
use tokio::process::Command;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::timeout;

use super::browser::until_ready;
use super::driver::Driver;
use super::ports;
use crate::engine::{Engine, Options, Tab, TabOptions};
use crate::process::ProcessTree;
use crate::{Error, Result};

/// For the pages that are ahead of this one.
const TURN_DEADLINE: Duration = Duration::from_secs(15 * 60);

pub struct Safari {
    server: Mutex<ProcessTree>,
    port: u16,
    version: String,
    options: Options,
    /// It has one session at a time, and each begins with no cookies.
    turn: Arc<Semaphore>,
}

impl Safari {
    pub async fn launch(program: &Path, options: Options) -> Result<Self> {
        let refuse = |cause: String| {
            let error = format!("the browser {} did not start: {cause}", program.display());
            Failure::new(error, "Run `safaridriver --enable` once, and end any other session of it.")
                .blocking()
        };
        let port = ports::free().map_err(|error| refuse(error.to_string()))?;
        let mut command = Command::new(program);
        command.args(["-p", &port.to_string()]);
        let server = ProcessTree::spawn_tethered(command).map_err(|error| refuse(error.to_string()))?;
        let listening = until_ready("it", &server, || std::net::TcpStream::connect(("127.0.0.1", port)).ok());
        drop(listening.await.map_err(|error| refuse(error.to_string()))?);
        let session = Driver::connect(port, json!({})).await.map_err(|error| refuse(error.to_string()))?;
        session.end().await;
        Ok(Self {
            server: server.into(),
            port,
            version: session.version,
            options,
            turn: Semaphore::new(1).into(),
        })
    }
}

fn uninspected<T>() -> Result<T> {
    Err(Lack(EngineName::Webkit, Capability::Inspection).into())
}

#[async_trait]
impl Engine for Safari {
    fn name(&self) -> EngineName {
        EngineName::Webkit
    }

    fn version(&self) -> &str {
        &self.version
    }

    fn is_running(&self) -> bool {
        !self.turn.is_closed()
    }

    fn process_id(&self) -> Option<u32> {
        self.server.try_lock().ok()?.id()
    }

    fn options(&self) -> &Options {
        &self.options
    }

    fn takes_proxy(&self) -> bool {
        false
    }

    async fn open(&self, options: TabOptions) -> Result<Box<dyn Tab>> {
        if options.journal.keeps_traffic() {
            let error = "Safari can be audited but not driven, since safaridriver tells nothing of errors or requests";
            return Err(Failure::new(error, "Use WebKitGTK on Linux, or another --engine.")
                .blocking()
                .into());
        }
        let turn = timeout(TURN_DEADLINE, self.turn.clone().acquire_owned()).await;
        let turn = turn
            .map_err(|_| Error::Unresponsive(TURN_DEADLINE.as_secs()))?
            .map_err(|_| Error::BrowserGone)?;
        let wanted = json!({ "unhandledPromptBehavior": "dismiss", "timeouts": { "script": 90_000 },
            "acceptInsecureCerts": self.options.pages.egress.is_insecure });
        let driver = Arc::new(Driver::connect(self.port, wanted).await?);
        let tab = SafariTab { driver, journal: options.journal, proxy: options.proxy, turn: Some(turn) };
        tab.set_viewport(options.viewport).await?;
        Ok(Box::new(tab))
    }

    async fn close(&self) {
        // A session that is not ended keeps Safari from the next run.
        let _ended = timeout(Duration::from_secs(5), self.turn.acquire()).await;
        self.turn.close();
        self.server.lock().await.kill().await;
    }
}
