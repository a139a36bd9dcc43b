use std::time::Duration;

use pageglass_engine::engine::Interception;
use pageglass_model::Failure;
use pageglass_model::policy::Endpoint;
use pageglass_model::route::below;
use pageglass_model::tree::View;
use pageglass_page::drive::Destination;
use pageglass_project::site::no_base;
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use pageglass_session::command::{CatchUp, Context, Tool, Verb};
use pageglass_session::faults::fault_of;
use pageglass_session::setup::localize;
use pageglass_session::tabs::Session;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arrival;
use crate::observe::headers;

const BLANK: &str = "about:blank";
/// For starting a browser, the response and the load together.
pub const TRAVEL_DEADLINE: Duration = Duration::from_secs(90);

/// Open a page, and say where it landed and what answered
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Goto {
    /// A URL, a path on the site, or an HTML file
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

    /// Whether to take the config's login first [default: once, for a page of its site other than the sign-in]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[schemars(skip)]
    login: Option<bool>,
}

impl Goto {
    /// A login that nobody asked for does not keep the page from being opened. Returns why it failed.
    async fn sign_in(
        &self,
        url: &str,
        session: &mut Session,
        context: &Context,
    ) -> Result<Option<Failure>, Failure> {
        let base = match self.login {
            Some(true) => Some(arrival::base(session, context).await?.ok_or_else(no_base)?),
            Some(false) => None,
            None => arrival::wanting_login(url, session, context).await?,
        };
        session.is_login_settled |= self.login.is_some();
        let Some(base) = base else { return Ok(None) };
        match arrival::sign_in(&base, session, context).await {
            Err(failure) if self.login.is_some() => Err(failure),
            taken => Ok(taken.err()),
        }
    }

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
        let page = context.open_page(session).await?;
        if page.url() == BLANK || page.url().is_empty() {
            localize(&page, &context.project.config).await?;
        }
        let signed_out = Box::pin(self.sign_in(&url, session, context)).await?;
        self.set_headers(&url, session).await?;
        let mut answer = go(&url, session, context).await?;
        if let Some(Failure { error, hint, .. }) = signed_out {
            answer.say(Tone::Caution, format!("not signed in: {error}. {hint}")).set("login_error", error);
        }
        if let Some(fault) = Box::pin(fault_of(&page, &context.tree())).await {
            answer.say(Tone::Bad, format!("the server failed: {fault}")).set("server_error", fault);
        }
        if let Some(lines) =
            session.seen().filter(|_| self.inspect).and_then(|tree| tree.lines(&View::default()))
        {
            answer.list_lines("snapshot", lines, Paging::default());
        }
        Ok(answer)
    }
}

/// A path is on the open site, or else below the config's base.
pub async fn address(requested: &str, session: &mut Session, context: &Context) -> Result<String, Failure> {
    let site =
        session.page().ok().and_then(|page| url::Url::parse(&page.url()).ok()).filter(|url| url.has_host());
    let is_local_page = context
        .workspace()
        .readable(requested.as_ref())
        .is_ok_and(|path| path.is_file() || path.join("index.html").is_file());
    if requested.starts_with('/') && !requested.starts_with("//") && !is_local_page {
        let is_around = |base: &url::Url| {
            site.as_ref()
                .is_none_or(|site| site.origin() == base.origin() && !requested.starts_with(base.path()))
        };
        if let Some(base) = arrival::base(session, context).await.ok().flatten().filter(is_around) {
            return below(&base, requested).map(String::from);
        }
    }
    if let Some(site) = site.filter(|_| requested.starts_with(['/', '?', '#']) && !is_local_page) {
        let joined = site.join(requested).map_err(|error| {
            Failure::new(format!("{requested:?} is not a path: {error}"), "Give a whole URL.")
        });
        return joined.map(String::from);
    }
    if requested == BLANK {
        return Ok(BLANK.into());
    }
    arrival::serve(requested, session, context).await.map(String::from)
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
