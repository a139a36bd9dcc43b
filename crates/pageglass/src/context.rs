//! What every command may use: the store, the browser, and the limits set when the process started.

mod browser;
mod pool;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use browser::Browser;
use pageglass_engine::engine::Engine;
use pageglass_model::{EngineName, Failure};
pub use pool::{Demand, Spread};
use tokio::sync::Mutex;

use crate::config::{Choice, Project};
use crate::session::{Dialogs, Session};
use crate::store::Store;

#[derive(serde::Deserialize, serde::Serialize)]
pub struct Progress {
    pub done: f64,
    pub total: f64,
    pub message: String,
    /// A line to keep, and not a step to show in passing.
    pub is_news: bool,
}

#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub workspace: PathBuf,
    pub config_choice: Choice,
    /// Read afresh for each command, so that a server follows edits.
    pub project: Arc<Project>,
    /// Where a command that is cut short says what it has stored.
    pub parting_note: Arc<OnceLock<String>>,
    /// The caller is an agent, and may read nothing outside the workspace.
    pub confined: bool,
    /// Set for a flow: the one folder in which its steps write files.
    pub files: Option<PathBuf>,
    pub lockdown: bool,
    pub allow_origin: Vec<String>,
    /// The caller's `--engine`s.
    pub engines: Vec<EngineName>,
    pub page_deadline: Duration,
    /// `--timeout`, if it was given.
    pub timeout: Option<Duration>,
    /// False under `--verdict off`.
    pub checks_verdicts: bool,
    /// What `--dialog` asks for.
    pub dialogs: Dialogs,
    /// The caller's `PAGEGLASS_SECRET_*` variables, by the rest of their names in lower case.
    pub secrets: BTreeMap<String, String>,
    pub browser: Arc<Browser>,
    /// The remote browser that one page of a run was given.
    pub lent: Option<Arc<dyn Engine>>,
    /// The driven tabs. A verb holds it while it runs.
    pub session: Arc<Mutex<Session>>,
    pub on_progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Context {
    /// With the config read, and its origin policy added to the caller's.
    pub fn configured(&self) -> Result<Self, Failure> {
        let Some(project) = self.config_choice.load(self)? else { return Ok(self.clone()) };
        Ok(Self {
            lockdown: self.lockdown || project.config.lockdown,
            allow_origin: [&self.allow_origin[..], &project.config.allow_origins].concat(),
            config_choice: Choice::Settled,
            project: Arc::new(project),
            ..self.clone()
        })
    }

    pub fn engine_name(&self) -> EngineName {
        self.engines.first().copied().unwrap_or(self.browser.launch.first_engine())
    }

    /// The one engine that this command's pages open in.
    pub async fn engine(&self) -> Result<Arc<dyn Engine>, Failure> {
        if self.engines.iter().any(|name| *name != self.engine_name()) {
            let error = "only an audit of addresses takes several engines";
            return Err(Failure::new(error, "Give one --engine.").blocking());
        }
        match &self.lent {
            Some(engine) => Ok(engine.clone()),
            None => self.browser.engine(self.engine_name()).await,
        }
    }

    /// The real path of something that the caller named, if it exists and may be read.
    pub fn readable(&self, path: &Path) -> Result<PathBuf, Failure> {
        self.real_path(path).map_err(Failure::blocking)
    }

    fn real_path(&self, path: &Path) -> Result<PathBuf, Failure> {
        let joined = self.workspace.join(path);
        // The nearest part that exists decides, so that the answer never tells what lies outside.
        let existing = joined.ancestors().find_map(|part| part.canonicalize().ok()).unwrap_or_default();
        if self.confined && !existing.starts_with(&self.workspace) {
            return Err(Failure::new(
                format!("{} is outside the workspace {}", path.display(), self.workspace.display()),
                "Over MCP, only files below the server's working directory are read. Serve it and give its URL.",
            ));
        }
        joined.canonicalize().map_err(|error| {
            let cause = if error.kind() == std::io::ErrorKind::NotFound {
                "no such file or folder".into()
            } else {
                error.to_string()
            };
            Failure::new(
                format!("cannot read {}: {cause}", path.display()),
                "Check the path. A URL starts with http:// or https://.",
            )
        })
    }
}

pub fn secrets_in_environment() -> BTreeMap<String, String> {
    let secret = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.to_str()?.strip_prefix("PAGEGLASS_SECRET_")?.to_lowercase(), value.into_string().ok()?))
    };
    std::env::vars_os().filter_map(secret).collect()
}
