//! Commands about the browser itself.

mod close;
mod daemon;
mod state;
mod status;

use pageglass_session::command::Spec;

pub const SPECS: &[Spec] = &[
    Spec::of::<status::Status>(),
    Spec::of::<close::Close>(),
    Spec::verb::<state::State>(),
    Spec::of::<daemon::Daemon>(),
];
