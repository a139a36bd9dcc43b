//! Checks the modals that the page opened by itself, once the page behind them is done.

use pageglass_engine::Result;
use pageglass_model::artifact::Element;
use pageglass_model::{Need, Scope};
use pageglass_rules::Judged;

use super::Visit;
use super::collector::Collector;
use crate::bench::Bench;
use crate::sweep;
use crate::visit::extras::Extras;

/// What their findings have under `data.layer`, and their screenshots as their condition.
const LAYER: &str = "modal";

impl Visit<'_> {
    pub(crate) async fn check_modals(&self, behind: &Bench<'_>, collector: &mut Collector<'_>) -> Result<()> {
        let (page, plan, deadline) = (behind.page, self.plan, collector.deadline);
        if !page.bring_modals_back().await? {
            return Ok(());
        }
        (self.progress)(0.85, "checking the modal");
        let mut bench =
            Bench { boundaries: behind.boundaries.clone(), ..Bench::new(page, plan, behind.key.clone()) };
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
        collector.visited.add_gaps(bench.gaps(&[], unswept));
        collector.album.condition = Some(LAYER.into());
        self.add_findings_in_modals(&bench, collector).await?;
        // Last, since Escape may close them for good.
        if plan.rules.reads(Need::Traps) && page.lack_for(Need::Traps).is_none() {
            bench.captures = vec![bench.measure(plan.first_viewport().width, &[Need::Traps]).await?];
            collector.visited.add_gaps(bench.gaps(&[], None));
            self.add_findings_in_modals(&bench, collector).await?;
        }
        collector.album.condition = None;
        page.set_modals_aside().await?;
        page.leave_new_modals();
        Ok(())
    }

    async fn add_findings_in_modals(&self, bench: &Bench<'_>, collector: &mut Collector<'_>) -> Result<()> {
        let (mut judged, visited) = (bench.findings(collector.route, &[]), &collector.visited);
        let is_known = |one: &Judged| visited.findings.iter().any(|known| known.id == one.finding.id);
        judged.retain(|one| one.hit.element.is_some() && !is_known(one));
        let elements: Vec<&Element> = judged.iter().flat_map(|one| &one.hit.element).collect();
        let mut are_inside = bench.page.are_in_modals(&elements).await?.into_iter();
        judged.retain(|_| are_inside.next() == Some(true));
        for Judged { finding, .. } in &mut judged {
            finding.data.insert("layer".into(), LAYER.into());
            self.keep_id_apart(finding);
        }
        collector.explain(&mut judged, bench).await?;
        collector.keep(judged);
        Ok(())
    }
}
