//! The files while changes are tried in them. However that ends, no change stays unchecked without a word.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::path::Path;

use pageglass_model::Failure;
use pageglass_model::finding::{TextEdit, stable_id};
use pageglass_session::progress::Reporter;
use pageglass_source::Editable;

/// The right to edit this folder, for as long as it is held.
pub fn lock(source: &Path) -> Result<File, Failure> {
    let name = source.display();
    if source.iter().any(|part| part == "node_modules") {
        return Err(Failure::new(
            format!("{name} is a dependency"),
            "Audit again with your own folder as --source.",
        ));
    }
    let unlockable =
        |error| Failure::new(format!("cannot lock {name}: {error}"), "Apply the diff of `fix` yourself.");
    // The folder itself, which puts nothing into it. Windows opens no folders.
    let lock = match cfg!(windows) {
        true => File::create(std::env::temp_dir().join(stable_id("pageglass", &[&name.to_string()]))),
        false => File::open(source),
    };
    let lock = lock.map_err(unlockable)?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err(Failure::new(
            format!("another `fix --write` is at work in {name}"),
            "Wait until it has ended.",
        )),
        Err(TryLockError::Error(error)) => Err(unlockable(error)),
    }
}

/// Dropping it takes every change back, unless they were kept.
pub struct Files<'a> {
    files: &'a mut BTreeMap<String, Editable>,
    progress: &'a Reporter,
    is_settled: bool,
}

impl<'a> Files<'a> {
    pub fn new(files: &'a mut BTreeMap<String, Editable>, progress: &'a Reporter) -> Self {
        Self { files, progress, is_settled: false }
    }

    /// In place of those that were written before.
    pub fn write(&mut self, edits: &[TextEdit]) -> Result<(), Failure> {
        let written = self.files.values_mut().try_for_each(|file| file.write(edits));
        written.map_err(|error| Failure::new(error, "Audit again."))
    }

    pub fn keep(&mut self) {
        self.is_settled = true;
    }

    /// Says what became of the files.
    pub fn take_back(&mut self) -> String {
        self.is_settled = true;
        let stuck: Vec<String> = self.files.values_mut().filter_map(|file| file.write(&[]).err()).collect();
        match stuck.is_empty() {
            true => "Every change was taken back.".into(),
            false => format!(
                "Since {}, it may still have changes that did not pass the recheck: look at it. All others were taken back.",
                stuck.join(" and ")
            ),
        }
    }
}

impl Drop for Files<'_> {
    fn drop(&mut self) {
        if !self.is_settled {
            let note = self.take_back();
            self.progress.leave_note(note);
        }
    }
}
