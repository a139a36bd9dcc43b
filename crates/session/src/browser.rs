//! The browsers that commands open their pages in: one of each engine, or a pool of remote ones.

pub mod pool;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use pageglass_engine::engine::Engine;
use pageglass_log::InPhase;
use pageglass_model::{EngineName, Failure};
use pool::Pool;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use crate::launch::Launch;

/// More would slow each other down enough to distort what they measure.
const PAGES_AT_ONCE: usize = 2;

type Started = BTreeMap<EngineName, Arc<dyn Engine>>;

/// Started when first needed, kept warm, and started again if it died.
pub struct Browser {
    pub launch: Launch,
    /// Set for one that separate calls share.
    pub name: Option<String>,
    /// With this, it never starts, and cancels the command that wants it to.
    wanted: Option<CancellationToken>,
    started: Mutex<Started>,
    pools: Mutex<BTreeMap<EngineName, Arc<Pool>>>,
    /// Those in which audits emulate a touch screen.
    for_touch: OnceLock<Box<Self>>,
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
            pools: Mutex::default(),
            for_touch: OnceLock::new(),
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

    fn started(&self) -> MutexGuard<'_, Started> {
        self.started.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn pools(&self) -> MutexGuard<'_, BTreeMap<EngineName, Arc<Pool>>> {
        self.pools.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// None without `--remote`.
    pub fn pool(&self, name: EngineName) -> Result<Option<Arc<Pool>>, Failure> {
        let mut pools = self.pools();
        if !self.launch.remote.is_empty() && self.wanted.is_none() && !pools.contains_key(&name) {
            pools.insert(name, Pool::new(name, &self.launch)?);
        }
        Ok(pools.get(&name).cloned())
    }

    /// And not closed since, though it may have died.
    pub fn was_started(&self) -> bool {
        !self.started().is_empty() || self.pools().values().any(|pool| pool.has_lent())
    }

    /// That of the driven page, if several are.
    pub fn running(&self) -> Option<Arc<dyn Engine>> {
        let first = self.launch.first_engine();
        [first].iter().chain(EngineName::ALL).find_map(|name| self.running_as(*name))
    }

    fn running_as(&self, name: EngineName) -> Option<Arc<dyn Engine>> {
        let own = self.started().get(&name).filter(|engine| engine.is_running()).cloned();
        own.or_else(|| self.pools().get(&name)?.running())
    }

    pub async fn engine(&self, name: EngineName) -> Result<Arc<dyn Engine>, Failure> {
        if self.launch.reuse_session && self.launch.connect.is_none() {
            return Err(Failure::new(
                "--reuse-session needs --connect",
                "Name the running browser with --connect URL.",
            ));
        }
        if let Some(wanted) = &self.wanted {
            if self.launch.connect.is_none() && self.launch.remote.is_empty() {
                self.launch.programs(name)?;
            }
            wanted.cancel();
            return std::future::pending().await;
        }
        if let Some(pool) = self.pool(name)? {
            return pool.first().await;
        }
        let _changing = self.changing.lock().await;
        if let Some(engine) = self.running_as(name) {
            return Ok(engine);
        }
        // One that died still holds its profile.
        let dead = self.started().get(&name).cloned();
        if let Some(dead) = dead {
            dead.close().await;
        }
        let engine = self.launch.start(name).in_phase(format!("start {name}")).await?;
        self.started().insert(name, engine.clone());
        Ok(engine)
    }

    /// One like `engine` that does not claim to have a mouse, if this machine starts the browsers.
    pub async fn for_touch(&self, engine: Arc<dyn Engine>) -> Result<Arc<dyn Engine>, Failure> {
        if self.launch.connect.is_some() || !self.launch.remote.is_empty() {
            return Ok(engine);
        }
        let launch = || Launch { is_for_touch: true, profile: None, ..self.launch.clone() };
        self.for_touch.get_or_init(|| Self::new(launch()).into()).engine(engine.name()).await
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
        futures_util::future::join_all(self.for_touch.get().map(|own| own.close_own())).await;
        self.close_own().await;
    }

    async fn close_own(&self) {
        let _changing = self.changing.lock().await;
        let started = std::mem::take(&mut *self.started());
        futures_util::future::join_all(started.values().map(|engine| engine.close())).await;
        let pools = std::mem::take(&mut *self.pools());
        futures_util::future::join_all(pools.values().map(|pool| pool.close())).await;
    }
}

/// The names of the browsers whose background process is alive.
pub fn running_names() -> Vec<String> {
    #[cfg(unix)]
    return crate::socket::running_names();
    #[cfg(not(unix))]
    Vec::new()
}
