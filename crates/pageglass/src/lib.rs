//! The pageglass program: fronts reach commands through one dispatch, and commands do the work.
//! This library exists for the binary, its tests and the repository's tasks. It is not a public API.

mod audit;
pub mod command;
pub mod commands;
mod context;
mod diagnose;
mod dispatch;
mod files;
pub mod front;
mod history;
mod launch;
mod output;
mod recheck;
mod session;
mod source;
mod store;
mod verb;
