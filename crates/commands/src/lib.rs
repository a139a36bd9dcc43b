//! The command table, by group. A new command is one file and one row in its group.

mod act;
mod audit;
mod batch;
mod browser;
mod doctor;
mod evidence;
mod fix;
mod flows;
mod install;
mod navigate;
mod observe;
mod profile;
mod read;
mod recheck;
mod report;
mod review;
mod rules;
pub mod site;

use pageglass_session::command::{Group, Spec, Table};

const AUDITING: &[Spec] = &[
    Spec::of::<audit::Audit>(),
    Spec::of::<recheck::Recheck>(),
    Spec::of::<fix::Fix>(),
    Spec::of::<evidence::Evidence>(),
    Spec::of::<report::Report>(),
    Spec::of::<rules::Rules>(),
    Spec::of::<doctor::Doctor>(),
    Spec::of::<install::Install>(),
];

pub static COMMANDS: Table = Table(&[
    Group { name: "audit", specs: AUDITING },
    Group { name: "site", specs: site::SPECS },
    Group { name: "review", specs: review::SPECS },
    Group { name: "navigate", specs: navigate::SPECS },
    Group { name: "act", specs: act::SPECS },
    Group { name: "read", specs: read::SPECS },
    Group { name: "observe", specs: observe::SPECS },
    Group { name: "profile", specs: profile::SPECS },
    Group { name: "flows", specs: flows::SPECS },
    Group { name: "browser", specs: browser::SPECS },
]);
