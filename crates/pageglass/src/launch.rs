//! The options that a browser is started with, and that hold for as long as it runs.

use std::path::{Path, PathBuf};

use pageglass_browser::discover;
use pageglass_model::Failure;
use serde::{Deserialize, Serialize};

#[derive(clap::Args, Clone, Default, Deserialize, Serialize)]
pub struct Launch {
    /// Contact nothing but the targets' origins and those of --allow-origin
    #[arg(long, global = true)]
    pub lockdown: bool,

    /// Another origin that --lockdown lets through (repeats)
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<String>,

    /// The Chromium, Chrome or Edge to run [default: the first one found]
    #[arg(long, global = true, value_name = "PATH", env = discover::SETTING)]
    pub chromium: Option<PathBuf>,
}

impl Launch {
    /// Not global: clap would let those after the verb replace those before it.
    pub const REPEATING: [&str; 1] = ["allow_origin"];

    /// Adds the repeating flags that follow the verb, and makes the options mean the same in another process.
    pub fn complete(&mut self, flags: &clap::ArgMatches, _workspace: &Path) -> Result<(), Failure> {
        let after_verb = |id| flags.get_many::<String>(id).into_iter().flatten().cloned();
        self.allow_origin.extend(after_verb("allow_origin"));
        if let Some(found) = self.chromium.as_deref().and_then(|named| discover::chromium(Some(named)).ok()) {
            self.chromium = Some(found);
        }
        Ok(())
    }

    /// These, with the earlier ones in place of those that were left out.
    pub fn over(&self, earlier: &Self) -> Self {
        Self {
            lockdown: self.lockdown || earlier.lockdown,
            allow_origin: [&earlier.allow_origin[..], &self.allow_origin].concat(),
            chromium: self.chromium.clone().or(earlier.chromium.clone()),
        }
    }

    /// The first flag that asks for another browser than the running one.
    pub fn other_browser(&self, running: &Self) -> Option<&'static str> {
        let program = || discover::chromium(running.chromium.as_deref()).ok();
        (self.chromium.is_some() && self.chromium != program()).then_some("--chromium")
    }

    /// The same for what the driven pages may contact.
    pub fn other_policy(&self, running: &Self) -> Option<&'static str> {
        let is_wider = self.allow_origin.iter().any(|origin| !running.allow_origin.contains(origin));
        match running.lockdown {
            true => is_wider.then_some("--allow-origin"),
            false => self.lockdown.then_some("--lockdown"),
        }
    }
}

/// A browser's or a profile's name, which becomes a file's.
pub fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    match is_plain && (1..=64).contains(&text.len()) && !text.starts_with(['.', '-']) {
        true => Ok(text.to_owned()),
        false => Err(
            "a name has 1 to 64 letters, digits, `_`, `-` or `.`, and starts with neither of the last two",
        ),
    }
}
