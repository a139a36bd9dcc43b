//! Info findings that nobody asked for are counted, and not listed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pageglass_model::group::Group;
use pageglass_model::{Category, Finding, Severity};
use pageglass_rules::Tier;
use serde_json::Value;

/// A rule of another tier runs only for a command or a flag of its own, which is asking for it.
pub fn is_unasked(finding: &Finding) -> bool {
    let is_everyday = |rule: &pageglass_rules::Rule| matches!(rule.tier, Tier::Default | Tier::Full);
    finding.severity == Severity::Info && pageglass_rules::find(&finding.rule).is_ok_and(is_everyday)
}

/// By category, the largest first.
pub struct Counts(Vec<(Category, usize)>);

impl Counts {
    pub fn of(groups: &[Group]) -> Option<Self> {
        let mut counts = BTreeMap::new();
        for finding in groups.iter().flat_map(|group| &group.0) {
            *counts.entry(finding.category).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| Reverse(*count));
        (!counts.is_empty()).then_some(Self(counts))
    }

    /// `flags` are what else `report` needs.
    pub fn line(&self, flags: &str) -> String {
        let counts: Vec<String> =
            self.0.iter().map(|(category, count)| format!("{count} {category}")).collect();
        format!("info: {}. `report{flags} --info` lists them (over MCP, info: true)", counts.join(", "))
    }

    pub fn json(&self) -> Value {
        self.0.iter().map(|(category, count)| (category.name(), *count)).collect()
    }
}
