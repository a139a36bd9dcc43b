use std::borrow::Cow;
use std::path::{Path, PathBuf};

use pageglass_model::run::Run;
use pageglass_model::step::{FlowRecord, FlowStatus, StepStatus};
use pageglass_model::text::{counted, shorten};
use pageglass_model::{Failure, Severity};
use pageglass_report::digest::Digest;
use pageglass_report::text::{Text, Tone};
use pageglass_report::{Exit, Output};
use pageglass_session::arguments::one_or_many;
use pageglass_session::command::{Command, Context, Reply};
use pageglass_session::flow;
use pageglass_session::flow::{FlowFile, Script};
use pageglass_session::vars::VarFlags;
use pageglass_store::json_file::JsonFile;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

const MAX_TOLD: usize = 5;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    #[default]
    Run,
    #[value(alias = "check")]
    #[serde(alias = "check")]
    Validate,
}

/// Run a file of steps in a browser context of its own, and end PASS, FAIL or BLOCKED
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Flow {
    /// What to do; validate checks the file, and starts no browser
    #[arg(value_enum)]
    action: Action,

    /// A flow, a JSON list of steps, or one step a line
    #[arg(required = true)]
    #[serde(alias = "path")]
    file: Option<PathBuf>,

    /// Pipe lines, in place of a file
    #[arg(skip)]
    #[schemars(with = "Option<Vec<Map<String, Value>>>")]
    steps: Option<Value>,

    /// The run's name, in place of the file's
    #[arg(long)]
    name: Option<String>,

    /// What the steps' paths are below, in place of the file's
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,

    /// Let steps run scripts
    #[arg(long)]
    allow_eval: bool,

    /// More origins that may be contacted
    #[arg(skip)]
    #[serde(alias = "allow_origin", deserialize_with = "one_or_many")]
    allow_origins: Vec<String>,

    /// Whether a failed step ends it [default: true]
    #[arg(long, value_name = "BOOL")]
    fail_fast: Option<bool>,

    #[command(flatten)]
    #[serde(flatten)]
    given: VarFlags,
}

impl Flow {
    fn script(self, context: &Context) -> Result<Script, Failure> {
        let (file, name) = match (&self.file, self.steps) {
            (Some(path), None) => {
                let name = path.display().to_string();
                (JsonFile::read(&context.workspace().readable(path)?, &name)?, name)
            }
            (None, Some(steps)) => (steps.into(), "steps".to_owned()),
            _ => return Err(Failure::new("flow needs either a file or steps", "Give one of the two.")),
        };
        let mut flow = FlowFile::of(&file)?;
        flow.allow_eval |= self.allow_eval;
        flow.allow_origins.extend(self.allow_origins);
        (flow.name, flow.base_url) = (self.name.or(flow.name), self.base_url.or(flow.base_url));
        flow.fail_fast = self.fail_fast.or(flow.fail_fast);
        Script::of(flow, name, &self.given.vars()?, context)
    }
}

impl Command for Flow {
    const NAME: &'static str = "flow";
    type Output = Ending;

    async fn run(self, context: &Context) -> Result<Ending, Failure> {
        let outcome = async {
            match (self.action, self.script(context)?) {
                (Action::Validate, script) => Ok(Ending::Valid(script.steps.len())),
                (Action::Run, script) => flow::run(&script, context).await.map(Box::new).map(Ending::Stored),
            }
        };
        Ok(outcome
            .await
            .unwrap_or_else(|failure| Ending::Unstarted(Reply::failed(failure, context.redactor()).json())))
    }
}

pub enum Ending {
    Stored(Box<Run>),
    /// The refusal, as any command would give it.
    Unstarted(Value),
    /// Only validated, with so many steps.
    Valid(usize),
}

impl Ending {
    fn record(&self) -> Option<(&Run, &FlowRecord)> {
        match self {
            Self::Stored(run) => Some((run, run.flow.as_ref()?)),
            Self::Unstarted(_) | Self::Valid(_) => None,
        }
    }

