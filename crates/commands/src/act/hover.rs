use pageglass_engine::engine::{Modifiers, Pointer};
use pageglass_model::Failure;
use pageglass_report::answer::Answer;
use pageglass_session::action::{Action, ActionOptions, Purpose, reply, sent};
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Move the pointer onto an element, and say what it brought up
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Hover {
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

impl Verb for Hover {
    const NAME: &'static str = "hover";

    fn prepare(&mut self) -> Result<(), Failure> {
        self.target.require(self.word.take())
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let element = action.locate(&self.target).await?;
            let point = match self.target.xy {
                Some([x, y]) => (x, y),
                None => action.reach(&element, Purpose::Pointing).await?,
            };
            action.watch(Some(&element)).await?;
            // A hover rule leaves no trace in the tree or the markup.
            action.is_opaque = true;
            sent(action.page.tab().point(&[(Pointer::Move, point)], Modifiers::default()).await)?;
            action.rest().await?;
            action.finish().await
        })
        .await
    }
}
