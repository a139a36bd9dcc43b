//! A script that sizes something once, at load, leaves it too wide for any narrower width that we go to.
//! A visitor at that width would not see that, so such findings are put to a load at that width.

use pageglass_engine::Result;
use pageglass_model::{Confidence, Need, Scope};
use pageglass_rules::Judged;
use url::Url;

use super::arrival::Arrival;
use crate::bench::Bench;

/// The id of each such finding, with the narrowest width at which it holds.
async fn doubted(judged: &[Judged], bench: &Bench<'_>, loaded_at: u32) -> Result<Vec<(String, u32)>> {
    let mut doubted = Vec::new();
    for Judged { finding, hit, .. } in judged {
        let Some(&[narrowest, _]) = finding.widths.ranges().first() else { continue };
        if finding.widths.ranges().iter().all(|&[_, high]| high < loaded_at) {
            for element in hit.elements() {
                if bench.page.may_be_sized_by_script(element.handle).await? {
                    doubted.push((finding.id.clone(), narrowest));
                }
            }
        }
    }
    Ok(doubted)
}

/// A load would not bring a driven page's state back, so its findings stand, and say what is in doubt.
pub async fn qualify(judged: &mut [Judged], bench: &Bench<'_>, driven_at: u32) -> Result<()> {
    let doubted = doubted(judged, bench, driven_at).await?;
    for Judged { finding, hit, .. } in judged {
        if hit.rule.scope() == Scope::Sweep && doubted.iter().any(|(id, _)| *id == finding.id) {
            finding.confidence = finding.confidence.min(Confidence::Medium);
            let doubt =
                format!("if a script set its size at {driven_at} px, a narrower visit may not have this");
            finding.data.insert("doubt".into(), doubt.into());
        }
    }
    Ok(())
}

pub async fn drop_unconfirmed(
    judged: &mut Vec<Judged>,
    bench: &Bench<'_>,
    arrival: &Arrival<'_>,
    url: &Url,
) -> Result<()> {
    let doubted = doubted(judged, bench, bench.key.viewport.width).await?;
    let Some(width) = doubted.iter().map(|&(_, width)| width).min() else { return Ok(()) };
    let (page, _) = arrival.load(url, width).await.map_err(|unvisited| unvisited.failure)?;
    page.reveal().await?;
    let fresh = Bench::new(&page, bench.plan, bench.key.clone());
    let capture = fresh.measure(width, &bench.plan.rules.needs(&[Scope::Sweep])).await?;
    let hits = fresh.hits(&bench.plan.rules, &capture);
    judged.retain(|Judged { finding, hit, .. }| {
        // A rule that compares widths cannot be repeated from one.
        let is_repeatable = hit.rule.can_judge(&capture) && !hit.rule.reads(Need::Arrangements);
        !(is_repeatable && doubted.contains(&(finding.id.clone(), width)))
            || hits.iter().any(|again| again.key() == hit.key())
    });
    Ok(())
}
