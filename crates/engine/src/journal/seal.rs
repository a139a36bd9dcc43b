//! What may not leave a document.

use serde::Serialize;

/// Each holds back what the one before it does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Seal {
    #[default]
    Open,
    Writes,
    /// No form is submitted, no window opens, and the top frame keeps its document.
    Whole,
    /// No script fetches anything.
    Silent,
}
