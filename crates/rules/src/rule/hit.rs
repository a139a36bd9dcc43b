//! What a rule says about one capture.

use pageglass_model::artifact::{Element, FontFace, Side, StackFrame};
use pageglass_model::finding::stable_id;
use pageglass_model::policy::Endpoint;
use pageglass_model::{
    Capture, CaptureKey, Condition, Confidence, Finding, Metric, Need, Origin, Severity, Widths,
};
use serde_json::{Map, Value};

use crate::{Diagnosis, Rule};

/// Stands before a measurement in a message, and becomes "up to " when the finding spans several widths.
pub(crate) const UP_TO: &str = "\u{f8fe}";

/// What leads to the source line of a hit that has no element.
#[derive(Debug, Clone)]
pub enum Written {
    /// The first that matches this selector.
    Element(&'static str),
    /// Whatever names this address: an element, or a sheet.
    Address(String),
    FontFace(FontFace),
}

#[derive(Debug, Clone)]
pub struct Hit {
    /// Set by `Rule::hits`.
    pub rule: &'static Rule,
    /// The same for the same fault at every width and in every run.
    pub subject: String,
    pub message: String,
    pub expected: String,
    pub element: Option<Element>,
    pub written: Option<Written>,
    pub related: Vec<Element>,
    pub severity: Option<Severity>,
    pub confidence: Confidence,
    pub origin: Origin,
    pub metric: Option<Metric>,
    /// Hits of a rule with the same group are repeats of one fault.
    pub group: String,
    /// Names for the underlying defect. Of two rules that name the same one, only the earlier reports it.
    pub defects: Vec<String>,
    /// Names for what it brings about, which no later rule reports.
    pub echoes: Vec<String>,
    /// It rests on a time, which other pages that load beside it lengthen.
    pub is_timed: bool,
    /// It is about the page as it loads, and says nothing of a state that was opened in it.
    pub is_of_the_load: bool,
    pub diagnosis: Option<Diagnosis>,
    pub criteria: Option<(Vec<String>, Vec<String>)>,
    pub stack: Vec<StackFrame>,
    pub data: Map<String, Value>,
}

impl Hit {
    pub fn about(subject: impl Into<String>, message: impl Into<String>) -> Self {
        let subject = subject.into();
        Self {
            rule: &Rule::USUAL,
            group: subject.clone(),
            subject,
            message: message.into(),
            expected: String::new(),
            element: None,
            written: None,
            related: Vec::new(),
            severity: None,
            confidence: Confidence::High,
            origin: Origin::DeterministicRule,
            metric: None,
            defects: Vec::new(),
            echoes: Vec::new(),
            is_timed: false,
            is_of_the_load: false,
            diagnosis: None,
            criteria: None,
            stack: Vec::new(),
            data: Map::new(),
        }
    }

    /// The message is the element's label followed by `predicate`. Lookalike elements form a group.
    pub fn on(element: &Element, predicate: impl AsRef<str>) -> Self {
        let hit = Self::about(&element.subject, format!("{} {}", element.label, predicate.as_ref()));
        hit.at(Some(element)).group(&element.shape)
    }

    pub fn at(self, element: Option<&Element>) -> Self {
        Self { element: element.cloned(), ..self }
    }

    pub fn written(self, written: Written) -> Self {
        Self { written: Some(written), ..self }
    }

