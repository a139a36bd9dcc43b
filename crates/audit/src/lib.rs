//! Audits pages, and stores the run.

mod arrival;
pub mod bench;
mod conditions;
mod crew;
pub mod deployments;
mod diagnose;
pub mod engines;
mod explore;
mod extras;
mod fresh_load;
mod known;
mod lender;
mod links;
pub mod live;
mod memory;
pub mod pictures;
mod plan;
pub mod problems;
mod regression;
mod replay;
mod state_names;
pub mod sweep;
mod tour;
pub mod tuning;
mod visit;
mod visited;
mod walls;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use pageglass_model::identity::Presence;
use pageglass_model::redact::Redactor;
use pageglass_model::run::{BrowserOptions, PageResult, PageStatus, Run, RunOptions};
use pageglass_model::{Failure, Finding};
use pageglass_project::site::{Site, Stop, Wanted};
use pageglass_report::publish;
use pageglass_services::vision::Review;
use pageglass_session::browser::Browser;
use pageglass_session::command::Context;
use pageglass_session::vars::Vars;
use pageglass_store::history;
use pageglass_store::runs::{Draft, empty_run};
pub use plan::{DEFAULT_CAUSE_SECONDS, Plan, Purpose};
use visited::Visited;

/// A run that is not in the store yet. Dropping it leaves no trace.
pub struct Unstored {
    pub run: Run,
    /// By id, what became of the elements of the rechecked findings that are gone.
    pub presences: HashMap<String, Presence>,
    pub draft: Option<Arc<Draft>>,
    pub review: Option<Review>,
}

pub async fn run(context: &Context, wanted: &Wanted, plan: &Plan) -> Result<Unstored, Failure> {
    tour::run(
        context,
        &mut Site::open(wanted, &plan.options, &context.project, plan.network(context)).await?,
        plan,
    )
    .await
}

/// Only the stops that `narrow` leaves. With none, it is still a run.
pub async fn run_narrowed(
    context: &Context,
    wanted: &Wanted,
    plan: &Plan,
    narrow: impl FnOnce(&mut Vec<Stop>),
) -> Result<Unstored, Failure> {
    let mut site = Site::open(wanted, &plan.options, &context.project, plan.network(context)).await?;
    narrow(&mut site.stops);
    let mut done = tour::run(context, &mut site, plan).await?;
    if done.run.pages.is_empty() {
        (done.run.ok, done.draft) = (true, Some(Arc::new(context.store().begin()?)));
    }
    done.run.is_of_a_change = true;
    Ok(done)
}

fn too_slow(name: &str, deadline: Duration) -> Failure {
    Failure::new(
        format!("{name} took over {} s", deadline.as_secs()),
        "Raise --timeout, or check less with --only or --width.",
    )
}

/// What the caller gives for the steps of a stored run.
pub struct StepInputs {
    pub vars: Vars,
    pub repeats_writes: bool,
}

/// Looks at pages of a stored run as that run did. The present caller's limits still hold.
pub async fn run_again(
    context: &Context,
    earlier: &Run,
    pages: &[PageResult],
    rules: Vec<String>,
    purpose: Purpose,
    StepInputs { vars, repeats_writes }: &StepInputs,
) -> Result<Unstored, Failure> {
    let stored = &earlier.options;
    let mut context = conditions::context_of(stored, context)?;
    let mut revisits: Vec<Finding> = match &purpose {
        Purpose::Recheck { chosen, .. } => chosen.clone(),
        _ => earlier.findings.iter().filter(|old| purpose.attends_to(old)).cloned().collect(),
    };
    revisits.retain(|old| !old.steps.is_empty());
    let options = RunOptions {
        explore: stored.explore && rules == stored.rules && matches!(purpose, Purpose::Recheck { .. }),
        rules,
        lockdown: stored.lockdown || context.options.origins.lockdown,
        allow_origin: [stored.allow_origin.clone(), context.options.origins.allowed.clone()].concat(),
        source: context
            .workspace()
            .readable(Path::new(&stored.source))
            .unwrap_or_else(|_| context.workspace().root.clone())
            .display()
            .to_string(),
        ..stored.clone()
    };
    let plan = Plan {
        vars: vars.clone(),
        repeats_writes: *repeats_writes,
        revisits,
        ..Plan::new(options, purpose, &context).with_design(&context)?
    };
    // The steps of a live audit bring their own login, and its open tab is in the caller's browser.
    let wanted = BrowserOptions {
        storage_state: stored.browser.storage_state.clone().filter(|_| earlier.replay.is_none()),
        ..stored.browser.clone()
    };
    let is_its_browser = earlier.replay.is_some() && context.browser.is_in_background();
    let own_browser = match conditions::launch_for(&wanted, &context) {
        _ if is_its_browser => None,
        Ok(launch) => launch.map(|launch| Arc::new(Browser::new(launch))),
        Err(failure) => return Ok(Unstored::failed(&plan, pages, &failure)),
    };
    context.browser = own_browser.clone().unwrap_or(context.browser.clone());
    let again = async {
        match &earlier.replay {
            Some(replay) => Ok(replay::run(&context, earlier, replay, plan, vars).await),
            None => {
                tour::run(
                    &context,
                    &mut Site::reopen(pages, &plan.options, &context.project, plan.network(&context)).await?,
                    &plan,
                )
                .await
            }
        }
    };
    let again = Box::pin(again).await;
    if let Some(browser) = own_browser {
        browser.close().await;
    }
    let mut again = again?;
    again.run.options.browser = stored.browser.clone();
    again.run.follows = Some(earlier.follows.clone().unwrap_or_else(|| earlier.run.clone()));
    Ok(again)
}

