//! What a control was to hold, and what it holds.

use pageglass_model::redact::MASK;
use pageglass_model::text::shorten;
use pageglass_page::drive::Field;
use serde_json::{Value, json};

use super::verdict::Kept;

pub struct ReadBack {
    pub requested: Value,
    pub actual: Value,
    pub kept: Kept,
    pub is_secret: bool,
}

/// What is left of a value without its format.
fn essence(text: &str) -> String {
    text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

impl ReadBack {
    pub fn of_text(requested: &str, before: &Field, after: Option<Field>) -> Self {
        let actual = after.and_then(|field| field.value);
        let kept = match &actual {
            None => Kept::Unread,
            Some(actual) if actual == requested && before.value.as_deref() == Some(requested) => {
                Kept::Already
            }
            Some(actual) if actual == requested => Kept::Verbatim,
            Some(actual) if essence(actual) == essence(requested) && !essence(actual).is_empty() => {
                Kept::Reformatted
            }
            Some(_) => Kept::No,
        };
        Self { requested: requested.into(), actual: actual.into(), kept, is_secret: before.is_secret }
    }

    /// Typed text joins what was there.
    pub fn of_typing(typed: &str, before: &Field, after: Option<Field>) -> Self {
        let whole = Self::of_text(typed, before, after);
        let kept = match whole.actual.as_str() {
            None => Kept::Unread,
            Some(actual) if before.value.as_deref() == Some(actual) => Kept::No,
            Some(actual) if actual.contains(typed) => Kept::Verbatim,
            Some(actual) if essence(actual).contains(&essence(typed)) => Kept::Reformatted,
            Some(_) => Kept::No,
        };
        Self { kept, ..whole }
    }

    pub fn of_checked(wanted: bool, before: &Field, after: Option<Field>) -> Self {
        let actual = after.map(|field| field.is("checked"));
        let kept = match actual {
            None => Kept::Unread,
            Some(actual) if actual != wanted => Kept::No,
            Some(_) if before.is("checked") == wanted && !before.is("mixed") => Kept::Already,
            Some(_) => Kept::Verbatim,
        };
        Self { requested: wanted.into(), actual: actual.into(), kept, is_secret: false }
    }

    pub fn is_verbatim(&self) -> bool {
        self.kept <= Kept::Verbatim
    }

    pub fn json(&self) -> Value {
        let shown = |value: &Value| match value.as_str() {
            Some(text) if self.is_secret && !text.is_empty() => MASK.into(),
            Some(text) => shorten(text, 120).into(),
            None => value.clone(),
        };
        json!({ "requested": shown(&self.requested), "actual": shown(&self.actual), "verbatim": self.is_verbatim() })
    }

    pub fn line(&self) -> String {
        let json = self.json();
        match self.is_verbatim() {
            true => format!("holds {}", json["actual"]),
            false => format!("holds {}, not {}", json["actual"], json["requested"]),
        }
    }
}
