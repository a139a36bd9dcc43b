//! Takes a macro's steps on the session's page, up to the first that fails or whose guard does not hold.

use std::sync::Arc;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::step::{StepStatus, describe_line};
use pageglass_report::Exit;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_store::json_file::nearest_key;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{Element, GuardedStep, Guards, Recording};
use crate::command::{Context, Table};
use crate::steps::{StepResult, guards};
use crate::tabs::Session;
use crate::vars::Vars;
use crate::{steps, vars};

/// Gives the session its own patience back, also when the macro is cancelled.
struct Patience(Arc<Mutex<Session>>, Duration);

impl Drop for Patience {
    fn drop(&mut self) {
        let (session, own) = (self.0.clone(), self.1);
        match self.0.try_lock() {
            Ok(mut session) => session.limits.patience = own,
            Err(_) => drop(tokio::spawn(async move { session.lock().await.limits.patience = own })),
        }
    }
}

impl Recording {
    fn values(&self, given: &Vars, context: &Context) -> Result<Vars, Failure> {
        if let Some(name) = given.keys().find(|name| !self.params.contains_key(*name)) {
            let known: Vec<&str> = self.params.keys().map(String::as_str).collect();
            let hint = if known.is_empty() { "It takes none.".into() } else { nearest_key(name, &known) };
            return Err(Failure::new(format!("the macro {} has no parameter {name:?}", self.name), hint));
        }
        let value_of = |(name, parameter): (&String, &super::Parameter)| {
            let value = given
                .get(name)
                .or(parameter.default.as_ref())
                .or(context.options.secrets.get(&name.to_lowercase()));
            value.map(|value| (name.clone(), value.clone())).ok_or_else(|| vars::missing(name))
        };
        self.params.iter().map(value_of).collect()
    }

    /// Checks every step, so that a damaged macro does not stop half way.
    pub fn check(&self, values: &Vars, commands: Table) -> Result<(), Failure> {
        (1..).zip(&self.steps).try_for_each(|(number, step)| {
            commands.check_step(&vars::substitute(&step.line, values)).map(drop).map_err(|failure| Failure {
                error: format!("step {number} of the macro {}: {}", self.name, failure.error),
                ..failure
            })
        })
    }

    pub async fn run(&self, given: &Vars, context: &Context) -> Result<Answer, Failure> {
        let values = self.values(given, context)?;
        self.check(&values, context.commands())?;
        let secrets = values.clone().into_iter().filter(|(name, _)| self.params[name].secret).collect();
        steps::keep_secret(context, &secrets).await;
        let own = std::mem::replace(&mut context.session.lock().await.limits.patience, context.patience());
        let _patience = Patience(context.session.clone(), own);
        let (mut answer, mut told) = (Answer::default(), Vec::new());
        for (number, GuardedStep { line, expect }) in (1..).zip(&self.steps) {
            let taken = steps::take(line, &values, context).await;
            let stop = match taken.failure.clone() {
                Some(failure) => Err((None, failure)),
                None => expect.hold(&taken, context).await.map_err(|(guard, failure)| (Some(guard), failure)),
            };
            let status = if stop.is_ok() { StepStatus::Passed } else { StepStatus::Failed };
            told.push(outcome(number, line, status, &taken));
            if let Err((guard, Failure { error, hint, .. })) = stop {
                let cause = guard.map_or("failed".into(), |guard| format!("failed its {guard} guard"));
                let error = format!("step {number} ({}) {cause}: {error}", describe_line(line));
                // Without its first page, nothing was checked.
                let is_unstarted = number == 1 && line["cmd"] == "goto" && guard.is_none();
                let exit = if is_unstarted { Exit::CouldNotCheck } else { Exit::DidNotHold };
                answer = Answer::failed(Failure::new(error, hint), exit);
                answer
                    .set("failed_step", number)
                    .set("guard", guard)
                    .set("skipped", self.steps.len() - number);
                break;
            }
        }
        let passed = told.iter().filter(|step| step["status"] == StepStatus::Passed.name()).count();
        let session = context.session.lock().await;
        let url = session.page().map(|page| page.url()).unwrap_or_default();
        let tone = if answer.is_ok() { Tone::Good } else { Tone::Plain };
        answer.say(tone, format!("{}: {passed} of {} steps done, at {url}", self.name, self.steps.len()));
        for step in &told {
            let errors = step["errors"].as_array().into_iter().flatten();
            for message in errors.filter_map(|error| error["message"].as_str()).take(1) {
                answer.say(Tone::Bad, format!("step {} came with {message}", step["step"]));
            }
        }
        answer.set("macro", &self.name).set("url", url).set("steps", told);
        Ok(answer.redacted(&session.redactor()))
    }
}

fn outcome(number: usize, line: &Value, status: StepStatus, taken: &StepResult) -> Value {
    let mut outcome = json!({ "step": number, "cmd": line["cmd"], "status": status });
    for key in ["verdict", "errors", "failed_requests", "path"] {
        if !taken.reply[key].is_null() && taken.reply[key] != json!([]) {
            outcome[key] = taken.reply[key].clone();
        }
    }
    outcome
}

impl Guards {
    /// Fails with the name of the guard that does not hold.
    async fn hold(&self, taken: &StepResult, context: &Context) -> Result<(), (&'static str, Failure)> {
        if let Some(wanted) = self.verdict.as_deref().filter(|wanted| taken.verdict() != Some(wanted)) {
            let error = format!("the verdict is {}, not {wanted}", taken.verdict().unwrap_or("absent"));
            return Err(("verdict", Failure::new(error, "`inspect` shows the page where it stopped.")));
        }
        let stopped = |guard| {
            move |failure: Failure| {
                (guard, Failure::new(failure.error, "`inspect` shows the page where it stopped."))
            }
        };
        if let Some(path) = &self.url {
            guards::arrive_at(path, context).await.map_err(stopped("url"))?;
        }
        if let Some(Element { role, name }) = &self.appeared {
            guards::see(role, name, context).await.map_err(stopped("appeared"))?;
        }
        Ok(())
    }
}
