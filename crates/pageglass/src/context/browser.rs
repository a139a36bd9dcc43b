//! The browser that commands open their pages in.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pageglass_browser::engine::Engine;
use pageglass_browser::engine::cdp::Chromium;
use pageglass_model::Failure;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use crate::launch::Launch;

/// More would slow each other down enough to distort what they measure.
const PAGES_AT_ONCE: usize = 2;

/// Started when first needed, kept warm, and started again if it died.
pub struct Browser {
    pub launch: Launch,
    /// Set for one that separate calls share.
    pub name: Option<String>,
    /// With this, it never starts, and cancels the command that wants it to.
    wanted: Option<CancellationToken>,
    started: Mutex<Option<Arc<dyn Engine>>>,
    /// Held while it starts or closes.
    changing: tokio::sync::Mutex<()>,
    pages: Semaphore,
}

impl Browser {
    pub fn new(launch: Launch) -> Self {
        Self {
            launch,
            name: None,
            wanted: None,
            started: Mutex::default(),
            changing: Default::default(),
            pages: Semaphore::new(PAGES_AT_ONCE),
        }
    }

    pub fn shared(launch: Launch, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..Self::new(launch) }
    }

    pub fn withheld(self, wanted: CancellationToken) -> Self {
        Self { wanted: Some(wanted), ..self }
    }

    pub fn is_in_background(&self) -> bool {
        self.name.is_some() && self.wanted.is_none()
    }

    pub fn program(&self) -> Result<PathBuf, Failure> {
        self.launch.program()
    }

    fn started(&self) -> MutexGuard<'_, Option<Arc<dyn Engine>>> {
        self.started.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// And not closed since, though it may have died.
    pub fn was_started(&self) -> bool {
        self.started().is_some()
    }

    pub fn running(&self) -> Option<Arc<dyn Engine>> {
        self.started().clone().filter(|engine| engine.is_running())
    }

    pub async fn engine(&self) -> Result<Arc<dyn Engine>, Failure> {
        if self.launch.reuse_session && self.launch.connect.is_none() {
            return Err(Failure::new(
                "--reuse-session needs --connect",
                "Name the running browser with --connect URL.",
            ));
        }
        if let Some(wanted) = &self.wanted {
            if self.launch.connect.is_none() {
                self.program()?;
            }
            wanted.cancel();
            return std::future::pending().await;
        }
        let _changing = self.changing.lock().await;
        if let Some(engine) = self.running() {
            return Ok(engine);
        }
        // One that died still holds its profile.
        let dead = self.started().clone();
        if let Some(dead) = dead {
            dead.close().await;
        }
        let engine = Arc::new(match self.launch.debugging_address()? {
            Some(address) => Chromium::connect(&address, self.launch.options()?).await?,
            None => Chromium::launch(&self.program()?, self.launch.options()?).await?,
        });
        Ok(self.started().insert(engine).clone())
    }

    /// Waits for a turn to open a page.
    pub async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        self.pages.acquire().await.ok()
    }

    /// The same for a page that is timed, beside which no audit may run.
    pub async fn sole_turn(&self) -> Option<SemaphorePermit<'_>> {
        self.pages.acquire_many(PAGES_AT_ONCE as u32).await.ok()
    }

    pub async fn close(&self) {
        let _changing = self.changing.lock().await;
        let engine = self.started().take();
        if let Some(engine) = engine {
            engine.close().await;
        }
    }
}
