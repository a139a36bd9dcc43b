//! Where the findings of a page, its modals and its hidden states get their severities, causes and pictures.

use std::time::{Duration, Instant};

use pageglass_engine::Result;
use pageglass_model::run::PageResult;
use pageglass_model::surroundings::Surroundings;
use pageglass_model::{Capture, Failure, Finding};
use pageglass_page::Page;
use pageglass_rules::{LiveFinding, grading};
use pageglass_source::Sources;
use pageglass_store::visual::pack;

use super::captures::SavedCaptures;
use super::{Visit, surroundings};
use crate::diagnose::Diagnoser;
use crate::sampler::Sampler;
use crate::screenshots::Screenshots;
use crate::visit::result::VisitResult;
use crate::{Purpose, ignores, placing};

/// The shares of a page's deadline by which causes and pictures give way to what must follow.
const DIAGNOSIS_SHARE: f64 = 0.85;
const STRIPS_SHARE: f64 = 0.92;

pub struct Collector<'a> {
    pub visit: &'a Visit<'a>,
    pub route: &'a str,
    pub screenshots: Screenshots<'a>,
    pub visited: VisitResult,
    /// No cause is looked for after this.
    pub deadline: Instant,
    captures: SavedCaptures,
    surroundings: Surroundings,
}

impl<'a> Collector<'a> {
    pub fn new(visit: &'a Visit<'a>, route: &'a str, result: PageResult, started: Instant) -> Self {
        let by = |share| started + visit.deadline.mul_f64(share);
        let earlier = &visit.plan.earlier;
        let screenshots = Screenshots::new(visit.draft, visit.number, earlier.screenshots, by(STRIPS_SHARE));
        Self {
            visit,
            route,
            screenshots,
            visited: result.into(),
            deadline: by(DIAGNOSIS_SHARE),
            captures: SavedCaptures::default(),
            surroundings: earlier.surroundings.clone(),
        }
    }

    /// Before the viewports are looked at anew.
    pub fn forget_views(&mut self) {
        let VisitResult { page, renderings, .. } = &mut self.visited;
        (page.views, page.compared, page.comparisons, *renderings) = Default::default();
        self.screenshots.shots.clear();
    }

    pub fn allow_more(&mut self, time: Duration) {
        self.deadline += time;
        self.screenshots.strips_by += time;
    }

    /// What the rules find at the sampler's widths and in `rest`.
    pub fn findings(&mut self, sampler: &Sampler<'_>, rest: &[Capture]) -> Vec<LiveFinding> {
        if self.visit.plan.saves_captures {
            self.captures.add(&sampler.captures, rest);
        }
        sampler.findings(self.route, rest)
    }

    /// Before any experiment, while the page is as the findings say.
    pub async fn record_surroundings(
        &mut self,
        live: &[LiveFinding],
        sampler: &Sampler<'_>,
        can_widen: bool,
    ) -> Result<()> {
        if !matches!(self.visit.plan.purpose, Purpose::Audit) || Instant::now() >= self.deadline {
            return Ok(());
        }
        Box::pin(surroundings::record(sampler, live, can_widen, &mut self.surroundings)).await
    }