    fn status(&self) -> FlowStatus {
        let unrun = if matches!(self, Self::Valid(_)) { FlowStatus::Pass } else { FlowStatus::Blocked };
        self.record().map_or(unrun, |(_, flow)| flow.status)
    }
}

fn folder_of(run: &Run) -> String {
    Path::new(&run.report).parent().unwrap_or(Path::new("")).display().to_string()
}

impl Output for Ending {
    fn json(&self) -> Value {
        if let Self::Valid(steps) = self {
            return json!({ "ok": true, "valid": true, "step_count": steps });
        }
        let mut json =
            json!({ "ok": self.status() == FlowStatus::Pass, "status": self.status(), "steps": [] });
        if let Self::Unstarted(refusal) = self {
            (json["error"], json["hint"]) = (refusal["error"].clone(), refusal["hint"].clone());
        }
        let Some((run, flow)) = self.record() else { return json };
        let of_status = |status| flow.steps.iter().find(|step| step.status == status);
        if let Some(step) = of_status(StepStatus::Blocked).or(of_status(StepStatus::Failed)) {
            json["error"] =
                format!("step {}: {}", step.step, step.error.as_deref().unwrap_or_default()).into();
            (json["hint"], json["failed_step"]) = (json!(step.hint), step.step.into());
        }
        (json["name"], json["steps"]) = (json!(flow.name), json!(flow.steps));
        (json["run"], json["folder"], json["report"]) =
            (json!(run.run), json!(folder_of(run)), json!(run.report));
        json["notes"] = run.pages.iter().flat_map(|page| page.notes.clone()).collect();
        json["findings"] = json!(run.findings);
        json
    }

    fn text(&self, budget: usize) -> Text {
        let (mut text, status) = (Text::default(), self.status());
        if let Self::Valid(steps) = self {
            text.line(Tone::Good, format!("valid: {}", counted(*steps, "step")));
            return text;
        }
        text.add(if status == FlowStatus::Pass { Tone::Good } else { Tone::Bad }, status.name());
        if let Self::Unstarted(refusal) = self {
            let [error, hint] = ["error", "hint"].map(|key| refusal[key].as_str().unwrap_or_default());
            text.line(Tone::Plain, format!(": {error}. {hint}"));
        }
        let Some((run, flow)) = self.record() else { return text };
        let count = |status| flow.steps.iter().filter(|step| step.status == status).count();
        let (passed, all) = (count(StepStatus::Passed), counted(flow.steps.len(), "step"));
        text.line(Tone::Strong, format!(" {}: {passed} of {all} passed", shorten(&flow.name, 100)));
        text.line(Tone::Plain, format!("evidence: {}", folder_of(run)));
        for step in flow.steps.iter().filter(|step| step.error.is_some()).take(MAX_TOLD) {
            let [error, hint] = [&step.error, &step.hint].map(|words| words.as_deref().unwrap_or_default());
            text.add(Tone::Bad, format!("step {} {}", step.step, step.status));
            text.line(Tone::Plain, format!(": {error}. {hint}"));
        }
        for note in run.pages.iter().flat_map(|page| &page.notes).take(MAX_TOLD) {
            text.add(Tone::Faint, "note").line(Tone::Plain, format!(": {}", shorten(note, 160)));
        }
        for step in &flow.steps {
            text.line(
                Tone::Faint,
                format!("{:>3}. {:<7} {}", step.step, step.status, shorten(&step.description, 100)),
            );
        }
        text.cut(budget)
    }

    fn html(&self) -> Option<String> {
        std::fs::read_to_string(&self.record()?.0.report).ok()
    }

    fn digest(&self) -> Option<Cow<'_, Digest>> {
        Some(Cow::Owned(Digest { fail_on: Some(Severity::Critical), ..Digest::of(self.record()?.0.clone()) }))
    }

    fn is_refusal(&self) -> bool {
        self.status() == FlowStatus::Blocked
    }

    fn exit(&self) -> Exit {
        match self.status() {
            FlowStatus::Pass => Exit::Done,
            FlowStatus::Fail => Exit::DidNotHold,
            FlowStatus::Blocked => Exit::CouldNotCheck,
        }
    }
}
