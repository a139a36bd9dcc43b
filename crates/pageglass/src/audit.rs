//! Audits targets one after another, and stores the run.

mod pictures;
mod serve;
pub mod target;
mod visit;

use std::collections::HashSet;

use pageglass_model::finding::stable_id;
use pageglass_model::policy::{Endpoint, Policy};
use pageglass_model::redact::Redactor;
use pageglass_model::run::{PageResult, PageStatus, Run, RunOptions, SCHEMA, Summary};
use pageglass_model::{Failure, Finding, Settings, Viewport};
use pageglass_rules::Selection;

use crate::context::{Context, Progress};
use crate::output::html;
use crate::store::{Draft, REPORT_FILE};
use target::Target;
use visit::Visit;

/// How to look at each page.
pub struct Plan {
    pub rules: Selection,
    pub settings: Settings,
    /// Narrowest first: a page that sizes itself once, at load, then still fits the others.
    pub viewports: Vec<Viewport>,
    pub options: RunOptions,
}

impl Plan {
    pub fn new(options: RunOptions) -> Self {
        let mut widths = options.widths.clone();
        widths.sort_unstable();
        widths.dedup();
        Self {
            rules: Selection::of(|rule| options.rules.iter().any(|name| name == rule.name)),
            settings: Settings { wcag: options.wcag },
            viewports: widths.into_iter().map(Viewport::of_width).collect(),
            options,
        }
    }

    fn policy(&self, targets: &[Result<Target, Failure>]) -> Result<Policy, Failure> {
        let mut allowed: Vec<Endpoint> =
            targets.iter().flatten().filter_map(|target| Endpoint::of(&target.url)).collect();
        for origin in &self.options.allow_origin {
            allowed.extend(target::origin_endpoints(origin)?);
        }
        Ok(if self.options.lockdown { Policy::lockdown(allowed) } else { Policy::default() })
    }
}

/// A run in which no page could be checked is returned, but not stored.
pub async fn run(context: &Context, requested: &[String], plan: &Plan) -> Result<Run, Failure> {
    let started = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
    let mut targets = Vec::new();
    for name in requested {
        targets.push(Target::resolve(name, context).await);
    }
    let policy = plan.policy(&targets)?;
    if let [Err(failure)] = &targets[..] {
        return Ok(unstored(vec![PageResult::failed(requested[0].clone(), failure.clone())], started, plan));
    }
    let draft = context.store.begin()?;
    let (mut pages, mut findings, mut browser) = (Vec::new(), Vec::new(), String::new());
    for (index, (name, target)) in requested.iter().zip(&targets).enumerate() {
        let outcome = match target {
            Err(failure) => Err(failure.clone()),
            Ok(target) => {
                let _turn = context.browser.turn().await;
                let engine = context.browser.engine().await?;
                browser = engine.version().to_owned();
                let progress = |share: f64, step: &str| {
                    let message = Redactor::default().text(&format!("{name}: {step}"));
                    (context.on_progress)(Progress {
                        done: index as f64 + share,
                        total: requested.len() as f64,
                        message,
                    });
                };
                let visit = Visit {
                    engine: &*engine,
                    target,
                    plan,
                    policy: &policy,
                    draft: &draft,
                    number: index + 1,
                    progress: &progress,
                };
                let deadline = context.page_deadline;
                tokio::time::timeout(deadline, visit.audit()).await.unwrap_or_else(|_| {
                    Err(Failure::new(
                        format!("{name} took over {} s", deadline.as_secs()),
                        "Raise --timeout, or check less with --only or --width.",
                    ))
                })
            }
        };
        let (mut page, found) =
            outcome.unwrap_or_else(|failure| (PageResult::failed(name.clone(), failure), Vec::new()));
        Redactor::default().all(&mut page);
        pages.push(page);
        findings.extend(found);
    }
    let run = unstored(pages, started, plan);
    if !run.ok {
        return Ok(run);
    }
    keep_ids_apart(&mut findings);
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    store(context, draft, Run { browser, summary: Summary::of(&findings), findings, ..run })
}

fn unstored(pages: Vec<PageResult>, started: String, plan: &Plan) -> Run {
    let ok = pages.iter().any(|page| page.status == PageStatus::Checked);
    let first = pages.first().filter(|_| !ok);
    let mut options = plan.options.clone();
    Redactor::default().all(&mut options);
    Run {
        ok,
        error: first.and_then(|page| page.error.clone()),
        hint: first.and_then(|page| page.hint.clone()),
        schema: SCHEMA,
        run: String::new(),
        report: String::new(),
        started,
        browser: String::new(),
        options,
        summary: Summary::default(),
        pages,
        findings: Vec::new(),
    }
}

fn store(context: &Context, draft: Draft, run: Run) -> Result<Run, Failure> {
    let report = context.store.path(&draft.id, REPORT_FILE)?.display().to_string();
    let run = Run { run: draft.id.clone(), report, ..run };
    draft.write(REPORT_FILE, html::render(&run, &draft.folder())?.as_bytes())?;
    draft.commit(&run)?;
    Ok(run)
}

/// Ids leave the origin out, so two sites with one route and one fault would share one.
fn keep_ids_apart(findings: &mut [Finding]) {
    let mut taken = HashSet::new();
    for finding in findings {
        while !taken.insert(finding.id.clone()) {
            finding.id = stable_id("fnd", &[&finding.id]);
        }
    }
}
