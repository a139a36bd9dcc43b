//! Loads, measures and drives a page, on any engine. It judges nothing.

mod core;
pub mod development;
pub mod drive;
pub mod emulator;
pub mod experiment;
pub mod explorer;
pub mod frames;
pub mod gatherer;
pub mod inspector;
pub mod keyboard;
pub mod likeness;
pub mod loader;
pub mod makers;
pub mod markup;
pub mod modals;
mod page;
mod picture;
pub mod profiler;
pub mod resources;
pub mod screenshotter;
pub mod scripts;
pub mod secrets;
pub mod storage_state;
pub mod wearers;
pub mod write_guard;

pub use page::Page;
