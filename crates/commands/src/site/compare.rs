use pageglass_audit::{PendingRun, deployments};
use pageglass_model::Failure;
use pageglass_model::config::Config;
use pageglass_model::route::below;
use pageglass_project::site::PageSelection;
use pageglass_project::target::address_of;
use pageglass_report::digest::Digest;
use pageglass_session::arguments::one_or_many;
use pageglass_session::command::{Command, Context};
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::audit::{Audit, FailOn};

/// Say how a second deployment differs from a first: pixels, errors, requests, statuses and structure
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Compare {
    /// The reference, such as localhost:3000
    #[arg(required = true, value_name = "A")]
    #[serde(alias = "dev", alias = "first", alias = "before")]
    a: String,

    /// What is compared with it, such as staging.example.com
    #[arg(required = true, value_name = "B")]
    #[serde(alias = "staging", alias = "second", alias = "after")]
    b: String,

    /// Paths below both [default: the config's routes, if both are bare origins]
    #[arg(long, value_name = "PATH")]
    #[serde(deserialize_with = "one_or_many", alias = "routes")]
    route: Vec<String>,

    /// Just these viewport widths
    #[arg(long, value_name = "N", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_many", alias = "widths")]
    width: Vec<u32>,

    /// A selector of dynamic content (repeats)
    #[arg(long, value_name = "CSS")]
    #[serde(deserialize_with = "one_or_many")]
    mask: Vec<String>,

    /// Exit with 2 on a finding of this severity or worse [default: critical]
    #[arg(long, value_enum)]
    #[schemars(skip)]
    fail_on: Option<FailOn>,
}

impl Compare {
    async fn visit(&self, side: &str, audit: &Audit, context: &Context) -> Result<PendingRun, Failure> {
        context.engine().await?;
        // The config's routes, masks and login hold for each side in turn.
        let base_url = address_of(side, context.workspace())?.map(|url| url.origin().ascii_serialization());
        let selection = PageSelection { targets: self.targets(side, context)?, ..PageSelection::default() };
        pageglass_audit::run(
            context,
            &selection,
            &deployments::plan_of(&audit.plan(context)?, base_url, context),
        )
        .await
    }

    /// The pages of one side.
    fn targets(&self, side: &str, context: &Context) -> Result<Vec<String>, Failure> {
        let is_origin = |side: &String| {
            address_of(side, context.workspace()).is_ok_and(|url| url.is_some_and(|url| url.path() == "/"))
        };
        let configured = context
            .project
            .config
            .routes
            .iter()
            .map(|route| route.path.clone())
            .filter(|path| !path.contains("://"));
        let routes = match self.route.is_empty() && is_origin(&self.a) && is_origin(&self.b) {
            true => configured.collect(),
            false => self.route.clone(),
        };
        let address: Option<Url> = address_of(side, context.workspace())?;
        let target = |route: &String| match &address {
            Some(base) => below(base, route).map(String::from),
            None => Ok(format!("{}/{}", side.trim_end_matches('/'), route.trim_start_matches('/'))),
        };
        if routes.is_empty() { Ok(vec![side.to_owned()]) } else { routes.iter().map(target).collect() }
    }
}

impl Command for Compare {
    const NAME: &'static str = "compare";
    type Output = Digest;

    fn prepare(&mut self) -> Result<(), Failure> {
        match self.a.is_empty() || self.b.is_empty() {
            true => Err(Failure::new("compare needs a and b", "Give two addresses, files or folders.")),
            false => Ok(()),
        }
    }

    fn override_config(&self, config: &mut Config) {
        FailOn::apply(self.fail_on, config);
    }

    async fn run(self, context: &Context) -> Result<Digest, Failure> {
        let audit = Audit::of_pictures(Vec::new(), self.width.clone(), self.mask.clone(), self.fail_on);
        let (first, second) =
            (self.visit(&self.a, &audit, context).await?, self.visit(&self.b, &audit, context).await?);
        let run = tokio::task::block_in_place(|| {
            deployments::compare([&self.a, &self.b], &first, second, context)
        })?;
        Ok(Digest::gated(run, &context.project.config))
    }
}
