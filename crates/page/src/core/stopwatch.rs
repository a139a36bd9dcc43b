//! Where the time of a page's audit goes.

use std::time::{Duration, Instant};

use pageglass_engine::locked;
use pageglass_model::run::{Timing, Timings};

use super::Core;

pub(super) struct Stopwatch {
    last_lap: Instant,
    timings: Timings,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last_lap: Instant::now(), timings: Timings::default() }
    }
}

fn add(list: &mut Vec<Timing>, name: &str, took: Duration) {
    let ms = took.as_secs_f64() * 1000.0;
    match list.iter_mut().find(|timing| timing.name == name) {
        Some(timing) => (timing.ms, timing.count) = (timing.ms + ms, timing.count + 1),
        None => list.push(Timing { name: name.into(), ms, count: 1 }),
    }
}

impl Core {
    /// Books the time since the last lap to this phase.
    pub fn lap(&self, phase: &str) {
        let stopwatch = &mut *locked(&self.stopwatch);
        let took = stopwatch.last_lap.elapsed();
        pageglass_log::lap(phase, took);
        add(&mut stopwatch.timings.phases, phase, took);
        stopwatch.last_lap = Instant::now();
    }

    pub async fn timed<T>(&self, name: &str, work: impl Future<Output = T>) -> T {
        let start = Instant::now();
        let outcome = work.await;
        self.book(name, start.elapsed());
        outcome
    }

    pub(super) fn book(&self, call: &str, took: Duration) {
        add(&mut locked(&self.stopwatch).timings.calls, call, took);
    }

    /// Since the page was opened, or since this was last called.
    pub fn take_timings(&self) -> Timings {
        let mut timings = std::mem::replace(&mut *locked(&self.stopwatch), Stopwatch::start()).timings;
        timings.calls.sort_by(|one, two| two.ms.total_cmp(&one.ms));
        timings.phases.iter_mut().chain(&mut timings.calls).for_each(|timing| timing.ms = timing.ms.round());
        timings
    }
}
