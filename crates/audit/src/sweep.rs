//! Covers every width in one page load: each side of every media query, a coarse grid, and bisection
//! wherever two neighbouring samples disagree.

mod ahead;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::time::Instant;

pub use ahead::Ahead;
use pageglass_engine::Result;
use pageglass_model::{Capture, Need, Scope};
use pageglass_rules::{LiveFinding, Selection};

use crate::sampler::Sampler;
use crate::{Plan, slivers};

pub const NARROWEST: u32 = 320;
pub const WIDEST: u32 = 1920;

/// Each grid width is this much narrower than the last, since failures crowd at the narrow end.
const GRID_RATIO: f64 = 0.91;
const MAX_GRID_STEP: f64 = 64.0;
/// Samples spent where only the arrangement differs. Those where findings differ have no limit but time.
const MAX_EXPLORING_SAMPLES: u32 = 36;
/// With `--width`, the rules that compare widths look at these too.
const REFERENCE_WIDTHS: [u32; 4] = [WIDEST, 1440, 768, 375];
const SURVEYED_WIDTHS: [u32; 5] = [WIDEST, 1024, 768, 480, NARROWEST];

#[derive(PartialEq)]
struct Fingerprint {
    findings: BTreeSet<(&'static str, String)>,
    arrangement: Vec<u32>,
}

struct Sweep<'a, 'b> {
    sampler: &'a mut Sampler<'b>,
    rules: Selection,
    needs: Vec<Need>,
    samples: BTreeMap<u32, Fingerprint>,
    exploring_left: u32,
}

/// Returns what was left undone at the deadline, if anything.
pub async fn sweep(
    sampler: &mut Sampler<'_>,
    deadline: Instant,
    progress: &(dyn Fn(f64, &str) + Sync),
) -> Result<Option<String>> {
    let mut planned = planned_widths(&sampler.boundaries);
    let ends = sampler.plan.device.iter().flat_map(|range| [range.from, range.to]);
    planned.extend(ends.filter(|width| (NARROWEST..=WIDEST).contains(width)));
    let Some(mut sweep) = Sweep::of_all_rules(sampler) else { return Ok(None) };
    // Downwards, settling each step before the next: scripts that collapse a menu when narrow seldom open it again.
    for (index, &width) in planned.iter().rev().enumerate() {
        progress(index as f64 / planned.len() as f64, &format!("sweeping, at {width} px"));
        if Instant::now() >= deadline && !sweep.sampler.ahead.contains_key(&width) {
            return Ok(Some(format!(
                "the sweep ran out of time: at {width} px and below, only the viewports were checked"
            )));
        }
        if !sweep.samples.contains_key(&width) {
            sweep.sample(width).await?;
        }
        sweep.refine(width, deadline).await?;
    }
    sweep.revisit_slivers(deadline).await?;
    // A rule that compares widths may see more, now that it has them all.
    sweep.judge_all();
    let is_exact = sweep.refine(NARROWEST, deadline).await?;
    sweep.sampler.ahead.clear();
    Ok((!is_exact).then(|| "the sweep ran out of time: some ranges may be wider than reported".to_owned()))
}

/// The findings of these rules with their ranges, from far fewer samples than a sweep takes.
/// `known` are captures of the page as it is now.
pub async fn survey(
    sampler: &Sampler<'_>,
    rules: &Selection,
    known: &[Capture],
    deadline: Instant,
) -> Result<Vec<LiveFinding>> {
    let mut plan = Plan { rules: rules.clone(), device: None, ..sampler.plan.clone() };
    plan.options.sweep = true;
    let mut own = Sampler {
        boundaries: sampler.boundaries.clone(),
        ..Sampler::new(sampler.page, &plan, sampler.key.clone())
    };
    own.captures.extend(
        known.iter().filter(|capture| rules.rules().iter().all(|rule| rule.can_judge(capture))).cloned(),
    );
    let needs = rules.needs(&[Scope::Sweep]);
    let mut sweep =
        Sweep { sampler: &mut own, rules: rules.clone(), needs, samples: BTreeMap::new(), exploring_left: 0 };
    sweep.judge_all();
    for width in SURVEYED_WIDTHS {
        if !sweep.samples.contains_key(&width) {
            sweep.sample(width).await?;
        }
    }
    sweep.judge_all();
    sweep.refine(NARROWEST, deadline).await?;
    Ok(own.findings("", &[]))
}

/// Without a sweep, gives the rules that compare widths something to compare with, if they have a use for it.
pub async fn add_references(sampler: &mut Sampler<'_>) -> Result<()> {
    let mut arrangements = sampler.captures.iter().flat_map(|capture| capture.arrangements.items());
    if arrangements.any(|arrangement| !arrangement.spills.is_empty() || !arrangement.wraps.is_empty()) {
        for width in REFERENCE_WIDTHS {
            if sampler.capture_at(width).is_none() {
                let capture = sampler.measure(width, &[Need::Arrangements]).await?;
                sampler.captures.push(capture);
            }
        }
    }
    Ok(())
}

pub fn planned_widths(boundaries: &BTreeSet<u32>) -> BTreeSet<u32> {
    let mut widths: BTreeSet<u32> =
        boundaries.range(NARROWEST + 1..=WIDEST).flat_map(|&first| [first - 1, first]).collect();
    widths.extend([NARROWEST, WIDEST]);
    let grid = std::iter::successors(Some(f64::from(WIDEST)), |width| {
        Some((width * GRID_RATIO).max(width - MAX_GRID_STEP))
    })
    .map(|width| width as u32);
    for width in grid.take_while(|&width| width > NARROWEST) {
        let near = 8;
        if widths.range(width - near..=width + near).next().is_none() {
            widths.insert(width);
        }
    }
    widths
}

impl<'a, 'b> Sweep<'a, 'b> {
    /// None if no rule is swept.
    fn of_all_rules(sampler: &'a mut Sampler<'b>) -> Option<Self> {
        let rules = sampler.plan.rules.those(|rule| rule.scope() == Scope::Sweep);
        let mut needs = Some(rules.needs(&[Scope::Sweep])).filter(|needs| !needs.is_empty())?;
        if !needs.contains(&Need::Arrangements) {
            needs.push(Need::Arrangements);
        }
        let mut sweep =
            Self { sampler, rules, needs, samples: BTreeMap::new(), exploring_left: MAX_EXPLORING_SAMPLES };
        sweep.judge_all();
        Some(sweep)
    }

