//! Waits for Storybook to show a story, which may itself be empty or a spinner.

use std::time::Duration;

use pageglass_engine::{Error, Result};
use pageglass_model::Failure;
use pageglass_model::text::{plain, shorten};
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use super::Loader;

const SCRIPT: &str = include_str!("../../js/load/story.js");
const STORY_DEADLINE: Duration = Duration::from_secs(30);
/// With no request under way, Storybook's own script has run within this or never will.
const START_DEADLINE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(50);

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Progress {
    NotStarted,
    Preparing,
    Playing,
    Shown,
    NoPreview,
    Threw(String),
}

impl Progress {
    fn refuse_all_but_shown(self) -> Result<()> {
        let (error, hint) = match self {
            Self::Shown => return Ok(()),
            Self::Threw(message) => (
                format!("the story threw: {}", shorten(&plain(&message), 200)),
                "Mend the story or its component.",
            ),
            Self::NoPreview => (
                "Storybook shows \"No Preview\" in place of the story".into(),
                "Check that the server keeps the query of iframe.html.",
            ),
            Self::NotStarted => {
                ("Storybook's preview did not start".into(), "`goto` the story to see its errors.")
            }
            Self::Preparing => ("Storybook did not finish preparing the story".into(), "Check its loaders."),
            Self::Playing => ("the story's play function did not end".into(), "Check what it waits for."),
        };
        Err(Failure::new(error, hint).into())
    }
}

impl Loader {
    async fn story_progress(&self) -> Result<Progress> {
        let answer = self.core.tab.run_script(&self.core.tab.top_frame(), SCRIPT).await?;
        let progress = answer.ok().and_then(|value| Progress::deserialize(value).ok());
        progress.ok_or_else(|| Error::Script("the page does not answer as Storybook's preview does".into()))
    }

    /// Until its loaders and its play function have ended. Says what then never came to rest.
    pub(super) async fn await_story(&self) -> Result<Vec<String>> {
        let (started, documents) = (Instant::now(), self.core.journal.read(|state| state.documents));
        let mut busy_at = started;
        loop {
            let progress = self.story_progress().await;
            // A dev server reloads the page when it meets a new dependency.
            if self.core.journal.read(|state| state.documents) != documents {
                return Err(Error::Navigated);
            }
            if self.core.journal.read(|state| state.unanswered().next().is_some()) {
                busy_at = Instant::now();
            }
            let progress = progress?;
            let is_under_way = matches!(progress, Progress::Preparing | Progress::Playing)
                || (progress == Progress::NotStarted && busy_at.elapsed() < START_DEADLINE);
            if !is_under_way || started.elapsed() >= STORY_DEADLINE {
                progress.refuse_all_but_shown()?;
                return self.core.wait_until_quiet(false).await;
            }
            sleep(POLL).await;
        }
    }

    /// A story that was shown may still throw, as when its data arrives.
    pub async fn refuse_broken_story(&self) -> Result<()> {
        match self.story_progress().await? {
            broken @ (Progress::Threw(_) | Progress::NoPreview) => broken.refuse_all_but_shown(),
            _ => Ok(()),
        }
    }
}
