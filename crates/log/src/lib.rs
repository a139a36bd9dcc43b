//! The log for whoever debugs pageglass. Nothing is formatted unless someone listens to its topic.

mod listeners;
mod outline;
mod phase;
mod protocol;

pub use listeners::{Listening, Log};
pub use phase::{InPhase, exit, lap};
pub use protocol::{Protocol, script, webdriver_received, webdriver_sent};

pub const TOPICS: [&str; 2] = [protocol::PROTOCOL, phase::PHASE];