    fn fingerprint(&self, capture: &Capture) -> Fingerprint {
        let hits = self.sampler.hits(&self.rules, capture);
        Fingerprint {
            findings: hits.into_iter().map(|hit| (hit.rule.name, hit.subject)).collect(),
            arrangement: capture
                .arrangements
                .items()
                .iter()
                .map(|arrangement| arrangement.signature)
                .collect(),
        }
    }

    fn judge_all(&mut self) {
        self.samples = self
            .sampler
            .captures
            .iter()
            .map(|capture| (capture.key.viewport.width, self.fingerprint(capture)))
            .collect();
    }

    async fn sample(&mut self, width: u32) -> Result<()> {
        let capture = match self.sampler.ahead.remove(&width) {
            Some(capture) => capture,
            None => self.sampler.measure(width, &self.needs).await?,
        };
        self.samples.insert(width, self.fingerprint(&capture));
        self.sampler.captures.push(capture);
        Ok(())
    }

    /// A sliver that the content makes is known only once both its ends have been sampled.
    async fn revisit_slivers(&mut self, deadline: Instant) -> Result<()> {
        for at in (0..self.sampler.captures.len()).filter(|_| self.needs.contains(&Need::Oddities)) {
            let Sampler { boundaries, captures, .. } = &*self.sampler;
            let width = captures[at].key.viewport.width;
            let is_new = slivers::sides_of(width, boundaries, captures).is_some()
                && slivers::sides_of(width, boundaries, &[]).is_none();
            if is_new && Instant::now() < deadline {
                self.sampler.captures[at].oddities =
                    self.sampler.measure(width, &[Need::Oddities]).await?.oddities;
            }
        }
        Ok(())
    }

    /// Bisects from `floor` up until neighbours agree or touch. Returns whether there was time for all of it.
    async fn refine(&mut self, floor: u32, deadline: Instant) -> Result<bool> {
        while let Some((width, is_exploring)) = self.next_split(floor..=u32::MAX) {
            if Instant::now() >= deadline && !self.sampler.ahead.contains_key(&width) {
                return Ok(false);
            }
            self.exploring_left -= u32::from(is_exploring);
            self.sample(width).await?;
        }
        Ok(true)
    }

    /// The middle of the widest-placed gap that needs another sample, and whether only its arrangement does.
    fn next_split(&self, within: RangeInclusive<u32>) -> Option<(u32, bool)> {
        let downwards = || self.samples.range(within.clone()).rev();
        downwards().zip(downwards().skip(1)).filter(|((high, _), (low, _))| *high - *low > 1).find_map(
            |((high, wide), (low, narrow))| {
                let is_rearranged = !wide.arrangement.is_empty()
                    && !narrow.arrangement.is_empty()
                    && wide.arrangement != narrow.arrangement;
                let is_exploring = wide.findings == narrow.findings;
                let telling = slivers::telling_width(*low, *high, &self.sampler.boundaries)
                    .filter(|_| is_rearranged && self.needs.contains(&Need::Oddities));
                (!is_exploring || (is_rearranged && self.exploring_left > 0))
                    .then_some((low.midpoint(*high), is_exploring))
                    .or(telling.map(|width| (width, false)))
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_of_each_boundary_are_planned_and_no_gap_is_wide() {
        let planned = planned_widths(&BTreeSet::from([200, 768, 769, 2400]));
        assert!([NARROWEST, 767, 768, 769, WIDEST].iter().all(|width| planned.contains(width)));
        assert_eq!((planned.first(), planned.last()), (Some(&NARROWEST), Some(&WIDEST)));
        assert!(
            planned.iter().zip(planned.iter().skip(1)).all(|(low, high)| high - low <= (high / 8).min(72))
        );
    }
}
