//! The pageglass program: fronts reach commands through one dispatch, and commands do the work.
//! This library exists for the binary, its tests and the repository's tasks. It is not a public API.

mod audit;
mod baseline;
mod change;
pub mod command;
pub mod commands;
mod compat;
pub mod config;
mod context;
mod diagnose;
mod dispatch;
mod figma;
mod files;
mod flow;
pub mod front;
mod gate;
mod git;
mod github;
mod history;
mod json_file;
mod launch;
mod lighthouse;
mod macros;
mod merge;
mod output;
#[cfg(test)]
mod parser_properties;
mod recheck;
mod repository;
mod service;
mod session;
mod site;
mod source;
mod steps;
mod store;
mod verb;
mod vision;
mod visual;
