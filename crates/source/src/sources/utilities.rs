//! Where a utility class is put on its element.

use pageglass_engine::Result;
use pageglass_page::experiment::{Origin, Suspect};

use super::Sources;
use crate::located::Located;

impl Sources<'_> {
    /// None if the rule is no utility, or the element's tag is not known.
    pub(super) async fn locate_class(
        &mut self,
        _suspect: &Suspect,
        origin: &Origin,
    ) -> Result<Option<Located>> {
        self.authorship(&origin.element_id()).await?;
        Ok(None)
    }
}
