use pageglass_model::Failure;
use pageglass_page::drive::{Field, FieldKind, Located};
use pageglass_report::answer::Answer;
use pageglass_session::action::{Action, ActionOptions, ReadBack, Refusal, reply};
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::click::{Press, press};

/// Turn a checkbox, switch or radio button on, unless it is, and read it back
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(transparent)]
pub struct Check {
    #[command(flatten)]
    how: Toggling,
}

/// Turn a checkbox or switch off, unless it is, and read it back
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(transparent)]
pub struct Uncheck {
    #[command(flatten)]
    how: Toggling,
}

#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
struct Toggling {
    /// A uid or a CSS selector
    #[arg(value_name = "TARGET")]
    #[serde(skip)]
    word: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

pub async fn toggle(
    action: &mut Action<'_>,
    control: &Located,
    field: &Field,
    wanted: bool,
) -> Result<(), Refusal> {
    match field.kind {
        FieldKind::Checkbox | FieldKind::Radio if field.is("checked") == wanted && !field.is("mixed") => {
            Ok(action.watch(Some(control)).await?)
        }
        FieldKind::Radio if !wanted => {
            Err(Refusal::unfit(control, "cannot be turned off", "Check another of its group."))
        }
        FieldKind::Checkbox | FieldKind::Radio => press(action, control, Press::default()).await.map(drop),
        _ => Err(Refusal::unfit(control, "is not a checkbox, switch or radio button", "Use `click`.")),
    }
}

impl Toggling {
    fn prepare(&mut self) -> Result<(), Failure> {
        self.target.require(self.word.take())
    }

    async fn run(&self, wanted: bool, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let (control, before) = action.locate_control(&self.target).await?;
            toggle(&mut action, &control, &before, wanted).await?;
            action.rest().await?;
            action.read_back = Some(ReadBack::of_checked(wanted, &before, action.reread(&control).await));
            action.finish().await
        })
        .await
    }
}

impl Verb for Check {
    const NAME: &'static str = "check";

    fn prepare(&mut self) -> Result<(), Failure> {
        self.how.prepare()
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.how.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        self.how.run(true, session, context).await
    }
}

impl Verb for Uncheck {
    const NAME: &'static str = "uncheck";

    fn prepare(&mut self) -> Result<(), Failure> {
        self.how.prepare()
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.how.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        self.how.run(false, session, context).await
    }
}
