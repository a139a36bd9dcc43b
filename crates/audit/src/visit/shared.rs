//! What the run's other pages have found.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use pageglass_store::history::sites::Sites;

use super::links;

#[derive(Default)]
pub struct SharedState {
    /// Each with the number of the page that had it first.
    pub(crate) ids: Mutex<HashMap<String, usize>>,
    pub(crate) groups: Mutex<HashMap<String, usize>>,
    /// None if they cannot be read, which fails the run when it is placed in the history.
    pub(crate) sites: OnceLock<Option<Sites>>,
    pub(crate) links: links::Answers,
}

impl SharedState {
    /// A page that is tried again must not take its first try's findings for another page's.
    pub fn forget(&self, page_number: usize) {
        for known in [&self.ids, &self.groups] {
            known.lock().unwrap_or_else(PoisonError::into_inner).retain(|_, number| *number != page_number);
        }
    }
}
