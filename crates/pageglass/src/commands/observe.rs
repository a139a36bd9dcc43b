//! Verbs for what goes on behind a page, and for assertions.

mod assert;
mod records;

use crate::command::Spec;

pub const SPECS: &[Spec] = &[Spec::verb::<assert::Assert>()];
