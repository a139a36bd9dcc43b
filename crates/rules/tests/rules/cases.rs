//! Literal inputs for the rules that no page by itself sets off: they need a server, a clock, a baseline or a design.

mod comparisons;
mod design;
mod performance;
mod requests;
mod runtime;

use pageglass_model::artifact::{Element, Outcome, Request, ResourceKind};
use pageglass_model::{Artifact, Capture, CaptureKey, EngineName, Settings, Viewport};
use pageglass_rules::{Evaluation, Selection, evaluate, find};

/// What one rule says of two inputs that differ in one thing. Each finding is `SEVERITY: MESSAGE`.
pub struct Case {
    pub rule: &'static str,
    pub fires: Vec<String>,
    pub near_miss: Vec<String>,
    expected: &'static str,
}

pub fn all() -> Vec<Case> {
    let lists = [comparisons::cases, design::cases, performance::cases, requests::cases, runtime::cases];
    lists.into_iter().flat_map(|cases| cases()).collect()
}

#[test]
fn each_case_gives_its_one_finding_and_its_near_miss_none() {
    let mistakes: Vec<String> = (all().into_iter())
        .filter(|case| case.fires != [case.expected] || !case.near_miss.is_empty())
        .map(|case| format!("{}: {:?}, and of the near miss {:?}", case.rule, case.fires, case.near_miss))
        .collect();
    assert!(mistakes.is_empty(), "\n{}", mistakes.join("\n"));
}

/// `fill` puts the faulty value, and then the near miss, into an empty capture of `https://shop.test/`.
fn case<T>(
    rule: &'static str,
    values: [T; 2],
    expected: &'static str,
    fill: impl Fn(&mut Capture, T),
) -> Case {
    case_with(&Settings::default(), rule, values, expected, fill)
}

fn case_with<T>(
    settings: &Settings,
    rule: &'static str,
    values: [T; 2],
    expected: &'static str,
    fill: impl Fn(&mut Capture, T),
) -> Case {
    let rules = &Selection::of(|one| one.name == rule);
    let evaluation =
        Evaluation { rules, settings, route: "/", viewports: &[Viewport::PHONE], swept: false, within: None };
    let [fires, near_miss] = values.map(|value| {
        let mut capture = Capture::new(CaptureKey {
            url: url("/"),
            final_url: url("/"),
            state: "default".into(),
            viewport: Viewport::PHONE,
            theme: "light".into(),
            engine: EngineName::Chromium,
        });
        fill(&mut capture, value);
        assert!(find(rule).unwrap().can_judge(&capture), "{rule} is not given all that it needs");
        let findings = evaluate(&evaluation, &[capture], &[]).into_iter().map(|live| live.finding);
        findings.map(|finding| format!("{}: {}", finding.severity, finding.message)).collect()
    });
    Case { rule, fires, near_miss, expected }
}

fn url(path: &str) -> String {
    format!("https://shop.test{path}")
}

fn element(id: &str) -> Element {
    let selector = format!("#{id}");
    Element { subject: selector.clone(), label: selector.clone(), selector, ..Element::default() }
}

/// A GET that was answered with 200.
fn request(path: &str, kind: ResourceKind, adjust: impl FnOnce(&mut Request)) -> Request {
    let mut request = Request::new(url(path), "GET".into(), kind);
    (request.status, request.outcome) = (Some(200), Outcome::Finished);
    adjust(&mut request);
    request
}

fn one<T>(item: T) -> Artifact<Vec<T>> {
    Artifact::Present(vec![item])
}

fn none<T>() -> Artifact<Vec<T>> {
    Artifact::Present(Vec::new())
}

/// For a rule that tells of whatever its probe returns: the item, and no item.
fn some_or_none<T>(item: T) -> [Artifact<Vec<T>>; 2] {
    [one(item), none()]
}
