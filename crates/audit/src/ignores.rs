//! Takes out the findings that the config ignores, asking the page what lies within a selector.

use pageglass_engine::Result;
use pageglass_model::Origin;
use pageglass_model::config::Config;
use pageglass_model::run::Ignored;
use pageglass_page::Page;
use pageglass_rules::LiveFinding;
use pageglass_rules::grading::ignores_of;
use serde_json::Value;

/// Takes out those that are ignored, and returns them.
pub async fn apply(
    live: &mut Vec<LiveFinding>,
    page: &Page,
    config: &Config,
    route: &str,
) -> Result<Vec<Ignored>> {
    let (mut kept, mut ignored) = (Vec::new(), Vec::new());
    for one in std::mem::take(live) {
        match reason_to_ignore(&one, page, config, route).await? {
            Some(reason) => ignored.push(Ignored { id: one.finding.id, rule: one.finding.rule, reason }),
            None => kept.push(one),
        }
    }
    *live = kept;
    Ok(ignored)
}

async fn reason_to_ignore(
    one: &LiveFinding,
    page: &Page,
    config: &Config,
    route: &str,
) -> Result<Option<String>> {
    let finding = &one.finding;
    let names = [
        Some(&*finding.rule),
        Some(finding.category.name()),
        finding.data.get("axe_id").and_then(Value::as_str),
    ];
    for ignore in ignores_of(&names, config, route) {
        let is_covered = match (&ignore.selector, &one.hit.element) {
            (None, _) => true,
            (Some(selector), _) if finding.selector.as_ref() == Some(selector) => true,
            (Some(selector), Some(element)) => {
                // An element of a picture is known by its selector alone.
                let by_selector = (finding.origin == Origin::ScreenshotDiff).then_some(&*element.selector);
                match page.inspector().is_within(element.handle, by_selector, selector).await {
                    Err(error) if error.ends_page() => return Err(error),
                    is_within => is_within.unwrap_or(false),
                }
            }
            (Some(_), None) => false,
        };
        if is_covered {
            return Ok(Some(ignore.reason.clone()));
        }
    }
    Ok(None)
}
