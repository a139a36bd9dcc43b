//! A driven page's content and styles.

use pageglass_engine::Result;
use pageglass_model::Rect;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Located, Scope};
use crate::Page;
use crate::page::{Origin, Suspect};

#[derive(Deserialize)]
pub struct Markup {
    pub html: String,
    pub truncated: bool,
}

#[derive(Deserialize)]
pub struct Records {
    pub count: usize,
    /// The first of them.
    pub records: Vec<Map<String, Value>>,
}

#[derive(Deserialize)]
pub struct Styles {
    /// In its own document.
    pub bounds: Rect,
    pub computed: Vec<(String, String)>,
    pub winners: Vec<Winner>,
}

#[derive(Deserialize)]
pub struct Winner {
    pub suspect: Suspect,
    /// The longhands that it decides.
    pub won: Vec<String>,
    /// Another declaration decides some that it sets.
    pub is_partial: bool,
}

impl Page {
    pub async fn rendered_html(&self, scope: &Scope) -> Result<Markup> {
        self.ask(&scope.frame, "renderedHtml", json!([])).await
    }

    pub async fn records(&self, scope: &Scope, within: Option<&Located>) -> Result<Records> {
        let frame = within.map_or(&scope.frame, |element| &element.scope.frame);
        self.drive(frame, "extractRecords", json!([within.map(Located::uid)])).await
    }

    /// With no properties named, all that are declared.
    pub async fn styles(&self, element: &Located, properties: &[String]) -> Result<Styles> {
        // This brings the text of sheets from other origins.
        self.media_boundaries(&self.look().await?).await?;
        self.ask(&element.scope.frame, "winningStyles", json!([element.uid(), properties])).await
    }

    /// For a winner of the last call to `styles`.
    pub async fn origin_of(&self, element: &Located, winner: &Winner) -> Result<Origin> {
        self.call(&element.scope.frame, "originOf", json!([winner.suspect.index])).await
    }
}
