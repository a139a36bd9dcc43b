//! The causes and fixes of low contrast. The page is traced once, fixes are chosen by calculation, and all of them are
//! then proved in one measurement.

mod blame;
mod chain;
mod harm;
mod lever;
mod model;
mod names;
mod palette;
mod plan;
mod proof;
mod remedies;
mod shade;
mod survey;
mod values;
mod writing;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::Need;
use pageglass_model::artifact::Handle;
use pageglass_rules::{Diagnosis, LiveFinding};
use plan::{Failure, Group};
use survey::Survey;

use super::classes::Vocabularies;
use super::outcome::{NO_TIME, Outcome};
use crate::sampler::Sampler;

/// `wanted` are indexes of contrast findings in `live`, the most urgent first. The page is left as it was found.
pub async fn diagnose(
    sampler: &Sampler<'_>,
    live: &[LiveFinding],
    wanted: &[usize],
    vocabularies: &Vocabularies,
    deadline: Instant,
) -> Result<Vec<Outcome>> {
    // A fix must clear all that shares its cause, whether that was asked about or not.
    let mut documents = BTreeMap::<u32, Vec<(usize, Handle)>>::new();
    for (index, one) in
        live.iter().enumerate().filter(|(_, one)| one.diagnosis() == Some(Diagnosis::Contrast))
    {
        if let Some(element) = &one.hit.element {
            documents.entry(element.handle.frame).or_default().push((index, element.handle));
        }
    }
    let urgency: BTreeMap<usize, usize> =
        wanted.iter().enumerate().map(|(rank, &index)| (index, rank)).collect();
    let rank = |index: &usize| urgency.get(index).copied().unwrap_or(usize::MAX);
    let mut outcomes = Vec::new();
    for findings in
        documents.values().filter(|findings| findings.iter().any(|(index, _)| urgency.contains_key(index)))
    {
        for Group { failures, blame, remedy } in
            Box::pin(in_document(sampler, live, findings, vocabularies, deadline)).await?
        {
            let mut findings: Vec<usize> = failures.iter().map(|failure| failure.finding).collect();
            findings.sort_by_key(rank);
            outcomes.push(Outcome { findings, blame, fix: remedy.map(|remedy| remedy.edits), clash: None });
        }
    }
    outcomes.retain(|outcome| urgency.contains_key(&outcome.findings[0]));
    outcomes.sort_by_key(|outcome| rank(&outcome.findings[0]));
    Ok(outcomes)
}

async fn in_document(
    sampler: &Sampler<'_>,
    live: &[LiveFinding],
    findings: &[(usize, Handle)],
    vocabularies: &Vocabularies,
    deadline: Instant,
) -> Result<Vec<Group>> {
    let is_of_dark_mode = |index: usize| live[index].hit.rule.needs.contains(&Need::DarkText);
    let measured = sampler.captures.iter().filter(|capture| capture.has(Need::TextColors));
    let widths: BTreeSet<u32> = (measured.map(|capture| capture.key.viewport.width))
        .chain(findings.iter().map(|&(index, _)| live[index].viewport.width))
        .collect();
    let widths: Vec<u32> = widths.into_iter().rev().collect();
    let has_dark = findings.iter().any(|&(index, _)| is_of_dark_mode(index));
    let mut survey = Survey::new(sampler, findings.iter().map(|&(_, handle)| handle).collect(), has_dark)?;
    survey.model.vocabulary =
        findings.first().map(|&(index, _)| vocabularies.of(&live[index])).unwrap_or_default();
    let mut is_whole = true;
    for &width in &widths {
        let lacks_cause =
            |&(index, handle): &(usize, Handle)| !is_of_dark_mode(index) && !survey.has_traced(handle.node);
        match Instant::now() < deadline || width == widths[0] || findings.iter().any(lacks_cause) {
            true => survey.look_at(width).await?,
            false => is_whole = false,
        }
    }
    let widths = if has_dark { widths } else { survey.views.iter().map(|view| view.width).collect() };
    // The causes stand even if another theme cannot be seen.
    let obstacle = match survey.look_at_themes(&widths, deadline).await {
        Err(error) if !error.ends_page() => {
            Some(format!("the page's other theme could not be checked: {error}"))
        }
        seen => (!(seen? && is_whole)).then(|| NO_TIME.to_owned()),
    };
    let dark = survey.model.themes.iter().position(|theme| theme.scheme.is_some()).unwrap_or(usize::MAX);
    let failure = |&(finding, handle): &(usize, Handle)| Failure {
        finding,
        theme: if is_of_dark_mode(finding) { dark } else { 0 },
        node: handle.node,
    };
    let failures: Vec<Failure> = findings.iter().map(failure).collect();
    let mut groups = tokio::task::block_in_place(|| plan::plan(&survey.model, &failures, deadline));
    let obstacle = match obstacle {
        None => match proof::prove(&survey, &mut groups, deadline).await {
            Err(error) if !error.ends_page() => Some(format!("it could not be tried: {error}")),
            proved => proved.map(|()| None)?,
        },
        obstacle => obstacle,
    };
    if let Some(reason) = obstacle {
        groups.iter_mut().for_each(|group| group.remedy = Err(reason.clone()));
    }
    Ok(groups)
}
