//! An audit that checks no page is not stored. A note beside the latest run keeps that from passing for it.

use std::fs;

use pageglass_model::Failure;
use pageglass_model::run::Run;
use pageglass_model::text::abridge;

use super::write_atomically;
use crate::Store;

pub(super) const FILE: &str = "failed-since.txt";

impl Store {
    /// Passes an audit's outcome on, and notes it if no run was stored.
    pub fn note_outcome(&self, outcome: Result<Run, Failure>) -> Result<Run, Failure> {
        match &outcome {
            Ok(run) if run.ok || run.shard.is_some() => {}
            Ok(run) => self.note_failure(run.error.as_deref().unwrap_or_default()),
            Err(failure) => self.note_failure(&failure.error),
        }
        outcome
    }

    pub fn note_failure(&self, error: &str) {
        if let Ok(path) = self.load("latest").and_then(|run| self.path(&run.run, FILE)) {
            // The audit's own failure is the one to tell.
            let _ = write_atomically(&path, abridge(&self.redactor.text(error), 300).as_bytes());
        }
    }

    /// Says that an audit after this run checked no page, if one did.
    pub fn failure_since(&self, run: &Run) -> Option<String> {
        let error = fs::read_to_string(self.path(&run.run, FILE).ok()?).ok()?;
        Some(format!("the last audit checked no page ({error}), and {} is an earlier one", run.run))
    }

    /// The run that `accept` or `approve` makes the standard. Without an id, that is the last audit or none.
    pub fn load_to_adopt(&self, id: Option<&str>) -> Result<Run, Failure> {
        let id = id.unwrap_or("latest");
        let run = self.load(id)?;
        match self.failure_since(&run).filter(|_| id == "latest") {
            Some(error) => Err(Failure::new(error, format!("Audit again, or give --run {}.", run.run))),
            None if !run.ok => Err(Failure::new(format!("{} checked no page", run.run), "Audit again.")),
            None => Ok(run),
        }
    }
}
