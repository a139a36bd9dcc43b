//! Renders results for people, agents and CI systems.

pub mod answer;
pub mod digest;
mod exit;
pub mod export;
pub mod findings;
pub mod html;
mod output;
pub mod picture;
mod publication;
pub mod recheck;
pub mod text;

pub use exit::Exit;
pub use output::{Attachment, Output};
pub use publication::publish;
