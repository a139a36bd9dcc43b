//! What a config makes of findings: which are ignored, and how grave the rest are.

use pageglass_model::config::{Config, Ignore};
use pageglass_model::run::{GapKind, Ignored, NotChecked};
use pageglass_model::{Confidence, Finding, Severity};
use serde_json::Value;

use crate::Judged;

/// Those that apply on this route to a rule with one of these names.
pub fn ignores_of<'a>(names: &[Option<&str>], config: &'a Config, route: &str) -> Vec<&'a Ignore> {
    let applies = |ignore: &&Ignore| {
        ignore.covers_route(route) && (ignore.rule.is_none() || names.contains(&ignore.rule.as_deref()))
    };
    config.ignore.iter().filter(applies).collect()
}

/// For a finding whose page is no longer open.
pub fn ignored_outright(finding: &Finding, config: &Config, route: &str) -> Option<Ignored> {
    let ignores = ignores_of(&[Some(&finding.rule), Some(finding.category.name())], config, route);
    let ignore = ignores
        .into_iter()
        .find(|ignore| ignore.selector.is_none() || ignore.selector == finding.selector)?;
    Some(Ignored { id: finding.id.clone(), rule: finding.rule.clone(), reason: ignore.reason.clone() })
}

/// Whether every warning of the rule is critical there.
pub fn rises_on_critical_routes(rule: &str) -> bool {
    rule == "console"
}

/// A severity that the config gives has the last word, except on what is only a guess.
pub fn grade(finding: &mut Finding, config: &Config, is_critical_route: bool) {
    let is_denied = matches!(finding.data.get("status").and_then(Value::as_u64), Some(401 | 403));
    let is_grave = rises_on_critical_routes(&finding.rule) || (finding.rule == "network" && is_denied);
    if is_critical_route && is_grave && finding.severity == Severity::Warning {
        finding.severity = Severity::Critical;
    }
    let chosen = config.level_of(&finding.rule, finding.category.name()).and_then(|level| level.severity());
    finding.severity = chosen.filter(|_| finding.confidence != Confidence::Low).unwrap_or(finding.severity);
}

/// Pages that load side by side slow each other down. A time that is short enough all the same still passes.
pub fn doubt_timings(judged: &mut Vec<Judged>) -> Vec<NotChecked> {
    let mut slow: Vec<Judged> = judged.extract_if(.., |one| one.verdict.hit.is_timed).collect();
    slow.sort_by_key(|one| std::cmp::Reverse(one.finding.severity));
    let gap = |Judged { finding, .. }| NotChecked {
        reason: slow_beside_others(finding.severity),
        rule: finding.rule,
        kind: GapKind::Truncated,
    };
    slow.into_iter().map(gap).collect()
}

pub fn slow_beside_others(severity: Severity) -> String {
    format!("it was slow while other pages were loading, {severity} at worst: check it with --jobs 1")
}

/// For a gap of `doubt_timings`: alone, the page would have been no slower.
pub fn bound_of_timing(gap: &NotChecked) -> Option<Severity> {
    Severity::ALL.iter().copied().find(|severity| gap.reason == slow_beside_others(*severity))
}
