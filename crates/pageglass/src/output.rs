//! Renders results for people and agents.

pub mod digest;
pub mod html;
pub mod picture;
pub mod text;
