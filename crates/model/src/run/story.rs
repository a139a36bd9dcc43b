//! A story of a Storybook, which is audited as a page.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Finding;

const KEY: &str = "story";

/// As the index has it. Its paths are from the folder that Storybook ran in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Story {
    pub id: String,
    /// Its component's place in the sidebar, such as `Forms/Button`.
    pub title: String,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component_path: Option<String>,
    /// The file that has the story.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub import_path: Option<String>,
}

impl Story {
    pub fn file(&self) -> Option<&str> {
        self.component_path.as_deref().or(self.import_path.as_deref())
    }

    /// `story Forms/Button: Primary (src/Button.jsx)`.
    pub fn label(&self) -> String {
        format!("story {self}{}", self.file().map(|file| format!(" ({file})")).unwrap_or_default())
    }
}

impl std::fmt::Display for Story {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}: {}", self.title, self.name)
    }
}

impl Finding {
    pub fn story(&self) -> Option<Story> {
        Story::deserialize(self.data.get(KEY)?).ok()
    }

    pub fn set_story(&mut self, story: &Story) {
        self.data.insert(KEY.into(), serde_json::json!(story));
    }
}
