//! A request's and a response's body, with their secrets masked.

use std::time::Duration;

use pageglass_engine::Result;
use pageglass_engine::journal::{Exchange, State};
use pageglass_model::artifact::Outcome;
use pageglass_model::redact::Redactor;
use pageglass_model::text::{decode_checked, shorten};
use pageglass_page::Page;
use tokio::time::Instant;

/// From the start of a request. The browser takes in a body that the page ignores only after a moment.
const BODY_PATIENCE: Duration = Duration::from_secs(1);

pub enum Body {
    Text(String),
    Binary(Vec<u8>),
    /// With the reason.
    Missing(&'static str),
}

impl Body {
    fn of(bytes: Option<Vec<u8>>, missing: &'static str, redactor: &Redactor) -> Self {
        let Some(bytes) = bytes else { return Self::Missing(missing) };
        match decode_checked(&bytes) {
            (text, true) if !text.contains('\0') => {
                // A form's first field is then masked by its name, as the later ones are.
                let masked = redactor.text(&format!("&{text}"));
                Self::Text(masked.strip_prefix('&').unwrap_or(&masked).to_owned())
            }
            _ => Self::Binary(bytes),
        }
    }

    /// None for a request without one.
    pub async fn sent(exchange: &Exchange, page: &Page, redactor: &Redactor) -> Result<Option<Self>> {
        if !exchange.has_request_body {
            return Ok(None);
        }
        let bytes = page.tab().request_body(exchange).await?;
        Ok(Some(Self::of(bytes, "a file, or no longer kept", redactor)))
    }

    pub async fn received(exchange: &Exchange, page: &Page, redactor: &Redactor) -> Result<Self> {
        let request = &exchange.request;
        Ok(match request.status {
            None => Self::Missing("there is no response"),
            // All hops share one id, under which the browser keeps the last one's body.
            Some(status) if exchange.is_redirect() || status == 204 => Self::Text(String::new()),
            Some(_) => {
                let has_ended = |state: &State| {
                    let mut same = state.traffic.exchanges(0).filter(|own| own.number == exchange.number);
                    same.all(|own| own.request.outcome != Outcome::Pending)
                };
                let left = BODY_PATIENCE.saturating_sub(exchange.started.elapsed().unwrap_or_default());
                page.journal().wait(Instant::now() + left, has_ended).await?;
                let is_open = request.outcome == Outcome::Pending;
                let why = if is_open {
                    "the page has not read it to its end"
                } else {
                    "too large, or no longer kept"
                };
                Self::of(page.tab().response_body(exchange).await?, why, redactor)
            }
        })
    }

    /// At most `limit` characters of text, and a note if that is not all of it.
    pub fn shown(&self, limit: usize) -> (Option<String>, Option<String>) {
        match self {
            Self::Text(text) => {
                let (length, shown) = (text.chars().count(), shorten(text, limit));
                (
                    Some(shown),
                    (length > limit).then(|| format!("cut from {length} characters: raise max_body")),
                )
            }
            Self::Binary(bytes) => (None, Some(format!("{} bytes that are not text", bytes.len()))),
            Self::Missing(why) => (None, Some(format!("not available: {why}"))),
        }
    }
}
