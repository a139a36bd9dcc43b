//! Commands that judge a change, a release or a design.

mod design;
mod pr;
mod release_notes;

use pageglass_session::command::Spec;

pub const SPECS: &[Spec] =
    &[Spec::of::<pr::Pr>(), Spec::of::<release_notes::ReleaseNotes>(), Spec::of::<design::Design>()];
