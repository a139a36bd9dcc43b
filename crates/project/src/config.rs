//! Finds and reads the project's config.

pub mod bounds;
pub mod contracts;
pub mod shape;
pub mod starter;
mod validate;
pub mod visual_qa;

use std::path::{Path, PathBuf};

use pageglass_model::Failure;
use pageglass_model::config::Config;
use pageglass_model::origins::Origins;
use pageglass_model::redact::Redactor;
use pageglass_store::json_file::JsonFile;
use pageglass_store::{Store, Workspace};
use serde_json::Value;
pub use shape::schema;

pub const FILE: &str = "pageglass.json";
const USUAL_FILES: [&str; 2] = [FILE, "pageglass.jsonc"];

fn is_ours_by_name(file: &Path) -> bool {
    USUAL_FILES.iter().any(|own| file.ends_with(own))
}

#[derive(Clone)]
pub enum Choice {
    Usual,
    Named(PathBuf),
    /// It has been read, or none is wanted.
    Settled,
}

/// Says what is wrong with one of the config's steps.
pub type StepCheck<'a> = &'a dyn Fn(&Value) -> Result<(), BadStep>;

pub struct BadStep {
    /// The one that is to blame, if it is one that the step's command lacks.
    pub key: Option<String>,
    pub failure: Failure,
}

/// The user's folder, store and config. Without a file, every setting has its default.
#[derive(Clone)]
pub struct Project {
    pub workspace: Workspace,
    pub store: Store,
    /// The config that is still to be read.
    pub choice: Choice,
    pub file: Option<PathBuf>,
    pub config: Config,
    /// Set if the file is visual-qa-mcp's.
    pub visual_qa: Option<visual_qa::Extras>,
    /// One for each of its contracts.
    validators: Vec<jsonschema::Validator>,
}

impl Project {
    pub fn new(workspace: Workspace, store: Store, choice: Choice) -> Self {
        let (file, config, visual_qa, validators) = Default::default();
        Self { workspace, store, choice, file, config, visual_qa, validators }
    }

    /// With the chosen config read. None if there is none to read.
    pub fn load(&self, check_step: StepCheck) -> Result<Option<Self>, Failure> {
        self.chosen_file().map(|file| self.read(file, check_step)).transpose()
    }

    fn chosen_file(&self) -> Option<&Path> {
        let is_there = |file: &&Path| self.workspace.root.join(file).symlink_metadata().is_ok();
        match &self.choice {
            Choice::Usual => USUAL_FILES.into_iter().chain(visual_qa::FILES).map(Path::new).find(is_there),
            Choice::Named(file) => Some(&**file),
            Choice::Settled => None,
        }
    }

    /// What a config of visual-qa-mcp's asks of the browser. One with a mistake asks nothing: each command tells of that.
    pub fn wanted_browser(&self) -> Option<visual_qa::Browser> {
        let file = self.chosen_file().filter(|file| !is_ours_by_name(file))?;
        let path = self.workspace.readable(file).ok()?;
        let source =
            JsonFile::read(&path, "").ok().filter(|source| visual_qa::is_one(file, &source.value))?;
        let (_, extras) = visual_qa::translate(&source).ok()?;
        let beside = |program: PathBuf| {
            Some(path.with_file_name(&program)).filter(|file| file.is_file()).unwrap_or(program)
        };
        Some(visual_qa::Browser { program: extras.browser.program.map(beside), ..extras.browser })
    }

    /// With the patterns of every config that has been read.
    pub fn redactor(&self) -> &Redactor {
        self.store.redactor()
    }

    /// What the config says of them.
    pub fn origins(&self) -> Origins {
        Origins { lockdown: self.config.lockdown, allowed: self.config.allow_origins.clone() }
    }

    fn read(&self, file: &Path, check_step: StepCheck) -> Result<Self, Failure> {
        let (path, name) = (self.workspace.readable(file)?, file.display().to_string());
        let source = JsonFile::read(&path, &name)?;
        let read = || {
            let is_theirs = !is_ours_by_name(file) && visual_qa::is_one(file, &source.value);
            let (translated, visual_qa) =
                is_theirs.then(|| visual_qa::translate(&source)).transpose()?.unzip();
            let (mut config, places) =
                shape::read(translated.map(JsonFile::from).as_ref().unwrap_or(&source))?;
            validate::complete(&mut config, &places, check_step, self.redactor())?;
            config.capturing = visual_qa.as_ref().map(|extras| extras.capturing.clone()).unwrap_or_default();
            let project = Self {
                file: Some(path),
                config,
                visual_qa,
                ..Self::new(self.workspace.clone(), self.store.clone(), Choice::Settled)
            };
            let compile = |(index, contract)| {
                let blame = |failure| places.blame(&format!("/contracts/{index}/schema"), failure);
                contracts::compile(contract, &project).map_err(blame)
            };
            let validators =
                project.config.contracts.iter().enumerate().map(compile).collect::<Result<_, _>>()?;
            Ok(Self { validators, ..project })
        };
        read().map_err(|failure: Failure| Failure { error: format!("{name}: {}", failure.error), ..failure })
    }

    /// A path in the config is relative to its folder.
    pub fn path(&self, named: &str) -> PathBuf {
        self.file.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(named)
    }
}
