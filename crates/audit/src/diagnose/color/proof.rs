//! Makes the planned fixes in the page, all at once, and measures it in each theme.

use std::collections::HashMap;
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::artifact::Handle;

use super::model::Swatch;
use super::plan::Group;
use super::survey::{Survey, View, in_theme};
use crate::diagnose::outcome::NO_TIME;

/// A ratio from pixels varies by so much from one picture to the next.
const NOISE: f64 = 0.05;

/// What speaks against some fixes.
#[derive(Default)]
struct Objections {
    /// By the index of the group.
    of_groups: HashMap<usize, String>,
    /// Some text got worse. The fixes that are left must then be tried again.
    harm: Option<String>,
}

/// Takes the fix from each group for which the page does not bear it out.
pub async fn prove(survey: &Survey<'_>, groups: &mut [Group], deadline: Instant) -> Result<()> {
    let mut batches = vec![Vec::from_iter((0..groups.len()).filter(|&at| groups[at].remedy.is_ok()))];
    while let Some(mut batch) = batches.pop() {
        if batch.is_empty() {
            continue;
        }
        let Some(Objections { of_groups, harm }) = try_out(survey, groups, &batch, deadline).await? else {
            batch.iter().for_each(|&at| groups[at].remedy = Err(NO_TIME.into()));
            continue;
        };
        batch.retain(|at| !of_groups.contains_key(at));
        let has_culprit = !of_groups.is_empty();
        of_groups.into_iter().for_each(|(at, reason)| groups[at].remedy = Err(reason));
        match (harm, &batch[..]) {
            (Some(_), _) if has_culprit => batches.push(batch),
            (Some(reason), &[only]) => groups[only].remedy = Err(reason),
            (Some(_), _) => batches.extend([batch.split_off(batch.len() / 2), batch]),
            (None, _) => {}
        }
    }
    Ok(())
}

/// None if the time ran out.
async fn try_out(
    survey: &Survey<'_>,
    groups: &[Group],
    batch: &[usize],
    deadline: Instant,
) -> Result<Option<Objections>> {
    let edits: Vec<_> =
        batch.iter().flat_map(|&at| &groups[at].remedy).flat_map(|remedy| remedy.edits.clone()).collect();
    let is_changed = |swatch: &Swatch| {
        let mut changes = batch.iter().flat_map(|&at| &groups[at].remedy).flat_map(|remedy| &remedy.changes);
        changes.any(|change| survey.model.touches(change, swatch))
    };
    // At another width, the same text in the same colours gives the same answer.
    let is_needed = |&(nth, view): &(usize, &View)| {
        nth == 0 || survey.model.swatches[view.swatches.clone()].iter().any(is_changed)
    };
    let mut objections = Objections::default();
    for (at, theme) in survey.model.themes.iter().enumerate() {
        let measuring = async {
            survey.experiment.apply(&edits).await?;
            for view in survey
                .views
                .iter()
                .filter(|view| view.theme == at)
                .enumerate()
                .filter(is_needed)
                .map(|(_, view)| view)
            {
                if Instant::now() >= deadline {
                    return Ok(false);
                }
                let after = survey.failing_in(&survey.measure(view.width).await?);
                judge(survey, view, &after, groups, batch, &mut objections);
            }
            Ok(true)
        };
        let is_done = in_theme(survey.sampler, &survey.experiment, theme, measuring).await;
        if !survey.experiment.undo().await.and(is_done)? {
            return Ok(None);
        } else if objections.harm.is_some() {
            break;
        }
    }
    Ok(Some(objections))
}

fn judge(
    survey: &Survey<'_>,
    view: &View,
    after: &HashMap<Handle, f64>,
    groups: &[Group],
    batch: &[usize],
    objections: &mut Objections,
) {
    let model = &survey.model;
    let place = format!("at {} px{}", view.width, model.themes[view.theme].in_words());
    // The worst comes last, so that its reason is the one that stays.
    let mut after: Vec<_> = after.iter().filter(|(handle, _)| handle.frame == survey.frame()).collect();
    after.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    for (handle, &ratio) in after {
        let is_its =
            |swatch: &&Swatch| swatch.theme == view.theme && swatch.nodes.binary_search(&handle.node).is_ok();
        let swatches: Vec<&Swatch> = model.swatches.iter().filter(is_its).collect();
        let has_it = |at: &&usize| {
            groups[**at].failures.iter().any(|one| (one.theme, one.node) == (view.theme, handle.node))
        };
        if let Some(&at) = batch.iter().find(has_it) {
            objections.of_groups.insert(at, format!("with the best value, text still has {ratio}:1 {place}"));
        }
        // Text that fails along with its parent is not reported until the parent passes.
        let unreported = swatches.iter().filter(|swatch| swatch.fails()).map(|swatch| swatch.pair.contrast());
        if view
            .failing
            .get(handle)
            .copied()
            .or(unreported.reduce(f64::min))
            .is_some_and(|before| ratio >= before - NOISE)
        {
            continue;
        }
        let reaches = |at: &&usize| {
            let mut changes = groups[**at].remedy.iter().flat_map(|remedy| &remedy.changes);
            changes.any(|change| swatches.iter().any(|swatch| model.touches(change, swatch)))
        };
        let reason = format!("with the best value, other text falls to {ratio}:1 {place}");
        objections.of_groups.extend(batch.iter().filter(reaches).map(|&at| (at, reason.clone())));
        objections.harm = Some(reason);
    }
}
