//! Judges the page in whatever state exploring has brought it to.

use pageglass_engine::Result;
use pageglass_model::{Capture, CaptureKey, Need, Scope};
use pageglass_page::Page;
use pageglass_page::gather::gather;
use pageglass_rules::{Selection, Survey, conclude, not_checked};

use super::way::Way;
use super::{Expedition, Explorer, keep_to_opened, key_of, runs_in_states};
use crate::Plan;
use crate::bench::Bench;

impl Expedition<'_, '_> {
    /// What the page shows of these needs now is not blamed on a state.
    pub(super) async fn excuse(&mut self, page: &Page, needs: &[Need]) -> Result<()> {
        let (plan, mut capture) = (self.given.visit.plan, Capture::new(self.given.bench.key.clone()));
        gather(page, &page.look().await?, needs, &plan.settings, &mut capture).await?;
        let survey = Survey {
            rules: &plan.rules,
            settings: &plan.settings,
            route: "",
            viewports: &plan.viewports,
            swept: true,
        };
        conclude(&survey, &[capture]).iter().for_each(|judged| self.ledger.excuse(judged));
        Ok(())
    }

    /// Judges the page as it is now: in the state at the end of the way, or else as it loaded.
    pub(super) async fn check(
        &mut self,
        page: &Page,
        way: Option<&Way>,
        needs: &[Need],
        add: impl FnOnce(&mut Capture),
    ) -> Result<()> {
        let Explorer { visit, route, deadline, .. } = self.given;
        let (viewport, mut key) = (page.viewport(), self.given.bench.key.clone());
        key = CaptureKey { viewport, state: way.map_or(key.state.clone(), |way| way.state.clone()), ..key };
        let mut plan: Plan = visit.plan.for_state(&[viewport.width]);
        plan.rules =
            Selection::of(|rule| visit.plan.rules.has(rule.name) && (way.is_none() || runs_in_states(rule)));
        let mut capture = Capture::new(key.clone());
        visit.gather(page, needs, &mut capture).await?;
        add(&mut capture);
        let bench = Bench { page, plan: &plan, key, boundaries: Default::default(), captures: vec![capture] };
        self.given.visited.add_gaps(not_checked(&plan.rules, &bench.captures));
        let survey = Survey {
            rules: &plan.rules,
            settings: &plan.settings,
            route,
            viewports: &plan.viewports,
            swept: false,
        };
        let mut judged = conclude(&survey, &bench.captures);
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
        self.given.album.condition = way.map(|way| way.state.clone());
        visit
            .finish(&mut judged, &bench, route, self.given.album, &mut self.given.visited.page, deadline)
            .await?;
        judged.into_iter().for_each(|one| self.ledger.add(key_of(&one), one.finding));
        if way.is_some()
            && needs.iter().all(|need| !matches!(need.scope(), Scope::Interaction | Scope::Exploration))
            && !needs.is_empty()
        {
            self.given.visited.presences.extend(visit.presences(&bench, &self.ledger.findings).await?);
        }
        Ok(())
    }
}
