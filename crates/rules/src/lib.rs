//! The rules: pure functions from what was captured to what is wrong. No browser, no I/O, no async.

mod accessibility;
mod content;
mod design;
pub mod diagnosis;
pub mod flow;
pub mod gate;
pub mod grading;
mod hit;
mod judge;
mod layout;
mod limits;
mod network;
mod patterns;
mod performance;
pub mod recheck;
mod registry;
mod regression;
mod rule;
mod runtime;
mod security;
mod seo;
mod style;
#[cfg(test)]
mod testing;
pub mod visual;

pub use hit::Hit;
pub use judge::{Judged, Survey, Verdict, conclude, judge, not_checked};
pub use layout::engine_difference::RULE as ENGINE_DIFFERENCE;
use limits::Limits;
use pageglass_model::text::pattern;
use patterns::words_of;
pub use registry::{RULES, Selection, check_name, find};
pub use rule::{Docs, Evidence, Rule, Tier};
