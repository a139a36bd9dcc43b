//! Takes an opened state through the widths between the viewports.
//!
//! Resizing only scouts. A fault that it finds is looked at in a fresh load at that width, opened there.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::text::listed;
use pageglass_model::{Scope, Viewport, Widths};
use pageglass_page::explorer::Standing;
use pageglass_rules::Rule;

use super::path::StatePath;
use super::{Exploration, Key, MAX_TOLD, Opened, key_of, low_screens};
use crate::sweep::{NARROWEST, WIDEST};

const GRID: [u32; 9] = [NARROWEST, 420, 500, 580, 660, 780, 920, 1120, WIDEST];
/// Each starts a stretch of widths with rules of its own, which is tightest there.
const MAX_BOUNDARIES: usize = 6;
const NEAR_PX: u32 = 48;
const MAX_SWEPT: usize = 10;
const MAX_SWEPT_LOOKALIKES: usize = 3;
const MAX_SAMPLES: usize = 48;
/// A state that neither outlasts a resize nor closes costs a load at each width.
const MAX_LOADS: usize = 3;

/// The faults at each width, with how far they reach. A width at which the state cannot be had has none.
type Samples = BTreeMap<u32, HashMap<Key, f64>>;

impl Exploration<'_, '_> {
    pub(super) async fn sweep_states(&mut self, until: Instant) -> Result<()> {
        let plan = self.given.collector.visit.plan;
        let needs = plan.rules.those(Rule::runs_in_states).needs(&[Scope::Sweep]);
        if !plan.options.sweep || needs.is_empty() {
            return Ok(());
        }
        let is_between = |width: &u32| {
            plan.covers(*width) && plan.viewports.iter().all(|viewport| viewport.width != *width)
        };
        for old in self.revisits().filter(|old| !low_screens::is_marked(old)).cloned().collect::<Vec<_>>() {
            if let Some((mut path, width)) = StatePath::of(&old).zip(old.measured_at.filter(is_between)) {
                self.names.keep(&path);
                self.inspect(&mut path, plan.viewport_at(width), &needs).await?;
            }
        }
        let (mut seen, mut turns) = (HashSet::new(), HashMap::<Option<String>, usize>::new());
        let mut states: Vec<(bool, usize, Opened)> = Vec::new();
        for state in self.opened.iter().filter(|one| seen.insert(&one.path.selector)) {
            let turn = *turns.entry(state.path.kind()).and_modify(|turn| *turn += 1).or_default();
            states.push((self.has_fault_in(&state.path.state), turn, state.clone()));
        }
        // Those with a fault first, then one of each kind, and what floats before what does not.
        states.sort_by_key(|(has_fault, turn, state)| (!has_fault, *turn, !state.is_afloat));
        let mut unswept = Vec::new();
        for (place, (has_fault, turn, state)) in states.into_iter().enumerate() {
            let is_due = has_fault || (place < MAX_SWEPT && turn < MAX_SWEPT_LOOKALIKES);
            let (samples, is_whole) =
                if is_due { self.scout(&state, until).await? } else { (Samples::new(), false) };
            for width in self.widths_of_news(&samples) {
                self.needs_load = true;
                self.inspect(&mut state.path.clone(), plan.viewport_at(width), &needs).await?;
            }
            for (key, widths) in ranges_in(&samples) {
                self.in_states.widen(&key, &widths);
            }
            unswept.extend((!is_whole).then_some(state.path.state));
        }
        if !unswept.is_empty() {
            let (count, named) = (unswept.len(), listed(&unswept[..unswept.len().min(MAX_TOLD)]));
            let note = format!("{count} of the opened states were not swept across widths: {named}");
            self.given.collector.visited.page.add_notes([note]);
        }
        Ok(())
    }

    fn has_fault_in(&self, state: &str) -> bool {
        let is_swept = |rule: &Rule| rule.scope() == Scope::Sweep;
        let mut findings = self.in_states.findings.iter().chain(self.revisits());
        findings.any(|one| one.state == state && pageglass_rules::rule_of(one).is_some_and(is_swept))
    }

    /// Where the faults that no viewport showed are worst.
    fn widths_of_news(&self, samples: &Samples) -> BTreeSet<u32> {
        let mut worst = HashMap::<&Key, (f64, u32)>::new();
        for (&width, faults) in samples {
            for (key, &excess) in faults.iter().filter(|(key, _)| self.in_states.first(key).is_none()) {
                let known = worst.entry(key).or_insert((excess, width));
                if excess > known.0 {
                    *known = (excess, width);
                }
            }
        }
        worst.into_values().map(|(_, width)| width).collect()
    }

