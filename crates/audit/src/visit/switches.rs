//! A script may answer a resize with what it never does at load, such as folding a sidebar for good, or decide by the
//! width only once. A few loads tell what it switches at each width, and the resized page is held to that.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use futures_util::future::join_all;
use pageglass_engine::Result;
use pageglass_model::run::PageResult;
use pageglass_page::emulator::{Pins, Reading, Switch};
use url::Url;

use crate::sampler::Sampler;
use crate::sweep::{NARROWEST, WIDEST};
use crate::visit::loader::JobLoader;

const MAX_LOADS: usize = 20;
/// Where scripts tend to switch.
const USUAL_THRESHOLDS: [u32; 12] = [480, 576, 600, 640, 700, 768, 800, 900, 992, 1024, 1200, 1280];
const UNSETTLED: &str = "its scripts may leave it otherwise after a resize than a load does, so ranges may be inexact: check with --width";

/// What a load has otherwise than the audit's own had.
type Departures = BTreeMap<Switch, Option<String>>;

struct Survey<'a> {
    sampler: &'a Sampler<'a>,
    loader: &'a JobLoader<'a>,
    url: &'a Url,
    /// By width.
    loads: BTreeMap<u32, Departures>,
    /// Each as the audit's own page has it at the widest width.
    readings: BTreeMap<Switch, Reading>,
    /// Those that the page keeps right by itself.
    sound: BTreeSet<Switch>,
    /// There are cores for several loads at once, and they write nothing.
    is_side_by_side: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pinning {
    /// The page keeps itself as a load would have it.
    Needless,
    /// Every load has what the audit's own had, so what was measured before any switch still counts.
    AsLoaded,
    ByWidth,
}

/// None, at the cost of one call, if no script has switched anything by the width so far.
pub async fn pin(
    sampler: &Sampler<'_>,
    loader: &JobLoader<'_>,
    url: &Url,
    deadline: Instant,
    is_side_by_side: bool,
    result: &mut PageResult,
) -> Result<Option<Pinning>> {
    let (plan, emulator, loaded_at) = (sampler.plan, sampler.page.emulator(), sampler.key.viewport.width);
    let mut widths: BTreeSet<u32> = plan.viewports.iter().map(|viewport| viewport.width).collect();
    widths.extend([NARROWEST, WIDEST].into_iter().filter(|_| plan.options.sweep));
    let (Some(&narrowest), Some(&widest)) = (widths.first(), widths.last()) else { return Ok(None) };
    if widest == loaded_at || emulator.switches().await?.is_empty() {
        return Ok(None);
    }
    for width in [widest, narrowest, loaded_at, widest] {
        sampler.go_to(width).await?;
    }
    let loads = BTreeMap::from([(loaded_at, Departures::new())]);
    let mut survey = Survey {
        sampler,
        loader,
        url,
        loads,
        readings: BTreeMap::new(),
        sound: BTreeSet::new(),
        is_side_by_side,
    };
    survey.read_own(&emulator.switches().await?).await?;
    let is_exact =
        survey.load_at(&[widest], deadline).await? && survey.narrow_down(&widths, deadline).await?;
    result.add_notes((!is_exact).then(|| UNSETTLED.to_owned()));
    let is_uniform = survey.loads.values().all(Departures::is_empty);
    let pins = survey.into_pins();
    let is_needed = !pins.switches.is_empty() && pins.bands.len() > 1;
    if is_needed {
        emulator.follow_resizes(Some(loader.pins.get_or_init(|| pins))).await?;
    }
    sampler.go_to(loaded_at).await?;
    sampler.page.lap("loads");
    Ok(Some(match (is_needed, is_uniform) {
        (false, _) => Pinning::Needless,
        (true, true) => Pinning::AsLoaded,
        (true, false) => Pinning::ByWidth,
    }))
}

