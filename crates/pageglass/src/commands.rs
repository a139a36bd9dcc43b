//! The command table. A new verb is one file here and one row below.

mod audit;
mod doctor;
mod evidence;
mod recheck;
mod report;
mod rules;

use crate::command::Spec;

pub static TABLE: &[Spec] = &[
    Spec::of::<audit::Audit>(),
    Spec::of::<recheck::Recheck>(),
    Spec::of::<evidence::Evidence>(),
    Spec::of::<report::Report>(),
    Spec::of::<rules::Rules>(),
    Spec::of::<doctor::Doctor>(),
];

pub fn find(name: &str) -> Option<&'static Spec> {
    TABLE.iter().find(|spec| spec.name == name)
}
