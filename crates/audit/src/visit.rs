//! One page: loaded once, measured at each viewport and across all widths, judged, then diagnosed.

mod modals;
mod presence;
mod unseen;
mod viewports;

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use pageglass_engine::Result;
use pageglass_engine::engine::Engine;
use pageglass_model::finding::stable_id;
use pageglass_model::redact::Redactor;
use pageglass_model::run::{GapKind, NotChecked, PageResult};
use pageglass_model::{Artifact, Capture, CaptureKey, Failure, Finding, Need, Scope};
use pageglass_page::gather::gather;
use pageglass_page::{Loaded, Page};
use pageglass_project::site::Stop;
use pageglass_rules::{Judged, Survey, conclude, grading, not_checked};
use pageglass_source::{Sources, Tree};
use pageglass_store::Store;
use pageglass_store::runs::Draft;
use unseen::{Unseen, is_about_looks};
use url::Url;
use viewports::AtViewports;

use super::arrival::Arrival;
use super::bench::Bench;
use super::explore::{Explorer, key_of};
use super::extras::Extras;
use super::known::Known;
use super::pictures::Album;
use super::visited::Visited;
use super::{Plan, Purpose, fresh_load, sweep, tuning};
use crate::diagnose::Diagnosis;

/// The shares of a page's deadline by which the sweep, slow checks, causes and pictures give way to what must follow.
const SWEEP_SHARE: f64 = 0.65;
const EXTRAS_SHARE: f64 = 0.68;
const DIAGNOSIS_SHARE: f64 = 0.85;
const STRIPS_SHARE: f64 = 0.92;
const HELD_TAB: &str = "the modal that the page opens still holds the Tab key: answer it in a login";
const NO_LOAD: &str = "a driven page's load is not measured: audit its address";

#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub engine: &'a dyn Engine,
    pub plan: &'a Plan,
    pub store: &'a Store,
    pub draft: &'a Draft,
    pub tree: &'a Tree,
    /// The page's place in the run, from 1.
    pub number: usize,
    /// None for the open page of a live audit, which has no baseline.
    pub stop: Option<&'a Stop>,
    pub known: &'a Known,
    pub deadline: Duration,
    pub progress: &'a (dyn Fn(f64, &str) + Sync),
}

/// How the page came to be as it is.
pub enum Approach<'a> {
    Loaded {
        url: &'a Url,
        arrival: &'a Arrival<'a>,
    },
    /// By steps, in a viewport of this width.
    Driven {
        width: u32,
    },
}

/// An open page, and what its findings call it.
pub struct Subject<'a> {
    pub page: &'a Page,
    pub requested: String,
    pub route: String,
    pub state: String,
    pub loaded: Loaded,
    pub approach: Approach<'a>,
}

impl<'a> Visit<'a> {
    /// The config's, or the browser's stored one.
    pub(super) fn has_login(&self) -> bool {
        self.stop.is_some_and(|stop| stop.signs_in) || self.engine.options().pages.storage_state.is_some()
    }

