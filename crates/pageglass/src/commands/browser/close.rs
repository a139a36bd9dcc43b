use pageglass_model::Failure;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::command::Command;
use crate::context::Context;
use crate::output::answer::Answer;
use crate::output::text::Tone;

/// Close the tabs and the browser
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Close {}

impl Command for Close {
    const NAME: &'static str = "close";
    type Output = Answer;

    fn uses_session(&self) -> bool {
        true
    }

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let mut session = context.session.lock().await;
        let was_running = context.browser.running().is_some();
        session.close();
        context.browser.close().await;
        let mut answer = Answer::default();
        answer.set("closed", was_running);
        answer.say(Tone::Plain, if was_running { "closed the browser" } else { "no browser is running" });
        Ok(answer)
    }
}
