//! Findings on the lines that cause them, or that their elements are written on.

use std::collections::HashSet;
use std::io::Write;

use pageglass_model::Severity;
use pageglass_model::run::Run;
use pageglass_report::export::{account, marked_line};
use pageglass_store::repository::{Place, Repository};
use serde_json::{Value, json};

/// A step of a workflow shows no more.
const MAX_TOLD_TO_RUNNER: usize = 10;

pub struct Annotation {
    place: Place,
    severity: Severity,
    rule: String,
    message: String,
}

/// One for each rule on each line, the gravest first.
pub fn of(run: &Run) -> Vec<Annotation> {
    let (repository, mut seen) = (Repository::of(&run.options), HashSet::new());
    let annotations = run.findings.iter().filter_map(|finding| {
        let (place, rule) = (marked_line(finding, &repository)?, finding.rule.clone());
        let is_first = seen.insert((place.path.clone(), place.line, rule.clone()));
        is_first.then(|| Annotation { place, severity: finding.severity, rule, message: account(finding) })
    });
    annotations.collect()
}

impl Annotation {
    fn level(&self, gravest: &'static str) -> &'static str {
        match self.severity {
            Severity::Critical => gravest,
            Severity::Warning => "warning",
            Severity::Info => "notice",
        }
    }

    pub fn json(&self) -> Value {
        let Place { path, line } = &self.place;
        json!({ "path": path, "start_line": line, "end_line": line, "annotation_level": self.level("failure"),
            "title": self.rule, "message": self.message })
    }

    fn workflow_command(&self) -> String {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let file = data(&self.place.path).replace(':', "%3A").replace(',', "%2C");
        let (level, line) = (self.level("error"), self.place.line);
        format!("::{level} file={file},line={line},title={}::{}", self.rule, data(&self.message))
    }
}

/// Where no check run could be made, as for a fork, the runner of a workflow can still mark lines.
pub fn tell_runner(run: &Run) {
    for annotation in of(run).iter().take(MAX_TOLD_TO_RUNNER) {
        let _ = writeln!(std::io::stderr(), "{}", annotation.workflow_command());
    }
}
