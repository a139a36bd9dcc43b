//! Commands for a whole site, and for a site over time.

mod accept;
mod annotate;
mod approve;
mod compare;
mod context;
mod init;
mod merge;
mod validate_config;
mod visual_diff;
mod watch;

use pageglass_model::run::Run;
use pageglass_model::{Failure, Finding};
use pageglass_session::command::Spec;
pub use validate_config::tell_config;

pub const SPECS: &[Spec] = &[
    Spec::of::<init::Init>(),
    Spec::of::<validate_config::ValidateConfig>(),
    Spec::of::<approve::Approve>(),
    Spec::of::<visual_diff::VisualDiff>(),
    Spec::of::<annotate::Annotate>(),
    Spec::of::<accept::Accept>(),
    Spec::of::<compare::Compare>(),
    Spec::of::<merge::Merge>(),
    Spec::verb::<context::TabContext>(),
    Spec::of::<watch::Watch>(),
];

/// With no ids, all of them.
pub fn findings_named(run: &Run, ids: &[String]) -> Result<Vec<Finding>, Failure> {
    if let Some(id) = ids.iter().find(|id| run.findings.iter().all(|finding| finding.id != **id)) {
        return Err(Failure::new(
            format!("{} has no finding {id:?}", run.run),
            "`pageglass report` lists its ids.",
        ));
    }
    Ok(run.findings.iter().filter(|finding| ids.is_empty() || ids.contains(&finding.id)).cloned().collect())
}
