//! The options that every command takes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pageglass_commands::COMMANDS;
use pageglass_model::redact::Redactor;
use pageglass_project::config::Choice;
use pageglass_project::{Project, environment};
use pageglass_session::browser::Browser;
use pageglass_session::command::{Context, Options};
use pageglass_session::launch::Launch;
use pageglass_session::tabs::{Dialogs, Verdicts};
use pageglass_store::{Store, Workspace};
use serde::{Deserialize, Serialize};

use super::print::Format;

pub const DEFAULT_BUDGET: usize = 4000;
const DEFAULT_PAGE_SECONDS: u64 = 180;

/// Browser QA: what is wrong with a page, at which widths, and which source line does it
#[derive(clap::Parser, Clone, Deserialize, Serialize)]
#[command(name = "pageglass", version, subcommand_required = true, next_help_heading = "Global options")]
pub struct Globals {
    /// Print one JSON object, errors included
    #[arg(long, global = true)]
    json: bool,

    /// What goes to stdout
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,

    /// The project's folder, from which relative paths start [default: the working directory]
    #[arg(long, global = true, value_name = "DIR", env = "PAGEGLASS_WORKSPACE")]
    pub workspace: Option<PathBuf>,

    /// Where runs are kept
    #[arg(long, global = true, value_name = "DIR", env = "PAGEGLASS_STORE", default_value = ".pageglass")]
    store: PathBuf,

    /// The config [default: pageglass.json, if there is one]
    #[arg(long, global = true, value_name = "FILE", env = "PAGEGLASS_CONFIG")]
    config: Option<PathBuf>,

    /// Read no config
    #[arg(long, global = true)]
    no_config: bool,

    /// The longest that a page's audit, a verb or a wait may take [default: 180, 30 and 10]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: Option<u64>,

    /// With off, an action returns at once, and does not say what changed
    #[arg(long, global = true, value_enum, default_value_t)]
    verdict: Verdicts,

    /// How alert, confirm and prompt are answered from now on [default: accept]
    #[arg(long, global = true, value_enum)]
    pub dialog: Option<Dialogs>,

    /// The size limit of a text or MCP reply
    #[arg(long, global = true, value_name = "BYTES", default_value_t = DEFAULT_BUDGET)]
    pub budget: usize,

    /// Calls with the same name share a browser and its page
    #[arg(long, global = true, value_name = "NAME", env = "PAGEGLASS_BROWSER", default_value = "default")]
    #[arg(value_parser = pageglass_session::launch::name)]
    pub browser: String,

    /// How long a shared browser outlives its last call [default: 900]
    #[arg(long, global = true, value_name = "SECONDS", env = "PAGEGLASS_IDLE_TIMEOUT")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=604_800))]
    pub idle_timeout: Option<u64>,

    /// The topics of `PAGEGLASS_LOG`.
    #[arg(skip)]
    pub log: Vec<String>,

    #[command(flatten)]
    pub launch: Launch,
}

impl Globals {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    fn project(&self, workspace: Workspace, redactor: Redactor) -> Project {
        let choice = match &self.config {
            _ if self.no_config => Choice::Settled,
            Some(file) => Choice::Named(file.clone()),
            None => Choice::Usual,
        };
        let store = Store::at(workspace.root.join(&self.store), redactor);
        Project::new(workspace, store, choice)
    }

    /// Adds what a config of visual-qa-mcp's asks of the browser. A flag beats it.
    pub fn follow_config(&mut self, flags: &clap::ArgMatches, root: &Path) {
        let workspace = Workspace { root: root.into(), is_confined: false };
        let Some(wanted) = self.project(workspace, Redactor::unconfigured()).wanted_browser() else { return };
        let launch = &mut self.launch;
        if launch.connect.is_none() && launch.remote.is_empty() && !flags.contains_id("remote") {
            launch.headed |= wanted.headed;
            launch.chromium = launch.chromium.take().or(wanted.program);
            launch.start_limit = wanted.start_limit;
        }
    }

    /// With a browser and a session of its own, and this process's secrets.
    pub fn context(&self, workspace: Workspace, redactor: Redactor) -> Context {
        let options = Options {
            origins: self.launch.origins(),
            engines: self.launch.engine.clone(),
            page_deadline: Duration::from_secs(self.timeout.unwrap_or(DEFAULT_PAGE_SECONDS)),
            timeout: self.timeout.map(Duration::from_secs),
            checks_verdicts: self.verdict == Verdicts::Auto,
            dialogs: self.dialog.unwrap_or_default(),
            secrets: environment::secrets(),
        };
        Context::new(self.project(workspace, redactor), options, Browser::new(self.launch.clone()), COMMANDS)
    }
}
