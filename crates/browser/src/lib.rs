//! Starts browsers, loads pages and measures them. It judges nothing.

pub mod discover;
pub mod drive;
pub mod engine;
mod error;
pub mod gather;
pub mod http;
pub mod journal;
pub mod keyboard;
pub mod orphans;
pub mod page;
pub mod picture;
pub mod process;
pub mod profile;
pub mod proxy;
pub mod remote;
pub mod scratch;
pub mod scripts;
pub mod storage_state;
mod transport;

pub use error::{Error, Result};
pub use page::{Link, Loaded, Page};

/// Locks a mutex whose data stays whole even if a holder panicked.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
