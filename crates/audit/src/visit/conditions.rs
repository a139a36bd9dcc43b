//! Looks at the page again under each condition, and keeps what it shows only there.

mod plain_check;

use std::collections::HashSet;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::run::{GapKind, NotChecked};
use pageglass_model::{Capability, CaptureKey, Condition, Finding, Lack, Need, Scope, Severity};
use pageglass_page::Page;
use pageglass_page::emulator::Way;
use pageglass_rules::{Selection, conditions, rule_of};

use super::collector::Collector;
use super::slow_checks::SlowChecks;
use super::{Approach, SWEEP_SHARE, Visit, scrolling};
use crate::sampler::Sampler;
use crate::{Plan, sweep};

const ONLY_AT_LOAD: &str = "a script asks for the colour scheme only as the page loads: audit its address";
const NO_TIME: &str = "the page's time ran out before it: raise --timeout";

type Ids = HashSet<String>;
type Key = (&'static str, String);

/// Why a condition was not checked, or not all of it.
type Gap = (GapKind, String);

pub struct Variations<'a, 'b> {
    /// The page as it was audited.
    plain: &'a Sampler<'a>,
    approach: &'a Approach<'a>,
    collector: &'a mut Collector<'b>,
}

/// One condition, with the rules that it bears on.
struct Variation {
    condition: Condition,
    is_asked: bool,
    plan: Plan,
    /// What those rules say without it, and under it so far.
    known: HashSet<Key>,
    gaps: Vec<Gap>,
}

impl<'a, 'b> Variations<'a, 'b> {
    pub fn new(plain: &'a Sampler<'a>, approach: &'a Approach<'a>, collector: &'a mut Collector<'b>) -> Self {
        Self { plain, approach, collector }
    }

    pub async fn run(mut self) -> Result<()> {
        let (plan, visit) = (self.plain.plan, self.collector.visit);
        for &condition in Condition::ALL {
            let is_asked = plan.options.vary.contains(&condition);
            let rules = conditions::rules_under(condition, &plan.rules, is_asked);
            if rules.rules().is_empty() {
                continue;
            }
            (visit.progress)(0.85, &format!("checking{}", condition.in_words()));
            if is_asked {
                self.collector.allow_more(visit.deadline);
            }
            let plan = Plan { rules, ..plan.clone() };
            let mut variation =
                Variation { condition, is_asked, plan, known: HashSet::new(), gaps: Vec::new() };
            match Box::pin(self.check(&mut variation)).await {
                Err(error) if error.ends_page() => return Err(error),
                Err(error) => variation.gaps.push((GapKind::Failed, error.to_string())),
                Ok(()) => {}
            }
            self.collector.screenshots.condition = None;
            self.record(variation);
            self.plain.page.lap(condition.name());
        }
        Ok(())
    }

    /// A gap is the condition's. The rules themselves have run on the page as it is.
    fn record(&mut self, Variation { condition, is_asked, gaps, .. }: Variation) {
        let visited = &mut self.collector.visited;
        let own =
            self.plain.plan.rules.those(|rule| condition == Condition::Dark && rule.reads(Need::DarkText));
        // What switching the open page could not do has been done in another way, or is told anew.
        visited.page.not_checked.retain(|gap| !(own.has(&gap.rule) && gap.kind == GapKind::Unsupported));
        match gaps.into_iter().max() {
            Some((kind, reason)) => {
                visited.add_gaps(own.gaps(&reason, kind));
                visited.add_gaps(is_asked.then(|| NotChecked { rule: condition.as_check(), reason, kind }));
            }
            None => visited.page.varied.extend(is_asked.then_some(condition)),
        }
    }

    async fn check(&mut self, variation: &mut Variation) -> Result<()> {
        let (page, condition) = (self.plain.page, variation.condition);
        match condition {
            Condition::Dark => self.check_dark(variation).await,
            Condition::ForcedColors => match page.require(Capability::ForcedColors) {
                Ok(()) => self.check_in_place(variation, Way::Emulated).await.map(drop),
                Err(lack) => {
                    variation.lacks(lack);
                    Ok(())
                }
            },
            _ => {
                if !self.check_in_place(variation, Way::Scripted).await? {
                    self.collector
                        .visited
                        .page
                        .add_notes([format!("{condition} changes nothing on this page")]);
                }
                Ok(())
            }
        }
    }

    /// A page may have a media query and a class, each with colours of its own.
    async fn check_dark(&mut self, variation: &mut Variation) -> Result<()> {
        let (page, is_asked) = (self.plain.page, variation.is_asked);
        if self.plain.key.theme == "dark" {
            return Ok(());
        }
        let mode = page.emulator().dark_mode(is_asked).await?;
        let (mut has_mark, mut has_looked) = (mode.has_mark && !mode.looks_dark, false);
        match (page.require(Capability::ColorScheme), self.approach) {
            _ if !mode.sheets_ask && !mode.script_asks => {}
            // What such a script does is set the mark.
            (Err(_), _) if !mode.sheets_ask && has_mark => {}
            (Err(lack), _) => variation.lacks(lack),
            (Ok(()), Approach::Loaded { .. }) if mode.script_asks => {
                has_looked = true;
                has_mark &= self.check_loaded_dark(variation).await?;
            }
            (Ok(()), _) => {
                let dark = page.emulator().in_dark_mode(page.emulator().dark_mode(is_asked)).await?;
                has_mark &= dark.has_mark;
                if mode.sheets_ask || dark.looks_dark {
                    has_looked = self.check_in_place(variation, Way::Emulated).await?;
                } else if !has_mark {
                    variation.gaps.push((GapKind::Unsupported, ONLY_AT_LOAD.into()));
                }
            }
        }
        has_looked |= has_mark && self.check_in_place(variation, Way::Scripted).await?;
        if is_asked && !has_looked && variation.gaps.is_empty() {
            self.collector.visited.page.add_notes(["dark changes nothing on this page".to_owned()]);
        }
        Ok(())
    }

    /// Returns whether the page has a mark that its script did not set.
    async fn check_loaded_dark(&mut self, variation: &mut Variation) -> Result<bool> {
        let Approach::Loaded { url, loader } = self.approach else { return Ok(true) };
        let earlier = self.learn_plain(variation).await?;
        let looked = async {
            let width = variation.plan.first_viewport().width;
            let page = loader.load_dark(url, width).await.map_err(|error| error.failure)?;
            self.collector.visit.conceal(&page).await?;
            page.loader().reveal().await?;
            let scan = page.frames().scan().await?;
            page.secrets().add(self.plain.page.secrets().known());
            page.secrets().collect(&scan, self.collector.visit.store.redactor()).await?;
            // Only this page's secrets are masked in the result.
            self.plain.page.secrets().add(page.secrets().known());
            page.resources().media_boundaries(&scan).await?;
            let has_mark = page.emulator().dark_mode(variation.is_asked).await?.has_mark;
            self.look(&page, variation).await.map(|()| has_mark)
        };
        // Whatever became of the second page, the first is still there.
        let looked: Result<bool> = Box::pin(looked).await;
        let has_mark = looked.unwrap_or_else(|error| {
            variation.gaps.push((GapKind::Failed, format!("the load in dark mode failed: {error}")));
            true
        });
        self.check_fixes(&earlier, variation.condition, true).await.map(|()| has_mark)
    }

    /// False if the condition changes nothing.
    async fn check_in_place(&mut self, variation: &mut Variation, way: Way) -> Result<bool> {
        let (page, condition, earlier) =
            (self.plain.page, variation.condition, self.learn_plain(variation).await?);
        let looked = page.emulator().under(condition, way, Box::pin(self.look(page, variation))).await?;
        // The search for a colour knows the themes that the open page can be switched to.
        self.check_fixes(&earlier, condition, condition != Condition::Dark).await.map(|()| looked.is_some())
    }

    /// Notes what holds without the condition. Returns the ids of the findings so far.
    async fn learn_plain(&self, Variation { plan, known, .. }: &mut Variation) -> Result<Ids> {
        let unrun = plan.rules.those(|rule| !self.plain.plan.rules.has(rule.name));
        let mut hits: Vec<_> =
            self.plain.captures.iter().flat_map(|capture| self.plain.hits(&plan.rules, capture)).collect();
        let is_run = |need: &Need| self.plain.plan.rules.reads(*need);
        let needs: Vec<Need> = needs_of(&unrun).into_iter().filter(|need| !is_run(need)).collect();
        for viewport in plan.viewports.iter().filter(|_| !needs.is_empty()) {
            hits.extend(self.plain.hits(&unrun, &self.plain.measure(viewport.width, &needs).await?));
        }
        let grave = hits.into_iter().filter(|hit| hit.gravity() > Severity::Info);
        known.extend(grave.map(|hit| (hit.rule.name, hit.subject)));
        Ok(self.collector.visited.findings.iter().map(|finding| finding.id.clone()).collect())
    }

    /// At a page that is under the condition.
    async fn look(&mut self, page: &Page, variation: &mut Variation) -> Result<()> {
        let (Variation { condition, plan, known, gaps, .. }, collector) = (variation, &mut *self.collector);
        let (visit, condition, now) = (collector.visit, *condition, Instant::now());
        if now >= collector.deadline {
            gaps.push((GapKind::Truncated, NO_TIME.into()));
            return Ok(());
        }
        let sweep_by = now + (collector.deadline - now).mul_f64(SWEEP_SHARE);
        let key = CaptureKey { theme: page.emulator().color_scheme().into(), ..self.plain.key.clone() };
        let mut sampler =
            Sampler { boundaries: self.plain.boundaries.clone(), ..Sampler::new(page, plan, key) };
        for viewport in &plan.viewports {
            let capture = sampler.measure(viewport.width, &needs_of(&plan.rules)).await?;
            sampler.captures.push(capture);
        }
        let unswept = match plan.options.sweep {
            true => sweep::sweep(&mut sampler, sweep_by, &|_, _| {}).await?,
            false => sweep::add_references(&mut sampler).await.map(|()| None)?,
        };
        let start_by = collector.deadline;
        SlowChecks { visit: &Visit { plan, ..*visit }, start_by }.interact(&mut sampler).await?;
        gaps.extend(sampler.gaps(&[], unswept).into_iter().map(|gap| (gap.kind, gap.reason)));

        let mut live = collector.findings(&sampler, &[]);
        // No load is under the condition, so what would take one to confirm stays in doubt.
        let unloadable = Approach::Driven { width: plan.first_viewport().width };
        Box::pin(scrolling::confirm(&mut live, &sampler, &unloadable)).await?;
        for one in &mut live {
            conditions::mark(one, condition, &visit.plan.rules, &sampler.key, collector.route);
        }
        // A load knows better than the switch of the open page, which a script may have missed.
        if !std::ptr::eq(page, self.plain.page) && gaps.is_empty() {
            let is_switched = |old: &Finding| rule_of(old).is_some_and(|rule| rule.reads(Need::DarkText));
            let is_confirmed = |old: &Finding| {
                live.iter().any(|one| one.finding.id == old.id || one.finding.selector == old.selector)
            };
            collector.visited.findings.retain(|old| !is_switched(old) || is_confirmed(old));
        }
        live.retain(|one| {
            known.insert((one.hit.rule.name, one.hit.subject.clone()))
                && conditions::is_news(one, &collector.visited.findings, condition)
        });
        live.retain(|one| collector.visited.page.ignored.iter().all(|ignored| ignored.id != one.finding.id));
        live.iter_mut().for_each(|one| visit.keep_id_apart(&mut one.finding));
        let places = visit.places(&live, &sampler).await?;
        collector
            .visited
            .page
            .identity
            .iter_mut()
            .for_each(|identity| identity.places.extend(places.clone()));
        collector.screenshots.condition = Some(condition.name().into());
        collector.record_surroundings(&live, &sampler, false).await?;
        collector.explain(&mut live, &sampler).await?;
        collector.keep(live);
        let presences = visit.presences_under(Some(condition), &sampler, &collector.visited.findings).await?;
        collector.visited.presences.extend(presences);
        Ok(())
    }

    /// Of the findings that came after the `earlier` ones.
    async fn check_fixes(&mut self, earlier: &Ids, condition: Condition, with_colors: bool) -> Result<()> {
        let (findings, until) = (&mut self.collector.visited.findings, self.collector.screenshots.strips_by);
        let first = findings.iter().take_while(|finding| earlier.contains(&finding.id)).count();
        let withdrawn =
            plain_check::withdraw_harmful(self.plain, &mut findings[first..], condition, with_colors, until)
                .await?;
        let shots = &mut self.collector.screenshots.shots;
        shots.retain(|shot| shot.after_fix.as_ref().is_none_or(|fix| !withdrawn.contains(&fix.finding)));
        Ok(())
    }
}

impl Variation {
    fn lacks(&mut self, lack: Lack) {
        self.gaps.push((GapKind::Unsupported, lack.to_string()));
    }
}

fn needs_of(rules: &Selection) -> Vec<Need> {
    rules.needs(&[Scope::Sweep, Scope::Viewport])
}
