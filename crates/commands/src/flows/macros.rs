use std::path::PathBuf;

use pageglass_model::Failure;
use pageglass_model::step::describe_line;
use pageglass_model::text::counted;
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::{Text, Tone};
use pageglass_report::{Exit, Output};
use pageglass_session::command::{Command, Context};
use pageglass_session::macros::distil::{Distilled, Session, distil};
use pageglass_session::macros::playwright::{Exported, export};
use pageglass_session::macros::{Guards, MacroStore, Recording};
use pageglass_session::vars::{VarFlags, Vars};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Record,
    #[default]
    List,
    Show,
    Run,
    Export,
    Delete,
}

/// Record the steps taken so far as a macro, run one on the open page, or export it as a Playwright test
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Macro {
    /// What to do
    #[arg(value_enum)]
    action: Action,

    /// The macro's name
    name: Option<String>,

    /// For record: the first step, as `history --steps` numbers it [default: the goto where the task begins]
    #[arg(long, value_name = "N")]
    from: Option<usize>,

    /// For export: the file to write [default: stdout]
    #[arg(long, short, value_name = "FILE")]
    #[serde(alias = "path", alias = "file")]
    out: Option<PathBuf>,

    #[command(flatten)]
    #[serde(flatten)]
    given: VarFlags,
}

impl Command for Macro {
    const NAME: &'static str = "macro";
    type Output = Whole;

    fn prepare(&mut self) -> Result<(), Failure> {
        let strays = [
            ("from", self.from.is_some(), Action::Record),
            ("out", self.out.is_some(), Action::Export),
            ("vars", !self.given.vars()?.is_empty(), Action::Run),
            ("a name", self.name.is_some() && self.action == Action::List, Action::Show),
        ];
        if let Some((key, ..)) =
            strays.iter().find(|(_, is_given, action)| *is_given && *action != self.action)
        {
            let hint = "The actions are record (from), list, show, run (vars), export (out) and delete.";
            return Err(Failure::new(format!("this action of macro does not take {key}"), hint));
        }
        match self.name.is_none() && self.action != Action::List {
            true => {
                Err(Failure::new("the macro has no name", "Give one. `macro list` names those in the store."))
            }
            false => Ok(()),
        }
    }

    fn uses_session(&self) -> bool {
        matches!(self.action, Action::Record | Action::Run)
    }

    async fn run(self, context: &Context) -> Result<Whole, Failure> {
        let is_source = self.action == Action::Export;
        self.act(context).await.map(|answer| Whole { answer, is_source })
    }
}

/// An answer whose text, if it is a test's source, is never cut: stdout may be its file.
pub struct Whole {
    answer: Answer,
    is_source: bool,
}

impl Output for Whole {
    fn json(&self) -> Value {
        self.answer.json()
    }

    fn text(&self, budget: usize) -> Text {
        self.answer.text(if self.is_source { usize::MAX } else { budget })
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        self.answer.brief(budget)
    }

    fn is_refusal(&self) -> bool {
        self.answer.is_refusal()
    }

    fn exit(&self) -> Exit {
        self.answer.exit()
    }
}

impl Macro {
    async fn act(self, context: &Context) -> Result<Answer, Failure> {
        let (macro_store, name) = (MacroStore(context.store()), self.name.as_deref().unwrap_or_default());
        let mut answer = Answer::default();
        match self.action {
            Action::Record => return self.record(name, context).await,
            Action::Run => return macro_store.load(name)?.run(&self.given.vars()?, context).await,
            Action::Export => return self.export(&macro_store.load(name)?, context),
            Action::Show => show(&macro_store.load(name)?, &mut answer),
            Action::List => list(&macro_store, &mut answer),
            Action::Delete => {
                macro_store.delete(name)?;
                answer.set("deleted", name).say(Tone::Plain, format!("deleted {name}"));
            }
        }
        Ok(answer)
    }

    async fn record(&self, name: &str, context: &Context) -> Result<Answer, Failure> {
        let mut session = context.session.lock().await;
        let redactor = session.redactor();
        let (steps, secrets) = session.history.portable(&redactor);
        let history =
            Session { steps: &steps, secrets: &secrets, is_cut: session.history.is_cut, redactor: &redactor };
        let Distilled { recording, from, dropped } = distil(name, &history, self.from)?;
        let path = MacroStore(context.store()).save(&recording)?;
        let mut answer = Answer::default();
        answer.say(Tone::Good, format!("recorded {} from step {from} on", path.display()));
        for (step, reason) in &dropped {
            answer.say(Tone::Faint, format!("left out step {step}: {reason}"));
        }
        show(&recording, &mut answer);
        let dropped: Vec<_> =
            dropped.iter().map(|(step, reason)| json!({ "step": step, "reason": reason })).collect();
        answer.set("path", path.display().to_string()).set("from", from).set("dropped", dropped);
        Ok(answer)
    }

    fn export(&self, recording: &Recording, context: &Context) -> Result<Answer, Failure> {
        // Any letter will do for a value, since a secret may be a key to press.
        recording.check(
            &recording.params.keys().map(|name| (name.clone(), "a".into())).collect::<Vars>(),
            context.commands(),
        )?;
        let Exported { source, untranslated } = export(recording, context);
        let mut answer = Answer::default();
        answer.set("untranslated", &untranslated);
        let Some(out) = &self.out else {
            answer.set("source", &source);
            for line in source.lines() {
                answer.say(Tone::Plain, line);
            }
            return Ok(answer);
        };
        let path = context.outputs().save_file(
            Some(out),
            &format!("{}.spec.js", recording.name),
            source.as_bytes(),
        )?;
        answer.set("path", path.display().to_string()).say(Tone::Plain, format!("wrote {}", path.display()));
        for step in untranslated {
            answer.say(
                Tone::Caution,
                format!("step {step} has no Playwright equivalent: the test throws there"),
            );
        }
        Ok(answer)
    }
}

fn show(recording: &Recording, answer: &mut Answer) {
    answer.set("version", recording.version).set("name", &recording.name);
    answer.set("params", &recording.params).set("steps", &recording.steps);
    for (name, parameter) in &recording.params {
        let value =
            parameter.default.as_ref().map_or("must be given".into(), |value| format!("is {value:?}"));
        answer.say(Tone::Plain, format!("{{{{{name}}}}} {value}"));
    }
    for (number, step) in (1..).zip(&recording.steps) {
        answer.say(Tone::Plain, format!("{number}. {}", describe_line(&step.line)));
        if step.expect != Guards::default() {
            answer.say(Tone::Faint, format!("   expect {}", json!(step.expect)));
        }
    }
}

fn list(macro_store: &MacroStore, answer: &mut Answer) {
    let row = |name: String| match macro_store.load(&name) {
        Ok(Recording { params, steps, .. }) => {
            let params: Vec<String> = params.into_keys().collect();
            let line = format!("{name}  {}  {}", counted(steps.len(), "step"), params.join(", "));
            (line.trim_end().to_owned(), json!({ "name": name, "steps": steps.len(), "params": params }))
        }
        Err(Failure { error, .. }) => (format!("{name}  {error}"), json!({ "name": name, "error": error })),
    };
    let rows: Vec<_> = macro_store.names().into_iter().map(row).collect();
    if rows.is_empty() {
        answer.say(Tone::Plain, "no macros: `macro record NAME` makes one of the steps taken so far");
    }
    answer.list_items("macros", rows, Paging { offset: None, limit: Some(usize::MAX) });
}
