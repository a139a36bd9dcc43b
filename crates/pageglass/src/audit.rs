//! Audits pages, and stores the run.

mod arrival;
pub mod bench;
mod conditions;
mod crew;
pub mod deployments;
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
mod regression;
mod replay;
mod serve;
pub mod state;
pub mod sweep;
pub mod target;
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
use pageglass_model::run::{BrowserOptions, PageResult, PageStatus, Run, RunOptions, SCHEMA, Summary};
use pageglass_model::{Failure, Finding};
pub use plan::{DEFAULT_CAUSE_SECONDS, MANY_PAGES, MAX_JOBS, Plan, Purpose, check_state_name, check_width};
use visited::Visited;

use crate::config::Choice;
use crate::context::{Browser, Context};
use crate::history;
use crate::output::html;
use crate::site::{Site, Stop, Wanted};
use crate::steps::Vars;
use crate::store::{Draft, REPORT_FILE};
use crate::vision::Review;

/// A run that is not in the store yet. Dropping it leaves no trace.
pub struct Unstored {
    pub run: Run,
    /// By id, what became of the elements of the rechecked findings that are gone.
    pub presences: HashMap<String, Presence>,
    pub draft: Option<Arc<Draft>>,
    pub review: Option<Review>,
}

pub async fn run(context: &Context, wanted: &Wanted, plan: &Plan) -> Result<Unstored, Failure> {
    let context = &under(&plan.options, context);
    tour::run(context, &mut Site::open(wanted, &plan.options, &plan.vars, context).await?, plan).await
}

/// Only the stops that `narrow` leaves. With none, it is still a run.
pub async fn run_narrowed(
    context: &Context,
    wanted: &Wanted,
    plan: &Plan,
    narrow: impl FnOnce(&mut Vec<Stop>),
) -> Result<Unstored, Failure> {
    let context = &under(&plan.options, context);
    let mut site = Site::open(wanted, &plan.options, &plan.vars, context).await?;
    narrow(&mut site.stops);
    let mut done = tour::run(context, &mut site, plan).await?;
    if done.run.pages.is_empty() {
        (done.run.ok, done.draft) = (true, Some(Arc::new(context.store.begin()?)));
    }
    done.run.is_of_a_change = true;
    Ok(done)
}

/// Steps keep to the run's origins too, and a login is made in its first engine.
fn under(options: &RunOptions, context: &Context) -> Context {
    let (allow_origin, engines) = (options.allow_origin.clone(), options.engines()[..1].to_vec());
    Context { lockdown: options.lockdown, allow_origin, engines, ..context.clone() }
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
    let mut context = Context { engines: stored.engines().to_vec(), ..context.clone() };
    if !context.confined && Path::new(&stored.directory).is_dir() {
        context.workspace = stored.directory.clone().into();
    }
    if let Some(file) = stored.config.as_ref().filter(|file| context.readable(file.as_ref()).is_ok()) {
        context = Context { config_choice: Choice::Named(file.into()), ..context }.configured()?;
    }
    if let Some(seconds) = stored.browser.timeout.filter(|_| context.timeout.is_none()) {
        context.page_deadline = context.page_deadline.max(Duration::from_secs(seconds.min(86_400)));
    }
    let mut revisits: Vec<Finding> = match &purpose {
        Purpose::Recheck { chosen, .. } => chosen.clone(),
        _ => earlier.findings.iter().filter(|old| purpose.attends_to(old)).cloned().collect(),
    };
    revisits.retain(|old| !old.steps.is_empty());
    let options = RunOptions {
        explore: stored.explore && rules == stored.rules && matches!(purpose, Purpose::Recheck { .. }),
        rules,
        lockdown: stored.lockdown || context.lockdown,
        allow_origin: [stored.allow_origin.clone(), context.allow_origin.clone()].concat(),
        source: context
            .readable(Path::new(&stored.source))
            .unwrap_or_else(|_| context.workspace.clone())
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
    context.browser = own_browser.clone().unwrap_or(context.browser);
    let again = async {
        match &earlier.replay {
            Some(replay) => Ok(replay::run(&context, earlier, replay, plan, vars).await),
            None => {
                let context = &under(&plan.options, &context);
                tour::run(context, &mut Site::reopen(pages, &plan.options, vars, context).await?, &plan).await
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

pub fn empty_run(mut options: RunOptions) -> Run {
    Redactor::default().all(&mut options);
    Run {
        ok: false,
        error: None,
        hint: None,
        schema: SCHEMA,
        run: String::new(),
        report: String::new(),
        follows: None,
        started: jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
        browser: String::new(),
        platform: std::env::consts::OS.into(),
        options,
        summary: Summary::default(),
        pages: Vec::new(),
        findings: Vec::new(),
        replay: None,
        flow: None,
        shard: None,
        is_of_a_change: false,
        changes: None,
        resolved: Vec::new(),
        skipped: Vec::new(),
        notes: Vec::new(),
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
        history::place(context, &mut self.run).await?;
        // After the history, in which opinions would come and go.
        if let Some(review) = &self.review {
            review.add_to(&mut self.run, &draft.folder(), context).await;
        }
        let run = self.store(context)?;
        history::prune(&context.store, &context.project.config.retention);
        Ok(run)
    }

    /// `merge` needs every shard, so one is stored even if it is empty or all its pages failed, and prunes none.
    async fn conclude_shard(mut self, context: &Context) -> Result<Run, Failure> {
        let draft = self.draft.map_or_else(|| context.store.begin().map(Arc::new), Ok)?;
        self.run.ok |= self.run.pages.is_empty();
        history::place(context, &mut self.run).await?;
        if let Some(review) = &self.review {
            review.add_to(&mut self.run, &draft.folder(), context).await;
        }
        publish(self.run, &draft, context)
    }

    /// A run in which no page could be checked is returned as it is, and not stored.
    pub fn store(self, context: &Context) -> Result<Run, Failure> {
        let Some(draft) = self.draft.filter(|_| self.run.ok) else { return Ok(self.run) };
        publish(self.run, &draft, context)
    }
}

/// Gives the run its id and its report, and puts it in the store.
pub fn publish(mut run: Run, draft: &Draft, context: &Context) -> Result<Run, Failure> {
    run.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let report = context.store.path(&draft.id, REPORT_FILE)?.display().to_string();
    let run = Run { run: draft.id.clone(), report, summary: Summary::of(&run.findings), ..run };
    html::write(&run, &draft.folder(), REPORT_FILE).map_err(|error| context.store.unwritable(&error))?;
    draft.commit(&run)?;
    Ok(run)
}
