//! The one runner of steps, for replays, flows and macros. A step is a pipe line.

mod check;
pub mod guards;
pub mod retake;
pub mod vars;
pub mod writes;

use std::sync::Arc;
use std::time::Duration;

pub use check::{check, place_of, runs_script};
use futures_util::FutureExt;
use pageglass_model::Failure;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
pub use vars::{Given, Vars};

use crate::command::Exit;
use crate::context::Context;
use crate::dispatch::dispatch_line;
use crate::session::{Dialogs, Limits, Session};

pub const MAX_STEPS: usize = 1000;
const DEFAULT_PATIENCE: Duration = Duration::from_secs(5);

/// How long a target is waited for. It leaves a part of `--timeout` for the step's own work.
pub fn patience(context: &Context) -> Duration {
    context.timeout.map_or(DEFAULT_PATIENCE, |timeout| timeout / 2)
}

/// The same browser, with tabs, cookies and storage that nobody else has. Dropping it closes them.
pub fn apart(context: &Context, limits: Limits) -> Context {
    let mut session = Session::new(Dialogs::default());
    session.limits = Limits { patience: patience(context), ..limits };
    Context { session: Arc::new(session.into()), ..context.clone() }
}

/// Has the session mask these values, wherever they turn up.
pub async fn keep_secret(context: &Context, secrets: &Vars) {
    let history = &mut context.session.lock().await.history;
    for (name, value) in secrets.iter().filter(|(_, value)| !value.is_empty()) {
        history.placeholder(name, value);
    }
}

pub struct Taken {
    pub reply: Value,
    pub failure: Option<Failure>,
    /// It was checked and did not hold, as opposed to not having been done.
    pub did_not_hold: bool,
}

impl Taken {
    pub fn verdict(&self) -> Option<&str> {
        self.reply["verdict"].as_str()
    }

    /// The input arrived, and nothing came of it.
    pub fn was_in_vain(&self) -> bool {
        self.verdict() == Some("no_effect") || self.reply["verdict_reason"] == "failed_before_any_change"
    }
}

pub async fn take(line: &Value, vars: &Vars, context: &Context) -> Taken {
    // Without verdicts, a value that was not kept would pass. Cancelling the caller drops the step.
    let (context, never) = (Context { checks_verdicts: true, ..context.clone() }, CancellationToken::new());
    let outcome = dispatch_line(vars::substitute(line, vars), &context, &never).boxed().await;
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
    Taken { reply, failure, did_not_hold: exit == Exit::DidNotHold }
}
