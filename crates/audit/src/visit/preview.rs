//! Tells of the findings that are certain while their causes are still looked for, and other pages still checked.

use pageglass_engine::locked;
use pageglass_model::group::grouped;
use pageglass_model::{Need, Severity};
use pageglass_page::Page;
use pageglass_rules::LiveFinding;
use pageglass_session::progress::{Kind, Progress};
use pageglass_store::history::accepted::Accepted;

use super::Visit;
use crate::Purpose;

/// Of the groups that no earlier page had.
const MAX_TOLD: usize = 5;

impl Visit<'_> {
    /// Once they have their severities, and what the config ignores is gone.
    pub(super) fn preview(&self, live: &[LiveFinding], route: &str, page: &Page) {
        if !matches!(self.plan.purpose, Purpose::Audit) {
            return;
        }
        let accepted = self.shared.accepted.get_or_init(|| Accepted::read(self.store).ok().flatten());
        // A load in dark mode may yet take back what the switched page showed.
        let certain = live.iter().filter(|one| !one.hit.rule.reads(Need::DarkText)).map(|one| &one.finding);
        let certain = certain.filter(|finding| {
            finding.severity > Severity::Info && accepted.as_ref().is_none_or(|set| !set.has(&finding.id))
        });
        let (redactor, mut told) =
            (self.store.redactor().knowing(page.secrets().known()), locked(&self.shared.previewed));
        let leads = grouped(certain).into_iter().map(|group| group.lead());
        for lead in leads.filter(|lead| told.insert(lead.group.clone())).take(MAX_TOLD) {
            let message =
                redactor.text(&format!("{} {} {} {}", lead.severity, lead.rule, route, lead.message));
            self.reporter.tell(Progress { done: 0.0, total: 0.0, message, kind: Kind::Preview });
        }
    }
}
