//! Commands that run other commands.

mod flow;
mod macros;

use pageglass_session::command::Spec;

use super::batch::Batch;

pub const SPECS: &[Spec] = &[Spec::of::<Batch>(), Spec::of::<flow::Flow>(), Spec::of::<macros::Macro>()];
