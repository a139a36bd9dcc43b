//! What a command says while it runs.

use std::sync::{Arc, OnceLock};

#[derive(serde::Deserialize, serde::Serialize)]
pub struct Progress {
    pub done: f64,
    pub total: f64,
    pub message: String,
    /// A line to keep, and not a step to show in passing.
    pub is_news: bool,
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
