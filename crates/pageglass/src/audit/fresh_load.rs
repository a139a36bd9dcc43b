//! A script that sizes something once, at load, leaves it too wide for any narrower width that we go to.
//! A visitor at that width would not see that, so such findings are put to a load at that width.

use pageglass_browser::engine::Engine;
use pageglass_browser::{Page, Result};
use pageglass_model::policy::Policy;
use pageglass_model::{Need, Scope, Viewport};
use pageglass_rules::Judged;

use super::bench::Bench;

pub async fn drop_unconfirmed(
    judged: &mut Vec<Judged>,
    bench: &Bench<'_>,
    engine: &dyn Engine,
    policy: &Policy,
    url: &str,
) -> Result<()> {
    let loaded_at = bench.key.viewport.width;
    let mut doubted = Vec::new();
    for Judged { finding, verdict, .. } in judged.iter() {
        let Some(&[narrowest, _]) = finding.widths.ranges().first() else { continue };
        if finding.widths.ranges().iter().all(|&[_, high]| high < loaded_at) {
            for element in verdict.hit.elements() {
                if bench.page.may_be_sized_by_script(element.handle).await? {
                    doubted.push((finding.id.clone(), narrowest));
                }
            }
        }
    }
    let Some(width) = doubted.iter().map(|&(_, width)| width).min() else { return Ok(()) };
    let page = Page::open(engine, policy.clone(), Viewport::of_width(width)).await?;
    page.load(url).await?;
    page.reveal().await?;
    let fresh = Bench {
        page: &page,
        plan: bench.plan,
        key: bench.key.clone(),
        boundaries: Default::default(),
        captures: Vec::new(),
    };
    let capture = fresh.measure(width, &bench.plan.rules.needs(&[Scope::Sweep])).await?;
    let verdicts = fresh.verdicts(&bench.plan.rules, &capture);
    judged.retain(|Judged { finding, verdict, .. }| {
        // A rule that compares widths cannot be repeated from one.
        let is_repeatable =
            verdict.rule.can_judge(&capture) && !verdict.rule.needs.contains(&Need::Arrangements);
        !(is_repeatable && doubted.contains(&(finding.id.clone(), width)))
            || verdicts.iter().any(|again| again.key() == verdict.key())
    });
    Ok(())
}
