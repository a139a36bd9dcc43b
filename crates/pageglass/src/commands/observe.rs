//! Verbs for what goes on behind a page, and for assertions.

use crate::command::Spec;

pub const SPECS: &[Spec] = &[];
