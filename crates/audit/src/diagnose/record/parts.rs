//! Tags that say the same share a generated rule. Each is a place of its own, with its own patch.

use std::collections::HashMap;

use pageglass_engine::Result;
use pageglass_page::Page;
use pageglass_page::experiment::Edit;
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
        && writer.sources.is_of_dependency(&blame.suspect, &located)
        && knows_a_tag(writer, live, outcome, blame).await?;
    if !located.is_of_element && !is_untold {
        return Ok(Vec::new());
    }
    let with_node = |&index: &usize| Some((index, live[index].hit.element.as_ref()?.handle.node));
    let (findings, nodes): (Vec<usize>, Vec<u32>) = outcome.findings.iter().filter_map(with_node).unzip();
    let (markup, frame) = (page.markup(), &writer.frame);
    let blamed = markup.suspects_near(frame, &nodes, &blame.suspect, &[]).await?;
    let mut edited = Vec::new();
    for edit in outcome.fix.iter().flatten().filter(|_| located.is_of_element) {
        let changed: Vec<&str> = edit.declarations().map(|(name, _)| &**name).collect();
        edited.push(markup.suspects_near(frame, &nodes, &edit.suspect, &changed).await?);
    }
    let (mut parts, mut places) = (Vec::<Outcome>::new(), HashMap::new());
    for (at, (index, near)) in findings.into_iter().zip(blamed).enumerate() {
        let suspect = near.into_iter().next().unwrap_or(blame.suspect.clone());
        let mut fix = outcome.fix.clone();
        for edits in fix.iter_mut().filter(|_| located.is_of_element) {
            for (edit, near) in std::mem::take(edits).into_iter().zip(&edited) {
                // Of the twins of a style attribute, this finding has one.
                if edit.twins.is_none() || edits.iter().all(|one: &Edit| one.twins != edit.twins) {
                    edits.extend(
                        near[at].iter().map(|suspect| Edit { suspect: suspect.clone(), ..edit.clone() }),
                    );
                }
            }
        }
        let elements: Vec<u32> =
            fix.iter().flatten().map(|edit| edit.suspect.node).chain([suspect.node]).collect();
        let place = *places.entry(elements).or_insert(parts.len());
        if place == parts.len() {
            let (blame, clash) = (Some(Blame { suspect, ..blame.clone() }), outcome.clash.clone());
            parts.push(Outcome { findings: Vec::new(), blame, fix, clash });
        }
        parts[place].findings.push(index);
    }
    Ok(parts)
}

/// Without one, a library's rule is the cause of them all.
async fn knows_a_tag(
    writer: &mut Writer<'_, '_>,
    live: &[LiveFinding],
    outcome: &Outcome,
    blame: &Blame,
) -> Result<bool> {
    let blamed = writer.experiment.origin(&blame.suspect).await?.element_id();
    Ok(outcome.findings.iter().any(|&index| live[index].finding.source.is_some())
        || writer.sources.source_of(&blamed).await?.is_some())
}
