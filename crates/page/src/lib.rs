//! Loads, measures and drives a page, on any engine. It judges nothing.

pub mod drive;
pub mod gather;
pub mod keyboard;
pub mod page;
pub mod picture;
pub mod scripts;
pub mod storage_state;

pub use page::{Link, Loaded, Page};
