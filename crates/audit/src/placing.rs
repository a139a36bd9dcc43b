//! Gives each finding the place where its element is written.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use pageglass_engine::Result;
use pageglass_model::Severity;
use pageglass_model::finding::stable_id;
use pageglass_page::Page;
use pageglass_rules::words::add_through;
use pageglass_rules::{LiveFinding, Written};
use pageglass_source::Sources;

use crate::diagnose::excused;

/// So many elements are read in one round trip.
const BATCH: usize = 100;
const MAX_TIME: Duration = Duration::from_secs(15);

/// Before any experiment, which may make a framework render the elements anew.
pub async fn place(
    page: &Page,
    sources: &mut Sources<'_>,
    live: &mut [LiveFinding],
    until: Instant,
) -> Result<()> {
    let (until, mut groups) = (until.min(Instant::now() + MAX_TIME), HashSet::new());
    // The first of every group comes before the second of any.
    let mut turns: Vec<_> =
        live.iter_mut().map(|one| (!groups.insert(one.finding.group.clone()), one)).collect();
    turns.sort_by_key(|(is_repeat, one)| (*is_repeat, Reverse(one.finding.severity)));
    for batch in turns.chunks_mut(BATCH) {
        let handles = batch.iter().flat_map(|(_, one)| &one.hit.element).map(|element| element.handle);
        let elements: Vec<_> = handles.flat_map(|handle| page.markup().id_of(handle)).collect();
        excused(sources.read_elements(&elements).await)?;
        for (_, one) in batch {
            if Instant::now() >= until {
                sources.notes.push("time ran out before every finding had its source line".into());
                return Ok(());
            }
            excused(place_one(page, sources, one).await)?;
        }
    }
    Ok(())
}

async fn place_one(
    page: &Page,
    sources: &mut Sources<'_>,
    LiveFinding { finding, hit, .. }: &mut LiveFinding,
) -> Result<()> {
    let element = match (&hit.element, &hit.written) {
        (Some(element), _) => Some(page.markup().id_of(element.handle)?),
        // Advice about the head is not worth reading the project for.
        (_, Some(Written::Element(_))) if finding.severity == Severity::Info => None,
        (_, Some(Written::Element(selector))) => page.markup().first_of(selector).await?,
        (_, Some(Written::Address(url))) => page.markup().loader_of(url).await?,
        _ => None,
    };
    match (element, &hit.written) {
        (Some(element), _) => {
            finding.source = sources.source_of(&element).await?;
            if let Some(component) = sources.component_of(&element).await? {
                add_through(finding, &component);
            }
        }
        (_, Some(Written::Address(url))) if hit.stack.is_empty() => {
            finding.cause = sources.mention_of_address(url)
        }
        (_, Some(Written::FontFace(face))) => finding.cause = sources.font_face(face).await?,
        _ => {}
    }
    // Lookalikes that components write in different places need a change each.
    if let Some(source) =
        finding.source.as_ref().filter(|source| source.component.is_some() && hit.element.is_some())
    {
        finding.group = stable_id("grp", &[&finding.group, &source.place()]);
    }
    Ok(())
}
