//! Audits pages: schedules them, visits each, sweeps its widths, opens its states and finds the causes.

mod bench;
pub mod deployments;
mod diagnose;
mod engines;
pub mod live;
mod pending;
mod pictures;
mod plan;
pub mod problems;
mod rerun;
mod state_names;
mod sweep;
mod tour;
mod tuning;
mod visit;

pub use pending::Unstored;
pub use plan::{DEFAULT_CAUSE_SECONDS, Plan, Purpose};
pub use rerun::{StepInputs, run_again};
pub use tour::{run, run_narrowed};
