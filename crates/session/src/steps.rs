//! The one runner of steps, for replays, flows and macros. A step is a pipe line.

pub mod guards;
pub mod replay;

use futures_util::FutureExt;
use pageglass_model::Failure;
use pageglass_report::Exit;
use pageglass_store::json_file::JsonFile;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::command::{Call, Context, Reply, Spec, dispatch};
use crate::vars;
use crate::vars::Vars;

pub const MAX_STEPS: usize = 1000;

/// Whether it runs code of the caller's or the page's choice.
pub fn runs_script(spec: &Spec, line: &Value) -> bool {
    spec.name == "eval" || (spec.name == "webmcp" && line["action"] == "call")
}

/// "step 3 (line 14)", for the step at this index of the list that `pointer` names.
pub fn place_of(file: &JsonFile, pointer: &str, index: usize) -> String {
    let line = file.line_of(&format!("{pointer}/{index}")).map(|line| format!(" (line {line})"));
    format!("step {}{}", index + 1, line.unwrap_or_default())
}

/// Has the session mask these values, wherever they turn up.
pub async fn keep_secret(context: &Context, secrets: &Vars) {
    let history = &mut context.session.lock().await.history;
    for (name, value) in secrets.iter().filter(|(_, value)| !value.is_empty()) {
        history.placeholder(name, value);
    }
}

pub struct StepResult {
    pub reply: Value,
    pub failure: Option<Failure>,
    /// It was checked and did not hold, as opposed to not having been done.
    pub did_not_hold: bool,
}

impl StepResult {
    pub fn verdict(&self) -> Option<&str> {
        self.reply["verdict"].as_str()
    }

    /// The input arrived, and nothing came of it.
    pub fn was_in_vain(&self) -> bool {
        self.verdict() == Some("no_effect") || self.reply["verdict_reason"] == "failed_before_any_change"
    }
}

pub async fn take(line: &Value, vars: &Vars, context: &Context) -> StepResult {
    // Without verdicts, a value that was not kept would pass. Cancelling the caller drops the step.
    let outcome = match context.read_call(vars::substitute(line, vars)) {
        Ok(call) => {
            dispatch(Call { needs_verdicts: true, ..call }, context, &CancellationToken::new()).boxed().await
        }
        Err(failure) => Reply::failed(failure, context.redactor()),
    };
    let (reply, exit) = (outcome.json(), outcome.exit());
    let words = |key: &str| reply[key].as_str().map(str::to_owned);
    let failure = match reply["verdict"].as_str() {
        _ if exit != Exit::Done || reply["ok"] != true => Some(Failure::new(
            words("error")
                .unwrap_or_else(|| outcome.text(600).plain().lines().take(3).collect::<Vec<_>>().join("; ")),
            words("hint").unwrap_or_else(|| "The step's reply has the rest.".into()),
        )),
        Some("not_kept") => Some(Failure::new(
            "the control did not keep the value",
            "Check the value, and the field's limits.",
        )),
        Some("intercepted") => {
            Some(Failure::new("another element got the input", "Add a step that dismisses it."))
        }
        _ => None,
    };
    let failure = failure.map(|failure| Failure { is_blocking: outcome.is_blocked(), ..failure });
    StepResult { reply, failure, did_not_hold: exit == Exit::DidNotHold }
}
