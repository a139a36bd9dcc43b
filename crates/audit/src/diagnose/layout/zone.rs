//! The widths at which a fix may move things, and the media query that says so.

use std::collections::BTreeSet;

use pageglass_engine::Result;
use pageglass_model::{Viewport, Widths, media};
use pageglass_page::experiment::{Edit, Experiment};
use pageglass_rules::Diagnosis;

use super::Scene;
use crate::sampler::Sampler;
use crate::sweep::{NARROWEST, WIDEST};

/// Content runs into its padding before it runs out of the page, so a fault begins this much before its finding.
const PADDING_PX: u32 = 16;
const NEAR_PX: u32 = 64;
/// What is fluid, such as `clamp()`, takes this share of the range's end to come to rest.
const FLUID_SHARE: f64 = 0.15;
/// A breakpoint further off than this share, or this many pixels, is not where the fault begins.
const MAX_BREAKPOINT_SHARE: f64 = 0.6;
const MAX_BREAKPOINT_PX: u32 = 260;
const LAPTOPS: [u32; 2] = [1024, 1280];
const GIVING_WAY: [&str; 10] = [
    "align-content: safe",
    "min-height",
    "min-block-size",
    "min-width: 0",
    "max-width",
    "max-inline-size",
    "overflow-",
    "height: auto",
    "justify-content: safe",
    "align-items: safe",
];
/// These act only on what is squeezed.
const RELIEFS: [&str; 8] = [
    "flex-shrink: 0",
    "overflow-wrap: break-word",
    "overflow-wrap: normal",
    "word-break: normal",
    "text-overflow: ellipsis",
    "max-width: none",
    "height: auto",
    "width: auto",
];
const ROUND_PX: u32 = 20;
const MAX_CHECKED_BOUNDARIES: usize = 4;

/// What the page's own sheets say about widths.
#[derive(Default)]
pub struct Breakpoints {
    boundaries: BTreeSet<u32>,
    /// Nothing may move at one of these that was sound, however near a breakpoint is.
    viewports: BTreeSet<u32>,
    spellings: Option<Vec<String>>,
    /// Those that utility classes have names for. A change ends at the next, however far that is.
    screens: BTreeSet<u32>,
}

impl Breakpoints {
    pub fn of(sampler: &Sampler<'_>, screens: BTreeSet<u32>) -> Self {
        let viewports =
            sampler.plan.viewports.iter().chain(&Viewport::STANDARD).map(|viewport| viewport.width);
        Self {
            boundaries: &sampler.boundaries | &screens,
            viewports: viewports.collect(),
            spellings: None,
            screens,
        }
    }

    pub async fn learn_spellings(&mut self, experiment: &Experiment<'_>) -> Result<()> {
        if self.spellings.is_none() {
            let queries = experiment.queries().await?;
            self.boundaries.extend(queries.iter().flat_map(|query| media::boundaries(query)));
            self.spellings = Some(queries);
        }
        Ok(())
    }

    /// The last width of a query for a range that ends at `high`, and the last at which anything may move.
    fn ends_above(&self, high: u32) -> [u32; 2] {
        if high >= WIDEST {
            return [high; 2];
        }
        let limit = self.viewports.range(high + 1..).next().map_or(WIDEST, |sound| sound - 1);
        let reach = high + MAX_BREAKPOINT_PX.min((f64::from(high) * MAX_BREAKPOINT_SHARE) as u32);
        let own = self.boundaries.range(high + 1..=reach.min(limit + 2).max(high + 1)).next();
        let own = self.screens.range(high + 1..).next().filter(|first| **first <= limit + 1).or(own);
        // A class names the first width at which it no longer holds.
        let round = (high + PADDING_PX).next_multiple_of(ROUND_PX) - u32::from(!self.screens.is_empty());
        let end = own.map_or(round, |first| first - 1).min(limit);
        [end, end.max(high + PADDING_PX + (f64::from(high) * FLUID_SHARE) as u32).min(limit)]
    }

    fn start_below(&self, low: u32) -> u32 {
        let limit = self.viewports.range(..low).next_back().map_or(NARROWEST, |sound| sound + 1).min(low);
        let own = self.boundaries.range(limit.max(low.saturating_sub(NEAR_PX))..=low).next_back();
        own.map_or((low.saturating_sub(PADDING_PX) / ROUND_PX * ROUND_PX).max(limit), |first| *first)
    }

