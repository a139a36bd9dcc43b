//! The result of one audit, as it is printed and stored.

mod attribution;
mod marks;
mod options;
mod provenance;
mod story;

use std::collections::BTreeMap;

pub use marks::{Likeness, Marks};
pub use options::*;
pub use provenance::{DEFAULT_SITE, Provenance};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use story::Story;

use crate::design::Unmatched;
use crate::identity::Identity;
use crate::named::named;
use crate::shard::Shard;
use crate::step::{FlowRecord, Replay};
use crate::visual::{Comparison, View};
use crate::{Condition, EngineName, Finding, Rect, Severity, Widths};

/// The version of the JSON reply, and of a stored `run.json`.
pub const SCHEMA: u32 = 1;
pub const DEFAULT_STATE: &str = "default";
/// How a note ends that starts with the preview's address.
pub const WAS_ANSWERING: &str = "was answering already, so the preview command was not run";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// At least one page was audited.
    pub ok: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    pub schema: u32,
    pub run: String,
    /// The path of the HTML report.
    pub report: String,
    /// The audit that this run looks at again. Such a run holds only the findings that it adds to or explains.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
    pub started: String,
    pub browser: String,
    #[serde(default)]
    pub platform: String,
    pub options: RunOptions,
    pub summary: Summary,
    pub pages: Vec<PageResult>,
    pub findings: Vec<Finding>,
    /// For the audit of a driven page: how to reach its state again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
    /// For the run of a flow, which audits nothing: how each step went.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<FlowRecord>,
    /// For a part of a run, which `merge` joins with the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// It holds only the routes that a change touches.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_of_a_change: bool,
    /// For an audit: how it stands to what was known before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// Open before, looked for, and not found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resolved: Vec<Resolved>,
    /// Addresses that a crawl or a sitemap named, and that were not audited.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Skipped>,
    /// About the run as a whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

named!(Reference { Nothing = "nothing", PreviousRun = "previous_run", Accepted = "accepted" });

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    pub against: Reference,
    pub new: usize,
    pub persisting: usize,
    pub resolved: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Resolved {
    pub id: String,
    pub rule: String,
    pub url: String,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub url: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ignored {
    pub id: String,
    pub rule: String,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub critical: usize,
    pub warning: usize,
    pub info: usize,
}

impl Summary {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding> + Clone) -> Self {
        let count =
            |severity| findings.clone().into_iter().filter(|finding| finding.severity == severity).count();
        Self {
            critical: count(Severity::Critical),
            warning: count(Severity::Warning),
            info: count(Severity::Info),
        }
    }
}

impl std::fmt::Display for Summary {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} critical, {} warning, {} info", self.critical, self.warning, self.info)
    }
}

named!(PageStatus { Checked = "checked", Failed = "failed" });

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PageResult {
    /// The target as it was requested.
    pub url: String,
    /// A flow's page has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// A page has one entry for each engine of the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub engine: Option<EngineName>,
    /// In a run of several engines: the version of this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub browser: Option<String>,
    /// Its address without the origin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    /// The folder or the base URL that the route is below, unless `url` is a target by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub story: Option<Story>,
    /// In a shard: its place among the pages of all shards, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<usize>,
    /// The config calls its route critical.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_critical: bool,
    pub final_url: Option<String>,
    /// Of a document that answered with an error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http_status: Option<u16>,
    pub status: PageStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    pub not_checked: Vec<NotChecked>,
    /// What each `truncated` rule of those could have found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cut_short: Vec<CutShort>,
    /// What a reader should know about the state that was audited, such as a request still pending.
    pub notes: Vec<String>,
    pub metrics: BTreeMap<String, f64>,
    /// Other pages were loading at the same time, so its timings are too long.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_in_parallel: bool,
    /// The hidden states that were opened and checked, by name, each with its widths.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub explored: BTreeMap<String, Vec<u32>>,
    /// The conditions that it was checked under in full.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub varied: Vec<Condition>,
    pub screenshots: Vec<Screenshot>,
    pub identity: Option<Identity>,
    /// The findings whose cause was looked for, with or without success.
    pub diagnosed: Vec<String>,
    /// Findings that the config leaves out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<Ignored>,
    /// Which site it is of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    /// What its baselines are filed under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline_key: Option<String>,
    /// What `approve` makes baselines of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<View>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub har: Option<String>,
    /// The file with which `recheck` compares what is around the findings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surroundings: Option<String>,
    /// The file with the source lines that the HTML report shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpts: Option<String>,
    /// The widths at which it was compared with a baseline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compared: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comparisons: Vec<Comparison>,
    /// The files in the source folder that it loaded, by which `pr` chooses routes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<Unmatched>,
    /// With `--timings`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timings: Option<Timings>,
    /// Under `--compat argus`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub style_counts: Option<StyleCounts>,
}

