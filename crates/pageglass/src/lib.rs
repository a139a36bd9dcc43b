//! The fronts, through which people and programs reach the commands, and the modes that stand in for other tools.
//! This library exists for the binary and the repository's tasks. It is not a public API.

mod compat;
pub mod front;
#[cfg(test)]
mod parser_properties;
