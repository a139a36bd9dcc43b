//! Screens that are too low for much that is fixed or opens.

use std::collections::HashSet;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::{Finding, Need, Scope, Viewport};
use pageglass_rules::Rule;

use super::path::StatePath;
use super::{Exploration, Key, is_safe, key_of};
use crate::Plan;
use crate::sampler::Sampler;
use crate::visit::collector::Collector;

/// The key of `data` that names one.
const DATA_KEY: &str = "viewport";

#[derive(Clone, Copy)]
pub struct LowScreen {
    viewport: Viewport,
    name: &'static str,
}

/// The second is for what only wide layouts have, such as a sidebar.
const SCREENS: [LowScreen; 2] = [
    LowScreen { viewport: Viewport { width: 667, height: 375 }, name: "a phone held sideways" },
    LowScreen { viewport: Viewport { width: 1280, height: 720 }, name: "a small laptop" },
];

/// Each with its plan. There are none without a sweep.
pub fn plans_from(usual: &Plan) -> Vec<(LowScreen, Plan)> {
    let rules = usual.rules.those(Rule::runs_on_low_screens);
    let is_due = |screen: &LowScreen| {
        usual.options.sweep && !usual.viewports.contains(&screen.viewport) && !rules.rules().is_empty()
    };
    let plan = |LowScreen { viewport, .. }| Plan {
        rules: rules.clone(),
        viewports: vec![viewport],
        ..usual.for_state(&[viewport.width])
    };
    SCREENS.into_iter().filter(is_due).map(|screen| (screen, plan(screen))).collect()
}

pub fn is_marked(finding: &Finding) -> bool {
    SCREENS.iter().any(|screen| screen.has(finding))
}

impl LowScreen {
    fn size(&self) -> String {
        format!("{}x{}", self.viewport.width, self.viewport.height)
    }

    fn has(&self, finding: &Finding) -> bool {
        finding.data.get(DATA_KEY).is_some_and(|size| *size == self.size())
    }

    pub fn mark(&self, finding: &mut Finding) {
        finding.message = format!("{}, on {} ({})", finding.message, self.name, self.size());
        finding.data.insert(DATA_KEY.into(), self.size().into());
    }

    /// The page that `usual` has, on this screen.
    pub async fn sample<'a>(&self, usual: &Sampler<'a>, plan: &'a Plan) -> Result<Sampler<'a>> {
        let mut sampler = Sampler::new(usual.page, plan, usual.key.clone());
        sampler.boundaries = usual.boundaries.clone();
        sampler.page.emulator().resize_unpainted(self.viewport).await?;
        let capture = sampler.measure(self.viewport.width, &plan.rules.needs(&[Scope::Sweep])).await?;
        sampler.captures.push(capture);
        Ok(sampler)
    }
}

/// What is fixed or sticky in the page as it loaded. What that finds is `known` afterwards.
pub async fn check_fixed(
    usual: &Sampler<'_>,
    collector: &mut Collector<'_>,
    known: &mut HashSet<Key>,
) -> Result<()> {
    let (page, before, plans) = (usual.page, usual.page.viewport(), plans_from(usual.plan));
    for (screen, plan) in &plans {
        let sampler = screen.sample(usual, plan).await?;
        collector.visited.add_gaps(sampler.gaps(&[], None));
        let mut live = Vec::new();
        for mut one in sampler.findings(collector.route, &[]) {
            // A control that scrolls may be lost under bars that leave it no room.
            let concerned = one.hit.elements().take(if one.hit.rule.reads(Need::Covers) { 2 } else { 1 });
            let handles: Vec<_> = concerned.map(|element| element.handle).collect();
            if !known.contains(&key_of(&one)) && page.explorer().are_floating(&handles).await?.contains(&true)
            {
                known.insert(key_of(&one));
                screen.mark(&mut one.finding);
                collector.visit.keep_id_apart(&mut one.finding);
                live.push(one);
            }
        }
        if !live.is_empty() {
            collector.explain(&mut live, &sampler).await?;
            collector.keep(live);
        }
    }
    if plans.is_empty() { Ok(()) } else { page.emulator().resize_unpainted(before).await }
}

impl Exploration<'_, '_> {
    /// Opens what floats again, on the lowest screen that has it, and for the first time what only such a screen has.
    pub(super) async fn open_on_low_screens(&mut self) -> Result<()> {
        let (usual, mut done, mut kinds) = (self.given.collector.visit.plan, HashSet::new(), HashSet::new());
        let afloat = self.opened.iter().filter(|one| one.is_afloat && usual.options.explore);
        let afloat: Vec<StatePath> = afloat.map(|one| one.path.clone()).collect();
        for (screen, plan) in plans_from(usual) {
            let stored = self.revisits().filter(|old| screen.has(old)).filter_map(StatePath::of);
            let mut paths: Vec<StatePath> = stored.collect();
            for path in &paths {
                done.remove(&path.selector);
            }
            paths.extend(afloat.clone());
            if usual.options.explore {
                self.ready_at(screen.viewport).await?;
                let page = self.fresh.as_deref().unwrap_or(self.given.sampler.page);
                let mut openers = page.explorer().openers().await?;
                openers.retain(|opener| is_safe(opener) && !self.names.knows(opener));
                paths.extend(self.names.paths_to(openers, &[]));
            }
            self.low_screen = Some(screen);
            let (needs, mut tried) = (plan.rules.needs(&[Scope::Sweep]), HashSet::new());
            for mut path in paths {
                if done.contains(&path.selector) || !tried.insert(path.lines()) {
                    continue;
                }
                if Instant::now() >= self.given.collector.deadline {
                    self.has_missed_a_kind |= !kinds.contains(&path.kind());
                    self.unopened.insert(path.state);
                } else if self.inspect(&mut path, screen.viewport, &needs).await? {
                    kinds.insert(path.kind());
                    done.insert(path.selector);
                }
            }
        }
        Ok(())
    }
}
