//! The data that pageglass passes around: what was captured, what was found, what is allowed.
//! Nothing here touches a file, a socket or a browser.

pub mod acts;
pub mod artifact;
pub mod capability;
pub mod capture;
pub mod color;
pub mod condition;
pub mod config;
pub mod design;
pub mod development;
mod element;
pub mod engine;
pub mod excerpt;
pub mod failure;
pub mod finding;
pub mod geometry;
pub mod group;
pub mod identity;
pub mod json;
pub mod media;
pub mod movement;
mod named;
pub mod origins;
pub mod policy;
pub mod probe;
pub mod reach;
pub mod redact;
pub mod route;
pub mod run;
pub mod settings;
pub mod shard;
pub mod step;
pub mod surroundings;
pub mod text;
pub mod tree;
pub mod visual;
pub mod widths;

pub use capability::{Capability, Lack};
pub use capture::{Artifact, Capture, CaptureKey, Need, Scope};
pub use condition::Condition;
pub use engine::EngineName;
pub use failure::Failure;
pub use finding::{Category, Confidence, Finding, Metric, Origin, Severity};
pub use geometry::{Rect, Viewport};
pub use settings::{Settings, WcagLevel};
pub use widths::Widths;
