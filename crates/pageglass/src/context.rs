//! What every command may use: the store, the browser, and the limits set when the process started.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use pageglass_browser::discover;
use pageglass_browser::engine::Engine;
use pageglass_browser::engine::cdp::Chromium;
use pageglass_model::Failure;
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};

use crate::session::Session;
use crate::store::Store;

/// More would slow each other down enough to distort what they measure.
const PAGES_AT_ONCE: usize = 2;

pub struct Progress {
    pub done: f64,
    pub total: f64,
    pub message: String,
}

#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub workspace: PathBuf,
    /// The caller is an agent, and may read nothing outside the workspace.
    pub confined: bool,
    /// Set for a flow: the one folder in which its steps write files.
    pub files: Option<PathBuf>,
    pub lockdown: bool,
    pub allow_origin: Vec<String>,
    pub page_deadline: Duration,
    /// `--timeout`, if it was given.
    pub timeout: Option<Duration>,
    /// False under `--verdict off`.
    pub checks_verdicts: bool,
    /// The caller's `PAGEGLASS_SECRET_*` variables, by the rest of their names in lower case.
    pub secrets: BTreeMap<String, String>,
    pub browser: Arc<Browser>,
    /// The driven tabs. A verb holds it while it runs.
    pub session: Arc<Mutex<Session>>,
    pub on_progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Context {
    /// The real path of something that the caller named, if it exists and may be read.
    pub fn readable(&self, path: &Path) -> Result<PathBuf, Failure> {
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

/// Started when first needed, kept warm, and started again if it died.
pub struct Browser {
    setting: Option<PathBuf>,
    running: Mutex<Option<Arc<dyn Engine>>>,
    pages: Semaphore,
}

impl Browser {
    pub fn new(setting: Option<PathBuf>) -> Self {
        Self { setting, running: Mutex::default(), pages: Semaphore::new(PAGES_AT_ONCE) }
    }

    pub fn program(&self) -> Result<PathBuf, Failure> {
        discover::chromium(self.setting.as_deref())
    }

    pub async fn engine(&self) -> Result<Arc<dyn Engine>, Failure> {
        let mut running = self.running.lock().await;
        if let Some(engine) = running.as_ref().filter(|engine| engine.is_running()) {
            return Ok(engine.clone());
        }
        Ok(running.insert(Arc::new(Chromium::launch(&self.program()?).await?)).clone())
    }

    /// Waits for a turn to open a page.
    pub async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        self.pages.acquire().await.ok()
    }

    pub async fn close(&self) {
        if let Some(engine) = self.running.lock().await.take() {
            engine.close().await;
        }
    }
}
