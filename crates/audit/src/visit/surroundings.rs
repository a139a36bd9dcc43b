//! Records how the page looks around its findings, and in a recheck holds the edit to that.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use pageglass_engine::Result;
use pageglass_model::artifact::Element;
use pageglass_model::finding::stable_id;
use pageglass_model::identity::Presence;
use pageglass_model::surroundings::{Anchor, Sample, Surroundings};
use pageglass_model::{Finding, Need, Scope, Viewport};
use pageglass_rules::rearrangement::{Comparison, DESKTOP_PX, is_judged, is_near, is_put_away};
use pageglass_rules::{Diagnosis, LiveFinding};

use crate::sampler::Sampler;

const MAX_ANCHORS: usize = 200;
/// For findings that hold at no viewport.
const MAX_OTHER_WIDTHS: usize = 2;

/// Only a page that shows itself as it loads `can_widen`: a state may not outlive another width.
pub async fn record(
    sampler: &Sampler<'_>,
    live: &[LiveFinding],
    can_widen: bool,
    into: &mut Surroundings,
) -> Result<()> {
    let in_top = live.iter().filter(|one| one.diagnosis().is_some());
    let in_top =
        in_top.filter_map(|one| Some((one, one.hit.element.as_ref().filter(|own| own.handle.frame == 0)?)));
    let (colored, mut placed): (Vec<_>, Vec<_>) =
        in_top.partition(|(one, _)| one.diagnosis() == Some(Diagnosis::Contrast));
    placed.sort_by_key(|(one, _)| !is_judged(&one.finding));
    placed.truncate(MAX_ANCHORS);
    let start = sampler.page.viewport().width;
    let recorded = async {
        if can_widen {
            into.legible_in_dark.extend(legible_in_dark(sampler, &colored).await?);
        }
        for (width, is_viewport) in widths(sampler, &placed, can_widen) {
            into.samples.push(sample(sampler, &placed, width, is_viewport).await?);
        }
        sampler.go_to(start).await
    };
    // The findings stand without it.
    recorded.await.or_else(|error| if error.ends_page() { Err(error) } else { Ok(()) })
}

/// Each with whether a fix is to leave it alone if it is sound.
fn widths(
    sampler: &Sampler<'_>,
    placed: &[(&LiveFinding, &Element)],
    can_widen: bool,
) -> BTreeMap<u32, bool> {
    let judged: Vec<&LiveFinding> =
        placed.iter().map(|(one, _)| *one).filter(|one| is_judged(&one.finding)).collect();
    if judged.is_empty() {
        return BTreeMap::new();
    }
    let mut widths: BTreeMap<u32, bool> =
        sampler.plan.viewports.iter().map(|viewport| (viewport.width, true)).collect();
    if can_widen && widths.range(DESKTOP_PX..).next().is_none() {
        widths.insert(Viewport::DESKTOP.width, true);
    }
    let most = widths.len() + MAX_OTHER_WIDTHS;
    for one in judged {
        if widths.len() < most && !widths.keys().any(|width| one.finding.widths.contains(*width)) {
            widths.entry(one.viewport.width).or_insert(false);
        }
    }
    widths
}

async fn sample(
    sampler: &Sampler<'_>,
    placed: &[(&LiveFinding, &Element)],
    width: u32,
    is_viewport: bool,
) -> Result<Sample> {
    let mut hits = Vec::new();
    // The audit has not been at this width.
    if is_viewport && !sampler.plan.viewports.iter().any(|viewport| viewport.width == width) {
        let rules =
            sampler.plan.rules.those(|rule| placed.iter().any(|(one, _)| one.hit.rule.name == rule.name));
        hits = sampler
            .hits(&rules, &sampler.measure(width, &rules.needs(&[Scope::Sweep, Scope::Viewport])).await?);
    }
    sampler.go_to(width).await?;
    let nodes: Vec<u32> = placed.iter().map(|(_, element)| element.handle.node).collect();
    let (outline, places) = sampler.page.inspector().outline(Some(&nodes)).await?;
    let anchor = |((one, _), place): (&(&LiveFinding, _), Option<usize>)| {
        let holds = is_near(&one.finding.widths, width) || hits.iter().any(|hit| hit.key() == one.hit.key());
        Some(Anchor {
            id: one.finding.id.clone(),
            node: place?,
            is_broken: holds || !is_viewport,
            overreach: (one.diagnosis() == Some(Diagnosis::TooWide)).then(|| one.hit.excess()),
        })
    };
    let anchors = placed.iter().zip(places).filter_map(anchor).collect();
    Ok(Sample { engine: sampler.key.engine, device: sampler.plan.emulated(), width, outline, anchors })
}

