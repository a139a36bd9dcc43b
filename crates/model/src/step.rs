//! One thing that was done to a page, in a form that can be done again.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::named::named;
use crate::text::shorten;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// A pipe line. A locator that survives a reload stands for a uid, and `{{name}}` for a secret.
    pub line: Value,
    /// The page's address afterwards.
    pub url: String,
    /// An action's verdict. Other commands have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    /// The role and name of what it most notably brought up, such as a dialog or a heading.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub appeared: Option<(String, String)>,
    /// The method and address of its first request that may have changed something on the server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wrote: Option<(String, String)>,
    /// If it wrote, the label of the control that it pressed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pressed: Option<String>,
}

/// A pipe line as people read it: `click selector="#buy"`.
pub fn describe_line(line: &Value) -> String {
    let arguments = line.as_object().into_iter().flatten().filter(|(key, _)| *key != "cmd");
    let words = arguments.map(|(key, value)| format!(" {key}={}", shorten(&value.to_string(), 120)));
    format!("{}{}", line["cmd"].as_str().unwrap_or("?"), words.collect::<String>())
}

/// A state of a driven page, and the way to it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Replay {
    pub state: String,
    pub steps: Vec<Step>,
    /// The names that stand for withheld values in the steps.
    pub secrets: Vec<String>,
    /// The first steps were forgotten, so the rest lead nowhere.
    pub is_cut: bool,
    /// The role and name of each dialog, menu and control that was open or selected.
    pub marks: Vec<(String, String)>,
    /// Hashes of its headings and controls, which tell it from another view at the same address.
    pub outline: Vec<String>,
    /// How long after the last step errors or failed requests had still come.
    pub late_ms: u64,
    /// The login that the browser was started with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage_state: Option<String>,
}

named!(FlowStatus { Pass = "PASS", Fail = "FAIL", Blocked = "BLOCKED" });

named!(StepStatus { Passed = "passed", Failed = "failed", Blocked = "blocked", Skipped = "skipped" });

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FlowRecord {
    pub name: String,
    pub status: FlowStatus,
    pub steps: Vec<StepRecord>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StepRecord {
    /// From 1.
    pub step: usize,
    pub cmd: String,
    /// The step in words, without the values that it enters or sends.
    pub description: String,
    pub status: StepStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// Files in the run's folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
}
