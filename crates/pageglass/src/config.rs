//! Finds and reads the project's config.

pub(crate) mod contracts;
pub(crate) mod shape;
pub(crate) mod starter;
mod validate;

use std::path::{Path, PathBuf};

use pageglass_model::Failure;
use pageglass_model::config::Config;
pub use shape::schema;

use crate::compat::visual_qa::config as visual_qa;
use crate::context::Context;
use crate::json_file::JsonFile;

pub const FILE: &str = "pageglass.json";
const USUAL_FILES: [&str; 2] = [FILE, "pageglass.jsonc"];

#[derive(Clone)]
pub enum Choice {
    Usual,
    Named(PathBuf),
    /// It has been read, or none is wanted.
    Settled,
}

/// Without a file, every setting has its default.
#[derive(Clone, Default)]
pub struct Project {
    pub file: Option<PathBuf>,
    pub config: Config,
    /// Set if the file is visual-qa-mcp's.
    pub(crate) visual_qa: Option<visual_qa::Extras>,
    /// One for each of its contracts.
    validators: Vec<jsonschema::Validator>,
}

impl Choice {
    pub(crate) fn load(&self, context: &Context) -> Result<Option<Project>, Failure> {
        let is_there = |file: &&Path| context.workspace.join(file).symlink_metadata().is_ok();
        let file = match self {
            Self::Usual => USUAL_FILES.into_iter().chain(visual_qa::FILES).map(Path::new).find(is_there),
            Self::Named(file) => Some(&**file),
            Self::Settled => None,
        };
        file.map(|file| Project::read(file, context)).transpose()
    }
}

impl Project {
    fn read(file: &Path, context: &Context) -> Result<Self, Failure> {
        let (path, name) = (context.readable(file)?, file.display().to_string());
        let source = JsonFile::read(&path, &name)?;
        let read = || {
            let is_theirs =
                !USUAL_FILES.iter().any(|own| file.ends_with(own)) && visual_qa::is_one(file, &source.value);
            let (translated, visual_qa) =
                is_theirs.then(|| visual_qa::translate(&source)).transpose()?.unzip();
            let (mut config, places) =
                shape::read(translated.map(JsonFile::from).as_ref().unwrap_or(&source))?;
            validate::complete(&mut config, &places)?;
            let project = Self { file: Some(path), config, visual_qa, validators: Vec::new() };
            let compile = |(index, contract)| {
                let blame = |failure| places.blame(&format!("/contracts/{index}/schema"), failure);
                contracts::compile(contract, &project, context).map_err(blame)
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
