//! Takes the samples that a sweep is going to ask for, in several loads of the page at once.
//! The sweep itself still decides which count, so its result does not depend on who took them.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::Capture;

use super::{MAX_EXPLORING_SAMPLES, Sweep, planned_widths};
use crate::sampler::Sampler;

/// Between planned widths, in the stretch that a load takes at a time.
const GAPS_IN_A_STRETCH: usize = 5;

pub struct Ahead<'a> {
    /// How many stretches have been taken, from the widest down.
    taken: AtomicUsize,
    explored: AtomicU32,
    deadline: Instant,
    progress: &'a (dyn Fn(f64, &str) + Sync),
}

impl<'a> Ahead<'a> {
    pub fn new(deadline: Instant, progress: &'a (dyn Fn(f64, &str) + Sync)) -> Self {
        Self { taken: 0.into(), explored: 0.into(), deadline, progress }
    }

    /// It ends at the first width where the page does something new, such as a request, an error or a change by a
    /// script. That is for the sweep to see, in the page whose records count.
    pub async fn take_samples(&self, mut sampler: Sampler<'_>) -> Result<Vec<Capture>> {
        let (page, known) = (sampler.page, sampler.captures.len());
        let mut planned = planned_widths(&sampler.boundaries);
        planned.extend(sampler.plan.viewports.iter().map(|viewport| viewport.width));
        let planned: Vec<u32> = planned.into_iter().rev().collect();
        let Some(mut sweep) = Sweep::of_all_rules(&mut sampler) else { return Ok(Vec::new()) };
        let effects = page.likeness().effects().await?;
        'stretches: loop {
            let first = self.taken.fetch_add(1, Ordering::Relaxed) * GAPS_IN_A_STRETCH;
            let Some(left @ [high, _, ..]) = planned.get(first..) else { break };
            (self.progress)(first as f64 / planned.len() as f64, &format!("sweeping, at {high} px"));
            for &low in left.iter().take(GAPS_IN_A_STRETCH + 1) {
                while let Some(width) = self.next_width(&mut sweep, low, *high) {
                    sweep.sample(width).await?;
                    if page.likeness().effects().await? != effects || Instant::now() >= self.deadline {
                        sweep.sampler.captures.pop();
                        break 'stretches;
                    }
                }
            }
        }
        Ok(sampler.captures.split_off(known))
    }

    fn next_width(&self, sweep: &mut Sweep<'_, '_>, low: u32, high: u32) -> Option<u32> {
        if !sweep.samples.contains_key(&low) {
            return Some(low);
        }
        sweep.exploring_left = MAX_EXPLORING_SAMPLES.saturating_sub(self.explored.load(Ordering::Relaxed));
        let (width, is_exploring) = sweep.next_split(low..=high)?;
        self.explored.fetch_add(is_exploring.into(), Ordering::Relaxed);
        Some(width)
    }
}
