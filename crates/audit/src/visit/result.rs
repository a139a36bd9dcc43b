//! What one visit brings back.

use std::collections::HashMap;

use pageglass_model::artifact::Rendering;
use pageglass_model::identity::Presence;
use pageglass_model::run::{NotChecked, PageResult};
use pageglass_model::{Finding, Viewport};
use pageglass_page::inspector::Link;

use crate::plan::Carried;

pub struct VisitResult {
    pub page: PageResult,
    pub findings: Vec<Finding>,
    /// By id, what became of the elements of the rechecked findings that are gone.
    pub presences: HashMap<String, Presence>,
    /// By finding id, a digest of the styles that its fix touches.
    pub styles: HashMap<String, u32>,
    pub links: Vec<Link>,
    /// For the comparison with other engines.
    pub renderings: Vec<(Viewport, Rendering)>,
    pub carried: Carried,
}

impl From<PageResult> for VisitResult {
    fn from(page: PageResult) -> Self {
        Self {
            page,
            findings: Vec::new(),
            presences: HashMap::new(),
            styles: HashMap::new(),
            links: Vec::new(),
            renderings: Vec::new(),
            carried: Carried::default(),
        }
    }
}

impl VisitResult {
    /// The first reason for each rule stands, unless a later one says that it broke.
    pub fn add_gaps(&mut self, gaps: impl IntoIterator<Item = NotChecked>) {
        for gap in gaps {
            match self.page.not_checked.iter_mut().find(|known| known.rule == gap.rule) {
                Some(known) if gap.kind > known.kind => *known = gap,
                Some(_) => {}
                None => self.page.not_checked.push(gap),
            }
        }
    }
}