impl From<(Run, Draft)> for Unstored {
    fn from((run, draft): (Run, Draft)) -> Self {
        Self { run, presences: HashMap::new(), draft: Some(draft.into()), review: None }
    }
}

impl Unstored {
    fn begin(plan: &Plan) -> Self {
        Self {
            run: empty_run(RunOptions { browser: plan.browser.clone(), ..plan.options.clone() }),
            presences: HashMap::new(),
            draft: None,
            review: plan.review.clone(),
        }
    }

    fn failed(plan: &Plan, pages: &[PageResult], failure: &Failure) -> Self {
        let mut failed = Self::begin(plan);
        for PageResult { url, state, engine, .. } in pages.iter().cloned() {
            failed.add(PageResult { state, engine, ..PageResult::failed(url, failure.clone()) }.into());
        }
        failed
    }

    fn add(&mut self, Visited { mut page, findings, presences, .. }: Visited) {
        let run = &mut self.run;
        Redactor::default().all(&mut page);
        run.ok |= page.status == PageStatus::Checked;
        run.pages.push(page);
        let first_failure = run.pages.first().filter(|_| !run.ok);
        (run.error, run.hint) =
            first_failure.map(|page| (page.error.clone(), page.hint.clone())).unwrap_or_default();
        run.findings.extend(findings);
        self.presences.extend(presences);
    }

    /// Stores an audit, with what its history says of each finding, and prunes the store.
    pub async fn conclude(mut self, context: &Context) -> Result<Run, Failure> {
        if self.run.shard.is_some() {
            return self.conclude_shard(context).await;
        }
        let Some(draft) = self.draft.as_ref().filter(|_| self.run.ok) else { return Ok(self.run) };
        self.run.run.clone_from(&draft.id);
        history::place(&mut self.run, context.store(), &context.project.config).await?;
        // After the history, in which opinions would come and go.
        if let Some(review) = &self.review {
            review.add_to(&mut self.run, &draft.folder()).await;
        }
        let run = self.store(context)?;
        history::prune(context.store(), &context.project.config.retention);
        Ok(run)
    }

    /// `merge` needs every shard, so one is stored even if it is empty or all its pages failed, and prunes none.
    async fn conclude_shard(mut self, context: &Context) -> Result<Run, Failure> {
        let draft = self.draft.map_or_else(|| context.store().begin().map(Arc::new), Ok)?;
        self.run.ok |= self.run.pages.is_empty();
        history::place(&mut self.run, context.store(), &context.project.config).await?;
        if let Some(review) = &self.review {
            review.add_to(&mut self.run, &draft.folder()).await;
        }
        publish(self.run, &draft, context.store())
    }

    /// A run in which no page could be checked is returned as it is, and not stored.
    pub fn store(self, context: &Context) -> Result<Run, Failure> {
        let Some(draft) = self.draft.filter(|_| self.run.ok) else { return Ok(self.run) };
        publish(self.run, &draft, context.store())
    }
}
