//! What a fix adds away from its rule: an override of a dependency's rule, and an attribute of a tag.

use pageglass_engine::Result;
use pageglass_engine::engine::FrameId;
use pageglass_page::experiment::{Suspect, Tag};
use pageglass_syntax::Dialect;

use crate::file::File;
use crate::located::Located;
use crate::patch::Patch;
use crate::spot::selectors::is_hashed;
use crate::{Sources, maps};

impl Sources<'_> {
    /// Whether the rule was installed, not written here. In a bundle, that is so if no file of the project names it.
    pub fn is_of_dependency(&self, suspect: &Suspect, located: &Located) -> bool {
        let file = &located.cause.file;
        let class = suspect
            .selector
            .rsplit_once('.')
            .and_then(|(_, rest)| rest.split([' ', ':', '[', '>', ')']).next());
        let name = if suspect.property.starts_with("--") {
            Some(format!("{}:", suspect.property))
        } else {
            class.filter(|class| !is_hashed(class)).map(|class| format!(".{class}"))
        };
        let is_unnamed = |name: String| self.tree.searchable().iter().all(|file| !file.text.contains(&name));
        maps::is_library(&format!("/{file}"))
            || file.contains("://")
            || (!located.is_editable() && !located.is_of_element && name.is_some_and(is_unnamed))
    }

    /// Lets the keyboard reach an element, if its tag is known. Returns whether it could.
    pub async fn make_focusable(
        &mut self,
        frame: &FrameId,
        element: &Tag,
        patch: &mut Patch,
    ) -> Result<bool> {
        let Some(id) = self.page.markup().id_of_tag(frame, element).await? else { return Ok(false) };
        let Some(authorship) = self.authorship(&id).await? else { return Ok(false) };
        let Some(tag) = authorship.tags.first().filter(|tag| tag.attribute("tabindex").is_none()) else {
            return Ok(false);
        };
        let File { path, text, .. } = tag.file();
        // A component of a library may have the element anywhere inside it.
        let is_root = authorship.element.classes().any(|class| class == format!("Mui{}-root", tag.name));
        let is_styled = self.tree.definition(&tag.parsed, &tag.name, tag.span.start).is_some();
        if tag.file().is_built() || !(tag.name.eq_ignore_ascii_case(&element.tag) || is_root || is_styled) {
            return Ok(false);
        }
        let is_in_string = text[..tag.span.start].matches('`').count() % 2 == 1;
        let is_jsx = path.ends_with("sx") || (tag.parsed.dialect == Dialect::Script && !is_in_string);
        let attribute = if is_jsx { "tabIndex={0}" } else { "tabindex=\"0\"" };
        let (end, rest) = (tag.name_end(), &text[tag.name_end()..]);
        let space = &rest[..rest.len() - rest.trim_start().len()];
        let lead = if space.contains('\n') { space } else { " " };
        Ok(patch.add(tag.file(), vec![(end..end, format!("{lead}{attribute}"))]))
    }
}
