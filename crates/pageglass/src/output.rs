//! Renders results for people and agents.

pub mod answer;
pub mod digest;
pub mod export;
pub mod groups;
pub mod html;
pub mod picture;
pub mod recheck;
pub mod text;
