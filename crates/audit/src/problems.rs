//! What is wrong in a tab right now, found without moving, resizing or loading anything.

use pageglass_model::redact::Redactor;
use pageglass_model::route::route_of;
use pageglass_model::run::NotChecked;
use pageglass_model::{Artifact, Capture, CaptureKey, Failure, Finding, Need, Scope, Settings};
use pageglass_page::Page;
use pageglass_rules::{Evaluation, Selection, evaluate, grading, not_checked};
use pageglass_session::command::Context;
use pageglass_source::{Sources, Tree};

use crate::ignores;

/// What the tab has recorded anyway, and what one reading of its layout tells.
const RECORDED: [Need; 4] = [Need::Console, Need::Exceptions, Need::Requests, Need::Issues];
const READ: [Need; 4] = [Need::Overflows, Need::Cuts, Need::Images, Need::Leaks];
const AFTER_INPUT: &str = "after_input";
const MAX_TRACED: usize = 20;

pub struct Problems {
    pub url: String,
    pub findings: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
    has_had_input: bool,
}

impl Problems {
    /// A new load says nothing of an error that a click brought about.
    pub fn would_show(&self, earlier: &Finding) -> bool {
        self.not_checked.iter().all(|gap| gap.rule != earlier.rule)
            && (self.has_had_input || !earlier.data.contains_key(AFTER_INPUT))
    }
}

/// The same without what was recorded after the first action.
fn before_input(mut capture: Capture, [messages, exceptions, requests]: [usize; 3]) -> Capture {
    fn first<T: Clone>(records: &Artifact<Vec<T>>, count: usize) -> Artifact<Vec<T>> {
        Artifact::Present(records.items().iter().take(count).cloned().collect())
    }
    capture.console = first(&capture.console, messages);
    capture.exceptions = first(&capture.exceptions, exceptions);
    capture.requests = first(&capture.requests, requests);
    capture
}

pub async fn problems_of(page: &Page, redactor: &Redactor, context: &Context) -> Result<Problems, Failure> {
    let (config, url) = (&context.project.config, page.url());
    let rules = Selection::of(|rule| {
        let is_on =
            config.level_of(rule.name, rule.category.name()).is_none_or(|level| level.severity().is_some());

        is_on
            && !rule.is_advice()
            && !rule.needs.is_empty()
            && rule.needs.iter().all(|need| RECORDED.contains(need) || READ.contains(need))
    });
    let (settings, viewport) = (
        Settings { thresholds: config.thresholds.clone(), ..Settings::default() },
        page.emulator().measure_viewport().await?,
    );
    let key = CaptureKey {
        url: url.clone(),
        final_url: url.clone(),
        state: "live".into(),
        viewport,
        theme: page.emulator().color_scheme().into(),
        engine: page.tab().engine(),
    };
    page.frames().forget_measurements().await?;
    let mut captures = [Capture::new(key)];
    page.gatherer()
        .gather(&rules.needs(&[Scope::Sweep, Scope::Viewport, Scope::Record]), &settings, &mut captures[0])
        .await?;
    let route = url.parse().map(|url| route_of(&url, context.redactor())).unwrap_or_default();
    let evaluation = Evaluation {
        rules: &rules,
        settings: &settings,
        route: &route,
        viewports: &[viewport],
        swept: false,
        within: None,
    };
    let mut live = evaluate(&evaluation, &captures, &[]);
    let counts = page.journal().read(|state| state.before_input);
    if let Some(counts) = counts {
        let of_load = evaluate(&evaluation, &[before_input(captures[0].clone(), counts)], &[]);
        for one in
            live.iter_mut().filter(|one| of_load.iter().all(|early| early.finding.id != one.finding.id))
        {
            one.finding.data.insert(AFTER_INPUT.into(), true.into());
        }
    }
    ignores::apply(&mut live, page, config, &route).await?;
    let tree = Tree::at(context.workspace().root.clone());
    let mut sources = Sources::new(page, &tree, &url);
    for one in live.iter_mut().filter(|one| !one.hit.stack.is_empty()).take(MAX_TRACED) {
        let traced = sources.trace(&one.hit.stack).await.ok().flatten();
        one.finding.cause = traced.filter(|traced| !traced.is_library).map(|traced| traced.cause);
    }
    let mut findings: Vec<Finding> = live.into_iter().map(|one| one.finding).collect();
    for finding in &mut findings {
        grading::grade(finding, config, false);
        redactor.all(finding);
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    Ok(Problems {
        url: redactor.text(&url),
        findings,
        not_checked: not_checked(&rules, &captures),
        has_had_input: counts.is_some(),
    })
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