    /// The page's own query for one side of a boundary, if it has a plain one.
    fn spelt(&self, boundary: u32, signs: [&str; 2]) -> Option<String> {
        let fits = |query: &&String| {
            let is_plain = query.matches('(').count() == 1
                && !query.contains([','])
                && !query.contains("not ")
                && !query.contains("print");
            is_plain
                && signs.iter().any(|sign| query.contains(sign))
                && media::boundaries(query) == BTreeSet::from([boundary])
        };
        self.spellings.iter().flatten().find(fits).cloned()
    }

    fn query(&self, [low, high]: [u32; 2]) -> Option<String> {
        let (from, to) = (format!("(min-width: {low}px)"), format!("(max-width: {high}px)"));
        match (low > NARROWEST, high < WIDEST) {
            (true, true) => Some(format!("{from} and {to}")),
            (true, false) => Some(self.spelt(low, ["min-width", "width >"]).unwrap_or(from)),
            (false, true) => Some(self.spelt(high + 1, ["max-width", "width <"]).unwrap_or(to)),
            (false, false) => None,
        }
    }
}

pub struct Zone {
    pub broken: Widths,
    /// Up to the nearest breakpoint, where the author would have the change end.
    scope: Widths,
    allowed: Widths,
    /// None where no width is sound.
    pub query: Option<String>,
    /// It starts at no breakpoint, so what is narrower is no better off, and has only some other finding.
    pub is_island: bool,
}

impl Zone {
    /// Just past the range, a box may come back from its parent's padding.
    pub const SLIGHT_PX: f64 = 24.0;

    pub fn of(scene: &Scene<'_>, findings: &[usize]) -> Self {
        let mut broken = Widths::default();
        findings.iter().for_each(|&index| broken.extend(&scene.ranges[index]));
        Self::around(broken, &scene.breakpoints)
    }

    pub fn around(mut broken: Widths, breakpoints: &Breakpoints) -> Self {
        // A fault that comes and goes, as lines break, is not gone in between.
        for pair in broken.clone().ranges().windows(2).filter(|pair| pair[1][0] - pair[0][1] <= NEAR_PX) {
            broken.add(pair[0][1], pair[1][0]);
        }
        // Classes go up by steps. Where a sidebar brings a fault back, nobody undoes the change just before it.
        let mut spanned = broken.clone();
        for pair in broken.ranges().windows(2).filter(|_| !breakpoints.screens.is_empty()) {
            if breakpoints.viewports.range(pair[0][1] + 1..pair[1][0]).next().is_none() {
                spanned.add(pair[0][1], pair[1][0]);
            }
        }
        let (mut scope, mut allowed) = (Widths::default(), Widths::default());
        for &[low, high] in spanned.ranges() {
            let (start, [end, last]) = (breakpoints.start_below(low), breakpoints.ends_above(high));
            scope.add(start, end);
            allowed.add(start, last);
        }
        let queries: Option<Vec<String>> =
            scope.ranges().iter().map(|range| breakpoints.query(*range)).collect();
        let is_island = scope
            .ranges()
            .iter()
            .any(|&[start, _]| start > NARROWEST && !breakpoints.boundaries.contains(&start));
        Self { broken, scope, allowed, is_island, query: queries.map(|queries| queries.join(", ")) }
    }

    /// Some changes act only where content does not fit its box, which can be so well past the finding's end.
    pub fn stretched_for(mut self, edits: &[Edit], scene: &Scene<'_>, lead: usize) -> Self {
        let is_relief =
            |(property, value): &(String, String)| RELIEFS.contains(&&*format!("{property}: {value}"));
        if scene.live[lead].diagnosis().is_some_and(Diagnosis::has_degrees)
            && edits.iter().flat_map(Edit::declarations).all(is_relief)
        {
            self.allowed.add(NARROWEST, WIDEST);
        }
        // A limit of the screen's height acts only on a dialog or a menu that has all but outgrown the screen.
        let fits_screen = |(property, value): &(String, String)| {
            (property == "max-height" && value.contains("vh"))
                || property == "overflow-y"
                || value == "safe center"
        };
        if scene.live[lead].diagnosis() == Some(Diagnosis::Trapped)
            && edits.iter().flat_map(Edit::declarations).all(fits_screen)
        {
            self.allowed.add(NARROWEST, WIDEST);
        }
        let gives_way = |edit: &Edit| {
            edit.changes.iter().all(|(property, value)| {
                GIVING_WAY.iter().any(|stem| format!("{property}: {value}").starts_with(stem))
            })
        };
        if edits.iter().all(|edit| !edit.changes.is_empty() && gives_way(edit)) {
            let stops = &scene.breakpoints.viewports | &BTreeSet::from(LAPTOPS);
            for &[low, high] in self.broken.ranges() {
                self.allowed.add(stops.range(..low).next_back().map_or(NARROWEST, |stop| stop + 1), low);
                self.allowed.add(high, stops.range(high + 1..).next().map_or(high, |stop| stop - 1));
            }
        }
        self
    }

