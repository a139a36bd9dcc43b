use pageglass_engine::orphans;
use pageglass_engine::profile::Profile;
use pageglass_model::Failure;
use pageglass_model::text::{counted, shorten};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::{Command, Context};
use schemars::JsonSchema;
use serde::Deserialize;

/// Close the tabs and the browser
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Close {
    /// Also delete its persistent profile
    #[arg(long)]
    purge: bool,

    /// Instead, clean up after a pageglass that was killed
    #[arg(long)]
    orphans: bool,
}

impl Command for Close {
    const NAME: &'static str = "close";
    const IGNORES_CONFIG: bool = true;
    type Output = Answer;

    fn uses_session(&self) -> bool {
        true
    }

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        if context.workspace().is_confined && (self.purge || self.orphans) {
            return Err(Failure::new(
                "purge and orphans are not available over MCP",
                "Run them on the command line.",
            ));
        }
        let mut answer = Answer::default();
        if !self.orphans || self.purge {
            close(context, &mut answer).await;
        }
        if self.orphans {
            remove_orphans(&mut answer).await?;
        }
        if self.purge {
            purge(context, &mut answer).await?;
        }
        Ok(answer)
    }
}

async fn close(context: &Context, answer: &mut Answer) {
    let mut session = context.session.lock().await;
    let was_running = context.browser.running().is_some();
    session.close();
    context.browser.close().await;
    let line = match (was_running, &context.browser.launch.connect) {
        (false, _) => "no browser is running",
        (true, None) => "closed the browser",
        (true, Some(_)) => "closed the tabs that pageglass opened, and left the browser running",
    };
    answer.set("closed", was_running).say(Tone::Plain, line);
}

async fn remove_orphans(answer: &mut Answer) -> Result<(), Failure> {
    let found = orphans::find();
    for orphan in &found {
        orphan.remove().await.map_err(|error| {
            Failure::new(
                format!("cannot remove {}: {error}", orphan.folder.display()),
                "`status` lists what is left.",
            )
        })?;
    }
    let ended: Vec<u32> = found.iter().flat_map(|orphan| orphan.processes.clone()).collect();
    let line = format!("removed {}; processes ended: {}", counted(found.len(), "orphan"), ended.len());
    answer.set("orphans_removed", found.len()).set("ended", ended).say(Tone::Plain, line);
    Ok(())
}

async fn purge(context: &Context, answer: &mut Answer) -> Result<(), Failure> {
    let (is_purged, line) = match &context.browser.launch.profile {
        Some(path) => match Profile::purge(path).await? {
            Some(kept) if kept.is_empty() => (true, format!("deleted the profile {}", path.display())),
            Some(kept) => {
                let names = shorten(&kept.join(", "), 200);
                answer.set("kept", kept);
                (
                    true,
                    format!(
                        "deleted the profile in {}, and left what is not part of it: {names}",
                        path.display()
                    ),
                )
            }
            None => (false, format!("there is no profile at {}", path.display())),
        },
        None => (false, "no persistent profile was in use: --profile names one to delete".into()),
    };
    answer.set("purged", is_purged).say(Tone::Plain, line);
    Ok(())
}