    pub async fn check(&self, subject: Subject<'_>, started: Instant) -> Result<Visited, Failure> {
        let Plan { rules, settings, viewports, options, .. } = self.plan;
        let Subject { page, requested, route, state, loaded, approach } = subject;
        let key = CaptureKey {
            url: requested,
            final_url: loaded.final_url.clone(),
            state,
            viewport: self.plan.first_viewport(),
            theme: page.color_scheme().into(),
            engine: self.engine.name(),
        };
        let mut result = PageResult {
            final_url: Some(loaded.final_url),
            notes: loaded.notes,
            state: Some(key.state.clone()),
            timed_in_parallel: self.plan.jobs > 1 && self.stop.is_some(),
            baseline_key: self.stop.map(|stop| stop.baseline_key.clone()),
            ..PageResult::checked(key.url.clone())
        };
        let mut once =
            Capture { never_came: Artifact::Present(loaded.never_came), ..Capture::new(key.clone()) };
        let mut bench =
            Bench { page, plan: self.plan, key, boundaries: Default::default(), captures: Vec::new() };
        let mut album = Album::new(self.draft, self.number, started + self.deadline.mul_f64(STRIPS_SHARE));

        page.lap("load");
        self.conceal(page).await?;
        match approach {
            Approach::Loaded { .. } => {
                self.gather(page, &rules.needs(&[Scope::Load]), &mut once).await?;
                page.stop_writes().await?
            }
            Approach::Driven { .. } => {
                page.await_content(false).await?;
                page.enter_declared_roots().await?;
                page.seal().await?;
                if page.awaits_consent().await? {
                    page.set_modals_aside().await?;
                }
                rules.needs(&[Scope::Load]).into_iter().for_each(|need| once.decline(need, NO_LOAD.into()))
            }
        }
        let AtViewports { secrets, renderings, unseen } =
            self.check_viewports(&mut bench, &mut once, &mut album, &mut result, &route).await?;
        page.lap("viewports");
        let is_withheld = matches!(unseen, Some(Unseen::Withheld(_)));
        let links = if self.plan.crawl_depth.is_some() { page.links().await? } else { Vec::new() };
        let mut unswept = None;
        if options.sweep && !is_withheld {
            let progress = |share: f64, step: &str| (self.progress)(0.4 + 0.3 * share, step);
            unswept =
                sweep::sweep(&mut bench, started + self.deadline.mul_f64(SWEEP_SHARE), &progress).await?;
        } else {
            sweep::add_references(&mut bench).await?;
        }
        page.lap("sweep");
        let extras = Extras { visit: self, start_by: started + self.deadline.mul_f64(EXTRAS_SHARE) };
        let trials = extras.try_conditions(&bench).await?;
        let holds_tab = !rules.needs(&[Scope::Interaction, Scope::Exploration]).is_empty()
            && page.disarm_focus_trap().await?;
        extras.interact(&mut bench).await?;
        // Before any experiment, whose effects are not the page's.
        Box::pin(extras.gather_records(&bench, &approach, &mut once)).await?;
        result.add_notes(extras.left_alone(page).await?);
        // The page may have been given more tokens since its first look.
        let redactor = Redactor::knowing([secrets, page.known_secrets()].concat());
        once.traffic = self.compare_traffic(&bench.key, once.requests.items(), &redactor, &mut result)?;
        record_metrics(&once, &mut result);
        if matches!(self.plan.purpose, Purpose::Audit) {
            let mut sources = Sources::new(page, self.tree, &bench.key.final_url);
            result.sources = sources.files_behind(once.requests.items(), self.plan.reads_maps).await?;
        }
        let survey = Survey { rules, settings, route: &route, viewports, swept: options.sweep };
        let times = self.times_below_limits(&survey, &once);
        bench.captures.push(once);
        page.leave_new_modals();

        page.lap("records");

        (self.progress)(0.8, "finding causes");
        let measured = bench.captures.len();
        bench.captures.extend(trials);
        let mut judged = conclude(&survey, &bench.captures);
        result.not_checked = self.gaps(&bench.captures, unswept);
        bench.captures.truncate(measured);
        // What went wrong on the way is worth telling, and how a skeleton looks is not.
        judged.retain(|one| !(is_withheld && is_about_looks(one.verdict.rule)));
        let known = judged.iter().map(key_of).collect();
        // If the second load fails, the findings stand.
        let _ = match approach {
            Approach::Loaded { url, arrival } => {
                fresh_load::drop_unconfirmed(&mut judged, &bench, arrival, url).await
            }
            Approach::Driven { width } => fresh_load::qualify(&mut judged, &bench, width).await,
        };
        let mut visited = Visited { links, renderings, ..result.into() };
        if visited.page.timed_in_parallel {
            visited.add_gaps(grading::doubt_timings(&mut judged));
        }
        if holds_tab {
            let traps = rules.rules().iter().filter(|rule| rule.needs.contains(&Need::Traps));
            visited.add_gaps(traps.map(|rule| NotChecked {
                rule: rule.name.into(),
                reason: HELD_TAB.into(),
                kind: GapKind::Truncated,
            }));
        }
        judged.iter_mut().for_each(|one| self.keep_id_apart(&mut one.finding));
        let places = self.places(&judged, &bench).await?;
        visited.page.identity.iter_mut().for_each(|identity| identity.places.extend(places.clone()));
        page.lap("judging");
        let deadline = started + self.deadline.mul_f64(DIAGNOSIS_SHARE);
        self.finish(&mut judged, &bench, &route, &mut album, &mut visited.page, deadline).await?;
        visited.findings = judged.into_iter().map(|judged| judged.finding).collect();
        album.add_dark(&bench, &visited.findings).await?;
        Box::pin(self.check_modals(&bench, &route, &mut album, &mut visited, deadline)).await?;
        visited.presences = self.presences(&bench, &visited.findings).await?;
        visited.presences.extend(times);

        page.lap("causes");

        let (visit, bench, approach, route) = (self, &bench, &approach, &*route);
        let explorer =
            Explorer { visit, bench, approach, route, album: &mut album, visited: &mut visited, deadline };
        match unseen {
            None => Box::pin(explorer.run(known)).await,
            Some(unseen) => self.mark_unseen(&mut visited.page, &unseen),
        }
        page.lap("exploring");
        visited.page.timings = Some(page.take_timings()).filter(|_| self.plan.tells_timings);
        visited.page.screenshots = album.shots;
        let redactor = Redactor::knowing(page.known_secrets());
        redactor.all(&mut visited.page);
        visited.findings.iter_mut().for_each(|finding| redactor.all(finding));
        Ok(visited)
    }

