//! Verbs that read what a page shows.

mod article;
mod diff;
mod eval;
mod extract;
mod inspect;
mod pdf;
mod screenshot;
mod styles;
mod text;
mod webmcp;
mod written;

use pageglass_session::command::Spec;

pub const SPECS: &[Spec] = &[
    Spec::verb::<inspect::Inspect>(),
    Spec::verb::<diff::Diff>(),
    Spec::verb::<text::Text>(),
    Spec::verb::<article::Read>(),
    Spec::verb::<extract::Extract>(),
    Spec::verb::<styles::Styles>(),
    Spec::verb::<eval::Eval>(),
    Spec::verb::<screenshot::Screenshot>(),
    Spec::verb::<pdf::Pdf>(),
    Spec::verb::<webmcp::Webmcp>(),
];
