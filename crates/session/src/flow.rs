//! Runs a flow's steps in tabs of their own, held to its origins, and ends PASS, FAIL or BLOCKED.

mod browser;
mod compat;
mod evidence;
mod file;
mod script;

use std::sync::Arc;
use std::time::Duration;

use evidence::{Evidence, StepOutcome};
pub use file::FlowFile;
use pageglass_model::Failure;
use pageglass_model::run::Run;
use pageglass_model::step::StepStatus;
pub use script::Script;
use script::{Instruction, forbidden_origin};
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use crate::browser::Browser;
use crate::command::{Context, Isolation};
use crate::progress::{Kind, Progress};
use crate::steps::{self, StepResult};
use crate::tabs::{Dialogs, Limits};
use crate::vars::Vars;

/// Fails only where no step could be tried, or nothing could be stored.
pub async fn run(script: &Script, context: &Context) -> Result<Run, Failure> {
    let Some(launch) = script.launch.clone() else { return run_in(script, context).await };
    let mut context = context.for_project(context.project.clone());
    context.browser = Arc::new(Browser::new(launch));
    let run = Box::pin(run_in(script, &context)).await;
    context.browser.close().await;
    run
}

async fn run_in(script: &Script, context: &Context) -> Result<Run, Failure> {
    let browser = context.engine().await?.version().to_owned();
    let mut evidence = Evidence::begin(context)?;
    let limits = Limits {
        origins: Some(script.origins.clone()),
        forbids_scripts: !script.allows_scripts,
        ..Limits::default()
    };
    let own = context.isolated(Isolation { limits, folder: Some(evidence.folder()), ..Isolation::default() });
    own.session
        .lock()
        .await
        .answer_dialogs(if script.holds_dialogs { Dialogs::Manual } else { context.options.dialogs }, None);
    steps::keep_secret(&own, &script.secrets).await;
    let (mut has_page, started) = (false, Instant::now());
    for (index, step) in script.steps.iter().enumerate() {
        let (done, total) = (index as f64, script.steps.len() as f64);
        context.progress.tell(Progress {
            done,
            total,
            message: format!("step {}: {}", index + 1, step.cmd),
            kind: Kind::Step,
        });
        let no_vars = Vars::new();
        let taking = steps::take(&step.line, &no_vars, &own);
        let mut taken = match script.timeout {
            None => taking.await,
            Some(limit) if started.elapsed() >= limit => out_of_time(limit),
            Some(limit) => timeout_at(started + limit, taking).await.unwrap_or_else(|_| out_of_time(limit)),
        };
        let status = judge(step, &mut taken, has_page, &own).await;
        has_page |= step.cmd == "goto";
        evidence.add(StepOutcome { status, taken }, &own).await;
        if status == StepStatus::Blocked || (status == StepStatus::Failed && step.fail_fast) {
            break;
        }
    }
    evidence.store(script, browser, &own).await
}

fn out_of_time(limit: Duration) -> StepResult {
    let error = format!("the flow's time of {} ms ran out", limit.as_millis());
    let failure = Failure::new(error, "Raise its timeout_ms, or split it.").blocking();
    let reply = json!({ "ok": false, "error": failure.error, "hint": failure.hint });
    StepResult { reply, failure: Some(failure), did_not_hold: false }
}

/// A step is blocked where its failure says nothing about the page.
async fn judge(step: &Instruction, taken: &mut StepResult, has_page: bool, context: &Context) -> StepStatus {
    let session = context.session.lock().await;
    if let Some(endpoint) = session.tabs.iter().find_map(|tab| tab.page.loader().refused_destination()) {
        taken.failure = Some(forbidden_origin(&endpoint));
        return StepStatus::Blocked;
    }
    match &taken.failure {
        None => StepStatus::Passed,
        Some(_) if step.cmd == "goto" && !has_page => StepStatus::Blocked,
        Some(failure) if failure.is_blocking => StepStatus::Blocked,
        Some(_) => StepStatus::Failed,
    }
}
