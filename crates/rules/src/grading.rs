//! What a config makes of findings: which are ignored, and how grave the rest are.

use pageglass_model::config::{Config, Ignore};
use pageglass_model::run::Ignored;
use pageglass_model::{Confidence, Finding, Severity};
use serde_json::Value;

use crate::{Trait, rule_of};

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

/// A severity that the config gives has the last word, except on what is only a guess.
pub fn grade(finding: &mut Finding, config: &Config, is_critical_route: bool) {
    let is_denied = matches!(finding.data.get("status").and_then(Value::as_u64), Some(401 | 403));
    let is_grave = rule_of(finding).is_some_and(|rule| {
        rule.has(Trait::RisesOnCriticalRoutes) || (rule.has(Trait::RisesWhereDenied) && is_denied)
    });
    if is_critical_route && is_grave && finding.severity == Severity::Warning {
        finding.severity = Severity::Critical;
    }
    let chosen = config.level_of(&finding.rule, finding.category.name()).and_then(|level| level.severity());
    finding.severity = chosen.filter(|_| finding.confidence != Confidence::Low).unwrap_or(finding.severity);
}
