//! Verbs that do to a page what a person would.

mod check;
pub(super) mod click;
mod dialog;
mod drag;
mod fill;
mod fill_form;
mod hover;
mod keys;
mod scroll;
mod select;
mod upload;

use pageglass_session::command::Spec;

pub const SPECS: &[Spec] = &[
    Spec::verb::<click::Click>(),
    Spec::verb::<click::Dblclick>(),
    Spec::verb::<hover::Hover>(),
    Spec::verb::<fill::Fill>(),
    Spec::verb::<fill_form::FillForm>(),
    Spec::verb::<keys::Type>(),
    Spec::verb::<keys::Press>(),
    Spec::verb::<select::Select>(),
    Spec::verb::<check::Check>(),
    Spec::verb::<check::Uncheck>(),
    Spec::verb::<upload::Upload>(),
    Spec::verb::<drag::Drag>(),
    Spec::verb::<scroll::Scroll>(),
    Spec::verb::<dialog::Dialog>(),
];
