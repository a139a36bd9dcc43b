//! Visits one page job, in each of the run's engines.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use pageglass_engine::engine::Engine;
use pageglass_log::InPhase;
use pageglass_model::policy::Policy;
use pageglass_model::redact::Redactor;
use pageglass_model::route::{path_of, route_of};
use pageglass_model::run::PageResult;
use pageglass_model::{EngineName, Failure};
use pageglass_project::site::PageJob;
use pageglass_session::command::Context;
use pageglass_session::login::Login;
use pageglass_session::progress::{Kind, Progress};
use pageglass_source::Tree;
use pageglass_store::runs::Draft;

use crate::scheduler::leases::Leases;
use crate::visit::loader::{JobLoader, VisitError};
use crate::visit::result::VisitResult;
use crate::visit::shared::SharedState;
use crate::visit::{Visit, too_slow};
use crate::{Plan, devices, engines};

/// What the visits share.
pub struct Workers<'a> {
    pub context: &'a Context,
    pub plan: &'a Plan,
    pub draft: Option<Arc<Draft>>,
    pub tree: Tree,
    pub policy: Policy,
    pub login: Option<Login>,
    pub slots: Vec<EngineSlot<'a>>,
    pub count: PageCount,
}

/// What the visits in one engine share.
pub struct EngineSlot<'a> {
    /// Its version, in a run that has others.
    browser: Option<String>,
    shared: SharedState,
    pub leases: Leases<'a>,
}

/// One job in one engine.
#[derive(Clone, Copy)]
struct Turn<'a> {
    slot: &'a EngineSlot<'a>,
    /// Of the slot.
    position: usize,
    /// Of the page in the run.
    number: usize,
    job: &'a PageJob,
    /// Which of how many devices it is seen as.
    share: (usize, usize),
}

#[derive(Default)]
pub struct PageCount {
    pub done: AtomicUsize,
    pub total: AtomicUsize,
    /// In thousandths of a page. Progress never goes back, whichever page tells of it.
    furthest: AtomicUsize,
}

pub struct JobResult {
    /// One for each engine.
    pub visits: Vec<VisitResult>,
    /// What the address gave, if that is no page.
    pub why_no_page: Option<String>,
}

impl<'a> EngineSlot<'a> {
    pub fn new(
        context: &'a Context,
        engine: EngineName,
        browser: Option<String>,
        plan: &Plan,
    ) -> Result<Self, Failure> {
        Ok(Self {
            browser,
            shared: SharedState::default(),
            leases: Leases::new(&context.browser, engine, plan)?,
        })
    }
}

impl JobResult {
    pub fn failed(job: &PageJob, engines: &[EngineName], failure: &Failure, redactor: &Redactor) -> Self {
        let visits =
            engines.iter().map(|engine| labelled(job, *engine, Err(failure.clone().into()), redactor));
        Self { visits: visits.collect(), why_no_page: None }
    }
}

fn labelled(
    job: &PageJob,
    engine: EngineName,
    outcome: Result<VisitResult, VisitError>,
    redactor: &Redactor,
) -> VisitResult {
    let mut visited = outcome.unwrap_or_else(|VisitError { failure, http_status, .. }| {
        PageResult { http_status, ..PageResult::failed(job.name.clone(), failure) }.into()
    });
    let page = &mut visited.page;
    (page.state, page.site, page.place) = (Some(job.state_name().into()), job.site.clone(), job.place);
    (page.route, page.engine) = (job.url.as_ref().ok().map(|url| route_of(url, redactor)), Some(engine));
    if let Some(story) = &job.story {
        page.story = Some(story.clone());
        page.error = page.error.take().map(|error| format!("{}: {error}", story.label()));
    }
    visited
}

