//! A ring that is a shadow or a fill goes under forced colours, and the outline that would show there was taken away.

use std::collections::BTreeMap;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::{Condition, Need};
use pageglass_page::experiment::{Edit, Suspect};
use pageglass_rules::{LiveFinding, Selection};

use super::outcome::{Blame, NO_TIME, Outcome};
use crate::sampler::Sampler;

/// Forced colours paint it, and no other visitor sees it.
const OUTLINE: &str = "outline: 2px solid transparent";
const WHY: &str =
    "forced colours drop shadows and fills, and this takes away the outline that would show the focus";
const STAYS: &str = "a transparent outline does not show the focus either";

/// One outcome for each declaration that takes an outline away.
pub async fn diagnose(
    sampler: &Sampler<'_>,
    live: &[LiveFinding],
    wanted: &[usize],
    deadline: Instant,
) -> Result<Vec<Outcome>> {
    let mut by_rule = BTreeMap::<(u32, usize, Option<u32>), (Suspect, Vec<usize>)>::new();
    for &index in wanted {
        let LiveFinding { finding, hit, viewport, .. } = &live[index];
        let is_ring = finding.condition == Some(Condition::ForcedColors) && hit.rule.reads(Need::Walk);
        let Some(handle) = hit.element.as_ref().filter(|_| is_ring).map(|element| element.handle) else {
            continue;
        };
        sampler.go_to(viewport.width).await?;
        let experiment = sampler.page.experiment(handle)?;
        let traced =
            experiment.chain(std::slice::from_ref(&handle), &["outline-style", "outline-width"], false);
        let links = sampler.page.emulator().with_focus_on(handle, traced).await?;
        let takes_away = |suspect: &&Suspect| {
            suspect.value.split(' ').any(|part| ["none", "0", "0px", "initial"].contains(&part))
        };
        let mut declared = links.iter().take(1).flat_map(|link| &link.declared).map(|one| &one.suspect);
        if let Some(guilty) = declared.find(takes_away) {
            let place = (handle.frame, guilty.order, guilty.is_attribute.then_some(handle.node));
            by_rule.entry(place).or_insert_with(|| (guilty.clone(), Vec::new())).1.push(index);
        }
    }
    let mut outcomes = Vec::new();
    for (suspect, findings) in by_rule.into_values() {
        let fix = match Instant::now() < deadline {
            true => prove(sampler, live, &findings, remedy(&suspect, &live[findings[0]])).await?,
            false => Err(NO_TIME.into()),
        };
        let blame = Some(Blame { suspect, lacks: None, why: WHY.into() });
        outcomes.push(Outcome { findings, blame, fix, clash: None });
    }
    Ok(outcomes)
}

/// In a rule that always applies, forced colours would paint the outline without the focus too.
fn remedy(guilty: &Suspect, lead: &LiveFinding) -> Edit {
    let edit = Edit { important: guilty.important, ..Edit::setting(guilty, OUTLINE) };
    let overrides = guilty.is_attribute || guilty.utility_class().is_some();
    if guilty.selector.contains(":focus") && !overrides {
        return edit;
    }
    let own = lead.finding.selector.as_deref().and_then(|selector| selector.rsplit(" >>> ").next());
    let subject = match own.filter(|_| guilty.is_attribute) {
        Some(own) => own.to_owned(),
        None if let Some(utility) = &guilty.utility => utility.selector.clone(),
        None if guilty.selector.contains(',') => format!(":is({})", guilty.selector),
        None => guilty.selector.clone(),
    };
    Edit { selector: Some(format!("{subject}:focus-visible")), overrides, ..edit }
}

async fn prove(
    sampler: &Sampler<'_>,
    live: &[LiveFinding],
    findings: &[usize],
    edit: Edit,
) -> Result<std::result::Result<Vec<Edit>, String>> {
    let LiveFinding { hit, viewport, .. } = &live[findings[0]];
    let experiment =
        sampler.page.experiment(hit.element.as_ref().map(|own| own.handle).unwrap_or_default())?;
    let edits = vec![edit];
    let walked = async {
        experiment.apply(&edits).await?;
        sampler.measure(viewport.width, &[Need::Walk]).await
    };
    let walked = walked.await;
    experiment.undo().await?;
    let capture = walked?;
    let left = sampler.hits(&Selection::of(|rule| rule.name == hit.rule.name), &capture);
    let remains = |index: &usize| left.iter().any(|again| again.key() == live[*index].hit.key());
    let is_cleared = capture.gap(Need::Walk).is_none() && !findings.iter().any(remains);
    Ok(if is_cleared { Ok(edits) } else { Err(STAYS.into()) })
}
