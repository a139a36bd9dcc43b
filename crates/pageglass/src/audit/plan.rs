//! How to look at each page of a run, and what for.

use std::collections::HashSet;
use std::time::Duration;

use pageglass_model::policy::{Endpoint, Policy};
use pageglass_model::run::RunOptions;
use pageglass_model::{Failure, Finding, Settings, Viewport};
use pageglass_rules::Selection;

use super::target::{self, Target};

pub const DEFAULT_CAUSE_SECONDS: u64 = 20;

pub enum Purpose {
    Audit,
    /// To see what became of `chosen`. Only findings that are not `known` get causes and pictures.
    Recheck {
        chosen: Vec<Finding>,
        known: HashSet<String>,
    },
    /// To get the cause and the pictures of one finding.
    Explain {
        id: String,
    },
}

impl Purpose {
    pub fn attends_to(&self, finding: &Finding) -> bool {
        match self {
            Self::Audit => true,
            Self::Recheck { known, .. } => !known.contains(&finding.id),
            Self::Explain { id } => *id == finding.id,
        }
    }
}

pub struct Plan {
    pub rules: Selection,
    pub settings: Settings,
    /// Narrowest first: a page that sizes itself once, at load, then still fits the others.
    pub viewports: Vec<Viewport>,
    pub options: RunOptions,
    pub purpose: Purpose,
    /// For the causes and fixes of one page.
    pub cause_time: Duration,
}

impl Plan {
    pub fn new(options: RunOptions, purpose: Purpose) -> Self {
        let mut widths = options.widths.clone();
        widths.sort_unstable();
        widths.dedup();
        Self {
            rules: Selection::of(|rule| options.rules.iter().any(|name| name == rule.name)),
            settings: Settings { wcag: options.wcag },
            viewports: widths.into_iter().map(Viewport::of_width).collect(),
            options,
            purpose,
            cause_time: Duration::from_secs(DEFAULT_CAUSE_SECONDS),
        }
    }

    pub(super) fn policy(&self, targets: &[Result<Target, Failure>]) -> Result<Policy, Failure> {
        let mut allowed: Vec<Endpoint> =
            targets.iter().flatten().filter_map(|target| Endpoint::of(&target.url)).collect();
        for origin in &self.options.allow_origin {
            allowed.extend(target::origin_endpoints(origin)?);
        }
        Ok(if self.options.lockdown { Policy::lockdown(allowed) } else { Policy::default() })
    }
}
