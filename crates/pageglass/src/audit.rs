//! Audits targets one after another, and stores the run.

pub mod bench;
mod fresh_load;
pub mod live;
pub mod pictures;
mod plan;
mod replay;
mod serve;
pub mod sweep;
pub mod target;
mod visit;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::identity::Presence;
use pageglass_model::redact::Redactor;
use pageglass_model::run::{PageResult, PageStatus, Run, RunOptions, SCHEMA, Summary};
pub use plan::{DEFAULT_CAUSE_SECONDS, Plan, Purpose};
use target::Target;
use visit::{Visit, Visited};

use crate::context::{Context, Progress};
use crate::output::html;
use crate::source::Tree;
use crate::steps::Vars;
use crate::store::{Draft, REPORT_FILE};

pub const DEFAULT_STATE: &str = "default";

/// A run that is not in the store yet. Dropping it leaves no trace.
pub struct Unstored {
    pub run: Run,
    /// By id, what became of the elements of the rechecked findings that are gone.
    pub presences: HashMap<String, Presence>,
    draft: Option<Draft>,
}

pub async fn run(context: &Context, requested: &[String], plan: &Plan) -> Result<Unstored, Failure> {
    let mut targets = Vec::new();
    for name in requested {
        targets.push(Target::resolve(name, context).await);
    }
    let (policy, tree) = (plan.policy(&targets)?, Tree::at(plan.options.source.clone().into()));
    let mut done = Unstored::begin(plan);
    for (index, (name, target)) in requested.iter().zip(&targets).enumerate() {
        let outcome = match target {
            Err(failure) => Err(failure.clone()),
            Ok(target) => {
                let draft = done.draft.take().map_or_else(|| context.store.begin(), Ok)?;
                let _turn = context.browser.turn().await;
                let engine = context.browser.engine().await?;
                done.run.browser = engine.version().to_owned();
                let progress = |share: f64, step: &str| {
                    let message = Redactor::default().text(&format!("{name}: {step}"));
                    (context.on_progress)(Progress {
                        done: index as f64 + share,
                        total: requested.len() as f64,
                        message,
                    });
                };
                let deadline = context.page_deadline;
                let visit = Visit {
                    engine: &*engine,
                    plan,
                    draft: done.draft.insert(draft),
                    tree: &tree,
                    number: index + 1,
                    earlier: &done.run.findings,
                    deadline,
                    progress: &progress,
                };
                tokio::time::timeout(deadline, visit.audit(target, &policy))
                    .await
                    .unwrap_or_else(|_| Err(too_slow(name, deadline)))
            }
        };
        done.add(name, outcome);
    }
    Ok(done)
}

fn too_slow(name: &str, deadline: Duration) -> Failure {
    Failure::new(
        format!("{name} took over {} s", deadline.as_secs()),
        "Raise --timeout, or check less with --only or --width.",
    )
}

/// Looks at pages of a stored run as that run did. The present caller's limits still hold.
pub async fn run_again(
    context: &Context,
    earlier: &Run,
    urls: &[String],
    rules: Vec<String>,
    purpose: Purpose,
    vars: &Vars,
) -> Result<Unstored, Failure> {
    let stored = &earlier.options;
    let mut context = context.clone();
    if !context.confined && Path::new(&stored.directory).is_dir() {
        context.workspace = stored.directory.clone().into();
    }
    let options = RunOptions {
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
    let plan = Plan::new(options, purpose);
    let mut again = match &earlier.replay {
        Some(replay) => replay::run(&context, earlier, replay, plan, vars).await,
        None => run(&context, urls, &plan).await?,
    };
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
        options,
        summary: Summary::default(),
        pages: Vec::new(),
        findings: Vec::new(),
        replay: None,
        flow: None,
    }
}

impl Unstored {
    fn begin(plan: &Plan) -> Self {
        Self { run: empty_run(plan.options.clone()), presences: HashMap::new(), draft: None }
    }

    fn add(&mut self, name: &str, outcome: Result<Visited, Failure>) {
        let Visited { mut page, findings, presences } = outcome.unwrap_or_else(|failure| Visited {
            page: PageResult::failed(name.to_owned(), failure),
            findings: Vec::new(),
            presences: HashMap::new(),
        });
        let run = &mut self.run;
        Redactor::default().all(&mut page);
        run.ok |= page.status == PageStatus::Checked;
        run.pages.push(page);
        let first_failure = run.pages.first().filter(|_| !run.ok);
        (run.error, run.hint) =
            first_failure.map(|page| (page.error.clone(), page.hint.clone())).unwrap_or_default();
        run.findings.extend(findings);
        run.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        self.presences.extend(presences);
    }

    /// A run in which no page could be checked is returned as it is, and not stored.
    pub fn store(self, context: &Context) -> Result<Run, Failure> {
        let Some(draft) = self.draft.filter(|_| self.run.ok) else { return Ok(self.run) };
        publish(self.run, draft, context)
    }
}

/// Gives the run its id and its report, and puts it in the store.
pub fn publish(run: Run, draft: Draft, context: &Context) -> Result<Run, Failure> {
    let report = context.store.path(&draft.id, REPORT_FILE)?.display().to_string();
    let run = Run { run: draft.id.clone(), report, summary: Summary::of(&run.findings), ..run };
    draft.write(REPORT_FILE, html::render(&run, &draft.folder())?.as_bytes())?;
    draft.commit(&run)?;
    Ok(run)
}
