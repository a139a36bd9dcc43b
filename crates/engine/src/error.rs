//! What can go wrong between us and a page.

use pageglass_model::{Failure, Lack};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("the browser exited")]
    BrowserGone,
    #[error("the page crashed its renderer")]
    Crashed,
    #[error("the browser stopped drawing the page")]
    Stalled,
    #[error("the tab was closed")]
    Closed,
    #[error("a dialog is open, and the page waits for its answer")]
    DialogOpen,
    #[error("the page did not answer within {0} s")]
    Unresponsive(u64),
    #[error("the page navigated away while it was being checked")]
    Navigated,
    #[error("the browser refused a call: {0}")]
    Protocol(String),
    #[error("a probe failed in the page: {0}")]
    Script(String),
    #[error("{0}")]
    Unsupported(#[from] Lack),
    #[error("{0}")]
    Explained(#[from] Failure),
}

impl Error {
    /// Whether nothing more can be learnt from this page, as opposed to one probe having failed.
    pub fn ends_page(&self) -> bool {
        !matches!(self, Self::Protocol(_) | Self::Script(_) | Self::Unsupported(_))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let hint = match error {
            Error::Explained(failure) => return failure,
            Error::Unsupported(lack) => return lack.into(),
            Error::BrowserGone | Error::Crashed | Error::Stalled => {
                "Run it again. If it repeats, check that the machine has memory to spare."
            }
            Error::Closed => "`tabs` lists those that are open.",
            Error::DialogOpen => "Answer it with `dialog accept` or `dialog dismiss`.",
            Error::Unresponsive(_) => "Look for a script that never yields, such as an endless loop.",
            Error::Navigated => "Audit the address that it ends up at.",
            Error::Protocol(_) | Error::Script(_) => {
                "Run `pageglass doctor`, and report this if the browser is sound."
            }
        };
        Self { is_blocking: matches!(error, Error::BrowserGone), ..Self::new(error.to_string(), hint) }
    }
}
