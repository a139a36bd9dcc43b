//! What a command says while it runs.

use std::sync::{Arc, OnceLock};

#[derive(serde::Deserialize, serde::Serialize)]
pub struct Progress {
    pub done: f64,
    pub total: f64,
    pub message: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, serde::Deserialize, serde::Serialize)]
pub enum Kind {
    /// To show in passing.
    Step,
    /// A line to keep.
    News,
    /// A finding that the result will have, for someone who is waiting.
    Preview,
}

pub type Listener = Arc<dyn Fn(Progress) + Send + Sync>;

#[derive(Clone)]
pub struct Reporter {
    pub(crate) listener: Listener,
    pub(crate) parting_note: Arc<OnceLock<String>>,
}

impl Reporter {
    pub fn to(listener: Listener) -> Self {
        Self { listener, parting_note: Arc::default() }
    }

    pub fn tell(&self, progress: Progress) {
        (self.listener)(progress)
    }

    /// What the caller is told if the command is cut short.
    pub fn leave_note(&self, note: String) {
        let _ = self.parting_note.set(note);
    }
}
