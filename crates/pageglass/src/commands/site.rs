//! Commands for a whole site, and for a site over time.

mod accept;
mod annotate;
mod approve;
mod compare;
mod context;
mod init;
mod validate_config;
mod visual_diff;
mod watch;

pub use validate_config::tell_config;

use crate::command::Spec;

pub const SPECS: &[Spec] = &[
    Spec::of::<init::Init>(),
    Spec::of::<validate_config::ValidateConfig>(),
    Spec::of::<approve::Approve>(),
    Spec::of::<visual_diff::VisualDiff>(),
    Spec::of::<annotate::Annotate>(),
    Spec::of::<accept::Accept>(),
    Spec::of::<compare::Compare>(),
    Spec::verb::<context::TabContext>(),
    Spec::of::<watch::Watch>(),
];
