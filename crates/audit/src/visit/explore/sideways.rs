//! A phone held sideways, whose screen is too low for much that is fixed or opens.

use std::collections::HashSet;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::{Finding, Need, Scope, Viewport};
use pageglass_rules::{LiveFinding, Rule};

use super::path::StatePath;
use super::{Exploration, Key, is_safe, key_of};
use crate::Plan;
use crate::sampler::Sampler;
use crate::visit::collector::Collector;

pub const VIEWPORT: Viewport = Viewport { width: 667, height: 375 };
/// The key of `data` that names it.
const DATA_KEY: &str = "viewport";

/// None without a sweep, or where it is one of the viewports anyway.
pub fn plan_from(usual: &Plan) -> Option<Plan> {
    let rules = usual.rules.those(Rule::runs_sideways);
    (usual.options.sweep && !usual.viewports.contains(&VIEWPORT) && !rules.rules().is_empty()).then(|| Plan {
        rules,
        viewports: vec![VIEWPORT],
        ..usual.for_state(&[VIEWPORT.width])
    })
}

/// The page that `upright` has, turned.
pub async fn sample<'a>(upright: &Sampler<'a>, plan: &'a Plan) -> Result<Sampler<'a>> {
    let mut sampler = Sampler::new(upright.page, plan, upright.key.clone());
    sampler.boundaries = upright.boundaries.clone();
    sampler.page.emulator().resize(VIEWPORT).await?;
    sampler.captures.push(sampler.measure(VIEWPORT.width, &plan.rules.needs(&[Scope::Sweep])).await?);
    Ok(sampler)
}

pub fn mark(finding: &mut Finding) {
    let size = format!("{}x{}", VIEWPORT.width, VIEWPORT.height);
    finding.message = format!("{}, on a phone held sideways ({size})", finding.message);
    finding.data.insert(DATA_KEY.into(), size.into());
}

pub fn is_marked(finding: &Finding) -> bool {
    finding.data.contains_key(DATA_KEY) && finding.measured_at == Some(VIEWPORT.width)
}

/// What is fixed or sticky in the page as it loaded. All that the page shows so is `known` afterwards.
pub async fn check_fixed(
    upright: &Sampler<'_>,
    collector: &mut Collector<'_>,
    known: &mut HashSet<Key>,
) -> Result<()> {
    let Some(plan) = plan_from(upright.plan) else { return Ok(()) };
    let (page, before) = (upright.page, upright.page.viewport());
    let sampler = sample(upright, &plan).await?;
    collector.visited.add_gaps(sampler.gaps(&[], None));
    let mut live = Vec::new();
    for mut one in sampler.findings(collector.route, &[]) {
        let LiveFinding { hit, .. } = &one;
        // A control that scrolls may be lost under bars that leave it no room.
        let concerned = hit.elements().take(if hit.rule.reads(Need::Covers) { 2 } else { 1 });
        let handles: Vec<_> = concerned.map(|element| element.handle).collect();
        if !known.contains(&key_of(&one)) && page.explorer().are_floating(&handles).await?.contains(&true) {
            known.insert(key_of(&one));
            mark(&mut one.finding);
            collector.visit.keep_id_apart(&mut one.finding);
            live.push(one);
        }
    }
    collector.explain(&mut live, &sampler).await?;
    collector.keep(live);
    page.emulator().resize(before).await
}

impl Exploration<'_, '_> {
    /// Opens again what floats, and for the first time what has a control only here.
    pub(super) async fn open_sideways(&mut self) -> Result<()> {
        let usual = self.given.collector.visit.plan;
        let Some(plan) = plan_from(usual) else { return Ok(()) };
        let stored = self.revisits().filter(|old| is_marked(old)).filter_map(StatePath::of);
        let afloat = self.opened.iter().filter(|one| one.is_afloat && usual.options.explore);
        let mut paths: Vec<StatePath> = stored.chain(afloat.map(|one| one.path.clone())).collect();
        self.ready_at(VIEWPORT).await?;
        if usual.options.explore {
            let (fresh, first) = (self.fresh.clone(), self.given.sampler.page);
            let mut openers = fresh.as_deref().unwrap_or(first).explorer().openers().await?;
            openers.retain(|opener| is_safe(opener) && !self.names.knows(opener));
            paths.extend(self.names.paths_to(openers, &[]));
        }
        self.is_sideways = true;
        let (needs, mut done, mut kinds) =
            (plan.rules.needs(&[Scope::Sweep]), HashSet::new(), HashSet::new());
        for mut path in paths {
            if done.contains(&path.selector) {
                continue;
            }
            if Instant::now() >= self.given.collector.deadline {
                self.has_missed_a_kind |= !kinds.contains(&path.kind());
                self.unopened.insert(path.state);
            } else if self.inspect(&mut path, VIEWPORT, &needs).await? {
                kinds.insert(path.kind());
                done.insert(path.selector);
            }
        }
        Ok(())
    }
}
