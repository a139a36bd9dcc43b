//! Commands that say where a page's time and memory go.

mod heap;
mod lighthouse;
mod snapshot;
mod trace;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use pageglass_model::Failure;
use pageglass_model::run::RunOptions;
use pageglass_page::Page;
use pageglass_project::site::{PageSelection, Site};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::browser::Browser;
use pageglass_session::command::{Context, Isolation, Spec};
use pageglass_session::login::Login;
use pageglass_session::setup::Setup;
use pageglass_session::steps;
use pageglass_session::steps::MAX_STEPS;
use pageglass_session::vars::Vars;
use pageglass_store::json_file::JsonFile;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

pub const SPECS: &[Spec] =
    &[Spec::of::<trace::Trace>(), Spec::of::<heap::Heap>(), Spec::of::<lighthouse::Lighthouse>()];

// No doc comment: it would become the description of every command that takes these.
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default)]
struct Steps {
    /// Pipe lines, such as {"cmd":"click","selector":"#sort"}
    #[arg(long = "step", value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    #[serde(alias = "step", deserialize_with = "pageglass_session::arguments::one_or_many")]
    #[schemars(with = "Vec<Map<String, Value>>")]
    steps: Vec<Value>,

    /// A file with a JSON list of them
    #[arg(long = "steps", value_name = "FILE")]
    #[schemars(skip)]
    steps_file: Option<PathBuf>,
}

impl Steps {
    fn read(&self, context: &Context) -> Result<Vec<Value>, Failure> {
        let mut lines = self.steps.clone();
        if let Some(file) = &self.steps_file {
            let value =
                JsonFile::read(&context.workspace().readable(file)?, &file.display().to_string())?.value;
            lines.push(value.get("steps").cloned().unwrap_or(value));
        }
        let lines: Vec<Value> = lines
            .into_iter()
            .flat_map(|line| line.as_array().cloned().unwrap_or_else(|| vec![line]))
            .collect();
        if lines.len() > MAX_STEPS {
            return Err(Failure::new(
                format!("there are {} steps", lines.len()),
                format!("Give at most {MAX_STEPS}."),
            ));
        }
        for (number, line) in (1..).zip(&lines) {
            let verb = context.commands().check_step(line).and_then(|spec| match spec.is_verb {
                true => Ok(()),
                false => Err(Failure::new(
                    format!("{} cannot be profiled", spec.name),
                    "Give commands that drive the page.",
                )),
            });
            verb.map_err(|failure| Failure {
                error: format!("step {number}: {}", failure.error),
                ..failure
            })?;
        }
        Ok(lines)
    }
}

/// A fresh tab for an address, with nothing cached, or else the open page.
enum Subject<'a> {
    Open(&'a Context),
    /// With the address that was meant, and what serves it.
    Fresh {
        setup: Box<Setup>,
        url: Url,
        _site: Box<Site<'a>>,
    },
    /// The open page, reached again in another browser.
    Copied(Context),
}

impl<'a> Subject<'a> {
    async fn of(url: Option<&str>, context: &'a Context) -> Result<Self, Failure> {
        Ok(match url {
            Some(url) => Box::pin(Self::fresh(url, context, None)).await?,
            None => Self::Open(context),
        })
    }

    /// As an audit would come to it: below the config's base, with its preview running, and signed in.
    async fn fresh(
        requested: &str,
        context: &'a Context,
        browser: Option<Arc<Browser>>,
    ) -> Result<Self, Failure> {
        static USUAL: LazyLock<RunOptions> = LazyLock::new(RunOptions::default);
        let apart = || Isolation { browser: browser.clone(), ..Isolation::default() };
        let selection = PageSelection { targets: vec![requested.into()], ..PageSelection::default() };
        let site = Box::new(Site::open(&selection, &USUAL, &context.project, context.network()).await?);
        let no_page = || Failure::new(format!("{requested} names no page"), "Give a URL or a route.");
        let url = site.page_jobs.first().ok_or_else(no_page)?.url.clone()?;
        let setup = Box::new(Setup::open(context, apart()).await?);
        if let Some((login, base)) = context.project.config.login.as_ref().zip(site.login_base()) {
            let login = Login::obtain(login, &base, &Vars::new(), context, async { Ok(apart()) }).await?;
            login.give_to(&setup.page).await?;
        }
        Ok(Self::Fresh { setup, url, _site: site })
    }

    fn context(&self) -> &Context {
        match self {
            Self::Open(context) => context,
            Self::Fresh { setup, .. } => &setup.context,
            Self::Copied(context) => context,
        }
    }

    async fn page(&self) -> Result<Arc<Page>, Failure> {
        self.context().session.lock().await.page()
    }

    async fn take(&self, line: &Value) -> Result<(), Failure> {
        steps::take(line, &Vars::new(), self.context()).await.failure.map_or(Ok(()), Err)
    }

    async fn take_step(&self, number: usize, line: &Value) -> Result<(), Failure> {
        self.take(line).await.map_err(|failure| Failure {
            error: format!("step {number} failed: {}", failure.error),
            ..failure
        })
    }

    /// The figures of an error page or a wall would pass for the page's.
    async fn go_to(&self, url: &str) -> Result<(), Failure> {
        let address = if let Self::Fresh { url, .. } = self { url.as_str() } else { url };
        let went = steps::take(&json!({ "cmd": "goto", "url": address }), &Vars::new(), self.context()).await;
        went.failure.map_or(Ok(()), Err)?;
        if let Some(fault) = went.reply["server_error"].as_str() {
            return Err(Failure::new(
                format!("{url} shows an error: {fault}"),
                "Mend that, then run it again.",
            ));
        }
        let stand_in = match went.reply["landed"]["serving"].as_str() {
            Some("login_wall") => Some("a sign-in"),
            Some("consent_wall") => Some("a page that asks for consent"),
            Some("challenge") => Some("a bot challenge"),
            Some("not_found") => Some("the app's \"not found\" view"),
            _ => None,
        };
        match self.page().await?.navigator().document().status.filter(|status| *status >= 400) {
            Some(status) => Err(Failure::new(format!("{url} answered HTTP {status}"), "Check the path.")),
            None => stand_in.map_or(Ok(()), |what| {
                Err(Failure::new(
                    format!("{url} leads to {what}"),
                    "Check the path, or give a login with --storage-state or in the config.",
                ))
            }),
        }
    }

    async fn caveat(&self) -> Option<String> {
        let name = self.page().await.ok()?.development().server()?.name;
        Some(format!("these are the figures of {name}'s dev server, and not those of a production build"))
    }

    async fn redacted(&self, mut answer: Answer) -> Answer {
        if let Some(caveat) = self.caveat().await {
            answer.say(Tone::Caution, &caveat).set("note", caveat);
        }
        answer.redacted(&self.context().session.lock().await.redactor())
    }
}
