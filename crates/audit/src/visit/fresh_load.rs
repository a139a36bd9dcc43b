//! A script that sizes something once, at load, leaves it too wide for any narrower width that we go to, and one that
//! answers a resize may build what no load does.
//! A visitor at that width would not see that, so such findings are put to a load at that width.

use std::collections::BTreeMap;

use pageglass_engine::Result;
use pageglass_model::{Capture, Confidence, Need, Scope, Severity};
use pageglass_rules::{Hit, LiveFinding};
use url::Url;

use crate::sampler::Sampler;
use crate::visit::loader::JobLoader;

const MAX_LOADS: usize = 4;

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

/// Those around what a resize had rebuilt or sized, each with its narrowest width and its worst.
async fn reshaped(live: &[LiveFinding], sampler: &Sampler<'_>) -> Result<Vec<(String, Vec<u32>)>> {
    let mut reshaped = Vec::new();
    for LiveFinding { finding, hit, viewport, .. } in live {
        let (Some(&[narrowest, _]), Some(element)) = (finding.widths.ranges().first(), &hit.element) else {
            continue;
        };
        // The first look came before any resize.
        if hit.rule.scope() == Scope::Sweep
            && finding.severity > Severity::Info
            && !finding.widths.contains(sampler.key.viewport.width)
            && sampler.page.emulator().was_reshaped(element.handle).await?
        {
            reshaped.push((finding.id.clone(), vec![viewport.width, narrowest]));
        }
    }
    Ok(reshaped)
}

/// What a load at one width shows.
struct Fresh {
    capture: Capture,
    hits: Vec<Hit>,
}

impl Fresh {
    async fn at(width: u32, sampler: &Sampler<'_>, loader: &JobLoader<'_>, url: &Url) -> Result<Self> {
        let (page, _) = loader.load(url, width).await.map_err(|error| error.failure)?;
        page.loader().reveal().await?;
        let fresh = Sampler::new(&page, sampler.plan, sampler.key.clone());
        let capture = fresh.measure(width, &sampler.plan.rules.needs(&[Scope::Sweep])).await?;
        Ok(Self { hits: fresh.hits(&sampler.plan.rules, &capture), capture })
    }

    fn lacks(&self, hit: &Hit) -> bool {
        // A rule that compares widths cannot be repeated from one. But a box that nothing leaves has no such fault.
        let is_repeated = match hit.rule.reads(Need::Arrangements) {
            true => self.capture.arrangements.items().iter().any(|arrangement| {
                (hit.gravity() == Severity::Info && !arrangement.wraps.is_empty())
                    || arrangement.spills.iter().any(|spill| spill.holder.subject == hit.subject)
            }),
            false => self.hits.iter().any(|again| again.key() == hit.key()),
        };
        // A small range is measured against its neighbours, which this load has not seen.
        hit.rule.can_judge(&self.capture) && !hit.rule.reads(Need::Oddities) && !is_repeated
    }
}

pub async fn drop_unconfirmed(
    live: &mut Vec<LiveFinding>,
    sampler: &Sampler<'_>,
    loader: &JobLoader<'_>,
    url: &Url,
) -> Result<()> {
    let mut sized = doubted(live, sampler, sampler.key.viewport.width).await?;
    sized.sort_by_key(|&(_, width)| width);
    let sized = sized.into_iter().map(|(id, width)| (id, vec![width]));
    let mut loads = BTreeMap::new();
    for (id, widths) in sized.chain(reshaped(live, sampler).await?) {
        let Some(at) = live.iter().position(|one| one.finding.id == id) else { continue };
        let mut is_absent = true;
        for width in widths {
            if is_absent && !loads.contains_key(&width) && loads.len() < MAX_LOADS {
                loads.insert(width, Box::pin(Fresh::at(width, sampler, loader, url)).await?);
            }
            is_absent &= loads.get(&width).is_some_and(|fresh| fresh.lacks(&live[at].hit));
        }
        if is_absent {
            live.remove(at);
        }
    }
    Ok(())
}
