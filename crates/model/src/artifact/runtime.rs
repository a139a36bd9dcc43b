//! What the page logged, threw and requested.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::named::named;

/// A place in a served script or document. Lines and columns count from 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StackFrame {
    pub function: String,
    pub url: String,
    pub line: u32,
    pub column: u32,
}

named!(ConsoleLevel { Log = "log", Warning = "warning", Error = "error" });

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ConsoleMessage {
    pub level: ConsoleLevel,
    pub text: String,
    pub stack: Vec<StackFrame>,
    /// The browser wrote it about a request that failed.
    pub about_request: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exception {
    pub message: String,
    pub stack: Vec<StackFrame>,
    /// A rejected promise that nothing handled.
    pub in_promise: bool,
}

named!(IssueKind { Csp = "csp", MixedContent = "mixed_content", Cookie = "cookie", Deprecation = "deprecation", Other = "other" });

/// What the browser's own checks say of the page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Issue {
    pub kind: IssueKind,
    /// The directive, the reason or the feature.
    pub code: String,
    /// The address or the cookie that it is about.
    pub about: String,
    /// The browser refused it, and did not only warn.
    pub is_enforced: bool,
    pub stack: Vec<StackFrame>,
}

named!(HabitKind {
    SyncXhr = "sync_xhr",
    DocumentWrite = "document_write",
    ServiceWorker = "service_worker",
    Debugger = "debugger",
    Eval = "eval",
});

/// A call that a script made, or a statement that one holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Habit {
    pub kind: HabitKind,
    #[serde(default)]
    pub url: String,
    /// What was written, the error, or the code around the statement.
    pub detail: String,
    pub stack: Vec<StackFrame>,
    #[serde(default)]
    pub is_minified: bool,
}

/// A response that breaks the schema which the config gives it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Breach {
    pub request: Request,
    pub contract: String,
    /// Each names a place in the body, and never a value.
    pub errors: Vec<String>,
}

/// What Lighthouse made of a page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LighthouseReport {
    pub version: String,
    pub final_url: String,
    /// From 0 to 100, by category.
    pub scores: std::collections::BTreeMap<String, f64>,
    pub metrics: std::collections::BTreeMap<String, f64>,
    pub failed: Vec<LighthouseAudit>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LighthouseAudit {
    pub id: String,
    pub category: String,
    pub title: String,
    pub score: f64,
    /// What it counts for in its category's score.
    pub weight: f64,
    pub display: String,
    /// Selectors or addresses.
    pub items: Vec<String>,
}

named!(ResourceKind {
    Document = "document",
    Stylesheet = "stylesheet",
    Script = "script",
    Image = "image",
    Font = "font",
    Media = "media",
    Fetch = "fetch",
    Stream = "stream",
    Beacon = "beacon",
    Other = "other",
});

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Pending,
    Finished,
    /// The page or the browser withdrew it.
    Cancelled,
    /// The origin policy stopped it.
    Blocked,
    Failed(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub url: String,
    pub method: String,
    pub kind: ResourceKind,
    pub status: Option<u16>,
    pub status_text: String,
    pub outcome: Outcome,
    /// Where it was made: a script's stack, or the line of the document or sheet.
    pub initiator: Vec<StackFrame>,
    #[serde(default)]
    pub delivery: Box<Delivery>,
}

/// How a request went, by the browser's own clock.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub started_ms: f64,
    /// From when it was sent until its response began, and from its start until that had ended.
    pub waited_ms: Option<f64>,
    pub took_ms: Option<f64>,
    pub mime: String,
    /// The response's, of those that rules read. Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// Decoded, and as it travelled.
    pub bytes: u64,
    pub wire_bytes: u64,
    /// Equal for equal bodies of requests. None if the browser did not tell the body.
    pub body_digest: Option<String>,
    /// The addresses that redirected to it.
    pub redirects: Vec<String>,
    pub is_redirect: bool,
    pub is_top_document: bool,
    /// The script of a worker. The end of a shared one's is never told.
    #[serde(default)]
    pub is_of_worker: bool,
}

impl Delivery {
    pub fn header(&self, wanted: &str) -> Option<&str> {
        self.headers.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }
}

impl Request {
    pub fn new(url: String, method: String, kind: ResourceKind) -> Self {
        Self {
            url,
            method,
            kind,
            status: None,
            status_text: String::new(),
            outcome: Outcome::Pending,
            initiator: Vec::new(),
            delivery: Box::default(),
        }
    }

    /// The error status or the network error, if there was one.
    pub fn failure(&self) -> Option<String> {
        match (self.status, &self.outcome) {
            (Some(status @ 400..), _) => {
                Some(format!("HTTP {status} {}", self.status_text).trim_end().to_owned())
            }
            (_, Outcome::Failed(cause)) => Some(cause.clone()),
            _ => None,
        }
    }
}
