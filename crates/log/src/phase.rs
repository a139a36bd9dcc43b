//! Commands and their parts, each of which is timed.

use std::fmt::Display;
use std::time::Duration;

use tracing::instrument::Instrumented;
use tracing::{Instrument, info, info_span};

pub const PHASE: &str = "phase";

/// A part of the current phase that has just ended, and that its caller has timed.
pub fn lap(name: &str, took: Duration) {
    info!(target: PHASE, "{name}: took {} ms", took.as_millis());
}

/// For a command that did not end well.
pub fn exit(name: &str, code: u8) {
    info!(target: PHASE, "{name}: exit {code}");
}

pub trait InPhase: Future + Sized {
    /// The work is a phase, and the phases that it begins are its parts. The name must be masked already.
    fn in_phase(self, name: impl Display) -> Instrumented<Self> {
        self.instrument(info_span!(target: PHASE, "phase", message = %name))
    }
}

impl<Work: Future> InPhase for Work {}
