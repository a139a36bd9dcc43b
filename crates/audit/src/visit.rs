//! One page: loaded once, measured at each viewport and across all widths, judged, then diagnosed.

mod captures;
mod collector;
mod conditions;
mod development;
mod explore;
mod fresh_load;
mod links;
pub mod loader;
mod memory;
mod modals;
pub mod open_page;
mod presence;
mod preview;
mod regression;
mod replicas;
pub mod result;
mod scrolling;
pub mod shared;
mod slow_checks;
mod styles;
mod surroundings;
mod switches;
mod unseen;
mod viewports;
mod walls;
mod widths;

use std::collections::HashSet;
use std::sync::PoisonError;
use std::time::{Duration, Instant};

use collector::Collector;
use conditions::Variations;
use loader::JobLoader;
use pageglass_engine::Result;
use pageglass_engine::engine::Engine;
use pageglass_model::finding::stable_id;
use pageglass_model::run::{GapKind, PageResult};
use pageglass_model::{Artifact, Capture, CaptureKey, Failure, Finding, Need, Scope};
use pageglass_page::Page;
use pageglass_page::loader::Loaded;
use pageglass_project::site::PageJob;
use pageglass_rules::{LiveFinding, gate};
use pageglass_session::progress::Reporter;
use pageglass_source::{Sources, Tree};
use pageglass_store::Store;
use pageglass_store::runs::Draft;
use result::VisitResult;
use shared::SharedState;
use slow_checks::SlowChecks;
use unseen::Unseen;
use url::Url;
use viewports::AtViewports;

use crate::sampler::Sampler;
use crate::visit::explore::{Explorer, Key, key_of};
use crate::{Plan, Purpose};

/// The shares of a page's deadline by which the sweep and the slow checks give way to what must follow.
const SWEEP_SHARE: f64 = 0.65;
const SLOW_CHECKS_SHARE: f64 = 0.68;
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
    pub job: Option<&'a PageJob>,
    pub shared: &'a SharedState,
    pub deadline: Duration,
    pub progress: &'a (dyn Fn(f64, &str) + Sync),
    pub reporter: &'a Reporter,
}

