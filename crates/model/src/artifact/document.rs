//! What a document declares: its head, its ids, its languages, and what it loads from elsewhere.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Element;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Head {
    /// False for an SVG or other XML document, which has no head to judge.
    pub is_html: bool,
    pub title: String,
    /// By `name`, `property` or `http-equiv`, in lower case. None is empty.
    pub metas: BTreeMap<String, String>,
    pub has_canonical: bool,
    /// At whichever width.
    pub has_h1: bool,
    pub shown_h1s: Vec<Element>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RepeatedId {
    pub id: String,
    pub count: u32,
    /// The first few that have it.
    pub holders: Vec<Element>,
    /// A label, a link or an ARIA attribute names it.
    pub is_referenced: bool,
}

/// Running text, with the language that is declared for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Prose {
    pub element: Element,
    pub lang: String,
    pub text: String,
    /// The element is the root, or has a `lang` of its own. Otherwise it is one long paragraph.
    pub is_root: bool,
    pub declares: bool,
}

/// A script, a style sheet or a frame that the document names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Embed {
    pub element: Element,
    pub tag: String,
    pub url: String,
    pub blocks_rendering: bool,
    /// It has an `integrity`, or for a frame a `sandbox`.
    pub is_guarded: bool,
}

/// What any script on the page can read. Values stay in the page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Exposure {
    pub stored: Vec<StoredKey>,
    pub cookies: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StoredKey {
    pub area: String,
    pub key: String,
    pub holds_jwt: bool,
    /// The value is one long word, or JSON with such a word under a token's name.
    pub is_opaque: bool,
    pub wraps_token: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OutwardLink {
    pub element: Element,
    pub url: String,
    /// It opens a tab without `noopener` or `noreferrer`.
    pub shares_opener: bool,
}

/// An internal link that leads nowhere.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DeadLink {
    pub element: Element,
    pub url: String,
    pub end: DeadEnd,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeadEnd {
    Status(u16),
    Unreachable(String),
    /// The page is there without the fragment. Its scripts were not run unless it is this page.
    NoFragment {
        may_be_scripted: bool,
    },
}
