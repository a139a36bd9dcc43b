//! What became of a finding, by comparing the run that had it with a new look at its page.

use pageglass_model::identity::Presence;
use pageglass_model::redact::MASK;
use pageglass_model::run::{DEFAULT_STATE, PageResult, Run};
use pageglass_model::{Category, Finding, Metric, Need, Origin, Severity, Widths};
use serde::Serialize;

use crate::conditions::was_applied;
use crate::{Diagnosis, Rule, Trait, has_css_cause, rule_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Regressed,
    NeedsReview,
    Unchanged,
    Improved,
    Fixed,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Regressed => "regressed",
            Self::NeedsReview => "needs_review",
            Self::Unchanged => "unchanged",
            Self::Improved => "improved",
            Self::Fixed => "fixed",
        }
    }
}

#[derive(Serialize)]
pub struct Measurement {
    pub message: String,
    pub metric: Option<Metric>,
    pub widths: Widths,
}

impl From<&Finding> for Measurement {
    fn from(finding: &Finding) -> Self {
        Self {
            message: finding.message.clone(),
            metric: finding.metric.clone(),
            widths: finding.widths.clone(),
        }
    }
}

#[derive(Serialize)]
pub struct Rechecked {
    pub id: String,
    pub rule: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub severity: Severity,
    pub url: String,
    pub selector: Option<String>,
    /// Absent for a finding that the earlier run did not have, and that has come back.
    pub before: Option<Measurement>,
    /// Absent when the finding is gone, or could not be looked for.
    pub after: Option<Measurement>,
    #[serde(skip)]
    pub group: String,
}

fn is_of(finding: &Finding, is_such: impl Fn(&Rule) -> bool) -> bool {
    rule_of(finding).is_some_and(is_such)
}

/// The finding of `now` that is `old`. An edit of its text changes its id, but not its selector.
pub fn successor<'a>(old: &Finding, earlier: &Run, now: &'a Run) -> Option<&'a Finding> {
    let alike = || {
        now.findings.iter().filter(|new| new.url == old.url && new.state == old.state && new.rule == old.rule)
    };
    let is_renamed = |new: &&Finding| {
        let same_check = new.data.get("axe_id") == old.data.get("axe_id");
        // One that needed a condition may now hold without it.
        same_check
            && (new.condition.is_none() || new.condition == old.condition)
            && new.selector == old.selector
            && (old.selector.is_some() || new.message == old.message)
            && earlier.findings.iter().all(|known| known.id != new.id)
    };
    let is_twin = |new: &&Finding| old.engines.contains(&new.engine) && is_same_fault(old, new);
    alike()
        .find(|new| new.id == old.id)
        .or_else(|| alike().find(is_renamed))
        .or_else(|| alike().find(is_twin))
}

/// Under a condition, nothing is said of an element that has a plain fault at the same widths.
fn is_outdone(old: &Finding, now: &Run) -> bool {
    let is_plain_fault = |new: &Finding| {
        new.condition.is_none()
            && new.severity > Severity::Info
            && (&new.url, &new.state, &new.selector, new.category)
                == (&old.url, &old.state, &old.selector, old.category)
            && new.widths.overlaps(&old.widths)
    };
    old.condition.is_some() && now.findings.iter().any(is_plain_fault)
}

pub fn classify(old: &Finding, earlier: &Run, now: &Run, element: Option<&Presence>) -> Rechecked {
    let new = successor(old, earlier, now);
    let (status, reason) = match new {
        Some(new)
            if is_of(old, |rule| rule.has(Trait::SoftenedByClipping))
                && old.severity == Severity::Critical
                && new.severity == Severity::Warning =>
        {
            (
                Status::NeedsReview,
                Some("the page no longer scrolls, because the content is now cut off".to_owned()),
            )
        }
        Some(new) => (trend(old, new), None),
        None if is_outdone(old, now) => {
            (Status::NeedsReview, Some("its element now has a fault without that condition too".into()))
        }
        None => match doubt(old, earlier, now, element) {
            Some(reason) => (Status::NeedsReview, Some(reason)),
            None if is_under_by_chance(old, element) => (
                Status::Unchanged,
                Some("it is under its limit this time, by no more than timings vary".into()),
            ),
            None => (Status::Fixed, None),
        },
    };
    Rechecked {
        status,
        reason,
        before: Some(old.into()),
        after: new.map(Into::into),
        ..Rechecked::of(new.unwrap_or(old), &old.id)
    }
}

