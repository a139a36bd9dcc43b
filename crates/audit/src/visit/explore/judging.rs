//! Judges the page in whatever state exploring has brought it to.

use std::collections::HashMap;

use pageglass_engine::Result;
use pageglass_model::artifact::Handle;
use pageglass_model::{Capture, CaptureKey, Need, Scope};
use pageglass_page::Page;
use pageglass_rules::{LiveFinding, Rule, Trait};
use pageglass_source::Sources;

use super::{Exploration, hover, keep_to_opened, key_of};
use crate::Plan;
use crate::sampler::Sampler;
use crate::visit::explore::path::StatePath;

impl Exploration<'_, '_> {
    /// What the page shows of these needs now is not blamed on a state.
    pub(crate) async fn excuse(&mut self, page: &Page, needs: &[Need]) -> Result<()> {
        let key = self.given.sampler.key.clone();
        self.shown_now(page, key, needs).await?.iter().for_each(|live| self.in_states.excuse(live));
        Ok(())
    }

    /// A page that was resized or loaded at this width may differ from the one that was audited.
    pub(crate) async fn excuse_layout(&mut self, page: &Page) -> Result<()> {
        let here = Some((page.viewport(), self.loads));
        if std::mem::replace(&mut self.excused_at, here) == here {
            return Ok(());
        }
        let rules = self.given.collector.visit.plan.rules.those(Rule::runs_on_low_screens);
        self.excuse(page, &rules.needs(&[Scope::Sweep])).await
    }

    async fn shown_now(&self, page: &Page, key: CaptureKey, needs: &[Need]) -> Result<Vec<LiveFinding>> {
        let (visit, mut capture) = (self.given.collector.visit, Capture::new(key.clone()));
        visit.gather(page, needs, &mut capture).await?;
        Ok(Sampler::new(page, visit.plan, key).findings("", &[capture]))
    }

    /// The layout faults of the state that is open, without causes or pictures.
    pub(crate) async fn faults_now(&self, path: &StatePath) -> Result<Vec<LiveFinding>> {
        let page = self.fresh.as_deref().unwrap_or(self.given.sampler.page);
        let key = CaptureKey { state: path.state.clone(), ..self.given.sampler.key.clone() };
        let rules = self.given.collector.visit.plan.rules.those(Rule::runs_in_states);
        let mut live = self.shown_now(page, key, &rules.needs(&[Scope::Sweep])).await?;
        live.retain(|one| one.hit.rule.runs_in_states() && self.in_states.is_news(one));
        if !live.is_empty() {
            keep_to_opened(&mut live, page).await?;
        }
        Ok(live)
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
        let mut plan = Plan { viewports: vec![viewport], ..visit.plan.for_state(&[viewport.width]) };
        plan.rules = visit.plan.rules.those(|rule| path.is_none() || rule.runs_in_states());
        let mut capture = Capture::new(key.clone());
        visit.gather(page, needs, &mut capture).await?;
        add(&mut capture);
        let sampler = Sampler { captures: vec![capture], ..Sampler::new(page, &plan, key) };
        self.given.collector.visited.add_gaps(sampler.gaps(&[], None));
        let mut live = self.given.collector.findings(&sampler, &[]);
        self.drop_echoes(&mut live, &sampler.captures);
        live.retain(|one| self.in_states.is_news(one));
        if let Some(screen) = self.low_screen {
            live.retain(|one| self.in_states.first(&key_of(one)).is_none());
            live.iter_mut().for_each(|one| screen.mark(&mut one.finding));
        }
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
        if path.is_some() && self.low_screen.is_none() {
            self.given.collector.record_surroundings(&live, &sampler, false).await?;
        }
        self.given.collector.explain(&mut live, &sampler).await?;
        self.explain_hover_menus(page, &mut live).await?;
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

    /// The focus is lost in a dialog that is out of reach, and comes back with its fix.
    fn drop_echoes(&mut self, live: &mut Vec<LiveFinding>, captures: &[Capture]) {
        for overlays in captures.iter().filter_map(|capture| capture.overlays.value()) {
            let is_named =
                |handle| live.iter().flat_map(|one| one.hit.elements()).any(|one| one.handle == handle);
            self.spoilt = (overlays.iter().filter(|overlay| is_named(overlay.element.handle)))
                .flat_map(|overlay| {
                    overlay.parts.iter().map(|&node| Handle { node, ..overlay.element.handle })
                })
                .collect();
        }
        live.retain(|LiveFinding { hit, .. }| {
            !(hit.rule.scope() == Scope::Interaction
                && hit.rule.has(Trait::FollowsLayout)
                && hit.element.as_ref().is_some_and(|element| self.spoilt.contains(&element.handle)))
        });
    }

    /// No probe sees these, so no experiment of the usual kind can.
    async fn explain_hover_menus(&mut self, page: &Page, live: &mut [LiveFinding]) -> Result<()> {
        let visit = self.given.collector.visit;
        let mut sources = Sources::new(page, visit.tree, &self.given.sampler.key.final_url);
        let mut fixes = HashMap::new();
        for index in (0..live.len()).filter(|_| !visit.plan.cause_time.is_zero()) {
            if live[index].hit.rule.reads(Need::HoverMenus) && visit.plan.attends_to(&live[index].finding) {
                match hover::explain(page, &mut sources, live, index, &mut fixes).await {
                    Err(error) if error.ends_page() => return Err(error),
                    _ => self.given.collector.visited.page.diagnosed.push(live[index].finding.id.clone()),
                }
            }
        }
        Ok(())
    }
}
