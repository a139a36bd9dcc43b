//! Takes recorded steps again, without doing again what they did to the server.

use pageglass_engine::journal::Seal;
use pageglass_model::Failure;
use pageglass_model::acts::address_acts;
use pageglass_model::redact::MASK;
use pageglass_model::route::path_of;
use pageglass_model::step::{Step, describe_line};
use pageglass_model::text::shorten;
use serde_json::json;
use url::Url;

use crate::command::Context;
use crate::tabs::locator::Locator;
use crate::vars::Vars;
use crate::writes::Write;
use crate::{vars, writes};

pub const AUDIT_AGAIN: &str = "Reach the state again, and run `audit --live`.";
const ASK_FOR_WRITES: &str = "Reach the state again and run `audit --live`, or give --repeat-writes to have it done again (over MCP, in `batch`).";

pub struct Replayer<'a> {
    pub steps: Vec<Step>,
    pub secrets: &'a Vars,
    pub repeats_writes: bool,
}

pub enum ReplayError {
    Failed(Failure),
    /// A step turned out to write, and was stopped. It says so now, and a new start may get past it.
    Learned(Failure),
}

impl ReplayError {
    pub fn failure(self) -> Failure {
        let (Self::Failed(failure) | Self::Learned(failure)) = self;
        failure
    }
}

enum Course {
    Open,
    /// It is not known to write, which an older run, a socket or a late request would not show.
    Sealed,
    /// It wrote, and led to a page that can be asked for.
    Around,
    Refused,
}

impl Replayer<'_> {
    /// Tells of the last step that it went around, if there was one.
    pub async fn run(&mut self, context: &Context) -> Result<Option<String>, ReplayError> {
        for step in &mut self.steps {
            step.wrote = step.wrote.take().or_else(|| writes::write_by_address(step));
        }
        // All at once, so that nothing is done in vain.
        let courses: Vec<Course> =
            (0..self.steps.len()).map(|index| self.course_of(index, context)).collect();
        if let Some(index) = courses.iter().position(|course| matches!(course, Course::Refused)) {
            return Err(ReplayError::Failed(self.refusal(index, context)));
        }
        let mut skipped = None;
        for (index, course) in courses.iter().enumerate() {
            let mut step = self.steps[index].clone();
            if matches!(course, Course::Around) {
                step = Step { line: json!({ "cmd": "goto", "url": step.url }), ..Step::default() };
                skipped = Some(self.refusal(index, context).error);
            }
            let seal = match course {
                Course::Open => Seal::Open,
                _ if presses_deed(&step, self.secrets, context).await => Seal::Silent,
                _ => Seal::Writes,
            };
            let outcome = take(&step, seal, self.secrets, context).await;
            if seal != Seal::Open {
                self.learn(index, context).await?;
            }
            outcome.map_err(|error| {
                ReplayError::Failed(Failure::new(
                    format!("{} failed: {error}", self.name_of(index)),
                    AUDIT_AGAIN,
                ))
            })?;
        }
        Ok(skipped)
    }

    /// For a write that came some time after its step.
    pub async fn check_for_late_write(&mut self, context: &Context) -> Result<(), ReplayError> {
        let last = self.steps.iter().rposition(|step| step.verdict.is_some());
        match last.filter(|index| matches!(self.course_of(*index, context), Course::Sealed)) {
            Some(index) => self.learn(index, context).await,
            None => Ok(()),
        }
    }

    async fn learn(&mut self, index: usize, context: &Context) -> Result<(), ReplayError> {
        let Some(write) = stopped_write(context).await else { return Ok(()) };
        // What comes during a wait is the doing of the action before it.
        let is_action = |step: &Step| step.verdict.is_some() || step.line["cmd"] == "eval";
        let Some(index) = self.steps[..=index].iter().rposition(is_action) else { return Ok(()) };
        match self.steps[index].wrote.replace(write) {
            None => Err(ReplayError::Learned(self.refusal(index, context))),
            Some(_) => Err(ReplayError::Failed(self.refusal(index, context))),
        }
    }

    fn course_of(&self, index: usize, context: &Context) -> Course {
        let (step, names): (_, Vec<String>) = (&self.steps[index], self.secrets.keys().cloned().collect());
        let Some((_, address)) = step.wrote.as_ref().filter(|_| !self.repeats_writes) else {
            return if self.repeats_writes { Course::Open } else { Course::Sealed };
        };
        let before = index.checked_sub(1).map(|index| path_of(&self.steps[index].url, context.redactor()));
        let after = path_of(&step.url, context.redactor());
        let has_moved_on =
            before.is_some_and(|before| before != after) && path_of(address, context.redactor()) != after;
        let is_plain = Url::parse(&step.url).is_ok_and(|url| !address_acts(&url)) && !step.url.contains(MASK);
        match () {
            () if writes::signs_in(&self.steps[..=index], &names) => Course::Open,
            () if writes::begins_sign_in(&self.steps, index, &names) => Course::Open,
            () if has_moved_on && is_plain && step.verdict.is_some() => Course::Around,
            () => Course::Refused,
        }
    }

    fn name_of(&self, index: usize) -> String {
        format!("step {} of the replay ({})", index + 1, shorten(&describe_line(&self.steps[index].line), 80))
    }

    fn refusal(&self, index: usize, context: &Context) -> Failure {
        let (method, address) = self.steps[index].wrote.clone().unwrap_or_default();
        let place =
            Some(path_of(&address, context.redactor())).filter(|path| !path.is_empty()).unwrap_or(address);
        let error = format!(
            "{} writes to the server ({method} {}), and was not repeated",
            self.name_of(index),
            shorten(&place, 80)
        );
        Failure::new(error, ASK_FOR_WRITES)
    }
}

