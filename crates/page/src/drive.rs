//! Drives a page as a person would, on any engine: finding elements, reaching them, and seeing what came of it.

mod driver;
mod element;
mod exporter;
mod locator;
mod navigator;
mod reader;
mod watcher;

pub use driver::{Aim, Choice, Driver, Scrolled};
pub use element::{Brief, Field, FieldKind, Located, Obstacle, ObstacleKind, Scope};
pub use exporter::{Exporter, Shot, Subject};
pub use locator::{Locator, Matches, Query, Uids};
pub use navigator::{Destination, Navigator, ShownDocument};
pub use reader::{Markup, Reader, Records};
pub use watcher::{Mark, OnMiss, Traces, Watcher};
