//! What a command is handed: the project, the browser, the driven tabs, and what its caller asked for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pageglass_engine::engine::Engine;
use pageglass_model::origins::Origins;
use pageglass_model::redact::Redactor;
use pageglass_model::{EngineName, Failure};
use pageglass_page::Page;
use pageglass_project::Project;
use pageglass_project::fetch::Network;
use pageglass_source::Tree;
use pageglass_store::outputs::Outputs;
use pageglass_store::{Store, Workspace};
use tokio::sync::Mutex;

use super::{Call, Table};
use crate::browser::Browser;
use crate::launch::Launch;
use crate::progress::Reporter;
use crate::tabs::{Dialogs, Limits, Session};

const DEFAULT_PATIENCE: Duration = Duration::from_secs(5);

/// The caller's flags and environment, where they are not about starting a browser.
#[derive(Clone)]
pub struct Options {
    /// With what the config adds, once that is read.
    pub origins: Origins,
    pub engines: Vec<EngineName>,
    pub page_deadline: Duration,
    /// `--timeout`, if it was given.
    pub timeout: Option<Duration>,
    /// False under `--verdict off`.
    pub checks_verdicts: bool,
    pub dialogs: Dialogs,
    /// Values for steps, by their names in lower case.
    pub secrets: BTreeMap<String, String>,
}

/// How steps are kept apart from the caller's tabs. What is left out stays as the caller has it.
#[derive(Default)]
pub struct Isolation {
    pub limits: Limits,
    /// The one folder in which they write files.
    pub folder: Option<PathBuf>,
    pub origins: Option<Origins>,
    pub browser: Option<Arc<Browser>>,
    pub engine: Option<Arc<dyn Engine>>,
    /// The canonical folder of the sources.
    pub source: Option<PathBuf>,
}

pub struct Context {
    /// Its config is read afresh for each command, so that a server follows edits.
    pub project: Arc<Project>,
    pub options: Options,
    pub browser: Arc<Browser>,
    /// The driven tabs. A verb holds it while it runs.
    pub session: Arc<Mutex<Session>>,
    pub progress: Reporter,
    commands: Table,
    folder: Option<PathBuf>,
    engine: Option<Arc<dyn Engine>>,
    source: Option<PathBuf>,
}

impl Context {
    /// With a session of its own, and nobody listening to its progress.
    pub fn new(project: Project, options: Options, browser: Browser, commands: Table) -> Self {
        Self {
            session: Arc::new(Session::new(options.dialogs, project.redactor().clone()).into()),
            project: project.into(),
            options,
            browser: browser.into(),
            progress: Reporter::to(Arc::new(drop)),
            commands,
            folder: None,
            engine: None,
            source: None,
        }
    }

    /// The same caller, browser and tabs, for another store or config than the caller's own.
    pub fn for_project(&self, project: impl Into<Arc<Project>>) -> Self {
        Self {
            project: project.into(),
            options: self.options.clone(),
            browser: self.browser.clone(),
            session: self.session.clone(),
            progress: self.progress.clone(),
            commands: self.commands,
            folder: self.folder.clone(),
            engine: self.engine.clone(),
            source: self.source.clone(),
        }
    }

    /// With the config read, and its origin policy added to the caller's.
    pub fn configured(&self) -> Result<Self, Failure> {
        let Some(project) = self.project.load(&|step| self.commands.check_state_step(step))? else {
            return Ok(self.for_project(self.project.clone()));
        };
        let mut context = self.for_project(project);
        context.options.origins = self.options.origins.and(&context.project.origins());
        Ok(context)
    }

    pub(super) fn for_call(&self, call: &Call) -> Self {
        let mut context = self.for_project(self.project.clone());
        context.options.timeout = call.timeout.or(self.options.timeout);
        context.options.checks_verdicts |= call.needs_verdicts;
        context.progress = Reporter::to(call.listener.as_ref().unwrap_or(&self.progress.listener).clone());
        context
    }

    /// With tabs, cookies and storage that nobody else has. Dropping it closes them.
    pub fn isolated(
        &self,
        Isolation { limits, folder, origins, browser, engine, source }: Isolation,
    ) -> Self {
        let (mut session, own) = (
            Session::new(Dialogs::default(), self.redactor().clone()),
            self.for_project(self.project.clone()),
        );
        session.limits = Limits { patience: self.patience(), ..limits };
        session.is_login_settled = true;
        Self {
            session: Arc::new(session.into()),
            options: Options { origins: origins.unwrap_or(own.options.origins), ..own.options },
            browser: browser.unwrap_or(own.browser),
            folder: folder.or(own.folder),
            engine: engine.or(own.engine),
            source: source.or(own.source),
            ..own
        }
    }

    pub fn workspace(&self) -> &Workspace {
        &self.project.workspace
    }

    /// The sources that a server's faults are looked up in.
    pub fn tree(&self) -> Tree {
        Tree::at(self.source.as_ref().unwrap_or(&self.workspace().root).clone())
    }

    pub fn store(&self) -> &Store {
        &self.project.store
    }

    /// The session's knows the secrets of its pages too.
    pub fn redactor(&self) -> &Redactor {
        self.project.redactor()
    }

    pub fn outputs(&self) -> Outputs<'_> {
        Outputs { workspace: self.workspace(), store: self.store(), folder: self.folder.as_deref() }
    }

    pub fn network(&self) -> Network {
        let Launch { proxy, insecure, .. } = &self.browser.launch;
        Network { origins: self.options.origins.clone(), proxy: proxy.clone(), is_insecure: *insecure }
    }

    pub fn commands(&self) -> Table {
        self.commands
    }

    /// How long a step waits for its target. It leaves a part of `--timeout` for the step's own work.
    pub fn patience(&self) -> Duration {
        self.options.timeout.map_or(DEFAULT_PATIENCE, |timeout| timeout / 2)
    }

    pub fn engine_name(&self) -> EngineName {
        let asked =
            self.engine.as_ref().map(|engine| engine.name()).or(self.options.engines.first().copied());
        asked.unwrap_or(self.browser.launch.first_engine())
    }

    /// The one engine that this command's pages open in.
    pub async fn engine(&self) -> Result<Arc<dyn Engine>, Failure> {
        if let Some(engine) = &self.engine {
            return Ok(engine.clone());
        }
        if self.options.engines.iter().any(|name| *name != self.engine_name()) {
            let error = "only an audit of addresses takes several engines";
            return Err(Failure::new(error, "Give one --engine.").blocking());
        }
        self.browser.engine(self.engine_name()).await
    }

    /// The session's page, or a blank one in a browser that is started for it.
    pub async fn open_page(&self, session: &mut Session) -> Result<Arc<Page>, Failure> {
        if let Ok(page) = session.page() {
            return Ok(page);
        }
        let policy = self.options.origins.policy([])?;
        session.open(&*self.engine().await?, policy).await
    }

    /// A tab by its id, or the current one. In a reused session, the tabs that its owner has open count too.
    pub async fn page_to_follow(&self, session: &mut Session, id: Option<u32>) -> Result<Arc<Page>, Failure> {
        if self.browser.launch.reuse_session {
            session.join_open_tabs(&*self.engine().await?).await?;
        }
        id.map_or_else(|| session.page(), |id| session.page_of(id))
    }
}
