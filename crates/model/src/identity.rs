//! Tells whether two loads of one address showed the same page.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Identity {
    /// Where the load ended, without the origin.
    pub path: String,
    pub title: String,
    pub heading: String,
    /// How much visible text there is.
    pub characters: usize,
    pub asks_to_sign_in: bool,
    /// It has a link or a button for that.
    pub offers_sign_in: bool,
    /// It paints nothing, or shows an error overlay or only a placeholder.
    pub blank: bool,
    /// Style sheets and scripts that did not load.
    pub failed_assets: usize,
    pub failed_calls: usize,
    /// Calls without an answer, a timer that was too long to wait for, and a placeholder among its content.
    pub awaited: usize,
    /// Hashes of what its scripts threw, and of what they logged as errors.
    pub exceptions: BTreeSet<String>,
    pub console_errors: BTreeSet<String>,
    /// By finding id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub places: BTreeMap<String, Place>,
}

/// Where a finding's element was, for when its selector finds nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    /// The selector of the element around it.
    pub parent: String,
    pub tag: String,
    /// Its first ones.
    pub words: String,
}

/// What became of an element that had a finding.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    Shown,
    Hidden,
    /// It is painted where no scrolling reaches.
    OutOfSight,
    /// By a modal, or a layer over the whole viewport.
    Covered,
    /// From a place that is still there, and shows other content.
    Gone,
    /// Neither it nor its place was found.
    Unseen,
    /// For a timing: it now takes this many milliseconds.
    Timed(u32),
    /// It shows, and the edit has done this to the design around it.
    Harmed(String),
}

/// Below this, one changed sentence is most of a page.
const MIN_COMPARABLE_CHARACTERS: usize = 80;

impl Identity {
    /// Adds what a load as another device showed. Whatever casts doubt on one of them casts it on both.
    pub fn join(&mut self, other: Self) {
        self.characters = self.characters.min(other.characters);
        self.asks_to_sign_in |= other.asks_to_sign_in;
        self.offers_sign_in |= other.offers_sign_in;
        self.blank |= other.blank;
        self.failed_assets += other.failed_assets;
        self.failed_calls += other.failed_calls;
        self.awaited += other.awaited;
        self.exceptions.extend(other.exceptions);
        self.console_errors.extend(other.console_errors);
        for (id, place) in other.places {
            self.places.entry(id).or_insert(place);
        }
    }

    pub fn throws_more_than(&self, earlier: &Self) -> bool {
        !self.exceptions.is_subset(&earlier.exceptions)
    }

    /// A framework that catches a component's exception still logs it.
    pub fn has_more_errors_than(&self, earlier: &Self) -> bool {
        self.throws_more_than(earlier) || !self.console_errors.is_subset(&earlier.console_errors)
    }

    /// Why content that this load lacks may still be a part of the page.
    pub fn reason_for_less_than(&self, earlier: &Self) -> Option<&'static str> {
        [
            (self.awaited > earlier.awaited, "the page still waits for something"),
            (self.failed_calls > earlier.failed_calls, "a call of the page now fails"),
            (self.offers_sign_in && !earlier.offers_sign_in, "the page now offers to sign in"),
        ]
        .into_iter()
        .find_map(|(holds, reason)| holds.then_some(reason))
    }

    /// Why a finding's absence from this load says nothing about the page of `earlier`.
    pub fn departure_from(&self, earlier: &Self) -> Option<String> {
        let has_shrunk =
            earlier.characters >= MIN_COMPARABLE_CHARACTERS && self.characters * 3 < earlier.characters;
        let is_renamed =
            !earlier.heading.is_empty() && self.title != earlier.title && self.heading != earlier.heading;
        Some(if self.blank {
            "the page is blank, or shows an error overlay or a placeholder".to_owned()
        } else if self.asks_to_sign_in && !earlier.asks_to_sign_in {
            "the page now asks to sign in".to_owned()
        } else if self.failed_assets > earlier.failed_assets {
            "a style sheet or script no longer loads".to_owned()
        } else if earlier.blank {
            return None;
        } else if self.path != earlier.path {
            format!("the address now leads to {}", self.path)
        } else if has_shrunk {
            "most of the page's content is gone".to_owned()
        } else if is_renamed {
            format!("another page answers, titled {:?}", self.title)
        } else {
            return None;
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shop() -> Identity {
        Identity {
            path: "/".into(),
            title: "Shop".into(),
            heading: "Plans".into(),
            characters: 900,
            ..Identity::default()
        }
    }

    #[test]
    fn an_edited_page_is_the_same_page() {
        assert_eq!(
            Identity { heading: "Our plans".into(), characters: 500, ..shop() }.departure_from(&shop()),
            None
        );
        assert_eq!(shop().departure_from(&Identity { blank: true, ..Identity::default() }), None);
    }

    #[test]
    fn a_stand_in_is_not() {
        for other in [
            Identity { blank: true, ..shop() },
            Identity { asks_to_sign_in: true, ..shop() },
            Identity { failed_assets: 1, ..shop() },
            Identity { path: "/welcome".into(), ..shop() },
            Identity { characters: 20, ..shop() },
            Identity { title: "Error".into(), heading: "Something went wrong".into(), ..shop() },
        ] {
            assert!(other.departure_from(&shop()).is_some(), "{other:?}");
        }
    }
}
