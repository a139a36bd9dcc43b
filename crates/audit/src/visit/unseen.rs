//! A page that answered, but did not show its content.

use pageglass_engine::Result;
use pageglass_model::run::{GapKind, PageResult};
use pageglass_model::{Capture, Need};
use pageglass_page::Page;
use pageglass_page::loader::Readiness;
use pageglass_rules::Rule;

use super::Visit;

#[derive(Clone)]
pub enum Unseen {
    /// What its scripts did is still known.
    Blank,
    /// A placeholder or a modal is in the way, for this reason.
    Withheld(String),
}

/// It may be meant to show a skeleton, or nothing.
async fn why_story_is_unseen(
    page: &Page,
    whole: &Capture,
    result: &mut PageResult,
) -> Result<Option<Unseen>> {
    page.loader().refuse_broken_story().await?;
    let paint = whole.paint.value();
    if let Some(overlay) = paint.and_then(|paint| paint.overlay.as_ref()) {
        let reason = format!("{} shows an error overlay: {}", overlay.framework, overlay.text);
        return Ok(Some(Unseen::Withheld(reason)));
    }
    if let Some(story) = result.story.as_ref().filter(|_| paint.is_some_and(|paint| !paint.has_content)) {
        result.notes.push(format!("the story {story} shows nothing"));
    }
    Ok(page
        .loader()
        .unanswered_asset()
        .map(|asset| Unseen::Withheld(format!("the story still waits for {asset}"))))
}

impl Visit<'_> {
    /// Call once the page has an identity.
    pub(crate) async fn why_unseen(
        &self,
        page: &Page,
        whole: &Capture,
        result: &mut PageResult,
    ) -> Result<Option<Unseen>> {
        if self.plan.settings.is_story {
            result.story = self.job.and_then(|job| job.story.clone());
            return why_story_is_unseen(page, whole, result).await;
        }
        let was_awaited = self.job.is_some_and(|job| job.route.wait_for.is_some());
        if self.plan.options.as_is || (was_awaited && whole.never_came.items().is_empty()) {
            return Ok(None);
        }
        let Some(identity) = &mut result.identity else { return Ok(None) };
        Ok(match page.loader().readiness().await? {
            Readiness::Unready(reason) => Some(Unseen::Withheld(reason)),
            // That rule is the better answer, where it runs.
            Readiness::Ready if identity.blank => {
                (!self.plan.rules.reads(Need::Paint)).then_some(Unseen::Blank)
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
    pub(crate) fn mark_unseen(&self, page: &mut PageResult, unseen: &Unseen) {
        let (reason, is_missed): (&str, fn(&Rule) -> bool) = match unseen {
            Unseen::Blank => ("the page is blank, or shows an error overlay", Rule::is_about_looks),
            Unseen::Withheld(reason) => (reason, |_| true),
        };
        let missed = self.plan.rules.those(is_missed);
        page.not_checked.retain(|gap| !missed.has(&gap.rule));
        page.not_checked.extend(missed.gaps(reason, GapKind::Failed));
        (page.views, page.har, page.compared, page.comparisons) = Default::default();
        page.identity.iter_mut().for_each(|identity| identity.blank = true);
    }
}