    /// Applies the config, and gives the findings their causes, fixes and pictures.
    pub async fn explain(&mut self, live: &mut Vec<LiveFinding>, sampler: &Sampler<'_>) -> Result<()> {
        let (visit, result) = (self.visit, &mut self.visited.page);
        let config = &visit.plan.project.config;
        let mut ignored = ignores::apply(live, sampler.page, config, self.route).await?;
        ignored.retain(|one| !result.ignored.contains(one));
        result.ignored.extend(ignored);
        let is_critical = visit.job.is_some_and(|job| job.route.critical);
        live.iter_mut().for_each(|one| grading::grade(&mut one.finding, config, is_critical));
        visit.preview(live, self.route, sampler.page);
        let last_moment = self.deadline + visit.deadline.mul_f64(STRIPS_SHARE - DIAGNOSIS_SHARE);
        let mut sources = Sources::new(sampler.page, visit.tree, &sampler.key.final_url);
        Box::pin(placing::place(sampler.page, &mut sources, live, self.deadline)).await?;
        let (attended, deadline) =
            (visit.attended(live), self.deadline.min(Instant::now() + visit.plan.cause_time));
        let lookalikes: Vec<String> =
            attended.iter().map(|&index| live[index].finding.group.clone()).collect();
        // What was opened may close when the diagnosis tries other widths.
        if self.screenshots.condition.is_some() {
            self.screenshots
                .add_unpictured(sampler, attended.iter().map(|&index| &live[index].finding).collect())
                .await?;
        }
        let mut diagnosis =
            Diagnoser { sampler, sources, screenshots: &mut self.screenshots, deadline, last_moment };
        result.diagnosed.extend(diagnosis.run(live, &attended).await?);
        result.add_notes(diagnosis.sources.notes);
        let findings: Vec<&Finding> = attended.iter().map(|&index| &live[index].finding).collect();
        visit.shared.note_groups(
            visit.number,
            lookalikes.into_iter().zip(&findings).map(|(old, now)| (old, now.group.clone())),
        );
        self.screenshots.add_unpictured(sampler, findings).await
    }

    pub fn keep(&mut self, live: Vec<LiveFinding>) {
        self.visited.findings.extend(live.into_iter().map(|one| one.finding));
    }

    pub fn finish(self, page: &Page) -> Result<VisitResult, Failure> {
        let Self { visit, screenshots, mut visited, captures, surroundings, .. } = self;
        if !surroundings.is_empty() {
            let file = format!("page{}-surroundings.json.gz", visit.number);
            visit.draft.write(&file, &pack(&surroundings))?;
            visited.page.surroundings = Some(file);
        }
        visited.page.timings = Some(page.take_timings()).filter(|_| visit.plan.tells_timings);
        if visit.plan.has_successor {
            visited.carried.screenshots = visit.plan.earlier.screenshots + screenshots.shots.len();
            visited.carried.surroundings = surroundings;
        }
        visited.page.screenshots = screenshots.shots;
        let redactor = visit.store.redactor().knowing(page.secrets().known());
        redactor.all(&mut visited.page);
        visited.findings.iter_mut().for_each(|finding| redactor.all(finding));
        // The text of a secret element may be written in any way, so no markup is safe to quote.
        let only_styles = !visit.plan.project.config.redact.selectors.is_empty();
        let excerpts = visit.tree.excerpts(&visited.findings, &redactor, only_styles);
        if !excerpts.is_empty() {
            let file = format!("page{}-excerpts.json.gz", visit.number);
            visit.draft.write(&file, &pack(&excerpts))?;
            visited.page.excerpts = Some(file);
        }
        if visit.plan.saves_captures {
            let later = visit.plan.device.filter(|range| range.from > 0);
            let from = later.map(|range| format!("-from-{}px", range.from)).unwrap_or_default();
            let file = format!("page{}{from}-captures.json", visit.number);
            visit.draft.write(&file, captures.into_masked_json(&redactor).as_bytes())?;
        }
        Ok(visited)
    }
}

impl Visit<'_> {
    /// Those that get a cause and a picture now. On a large site, what looks like an earlier page's finding only joins
    /// its group, and `evidence` gets the rest.
    fn attended(&self, live: &mut [LiveFinding]) -> Vec<usize> {
        let mut attended = Vec::new();
        for (index, LiveFinding { finding, hit, .. }) in live.iter_mut().enumerate() {
            match self.shared.group_for(&finding.group).filter(|_| self.plan.is_large && hit.stack.is_empty())
            {
                Some(group) => finding.group = group,
                None => attended.extend(self.plan.attends_to(finding).then_some(index)),
            }
        }
        attended
    }
}
