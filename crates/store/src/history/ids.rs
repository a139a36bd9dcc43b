//! Two sites with one route and one fault share its id, so in a run of both the second's is hashed again.

use std::collections::HashMap;

use pageglass_model::finding::stable_id;
use pageglass_model::run::Run;

/// Gives the id that a finding has when its page is audited alone.
pub struct PlainIds<'a>(HashMap<String, &'a str>);

impl<'a> PlainIds<'a> {
    pub fn of(run: &'a Run) -> Self {
        let ignored = run.pages.iter().flat_map(|page| &page.ignored).map(|ignored| &ignored.id);
        let ids = run.findings.iter().map(|finding| &finding.id).chain(ignored);
        Self(ids.map(|id| (stable_id("fnd", &[id]), id.as_str())).collect())
    }

    pub fn get(&self, mut id: &'a str) -> &'a str {
        while let Some(earlier) = self.0.get(id) {
            id = earlier;
        }
        id
    }
}
