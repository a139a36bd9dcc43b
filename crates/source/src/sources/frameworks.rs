//! Asks the framework that made an element where it is written.

use pageglass_engine::Result;
use pageglass_page::markup::{ElementId, Lineage};

use super::Sources;
use crate::stacks::Told;

impl Sources<'_> {
    pub(super) async fn told_of(&mut self, _element: &ElementId, _lineage: &Lineage) -> Result<Told> {
        Ok(Told::default())
    }
}
