//! What is measured after the sweep: other conditions, the keyboard, and the records with all that they ask for.

use std::time::{Duration, Instant};

use pageglass_engine::Result;
use pageglass_model::acts::is_background;
use pageglass_model::route::path_of;
use pageglass_model::text::counted;
use pageglass_model::{Artifact, Capture, CaptureKey, Need, Scope, Viewport};
use pageglass_page::Page;
use pageglass_project::config::contracts;

use super::{links, memory};
use crate::sampler::Sampler;
use crate::visit::{Approach, Visit};

const NO_TIME: &str = "the page's time ran out before it: raise --timeout";
const MAX_TOLD: usize = 5;
/// For what starts at the last moment.
const GRACE: Duration = Duration::from_secs(15);

pub struct SlowChecks<'a> {
    pub visit: &'a Visit<'a>,
    /// Later than this, a slow check would cost the page all of its findings.
    pub start_by: Instant,
}

impl SlowChecks<'_> {
    async fn gather_at(&self, page: &Page, need: Need, capture: &mut Capture) -> Result<()> {
        if let Some(lack) = page.lack_for(need) {
            capture.decline(need, lack.to_string());
            return Ok(());
        }
        if Instant::now() >= self.start_by {
            capture.fail(need, NO_TIME.into());
            return Ok(());
        }
        page.emulator().resize(capture.key.viewport).await?;
        self.visit.gather(page, &[need], capture).await
    }

    /// At the widest viewport, unless the condition is another.
    pub async fn try_conditions(&self, sampler: &Sampler<'_>) -> Result<Vec<Capture>> {
        let (plan, mut trials) = (self.visit.plan, Vec::new());
        let widest =
            plan.viewports.iter().copied().max_by_key(|viewport| viewport.width).unwrap_or(Viewport::DESKTOP);
        for need in plan.rules.needs(&[Scope::Trial]) {
            (self.visit.progress)(0.7, "trying other conditions");
            let viewport = if need == Need::ZoomCuts { Viewport::ZOOMED } else { widest };
            let mut capture = Capture::new(CaptureKey { viewport, ..sampler.key.clone() });
            self.gather_at(sampler.page, need, &mut capture).await?;
            trials.push(capture);
        }
        Ok(trials)
    }

    pub async fn interact(&self, sampler: &mut Sampler<'_>) -> Result<()> {
        let plan = self.visit.plan;
        for need in plan.rules.needs(&[Scope::Interaction]) {
            (self.visit.progress)(0.7, "using the keyboard");
            for capture in
                sampler.captures.iter_mut().filter(|capture| plan.viewports.contains(&capture.key.viewport))
            {
                self.gather_at(sampler.page, need, capture).await?;
            }
        }
        Ok(())
    }

    /// Notes on what was not let out, and on the links that were not requested.
    pub async fn left_alone(&self, page: &Page) -> Result<Vec<String>> {
        let mut stopped = page.write_guard().stopped().await?;
        stopped.retain(|one| !is_background(&one.url));
        let named = stopped
            .iter()
            .take(MAX_TOLD)
            .map(|one| format!("{} {}", one.method, path_of(&one.url, self.visit.store.redactor())));
        let mut notes = Vec::from_iter((!stopped.is_empty()).then(|| {
            format!(
                "the checks set off {} that may write, which did not leave, so no answer was seen: {}",
                counted(stopped.len(), "request"),
                named.collect::<Vec<_>>().join(", ")
            )
        }));
        if self.visit.plan.rules.reads(Need::DeadLinks) {
            notes.extend(links::note_on_left(page, self.visit).await?);
        }
        Ok(notes)
    }

    pub async fn gather_records(
        &self,
        sampler: &Sampler<'_>,
        approach: &Approach<'_>,
        whole: &mut Capture,
    ) -> Result<()> {
        let (visit, page, until) = (self.visit, sampler.page, (self.start_by + GRACE).into());
        let needs = [visit.plan.rules.needs(&[Scope::Record]), vec![Need::Requests]].concat();
        if page.viewport() != whole.key.viewport {
            page.emulator().resize(whole.key.viewport).await?;
        }
        visit.gather(page, &needs, whole).await?;
        for need in needs.into_iter().filter(|need| page.lack_for(*need).is_none()) {
            let gathered = match (need, approach) {
                (Need::Breaches, _) => {
                    contracts::breaches(page, &visit.plan.project).await.map(|found| whole.breaches = found)
                }
                (Need::DeadLinks, _) => {
                    (visit.progress)(0.75, "following links");
                    links::check(page, visit, until).await.map(|found| whole.dead_links = found)
                }
                (Need::Memory, Approach::Loaded { url, loader }) => {
                    (visit.progress)(0.75, "measuring memory");
                    let measured = tokio::time::timeout_at(until, memory::measure(page, loader, url)).await;
                    let measured = measured
                        .map_or(Ok(Artifact::Failed(NO_TIME.into())), |found| found.map(Artifact::Present));
                    measured.map(|found| whole.memory = found)
                }
                (Need::Memory, Approach::Driven { .. }) => {
                    whole.decline(need, "use `heap` on a driven page".into());
                    Ok(())
                }
                _ => Ok(()),
            };
            gathered.unwrap_or_else(|error| whole.fail(need, error.to_string()));
        }
        Ok(())
    }
}
