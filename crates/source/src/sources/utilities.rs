//! Where a utility class is put on its element.

use std::sync::Arc;

use pageglass_engine::Result;
use pageglass_model::finding::{Cause, Via};
use pageglass_page::experiment::{ClassChange, Origin, Suspect, Utilities, Utility};
use pageglass_page::markup::ElementId;

use super::Sources;
use crate::located::Located;
use crate::utilities::{Site, Vocabulary};

/// Where one element gets a class, and how a change of its classes would be made.
pub struct ClassPlace {
    /// Equal for the elements that the same edit would change.
    pub key: String,
    pub change: Option<ClassChange>,
}

impl Sources<'_> {
    pub fn vocabulary(&self, utilities: Utilities) -> Arc<Vocabulary> {
        let read = || Vocabulary::of(utilities, self.tree, |url| self.is_own(url));
        let vocabulary = Arc::new(tokio::task::block_in_place(read));
        self.vocabulary.get_or_init(|| vocabulary.clone());
        vocabulary
    }

    async fn site_of(&mut self, element: &ElementId, utility: &Utility) -> Result<(Site, Via)> {
        let authorship = self.authorship(element).await?;
        let site = || Site::of(self.tree, authorship.as_deref(), &utility.classes, &utility.class);
        Ok((tokio::task::block_in_place(site), authorship.as_ref().map_or(Via::Search, |found| found.via)))
    }

    /// `utility` is that of an element with the same classes.
    pub async fn class_place(
        &mut self,
        element: &ElementId,
        utility: &Utility,
        change: Option<ClassChange>,
        vocabulary: &Vocabulary,
    ) -> Result<ClassPlace> {
        let (site, via) = self.site_of(element, utility).await?;
        let change = change.and_then(|change| {
            site.settle(change.clone(), vocabulary).or(site.levels.is_empty().then_some(change))
        });
        let mut key = written_at(&site, &utility.class, via)
            .map(|at| format!("{} {:?}", at.cause.place(), at.cause.column));
        for (file, (span, _)) in change.iter().flat_map(|change| site.replacements(change)).flatten() {
            key = Some(format!("{} {} {}", key.unwrap_or_default(), file.path, span.start));
        }
        Ok(ClassPlace { key: key.unwrap_or_default(), change })
    }

    /// None if the rule is no utility, or is a helper that the project has written, on an element whose tag is not known.
    pub(super) async fn locate_class(
        &mut self,
        suspect: &Suspect,
        origin: &Origin,
    ) -> Result<Option<Located>> {
        let Some(utility) = &suspect.utility else { return Ok(None) };
        let element = ElementId { node: utility.node, ..origin.element_id() };
        let (site, via) = self.site_of(&element, utility).await?;
        let mut located = match written_at(&site, &utility.class, via) {
            Some(located) => located,
            None if !utility.class.is_empty() && self.is_written_here(&suspect.selector) => return Ok(None),
            None => Located::nowhere(match self.source_of(&element).await? {
                Some(source) => Cause::at(source.file, None, None, source.via),
                None => Cause::at(self.served_name(&origin.document), None, None, Via::Served),
            }),
        };
        let cause = &mut located.cause;
        (cause.property, cause.value) = (Some(suspect.property.clone()), Some(suspect.value.clone()));
        cause.class = Some(utility.class.clone()).filter(|class| !class.is_empty());
        located.spot = Some(Box::new(site));
        Ok(Some(located))
    }

    fn is_written_here(&self, selector: &str) -> bool {
        let (rule, files) =
            (format!("{selector} {{"), tokio::task::block_in_place(|| self.tree.searchable()));
        files.iter().any(|file| file.text.contains(&rule) && !file.text.contains("--tw-"))
    }
}

/// Where the class is, or the tag that gets it from nobody knows where, or that should get one.
fn written_at(site: &Site, class: &str, via: Via) -> Option<Located> {
    if let Some(written) = site.find(class) {
        let via = if written.level.is_some() { via } else { Via::Search };
        return Some(Located::at(written.file.path.clone(), &written.file.text, written.span.start, via));
    }
    let tag = &site.levels.get(site.target?)?.tag;
    let is_computed = |value: &pageglass_syntax::Expr| value.text().is_none();
    let may_give = tag.attributes.iter().any(|one| one.name == "class" && one.value.iter().any(is_computed));
    (class.is_empty() || may_give)
        .then(|| Located::at(tag.file().path.clone(), &tag.file().text, tag.span.start, via))
}
