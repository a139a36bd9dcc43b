//! Commands about the browser itself.

use crate::command::Spec;

pub const SPECS: &[Spec] = &[];