/// How the page came to be as it is.
pub enum Approach<'a> {
    Loaded {
        url: &'a Url,
        loader: &'a JobLoader<'a>,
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

/// What was gathered besides the captures at each width.
struct Gathered {
    /// Of the page as a whole: its load, what it declares, and the records of what happened.
    whole: Capture,
    /// Under other conditions, such as zoomed or dark.
    trials: Vec<Capture>,
    /// Why the sweep did not end.
    unswept: Option<String>,
    unseen: Option<Unseen>,
    /// The page's own modal still holds the Tab key.
    holds_tab: bool,
}

impl<'a> Visit<'a> {
    /// The config's, or the browser's stored one.
    fn has_login(&self) -> bool {
        self.job.is_some_and(|job| job.signs_in) || self.engine.options().pages.storage_state.is_some()
    }

    pub async fn check(&self, subject: Subject<'_>, started: Instant) -> Result<VisitResult, Failure> {
        let Subject { page, requested, route, state, loaded, approach } = subject;
        let key = CaptureKey {
            url: requested,
            final_url: loaded.final_url.clone(),
            state,
            viewport: self.plan.first_viewport(),
            theme: page.emulator().color_scheme().into(),
            engine: self.engine.name(),
        };
        let result = PageResult {
            final_url: Some(loaded.final_url),
            http_status: self.plan.settings.expected_status,
            notes: loaded.notes,
            state: Some(key.state.clone()),
            timed_in_parallel: self.plan.jobs > 1 && self.job.is_some(),
            baseline_key: self.job.map(|job| job.baseline_key.clone()),
            ..PageResult::checked(key.url.clone())
        };
        let whole = Capture { never_came: Artifact::Present(loaded.never_came), ..Capture::new(key.clone()) };
        let mut sampler = Sampler::new(page, self.plan, key);
        let mut collector = Collector::new(self, &route, result, started);
        page.lap("load");
        if let Purpose::ReadStyles { fixed } = &self.plan.purpose {
            collector.visited.styles = styles::digests(page, &sampler.key, fixed).await?;
            return collector.finish(page);
        }

        let gathered =
            Box::pin(self.gather_all(&mut sampler, whole, &approach, &mut collector, started)).await?;
        page.lap("records");

        (self.progress)(0.8, "finding causes");
        let times = self.times_below_limits(&sampler, &route, &gathered.whole);
        let unseen = gathered.unseen.clone();
        let (mut live, known) = self.judge(&sampler, gathered, &approach, &mut collector).await?;
        page.lap("judging");

        collector.record_surroundings(&live, &sampler, matches!(approach, Approach::Loaded { .. })).await?;
        collector.explain(&mut live, &sampler).await?;
        collector.keep(live);
        sampler.replicas.clear();
        collector.screenshots.add_dark(&sampler, &collector.visited.findings).await?;
        page.lap("causes");
        if unseen.is_none() {
            Box::pin(Variations::new(&sampler, &approach, &mut collector).run()).await?;
        }
        Box::pin(self.check_modals(&sampler, &mut collector)).await?;
        let mut presences = self.presences(&sampler, &collector.visited.findings).await?;
        presences.extend(collector.visited.presences.drain().chain(times));
        collector.visited.presences = presences;
        page.lap("causes");

        match unseen {
            None => {
                Box::pin(
                    Explorer { sampler: &sampler, approach: &approach, collector: &mut collector }.run(known),
                )
                .await
            }
            Some(unseen) => self.mark_unseen(&mut collector.visited.page, &unseen),
        }
        page.lap("exploring");
        collector.finish(page)
    }

    /// In the order in which each step disturbs the later ones least.
    async fn gather_all(
        &self,
        sampler: &mut Sampler<'_>,
        mut whole: Capture,
        approach: &Approach<'_>,
        collector: &mut Collector<'_>,
        started: Instant,
    ) -> Result<Gathered, Failure> {
        let (rules, page) = (&self.plan.rules, sampler.page);
        let replicas =
            if let Approach::Loaded { .. } = approach { self.count_replicas(page).await? } else { 0 };
        self.conceal(page).await?;
        self.gather_load(page, approach, &mut whole).await?;
        let sweep_by = started + self.deadline.mul_f64(SWEEP_SHARE);
        let (AtViewports { secrets, unseen, .. }, unswept) =
            Box::pin(self.check_as_loaded(sampler, &mut whole, approach, collector, replicas, sweep_by))
                .await?;

        let slow_checks =
            SlowChecks { visit: self, start_by: started + self.deadline.mul_f64(SLOW_CHECKS_SHARE) };
        let trials = slow_checks.try_conditions(sampler).await?;
        let holds_tab = !rules.needs(&[Scope::Interaction, Scope::Exploration]).is_empty()
            && page.modals().disarm_focus_trap().await?;
        slow_checks.interact(sampler).await?;
        // Before any experiment, whose effects are not the page's.
        Box::pin(slow_checks.gather_records(sampler, approach, &mut whole)).await?;
        let result = &mut collector.visited.page;
        result.add_notes(slow_checks.left_alone(page).await?);
        // The page may have been given more tokens since its first look.
        let redactor = self.store.redactor().knowing([secrets, page.secrets().known()].concat());
        whole.traffic =
            self.compare_traffic(&sampler.key, whole.requests.items(), &redactor, &mut collector.visited)?;
        let result = &mut collector.visited.page;
        if self.plan.project.config.capturing.counts_styles {
            result.style_counts = Some(page.inspector().style_counts().await?);
        }
        record_metrics(&whole, result);
        if matches!(self.plan.purpose, Purpose::Audit) {
            let mut sources = Sources::new(page, self.tree, &sampler.key.final_url);
            result.sources = sources.files_behind(whole.requests.items(), self.plan.reads_maps).await?;
        }
        page.modals().allow_new();
        Ok(Gathered { whole, trials, unswept, unseen, holds_tab })
    }

    async fn gather_load(&self, page: &Page, approach: &Approach<'_>, whole: &mut Capture) -> Result<()> {
        let needs = self.plan.rules.needs(&[Scope::Load]);
        if let Approach::Loaded { .. } = approach {
            self.gather(page, &needs, whole).await?;
            return page.write_guard().stop_writes().await;
        }
        page.loader().await_content(false).await?;
        page.frames().enter_declared_roots().await?;
        page.write_guard().seal().await?;
        if page.modals().awaits_consent().await? {
            page.modals().hide().await?;
        }
        needs.into_iter().for_each(|need| whole.decline(need, NO_LOAD.into()));
        Ok(())
    }

    /// The page's findings, and the keys of all that it showed, which no hidden state is blamed for.
    async fn judge(
        &self,
        sampler: &Sampler<'_>,
        Gathered { whole, trials, unswept, unseen, holds_tab }: Gathered,
        approach: &Approach<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<(Vec<LiveFinding>, HashSet<Key>)> {
        let rest: Vec<Capture> = [whole].into_iter().chain(trials).collect();
        let (mut live, visited) = (collector.findings(sampler, &rest), &mut collector.visited);
        visited.page.not_checked = sampler.gaps(&rest, unswept);
        self.place_fault(&mut live, &rest[0]);
        // What went wrong on the way is worth telling, and how a skeleton looks is not.
        live.retain(|one| !(matches!(unseen, Some(Unseen::Withheld(_))) && one.hit.rule.is_about_looks()));
        let known = live.iter().map(key_of).collect();
        // If the second load fails, the findings stand.
        let _ = match approach {
            Approach::Loaded { url, loader } => {
                fresh_load::drop_unconfirmed(&mut live, sampler, loader, url).await
            }
            Approach::Driven { width } => fresh_load::qualify(&mut live, sampler, *width).await,
        };
        Box::pin(scrolling::confirm(&mut live, sampler, approach)).await?;
        if visited.page.timed_in_parallel {
            visited.add_gaps(gate::doubt_timings(&mut live));
        }
        if holds_tab {
            visited.add_gaps(
                self.plan.rules.those(|rule| rule.reads(Need::Traps)).gaps(HELD_TAB, GapKind::Truncated),
            );
        }
        live.iter_mut().for_each(|one| self.keep_id_apart(&mut one.finding));
        let places = self.places(&live, sampler).await?;
        visited.page.identity.iter_mut().for_each(|identity| identity.places.extend(places.clone()));
        Ok((live, known))
    }

    async fn conceal(&self, page: &Page) -> Result<()> {
        let config = &self.plan.project.config;
        let own = self.job.map_or(&[][..], |job| &job.route.mask);
        let masks = [&config.mask[..], own, &self.plan.options.mask].concat();
        // One that crosses into a frame or a shadow root is only compared as text.
        let ignored = config
            .ignore
            .iter()
            .filter_map(|ignore| ignore.selector.clone())
            .filter(|own| !own.contains(">>>"));
        page.secrets().check_selectors(&[masks.clone(), ignored.collect()].concat()).await?;
        page.secrets().mask(&config.redact.selectors, &masks);
        Ok(())
    }

    async fn gather(&self, page: &Page, needs: &[Need], capture: &mut Capture) -> Result<()> {
        if needs.is_empty() {
            return Ok(());
        }
        page.gatherer().gather(needs, &self.plan.settings, capture).await
    }

    /// Ids leave the origin out, so two sites with one route and one fault would share one.
    fn keep_id_apart(&self, finding: &mut Finding) {
        let mut taken = self.shared.ids.lock().unwrap_or_else(PoisonError::into_inner);
        while taken.contains_key(&finding.id) {
            finding.id = stable_id("fnd", &[&finding.id]);
        }
        taken.insert(finding.id.clone(), self.number);
    }
}

pub fn too_slow(name: &str, deadline: Duration) -> Failure {
    Failure::new(
        format!("{name} took over {} s", deadline.as_secs()),
        "Raise --timeout, or check less with --only or --width.",
    )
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