async fn presses_deed(step: &Step, secrets: &Vars, context: &Context) -> bool {
    let is_press = writes::PRESSES.iter().any(|name| step.line["cmd"] == *name);
    let target = serde_json::from_value::<Locator>(vars::substitute(&step.line, secrets)).ok();
    match target.filter(|target| is_press && target.is_given()) {
        Some(target) => context
            .session
            .lock()
            .await
            .locate(&target)
            .await
            .is_ok_and(|found| writes::is_deed(&found.brief.node)),
        None => false,
    }
}

async fn stopped_write(context: &Context) -> Option<Write> {
    let pages: Vec<_> = context.session.lock().await.tabs.iter().map(|tab| tab.page.clone()).collect();
    for page in pages {
        // One that cannot be asked has still told its journal of what the engine stopped.
        let asked = if page.watcher().is_blocked() { None } else { page.write_guard().stopped().await.ok() };
        let stopped = asked.unwrap_or_else(|| page.journal().read(|state| state.stopped.clone()));
        if let Some(write) = writes::first_write_among(&stopped) {
            return Some(write);
        }
    }
    None
}

async fn take(step: &Step, seal: Seal, secrets: &Vars, context: &Context) -> Result<(), String> {
    context.commands().check_step(&vars::substitute(&step.line, secrets)).map_err(|failure| failure.error)?;
    let mut line = step.line.clone();
    if line["cmd"] == "download" {
        line.as_object_mut().into_iter().for_each(|keys| drop(keys.shift_remove("out")));
    }
    // A page that has only been loaded, or waited for, is left to its own requests.
    let is_input = step.verdict.is_some()
        || matches!(line["cmd"].as_str(), Some("eval" | "webmcp" | "download" | "dialog" | "reload"));
    let page =
        context.session.lock().await.page().ok().filter(|page| is_input && !page.watcher().is_blocked());
    if let Some(page) = page {
        let sealed = async {
            if seal != Seal::Open {
                page.frames().scan().await?;
            }
            page.write_guard().set_seal(seal).await
        };
        sealed.await.map_err(|error| error.to_string())?;
    }
    let (taken, recorded) = (super::take(&line, secrets, context).await, step.verdict.as_deref());
    if let Some(page) = context.session.lock().await.page().ok().filter(|page| !page.watcher().is_blocked())
        && page.journal().read(|state| state.seal) == Seal::Silent
    {
        page.write_guard().set_seal(Seal::Writes).await.map_err(|error| error.to_string())?;
    }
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
