//! Assertions, and the verbs for what goes on behind a page.

mod assertions;
mod downloads;
mod emulation;
mod steps;
mod traffic;
