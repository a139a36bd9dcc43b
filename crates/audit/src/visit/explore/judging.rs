//! Judges the page in whatever state exploring has brought it to.

use pageglass_engine::Result;
use pageglass_model::{Capture, CaptureKey, Need, Scope};
use pageglass_page::Page;
use pageglass_page::gather::gather;

use super::way::Way;
use super::{Expedition, keep_to_opened, key_of};
use crate::Plan;
use crate::bench::Bench;

impl Expedition<'_, '_> {
    /// What the page shows of these needs now is not blamed on a state.
    pub(crate) async fn excuse(&mut self, page: &Page, needs: &[Need]) -> Result<()> {
        let (plan, mut capture) =
            (self.given.collector.visit.plan, Capture::new(self.given.bench.key.clone()));
        gather(page, &page.look().await?, needs, &plan.settings, &mut capture).await?;
        Bench::new(page, plan, capture.key.clone())
            .findings("", &[capture])
            .iter()
            .for_each(|judged| self.ledger.excuse(judged));
        Ok(())
    }

    /// Judges the page as it is now: in the state at the end of the way, or else as it loaded.
    pub(crate) async fn check(
        &mut self,
        page: &Page,
        way: Option<&Way>,
        needs: &[Need],
        add: impl FnOnce(&mut Capture),
    ) -> Result<()> {
        let (visit, route) = (self.given.collector.visit, self.given.collector.route);
        let (viewport, mut key) = (page.viewport(), self.given.bench.key.clone());
        key = CaptureKey { viewport, state: way.map_or(key.state.clone(), |way| way.state.clone()), ..key };
        let mut plan: Plan = visit.plan.for_state(&[viewport.width]);
        plan.rules = visit.plan.rules.those(|rule| way.is_none() || rule.runs_in_states());
        let mut capture = Capture::new(key.clone());
        visit.gather(page, needs, &mut capture).await?;
        add(&mut capture);
        let bench = Bench { captures: vec![capture], ..Bench::new(page, &plan, key) };
        self.given.collector.visited.add_gaps(bench.gaps(&[], None));
        let mut judged = bench.findings(route, &[]);
        judged.retain(|one| self.ledger.is_news(one));
        if let Some(way) = way.filter(|_| !judged.is_empty()) {
            keep_to_opened(&mut judged, page).await?;
            judged.iter_mut().for_each(|one| one.finding.steps = way.lines());
        }
        for one in &mut judged {
            match self.ledger.first(&key_of(one)) {
                Some(first) => one.finding.id.clone_from(&first.id),
                None => visit.keep_id_apart(&mut one.finding),
            }
        }
        self.given.collector.album.condition = way.map(|way| way.state.clone());
        self.given.collector.explain(&mut judged, &bench).await?;
        judged.into_iter().for_each(|one| self.ledger.add(key_of(&one), one.finding));
        if way.is_some()
            && needs.iter().all(|need| !matches!(need.scope(), Scope::Interaction | Scope::Exploration))
            && !needs.is_empty()
        {
            self.given
                .collector
                .visited
                .presences
                .extend(visit.presences(&bench, &self.ledger.findings).await?);
        }
        Ok(())
    }
}
