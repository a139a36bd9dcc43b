//! What a rule is.

mod diagnosis;
mod hit;
mod traits;

pub use diagnosis::Diagnosis;
pub(crate) use hit::UP_TO;
pub use hit::{Hit, Written};
use pageglass_model::{Capture, Category, Finding, Need, Scope, Settings, Severity};
pub use traits::Trait;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Default,
    /// It disturbs the page or makes requests, so it runs only with `--full` or when named.
    Full,
    /// Only `lighthouse` reports it.
    Lighthouse,
    /// Only `compare` reports it.
    Compare,
    /// Only `design` reports it.
    Design,
    /// Only `audit --vision` reports it.
    Vision,
    /// Only a flow reports it.
    Flow,
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Full => "full",
            Self::Lighthouse => "lighthouse",
            Self::Compare => "compare",
            Self::Design => "design",
            Self::Vision => "vision",
            Self::Flow => "flow",
        }
    }
}

#[derive(Debug)]
pub struct Docs {
    pub summary: &'static str,
    pub why: &'static str,
    /// What looks like the defect and is not reported.
    pub silent: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
}

pub struct Evidence<'a> {
    pub capture: &'a Capture,
    /// The same page at every width that was looked at.
    pub others: &'a [Capture],
    pub settings: &'a Settings,
}

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub category: Category,
    /// Unless a hit says otherwise.
    pub severity: Severity,
    /// The gravest that a hit may say, where that is above `severity`.
    pub rises_to: Option<Severity>,
    pub tier: Tier,
    pub wcag: &'static [&'static str],
    pub act: &'static [&'static str],
    pub needs: &'static [Need],
    /// How the cause of its findings is looked for, unless a hit says otherwise.
    pub diagnosis: Option<Diagnosis>,
    pub traits: &'static [Trait],
    pub docs: Docs,
    /// Called only on a capture that has all of `needs`.
    pub check: fn(&Evidence) -> Vec<Hit>,
}

impl Rule {
    /// What a rule has unless it says otherwise.
    pub(crate) const USUAL: Self = Self {
        name: "",
        category: Category::Runtime,
        severity: Severity::Warning,
        rises_to: None,
        tier: Tier::Default,
        wcag: &[],
        act: &[],
        needs: &[],
        diagnosis: None,
        traits: &[],
        docs: Docs { summary: "", why: "", silent: "", bad: "", good: "" },
        check: |_| Vec::new(),
    };

    pub fn gravest(&self) -> Severity {
        self.rises_to.unwrap_or(self.severity)
    }

    pub fn scope(&self) -> Scope {
        self.needs.iter().map(|need| need.scope()).max().unwrap_or(Scope::Record)
    }

    pub fn reads(&self, need: Need) -> bool {
        self.needs.contains(&need)
    }

    pub fn hits(&'static self, evidence: &Evidence) -> Vec<Hit> {
        (self.check)(evidence).into_iter().map(|hit| Hit { rule: self, ..hit }).collect()
    }

    /// None where an experiment has no element to start from, or no value of a design to try.
    pub fn diagnosis_of(&self, finding: &Finding) -> Option<Diagnosis> {
        let has_lead = |kind: &Diagnosis| *kind != Diagnosis::NotAsDrawn || finding.data.contains_key("css");
        self.diagnosis.filter(|kind| finding.selector.is_some() && has_lead(kind))
    }

    pub fn can_judge(&self, capture: &Capture) -> bool {
        self.needs.iter().all(|&need| capture.has(need))
    }
}
