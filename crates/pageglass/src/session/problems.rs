//! What is wrong in a tab right now, found without moving, resizing or loading anything.

use pageglass_browser::Page;
use pageglass_browser::gather::gather;
use pageglass_model::redact::Redactor;
use pageglass_model::run::NotChecked;
use pageglass_model::{Capture, CaptureKey, Category, Failure, Finding, Need, Scope, Settings};
use pageglass_rules::{Selection, Survey, conclude, not_checked};

use crate::audit::target::route_of;
use crate::audit::tuning;
use crate::context::Context;
use crate::source::{Sources, Tree};

/// What the tab has recorded anyway, and what one reading of its layout tells.
const RECORDED: [Need; 4] = [Need::Console, Need::Exceptions, Need::Requests, Need::Issues];
const READ: [Need; 4] = [Need::Overflows, Need::Cuts, Need::Images, Need::Leaks];
const MAX_TRACED: usize = 20;

pub struct Problems {
    pub url: String,
    pub findings: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
}

pub async fn problems_of(page: &Page, redactor: &Redactor, context: &Context) -> Result<Problems, Failure> {
    let (config, url) = (&context.project.config, page.url());
    let rules = Selection::of(|rule| {
        let is_on =
            config.level_of(rule.name, rule.category.name()).is_none_or(|level| level.severity().is_some());
        let is_advice = matches!(rule.category, Category::Security | Category::Performance)
            || rule.name == "cache_headers_missing";
        is_on
            && !is_advice
            && !rule.needs.is_empty()
            && rule.needs.iter().all(|need| RECORDED.contains(need) || READ.contains(need))
    });
    let (settings, viewport) = (
        Settings { thresholds: config.thresholds.clone(), ..Settings::default() },
        page.measure_viewport().await?,
    );
    let key = CaptureKey {
        url: url.clone(),
        final_url: url.clone(),
        state: "live".into(),
        viewport,
        theme: page.color_scheme().into(),
        engine: page.tab().engine(),
    };
    page.forget_measurements().await?;
    let (look, mut captures) = (page.look().await?, [Capture::new(key)]);
    gather(
        page,
        &look,
        &rules.needs(&[Scope::Sweep, Scope::Viewport, Scope::Record]),
        &settings,
        &mut captures[0],
    )
    .await?;
    let route = url.parse().map(|url| route_of(&url)).unwrap_or_default();
    let mut judged = conclude(
        &Survey { rules: &rules, settings: &settings, route: &route, viewports: &[viewport], swept: false },
        &captures,
    );
    tuning::apply(&mut judged, page, config, &route).await?;
    let tree = Tree::at(context.workspace.clone());
    let mut sources = Sources::new(page, &tree, &url);
    for one in judged.iter_mut().filter(|one| !one.verdict.hit.stack.is_empty()).take(MAX_TRACED) {
        one.finding.cause =
            sources.trace(&one.verdict.hit.stack).await.ok().flatten().map(|traced| traced.cause);
    }
    let mut findings: Vec<Finding> = judged.into_iter().map(|one| one.finding).collect();
    for finding in &mut findings {
        tuning::grade(finding, config, false);
        redactor.all(finding);
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    Ok(Problems { url: redactor.text(&url), findings, not_checked: not_checked(&rules, &captures) })
}

/// What is wrong, and where.
pub fn line_of(finding: &Finding) -> String {
    let place = finding.cause.as_ref().map(|cause| cause.place()).or(finding.selector.clone());
    let place =
        place.map(|place| format!("  {}", pageglass_model::text::shorten(&place, 100))).unwrap_or_default();
    format!(
        "{} {}  {}{place}",
        finding.severity,
        finding.rule,
        pageglass_model::text::shorten(&finding.message, 200)
    )
}
