//! Form controls and panes.

use std::path::PathBuf;

use pageglass_engine::Result;
use pageglass_engine::journal::Event;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::locate::unless_gone;
use super::{Brief, Located, Scope};
use crate::Page;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Text,
    /// A date, a colour or a slider, which has no caret.
    Picked,
    Select,
    Checkbox,
    Radio,
    File,
    Other,
}

/// An element's value and state. Actions and assertions both read through this.
#[derive(Debug, Clone, Deserialize)]
pub struct Field {
    pub kind: FieldKind,
    /// Not masked. For a list, the labels of what is chosen.
    pub value: Option<String>,
    pub option_values: Vec<String>,
    pub is_secret: bool,
    /// Its name or id.
    pub key: String,
    pub takes_many: bool,
    pub states: Vec<String>,
}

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

impl Field {
    pub fn is(&self, state: &str) -> bool {
        self.states.iter().any(|own| own == state)
    }
}

impl Page {
    /// The control that a label or a wrapper stands for, or else the element itself, and what it held
    /// when it was found.
    pub async fn control_for(&self, element: &Located) -> Result<Option<(Located, Field)>> {
        if let Some(field) = element.field.clone().filter(|field| field.kind != FieldKind::Other) {
            return Ok(Some((element.clone(), self.noting_secret(field))));
        }
        let found: Option<(Brief, Field)> =
            self.drive(&element.scope.frame, "controlFor", json!([element.uid()])).await?;
        Ok(found.map(|(brief, field)| {
            (Located { brief, scope: element.scope.clone(), field: None }, self.noting_secret(field))
        }))
    }

    /// None once the element has left the page.
    pub async fn field(&self, element: &Located) -> Result<Option<Field>> {
        let field: Option<Field> =
            unless_gone(self.ask(&element.scope.frame, "readField", json!([element.uid()])).await)?;
        Ok(field.map(|field| self.noting_secret(field)))
    }

    fn noting_secret(&self, field: Field) -> Field {
        if let Some(secret) = field.value.clone().filter(|_| field.is_secret) {
            self.journal.record(Event::Secrets(vec![secret]));
        }
        field
    }

    /// Whether it took the focus and kept it.
    pub async fn focus(&self, element: &Located, selects_all: bool) -> Result<bool> {
        self.ask(&element.scope.frame, "focusElement", json!([element.uid(), selects_all])).await
    }

    /// The same for a field of the top document that nothing is in the way of. None for any other.
    pub async fn reach_and_focus(&self, element: &Located, selects_all: bool) -> Result<Option<bool>> {
        match element.scope.is_top() {
            true => {
                self.drive(&element.scope.frame, "reachAndFocus", json!([element.uid(), selects_all])).await
            }
            false => Ok(None),
        }
    }

    /// Whether the field can hold such a value.
    pub async fn pick_value(&self, element: &Located, value: &str) -> Result<bool> {
        self.ask(&element.scope.frame, "pickValue", json!([element.uid(), value])).await
    }

    pub async fn choose_options(&self, element: &Located, wanted: &[String]) -> Result<Choice> {
        self.ask(&element.scope.frame, "chooseOptions", json!([element.uid(), wanted])).await
    }

    pub async fn set_files(&self, element: &Located, files: &[PathBuf]) -> Result<()> {
        self.tab.set_files(&element.scope.frame, &element.expression(), files).await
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
        self.ask(frame, "scrollPane", json!([around.map(Located::uid), direction, pixels])).await
    }
}
