//! Judges the page in whatever state exploring has brought it to.

use pageglass_engine::Result;
use pageglass_model::{Capture, CaptureKey, Need, Scope};
use pageglass_page::Page;

use super::{Exploration, keep_to_opened, key_of};
use crate::Plan;
use crate::sampler::Sampler;
use crate::visit::explore::path::StatePath;

impl Exploration<'_, '_> {
    /// What the page shows of these needs now is not blamed on a state.
    pub(crate) async fn excuse(&mut self, page: &Page, needs: &[Need]) -> Result<()> {
        let (plan, mut capture) =
            (self.given.collector.visit.plan, Capture::new(self.given.sampler.key.clone()));
        page.gatherer().gather(needs, &plan.settings, &mut capture).await?;
        Sampler::new(page, plan, capture.key.clone())
            .findings("", &[capture])
            .iter()
            .for_each(|live| self.in_states.excuse(live));
        Ok(())
    }

    /// Judges the page as it is now: in the state at the end of the path, or else as it loaded.
    pub(crate) async fn check(
        &mut self,
        page: &Page,
        path: Option<&StatePath>,
        needs: &[Need],
        add: impl FnOnce(&mut Capture),
    ) -> Result<()> {
        let visit = self.given.collector.visit;
        let (viewport, mut key) = (page.viewport(), self.given.sampler.key.clone());
        key =
            CaptureKey { viewport, state: path.map_or(key.state.clone(), |path| path.state.clone()), ..key };
        let mut plan: Plan = visit.plan.for_state(&[viewport.width]);
        plan.rules = visit.plan.rules.those(|rule| path.is_none() || rule.runs_in_states());
        let mut capture = Capture::new(key.clone());
        visit.gather(page, needs, &mut capture).await?;
        add(&mut capture);
        let sampler = Sampler { captures: vec![capture], ..Sampler::new(page, &plan, key) };
        self.given.collector.visited.add_gaps(sampler.gaps(&[], None));
        let mut live = self.given.collector.findings(&sampler, &[]);
        live.retain(|one| self.in_states.is_news(one));
        if let Some(path) = path.filter(|_| !live.is_empty()) {
            keep_to_opened(&mut live, page).await?;
            live.iter_mut().for_each(|one| one.finding.steps = path.lines());
        }
        for one in &mut live {
            match self.in_states.first(&key_of(one)) {
                Some(first) => one.finding.id.clone_from(&first.id),
                None => visit.keep_id_apart(&mut one.finding),
            }
        }
        self.given.collector.screenshots.condition = path.map(|path| path.state.clone());
        if path.is_some() {
            self.given.collector.record_surroundings(&live, &sampler, false).await?;
        }
        self.given.collector.explain(&mut live, &sampler).await?;
        live.into_iter().for_each(|one| self.in_states.add(key_of(&one), one.finding));
        if path.is_some()
            && needs.iter().all(|need| !matches!(need.scope(), Scope::Interaction | Scope::Exploration))
            && !needs.is_empty()
        {
            self.given
                .collector
                .visited
                .presences
                .extend(visit.presences(&sampler, &self.in_states.findings).await?);
        }
        Ok(())
    }
}
