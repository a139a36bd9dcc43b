//! Finds each page of a run a browser, and another if a remote one dies under it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pageglass_engine::engine::Engine;
use pageglass_model::policy::Endpoint;
use pageglass_model::redact::Redactor;
use pageglass_model::text::{abridge, counted};
use pageglass_model::{EngineName, Failure};
use pageglass_project::site::PageJob;
use pageglass_session::browser::Browser;
use pageglass_session::browser::pool::{Demand, PoolUse};

use crate::Plan;
use crate::visit::loader::VisitError;
use crate::visit::result::VisitResult;

/// A page that has outlived so many browsers is likely what ends them.
const MAX_ATTEMPTS: usize = 3;

pub struct Leases<'a> {
    browser: &'a Browser,
    pub engine: EngineName,
    /// Only a browser that can reach our proxy will do.
    needs_proxy: bool,
    /// None without `--remote`.
    spread: Option<PoolUse>,
    jobs: usize,
    /// Why no browser could be had. The pages that are left do not each wait to hear it again.
    unavailable: OnceLock<Failure>,
    told: Mutex<Told>,
}

#[derive(Default)]
struct Told {
    notes: BTreeSet<String>,
    retried: Vec<String>,
}

/// What a run must say of a browser that is elsewhere.
pub fn caveats(engine: &dyn Engine, is_on_loopback: bool) -> Vec<String> {
    let policy =
        "the origin policy was not enforced: the remote browser cannot reach the proxy on this machine";
    let loopback = "to the remote browser, a loopback address is its own machine, and not this one";
    let notes = [policy].into_iter().chain(is_on_loopback.then_some(loopback));
    notes.filter(|_| engine.options().locality.is_elsewhere()).map(str::to_owned).collect()
}

impl<'a> Leases<'a> {
    pub fn new(browser: &'a Browser, engine: EngineName, plan: &Plan) -> Result<Self, Failure> {
        let spread = browser.pool(engine)?.map(|pool| pool.spread());
        let (needs_proxy, jobs) = (plan.options.lockdown || browser.launch.proxy.is_some(), plan.jobs);
        Ok(Self {
            browser,
            engine,
            needs_proxy,
            spread,
            jobs,
            unavailable: OnceLock::new(),
            told: Mutex::default(),
        })
    }

    fn tell(&self, change: impl FnOnce(&mut Told)) {
        change(&mut self.told.lock().unwrap_or_else(PoisonError::into_inner));
    }

    /// `audit` gets the browser that was found.
    pub async fn with_browser<Audit>(
        &self,
        job: &PageJob,
        audit: impl Fn(Arc<dyn Engine>) -> Audit,
    ) -> Result<VisitResult, VisitError>
    where
        Audit: Future<Output = Result<VisitResult, VisitError>>,
    {
        let Some(PoolUse(pool)) = &self.spread else {
            let engine = self.browser.engine(self.engine).await?;
            let (was_paced, outcome) = (engine.paces_frames(), audit(engine.clone()).await);
            // Frames stalled in some tab, perhaps in a second load that gave up in silence. A state's tab is never
            // paced, and its steps may write.
            if was_paced && !engine.paces_frames() && job.state.is_none() {
                return audit(self.browser.engine(self.engine).await?).await;
            }
            return outcome;
        };
        let is_on_loopback =
            job.url.as_ref().ok().and_then(Endpoint::of).is_some_and(|own| own.is_loopback());
        let prefers_near = is_on_loopback || self.needs_proxy;
        for attempt in 1..=MAX_ATTEMPTS {
            self.unavailable.get().cloned().map_or(Ok(()), Err)?;
            let lease = pool.lease(Demand { most_browsers: self.jobs, prefers_near }).await;
            let lease = lease.map_err(|failure| self.unavailable.get_or_init(|| failure).clone())?;
            let outcome = audit(lease.engine.clone()).await;
            // Even a result counts only if its browser lived to the end, since some checks give up in silence.
            if lease.remote_session.is_answered().await {
                self.tell(|told| told.notes.extend(caveats(&*lease.engine, is_on_loopback)));
                return outcome;
            }
            self.tell(|told| told.retried.extend((attempt == 1).then(|| job.name.clone())));
        }
        let error = format!("{MAX_ATTEMPTS} remote browsers in turn were lost while they had this page");
        Err(Failure::new(
            error,
            "See the service's log: the page may need more memory or time than it gives.",
        )
        .into())
    }

    pub fn notes(&self, redactor: &Redactor) -> Vec<String> {
        let Told { notes, retried } =
            std::mem::take(&mut *self.told.lock().unwrap_or_else(PoisonError::into_inner));
        let retries = retried.first().map(|first| {
            let (pages, first) = (counted(retried.len(), "page"), redactor.text(first));
            format!("a remote browser was lost: retried {pages} on another, first {}", abridge(&first, 55))
        });
        let failures = self.spread.iter().flat_map(|PoolUse(pool)| pool.take_failures());
        let failures: BTreeSet<String> = failures.map(|failure| failure.error).collect();
        retries.into_iter().chain(notes).chain(failures).collect()
    }
}
