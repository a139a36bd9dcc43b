mod bodies;
mod har;
mod listing;
mod rules;

use std::path::PathBuf;
use std::time::Duration;

use pageglass_engine::journal::Exchange;
use pageglass_model::Failure;
use pageglass_model::text::matches_pattern;
use pageglass_report::answer::{Answer, Paging};
use pageglass_session::arguments::{scalar_text, split_names};
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::Instant;

use super::headers;
use super::records::{self, Since};

const MAX_LIVE_SECONDS: f64 = 600.0;
/// Each type's name first, then its other spellings.
const TYPES: [&[&str]; 10] = [
    &["document", "doc", "html"],
    &["stylesheet", "css"],
    &["script", "js"],
    &["image", "img"],
    &["font"],
    &["media"],
    &["fetch", "xhr"],
    &["stream", "websocket", "ws", "eventsource"],
    &["beacon", "ping"],
    &["other"],
];

/// List the tab's requests, show or export them, or abort and mock them
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    /// One request, with its headers and bodies
    #[arg(long, alias = "request", value_name = "N")]
    #[serde(alias = "request")]
    id: Option<u64>,

    /// Only URLs with this text (* is any text)
    #[arg(long, aliases = ["url", "pattern"], value_name = "PATTERN")]
    #[serde(alias = "url", alias = "pattern")]
    filter: Option<String>,

    /// document, stylesheet, script, image, font, media, fetch, stream, beacon or other
    #[arg(long = "type", value_name = "TYPES")]
    #[serde(rename = "type", alias = "resource_type")]
    kind: Option<String>,

    /// Only this method, in a list or a rule
    #[arg(long)]
    method: Option<String>,

    /// Only this status, such as 404 or 5xx; or a mock's [default: 200]
    #[arg(long)]
    #[serde(deserialize_with = "scalar_text")]
    status: Option<String>,

    /// Only those that failed
    #[arg(long)]
    failed: bool,

    /// Since the tab opened, or the page loaded [default: tab]
    #[arg(long, value_enum)]
    since: Option<Since>,

    /// True adds bodies to the list; or a mock's body
    #[arg(long, alias = "bodies", num_args = 0..=1, default_missing_value = "true", value_name = "TEXT")]
    #[serde(alias = "bodies", alias = "json", deserialize_with = "any_as_text")]
    body: Option<String>,

    /// The most characters of a body [default: 2000 in a list, 10000 with id]
    #[arg(long, value_name = "N")]
    #[serde(alias = "max_bytes")]
    max_body: Option<usize>,

    /// Write them to this HAR file
    #[arg(long, value_name = "FILE")]
    har: Option<PathBuf>,

    /// Fail requests to such URLs from now on
    #[arg(long, alias = "block", value_name = "PATTERN", conflicts_with = "mock")]
    #[serde(alias = "block")]
    abort: Option<String>,

    /// Answer requests to such URLs from now on
    #[arg(long, value_name = "PATTERN")]
    mock: Option<String>,

    /// A mock's type [default: by its body]
    #[arg(long, value_name = "MIME")]
    #[serde(alias = "contentType")]
    content_type: Option<String>,

    /// A mock's header, as "Name: value" (repeats)
    #[arg(long = "header", value_name = "HEADER")]
    #[serde(alias = "header", deserialize_with = "headers::lines")]
    headers: Vec<String>,

    /// End every abort and mock
    #[arg(long, aliases = ["unmock", "unroute", "reset"])]
    #[serde(alias = "unmock", alias = "unroute", alias = "reset")]
    clear_rules: bool,

    /// Forget all requests after listing these
    #[arg(long)]
    clear: bool,

    /// Watch for this many seconds, and list what came. A rule lasts that long
    #[arg(long, value_name = "SECONDS")]
    live: Option<f64>,

    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

/// A mock's body may be given as the JSON that it is.
fn any_as_text<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    Ok(match Value::deserialize(input)? {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    })
}