    pub fn subject(self, subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub fn expected(self, expected: impl Into<String>) -> Self {
        Self { expected: expected.into(), ..self }
    }

    pub fn related<'a>(mut self, elements: impl IntoIterator<Item = &'a Element>) -> Self {
        for element in elements {
            if self.elements().all(|known| known.selector != element.selector) {
                self.related.push(element.clone());
            }
        }
        self
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    pub fn confidence(self, confidence: Confidence) -> Self {
        Self { confidence, ..self }
    }

    pub fn metric(self, value: f64, limit: f64, unit: &str) -> Self {
        Self { metric: Some(Metric { value, limit, unit: unit.to_owned() }), ..self }
    }

    pub fn group(self, group: impl Into<String>) -> Self {
        Self { group: group.into(), ..self }
    }

    pub fn defect(mut self, kind: &str, name: &str) -> Self {
        self.defects.push(format!("{kind} {name}"));
        self
    }

    pub fn echo(mut self, kind: &str, name: &str) -> Self {
        self.echoes.push(format!("{kind} {name}"));
        self
    }

    /// The side at which there is too little room.
    pub fn side(self, side: Side) -> Self {
        let diagnosis =
            if matches!(side, Side::Left | Side::Right) { Diagnosis::TooWide } else { Diagnosis::TooTall };
        Self { diagnosis: Some(diagnosis), ..self }.data("side", side.name())
    }

    pub fn timed(self) -> Self {
        Self { is_timed: true, ..self }
    }

    /// A server on loopback is no deployment.
    pub fn of_deployment(self, capture: &Capture) -> Self {
        let is_local = Endpoint::of_url(&capture.key.final_url).is_none_or(|endpoint| endpoint.is_loopback());
        if is_local { self.severity(Severity::Info) } else { self }
    }

    /// WCAG criteria and ACT ids, where they are not the rule's own.
    pub fn criteria(self, wcag: &[impl ToString], act: &[impl ToString]) -> Self {
        let criteria =
            (wcag.iter().map(ToString::to_string).collect(), act.iter().map(ToString::to_string).collect());
        Self { criteria: Some(criteria), ..self }
    }

    pub fn stack(self, stack: &[StackFrame]) -> Self {
        Self { stack: stack.to_vec(), ..self }
    }

    pub fn data(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.data.insert(key.to_owned(), value.into());
        self
    }

    /// The element and those related to it.
    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.element.iter().chain(&self.related)
    }

    pub fn key(&self) -> (&'static str, &str) {
        (self.rule.name, &self.subject)
    }

    /// The severity that it is reported with.
    pub fn gravity(&self) -> Severity {
        match self.confidence {
            Confidence::Low => Severity::Info,
            _ => self.severity.unwrap_or(self.rule.severity),
        }
    }

    /// Its message about this one width.
    pub fn plain_message(&self) -> String {
        self.message.replace(UP_TO, "")
    }

    pub fn excess(&self) -> f64 {
        self.metric.as_ref().map_or(0.0, |metric| metric.excess())
    }

    /// Every finding is made here. `key` is that of the capture in which it is worst.
    pub(crate) fn to_finding(&self, key: &CaptureKey, route: &str, widths: Widths) -> Finding {
        let (rule, element) = (self.rule, self.element.as_ref());
        let owned = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        let (wcag, act) = self.criteria.clone().unwrap_or_else(|| (owned(rule.wcag), owned(rule.act)));
        Finding {
            id: stable_id("fnd", &[rule.name, route, &key.state, &self.subject]),
            rule: rule.name.to_owned(),
            category: rule.category,
            severity: self.gravity(),
            confidence: self.confidence,
            origin: self.origin,
            url: key.url.clone(),
            state: key.state.clone(),
            condition: rule.reads(Need::DarkText).then_some(Condition::Dark),
            engine: key.engine,
            engines: Vec::new(),
            message: self.message.replace(UP_TO, if widths.count() > 1 { "up to " } else { "" }),
            expected: self.expected.clone(),
            selector: element.map(|element| element.selector.clone()),
            related: self.related.iter().map(|element| element.selector.clone()).collect(),
            bounds: element.map(|element| element.bounds),
            measured_at: element.map(|_| key.viewport.width),
            boxes: Default::default(),
            widths,
            metric: self.metric.clone(),
            wcag,
            act,
            source: None,
            cause: None,
            fix: None,
            no_fix: None,
            group: stable_id("grp", &[rule.name, &self.group]),
            data: self.data.clone(),
            steps: Vec::new(),
            past: Default::default(),
        }
    }
}
