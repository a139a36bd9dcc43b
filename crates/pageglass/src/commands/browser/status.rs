use std::time::Duration;

use pageglass_model::Failure;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::command::Command;
use crate::context::Context;
use crate::front::daemon::running_names;
use crate::output::answer::Answer;
use crate::output::text::Tone;

/// How long a command that is under way is waited for, before the tabs are left out.
const BUSY_AFTER: Duration = Duration::from_secs(1);

/// Say whether a browser is running, and what it has open
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Status {}

impl Command for Status {
    const NAME: &'static str = "status";
    const READ_ONLY: bool = true;
    type Output = Answer;

    fn uses_session(&self) -> bool {
        true
    }

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let (mut answer, browser) = (Answer::default(), &context.browser);
        let engine = browser.running();
        let mut words = Vec::new();
        if let Some(name) = &browser.name {
            answer.set("browser", name);
            words.push(format!("browser={name}"));
        }
        answer.set("running", engine.is_some());
        match &engine {
            Some(engine) => {
                answer.set("version", engine.version());
                words.push(format!("version={}", engine.version()));
            }
            None => words.push("not running".into()),
        }
        if browser.is_in_background() {
            answer.set("daemon_pid", std::process::id());
            words.push(format!("daemon_pid={}", std::process::id()));
        }
        let session = tokio::time::timeout(BUSY_AFTER, context.session.lock()).await;
        match &session {
            Ok(session) if engine.is_some() => {
                answer.set("tabs", session.tabs.len());
                words.push(format!("tabs={}", session.tabs.len()));
                if let Ok(page) = session.page() {
                    answer.set("url", page.url());
                    words.push(format!("url={}", page.url()));
                }
            }
            Ok(_) => drop(answer.set("tabs", 0)),
            Err(_) => {
                answer.set("busy", true);
                words.push("busy with another command".into());
            }
        }
        answer.say(Tone::Plain, words.join(" "));
        let others: Vec<String> =
            running_names().into_iter().filter(|name| Some(name) != browser.name.as_ref()).collect();
        if browser.name.is_some() && !others.is_empty() {
            answer.say(Tone::Faint, format!("other browsers: {}", others.join(", "))).set("others", others);
        }
        Ok(match session {
            Ok(session) => answer.redacted(&session.redactor()),
            Err(_) => answer,
        })
    }
}
