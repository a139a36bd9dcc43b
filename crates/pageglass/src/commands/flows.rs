//! Commands that run other commands.

mod flow;
mod macros;

use super::batch::Batch;
use crate::command::Spec;

pub const SPECS: &[Spec] = &[Spec::of::<Batch>(), Spec::of::<flow::Flow>(), Spec::of::<macros::Macro>()];