    /// Applies the config, and gives the findings their causes, fixes and pictures.
    pub(super) async fn finish(
        &self,
        judged: &mut Vec<Judged>,
        bench: &Bench<'_>,
        route: &str,
        album: &mut Album<'a>,
        result: &mut PageResult,
        deadline: Instant,
    ) -> Result<()> {
        let config = &self.plan.project.config;
        let mut ignored = tuning::apply(judged, bench.page, config, route).await?;
        ignored.retain(|one| !result.ignored.contains(one));
        result.ignored.extend(ignored);
        let is_critical = self.stop.is_some_and(|stop| stop.route.critical);
        judged.iter_mut().for_each(|one| grading::grade(&mut one.finding, config, is_critical));
        let (mut attended, deadline) =
            (self.attended(judged), deadline.min(Instant::now() + self.plan.cause_time));
        let sources = Sources::new(bench.page, self.tree, &bench.key.final_url);
        let mut diagnosis = Diagnosis { bench, sources, album, deadline };
        result.diagnosed.extend(diagnosis.run(&mut attended).await?);
        result.add_notes(diagnosis.sources.notes);
        album.add_unpictured(bench, attended.iter().map(|one| &one.finding).collect()).await
    }

    pub(super) async fn conceal(&self, page: &Page) -> Result<()> {
        let config = &self.plan.project.config;
        let own = self.stop.map_or(&[][..], |stop| &stop.route.mask);
        let masks = [&config.mask[..], own, &self.plan.options.mask].concat();
        // One that crosses into a frame or a shadow root is only compared as text.
        let ignored = config
            .ignore
            .iter()
            .filter_map(|ignore| ignore.selector.clone())
            .filter(|own| !own.contains(">>>"));
        page.check_selectors(&[masks.clone(), ignored.collect()].concat()).await?;
        page.conceal(&config.redact.selectors, &masks);
        Ok(())
    }

    /// Those that get a cause and a picture now. `evidence` gets them for the rest.
    fn attended<'b>(&self, judged: &'b mut [Judged]) -> Vec<&'b mut Judged> {
        let mut told = self.known.groups.lock().unwrap_or_else(PoisonError::into_inner);
        let is_repeat = |one: &Judged| {
            self.plan.is_large && told.contains_key(&one.finding.group) && one.verdict.hit.stack.is_empty()
        };
        let attended: Vec<_> =
            judged.iter_mut().filter(|one| self.plan.attends_to(&one.finding) && !is_repeat(one)).collect();
        for one in &attended {
            told.entry(one.finding.group.clone()).or_insert(self.number);
        }
        attended
    }

    pub(super) async fn gather(&self, page: &Page, needs: &[Need], capture: &mut Capture) -> Result<()> {
        if needs.is_empty() {
            return Ok(());
        }
        gather(page, &page.look().await?, needs, &self.plan.settings, capture).await
    }

    /// Ids leave the origin out, so two sites with one route and one fault would share one.
    pub(super) fn keep_id_apart(&self, finding: &mut Finding) {
        let mut taken = self.known.ids.lock().unwrap_or_else(PoisonError::into_inner);
        while taken.contains_key(&finding.id) {
            finding.id = stable_id("fnd", &[&finding.id]);
        }
        taken.insert(finding.id.clone(), self.number);
    }

    fn gaps(&self, captures: &[Capture], unswept: Option<String>) -> Vec<NotChecked> {
        let mut gaps = not_checked(&self.plan.rules, captures);
        for rule in self.plan.rules.rules().iter().filter(|rule| rule.scope() == Scope::Sweep) {
            if let Some(reason) = unswept.clone().filter(|_| gaps.iter().all(|gap| gap.rule != rule.name)) {
                gaps.push(NotChecked { rule: rule.name.into(), reason, kind: GapKind::Truncated });
            }
        }
        gaps
    }
}

/// A metric that was not measured is absent, never 0.
fn record_metrics(capture: &Capture, result: &mut PageResult) {
    let Some(vitals) = capture.vitals.value() else { return };
    result.metrics.insert("ttfb_ms".into(), vitals.ttfb_ms.round());
    let times = [("fcp_ms", vitals.fcp_ms), ("tti_ms", vitals.interactive_ms)];
    result.metrics.extend(times.into_iter().filter_map(|(name, time)| Some((name.into(), time?.round()))));
    result.metrics.insert("cls".into(), (vitals.cls() * 1000.0).round() / 1000.0);
    result.metrics.extend(vitals.largest_paint.as_ref().map(|paint| ("lcp_ms".into(), paint.at_ms.round())));
}
