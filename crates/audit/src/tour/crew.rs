//! Visits one stop of a tour, in each of the run's engines.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use pageglass_engine::engine::Engine;
use pageglass_model::policy::Policy;
use pageglass_model::redact::Redactor;
use pageglass_model::route::route_of;
use pageglass_model::run::PageResult;
use pageglass_model::{EngineName, Failure};
use pageglass_project::site::Stop;
use pageglass_session::command::Context;
use pageglass_session::login::Login;
use pageglass_session::progress::Progress;
use pageglass_source::Tree;
use pageglass_store::runs::Draft;

use super::lender::Lender;
use crate::visit::arrival::{Arrival, Unvisited};
use crate::visit::known::Known;
use crate::visit::visited::Visited;
use crate::visit::{Visit, too_slow};
use crate::{Plan, engines};

/// What the visits share.
pub struct Crew<'a> {
    pub context: &'a Context,
    pub plan: &'a Plan,
    pub draft: Option<Arc<Draft>>,
    pub tree: Tree,
    pub policy: Policy,
    pub login: Option<Login>,
    pub seats: Vec<Seat<'a>>,
    pub tally: Tally,
}

/// What the visits in one engine share.
pub struct Seat<'a> {
    /// Its version, in a run that has others.
    browser: Option<String>,
    known: Known,
    pub lender: Lender<'a>,
}

#[derive(Default)]
pub struct Tally {
    pub done: AtomicUsize,
    pub total: AtomicUsize,
    /// In thousandths of a page. Progress never goes back, whichever page tells of it.
    furthest: AtomicUsize,
}

pub struct Outcome {
    /// One for each engine.
    pub visits: Vec<Visited>,
    /// What the address gave, if that is no page.
    pub why_no_page: Option<String>,
}

impl<'a> Seat<'a> {
    pub fn new(
        context: &'a Context,
        engine: EngineName,
        browser: Option<String>,
        plan: &Plan,
    ) -> Result<Self, Failure> {
        Ok(Self { browser, known: Known::default(), lender: Lender::new(&context.browser, engine, plan)? })
    }
}

impl Outcome {
    pub fn failed(stop: &Stop, engines: &[EngineName], failure: &Failure) -> Self {
        let visits = engines.iter().map(|engine| labelled(stop, *engine, Err(failure.clone().into())));
        Self { visits: visits.collect(), why_no_page: None }
    }
}

fn labelled(stop: &Stop, engine: EngineName, outcome: Result<Visited, Unvisited>) -> Visited {
    let mut visited = outcome.unwrap_or_else(|Unvisited { failure, http_status, .. }| {
        PageResult { http_status, ..PageResult::failed(stop.name.clone(), failure) }.into()
    });
    let page = &mut visited.page;
    (page.state, page.site, page.place) = (Some(stop.state_name().into()), stop.site.clone(), stop.place);
    (page.route, page.engine) = (stop.url.as_ref().ok().map(route_of), Some(engine));
    visited
}

impl Crew<'_> {
    pub async fn visit(&self, index: usize, stop: &Stop) -> Outcome {
        let url = match &stop.url {
            Ok(url) => url,
            Err(failure) => return Outcome::failed(stop, self.plan.options.engines(), failure),
        };
        let mut outcome = Outcome { visits: Vec::new(), why_no_page: None };
        for (position, seat) in self.seats.iter().enumerate() {
            let found = outcome.visits.iter().flat_map(|visit| &visit.findings);
            let explained: HashSet<String> = found.map(|finding| finding.id.clone()).collect();
            let (plan, number) =
                (&Plan { explained, ..self.plan.clone() }, index * self.seats.len() + position + 1);
            let attempt = |engine| self.attempt(seat, position, plan, number, stop, engine);
            let result = seat.lender.lend(stop, attempt).await;
            if let (0, Err(Unvisited { is_no_page: true, failure, .. })) = (position, &result) {
                outcome.why_no_page = Some(failure.error.clone());
            }
            let mut visited = labelled(stop, seat.lender.engine, result);
            visited.page.browser.clone_from(&seat.browser);
            outcome.visits.push(visited);
        }
        if self.seats.len() > 1 {
            engines::fold(&mut outcome.visits);
            engines::compare(&mut outcome.visits, self.plan, &route_of(url), stop.route.critical);
        }
        outcome
    }

    async fn attempt(
        &self,
        seat: &Seat<'_>,
        position: usize,
        plan: &Plan,
        number: usize,
        stop: &Stop,
        engine: Arc<dyn Engine>,
    ) -> Result<Visited, Unvisited> {
        seat.known.forget(number);
        let draft = self.draft.as_deref();
        let draft = draft.ok_or_else(|| Failure::new("the run has no folder", "Please report this."))?;
        let (context, deadline) = (self.context, self.context.options.page_deadline);
        let name = seat
            .browser
            .as_ref()
            .map_or(stop.name.clone(), |_| format!("{} in {}", stop.name, engine.name()));
        let progress = |share: f64, step: &str| {
            self.tally.tell(context, &name, (position as f64 + share) / self.seats.len() as f64, step)
        };
        let visit = Visit {
            engine: &*engine,
            plan,
            store: context.store(),
            draft,
            tree: &self.tree,
            number,
            stop: Some(stop),
            known: &seat.known,
            deadline,
            progress: &progress,
        };
        let arrival = Arrival { visit, stop, policy: &self.policy, login: self.login.as_ref() };
        let audited =
            tokio::time::timeout(deadline, Box::pin(arrival.audit(context, plan.isolation(engine.clone()))))
                .await;
        audited.unwrap_or_else(|_| Err(too_slow(&name, deadline).into()))
    }
}

impl Tally {
    fn tell(&self, context: &Context, name: &str, share: f64, step: &str) {
        let [done, total] = [&self.done, &self.total].map(|count| count.load(Ordering::Relaxed));
        let place = if total > 1 { format!("{}/{total} ", done + 1) } else { String::new() };
        let message = Redactor::default().text(&format!("{place}{name}: {step}"));
        let own = done * 1000 + (share * 1000.0) as usize;
        let done = self.furthest.fetch_max(own, Ordering::Relaxed).max(own) as f64 / 1000.0;
        context.progress.tell(Progress { done, total: total as f64, message, is_news: false });
    }
}
