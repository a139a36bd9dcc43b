//! The rules: pure functions from what was captured to what is wrong. No browser, no I/O, no async.

mod accessibility;
mod content;
pub mod flow;
mod hit;
mod judge;
mod layout;
mod network;
mod performance;
mod registry;
mod regression;
mod rule;
mod runtime;
#[cfg(test)]
mod testing;
pub mod visual;

pub use hit::Hit;
pub use judge::{Judged, Survey, Verdict, conclude, judge, not_checked};
pub use registry::{RULES, Selection, check_name, find};
pub use rule::{Docs, Evidence, Rule, Tier};