impl Survey<'_> {
    async fn read_own(&mut self, switches: &[Switch]) -> Result<()> {
        let readings = self.sampler.page.emulator().read_switches(switches).await?;
        self.readings
            .extend(switches.iter().cloned().zip(readings).filter_map(|(one, own)| Some((one, own?))));
        Ok(())
    }

    /// Side by side. False if there is no time for them, or one fails.
    async fn load_at(&mut self, widths: &[u32], deadline: Instant) -> Result<bool> {
        if Instant::now() >= deadline || self.loads.len() > MAX_LOADS {
            return Ok(false);
        }
        let fresh = async |width: &u32| {
            let (page, _) = self.loader.load(self.url, *width).await.ok()?;
            let mut switches = page.emulator().switches().await.ok()?;
            switches.retain(|one| !self.readings.contains_key(one));
            switches.extend(self.readings.keys().cloned());
            let readings = page.emulator().read_switches(&switches).await.ok()?;
            Some((switches, readings))
        };
        let all = tokio::time::timeout_at(deadline.into(), join_all(widths.iter().map(fresh))).await;
        let Some(all) = all.ok().and_then(|all| all.into_iter().collect::<Option<Vec<_>>>()) else {
            return Ok(false);
        };
        for (&width, (switches, readings)) in widths.iter().zip(all) {
            self.note_load(width, switches, readings).await?;
        }
        Ok(true)
    }

    async fn note_load(
        &mut self,
        width: u32,
        switches: Vec<Switch>,
        readings: Vec<Option<Reading>>,
    ) -> Result<()> {
        self.read_own(&switches).await?;
        let mut departures = Departures::new();
        let is_first = self.loads.len() == 1;
        for (switch, fresh) in switches.into_iter().zip(readings) {
            let Some(own) = self.readings.get(&switch) else { continue };
            // Only the first of these loads is at the width that the page is at.
            let is_followed = |fresh: &Reading| fresh.now == own.now && !own.has_strayed;
            if is_first && fresh.as_ref().is_none_or(is_followed) {
                self.sound.insert(switch);
            } else if let Some(fresh) = fresh.filter(|fresh| fresh.now != own.at_load)
                && !self.sound.contains(&switch)
            {
                departures.insert(switch, fresh.now);
            }
        }
        self.loads.insert(width, departures);
        Ok(())
    }

    /// Loads between neighbours that differ, until they touch. Returns whether it got that far.
    async fn narrow_down(&mut self, widths: &BTreeSet<u32>, deadline: Instant) -> Result<bool> {
        if self.loads.values().all(Departures::is_empty) {
            return Ok(true);
        }
        let (loaded_at, is_swept) = (self.sampler.key.viewport.width, self.sampler.plan.options.sweep);
        let named = self.sampler.page.emulator().widths_in_scripts().await?;
        let is_split_below = is_swept && named.range(NARROWEST + 1..=loaded_at).next().is_some();
        let likely = match is_swept {
            true => vec![around(named), around(USUAL_THRESHOLDS)],
            false => vec![widths.clone()],
        };
        let mut first = vec![loaded_at];
        first.extend(is_split_below.then_some(NARROWEST));
        first.extend(self.next_splits(&likely, is_swept).into_iter().filter(|_| self.is_side_by_side));
        for widths in first.chunks(if self.is_side_by_side { first.len() } else { 1 }) {
            if !self.load_at(widths, deadline).await? {
                return Ok(false);
            }
        }
        // What differs between two loads at one width is chance.
        self.sound.extend(self.loads.insert(loaded_at, Departures::new()).unwrap_or_default().into_keys());
        for departures in self.loads.values_mut() {
            departures.retain(|switch, _| !self.sound.contains(switch));
        }
        while let widths @ [_, ..] = &self.next_splits(&likely, is_swept)[..] {
            if !self.load_at(widths, deadline).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Side by side, with the one that comes next if the first turns out to be like the wider end of its gap.
    fn next_splits(&self, likely: &[BTreeSet<u32>], to_the_pixel: bool) -> Vec<u32> {
        let Some(first) = next_split(&self.loads, likely, to_the_pixel) else { return Vec::new() };
        let mut guessed = self.loads.clone();
        guessed.extend(self.loads.range(first..).next().map(|(_, wider)| (first, wider.clone())));
        let second = next_split(&guessed, likely, to_the_pixel).filter(|_| self.is_side_by_side);
        [first].into_iter().chain(second).collect()
    }

    fn into_pins(mut self) -> Pins {
        self.readings.retain(|switch, _| !self.sound.contains(switch));
        let values = |departures: &Departures| {
            let value = |(switch, own): (_, &Reading)| departures.get(switch).unwrap_or(&own.at_load).clone();
            self.readings.iter().map(value).collect()
        };
        let bands = self.loads.iter().map(|(width, departures)| (*width, values(departures))).collect();
        Pins { bands, switches: self.readings.into_keys().collect() }
    }
}

/// A script may ask with < or with <=.
fn around(thresholds: impl IntoIterator<Item = u32>) -> BTreeSet<u32> {
    thresholds.into_iter().flat_map(|width| [width.saturating_sub(1), width, width + 1]).collect()
}

/// In the first gap whose ends differ: the middle one of the likeliest widths in it, or else, `to_the_pixel`, its middle.
fn next_split<T: PartialEq>(
    loads: &BTreeMap<u32, T>,
    likely: &[BTreeSet<u32>],
    to_the_pixel: bool,
) -> Option<u32> {
    let gaps = loads.iter().zip(loads.iter().skip(1));
    gaps.filter(|((low, narrow), (high, wide))| narrow != wide && *high - *low > 1).find_map(
        |((&low, _), (&high, _))| {
            let middle = |widths: &BTreeSet<u32>| {
                let inside: Vec<u32> = widths.range(low + 1..high).copied().collect();
                inside.get(inside.len() / 2).copied()
            };
            likely.iter().find_map(middle).or(to_the_pixel.then(|| low.midpoint(high)))
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_takes_two_loads_if_a_script_names_it_and_few_if_not() {
        let likely = [around([1080]), around(USUAL_THRESHOLDS)];
        for (threshold, most) in [(1080, 2), (1081, 2), (768, 8), (851, 14)] {
            let mut loads = BTreeMap::from([(375, false), (WIDEST, true)]);
            while let Some(width) = next_split(&loads, &likely, true) {
                loads.insert(width, width >= threshold);
            }
            assert!(loads.contains_key(&(threshold - 1)) && loads.contains_key(&threshold));
            assert!(loads.len() - 2 <= most, "{threshold}: {loads:?}");
        }
    }
}
