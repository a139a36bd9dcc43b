use pageglass_model::Failure;
use pageglass_report::answer::Answer;
use pageglass_session::command::{Command, Context, Tool};
use schemars::JsonSchema;
use serde::Deserialize;

use super::close::Close;
use super::status::Status;

/// Start the shared browser ahead of its first page, ask about it, or stop it
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Daemon {
    #[arg(value_enum)]
    action: Action,
}

#[derive(Clone, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Start,
    Status,
    Stop,
}

impl Command for Daemon {
    const NAME: &'static str = "daemon";
    const TOOL: Tool = Tool::Never;
    const IGNORES_CONFIG: bool = true;
    type Output = Answer;

    fn uses_session(&self) -> bool {
        true
    }

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        match self.action {
            Action::Start => drop(context.engine().await?),
            Action::Status => {}
            Action::Stop => return Close::default().run(context).await,
        }
        Status {}.run(context).await
    }
}
