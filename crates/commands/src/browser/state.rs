use std::path::PathBuf;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::text::counted;
use pageglass_page::storage_state::StorageState;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Save or load a login: cookies, localStorage and IndexedDB, in Playwright's storage-state format
#[derive(clap::Args, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// What to do
    #[arg(value_enum)]
    #[serde(alias = "what", alias = "mode")]
    action: Action,

    /// The JSON file
    #[serde(alias = "path", alias = "filename")]
    file: PathBuf,
}

#[derive(Clone, PartialEq, clap::ValueEnum, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Save,
    Load,
}

impl Verb for State {
    const NAME: &'static str = "state";
    const ALIASES: &'static [&'static str] = &["storage-state"];
    const DEADLINE: Duration = Duration::from_secs(90);

    fn is_step(&self) -> bool {
        self.action == Action::Load
    }

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let (path, state, dropped) = match self.action {
            Action::Save => {
                let state = session.page()?.storage().state().await?;
                let json = format!("{:#}\n", serde_json::json!(state));
                (
                    context.outputs().save_file(Some(&self.file), "state.json", json.as_bytes())?,
                    state,
                    Vec::new(),
                )
            }
            Action::Load => {
                // An agent's `save` put it below the store.
                let path = context.workspace().readable(&self.file).or_else(|failure| {
                    let saved = context
                        .workspace()
                        .is_confined
                        .then(|| context.outputs().path_for(Some(&self.file), "").ok());
                    saved.flatten().filter(|path| path.is_file()).ok_or(failure)
                })?;
                let state = StorageState::read(&path)?;
                let dropped = context.open_page(session).await?.storage().add(&state).await?;
                (path, state, dropped)
            }
        };
        let (mut answer, cookies) = (Answer::default(), state.cookies.len() - dropped.len());
        let held = format!(
            "{} and the storage of {}",
            counted(cookies, "cookie"),
            counted(state.origins.len(), "origin")
        );
        let line = match self.action {
            Action::Save => format!("saved {held} to {}", path.display()),
            Action::Load => format!("loaded {held}, for the next goto or reload"),
        };
        answer
            .set("path", path)
            .set("cookies", cookies)
            .set("origins", state.origins.len())
            .say(Tone::Plain, line);
        let unsaved = state.unsaved();
        if !unsaved.is_empty() {
            answer
                .say(Tone::Bad, format!("IndexedDB not saved: {}", unsaved.join(", ")))
                .set("not_saved", unsaved);
        }
        if !dropped.is_empty() {
            answer
                .say(Tone::Bad, format!("expired or refused: {}", dropped.join(", ")))
                .set("not_loaded", dropped);
        }
        Ok(answer)
    }
}
