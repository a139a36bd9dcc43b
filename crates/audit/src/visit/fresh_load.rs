//! A script that sizes something once, at load, leaves it too wide for any narrower width that we go to.
//! A visitor at that width would not see that, so such findings are put to a load at that width.

use pageglass_engine::Result;
use pageglass_model::{Confidence, Need, Scope};
use pageglass_rules::LiveFinding;
use url::Url;

use crate::sampler::Sampler;
use crate::visit::loader::JobLoader;

/// The id of each such finding, with the narrowest width at which it holds.
async fn doubted(live: &[LiveFinding], sampler: &Sampler<'_>, loaded_at: u32) -> Result<Vec<(String, u32)>> {
    let mut doubted = Vec::new();
    for LiveFinding { finding, hit, .. } in live {
        let Some(&[narrowest, _]) = finding.widths.ranges().first() else { continue };
        if finding.widths.ranges().iter().all(|&[_, high]| high < loaded_at) {
            for element in hit.elements() {
                if sampler.page.inspector().may_be_sized_by_script(element.handle).await? {
                    doubted.push((finding.id.clone(), narrowest));
                }
            }
        }
    }
    Ok(doubted)
}

/// A load would not bring a driven page's state back, so its findings stand, and say what is in doubt.
pub async fn qualify(live: &mut [LiveFinding], sampler: &Sampler<'_>, driven_at: u32) -> Result<()> {
    let doubted = doubted(live, sampler, driven_at).await?;
    for LiveFinding { finding, hit, .. } in live {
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
    live: &mut Vec<LiveFinding>,
    sampler: &Sampler<'_>,
    loader: &JobLoader<'_>,
    url: &Url,
) -> Result<()> {
    let doubted = doubted(live, sampler, sampler.key.viewport.width).await?;
    let Some(width) = doubted.iter().map(|&(_, width)| width).min() else { return Ok(()) };
    let (page, _) = loader.load(url, width).await.map_err(|error| error.failure)?;
    page.loader().reveal().await?;
    let fresh = Sampler::new(&page, sampler.plan, sampler.key.clone());
    let capture = fresh.measure(width, &sampler.plan.rules.needs(&[Scope::Sweep])).await?;
    let hits = fresh.hits(&sampler.plan.rules, &capture);
    live.retain(|LiveFinding { finding, hit, .. }| {
        // A rule that compares widths cannot be repeated from one.
        let is_repeatable = hit.rule.can_judge(&capture) && !hit.rule.reads(Need::Arrangements);
        !(is_repeatable && doubted.contains(&(finding.id.clone(), width)))
            || hits.iter().any(|again| again.key() == hit.key())
    });
    Ok(())
}
