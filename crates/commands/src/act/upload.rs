use std::path::PathBuf;
use std::time::Duration;

use pageglass_engine::journal::{Incident, State};
use pageglass_model::Failure;
use pageglass_page::drive::{FieldKind, Located};
use pageglass_report::answer::Answer;
use pageglass_session::action::{Action, ActionOptions, Kept, ReadBack, Refusal, reply, sent};
use pageglass_session::arguments::one_or_many;
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::click::{Press, press};
use super::fill::split_words;

const CHOOSER_PATIENCE: Duration = Duration::from_secs(2);

/// Give files to a file input, or to the chooser that a button opens
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Upload {
    /// A uid or a CSS selector, unless a flag gives the target; then the files
    #[arg(value_name = "[TARGET] FILE")]
    #[serde(skip)]
    words: Vec<String>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    /// Paths of the files
    #[arg(skip)]
    #[serde(alias = "file", alias = "path", alias = "paths", deserialize_with = "one_or_many")]
    files: Vec<String>,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

fn existing_file(name: &str, context: &Context) -> Result<PathBuf, Failure> {
    Some(context.workspace().readable(name.as_ref())?)
        .filter(|path| path.is_file())
        .ok_or_else(|| Failure::new(format!("{name} is not a file"), "Name each file to upload."))
}

async fn through_chooser(
    action: &mut Action<'_>,
    button: &Located,
    files: &[PathBuf],
) -> Result<(), Refusal> {
    let (page, frame) = (action.page.clone(), &button.scope.frame);
    let since = page.watcher().mark().incidents;
    let has_opened =
        |state: &State| state.incidents.after(since).any(|(_, seen)| matches!(seen, Incident::FileChooser));
    page.tab().catch_file_chooser(frame, true).await?;
    let outcome = async {
        if !press(action, button, Press::default()).await? {
            return Ok(());
        }
        match page.journal().wait(Instant::now() + CHOOSER_PATIENCE, has_opened).await? {
            true => Ok(sent(page.tab().answer_file_chooser(files).await)?),
            false => Err(Refusal::unfit(
                button,
                "was clicked, and opened no file chooser",
                "Name the file input, even a hidden one.",
            )),
        }
    };
    let outcome = outcome.await;
    sent(page.tab().catch_file_chooser(frame, false).await)?;
    outcome
}

impl Verb for Upload {
    const NAME: &'static str = "upload";

    fn prepare(&mut self) -> Result<(), Failure> {
        self.files.extend(split_words(&mut self.target, std::mem::take(&mut self.words))?);
        match self.files.is_empty() {
            true => Err(Failure::new("upload needs files", "Give the path of each.")),
            false => Ok(()),
        }
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let files: Vec<PathBuf> =
            self.files.iter().map(|name| existing_file(name, context)).collect::<Result<_, _>>()?;
        session.page()?.require_shared_disk("upload a file")?;
        let names: Vec<_> =
            files.iter().filter_map(|file| Some(file.file_name()?.to_string_lossy())).collect();
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let (control, before) = action.locate_control(&self.target).await?;
            if before.kind != FieldKind::File {
                through_chooser(&mut action, &control, &files).await?;
            } else if before.is("disabled") {
                return Err(Refusal::unfit(&control, "is disabled", "Do what enables it first."));
            } else if files.len() > 1 && !before.takes_many {
                return Err(Refusal::unfit(&control, "takes one file", "Give just one."));
            } else {
                // File inputs are mostly hidden behind a button, so this one need not be within reach.
                action.watch(Some(&control)).await?;
                sent(action.page.driver().set_files(&control, &files).await)?;
            }
            action.rest().await?;
            // Many apps take the files and clear the input, which is no loss.
            let read_back = ReadBack::of_text(&names.join(", "), &before, action.reread(&control).await);
            action.read_back = Some(read_back).filter(|read_back| read_back.kept <= Kept::Verbatim);
            action.finish().await
        })
        .await
    }
}