impl Rechecked {
    pub fn unchecked(old: &Finding, reason: String) -> Self {
        let (status, reason) = (Status::NeedsReview, Some(reason));
        Self { status, reason, before: Some(old.into()), after: None, ..Self::of(old, &old.id) }
    }

    /// For a finding that had been fixed.
    pub fn of(finding: &Finding, id: &str) -> Self {
        Self {
            id: id.to_owned(),
            rule: finding.rule.clone(),
            status: Status::Regressed,
            reason: Some(CAME_BACK.into()),
            severity: finding.severity,
            url: finding.url.clone(),
            selector: finding.selector.clone(),
            before: None,
            after: Some(finding.into()),
            group: finding.group.clone(),
        }
    }
}

/// Two loads of one page differ by this much, or by this share of the longer.
const JITTER_MS: f64 = 100.0;
const JITTER_SHARE: f64 = 0.3;
/// No browser tells of a shorter task.
const SHORTEST_TIMED_MS: f64 = 50.0;

fn is_within_jitter(one: f64, other: f64) -> bool {
    (one - other).abs() <= JITTER_MS.max(one.max(other) * JITTER_SHARE)
}

/// A timing that the audit did not have: only just over its limit, or not timed then since other pages were loading.
pub fn is_jitter(new: &Finding, audit: &Run) -> bool {
    let was_untimed =
        |page: &PageResult| new.is_about(page) && page.not_checked.iter().any(|gap| gap.rule == new.rule);
    new.timing()
        .is_some_and(|time| is_within_jitter(time.value, time.limit) || audit.pages.iter().any(was_untimed))
}

fn is_under_by_chance(old: &Finding, now: Option<&Presence>) -> bool {
    old.timing().is_some_and(|time| match now {
        Some(&Presence::Timed(ms)) => is_within_jitter(time.value, ms.into()),
        _ => time.limit <= SHORTEST_TIMED_MS && is_within_jitter(time.value, time.limit),
    })
}

pub const CAME_BACK: &str = "it had been fixed, and has come back";

/// Why the finding's absence does not show that it is fixed, in some engine that had it.
fn doubt(old: &Finding, earlier: &Run, now: &Run, element: Option<&Presence>) -> Option<String> {
    let looks = now.pages.iter().filter(|page| {
        old.occurs_on(page) || (is_of(old, |rule| rule.reads(Need::Renderings)) && old.is_about(page))
    });
    let mut looks = looks.peekable();
    match looks.peek() {
        Some(_) => looks.find_map(|page| doubt_on(page, old, earlier, now, element)),
        None => Some("its page was not checked".into()),
    }
}

