//! The probes scroll and come back before the page can answer. But a script may scroll elsewhere, or restyle a bar
//! once the page has moved. So on a page that could, such findings are put to a load in which it is really scrolled.

use pageglass_engine::Result;
use pageglass_model::{Confidence, Scope, Severity};
use pageglass_page::Page;
use pageglass_page::inspector::Landing;
use pageglass_rules::{Diagnosis, LiveFinding};

use super::Approach;
use crate::sampler::Sampler;

const MAX_LOADS: usize = 4;
const DOUBT: &str = "the page may answer scrolling, and could not be loaded anew to try that";

pub async fn confirm(
    live: &mut Vec<LiveFinding>,
    sampler: &Sampler<'_>,
    approach: &Approach<'_>,
) -> Result<()> {
    let is_due = |one: &LiveFinding| one.diagnosis().is_some_and(Diagnosis::shows_on_scrolling);
    if !live.iter().any(is_due) || !sampler.page.inspector().may_answer_scrolling().await? {
        return Ok(());
    }
    let (mut loads, mut unconfirmed) = (0, Vec::new());
    // The hits of a scrolled page, at each width that has had one.
    let mut scrolled = std::collections::HashMap::new();
    for one in live.iter_mut().filter(|one| is_due(one)) {
        let width = one.viewport.width;
        let mut load = async || {
            loads += 1;
            if loads <= MAX_LOADS { load_at(width, approach).await.ok().flatten() } else { None }
        };
        let holds = match one.hit.data.get("fragment").and_then(|fragment| fragment.as_str()) {
            Some(fragment) => match load().await {
                Some(page) => {
                    let landing = page.inspector().follow_link_to(fragment).await.ok().flatten();
                    landing.map(|landing| note_landing(one, landing))
                }
                None => None,
            },
            None => {
                if !scrolled.contains_key(&width)
                    && let Some(page) = load().await
                    && let Ok(hits) = hits_once_scrolled(&page, sampler, width).await
                {
                    scrolled.insert(width, hits);
                }
                scrolled.get(&width).map(|hits| hits.iter().any(|hit| hit.key() == one.hit.key()))
            }
        };
        match holds {
            Some(true) => {}
            Some(false) => unconfirmed.push(one.finding.id.clone()),
            None => doubt(one),
        }
    }
    live.retain(|one| !unconfirmed.contains(&one.finding.id));
    Ok(())
}

/// None for a driven page, whose state a load would not bring back.
async fn load_at(width: u32, approach: &Approach<'_>) -> Result<Option<Page>> {
    let Approach::Loaded { url, loader } = approach else { return Ok(None) };
    let (page, _) = loader.load(url, width).await.map_err(|error| error.failure)?;
    page.loader().reveal().await?;
    page.write_guard().seal().await?;
    Ok(Some(page))
}

async fn hits_once_scrolled(
    page: &Page,
    sampler: &Sampler<'_>,
    width: u32,
) -> Result<Vec<pageglass_rules::Hit>> {
    page.inspector().scroll_as_a_visitor().await?;
    let fresh = Sampler::new(page, sampler.plan, sampler.key.clone());
    let capture = fresh.measure(width, &sampler.plan.rules.needs(&[Scope::Sweep])).await?;
    Ok(fresh.hits(&sampler.plan.rules, &capture))
}

/// Returns whether the target is hidden.
fn note_landing(one: &mut LiveFinding, landing: Landing) -> bool {
    if landing == Landing::HiddenByScript {
        for data in [&mut one.hit.data, &mut one.finding.data] {
            data.insert("scrolled_by_script".into(), true.into());
        }
        one.finding.expected = "the script that scrolls there allows for the bar".into();
    }
    landing != Landing::Clear
}

fn doubt(LiveFinding { finding, hit, .. }: &mut LiveFinding) {
    finding.data.insert("doubt".into(), DOUBT.into());
    finding.confidence = Confidence::Medium;
    // Scripts often see to these two, and seldom to the others.
    if matches!(hit.diagnosis.or(hit.rule.diagnosis), Some(Diagnosis::BehindBar | Diagnosis::ClearBar)) {
        (finding.confidence, finding.severity) = (Confidence::Low, Severity::Info);
    }
}
