//! Checks the modals that the page opened by itself, once the page behind them is done.

use pageglass_engine::Result;
use pageglass_model::artifact::Element;
use pageglass_model::{Finding, Need, Scope};
use pageglass_rules::LiveFinding;

use super::Visit;
use super::collector::Collector;
use crate::sampler::Sampler;
use crate::sweep;
use crate::visit::explore::low_screens;
use crate::visit::slow_checks::SlowChecks;

/// What their findings have under `data.layer`, and their screenshots as their condition.
const LAYER: &str = "modal";

impl Visit<'_> {
    pub(crate) async fn check_modals(
        &self,
        behind: &Sampler<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        let (page, plan, deadline) = (behind.page, self.plan, collector.deadline);
        if !page.modals().restore().await? {
            return Ok(());
        }
        (self.progress)(0.85, "checking the modal");
        let mut sampler =
            Sampler { boundaries: behind.boundaries.clone(), ..Sampler::new(page, plan, behind.key.clone()) };
        for viewport in &plan.viewports {
            let capture =
                sampler.measure(viewport.width, &plan.rules.needs(&[Scope::Sweep, Scope::Viewport])).await?;
            sampler.captures.push(capture);
        }
        let unswept = match plan.options.sweep {
            true => sweep::sweep(&mut sampler, deadline, &|_, _| {}).await?,
            false => sweep::add_references(&mut sampler).await.map(|()| None)?,
        };
        SlowChecks { visit: self, start_by: deadline }.interact(&mut sampler).await?;
        collector.visited.add_gaps(sampler.gaps(&[], unswept));
        collector.screenshots.condition = Some(LAYER.into());
        self.add_findings_in_modals(&sampler, collector, |_| {}).await?;
        for (screen, plan) in low_screens::plans_from(plan) {
            let (before, low) = (page.viewport(), screen.sample(&sampler, &plan).await?);
            collector.visited.add_gaps(low.gaps(&[], None));
            self.add_findings_in_modals(&low, collector, |finding| screen.mark(finding)).await?;
            page.emulator().resize(before).await?;
        }
        // Last, since Escape may close them for good.
        if plan.rules.reads(Need::Traps) && page.lack_for(Need::Traps).is_none() {
            sampler.captures = vec![sampler.measure(plan.first_viewport().width, &[Need::Traps]).await?];
            collector.visited.add_gaps(sampler.gaps(&[], None));
            self.add_findings_in_modals(&sampler, collector, |_| {}).await?;
        }
        collector.screenshots.condition = None;
        page.modals().hide().await?;
        page.modals().allow_new();
        Ok(())
    }

    async fn add_findings_in_modals(
        &self,
        sampler: &Sampler<'_>,
        collector: &mut Collector<'_>,
        mark: impl Fn(&mut Finding),
    ) -> Result<()> {
        let (mut live, visited) = (collector.findings(sampler, &[]), &collector.visited);
        let is_known = |one: &LiveFinding| visited.findings.iter().any(|known| known.id == one.finding.id);
        live.retain(|one| one.hit.element.is_some() && !is_known(one));
        let elements: Vec<&Element> = live.iter().flat_map(|one| &one.hit.element).collect();
        let mut are_inside = sampler.page.modals().contain(&elements).await?.into_iter();
        live.retain(|_| are_inside.next() == Some(true));
        for LiveFinding { finding, .. } in &mut live {
            finding.data.insert("layer".into(), LAYER.into());
            mark(finding);
            self.keep_id_apart(finding);
        }
        collector.explain(&mut live, sampler).await?;
        collector.keep(live);
        Ok(())
    }
}
