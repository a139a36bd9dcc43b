//! Macros: a session's history distilled into steps that can be taken again, and where they are kept.

pub mod distil;
mod parameters;
pub mod playwright;
pub mod run;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use pageglass_model::{Failure, json};
use pageglass_store::Store;
use pageglass_store::json_file::JsonFile;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::steps::{MAX_STEPS, place_of};

const VERSION: u32 = 1;
const RECORD_AGAIN: &str = "Correct the file, or record the macro again.";

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    pub version: u32,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub params: BTreeMap<String, Parameter>,
    pub steps: Vec<GuardedStep>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Parameter {
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "crate::arguments::scalar_text")]
    pub default: Option<String>,
    /// A secret has no default.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GuardedStep {
    #[serde(rename = "do")]
    pub line: Value,
    #[serde(default)]
    pub expect: Guards,
}

/// Only what is the same on every run that succeeds. An unknown guard is refused, since it would not be checked.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Guards {
    /// The path afterwards, where `*` is any one part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub appeared: Option<Element>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Element {
    pub role: String,
    pub name: String,
}

/// The store's `macros` folder.
pub struct MacroStore<'a>(pub &'a Store);

impl MacroStore<'_> {
    fn folder(&self) -> PathBuf {
        self.0.root().join("macros")
    }

    pub fn path(&self, name: &str) -> Result<PathBuf, Failure> {
        let is_plain = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
        if name.len() > 80 || !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
            let hint = "Use up to 80 letters, digits, dots and dashes.";
            return Err(Failure::new(format!("{name:?} is no name for a macro"), hint));
        }
        Ok(self.folder().join(format!("{name}.json")))
    }

    pub fn names(&self) -> Vec<String> {
        let files = fs::read_dir(self.folder()).into_iter().flatten().flatten();
        let mut names: Vec<String> = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()))
            .collect();
        names.sort();
        names
    }

    fn existing(&self, name: &str) -> Result<PathBuf, Failure> {
        Some(self.path(name)?).filter(|path| path.is_file()).ok_or_else(|| {
            Failure::new(format!("there is no macro {name:?}"), "`macro list` names those in the store.")
        })
    }

    fn read(&self, name: &str) -> Result<JsonFile, Failure> {
        JsonFile::read(&self.existing(name)?, &format!("the macro {name}"))
    }

    fn refuse_newer(name: &str, file: &JsonFile) -> Result<(), Failure> {
        match file.value["version"].as_u64().filter(|version| *version > VERSION.into()) {
            Some(version) => Err(Failure::new(
                format!("the macro {name} is in format {version}, and this pageglass reads up to {VERSION}"),
                "Upgrade pageglass. The file was left as it is.",
            )),
            None => Ok(()),
        }
    }

    pub fn load(&self, name: &str) -> Result<Recording, Failure> {
        let file = self.read(name)?;
        Self::refuse_newer(name, &file)?;
        let recording: Recording = json::read(&file.value).map_err(|error| {
            let place = match error.path().iter().nth(1) {
                Some(json::Segment::Seq { index }) => place_of(&file, "/steps", *index),
                _ => error.path().to_string(),
            };
            Failure::new(format!("the macro {name} is not valid at {place}: {}", error.inner()), RECORD_AGAIN)
        })?;
        if !(1..=MAX_STEPS).contains(&recording.steps.len()) {
            return Err(Failure::new(
                format!("the macro {name} has {} steps", recording.steps.len()),
                RECORD_AGAIN,
            ));
        }
        Ok(Recording { name: name.into(), ..recording })
    }

    /// For its owner's eyes only: it holds what was typed.
    pub fn save(&self, recording: &Recording) -> Result<PathBuf, Failure> {
        let (name, path) = (&recording.name, self.path(&recording.name)?);
        self.read(name).map_or(Ok(()), |file| Self::refuse_newer(name, &file))?;
        let write = || -> io::Result<()> {
            fs::create_dir_all(self.folder())?;
            let mut file = tempfile::NamedTempFile::new_in(self.folder())?;
            writeln!(file, "{}", serde_json::to_string_pretty(recording)?)?;
            file.persist(&path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| self.0.unwritable(&error))?;
        Ok(path)
    }

    pub fn delete(&self, name: &str) -> Result<(), Failure> {
        fs::remove_file(self.existing(name)?).map_err(|error| self.0.unwritable(&error))
    }
}
