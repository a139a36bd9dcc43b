//! The model-labelled pages in `crates/pageglass/tests/pages/FOLDER/`. Each states its own verdict:
//!
//! ```html
//! <meta name="reports" content="#plans, #frame >>> #fee">
//! <meta name="options" content="--width 375 --wcag aaa">
//! ```
//!
//! `reports` lists every warning, by selector, or by message where there is no element. All else must stay silent.
//! An axe id, or the name of a rule other than the folder's, goes first. With several widths, " at 375 1000" follows.
//! A folder that is not named after a rule is for all the rules that its pages name. It lists their notes too, each as
//! the rule's name and the selector, if there is one.
//! Where an engine really renders a page otherwise, `reports-in-webkit` takes the place of `reports`, and
//! `gap-in-webkit` is a part of the reason that it must give for what it could not check.
//! `reports-in-recording` is for a page whose fault is a secret, since a recording has that masked.
//! `options` defaults to `--width 375`. Options that name no width sweep them all.
//!
//! The tests of the binary use this file too.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use pageglass_model::{Severity, WcagLevel};
use pageglass_rules::{Selection, find};
use serde_json::Value;

/// Stands for an engine's name where a recording is judged.
pub const RECORDED: &str = "recording";

/// One fault must not become another of these, so the pages of each are judged by all.
const LAYOUT_RULES: [&str; 4] = ["layout_overflow", "layout_clipped", "layout_overlap", "layout_obscured"];

pub fn pages_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../pageglass/tests/pages")
}

/// What a folder holds, by name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn name_of(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

fn first_word(report: &str) -> &str {
    report.split(' ').next().unwrap()
}

pub struct Fixture {
    /// As it is served: `/FOLDER/NAME.html`.
    pub path: String,
    pub html: String,
    /// Empty for a sweep.
    pub widths: Vec<u32>,
    pub wcag: WcagLevel,
}

fn meta<'a>(html: &'a str, name: &str) -> Option<&'a str> {
    html.split(&format!("<meta name=\"{name}\" content=\"")).nth(1)?.split('"').next()
}

impl Fixture {
    fn read(folder: &str, file: &Path) -> Self {
        let html = fs::read_to_string(file).unwrap();
        assert!(meta(&html, "reports").is_some(), "{} states no verdict", file.display());
        let options: Vec<&str> = meta(&html, "options").unwrap_or("--width 375").split(' ').collect();
        let given = |flag| options.chunks(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1]);
        let widths = given("--width").map(|width| width.parse().unwrap()).collect();
        let wcag = given("--wcag").next().map(|level| serde_json::from_value(level.into()).unwrap());
        Self { path: format!("/{folder}/{}", name_of(file)), widths, wcag: wcag.unwrap_or_default(), html }
    }

    pub fn reports(&self, engine: &str) -> BTreeSet<&str> {
        let listed = meta(&self.html, &format!("reports-in-{engine}")).or(meta(&self.html, "reports"));
        listed.unwrap().split(", ").filter(|report| !report.is_empty()).collect()
    }

    pub fn gap(&self, engine: &str) -> Option<&str> {
        meta(&self.html, &format!("gap-in-{engine}"))
    }
}

pub struct Folder {
    pub name: String,
    /// Those that judge its pages.
    pub rules: BTreeSet<&'static str>,
    pub fixtures: Vec<Fixture>,
}

impl Folder {
    pub fn all() -> Vec<Self> {
        entries(&pages_folder()).iter().filter(|path| path.is_dir()).map(|path| Self::read(path)).collect()
    }

    fn read(path: &Path) -> Self {
        let name = name_of(path);
        let fixtures: Vec<_> = entries(path).iter().map(|file| Fixture::read(name, file)).collect();
        let reports: Vec<&str> = fixtures.iter().flat_map(|fixture| fixture.reports("chromium")).collect();
        assert!(!reports.is_empty(), "{name} has no page with a fault");
        let rules = match find(name) {
            Ok(_) if LAYOUT_RULES.contains(&name) => LAYOUT_RULES.into(),
            Ok(rule) => [rule.name].into(),
            Err(_) => reports.iter().map(|report| find(first_word(report)).unwrap().name).collect(),
        };
        Self { name: name.into(), rules, fixtures }
    }

    pub fn selection(&self) -> Selection {
        Selection::of(|rule| self.rules.contains(rule.name))
    }

    fn is_family(&self) -> bool {
        find(&self.name).is_err()
    }

    /// The rule that a report is of.
    pub fn rule_of<'a>(&'a self, report: &'a str) -> &'a str {
        self.rules.get(first_word(report)).map_or(self.name.as_str(), |rule| *rule)
    }

    /// Few pages, on which between them each of its own rules fires. Those with the most faults come first.
    pub fn sample(&self) -> Vec<&Fixture> {
        let (mut fixtures, mut fired) = (Vec::from_iter(&self.fixtures), BTreeSet::new());
        fixtures.sort_by_key(|fixture| Reverse(fixture.reports("chromium").len()));
        fixtures.retain(|fixture| {
            let rules = fixture.reports("chromium").into_iter().map(|report| self.rule_of(report));
            rules
                .filter(|rule| self.is_family() || *rule == self.name)
                .filter(|rule| fired.insert(rule.to_string()))
                .count()
                > 0
        });
        fixtures
    }

    /// A finding as a page would list it.
    fn spelled(&self, fixture: &Fixture, finding: &Value) -> String {
        let parts = [
            finding["rule"].as_str().filter(|&rule| rule != self.name),
            finding["data"]["axe_id"].as_str().filter(|_| self.name == "a11y_axe_violation"),
            finding["selector"].as_str().or(finding["message"].as_str().filter(|_| !self.is_family())),
        ];
        let mut words: Vec<String> = parts.into_iter().flatten().map(str::to_owned).collect();
        if fixture.widths.len() > 1 {
            words.push("at".to_owned());
            words.extend(finding["widths"].as_array().unwrap().iter().map(|range| range[0].to_string()));
        }
        words.join(" ")
    }

    /// How a page's findings differ from its verdict. `excused` are the rules that the engine could not run.
    pub fn mistakes(
        &self,
        fixture: &Fixture,
        engine: &str,
        findings: &[Value],
        excused: &[&str],
    ) -> Vec<String> {
        let lists_notes = find(&self.name).ok().is_none_or(|rule| rule.gravest() == Severity::Info);
        let found: BTreeMap<String, &Value> = (findings.iter())
            .filter(|finding| lists_notes || finding["severity"] != "info")
            .map(|finding| (self.spelled(fixture, finding), &finding["message"]))
            .collect();
        let (path, reports) = (&fixture.path, fixture.reports(engine));
        let is_excused = |report: &str| excused.contains(&first_word(report));
        let missed = reports.iter().filter(|report| !found.contains_key(**report) && !is_excused(report));
        // A rule that could not run leaves its element to the next that sees the same defect.
        let element_of = |report: &str| report.split_once(' ').map(|(_, selector)| selector.to_owned());
        let left: Vec<_> = reports
            .iter()
            .filter(|report| is_excused(report))
            .filter_map(|report| element_of(report))
            .collect();
        let is_left = |report: &str| element_of(report).is_some_and(|element| left.contains(&element));
        let unwanted =
            found.iter().filter(|(report, _)| !reports.contains(report.as_str()) && !is_left(report));
        (missed.map(|report| format!("{path}: missed {report}")))
            .chain(unwanted.map(|(report, message)| format!("{path}: false alarm on {report}: {message}")))
            .collect()
    }
}