impl Network {
    fn kinds(&self) -> Result<Vec<&'static str>, Failure> {
        let kind = |name: String| {
            let found = TYPES.iter().find(|names| names.contains(&name.to_lowercase().as_str()));
            let hint = format!("Give one of: {}.", TYPES.map(|names| names[0]).join(", "));
            found.map(|names| names[0]).ok_or_else(|| Failure::new(format!("{name:?} is not a type"), hint))
        };
        split_names(self.kind.as_slice()).into_iter().map(kind).collect()
    }

    fn changes_rules(&self) -> bool {
        self.clear_rules || self.abort.is_some() || self.mock.is_some()
    }

    fn wants(&self, exchange: &Exchange, kinds: &[&str]) -> bool {
        let request = &exchange.request;
        let pattern = self.filter.as_ref().or(self.abort.as_ref()).or(self.mock.as_ref());
        pattern.is_none_or(|pattern| matches_pattern(&request.url, pattern))
            && (kinds.is_empty() || kinds.contains(&request.kind.name()))
            && self.method.as_ref().is_none_or(|method| request.method == *method)
            && self.status.as_ref().is_none_or(|status| records::has_status(exchange, status))
            && (!self.failed || records::has_failed(exchange))
    }

    /// Returns the number of the last request that came before.
    async fn watch(&self, seconds: f64, session: &mut Session, context: &Context) -> Result<u64, Failure> {
        let page = context.open_page(session).await?;
        let (before, rules) =
            (page.journal().read(|state| state.traffic.last_number()), page.tab().interception());
        page.tab().intercept(self.with_rule(rules.clone())?).await?;
        let watched = page.journal().wait(Instant::now() + Duration::from_secs_f64(seconds), |_| false).await;
        page.tab().intercept(rules).await?;
        Ok(watched.map(|_| before)?)
    }
}

impl Verb for Network {
    const NAME: &'static str = "network";
    const DEADLINE: Duration = Duration::from_secs(60);

    fn prepare(&mut self) -> Result<(), Failure> {
        self.method = self.method.as_deref().map(str::to_uppercase);
        self.kinds()?;
        self.status.as_deref().map(records::check_status).transpose()?;
        if self.live.is_some_and(|seconds| !(0.0..=MAX_LIVE_SECONDS).contains(&seconds)) {
            return Err(Failure::new("live is out of range", "Give it in seconds, up to 600."));
        }
        if self.id.is_some() && (self.har.is_some() || self.live.is_some() || self.clear) {
            return Err(Failure::new("id cannot go with har, live or clear", "Give them one at a time."));
        }
        self.check_rule()
    }

    fn is_step(&self) -> bool {
        self.clear || (self.changes_rules() && self.live.is_none())
    }

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    fn deadline(&self, context: &Context) -> Duration {
        context.options.timeout.unwrap_or(Self::DEADLINE) + Duration::from_secs_f64(self.live.unwrap_or(0.0))
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let after = match self.live {
            Some(seconds) => self.watch(seconds, session, context).await?,
            None if self.changes_rules() => return self.change_rules(session, context).await,
            None => 0,
        };
        let (page, since, kinds) = (session.page()?, self.since.unwrap_or_default(), self.kinds()?);
        records::flush(&page).await;
        let (document, mut exchanges) = (since.document(&page), records::exchanges(&page, since));
        if let Some(id) = self.id {
            let hint = "`network` lists those that are kept.";
            let found = exchanges.iter().find(|exchange| exchange.number == id);
            let exchange =
                found.ok_or_else(|| Failure::new(format!("this tab has no request {id}"), hint))?;
            return listing::detail(exchange, self.max_body, session).await;
        }
        let last = exchanges.last().map_or(0, |exchange| exchange.number);
        exchanges.retain(|exchange| exchange.number > after && self.wants(exchange, &kinds));
        let (dropped, was_cleared) = page
            .journal()
            .read(|state| (state.traffic.dropped(self.failed, document), state.traffic.was_cleared));
        let period = if self.live.is_some() { "while watching" } else { since.period(was_cleared) };
        let mut answer = match &self.har {
            Some(file) => har::export(&exchanges, file, session, context).await?,
            None => self.list(&exchanges, period, session).await?,
        };
        answer.set("count", exchanges.len()).set("period", period);
        records::tell_dropped(dropped, &mut answer);
        rules::tell(&page.tab().interception(), false, &mut answer);
        if self.clear {
            page.journal().clear_traffic(last);
        }
        Ok(answer)
    }
}
