//! Commands that run other commands.

use super::batch::Batch;
use crate::command::Spec;

pub const SPECS: &[Spec] = &[Spec::of::<Batch>()];
