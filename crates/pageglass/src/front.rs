//! The ways in. Each turns its input into a call, and a reply into its own kind of output.

pub mod cli;
pub mod daemon;
mod log;
mod mcp;
mod pipe;
mod progress_bar;
mod tool_schema;
