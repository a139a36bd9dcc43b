//! Whether a rule that was cut short could have failed the run.

use pageglass_model::Severity;
use pageglass_model::config::{Config, Level};
use pageglass_model::run::{CutShort, GapKind, NotChecked, PageResult, Run};

use crate::{LiveFinding, Trait, grading};

/// The least severity that fails a run, if any does.
pub fn limit_of(config: &Config) -> Option<Severity> {
    config.fail_on.unwrap_or(Level::Critical).severity()
}

/// At the config's own limit.
pub fn weigh(run: &mut Run, config: &Config) {
    weigh_at(run, limit_of(config), config)
}

/// Fills in each page's `cut_short`. What a shard's own config made of a rule stands.
pub fn weigh_at(run: &mut Run, limit: Option<Severity>, config: &Config) {
    for page in &mut run.pages {
        let weighed = |gap: &NotChecked| {
            let known = page.cut_short.iter().find(|cut| cut.rule == gap.rule);
            let gravest = known.map_or_else(|| gravest(gap, page, config), |cut| cut.gravest);
            CutShort { rule: gap.rule.clone(), gravest, fails_run: limit.is_some() && gravest >= limit }
        };
        page.cut_short =
            page.not_checked.iter().filter(|gap| gap.kind == GapKind::Truncated).map(weighed).collect();
    }
}

fn gravest(gap: &NotChecked, page: &PageResult, config: &Config) -> Option<Severity> {
    let Ok(rule) = crate::find(&gap.rule) else { return Some(Severity::Critical) };
    let (category, route) = (rule.category.name(), page.route.as_deref().unwrap_or_default());
    let ignores = grading::ignores_of(&[Some(rule.name), Some(category)], config, route);
    if ignores.iter().any(|ignore| ignore.selector.is_none()) {
        return None;
    }
    let own = match page.is_critical && rule.has(Trait::RisesOnCriticalRoutes) {
        true => Severity::Critical,
        false => bound_of_timing(gap).unwrap_or(rule.gravest()),
    };
    Some(config.level_of(rule.name, category).and_then(Level::severity).unwrap_or(own))
}

/// Pages that load side by side slow each other down. A time that is short enough all the same still passes.
pub fn doubt_timings(live: &mut Vec<LiveFinding>) -> Vec<NotChecked> {
    let mut slow: Vec<LiveFinding> = live.extract_if(.., |one| one.hit.is_timed).collect();
    slow.sort_by_key(|one| std::cmp::Reverse(one.finding.severity));
    let gap = |LiveFinding { finding, .. }| NotChecked {
        reason: slow_beside_others(finding.severity),
        rule: finding.rule,
        kind: GapKind::Truncated,
    };
    slow.into_iter().map(gap).collect()
}

fn slow_beside_others(severity: Severity) -> String {
    format!("it was slow while other pages were loading, {severity} at worst: check it with --jobs 1")
}

/// For a gap of `doubt_timings`: alone, the page would have been no slower.
fn bound_of_timing(gap: &NotChecked) -> Option<Severity> {
    Severity::ALL.iter().copied().find(|severity| gap.reason == slow_beside_others(*severity))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn gravest_of(rule: &str, reason: &str, is_critical: bool, config: Value) -> Option<Severity> {
        let gap = NotChecked { rule: rule.into(), reason: reason.into(), kind: GapKind::Truncated };
        let page = PageResult { is_critical, route: Some("/".into()), ..PageResult::checked("/".into()) };
        gravest(&gap, &page, &serde_json::from_value(config).unwrap())
    }

    #[test]
    fn a_rule_counts_as_the_gravest_that_it_could_have_found() {
        let [warning, critical] = [Severity::Warning, Severity::Critical].map(Some);
        assert_eq!(gravest_of("network", "", false, json!({})), critical);
        assert_eq!(gravest_of("console", "", false, json!({})), warning);
        assert_eq!(gravest_of("console", "", true, json!({})), critical);
        assert_eq!(gravest_of("console", "", true, json!({ "rules": { "runtime": "warning" } })), warning);
        let ignoring = |selector: Value| json!({ "ignore": [{ "rule": "network", "selector": selector, "reason": "known" }] });
        assert_eq!(gravest_of("network", "", false, ignoring(Value::Null)), None);
        assert_eq!(gravest_of("network", "", false, ignoring("#chat".into())), critical);
    }

    #[test]
    fn a_time_taken_beside_other_pages_is_no_worse_alone() {
        for severity in [Severity::Warning, Severity::Critical] {
            let reason = slow_beside_others(severity);
            assert_eq!(gravest_of("perf_lcp", &reason, false, json!({})), Some(severity));
        }
    }
}
