use std::time::Duration;

use pageglass_engine::journal::Logged;
use pageglass_model::Failure;
use pageglass_model::redact::Redactor;
use pageglass_model::text::{counted, matches_pattern, plain, shorten};
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_source::{Sources, Tree};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::records::{self, Since};

/// More than fit a reply that has no limit.
const MOST_TRACED: usize = 400;
const TRACING_DEADLINE: Duration = Duration::from_secs(5);
const LINE_LENGTH: usize = 400;

/// List what the tab logged and threw, with source lines
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Console {
    /// debug, log, info, warning, error or exception; commas join several
    #[arg(long, alias = "type")]
    #[serde(alias = "type")]
    level: Option<String>,

    /// Only errors and exceptions
    #[arg(long, conflicts_with = "level")]
    errors: bool,

    /// Only messages with this text (* is any text)
    #[arg(long, aliases = ["text", "contains", "pattern"], value_name = "TEXT")]
    #[serde(alias = "text", alias = "contains", alias = "pattern", alias = "includes")]
    filter: Option<String>,

    /// Since the tab opened, or the page loaded [default: tab]
    #[arg(long, value_enum)]
    since: Option<Since>,

    /// Forget all messages after listing these
    #[arg(long)]
    clear: bool,

    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

fn row(entry: &Logged, place: Option<String>, redactor: &Redactor) -> (String, Value) {
    let place = place.or(entry.stack.first().map(|frame| format!("{}:{}", frame.url, frame.line)));
    let (level, text) = (entry.level.name(), redactor.text(&entry.text));
    let at = place.as_ref().map(|place| format!(" at {place}")).unwrap_or_default();
    let line = format!("{level}: {}{at}", shorten(&plain(&text), LINE_LENGTH));
    let mut json = json!({ "level": level, "message": text });
    place.into_iter().for_each(|place| json["source"] = place.into());
    (line, json)
}

impl Verb for Console {
    const NAME: &'static str = "console";
    const READ_ONLY: bool = true;

    fn prepare(&mut self) -> Result<(), Failure> {
        if std::mem::take(&mut self.errors) {
            self.level = Some("error,exception".into());
        }
        records::levels(self.level.as_deref()).map(drop)
    }

    /// What a later assertion finds depends on it.
    fn is_step(&self) -> bool {
        self.clear
    }

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let (page, levels) = (session.page()?, records::levels(self.level.as_deref())?);
        records::flush(&page).await;
        let since = self.since.unwrap_or_default();
        let (document, filter) =
            (since.document(&page), self.filter.as_deref().unwrap_or_default().to_lowercase());
        let (entries, dropped, period) = page.journal().take_console(self.clear, |log| {
            let all = log.entries(&levels, document).into_iter();
            let wanted = all.filter(|entry| matches_pattern(&entry.text.to_lowercase(), &filter));
            (
                wanted.cloned().collect::<Vec<_>>(),
                log.dropped(&levels, document),
                since.period(log.was_cleared),
            )
        });

        let (files, deadline) =
            (Tree::at(context.workspace().root.clone()), Instant::now() + TRACING_DEADLINE);
        let (mut sources, redactor) = (Sources::new(&page, &files, &page.url()), session.redactor());
        let (shown, mut rows) = (records::window(self.paging, MOST_TRACED), Vec::new());
        for (index, entry) in entries.iter().enumerate() {
            let traced =
                match shown.contains(&index) && !page.watcher().is_blocked() && Instant::now() < deadline {
                    true => timeout_at(deadline, sources.trace(&entry.stack)).await.ok().and_then(Result::ok),
                    false => None,
                };
            rows.push(row(entry, traced.flatten().map(|traced| traced.cause.place()), &redactor));
        }

        let mut answer = Answer::default();
        let cleared = if self.clear { ", now cleared" } else { "" };
        answer.say(Tone::Strong, format!("{} {period}{cleared}", counted(rows.len(), "message")));
        answer.set("count", rows.len()).set("period", period);
        records::tell_dropped(dropped, &mut answer);
        answer.list_items("messages", rows, self.paging);
        Ok(answer)
    }
}
