//! Reaches a live audit's state again, in tabs of its own, and looks at it as that audit did.

use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::run::{PageResult, Run};
use pageglass_model::step::{Replay, Step, describe_line};
use pageglass_model::text::shorten;
use serde_json::json;

use super::target::path_of;
use super::{Plan, Unstored, live};
use crate::context::Context;
use crate::session::Limits;
use crate::steps::{self, Vars, guards, vars};

const AUDIT_AGAIN: &str = "Reach the state again, and run `audit --live`.";

/// A state that cannot be reached is a page that failed.
pub async fn run(context: &Context, earlier: &Run, replay: &Replay, plan: Plan, given: &Vars) -> Unstored {
    let requested = earlier.pages.first().map(|page| page.url.as_str()).unwrap_or_default();
    let reached = async {
        let secrets = secrets(context, earlier, replay, given).await?;
        // What the steps download must not replace what they downloaded the first time.
        let files = tempfile::tempdir().map_err(|error| context.store.unwritable(&error))?;
        let own = Context {
            lockdown: plan.options.lockdown,
            allow_origin: plan.options.allow_origin.clone(),
            files: Some(files.path().to_owned()),
            ..steps::apart(context, Limits::default())
        };
        reach(&own, replay, &secrets, requested).await.map(|()| (own, files))
    };
    match reached.await {
        Ok((own, _files)) => live::check(&own, plan, requested, replay.clone()).await,
        Err(failure) => {
            let mut failed = Unstored::begin(&plan);
            failed.add(PageResult::failed(requested.to_owned(), failure).into());
            failed
        }
    }
}

async fn secrets(context: &Context, earlier: &Run, replay: &Replay, given: &Vars) -> Result<Vars, Failure> {
    let history = &context.session.lock().await.history;
    let is_ours = history.runs.contains(earlier.follows.as_ref().unwrap_or(&earlier.run));
    let remembered = if is_ours { history.variables() } else { Vars::new() };
    let value_of = |name: &String| {
        let value = given.get(name).or(remembered.get(name)).or(context.secrets.get(name));
        value.map(|value| (name.clone(), value.clone())).ok_or_else(|| {
            let Failure { error, hint, .. } = vars::missing(name);
            Failure::new(format!("the steps need a secret that was not stored: {error}"), hint)
        })
    };
    replay.secrets.iter().map(value_of).collect()
}

async fn reach(context: &Context, replay: &Replay, secrets: &Vars, address: &str) -> Result<(), Failure> {
    if replay.is_cut {
        return Err(Failure::new("the state took more steps than are kept", AUDIT_AGAIN));
    }
    steps::keep_secret(context, secrets).await;
    if let (Some(file), None) = (&replay.storage_state, &context.browser.launch.storage_state) {
        let load = json!({ "cmd": "state", "action": "load", "file": file });
        if let Some(failure) = steps::take(&load, &Vars::new(), context).await.failure {
            let error = format!("the steps began with a login: {}", failure.error);
            return Err(Failure::new(error, "Give it with --storage-state."));
        }
    }
    for (number, step) in (1..).zip(&replay.steps) {
        take(step, secrets, context).await.map_err(|error| {
            let line = shorten(&describe_line(&step.line), 80);
            Failure::new(format!("step {number} of the replay ({line}) failed: {error}"), AUDIT_AGAIN)
        })?;
    }
    // An error that has been fixed gives no event to wait for.
    tokio::time::sleep(Duration::from_millis(replay.late_ms.min(60_000))).await;
    let arrived = async {
        guards::arrive_at(&path_of(address), context).await?;
        guards::show_marks(&replay.marks, context).await?;
        guards::show_outline(&replay.outline, context).await
    };
    let outcome = arrived.await;
    let redactor = context.session.lock().await.redactor();
    outcome.map_err(|failure| {
        Failure::new(
            redactor.text(&format!("the steps reached another state: {}", failure.error)),
            AUDIT_AGAIN,
        )
    })
}

async fn take(step: &Step, secrets: &Vars, context: &Context) -> Result<(), String> {
    steps::check(&vars::substitute(&step.line, secrets)).map_err(|failure| failure.error)?;
    let mut line = step.line.clone();
    if line["cmd"] == "download" {
        line.as_object_mut().into_iter().for_each(|keys| drop(keys.shift_remove("out")));
    }
    let (taken, recorded) = (steps::take(&line, secrets, context).await, step.verdict.as_deref());
    match &taken.failure {
        // A value that the page did not keep the first time is part of the state.
        Some(_) if recorded == Some("not_kept") && taken.verdict() == recorded => Ok(()),
        Some(failure) => Err(failure.error.clone()),
        None if taken.was_in_vain() && matches!(recorded, Some("changed" | "navigated")) => {
            Err("it no longer has an effect".into())
        }
        None => Ok(()),
    }
}
