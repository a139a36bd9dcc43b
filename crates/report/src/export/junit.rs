//! JUnit XML: a suite for each page, and a case for each rule that ran on it or each step of a flow.

use std::collections::BTreeSet;

use pageglass_model::run::{PageResult, Run};
use pageglass_model::step::{FlowRecord, StepStatus};
use pageglass_model::text::{counted, plain};
use pageglass_model::{Finding, Severity};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{account, statement};
use crate::digest::Digest;

pub fn of(digest: &Digest) -> Option<String> {
    let (run, mut report) = (&digest.run, Report::new("pageglass"));
    match &run.flow {
        Some(flow) => report.add_test_suite(suite_of(&flow.name, steps(flow))),
        None => report
            .add_test_suites(run.pages.iter().map(|page| suite_of(&page.name(), rules(page, run, digest)))),
    };
    report.add_test_suites(
        digest
            .failed_since
            .iter()
            .map(|line| suite_of("the last audit", vec![TestCase::new("load", broken(line))])),
    );
    report.to_string().ok()
}

fn suite_of(name: &str, cases: Vec<TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(text(name));
    for mut case in cases {
        case.set_classname(text(name));
        suite.add_test_case(case);
    }
    suite
}

/// XML has no way to write these two.
fn text(words: &str) -> String {
    plain(words).replace(['\u{fffe}', '\u{ffff}'], "")
}

fn with_message(mut status: TestCaseStatus, message: &str) -> TestCaseStatus {
    status.set_message(text(message));
    status
}

fn broken(message: &str) -> TestCaseStatus {
    with_message(TestCaseStatus::non_success(NonSuccessKind::Error), message)
}

fn failed(message: &str) -> TestCaseStatus {
    with_message(TestCaseStatus::non_success(NonSuccessKind::Failure), message)
}

fn steps(flow: &FlowRecord) -> Vec<TestCase> {
    let cases = flow.steps.iter().map(|step| {
        let error = step.error.as_deref().unwrap_or_default();
        let status = match step.status {
            StepStatus::Passed => TestCaseStatus::success(),
            StepStatus::Failed => failed(error),
            StepStatus::Blocked => broken(error),
            StepStatus::Skipped => TestCaseStatus::skipped(),
        };
        TestCase::new(text(&format!("{}. {}", step.step, step.description)), status)
    });
    cases.collect()
}

fn rules(page: &PageResult, run: &Run, digest: &Digest) -> Vec<TestCase> {
    if let Some(error) = &page.error {
        return vec![TestCase::new("load", broken(error))];
    }
    let found: Vec<&Finding> = run.findings.iter().filter(|finding| finding.occurs_on(page)).collect();
    let names = (run.options.rules.iter())
        .chain(found.iter().map(|finding| &finding.rule))
        .chain(page.not_checked.iter().map(|gap| &gap.rule));
    // With `--fail-on none` the exit code is left to whatever reads this file.
    let limit = digest.fail_on.unwrap_or(Severity::Critical);
    let could_fail =
        |name: &String| page.cut_short.iter().any(|cut| cut.rule == *name && cut.gravest >= Some(limit));
    let case = |name: &String| {
        let own = found.iter().copied().filter(|finding| finding.rule == *name);
        let (failing, lesser): (Vec<_>, Vec<_>) = own.partition(|finding| digest.counts(finding, limit));
        let mut status = match (&failing[..], page.not_checked.iter().find(|gap| gap.rule == *name)) {
            ([only], _) => failed(&statement(only)),
            ([_, ..], _) => failed(&counted(failing.len(), "finding")),
            (_, Some(gap)) if page.is_failed_by(gap) || could_fail(name) => broken(&gap.reason),
            (_, Some(gap)) => with_message(TestCaseStatus::skipped(), &gap.reason),
            _ => TestCaseStatus::success(),
        };
        if let Some(worst) = failing.first() {
            status.set_type(worst.severity.name()).set_description(listing(&failing));
        }
        let mut case = TestCase::new(name, status);
        if !lesser.is_empty() {
            case.set_system_out(listing(&lesser));
        }
        case
    };
    names.collect::<BTreeSet<_>>().into_iter().map(case).collect()
}

fn listing(findings: &[&Finding]) -> String {
    let line = |finding: &&Finding| {
        let place = finding.cause.as_ref().map(|cause| format!(" {}", cause.place())).unwrap_or_default();
        text(&format!("{} {}{place}: {}", finding.severity, finding.id, account(finding)))
    };
    findings.iter().map(line).collect::<Vec<_>>().join("\n")
}
