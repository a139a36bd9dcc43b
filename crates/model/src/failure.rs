//! The one error that reaches a user.

/// Why something could not be done, and what to do next.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{error}")]
pub struct Failure {
    pub error: String,
    pub hint: String,
    /// It comes of a limit, the request or the machine, and says nothing about the page.
    pub is_blocking: bool,
}

impl Failure {
    pub fn new(error: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { error: error.into(), hint: hint.into(), is_blocking: false }
    }

    pub fn blocking(self) -> Self {
        Self { is_blocking: true, ..self }
    }
}
