//! Compares text, and counts.

use pageglass_model::Failure;
use pageglass_model::text::{matches_pattern, plain};
use regex::Regex;
use serde_json::Value;

use super::Assert;

pub enum Comparison {
    Equals(String),
    Contains(String),
    Matches(Regex),
    /// Part of a URL, where `*` is any text.
    Pattern(String),
}

impl Comparison {
    /// Also the name of its argument.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Equals(_) => "equals",
            Self::Contains(_) => "contains",
            Self::Matches(_) => "matches",
            Self::Pattern(_) => "pattern",
        }
    }

    pub fn expected(&self) -> &str {
        match self {
            Self::Equals(text) | Self::Contains(text) | Self::Pattern(text) => text,
            Self::Matches(regex) => regex.as_str(),
        }
    }

    pub fn claim(&self) -> (&'static str, Value) {
        (self.name(), self.expected().into())
    }

    pub fn holds_for(&self, actual: &str) -> bool {
        match self {
            Self::Equals(text) => actual == text,
            Self::Contains(text) => actual.contains(text),
            Self::Matches(regex) => regex.is_match(actual),
            Self::Pattern(pattern) => matches_pattern(actual, pattern),
        }
    }

    /// For text on a page, where any run of white space reads as one space.
    pub fn ignoring_layout(self) -> Self {
        match self {
            Self::Equals(text) => Self::Equals(plain(&text)),
            Self::Contains(text) if !plain(&text).is_empty() => Self::Contains(plain(&text)),
            other => other,
        }
    }

    /// Where in the text a reader should look.
    pub fn position_in(&self, actual: &str) -> Option<usize> {
        match self {
            Self::Matches(regex) => regex.find(actual).map(|found| found.start()),
            _ => actual.find(self.expected()),
        }
    }
}

impl Assert {
    pub(super) fn comparison(&self) -> Result<Option<Comparison>, Failure> {
        let regex = self.matches.as_deref().map(Regex::new).transpose().map_err(|error| {
            let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
            Failure::new(
                format!("matches is not a valid regex: {cause}"),
                "Use the syntax of Rust's regex crate.",
            )
        })?;
        let given = [
            self.equals.clone().map(Comparison::Equals),
            self.contains.clone().map(Comparison::Contains),
            regex.map(Comparison::Matches),
            self.pattern.clone().map(Comparison::Pattern),
        ];
        Ok(given.into_iter().flatten().next())
    }

    pub(super) fn required_comparison(&self) -> Result<Comparison, Failure> {
        let missing = || Failure::new("assert needs a comparator", "Give equals, contains or matches.");
        self.comparison()?.ok_or_else(missing)
    }

    /// The least and the most that there may be. With no number given, one at least.
    pub(super) fn bounds(&self) -> (usize, Option<usize>) {
        let max = self.count.or(self.max);
        (self.count.or(self.min).unwrap_or(usize::from(max.is_none())), max)
    }

    pub(super) fn allows(&self, count: usize) -> bool {
        let (min, max) = self.bounds();
        count >= min && max.is_none_or(|max| count <= max)
    }

    pub(super) fn count_claim(&self) -> (&'static str, Value) {
        match self.bounds() {
            (min, None) => ("at least", min.into()),
            (min, Some(max)) if min == max => ("exactly", max.into()),
            (0, Some(max)) => ("at most", max.into()),
            (min, Some(max)) => ("between", vec![min, max].into()),
        }
    }
}
