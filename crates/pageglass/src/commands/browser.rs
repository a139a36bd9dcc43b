//! Commands about the browser itself.

mod close;
mod daemon;
mod status;

use crate::command::Spec;

pub const SPECS: &[Spec] =
    &[Spec::of::<status::Status>(), Spec::of::<close::Close>(), Spec::of::<daemon::Daemon>()];
