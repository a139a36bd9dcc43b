use std::time::Duration;

use pageglass_model::Failure;
use pageglass_report::answer::{Answer, Paging};
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::goto::{TRAVEL_DEADLINE, address, go};

/// List the tabs and popups, or switch to, open or close one
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
#[group(multiple = false)]
pub struct Tabs {
    /// The tab to switch to
    #[arg(value_name = "ID")]
    #[serde(alias = "id", alias = "tab")]
    switch: Option<u32>,

    /// Open this in a new tab, with the same cookies
    #[arg(long, value_name = "URL")]
    new: Option<String>,

    /// The tab to close
    #[arg(long, value_name = "ID")]
    close: Option<u32>,
}

impl Tabs {
    fn orders(&self) -> usize {
        [self.switch.is_some(), self.new.is_some(), self.close.is_some()]
            .into_iter()
            .filter(|given| *given)
            .count()
    }
}

impl Verb for Tabs {
    const NAME: &'static str = "tabs";
    const DEADLINE: Duration = TRAVEL_DEADLINE;
    const ALIASES: &'static [&'static str] = &["tab"];

    fn prepare(&mut self) -> Result<(), Failure> {
        match self.orders() {
            0 | 1 => Ok(()),
            _ => {
                Err(Failure::new("tabs does one thing at a time", "Give just one of switch, new and close."))
            }
        }
    }

    fn is_step(&self) -> bool {
        self.orders() > 0
    }

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let mut answer = Answer::default();
        if let Some(requested) = &self.new {
            let url = address(requested, session, context).await?;
            match session.page() {
                Ok(_) => session.open_another().await?,
                Err(_) => context.open_page(session).await?,
            };
            answer = go(&url, session, context).await?;
        }
        self.close.map(|id| session.close_tab(id)).transpose()?;
        if let Some(id) = self.switch {
            session.switch_to(id).await?;
        }
        let mut rows = Vec::new();
        for tab in &session.tabs {
            let (entries, at) = tab.page.tab().history().await.unwrap_or_default();
            let title = entries.get(at).map(|(_, title)| title.clone()).unwrap_or_default();
            let (id, url, is_current) = (tab.id, tab.page.url(), tab.id == session.current_tab());
            let line = format!("{} {id} {url} {title:?}", if is_current { "*" } else { " " });
            rows.push((line, json!({ "id": id, "url": url, "title": title, "current": is_current })));
        }
        answer.list_items("tabs", rows, Paging::default());
        Ok(answer)
    }
}
