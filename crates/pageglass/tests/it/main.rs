//! Tests of the real binary in a real browser. One test binary keeps link time down: a topic is a module.
//! A module named `exhaustive` repeats a test in more engines or on more input. Only `scripts/test --all` runs those.
// Helpers outside #[test] functions may unwrap too.
#![allow(clippy::unwrap_used)]

#[path = "../../../rules/tests/rules/fixtures.rs"]
pub mod fixtures;
#[path = "../../../rules/tests/rules/recording.rs"]
pub mod recording;
pub mod styling;
mod support;

mod acting;
mod bad_input;
mod browsers;
mod causes;
mod changed;
mod commands;
mod conditions;
mod contract;
mod demo;
mod deployments;
#[cfg(target_os = "linux")]
mod dev_servers;
mod devices;
mod engines;
mod error_pages;
mod exploring;
mod files;
mod fix;
mod flows;
mod frameworks;
mod gates;
mod icons;
mod ids;
#[cfg(target_os = "linux")]
mod lifetime;
mod lockdown;
mod log;
mod navigating;
mod no_writes;
mod observing;
mod overlays;
mod own_files;
mod profiles;
mod reach;
mod readiness;
mod reading;
mod rearranging;
mod recheck;
mod released;
#[cfg(target_os = "linux")]
mod remote;
mod requests;
mod resilience;
mod rule_pages;
mod scrolling;
mod secrets;
mod served_rules;
mod shortcuts;
mod sites;
mod sources;
mod squeezing;
mod store;
mod stories;
mod sweep;
mod text_output;
mod unseen;
mod utilities;
