//! One thing that is wrong with a page, as the JSON contract shows it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::named::named;
use crate::{Condition, EngineName, Rect, Widths};

named!(Severity { Info = "info", Warning = "warning", Critical = "critical" });

named!(Confidence { Low = "low", Medium = "medium", High = "high" });

named!(Origin {
    DeterministicRule = "deterministic_rule",
    AccessibilityEngine = "accessibility_engine",
    ScreenshotDiff = "screenshot_diff",
    VisionReview = "vision_review",
});

named!(Standing { New = "new", Persisting = "persisting" });

named!(Category {
    Runtime = "runtime",
    Layout = "layout",
    Network = "network",
    Content = "content",
    Accessibility = "accessibility",
    Performance = "performance",
    Seo = "seo",
    Style = "style",
    Security = "security",
    Regression = "regression",
    Flow = "flow",
    Design = "design",
});

named!(
    /// How a source position was found. `served` is a position in the file as the browser got it.
    Via { Framework = "framework", SourceMap = "source_map", DevServer = "dev_server", Search = "search", Served = "served" }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Metric {
    pub value: f64,
    pub limit: f64,
    pub unit: String,
}

impl Metric {
    /// How far the value is on the wrong side of its limit, whichever side that is.
    pub fn excess(&self) -> f64 {
        (self.value - self.limit).abs()
    }
}

/// The source line responsible, and for CSS the declaration on it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    pub file: String,
    /// Counted from 1. Absent for rules that a script made and no file holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The selector of the CSS rule, as served.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// The utility class that carries the declaration.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// The rule at this line lacks the declaration.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub missing: bool,
    /// How that brings the finding about, in a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    pub via: Via,
}

impl Cause {
    pub fn at(file: String, line: Option<u32>, column: Option<u32>, via: Via) -> Self {
        let (property, value, selector, class) = (None, None, None, None);
        Self { file, line, column, property, value, selector, class, missing: false, why: None, via }
    }

    /// `property: value`, after the utility class if there is one.
    pub fn declaration(&self) -> Option<String> {
        let class = self.class.as_ref().map(|class| format!("class {class}, ")).unwrap_or_default();
        let lack = if self.missing { "lacks " } else { "" };
        Some(format!("{class}{lack}{}: {}", self.property.as_ref()?, self.value.as_ref()?))
    }

    /// `file:line`.
    pub fn place(&self) -> String {
        place(&self.file, self.line)
    }
}

/// Where an element is written.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    /// Relative to `--source`.
    pub file: String,
    /// Of its tag, counted from 1. Absent where only its component's file is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// The one that the tag is written in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
    pub via: Via,
}

impl Source {
    /// `file:line`.
    pub fn place(&self) -> String {
        place(&self.file, self.line)
    }
}

fn place(file: &str, line: Option<u32>) -> String {
    line.map_or_else(|| file.to_owned(), |line| format!("{file}:{line}"))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fix {
    /// A rule that makes the change when added to the page.
    pub css: String,
    /// The new declarations alone.
    pub change: String,
    /// In the live page it cleared its whole group, kept the design and brought no new finding.
    /// No other is offered, but a stored run may have some.
    pub verified: bool,
    /// A unified diff, where the source is known and has these lines in UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
    /// Why it has none, where a file's encoding is the reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_patch: Option<String>,
    /// The same as replacements, which combine where patches to neighbouring lines would not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<TextEdit>,
    /// Why it does not hold together with the page's other fixes, or why it is not verified.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A replacement in a file of the project.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct TextEdit {
    /// Relative to `--source`.
    pub file: String,
    /// Of the file as the audit read it.
    pub digest: String,
    /// In bytes, without its end.
    pub range: [usize; 2],
    pub text: String,
    /// What stood there, by which a file that has the edit can be told from one that has changed otherwise.
    #[serde(default)]
    pub replaces: String,
    /// What stood before it and after it, as much as tells its place from any other once the file has changed.
    #[serde(default)]
    pub around: [String; 2],
}

impl TextEdit {
    pub fn overlaps(&self, other: &Self) -> bool {
        self.file == other.file && self.range[0] < other.range[1] && other.range[0] < self.range[1]
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub id: String,
    pub rule: String,
    pub category: Category,
    pub severity: Severity,
    pub confidence: Confidence,
    pub origin: Origin,
    /// The target as it was requested.
    pub url: String,
    pub state: String,
    /// It holds only under this condition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<Condition>,
    /// The one that it was measured in.
    pub engine: EngineName,
    /// In a run of several engines: all in which it occurs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub engines: Vec<EngineName>,
    pub message: String,
    pub expected: String,
    pub selector: Option<String>,
    pub related: Vec<String>,
    /// In page coordinates. It and the metric were taken at the width `measured_at`, where the finding is worst.
    #[serde(rename = "box")]
    pub bounds: Option<Rect>,
    pub measured_at: Option<u32>,
    /// The box at each pictured viewport width where the finding holds.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub boxes: BTreeMap<u32, Rect>,
    /// Empty when the finding does not depend on the viewport.
    pub widths: Widths,
    pub metric: Option<Metric>,
    pub wcag: Vec<String>,
    pub act: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    /// Why it has no fix, though one was looked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_fix: Option<String>,
    /// One change clears all findings of a group. Where no cause is known, they are those that look alike.
    pub group: String,
    pub data: Map<String, Value>,
    /// For a state that `--full` opened: the pipe lines that lead there from the loaded page.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Value>,
    #[serde(default, flatten)]
    pub past: Past,
}

/// What earlier runs and the repository know of a finding.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Past {
    /// Against the accepted set, or else the previous run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Standing>,
    /// It comes and goes with no change to the code.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub noisy: bool,
    /// Of a noisy timing, which was lowered to info.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original_severity: Option<Severity>,
    /// Those that touched a new finding's cause, its line's first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<Commit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Commit {
    /// Or `uncommitted`.
    pub hash: String,
    pub subject: String,
    /// As opposed to another line of the file.
    pub touches_line: bool,
}

impl Finding {
    /// Its metric if that is a time, which the machine's load changes.
    pub fn timing(&self) -> Option<&Metric> {
        self.metric.as_ref().filter(|metric| metric.unit == "ms")
    }

    /// The state that `--full` opened, if it is in one.
    pub fn opened_state(&self) -> Option<&str> {
        (!self.steps.is_empty()).then_some(&self.state)
    }

    /// What a screenshot must have been taken under in order to show it.
    pub fn shown_under(&self) -> Option<&str> {
        self.opened_state()
            .or(self.condition.map(Condition::name))
            .or_else(|| self.data.get("color_scheme")?.as_str())
            .or_else(|| self.data.get("layer")?.as_str())
    }
}

/// A short hash that is the same on every machine and in every release.
pub fn stable_id(prefix: &str, parts: &[&str]) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    let digits: String = hash.finalize().iter().take(6).map(|byte| format!("{byte:02x}")).collect();
    format!("{prefix}_{digits}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_hash_never_changes() {
        assert_eq!(stable_id("fnd", &["layout_overflow", "/", "default", "#plans"]), "fnd_73390105f148");
    }

    #[test]
    fn moving_a_boundary_between_parts_changes_the_id() {
        assert_ne!(stable_id("fnd", &["ab", "c"]), stable_id("fnd", &["a", "bc"]));
    }
}
