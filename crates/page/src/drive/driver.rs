//! Input to a page: keys, form controls and panes.

mod aim;

use std::path::PathBuf;
use std::sync::Arc;

pub use aim::Aim;
use pageglass_engine::Result;
use pageglass_engine::journal::Event;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::element::{Brief, Field, FieldKind, Located, Scope};
use super::locator::{Locator, unless_gone};
use crate::core::Core;
use crate::keyboard::Chord;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Choice {
    Made { chosen: Vec<String> },
    NotOffered { missing: String, options: Vec<String> },
}

#[derive(Deserialize, Serialize)]
pub struct Scrolled {
    pub x: i64,
    pub y: i64,
    pub max_y: i64,
    /// Where nothing scrolls by itself, how far to turn the wheel: a script may be listening.
    #[serde(skip_serializing)]
    pub wheel: Option<(f64, f64)>,
}

pub struct Driver {
    core: Arc<Core>,
    locator: Arc<Locator>,
}

impl Driver {
    pub(crate) fn new(core: Arc<Core>, locator: Arc<Locator>) -> Self {
        Self { core, locator }
    }

    pub async fn press(&self, chord: &Chord) -> Result<()> {
        self.core.press(chord).await
    }

    pub async fn next_frame(&self) -> Result<()> {
        self.core.next_frame().await
    }

    /// The control that a label or a wrapper stands for, or else the element itself, and what it held
    /// when it was found.
    pub async fn control_for(&self, element: &Located) -> Result<Option<(Located, Field)>> {
        if let Some(field) = element.field.clone().filter(|field| field.kind != FieldKind::Other) {
            return Ok(Some((element.clone(), self.noting_secret(field))));
        }
        let found: Option<(Brief, Field)> =
            self.locator.drive(&element.scope.frame, "controlFor", json!([element.uid()])).await?;
        Ok(found.map(|(brief, field)| {
            (Located { brief, scope: element.scope.clone(), field: None }, self.noting_secret(field))
        }))
    }

    /// None once the element has left the page.
    pub async fn field(&self, element: &Located) -> Result<Option<Field>> {
        let field: Option<Field> =
            unless_gone(self.core.ask(&element.scope.frame, "readField", json!([element.uid()])).await)?;
        Ok(field.map(|field| self.noting_secret(field)))
    }

    fn noting_secret(&self, field: Field) -> Field {
        if let Some(secret) = field.value.clone().filter(|_| field.is_secret) {
            self.core.journal.record(Event::Secrets(vec![secret]));
        }
        field
    }

    /// Whether it took the focus and kept it.
    pub async fn focus(&self, element: &Located, selects_all: bool) -> Result<bool> {
        self.core.ask(&element.scope.frame, "focusElement", json!([element.uid(), selects_all])).await
    }

    /// The same for a field of the top document that nothing is in the way of. None for any other.
    pub async fn reach_and_focus(&self, element: &Located, selects_all: bool) -> Result<Option<bool>> {
        match element.scope.is_top() {
            true => {
                self.locator
                    .drive(&element.scope.frame, "reachAndFocus", json!([element.uid(), selects_all]))
                    .await
            }
            false => Ok(None),
        }
    }

    /// Whether the field can hold such a value.
    pub async fn pick_value(&self, element: &Located, value: &str) -> Result<bool> {
        self.core.ask(&element.scope.frame, "pickValue", json!([element.uid(), value])).await
    }

    pub async fn choose_options(&self, element: &Located, wanted: &[String]) -> Result<Choice> {
        self.core.ask(&element.scope.frame, "chooseOptions", json!([element.uid(), wanted])).await
    }

    pub async fn set_files(&self, element: &Located, files: &[PathBuf]) -> Result<()> {
        self.core.tab.set_files(&element.scope.frame, &element.expression(), files).await
    }

    /// Scrolls the pane around an element, or else the document's main one.
    pub async fn scroll_pane(
        &self,
        scope: &Scope,
        around: Option<&Located>,
        direction: [i8; 2],
        pixels: Option<u32>,
    ) -> Result<Scrolled> {
        let frame = around.map_or(&scope.frame, |element| &element.scope.frame);
        self.core.ask(frame, "scrollPane", json!([around.map(Located::uid), direction, pixels])).await
    }

    /// For a `blob:` or `data:` address, which only a document can save.
    pub async fn download_from_page(&self, url: &str) -> Result<()> {
        self.core.ask(&self.core.tab.top_frame(), "saveAddress", json!([url])).await
    }
}
