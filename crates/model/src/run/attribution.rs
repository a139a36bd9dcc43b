//! Which page of a run a finding belongs to.

use super::{DEFAULT_STATE, PageResult};
use crate::Finding;

impl Finding {
    /// Whether this is the visit that measured and pictured it.
    pub fn is_on(&self, page: &PageResult) -> bool {
        self.is_about(page) && page.engine.is_none_or(|engine| engine == self.engine)
    }

    pub fn occurs_on(&self, page: &PageResult) -> bool {
        self.is_on(page) || (self.is_about(page) && self.engines.contains(&page.engine()))
    }

    /// Whether it is the same page in the same state, in any engine.
    pub fn is_about(&self, page: &PageResult) -> bool {
        let own = if self.steps.is_empty() { &self.state } else { DEFAULT_STATE };
        self.url == page.url && page.state.as_ref().is_none_or(|state| state == own)
    }
}
