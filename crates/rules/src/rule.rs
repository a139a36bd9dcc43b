//! What a rule is.

use pageglass_model::{Capture, Category, Need, Scope, Settings, Severity};

use crate::Hit;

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
        docs: Docs { summary: "", why: "", silent: "", bad: "", good: "" },
        check: |_| Vec::new(),
    };

    pub fn gravest(&self) -> Severity {
        self.rises_to.unwrap_or(self.severity)
    }

    pub fn scope(&self) -> Scope {
        self.needs.iter().map(|need| need.scope()).max().unwrap_or(Scope::Record)
    }

    pub fn can_judge(&self, capture: &Capture) -> bool {
        self.needs.iter().all(|&need| capture.has(need))
    }
}
