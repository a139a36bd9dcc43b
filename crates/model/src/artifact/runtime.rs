//! What the page logged, threw and requested.

use serde::{Deserialize, Serialize};

use crate::finding::named;

/// A place in a served script or document. Lines and columns count from 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StackFrame {
    pub function: String,
    pub url: String,
    pub line: u32,
    pub column: u32,
}

named!(ConsoleLevel { Warning = "warning", Error = "error" });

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
