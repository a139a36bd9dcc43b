//! Tests of the real binary in a real browser. One test binary keeps link time down: a topic is a module.
// Helpers outside #[test] functions may unwrap too.
#![allow(clippy::unwrap_used)]

pub mod support;

mod contract;
