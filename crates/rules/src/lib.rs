//! The rules: pure functions from what was captured to what is wrong. No browser, no I/O, no async.

mod accessibility;
pub mod conditions;
mod content;
mod cues;
mod design;
pub mod development;
pub mod disturbance;

pub mod flow;
pub mod gate;
pub mod grading;

mod evaluation;
mod layout;
mod limits;
mod network;
mod particulars;
mod patterns;
mod performance;
pub mod rearrangement;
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
pub mod words;

pub use cues::CUES;
pub use evaluation::{Evaluation, LiveFinding, evaluate, findings_in, hits, not_checked};
use limits::Limits;
use pageglass_model::text::pattern;
use patterns::words_of;
pub use registry::{RULES, Selection, check_name, find, has_css_cause, rule_of};
pub use rule::{Diagnosis, Docs, Evidence, Hit, Rule, Tier, Trait, Written};
