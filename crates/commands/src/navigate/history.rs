use std::time::Duration;

use pageglass_model::Failure;
use pageglass_page::drive::Destination;
use pageglass_report::answer::{Answer, Paging};
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::goto::TRAVEL_DEADLINE;

/// Go back one page
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Back {}

impl Verb for Back {
    const NAME: &'static str = "back";
    const DEADLINE: Duration = TRAVEL_DEADLINE;

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        stride(Self::NAME, -1, session, context).await
    }
}

/// Go forward one page
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Forward {}

impl Verb for Forward {
    const NAME: &'static str = "forward";
    const DEADLINE: Duration = TRAVEL_DEADLINE;

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        stride(Self::NAME, 1, session, context).await
    }
}

async fn stride(name: &str, by: isize, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
    let (entries, current) = session.page()?.tab().history().await?;
    match current.checked_add_signed(by).and_then(|index| Some((index, &entries.get(index)?.0))) {
        Some((index, url)) if !is_start(index, url) => {
            session.travel(Destination::Entry(index), url, context.workspace()).await
        }
        _ => Err(Failure::new(
            format!("there is no page to go {name} to"),
            "`history` lists this tab's pages.",
        )),
    }
}

/// The blank page that every tab begins with.
fn is_start(index: usize, url: &str) -> bool {
    index == 0 && url == "about:blank"
}

/// Load the page again
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Reload {
    /// Do not use the cache
    #[arg(long)]
    hard: bool,
}

impl Verb for Reload {
    const NAME: &'static str = "reload";
    const DEADLINE: Duration = TRAVEL_DEADLINE;

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let url = session.page()?.url();
        session.travel(Destination::Reload { skips_cache: self.hard }, &url, context.workspace()).await
    }
}

/// List the pages that this tab has been to, or the steps taken
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    /// The commands that led to this state, as pipe lines
    #[arg(long)]
    steps: bool,

    /// Only lines that hold this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

impl Verb for History {
    const NAME: &'static str = "history";
    const READ_ONLY: bool = true;

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    async fn run(&self, session: &mut Session, _: &Context) -> Result<Answer, Failure> {
        let (key, mut rows): (_, Vec<_>) = if self.steps {
            let steps = (1..).zip(session.history.steps());
            (
                "steps",
                steps.map(|(number, step)| (format!("{number}. {}", step.line), step.line.clone())).collect(),
            )
        } else {
            let (entries, current) = session.page()?.tab().history().await?;
            let visited = entries.iter().enumerate().filter(|(index, (url, _))| !is_start(*index, url));
            let row = |(index, (url, title)): (usize, &(String, String))| {
                let line = format!("{} {url} {title:?}", if index == current { "*" } else { " " });
                (line, json!({ "url": url, "title": title, "current": index == current }))
            };
            ("entries", visited.map(row).collect())
        };
        rows.retain(|(line, _)| self.filter.as_ref().is_none_or(|text| line.contains(text)));
        let mut answer = Answer::default();
        answer.list_items(key, rows, self.paging);
        Ok(answer)
    }
}
