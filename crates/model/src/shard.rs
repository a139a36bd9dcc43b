//! One part of a run that was split over several machines.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Failure;

pub const MAX_SHARDS: usize = 1000;

/// Which of how many, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Share {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Share {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let refuse = |cause: &str, hint: &str| Failure::new(format!("--shard {text} {cause}"), hint);
        let numbers = text.split_once('/').and_then(|(index, count)| {
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        match numbers.ok_or_else(|| refuse("is not I/N", "Write it like --shard 2/3."))? {
            Self { count, .. } if !(1..=MAX_SHARDS).contains(&count) => {
                Err(refuse("has no usable number of shards", &format!("Give 1 to {MAX_SHARDS}.")))
            }
            Self { index: 0, count } => Err(refuse(
                "does not exist: shards count from 1",
                &format!(
                    "A Kubernetes indexed job counts from 0: give --shard $((JOB_COMPLETION_INDEX + 1))/{count}."
                ),
            )),
            Self { index, count } if index > count => {
                Err(refuse("does not exist", &format!("Give 1/{count} to {count}/{count}.")))
            }
            share => Ok(share),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    #[serde(flatten)]
    pub share: Share,
    /// How many pages fell to it, and to all shards together.
    pub pages: usize,
    pub total_pages: usize,
    /// Of all shards' pages, without ports and the checkout's path.
    pub pages_digest: String,
    /// Of the version, the flags and the settings that decide what is found.
    pub options_digest: String,
    /// Git's id of the files that were checked out, in a repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
}

impl Shard {
    /// What shows that the two are not parts of one run. It completes "it has …".
    pub fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let differences = [
            (self.share.count != other.share.count, "another number of shards"),
            (self.pages_digest != other.pages_digest, "another list of pages"),
            (self.options_digest != other.options_digest, "other options, settings or another version"),
            (self.tree.is_some() && other.tree.is_some() && self.tree != other.tree, "another commit"),
        ];
        differences.into_iter().find_map(|(holds, difference)| holds.then_some(difference))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_counts_from_one() {
        assert_eq!("2/3".parse(), Ok(Share { index: 2, count: 3 }));
        for text in ["0/3", "4/3", "1/0", "1/1001", "-1/3", "2", "a/b", "1/2/3", ""] {
            assert!(text.parse::<Share>().is_err(), "{text}");
        }
    }
}
