//! Checks the modals that the page opened by itself, once the page behind them is done.

use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::artifact::Element;
use pageglass_model::{Need, Scope};
use pageglass_rules::{Judged, Survey, conclude};

use super::Visit;
use crate::bench::Bench;
use crate::extras::Extras;
use crate::pictures::Album;
use crate::sweep;
use crate::visited::Visited;

/// What their findings have under `data.layer`, and their screenshots as their condition.
const LAYER: &str = "modal";

impl<'a> Visit<'a> {
    pub(super) async fn check_modals(
        &self,
        behind: &Bench<'_>,
        route: &str,
        album: &mut Album<'a>,
        visited: &mut Visited,
        deadline: Instant,
    ) -> Result<()> {
        let (page, plan) = (behind.page, self.plan);
        if !page.bring_modals_back().await? {
            return Ok(());
        }
        (self.progress)(0.85, "checking the modal");
        let (key, boundaries) = (behind.key.clone(), behind.boundaries.clone());
        let mut bench = Bench { page, plan, key, boundaries, captures: Vec::new() };
        for viewport in &plan.viewports {
            let capture =
                bench.measure(viewport.width, &plan.rules.needs(&[Scope::Sweep, Scope::Viewport])).await?;
            bench.captures.push(capture);
        }
        let unswept = match plan.options.sweep {
            true => sweep::sweep(&mut bench, deadline, &|_, _| {}).await?,
            false => sweep::add_references(&mut bench).await.map(|()| None)?,
        };
        Extras { visit: self, start_by: deadline }.interact(&mut bench).await?;
        visited.add_gaps(self.gaps(&bench.captures, unswept));
        album.condition = Some(LAYER.into());
        self.add_findings_in_modals(&bench, route, album, visited, deadline).await?;
        // Last, since Escape may close them for good.
        if plan.rules.needs(&[Scope::Exploration]).contains(&Need::Traps)
            && page.lack_for(Need::Traps).is_none()
        {
            bench.captures = vec![bench.measure(plan.first_viewport().width, &[Need::Traps]).await?];
            visited.add_gaps(self.gaps(&bench.captures, None));
            self.add_findings_in_modals(&bench, route, album, visited, deadline).await?;
        }
        album.condition = None;
        page.set_modals_aside().await?;
        page.leave_new_modals();
        Ok(())
    }

    async fn add_findings_in_modals(
        &self,
        bench: &Bench<'_>,
        route: &str,
        album: &mut Album<'a>,
        visited: &mut Visited,
        deadline: Instant,
    ) -> Result<()> {
        let (plan, swept) = (self.plan, self.plan.options.sweep);
        let survey =
            Survey { rules: &plan.rules, settings: &plan.settings, route, viewports: &plan.viewports, swept };
        let mut judged = conclude(&survey, &bench.captures);
        let is_known = |one: &Judged| visited.findings.iter().any(|known| known.id == one.finding.id);
        judged.retain(|one| one.verdict.hit.element.is_some() && !is_known(one));
        let elements: Vec<&Element> = judged.iter().flat_map(|one| &one.verdict.hit.element).collect();
        let mut are_inside = bench.page.are_in_modals(&elements).await?.into_iter();
        judged.retain(|_| are_inside.next() == Some(true));
        for Judged { finding, .. } in &mut judged {
            finding.data.insert("layer".into(), LAYER.into());
            self.keep_id_apart(finding);
        }
        self.finish(&mut judged, bench, route, album, &mut visited.page, deadline).await?;
        visited.findings.extend(judged.into_iter().map(|one| one.finding));
        Ok(())
    }
}
