//! Starts browsers and speaks their protocols: primitives only.

pub mod bidi;
pub mod cdp;
pub mod discover;
pub mod engine;
mod error;
pub mod http;
pub mod journal;
pub mod orphans;
pub mod process;
pub mod profile;
pub mod proxy;
pub mod remote;
pub mod scratch;
mod scripts;
pub mod tls;
pub mod transport;
pub mod webkit;

pub use error::{Error, Result};

/// Locks a mutex whose data stays whole even if a holder panicked.
pub fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
