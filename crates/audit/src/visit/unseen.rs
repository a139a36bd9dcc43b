//! A page that answered, but did not show its content.

use pageglass_engine::Result;
use pageglass_model::run::{GapKind, NotChecked, PageResult};
use pageglass_model::{Capture, Scope};
use pageglass_page::Page;
use pageglass_page::page::Readiness;
use pageglass_rules::Rule;

use super::Visit;

pub enum Unseen {
    /// What its scripts did is still known.
    Blank,
    /// A placeholder or a modal is in the way, for this reason.
    Withheld(String),
}

/// It judges what the page shows, and not how it loaded or what it declares.
pub fn is_about_looks(rule: &Rule) -> bool {
    !matches!(rule.scope(), Scope::Load | Scope::Page | Scope::Record)
}

impl Visit<'_> {
    /// Call once the page has an identity.
    pub(super) async fn why_unseen(
        &self,
        page: &Page,
        once: &Capture,
        result: &mut PageResult,
    ) -> Result<Option<Unseen>> {
        let was_awaited = self.stop.is_some_and(|stop| stop.route.wait_for.is_some());
        if self.plan.options.as_is || (was_awaited && once.never_came.items().is_empty()) {
            return Ok(None);
        }
        let Some(identity) = &mut result.identity else { return Ok(None) };
        Ok(match page.readiness().await? {
            Readiness::Unready(reason) => Some(Unseen::Withheld(reason)),
            // That rule is the better answer, where it runs.
            Readiness::Ready if identity.blank => {
                (!self.plan.rules.has("blank_page")).then_some(Unseen::Blank)
            }
            Readiness::Ready | Readiness::Static => None,
            Readiness::Partly(note) => {
                identity.awaited += 1;
                result.notes.push(note);
                None
            }
        })
    }

    /// No rule has passed what it did not see, and nothing of the page becomes a baseline.
    pub(super) fn mark_unseen(&self, page: &mut PageResult, unseen: &Unseen) {
        let (reason, is_missed): (&str, fn(&Rule) -> bool) = match unseen {
            Unseen::Blank => ("the page is blank, or shows an error overlay", is_about_looks),
            Unseen::Withheld(reason) => (reason, |_| true),
        };
        for rule in self.plan.rules.rules().iter().filter(|rule| is_missed(rule)) {
            page.not_checked.retain(|gap| gap.rule != rule.name);
            page.not_checked.push(NotChecked {
                rule: rule.name.into(),
                reason: reason.into(),
                kind: GapKind::Failed,
            });
        }
        (page.views, page.har, page.compared, page.comparisons) = Default::default();
        page.identity.iter_mut().for_each(|identity| identity.blank = true);
    }
}