/// The subjects of the text that has too little contrast in dark mode. None if the page has no such mode.
async fn faint_in_dark(sampler: &Sampler<'_>) -> Result<Option<HashSet<String>>> {
    let widest = sampler.plan.viewports.iter().map(|viewport| viewport.width).max();
    let capture = sampler.measure(widest.unwrap_or(Viewport::DESKTOP.width), &[Need::Theme]).await?;
    if sampler.key.theme == "dark" || !capture.theme.value().is_some_and(|theme| theme.has_dark_mode) {
        return Ok(None);
    }
    let faint = sampler.page.gatherer().faint_in_dark(&sampler.plan.settings).await?;
    Ok(faint.value().map(|texts| texts.iter().map(|text| subject_of(&text.element)).collect()))
}

fn subject_of(element: &Element) -> String {
    stable_id("sub", &[&element.subject])
}

async fn legible_in_dark(
    sampler: &Sampler<'_>,
    colored: &[(&LiveFinding, &Element)],
) -> Result<Vec<(String, String)>> {
    let faint = if colored.is_empty() { None } else { faint_in_dark(sampler).await? };
    let Some(faint) = faint else { return Ok(Vec::new()) };
    let subjects = colored.iter().map(|(one, element)| (one.finding.id.clone(), subject_of(element)));
    Ok(subjects.filter(|(_, subject)| !faint.contains(subject)).collect())
}

/// Corrects the `presences` of findings that are gone by what became of their surroundings.
pub async fn compare(
    sampler: &Sampler<'_>,
    then: &Surroundings,
    gone: &[&Finding],
    found: &[Finding],
    presences: &mut HashMap<String, Presence>,
) -> Result<()> {
    let is_own =
        |sample: &&Sample| (sample.engine, sample.device) == (sampler.key.engine, sampler.plan.emulated());
    let samples: Vec<&Sample> = then.samples.iter().filter(is_own).collect();
    let put_away: HashSet<&String> =
        gone.iter().map(|old| &old.id).filter(|id| is_put_away(id, &samples)).collect();
    for (id, presence) in presences.iter_mut() {
        if *presence == Presence::OutOfSight && put_away.contains(id) {
            *presence = Presence::Shown;
        }
    }
    let shown: Vec<&Finding> =
        gone.iter().copied().filter(|old| presences.get(&old.id) == Some(&Presence::Shown)).collect();
    let mut harms = HashMap::new();
    // Downwards, since a desktop is where most bad edits show.
    for width in samples.iter().map(|sample| sample.width).collect::<BTreeSet<_>>().into_iter().rev() {
        let is_due = |old: &&Finding| {
            is_judged(old)
                && !harms.contains_key(&old.id)
                && (old.steps.is_empty() || width == sampler.key.viewport.width)
        };
        let due: Vec<&Finding> = shown.iter().copied().filter(is_due).collect();
        let has_one = |sample: &&&Sample| {
            sample.width == width && due.iter().any(|old| sample.anchor(&old.id).is_some())
        };
        for sample in samples.iter().filter(has_one) {
            sampler.go_to(width).await?;
            let (now, _) = sampler.page.inspector().outline(None).await?;
            let is_gone = |id: &str| !found.iter().any(|new| new.id == id && new.widths.contains(width));
            let comparison = Comparison::of(sample, &now, is_gone);
            for Finding { id, .. } in &due {
                harms
                    .extend(comparison.harm_around(id, put_away.contains(id)).map(|harm| (id.clone(), harm)));
            }
        }
    }
    let legible: Vec<_> =
        shown.iter().filter_map(|old| Some((old, then.legible_in_dark.get(&old.id)?))).collect();
    if !legible.is_empty() {
        let faint = faint_in_dark(sampler).await?.unwrap_or_default();
        for (old, _) in legible.into_iter().filter(|(_, subject)| faint.contains(*subject)) {
            harms.insert(
                old.id.clone(),
                "its text has too little contrast in dark mode, where it had enough".into(),
            );
        }
    }
    presences.extend(harms.into_iter().map(|(id, harm)| (id, Presence::Harmed(harm))));
    Ok(())
}
