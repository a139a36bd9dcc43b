//! Tags that say the same share a generated rule. Each is a place of its own, with its own patch.

use pageglass_engine::Result;
use pageglass_page::Page;
use pageglass_page::experiment::{Edit, Suspect};
use pageglass_page::markup::ElementId;
use pageglass_rules::LiveFinding;

use super::Writer;
use crate::diagnose::outcome::{Blame, Outcome};

/// The outcome as it bears on each of its findings. Empty where its places are the same for all.
pub(super) async fn by_element(
    writer: &mut Writer<'_, '_>,
    page: &Page,
    live: &[LiveFinding],
    outcome: &Outcome,
) -> Result<Vec<Outcome>> {
    let Some(blame) = &outcome.blame else { return Ok(Vec::new()) };
    let located = writer.locate(&blame.suspect).await?;
    let is_untold = located.is_opaque()
        && !blame.suspect.is_attribute
        && writer.sources.is_of_dependency(&blame.suspect, &located);
    if !located.is_of_element && !is_untold {
        return Ok(Vec::new());
    }
    let (markup, mut parts) = (page.markup(), Vec::<(Vec<ElementId>, Outcome)>::new());
    for &index in &outcome.findings {
        let Some(element) = &live[index].hit.element else { continue };
        let element = markup.id_of(element.handle)?;
        let near = markup.suspects_near(&element, &blame.suspect, &[]).await?;
        let suspect = near.into_iter().next().unwrap_or(blame.suspect.clone());
        let mut fix = outcome.fix.clone();
        for edits in fix.iter_mut().filter(|_| located.is_of_element) {
            for edit in std::mem::take(edits) {
                let changed: Vec<&str> = edit.declarations().map(|(name, _)| &**name).collect();
                let near = markup.suspects_near(&element, &edit.suspect, &changed).await?;
                // Of the twins of a style attribute, this finding has one.
                let is_repeated =
                    edit.twins.is_some() && edits.iter().any(|one: &Edit| one.twins == edit.twins);
                edits.extend(
                    near.into_iter().filter(|_| !is_repeated).map(|suspect| Edit { suspect, ..edit.clone() }),
                );
            }
        }
        let suspects: Vec<&Suspect> =
            fix.iter().flatten().map(|edit| &edit.suspect).chain([&suspect]).collect();
        let mut elements = Vec::new();
        for suspect in suspects {
            elements.push(writer.experiment.origin(suspect).await?.element_id());
        }
        match parts.iter_mut().find(|(own, _)| *own == elements) {
            Some((_, part)) => part.findings.push(index),
            None => {
                let (blame, clash) = (Some(Blame { suspect, ..blame.clone() }), outcome.clash.clone());
                parts.push((elements, Outcome { findings: vec![index], blame, fix, clash }));
            }
        }
    }
    Ok(parts.into_iter().map(|(_, part)| part).collect())
}
