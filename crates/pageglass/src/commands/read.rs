//! Verbs that read what a page shows.

mod diff;
mod eval;
mod inspect;

use crate::command::Spec;

pub const SPECS: &[Spec] =
    &[Spec::verb::<inspect::Inspect>(), Spec::verb::<diff::Diff>(), Spec::verb::<eval::Eval>()];