fn doubt_on(
    page: &PageResult,
    old: &Finding,
    earlier: &Run,
    now: &Run,
    element: Option<&Presence>,
) -> Option<String> {
    let (is_replayed, is_of_picture) =
        (earlier.replay.is_some(), is_of(old, |rule| rule.reads(Need::Visual)));
    let is_in_state = (is_replayed || old.state != DEFAULT_STATE) && !is_of_picture;
    if old.url.contains(MASK) && !is_replayed {
        return Some("its address held a secret, which was not stored: audit it again".into());
    }
    if let Some(error) = &page.error {
        let hint = page.hint.as_ref().filter(|_| is_replayed);
        return Some(hint.map_or(error.clone(), |hint| format!("{error}. {hint}")));
    }
    if old.origin == Origin::VisionReview {
        return Some(
            "it is a model's opinion, which nothing can verify: look, or audit again with --vision".into(),
        );
    }
    if page.unmatched.iter().any(|layer| old.data.get("node").is_some_and(|node| *node == layer.node))
        && old.selector.is_some()
    {
        return Some("no element stands for its layer any more".into());
    }
    if !now.options.rules.contains(&old.rule) {
        return Some(format!("this pageglass has no rule {}", old.rule));
    }
    if let Some(ignored) = page.ignored.iter().find(|ignored| ignored.id == old.id) {
        return Some(format!("it is still there, and the config now ignores it: {}", ignored.reason));
    }
    if is_of_picture && page.compared.is_empty() && page.not_checked.is_empty() {
        return Some("its baseline is gone".into());
    }
    if old.opened_state().is_some_and(|state| !page.has_explored(state, &old.widths)) {
        return Some("its steps no longer lead to its state: audit it again with --full".into());
    }
    if let Some(condition) = old.condition.filter(|_| !was_applied(old.condition, &old.rule, now, page)) {
        let gap = page.not_checked.iter().find(|gap| gap.rule == condition.as_check());
        let reason = gap.map_or("audit it again with --vary", |gap| &gap.reason);
        return Some(format!("the page was not checked{}: {reason}", condition.in_words()));
    }
    if let Some(gap) = page.not_checked.iter().find(|gap| gap.rule == old.rule) {
        return Some(gap.reason.clone());
    }
    let then = earlier.pages.iter().find(|then| old.is_about(then) && then.engine() == page.engine())?;
    let (before, after) = (then.identity.as_ref()?, page.identity.as_ref()?);
    // Hiding one of two stand-ins is what mends a small range.
    let had_room = old.bounds.is_some_and(|bounds| bounds.width * bounds.height > 0.0);
    let should_show =
        (has_css_cause(old) || is_in_state || (had_room && old.category == Category::Accessibility))
            && !is_of(old, |rule| rule.diagnosis == Some(Diagnosis::Breakpoint));
    let needs_scripts = matches!(old.category, Category::Runtime | Category::Network);
    let lack = after.reason_for_less_than(before);
    after.departure_from(before).or_else(|| match element {
        Some(Presence::Harmed(harm)) => Some(format!("the finding is gone, but with this edit, {harm}")),
        Some(Presence::Hidden | Presence::OutOfSight) if should_show => {
            Some("its element is now hidden".into())
        }
        Some(Presence::Covered) => Some("a modal or another layer now covers its element".into()),
        Some(Presence::Gone | Presence::Unseen) if after.has_more_errors_than(before) => {
            Some("its element is gone, and the page has a new error".into())
        }
        Some(Presence::Gone | Presence::Unseen) if is_in_state => Some(
            "its element is not there, so the steps may have reached another state: audit the state again"
                .into(),
        ),
        Some(Presence::Gone | Presence::Unseen) if lack.is_some() => {
            lack.map(|reason| format!("its element is gone, and {reason}"))
        }
        Some(Presence::Unseen) => Some(
            "its element is gone, and its place is empty, gone too or shows an error: audit again".into(),
        ),
        None if needs_scripts && after.awaited > before.awaited => lack.map(Into::into),
        None if needs_scripts && after.throws_more_than(before) => {
            Some("a new exception may have stopped the code before it".into())
        }
        _ => None,
    })
}

fn trend(old: &Finding, new: &Finding) -> Status {
    if old
        .timing()
        .zip(new.timing())
        .is_some_and(|(before, after)| is_within_jitter(before.value, after.value))
    {
        return Status::Unchanged;
    }
    let change = |before: f64, after: f64, noise: f64| {
        if (after - before).abs() <= noise { std::cmp::Ordering::Equal } else { after.total_cmp(&before) }
    };
    let by_metric = old.metric.as_ref().zip(new.metric.as_ref()).map(|(before, after)| {
        let noise = match before.unit.as_str() {
            "score" => before.value * 0.1,
            "px" => 0.25,
            _ => 0.02,
        };
        change(before.excess(), after.excess(), noise)
    });
    let changes =
        [Some(new.severity.cmp(&old.severity)), by_metric, Some(new.widths.count().cmp(&old.widths.count()))];
    match changes.into_iter().flatten().find(|change| change.is_ne()) {
        Some(std::cmp::Ordering::Less) => Status::Improved,
        Some(_) => Status::Regressed,
        None => Status::Unchanged,
    }
}

/// Each engine words an error in its own way, so those from one line are one.
pub fn is_same_fault(one: &Finding, other: &Finding) -> bool {
    let place = |finding: &Finding| {
        finding.cause.as_ref().filter(|cause| cause.line.is_some()).map(|cause| cause.place())
    };
    let is_thrown = one.category == Category::Runtime
        && one.selector.is_none()
        && !is_of(one, |rule| rule.has(Trait::Logged));
    one.id == other.id
        || (is_thrown
            && one.engine != other.engine
            && (&one.rule, &one.state) == (&other.rule, &other.state)
            && place(one).is_some()
            && place(one) == place(other))
}
