//! Renders results for people, agents and CI systems.

mod exit;
pub mod export;
pub mod findings;
pub mod gaps;
pub mod html;
mod output;
pub mod picture;
mod publication;
pub mod text;

pub use exit::Exit;
pub use output::{Attachment, Output, Patch, answer, digest, fix, recheck, within};
pub use publication::publish;
