//! Where an element of the driven page is written.

use std::path::Path;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::finding::Source;
use pageglass_page::Page;
use pageglass_page::drive::Located;
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::command::Context;
use pageglass_source::{Sources, Tree};

pub const PATIENCE: Duration = Duration::from_secs(5);

pub fn project_files(source: Option<&Path>, context: &Context) -> Result<Tree, Failure> {
    let workspace = context.workspace();
    Ok(Tree::at(source.map_or(Ok(workspace.root.clone()), |source| workspace.readable(source))?))
}

/// It is an extra, so nothing fails for want of it.
pub async fn source_of(element: &Located, page: &Page, sources: &mut Sources<'_>) -> Option<Source> {
    let found = async { sources.source_of(&page.reader().id_of(element).await?).await };
    Box::pin(tokio::time::timeout(PATIENCE, found)).await.ok()?.ok()?
}

pub fn tell(source: Option<Source>, answer: &mut Answer) {
    if let Some(source) = source {
        let component = source.component.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        answer.say(Tone::Faint, format!("written at {}{component}", source.place())).set("source", source);
    }
}
