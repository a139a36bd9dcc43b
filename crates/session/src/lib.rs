//! Browsers and their driven tabs, what a command is, and the steps, flows and macros that are made of commands.

pub mod action;
pub mod arguments;
pub mod browser;
pub mod command;
pub mod faults;
pub mod flow;
pub mod launch;
pub mod login;
pub mod macros;
pub mod progress;
pub mod setup;
#[cfg(unix)]
pub mod socket;
pub mod steps;
pub mod tabs;
pub mod vars;
pub mod writes;
