//! Makes one run of the visits to two deployments, with their differences as its findings.

use std::path::Path;

use pageglass_model::artifact::{Deployments, Exchange, TrafficPair};
use pageglass_model::config::Config;
use pageglass_model::redact::Redactor;
use pageglass_model::run::{GapKind, NotChecked, PageResult, PageStatus, Run, RunOptions};
use pageglass_model::{Artifact, Capture, CaptureKey, Failure, Finding, Settings, Severity, Viewport};
use pageglass_report::publish;
use pageglass_rules::{Selection, Tier, Trait, findings_in, gate};
use pageglass_session::command::Context;
use pageglass_store::baseline::har;
use pageglass_store::visual;
use pageglass_store::visual::Picture;

use super::{PendingRun, Plan, Purpose};

const COUNTED_TAGS: &str =
    "h1 h2 h3 nav main header footer form table img a button input select textarea iframe";

fn rules() -> Selection {
    Selection::of(|rule| rule.tier == Tier::Compare)
}

/// What each side is visited with.
pub fn plan_of(plan: &Plan, base_url: Option<String>, context: &Context) -> Plan {
    let options = RunOptions {
        rules: Selection::of(|rule| rule.has(Trait::ScriptErrors)).names(),
        base_url,
        ..plan.options.clone()
    };
    Plan { picture_height: plan.picture_height, ..Plan::new(options, Purpose::Audit, context) }
}

struct Side<'a> {
    run: &'a Run,
    page: &'a PageResult,
    folder: &'a Path,
    redactor: &'a Redactor,
}

impl Side<'_> {
    fn errors(&self) -> Vec<String> {
        let is_error = |finding: &&Finding| finding.is_on(self.page) && finding.severity > Severity::Info;
        self.run.findings.iter().filter(is_error).map(|finding| finding.message.clone()).collect()
    }

    /// Two files may have other names, and are still the pages that are compared.
    fn traffic(&self) -> Result<Vec<Exchange>, String> {
        let path = self.folder.join(self.page.har.as_deref().unwrap_or_default());
        let (mut all, _) = har::read(
            &std::fs::read(&path).map_err(|error| visual::unreadable(&path, error))?,
            self.redactor,
        )?;
        all.retain(|exchange| Some(&exchange.url) != self.page.route.as_ref());
        Ok(all)
    }
}

pub fn compare(
    names: [&String; 2],
    first: &PendingRun,
    second: PendingRun,
    context: &Context,
) -> Result<Run, Failure> {
    let PendingRun { run: visited, draft, .. } = second;
    let draft = draft.map_or_else(|| context.store().begin().map(Into::into), Ok)?;
    let folders = [first.draft.as_ref().map(|draft| draft.folder()).unwrap_or_default(), draft.folder()];
    let settings = Settings { thresholds: context.project.config.thresholds.clone(), ..Settings::default() };
    let mut run = Run { pages: Vec::new(), findings: Vec::new(), error: None, hint: None, ..visited.clone() };
    run.options.rules = rules().names();
    for (number, (old, new)) in (1..).zip(first.run.pages.iter().zip(&visited.pages)) {
        let sides = [
            Side { run: &first.run, page: old, folder: &folders[0], redactor: context.redactor() },
            Side { run: &visited, page: new, folder: &folders[1], redactor: context.redactor() },
        ];
        let mut page =
            PageResult { baseline_key: None, ignored: Vec::new(), not_checked: Vec::new(), ..new.clone() };
        let mut both = Deployments { names: names.map(Clone::clone), ..Deployments::default() };
        match [old, new].map(|page| page.http_status.or(page.error.is_none().then_some(200))) {
            [Some(200), Some(200)] => {
                let measured = measure(&sides, &mut both, &mut page, number, &settings);
                measured.map_err(|cause| Failure::new(cause, "Compare them again."))?;
                page.not_checked.extend(gap_in([old, new]));
            }
            [Some(old), Some(new)] if old != new => {
                both.statuses = Some([old, new]);
                (page.status, page.error, page.hint) = (PageStatus::Checked, None, None);
            }
            _ if old.error.is_some() => page = PageResult { state: page.state, ..old.clone() },
            _ => {}
        }
        run.findings.extend(findings(both, &page, &context.project.config));
        run.pages.push(page);
    }
    run.ok = run.pages.iter().any(|page| page.status == PageStatus::Checked);
    gate::weigh(&mut run, &context.project.config);
    match run.pages.first().filter(|_| !run.ok) {
        Some(page) => Ok(Run { error: page.error.clone(), hint: page.hint.clone(), ..run }),
        None => publish(run, &draft, context.store()),
    }
}

/// What was missed on either side may be what differs.
fn gap_in(sides: [&PageResult; 2]) -> Vec<NotChecked> {
    let is_cut = sides.iter().flat_map(|page| &page.views).any(|view| view.is_cut);
    let cut = is_cut.then(|| (GapKind::Truncated, "the page goes on below what was pictured".to_owned()));
    let gaps = sides.iter().flat_map(|page| &page.not_checked).map(|gap| (gap.kind, gap.reason.clone()));
    gaps.chain(cut).max().map(|(kind, reason)| rules().gaps(&reason, kind)).unwrap_or_default()
}

fn measure(
    sides: &[Side; 2],
    both: &mut Deployments,
    page: &mut PageResult,
    number: usize,
    settings: &Settings,
) -> Result<(), String> {
    let [old, new] = sides;
    both.errors = [old.errors(), new.errors()];
    both.traffic = TrafficPair { before: old.traffic()?, after: new.traffic()? };
    for (old_view, view) in old.page.views.iter().zip(&new.page.views) {
        let (pictures, width) =
            ([Picture::of(old.folder, old_view)?, Picture::of(new.folder, view)?], view.viewport.width);
        let prefix = format!("page{number}-{width}px");
        let (difference, comparison) = visual::compare(
            &pictures[0],
            &pictures[1],
            settings.color_tolerance(),
            new.folder,
            &prefix,
            width,
        )?;
        page.comparisons.extend(comparison);
        both.pictures.push((width, difference));
        let count = |tag: &str, picture: &Picture| {
            picture.layout.parts.iter().filter(|part| part.name.split(['.', '#']).next() == Some(tag)).count()
        };
        both.structure = COUNTED_TAGS
            .split(' ')
            .map(|tag| (tag.to_owned(), pictures.each_ref().map(|picture| count(tag, picture))))
            .collect();
    }
    Ok(())
}

fn findings(both: Deployments, page: &PageResult, config: &Config) -> Vec<Finding> {
    let capture = |viewport, both| Capture {
        deployments: Artifact::Present(both),
        ..Capture::new(CaptureKey::of(page, viewport))
    };
    // Each picture is of one width, and all the rest is of none.
    let of_width = |(width, difference): &(u32, _)| {
        let alone = Deployments {
            names: both.names.clone(),
            pictures: vec![(*width, Clone::clone(difference))],
            ..Deployments::default()
        };
        capture(Viewport::of_width(*width), alone)
    };
    let mut captures: Vec<Capture> = both.pictures.iter().map(of_width).collect();
    captures.push(capture(Viewport::DESKTOP, Deployments { pictures: Vec::new(), ..both }));
    let mut findings =
        findings_in(&captures, &rules(), page.route.as_deref().unwrap_or_default(), config, false);
    for finding in &mut findings {
        finding.boxes.keys().for_each(|width| finding.widths.add(*width, *width));
    }
    findings
}
