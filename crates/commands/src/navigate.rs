//! Verbs that go somewhere, or wait to get there.

mod arrival;
mod frame;
mod goto;
mod history;
mod tabs;
mod wait;

use pageglass_session::command::Spec;

pub const SPECS: &[Spec] = &[
    Spec::verb::<goto::Goto>(),
    Spec::verb::<history::Back>(),
    Spec::verb::<history::Forward>(),
    Spec::verb::<history::Reload>(),
    Spec::verb::<history::History>(),
    Spec::verb::<tabs::Tabs>(),
    Spec::verb::<frame::Frame>(),
    Spec::verb::<wait::Wait>(),
];
