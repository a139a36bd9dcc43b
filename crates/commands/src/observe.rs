//! Verbs for what goes on behind a page, and for assertions.

mod assert;
mod console;
mod download;
pub mod emulate;
pub(super) mod headers;
mod network;
mod records;

use pageglass_session::command::Spec;

pub const SPECS: &[Spec] = &[
    Spec::verb::<assert::Assert>(),
    Spec::verb::<console::Console>(),
    Spec::verb::<network::Network>(),
    Spec::verb::<download::Download>(),
    Spec::verb::<emulate::Emulate>(),
];