/// What the top document's style sheets hold.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StyleCounts {
    pub root_variables: u32,
    /// Rules with an animation or a transition, and those of them that name a control.
    pub moving_rules: u32,
    pub moving_control_rules: u32,
    pub asks_for_reduced_motion: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timings {
    /// In their order. They add up to the page's time.
    pub phases: Vec<Timing>,
    /// The same time by what the browser was asked, the longest first.
    pub calls: Vec<Timing>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timing {
    pub name: String,
    pub ms: f64,
    pub count: u32,
}

impl Run {
    /// Too little of one of its pages was checked for it to pass.
    pub fn is_incomplete(&self) -> bool {
        self.pages.iter().any(PageResult::is_broken)
    }
}

impl PageResult {
    /// Each is said once.
    pub fn add_notes(&mut self, notes: impl IntoIterator<Item = String>) {
        for note in notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    pub fn checked(url: String) -> Self {
        Self {
            url,
            state: None,
            engine: None,
            browser: None,
            route: None,
            site: None,
            story: None,
            place: None,
            is_critical: false,
            final_url: None,
            http_status: None,
            status: PageStatus::Checked,
            error: None,
            hint: None,
            not_checked: Vec::new(),
            cut_short: Vec::new(),
            notes: Vec::new(),
            metrics: BTreeMap::new(),
            timed_in_parallel: false,
            explored: BTreeMap::new(),
            varied: Vec::new(),
            screenshots: Vec::new(),
            identity: None,
            diagnosed: Vec::new(),
            ignored: Vec::new(),
            provenance: None,
            baseline_key: None,
            views: Vec::new(),
            har: None,
            surroundings: None,
            excerpts: None,
            compared: Vec::new(),
            comparisons: Vec::new(),
            sources: Vec::new(),
            unmatched: Vec::new(),
            timings: None,
            style_counts: None,
        }
    }

    pub fn failed(url: String, failure: crate::Failure) -> Self {
        Self {
            status: PageStatus::Failed,
            error: Some(failure.error),
            hint: Some(failure.hint),
            ..Self::checked(url)
        }
    }

    pub fn site_name(&self) -> &str {
        self.provenance.as_ref().map_or(DEFAULT_SITE, |provenance| &provenance.site)
    }

    /// Files it under the site that this names. A live audit's page has no baselines.
    pub fn file_under(&mut self, provenance: Provenance) {
        self.baseline_key.iter_mut().for_each(|key| *key = provenance.key());
        self.provenance = Some(provenance);
    }

    pub fn engine(&self) -> EngineName {
        self.engine.unwrap_or(EngineName::Chromium)
    }

    /// Its address or its story, with its state unless that is the page as it loads, and its engine if the run has others.
    pub fn name(&self) -> String {
        let state = self.state.as_ref().filter(|state| *state != DEFAULT_STATE);
        let state = state.map(|state| format!(" in state {state}")).unwrap_or_default();
        let engine = self.browser.as_ref().map(|_| format!(" in {}", self.engine())).unwrap_or_default();
        let name = self.story.as_ref().map_or(self.url.clone(), |story| format!("story {story}"));
        format!("{name}{state}{engine}")
    }

    /// Whether this hidden state was opened at all of these widths.
    pub fn has_explored(&self, state: &str, widths: &Widths) -> bool {
        self.explored.get(state).is_some_and(|seen| widths.ranges().iter().all(|[low, _]| seen.contains(low)))
    }

    /// Too little of it was checked for the run to pass.
    pub fn is_broken(&self) -> bool {
        self.status == PageStatus::Failed || self.not_checked.iter().any(|gap| self.is_failed_by(gap))
    }

    /// Whether the rule broke, or was cut short where it could have failed the run.
    pub fn is_failed_by(&self, gap: &NotChecked) -> bool {
        gap.kind == GapKind::Failed || self.cut_short.iter().any(|cut| cut.rule == gap.rule && cut.fails_run)
    }
}

named!(
    /// From the least grave: of a rule's gaps, the gravest is told.
    GapKind { Unsupported = "unsupported", Truncated = "truncated", Failed = "failed" }
);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CutShort {
    pub rule: String,
    /// The gravest finding that it could have made. None if the config ignores them all.
    pub gravest: Option<Severity>,
    /// That is at or above `--fail-on`, so the exit code is 1.
    pub fails_run: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NotChecked {
    pub rule: String,
    pub reason: String,
    pub kind: GapKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Screenshot {
    /// A name in the run's folder.
    pub file: String,
    /// The viewport's width.
    pub width: u32,
    /// The part of the page that it shows.
    pub area: Rect,
    pub page_height: f64,
    /// Set when it was taken with a fix applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_fix: Option<AfterFix>,
    /// The hidden state or the condition that it shows, unless that is the page as it was audited.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AfterFix {
    pub finding: String,
    /// Where the finding's element then was.
    #[serde(rename = "box")]
    pub bounds: Rect,
}

impl Screenshot {
    /// The finding's box, if its element starts within this picture.
    pub fn box_of(&self, finding: &Finding) -> Option<Rect> {
        (self.condition.as_deref() == finding.shown_under()).then_some(())?;
        let worst = finding.bounds.filter(|_| finding.measured_at == Some(self.width));
        let bounds = worst.or(finding.boxes.get(&self.width).copied())?;
        (self.area.y..self.area.bottom()).contains(&bounds.y.max(0.0)).then_some(bounds)
    }
}