    pub fn allows(&self, width: u32, is_slight: bool) -> bool {
        let is_near = |&[_, high]: &[u32; 2]| (high..=high + NEAR_PX).contains(&width);
        self.allowed.contains(width) || (is_slight && self.broken.ranges().iter().any(is_near))
    }

    /// The viewports, both extremes, the first sound width on each side, and the start of some stretches between
    /// breakpoints: each has its own rules for the change to meet, and is tightest there.
    pub fn widths_to_check(&self, scene: &Scene<'_>) -> BTreeSet<u32> {
        let Breakpoints { boundaries, viewports, .. } = &scene.breakpoints;
        let mut widths = viewports | &BTreeSet::from([NARROWEST, WIDEST]);
        let is_everywhere = self.query.is_none();
        widths.extend(LAPTOPS.into_iter().filter(|_| !is_everywhere));
        widths
            .extend(self.allowed.ranges().iter().flat_map(|&[low, high]| [low.saturating_sub(1), high + 1]));
        widths.extend(self.scope.ranges().iter().map(|&[_, end]| end));
        widths.extend(
            self.broken
                .ranges()
                .iter()
                .filter(|_| !is_everywhere)
                .flat_map(|&[low, high]| [low, low.midpoint(high), high]),
        );
        let starts: Vec<u32> =
            boundaries.range(NARROWEST..=WIDEST).copied().filter(|start| !widths.contains(start)).collect();
        widths.extend(starts.iter().step_by(starts.len().div_ceil(MAX_CHECKED_BOUNDARIES).max(1)));
        widths.retain(|width| (NARROWEST..=WIDEST).contains(width) || viewports.contains(width));
        widths
    }
}

/// A rule that runs only at the viewports is taken to hold up to the next one at which it does not.
pub fn bands(held: &Widths, viewports: &[Viewport]) -> Widths {
    let sound: BTreeSet<u32> =
        viewports.iter().map(|viewport| viewport.width).filter(|width| !held.contains(*width)).collect();
    let mut bands = held.clone();
    for &[low, high] in held.ranges() {
        let from = sound.range(..low).next_back().map_or(NARROWEST, |below| below + 1);
        bands.add(from, sound.range(high..).next().map_or(WIDEST, |above| above - 1));
    }
    bands
}

#[cfg(test)]
mod tests {
    use super::*;

    fn zone(ranges: &[[u32; 2]], queries: &[&str]) -> Zone {
        let mut broken = Widths::default();
        ranges.iter().for_each(|&[low, high]| broken.add(low, high));
        let breakpoints = Breakpoints {
            boundaries: queries.iter().flat_map(|query| media::boundaries(query)).collect(),
            viewports: [375, 768, 1440].into(),
            spellings: Some(queries.iter().map(ToString::to_string).collect()),
            screens: BTreeSet::new(),
        };
        Zone::around(broken, &breakpoints)
    }

    #[test]
    fn a_query_is_the_projects_own_where_one_is_near() {
        let query = |ranges: &[[u32; 2]], queries: &[&str]| zone(ranges, queries).query.unwrap_or_default();
        assert_eq!(query(&[[320, 520]], &["screen and (max-width: 40em)"]), "screen and (max-width: 40em)");
        assert_eq!(query(&[[320, 520]], &["(min-width: 640px)"]), "(max-width: 639px)");
        assert_eq!(query(&[[320, 431]], &["(min-width: 1200px)"]), "(max-width: 460px)");
        assert_eq!(
            query(&[[700, 819]], &["(min-width: 700px)"]),
            "(min-width: 700px) and (max-width: 840px)"
        );
        assert_eq!(query(&[[320, 1920]], &[]), "");
    }

    #[test]
    fn a_band_that_starts_at_no_breakpoint_is_an_island() {
        let starts = [320, 700, 900].map(|low| zone(&[[low, 1000]], &["(min-width: 700px)"]).is_island);
        assert_eq!(starts, [false, false, true]);
    }

    #[test]
    fn a_sound_viewport_stays_as_it_is_whatever_the_breakpoint() {
        let zone = zone(&[[320, 690]], &["(max-width: 768px)"]);
        assert_eq!(zone.query.as_deref(), Some("(max-width: 767px)"));
        assert_eq!([767, 768, 1440].map(|width| zone.allows(width, true)), [true, false, false]);
    }
}
