//! Reaches a live audit's state again, in tabs of its own, and looks at it as that audit did.

use std::time::Duration;

use pageglass_model::route::path_of;
use pageglass_model::run::{GapKind, NotChecked, PageResult, Run};
use pageglass_model::step::Replay;
use pageglass_model::{Failure, Need, Scope};
use pageglass_session::command::{Context, Isolation};
use pageglass_session::steps::guards;
use pageglass_session::steps::replay::{AUDIT_AGAIN, ReplayError, Replayer};
use pageglass_session::vars::Vars;
use pageglass_session::{steps, vars};
use serde_json::json;

use crate::{PendingRun, Plan, live};

/// Each start but the last finds one more step that writes, in a run that did not record it.
const MAX_STARTS: usize = 4;

/// A state that cannot be reached is a page that failed.
pub async fn run(context: &Context, earlier: &Run, replay: &Replay, plan: Plan, given: &Vars) -> PendingRun {
    let requested = earlier.pages.first().map(|page| page.url.as_str()).unwrap_or_default();
    let reached = async {
        let secrets = &secrets(context, earlier, replay, given).await?;
        // What the steps download must not replace what they downloaded the first time.
        let files = tempfile::tempdir().map_err(|error| context.store().unwritable(&error))?;
        let mut replayer =
            Replayer { steps: replay.steps.clone(), secrets, repeats_writes: plan.repeats_writes };
        let mut starts = 0;
        loop {
            let own = context.isolated(Isolation {
                origins: Some((&plan.options).into()),
                folder: Some(files.path().to_owned()),
                ..Isolation::default()
            });
            starts += 1;
            match reach(&own, replay, &mut replayer, requested).await {
                Ok(skipped) => return Ok((own, skipped, files)),
                Err(ReplayError::Learned(_)) if starts < MAX_STARTS => {}
                Err(halt) => return Err(halt.failure()),
            }
        }
    };
    match reached.await {
        Ok((own, skipped, _files)) => {
            let gaps = skipped.map(|reason| gaps_without_step(&plan, &reason)).unwrap_or_default();
            let mut done = live::check(&own, plan, requested, replay.clone()).await;
            done.run.pages.iter_mut().for_each(|page| page.not_checked.extend(gaps.clone()));
            done
        }
        Err(failure) => {
            let mut failed = PendingRun::begin(&plan);
            failed.add(PageResult::failed(requested.to_owned(), failure).into(), context.redactor());
            failed
        }
    }
}

/// An error or a slow answer that the step itself brought about is not seen without it.
fn gaps_without_step(plan: &Plan, reason: &str) -> Vec<NotChecked> {
    plan.rules
        .those(|rule| rule.scope() == Scope::Record || rule.reads(Need::Inputs))
        .gaps(reason, GapKind::Unsupported)
}

async fn secrets(context: &Context, earlier: &Run, replay: &Replay, given: &Vars) -> Result<Vars, Failure> {
    let history = &context.session.lock().await.history;
    let is_ours = history.runs.contains(earlier.follows.as_ref().unwrap_or(&earlier.run));
    let remembered = if is_ours { history.variables() } else { Vars::new() };
    let value_of = |name: &String| {
        let value = given.get(name).or(remembered.get(name)).or(context.options.secrets.get(name));
        value.map(|value| (name.clone(), value.clone())).ok_or_else(|| {
            let Failure { error, hint, .. } = vars::missing(name);
            Failure::new(format!("the steps need a secret that was not stored: {error}"), hint)
        })
    };
    replay.secrets.iter().map(value_of).collect()
}

/// Tells of a step that it went around.
async fn reach(
    context: &Context,
    replay: &Replay,
    replayer: &mut Replayer<'_>,
    address: &str,
) -> Result<Option<String>, ReplayError> {
    if replay.is_cut {
        return Err(ReplayError::Failed(Failure::new(
            "the state took more steps than are kept",
            AUDIT_AGAIN,
        )));
    }
    steps::keep_secret(context, replayer.secrets).await;
    if let (Some(file), None) = (&replay.storage_state, &context.browser.launch.storage_state) {
        let load = json!({ "cmd": "state", "action": "load", "file": file });
        if let Some(failure) = steps::take(&load, &Vars::new(), context).await.failure {
            let error = format!("the steps began with a login: {}", failure.error);
            return Err(ReplayError::Failed(Failure::new(error, "Give it with --storage-state.")));
        }
    }
    let skipped = replayer.run(context).await?;
    // An error that has been fixed gives no event to wait for.
    tokio::time::sleep(Duration::from_millis(replay.late_ms.min(60_000))).await;
    let arrived = async {
        guards::arrive_at(&path_of(address, context.redactor()), context).await?;
        guards::show_marks(&replay.marks, context).await?;
        guards::show_outline(&replay.outline, context).await
    };
    let outcome = arrived.await;
    replayer.check_for_late_write(context).await?;
    let redactor = context.session.lock().await.redactor();
    let Err(failure) = outcome else { return Ok(skipped) };
    let cause = skipped.map(|step| format!("{step}, so ")).unwrap_or_default();
    let error = format!("{cause}the steps reached another state: {}", failure.error);
    Err(ReplayError::Failed(Failure::new(redactor.text(&error), AUDIT_AGAIN)))
}
