use std::time::Duration;

use pageglass_engine::engine::Interception;
use pageglass_model::Failure;
use pageglass_model::policy::Endpoint;
use pageglass_model::tree::View;
use pageglass_page::drive::Destination;
use pageglass_project::target::Target;
use pageglass_report::answer::{Answer, Paging};
use pageglass_session::command::{CatchUp, Context, Tool, Verb};
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::observe::headers;

const BLANK: &str = "about:blank";
/// For starting a browser, the response and the load together.
pub const TRAVEL_DEADLINE: Duration = Duration::from_secs(90);

/// Open a page, and say where it landed and what answered
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Goto {
    /// A URL, a path on the open site, or an HTML file
    #[arg(required = true)]
    url: Option<String>,

    /// "Name: value", for this origin until the next goto
    #[arg(long = "header", short = 'H', value_name = "HEADER")]
    #[serde(alias = "header", deserialize_with = "headers::lines")]
    headers: Vec<String>,

    /// Add the page's tree to the reply
    #[arg(long)]
    #[serde(skip_serializing)]
    inspect: bool,
}

impl Goto {
    /// They take the place of those of the last goto.
    async fn set_headers(&self, url: &str, session: &mut Session) -> Result<(), Failure> {
        let (page, given) = (session.page()?, headers::parse_for_request(&self.headers)?);
        headers::record(&given, session)?;
        let origin = url::Url::parse(url).map(|url| url.origin()).ok().filter(url::Origin::is_tuple);
        let headers =
            origin.filter(|_| !given.is_empty()).map(|origin| (origin.ascii_serialization(), given));
        let old = page.tab().interception();
        if old.headers != headers {
            page.tab().intercept(Interception { headers, ..old }).await?;
        }
        Ok(())
    }
}

impl Verb for Goto {
    const NAME: &'static str = "goto";
    const DEADLINE: Duration = TRAVEL_DEADLINE;
    const ALIASES: &'static [&'static str] = &["navigate", "open", "go"];
    const TOOL: Tool = Tool::Always;

    fn prepare(&mut self) -> Result<(), Failure> {
        headers::parse_for_request(&self.headers)?;
        let hint = "Give a URL such as localhost:3000, or an HTML file.";
        self.url.as_ref().map(drop).ok_or_else(|| Failure::new("goto needs a url", hint))
    }

    fn catch_up(&self, _: &Context) -> CatchUp {
        CatchUp::Incidents
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let url = address(self.url.as_deref().unwrap_or_default(), session, context).await?;
        context.open_page(session).await?;
        self.set_headers(&url, session).await?;
        let mut answer = go(&url, session, context).await?;
        if let Some(lines) =
            session.seen().filter(|_| self.inspect).and_then(|tree| tree.lines(&View::default()))
        {
            answer.list_lines("snapshot", lines, Paging::default());
        }
        Ok(answer)
    }
}

/// A file or folder is served for as long as the session lasts.
pub async fn address(requested: &str, session: &mut Session, context: &Context) -> Result<String, Failure> {
    let site =
        session.page().ok().and_then(|page| url::Url::parse(&page.url()).ok()).filter(|url| url.has_host());
    let is_local_page = context
        .workspace()
        .readable(requested.as_ref())
        .is_ok_and(|path| path.is_file() || path.join("index.html").is_file());
    if let Some(site) = site.filter(|_| requested.starts_with(['/', '?', '#']) && !is_local_page) {
        let joined = site.join(requested).map_err(|error| {
            Failure::new(format!("{requested:?} is not a path: {error}"), "Give a whole URL.")
        });
        return joined.map(String::from);
    }
    if requested == BLANK {
        return Ok(BLANK.into());
    }
    let is_same =
        |target: &&Target| target.requested == requested && target.workspace == context.workspace().root;
    if let Some(known) = session.served.iter().find(is_same) {
        return Ok(known.url.to_string());
    }
    let target = Target::resolve(requested, context.workspace()).await?;
    let url = target.url.to_string();
    session.served.extend(target.is_served().then_some(target));
    Ok(url)
}

/// Under --lockdown, what the user goes to is a target, and so allowed. A flow's list is fixed.
pub async fn go(url: &str, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
    let page = session.page()?;
    if let Some(endpoint) = Endpoint::of_url(url) {
        let is_served =
            session.served.iter().any(|target| Endpoint::of(&target.url).as_ref() == Some(&endpoint));
        if !is_served && session.limits.origins.as_ref().is_some_and(|origins| !origins.contains(&endpoint)) {
            let error = format!("{endpoint} is outside the allowed origins");
            return Err(Failure::new(error, "Add it to them if it belongs to the site.").blocking());
        }
        page.proxy().allow(endpoint);
    }
    session.travel(Destination::To(url), url, context.workspace()).await
}