impl Workers<'_> {
    pub async fn visit(&self, index: usize, job: &PageJob) -> JobResult {
        let redactor = self.context.redactor();
        let url = match &job.url {
            Ok(url) => url,
            Err(failure) => return JobResult::failed(job, self.plan.options.engines(), failure, redactor),
        };
        let mut outcome = JobResult { visits: Vec::new(), why_no_page: None };
        for (position, slot) in self.slots.iter().enumerate() {
            let found = outcome.visits.iter().flat_map(|visit| &visit.findings);
            let explained: HashSet<String> = found.map(|finding| finding.id.clone()).collect();
            let mut plan = Plan { explained, ..self.plan.clone() };
            plan.settings.expected_status = job.route.expect_status;
            let turn =
                Turn { slot, position, number: index * self.slots.len() + position + 1, job, share: (0, 1) };
            let attempt = |engine| self.attempt(turn, &plan, engine);
            let phase = std::fmt::from_fn(|out| {
                let state = job.state.as_ref().map(|state| format!(" ({})", state.name)).unwrap_or_default();
                write!(out, "page {}{state} in {}", path_of(url.as_str(), redactor), slot.leases.engine)
            });
            let result = slot.leases.with_browser(job, attempt).in_phase(phase).await;
            if let (0, Err(VisitError { is_no_page: true, failure, .. })) = (position, &result) {
                outcome.why_no_page = Some(failure.error.clone());
            }
            let mut visited = labelled(job, slot.leases.engine, result, redactor);
            visited.page.browser.clone_from(&slot.browser);
            outcome.visits.push(visited);
        }
        if self.slots.len() > 1 {
            engines::fold(&mut outcome.visits);
            engines::compare(&mut outcome.visits, self.plan, &route_of(url, redactor), job.route.critical);
        }
        if let Some(story) = &job.story {
            let findings = outcome.visits.iter_mut().flat_map(|visited| &mut visited.findings);
            findings.for_each(|finding| finding.set_story(story));
        }
        outcome
    }

    /// A script may ask what device it runs on only once, so each device has a load of its own.
    async fn attempt(
        &self,
        turn: Turn<'_>,
        plan: &Plan,
        engine: Arc<dyn Engine>,
    ) -> Result<VisitResult, VisitError> {
        let plans = devices::plans_for(plan, turn.job, engine.name())?;
        let (count, mut so_far) = (plans.len(), None::<VisitResult>);
        for (index, mut own) in plans.into_iter().enumerate() {
            if let Some(earlier) = &mut so_far {
                own.earlier = std::mem::take(&mut earlier.carried).into();
            }
            let engine = match own.emulated().has_touch {
                true => Box::pin(self.context.browser.for_touch(engine.clone())).await?,
                false => engine.clone(),
            };
            let visited = self.visit_once(Turn { share: (index, count), ..turn }, &own, engine).await?;
            match &mut so_far {
                Some(earlier) => devices::join(earlier, visited),
                None => so_far = Some(visited),
            }
        }
        let visited = so_far.ok_or_else(|| Failure::new("no device has its widths", "Audit it again."))?;
        turn.slot.shared.claim(turn.number, visited.findings.iter().map(|finding| &finding.id));
        Ok(visited)
    }

    async fn visit_once(
        &self,
        Turn { slot, position, number, job, share: (nth, of) }: Turn<'_>,
        plan: &Plan,
        engine: Arc<dyn Engine>,
    ) -> Result<VisitResult, VisitError> {
        slot.shared.forget(number);
        let draft = self.draft.as_deref();
        let draft = draft.ok_or_else(|| Failure::new("the run has no folder", "Please report this."))?;
        let context = self.context;
        let deadline =
            context.options.page_deadline + plan.project.config.capturing.load_limit.unwrap_or_default();
        let name =
            slot.browser.as_ref().map_or(job.name.clone(), |_| format!("{} in {}", job.name, engine.name()));
        let progress = |share: f64, step: &str| {
            let share = (nth as f64 + share) / of as f64;
            self.count.tell(context, &name, (position as f64 + share) / self.slots.len() as f64, step)
        };
        let visit = Visit {
            engine: &*engine,
            plan,
            store: context.store(),
            draft,
            tree: &self.tree,
            number,
            job: Some(job),
            shared: &slot.shared,
            deadline,
            progress: &progress,
            reporter: &context.progress,
        };
        let loader =
            JobLoader { visit, job, policy: &self.policy, login: self.login.as_ref(), pins: OnceLock::new() };
        let deadline = deadline.saturating_add(plan.time_for_conditions(deadline));
        let audited =
            tokio::time::timeout(deadline, loader.audit(context, plan.isolation(engine.clone())).boxed())
                .await;
        audited.unwrap_or_else(|_| Err(too_slow(&name, deadline).into()))
    }
}

impl PageCount {
    /// Told at once, since the other pages may be silent for long.
    pub fn finish_one(&self, context: &Context) {
        let (done, total) =
            (self.done.fetch_add(1, Ordering::Relaxed) + 1, self.total.load(Ordering::Relaxed));
        self.reach(context, done * 1000, total, format!("{done}/{total} done"));
    }

    fn tell(&self, context: &Context, name: &str, share: f64, step: &str) {
        let [done, total] = [&self.done, &self.total].map(|count| count.load(Ordering::Relaxed));
        let place = if total > 1 { format!("{}/{total} ", done + 1) } else { String::new() };
        let message = context.redactor().text(&format!("{place}{name}: {step}"));
        self.reach(context, done * 1000 + (share * 1000.0) as usize, total, message);
    }

    /// Pages go on side by side, and the figure must not fall back.
    fn reach(&self, context: &Context, thousandths: usize, total: usize, message: String) {
        let done = self.furthest.fetch_max(thousandths, Ordering::Relaxed).max(thousandths) as f64 / 1000.0;
        context.progress.tell(Progress { done, total: total as f64, message, kind: Kind::Step });
    }
}