    /// With whether there was time for all of it.
    async fn scout(&mut self, state: &Opened, until: Instant) -> Result<(Samples, bool)> {
        let Opened { path, viewport: home, .. } = state;
        let (plan, boundaries) = (self.given.collector.visit.plan, &self.given.sampler.boundaries);
        let stored = self.revisits().filter(|old| old.state == path.state && !low_screens::is_marked(old));
        let lows: BTreeSet<u32> = stored.flat_map(|old| old.widths.ranges()).map(|&[low, _]| low).collect();
        let found = self.in_states.findings.iter().filter(|one| one.state == path.state);
        let held = found.flat_map(|one| one.widths.ranges()).map(|&[low, _]| low);
        let mut planned: Vec<u32> =
            Vec::from_iter(&planned_widths(boundaries) | &held.chain(lows.clone()).collect());
        if let Some(range) = plan.device {
            planned = BTreeSet::from_iter(planned.into_iter().map(|width| width.clamp(range.from, range.to)))
                .into_iter()
                .collect();
        }
        // It is opened where it is known to open, and goes outwards from there.
        planned.sort_by_key(|&width| std::cmp::Reverse((width > home.width, width.abs_diff(home.width))));
        let (mut samples, loads) = (Samples::new(), self.loads);
        let mut is_open = Instant::now() < until && self.reach(path, *home, false).await?.0;
        let is_whole = loop {
            let Some(width) = planned.pop().or_else(|| next_split(&samples, boundaries)) else { break true };
            if Instant::now() >= until || samples.len() >= MAX_SAMPLES || self.loads - loads > MAX_LOADS {
                break false;
            }
            let is_there;
            (is_open, is_there) = self.reach(path, plan.viewport_at(width), is_open).await?;
            let faults = if is_there { self.faults_now(path).await? } else { Vec::new() };
            samples.insert(width, faults.iter().map(|one| (key_of(one), one.hit.excess())).collect());
            if is_there && lows.contains(&width) {
                self.note_explored(path, width);
            }
        };
        if is_open {
            let (fresh, first) = (self.fresh.clone(), self.given.sampler.page);
            let page = fresh.as_deref().unwrap_or(first);
            page.emulator().resize(*home).await?;
            self.leave(page, path).await?;
        }
        Ok((samples, is_whole))
    }

    /// Returns whether the state is open now, and whether a visitor can have it so at this viewport.
    async fn reach(&mut self, path: &StatePath, viewport: Viewport, is_open: bool) -> Result<(bool, bool)> {
        let first = self.given.sampler.page;
        if is_open {
            let fresh = self.fresh.clone();
            let page = fresh.as_deref().unwrap_or(first);
            page.emulator().resize_unpainted(viewport).await?;
            match page.explorer().standing().await? {
                Standing::Open => return Ok((true, true)),
                Standing::NotOffered => return Ok((true, false)),
                Standing::Lost => self.leave(page, path).await?,
            }
        }
        self.ready_at(viewport).await?;
        let fresh = self.fresh.clone();
        let page = fresh.as_deref().unwrap_or(first);
        let has_opened = self.follow(page, &mut path.clone()).await? == Some(true);
        if !has_opened {
            self.leave(page, path).await?;
        }
        Ok((has_opened, has_opened))
    }
}

fn planned_widths(boundaries: &BTreeSet<u32>) -> BTreeSet<u32> {
    let starts: Vec<u32> = boundaries.range(NARROWEST + 1..WIDEST).copied().collect();
    let mut widths: BTreeSet<u32> =
        starts.iter().step_by(starts.len().div_ceil(MAX_BOUNDARIES).max(1)).copied().collect();
    for width in GRID {
        if width == WIDEST || widths.range(width - NEAR_PX..=width).next().is_none() {
            widths.insert(width);
        }
    }
    widths
}

/// Between two neighbours that differ: a side of a media query, or else the middle.
fn next_split(samples: &Samples, boundaries: &BTreeSet<u32>) -> Option<u32> {
    let keys = |faults: &HashMap<Key, f64>| faults.keys().cloned().collect::<BTreeSet<Key>>();
    let ((&low, _), (&high, _)) = (samples.iter().zip(samples.iter().skip(1)))
        .find(|((low, narrow), (high, wide))| *high - *low > 1 && keys(narrow) != keys(wide))?;
    let mut sides = boundaries.range(low + 1..=high).flat_map(|&first| [first - 1, first]);
    Some(sides.find(|side| (low + 1..high).contains(side)).unwrap_or(low.midpoint(high)))
}

fn ranges_in(samples: &Samples) -> HashMap<Key, Widths> {
    let (mut ranges, mut below) = (HashMap::<Key, Widths>::new(), None::<(u32, &HashMap<Key, f64>)>);
    for (&width, faults) in samples {
        for key in faults.keys() {
            let from = below.filter(|(_, faults)| faults.contains_key(key)).map_or(width, |(width, _)| width);
            ranges.entry(key.clone()).or_default().add(from, width);
        }
        below = Some((width, faults));
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_finds_both_ends_of_a_range() {
        let (key, boundaries) = (("layout_clipped", "#menu".to_owned()), BTreeSet::from([500]));
        let at =
            |width| (width, (500..=703).contains(&width).then(|| (key.clone(), 9.0)).into_iter().collect());
        let mut samples: Samples = planned_widths(&boundaries).into_iter().map(at).collect();
        while let Some(width) = next_split(&samples, &boundaries) {
            samples.extend([at(width)]);
        }
        assert_eq!(ranges_in(&samples)[&key].ranges(), [[500, 703]]);
        assert!(samples.len() < 20, "{}", samples.len());
    }
}
