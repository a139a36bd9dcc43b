//! Utility classes: those that the sheets have, the elements that carry one, and a change of them.

use pageglass_engine::Result;
use pageglass_model::artifact::Handle;
use serde::Deserialize;
use serde_json::json;

use super::{Declarations, Experiment, Suspect};
use crate::markup::ElementId;

/// A utility class on an element.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Utility {
    /// Empty for the element's classes as a whole, as the place for another.
    pub class: String,
    /// The element that has it, and all its classes.
    pub node: u32,
    pub classes: Vec<String>,
    /// Selects that element and those that are like it, which one tag may well make.
    pub kin: String,
    /// The class's own selector, for these alone.
    pub selector: String,
}

#[derive(Debug, Default, Deserialize)]
pub struct Utilities {
    /// Tailwind's, or 0.
    pub version: u8,
    /// Such as `tw-` or `tw:`.
    pub prefix: String,
    pub root_px: f64,
    /// A class may have several rules.
    pub classes: Vec<ServedClass>,
    /// Their addresses. A style element has none.
    pub sheets: Vec<Option<String>>,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct ServedClass {
    pub name: String,
    /// The media and container queries around it.
    pub query: String,
    pub declarations: Declarations,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ClassChange {
    /// The class at fault, or nothing.
    pub beside: String,
    /// Each with the classes that undo it where it cannot be taken away, if there are such.
    pub removed: Vec<(String, Option<Vec<String>>)>,
    pub added: Vec<String>,
    /// It mends the class itself, whatever its element holds, and so suits every use of a component.
    pub is_general: bool,
}

impl ClassChange {
    pub fn summary(&self) -> String {
        let gone = self.removed.iter().map(|(class, _)| class.as_str()).collect::<Vec<_>>().join(" ");
        match self.added.join(" ") {
            added if gone.is_empty() => format!("add class {added}"),
            added if added.is_empty() => format!("delete class {gone}"),
            added => format!("class {added} in place of {gone}"),
        }
    }
}

impl Experiment<'_> {
    pub async fn utilities(&self) -> Result<Utilities> {
        self.core.call(&self.frame, "servedUtilities", json!([])).await
    }

    /// For each of these elements, the nearest that are like the suspect's. Siblings may hide each other's faults.
    pub async fn carriers_near(
        &self,
        suspect: &Suspect,
        elements: &[Handle],
        with_siblings: bool,
    ) -> Result<Vec<Vec<u32>>> {
        let arguments = json!([suspect.index, self.nodes(elements), with_siblings]);
        self.core.call(&self.frame, "carriersNear", arguments).await
    }

    /// The same class on another element, as one of just these.
    pub async fn suspect_on(&self, suspect: &Suspect, node: u32, kin: &[u32]) -> Result<Suspect> {
        self.core.call(&self.frame, "suspectOn", json!([suspect.index, node, kin])).await
    }

    pub fn element(&self, node: u32) -> ElementId {
        ElementId { frame: self.frame.clone(), node }
    }
}
