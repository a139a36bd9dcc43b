//! What a framework, in development, says made an element. All of it is the page's word.

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::markup::Markup;

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stack {
    React,
    Vue,
    Svelte,
    Astro,
    Angular,
    Lit,
    /// There may be more makers, and nothing tells of them.
    #[default]
    Unknown,
}

/// One tag as it runs: an element's, or a component's.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Maker {
    pub stack: Stack,
    pub name: String,
    pub is_element: bool,
    pub is_empty: bool,
    /// The component that it is written in, and that one's file.
    pub owner: String,
    pub file: Option<String>,
    /// Its owner's code is in the page, and not on a server.
    pub has_code: bool,
    /// Its line and column, and those of all of its owner's tags.
    pub place: Option<(u32, u32)>,
    pub places: Vec<(u32, u32)>,
    /// The `stack` of an error that was made with it, and of one made with its first child.
    pub trace: String,
    pub child_trace: String,
    /// Its trace may be that of another tag, whose place it has taken.
    pub is_reused: bool,
    /// What it was given, with the values that are short strings.
    pub props: Vec<(String, Option<String>)>,
    pub text: Option<String>,
}

impl Markup<'_> {
    /// For each element of a document: its own, then its component's, and so on outwards.
    pub async fn makers(&self, frame: &FrameId, nodes: &[u32]) -> Result<Vec<Result<Vec<Maker>>>> {
        let all = self.core.call_for_all(frame, "makersOf", nodes.iter().map(|node| json!([node]))).await?;
        let read =
            |told: Vec<Value>| told.into_iter().map(|one| serde_json::from_value(one).unwrap_or_default());
        Ok(all.into_iter().map(|told| Ok(read(told?).collect())).collect())
    }
}
