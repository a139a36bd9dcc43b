//! The command table, by group. A new command is one file and one row in its group.

mod act;
mod audit;
mod batch;
mod browser;
mod doctor;
mod evidence;
mod flows;
mod navigate;
mod observe;
mod profile;
mod read;
mod recheck;
mod report;
mod review;
mod rules;
pub(crate) mod site;

use pageglass_model::Failure;

use crate::command::Spec;

pub struct Group {
    /// As `mcp --tools` takes it.
    pub name: &'static str,
    pub specs: &'static [Spec],
}

const AUDITING: &[Spec] = &[
    Spec::of::<audit::Audit>(),
    Spec::of::<recheck::Recheck>(),
    Spec::of::<evidence::Evidence>(),
    Spec::of::<report::Report>(),
    Spec::of::<rules::Rules>(),
    Spec::of::<doctor::Doctor>(),
];

pub static GROUPS: &[Group] = &[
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
];

pub fn all() -> impl Iterator<Item = &'static Spec> {
    GROUPS.iter().flat_map(|group| group.specs)
}

/// By its name or an alias. `fill_form` is `fill-form`.
pub fn find(name: &str) -> Option<&'static Spec> {
    let name = name.replace('_', "-");
    all().find(|spec| spec.name == name || spec.aliases.contains(&name.as_str()))
}

pub fn unknown(name: &str) -> Failure {
    let nearest = all().map(|spec| (strsim::damerau_levenshtein(name, spec.name), spec.name)).min();
    let hint = match nearest {
        Some((..=2, near)) => format!("Did you mean {near}?"),
        _ => format!("The commands are: {}.", all().map(|spec| spec.name).collect::<Vec<_>>().join(", ")),
    };
    Failure::new(format!("there is no command {name:?}"), hint)
}
