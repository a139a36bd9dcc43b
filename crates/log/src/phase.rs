//! Commands and their parts, each of which is timed.

use std::fmt::Display;

use tracing::instrument::Instrumented;
use tracing::{Instrument, Span, info_span};

pub const PHASE: &str = "phase";

/// A phase that lasts until this is dropped. Its name must hold nothing that came from a page.
pub fn phase(name: impl Display) -> Span {
    info_span!(target: PHASE, "phase", message = %name)
}

pub trait InPhase: Future + Sized {
    /// The work is a phase, and the phases that it begins are its parts.
    fn in_phase(self, name: impl Display) -> Instrumented<Self> {
        self.instrument(phase(name))
    }
}

impl<Work: Future> InPhase for Work {}
