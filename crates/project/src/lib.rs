//! The user's project: its config, its pages, what serves them, and what a change touches.

pub mod change;
pub mod config;
pub mod environment;
pub mod fetch;
pub mod site;
pub mod target;

pub use config::Project;
