//! Timings, layout shifts and memory of the page's own work.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Element, StackFrame};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Vitals {
    pub ttfb_ms: f64,
    pub fcp_ms: Option<f64>,
    /// When the document had been parsed.
    pub interactive_ms: Option<f64>,
    pub largest_paint: Option<LargestPaint>,
    pub shifts: Vec<Shift>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LargestPaint {
    pub at_ms: f64,
    pub element: Option<Element>,
    pub url: Option<String>,
    /// When its image was asked for and when it had arrived.
    pub fetch_ms: Option<[f64; 2]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    pub at_ms: f64,
    pub score: f64,
    pub moved: Option<Element>,
    pub distance: f64,
    /// The element that appeared or grew just before.
    pub pusher: Option<Element>,
}

/// One run of a script of the page that took 50 ms or more.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LongTask {
    pub at_ms: f64,
    pub duration_ms: f64,
    /// What started it, such as a timer or a listener.
    pub invoker: String,
    pub function: String,
    pub url: String,
    /// Where the function starts in its script, in UTF-16 units.
    pub offset: Option<usize>,
    #[serde(default)]
    pub place: Option<StackFrame>,
}

/// A click or a key press that took long to show.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SlowInput {
    pub event: String,
    pub element: Option<Element>,
    pub duration_ms: f64,
    pub handlers_ms: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Detached {
    pub nodes: u32,
    /// The roots of the trees that they are in, as tag and classes, with how many there are of each.
    pub roots: Vec<(String, u32)>,
    pub has_pager: bool,
    /// The same for trees that look like a cache of icons or of models to copy. `nodes` is without them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cached: Vec<(String, u32)>,
}

impl Detached {
    pub fn cached_nodes(&self) -> u32 {
        self.cached.iter().map(|(_, count)| count).sum()
    }

    pub fn all_nodes(&self) -> u32 {
        self.nodes + self.cached_nodes()
    }

    /// Takes what looked like a cache for a leak.
    pub fn count_cached(&mut self) {
        self.nodes += self.cached_nodes();
        self.roots.append(&mut self.cached);
        self.roots.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        self.roots.truncate(5);
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub detached: Detached,
    /// For each kind of round trip, the least that the heap grew by in one of them.
    pub growth: Vec<(String, f64)>,
}

impl Vitals {
    /// The burst of shifts that makes the CLS: gaps under 1 s, 5 s long at most.
    pub fn worst_burst(&self) -> &[Shift] {
        let (mut start, mut worst) = (0, &self.shifts[..0]);
        for (index, shift) in self.shifts.iter().enumerate() {
            let gap = shift.at_ms - self.shifts[index.saturating_sub(1)].at_ms;
            if gap >= 1000.0 || shift.at_ms - self.shifts[start].at_ms >= 5000.0 {
                start = index;
            }
            let burst = &self.shifts[start..=index];
            if total_score(burst) > total_score(worst) {
                worst = burst;
            }
        }
        worst
    }

    pub fn cls(&self) -> f64 {
        total_score(self.worst_burst())
    }
}

fn total_score(shifts: &[Shift]) -> f64 {
    shifts.iter().fold(0.0, |total, shift| total + shift.score)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cls(shifts: &[(f64, f64)]) -> f64 {
        let shift = |&(at_ms, score)| Shift { at_ms, score, moved: None, distance: 0.0, pusher: None };
        Vitals { shifts: shifts.iter().map(shift).collect(), ..Vitals::default() }.cls()
    }

    #[test]
    fn a_pause_of_a_second_starts_a_new_burst() {
        assert_eq!(cls(&[(0.0, 0.25), (900.0, 0.25), (1900.0, 0.375)]), 0.5);
        assert_eq!(cls(&[]), 0.0);
    }

    #[test]
    fn a_burst_lasts_five_seconds_at_most() {
        let steady: Vec<_> = (0..20).map(|step| (f64::from(step) * 500.0, 0.125)).collect();
        assert_eq!(cls(&steady), 1.25);
    }
}
