//! One thing that was done to a page, in a form that can be done again.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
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
}
