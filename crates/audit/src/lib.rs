//! Audits pages: schedules them, visits each, sweeps its widths, opens its states and finds the causes.

pub mod deployments;
mod devices;
mod diagnose;
mod engines;
mod ignores;
pub mod live;
mod pending;
mod placing;
mod plan;
pub mod problems;
mod rerun;
mod sampler;
mod scheduler;
mod screenshots;
mod slivers;
mod state_names;
mod sweep;
mod visit;

pub use pending::PendingRun;
pub use plan::{DEFAULT_CAUSE_SECONDS, Plan, Purpose};
pub use rerun::{StepInputs, run_again};
pub use scheduler::{run, run_narrowed};
