//! A fix that was proved under a condition must also leave the page sound without it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use pageglass_engine::Result;
use pageglass_model::text::shorten;
use pageglass_model::{Condition, Finding, Scope, Severity};
use pageglass_rules::{Diagnosis, Hit, Selection, rule_of};

use super::needs_of;
use crate::sampler::Sampler;
use crate::sweep::NARROWEST;

const UNTRIED: &str = "it could not be tried in time: raise --timeout";

fn is_of_color(finding: &Finding) -> bool {
    rule_of(finding).is_some_and(|rule| rule.diagnosis == Some(Diagnosis::Contrast))
}

/// Takes their fixes from the findings whose fix does not, and returns their ids.
pub async fn withdraw_harmful(
    plain: &Sampler<'_>,
    findings: &mut [Finding],
    condition: Condition,
    with_colors: bool,
    deadline: Instant,
) -> Result<Vec<String>> {
    let mut objections = BTreeMap::new();
    for of_color in [false, true].into_iter().filter(|of_color| with_colors || !of_color) {
        let alike = findings.iter().filter(|finding| is_of_color(finding) == of_color);
        let mut fixes: BTreeSet<&str> = alike.flat_map(|one| &one.fix).map(|fix| fix.css.as_str()).collect();
        let rules = Selection::of(|rule| match of_color {
            true => rule.diagnosis == Some(Diagnosis::Contrast) && rule.scope() == Scope::Viewport,
            false => rule.scope() == Scope::Sweep,
        });
        let mut widths: BTreeSet<u32> = plain.plan.viewports.iter().map(|viewport| viewport.width).collect();
        widths.extend((!of_color && plain.plan.options.sweep).then_some(NARROWEST));
        for width in widths {
            if fixes.is_empty() {
                break;
            }
            let before = hits(plain, &rules, width).await?;
            for css in fixes.clone() {
                let objection = match Instant::now() < deadline {
                    true => objection(plain, &rules, width, &before, css, condition).await?,
                    false => Some(UNTRIED.into()),
                };
                if let Some(objection) = objection {
                    fixes.remove(css);
                    objections.insert(css.to_owned(), objection);
                }
            }
        }
    }
    let withdraw = |finding: &mut Finding| {
        let objection = objections.get(&finding.fix.as_ref()?.css)?;
        let change = finding.fix.take()?.change;
        finding.no_fix = Some(format!("{change} clears it, but without {condition}, {objection}"));
        Some(finding.id.clone())
    };
    Ok(findings.iter_mut().filter_map(withdraw).collect())
}

async fn hits(plain: &Sampler<'_>, rules: &Selection, width: u32) -> Result<Vec<Hit>> {
    Ok(plain.hits(rules, &plain.measure(width, &needs_of(rules)).await?))
}

async fn objection(
    plain: &Sampler<'_>,
    rules: &Selection,
    width: u32,
    before: &[Hit],
    css: &str,
    condition: Condition,
) -> Result<Option<String>> {
    let (after, moved) = plain.page.emulator().with_rules(css, hits(plain, rules, width)).await?;
    let is_new =
        |hit: &&Hit| hit.gravity() > Severity::Info && before.iter().all(|old| old.key() != hit.key());
    let brought = after.iter().find(is_new).map(|new| {
        format!("at {width} px it brings {}: {}", new.rule.name, shorten(&new.plain_message(), 120))
    });
    // Making room for longer text changes a box for every text. Nothing else has that excuse.
    let may_move = matches!(condition, Condition::LongText | Condition::TextSpacing);
    Ok(brought.or(moved.filter(|_| !may_move).map(|moved| format!("at {width} px it moves {moved}"))))
}
