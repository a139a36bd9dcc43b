//! What the run's other pages have found.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use pageglass_store::history::accepted::Accepted;
use pageglass_store::history::sites::Sites;

use super::links;

#[derive(Default)]
pub struct SharedState {
    /// Each with the number of the page that had it first.
    pub(crate) ids: Mutex<HashMap<String, usize>>,
    /// By the group that a rule gave: that page, and the group that its cause made of it.
    groups: Mutex<HashMap<String, (usize, String)>>,
    /// None if they cannot be read, which fails the run when it is placed in the history.
    pub(crate) sites: OnceLock<Option<Sites>>,
    pub(crate) accepted: OnceLock<Option<Accepted>>,
    /// The groups that were told of ahead of the result.
    pub(crate) previewed: Mutex<HashSet<String>>,
    pub(crate) links: links::Answers,
}

impl SharedState {
    /// A page that is tried again must not take its first try's findings for another page's.
    pub fn forget(&self, page_number: usize) {
        self.ids.lock().unwrap_or_else(PoisonError::into_inner).retain(|_, number| *number != page_number);
        self.groups().retain(|_, (number, _)| *number != page_number);
    }

    pub fn claim<'a>(&self, page_number: usize, ids: impl Iterator<Item = &'a String>) {
        self.ids
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(ids.map(|id| (id.clone(), page_number)));
    }

    fn groups(&self) -> MutexGuard<'_, HashMap<String, (usize, String)>> {
        self.groups.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_groups(&self, page_number: usize, regrouped: impl Iterator<Item = (String, String)>) {
        let mut groups = self.groups();
        for (old, new) in regrouped {
            groups.entry(old).or_insert((page_number, new));
        }
    }

    pub fn group_for(&self, lookalikes: &str) -> Option<String> {
        self.groups().get(lookalikes).map(|(_, group)| group.clone())
    }
}
