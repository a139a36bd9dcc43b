//! A recheck's reply: what is new or has changed, and a count of what has not.

use pageglass_model::group::grouped;
use pageglass_model::text::shorten;
use pageglass_model::{Finding, Severity};
use pageglass_rules::recheck::{Measurement, Rechecked, Status};
use serde_json::{Value, json};

use crate::findings::{brief_finding, describe, without_nulls};
use crate::text::{Text, Tone, brief_size, fit};
use crate::{Exit, Output};

const MAX_ERRORS: usize = 3;
const MAX_NEWS: usize = 3;

#[derive(Default)]
pub struct RecheckReport {
    pub results: Vec<Rechecked>,
    pub new: Vec<Finding>,
    /// The pages that could not be checked, with why not.
    pub errors: Vec<String>,
    pub rules: Vec<String>,
    pub fail_on: Option<Severity>,
    /// The findings were named, so those that are unchanged are listed too.
    pub lists_unchanged: bool,
}

impl RecheckReport {
    fn summary(&self) -> Vec<(&'static str, usize)> {
        let statuses =
            [Status::Fixed, Status::Improved, Status::Unchanged, Status::Regressed, Status::NeedsReview];
        let counts = statuses.map(|status| {
            (status.name(), self.results.iter().filter(|result| result.status == status).count())
        });
        counts.into_iter().chain([("new", self.new.len())]).collect()
    }

    fn only_counts(&self, result: &Rechecked) -> bool {
        result.status == Status::Unchanged && !self.lists_unchanged
    }

    fn unchanged_line(&self) -> Option<String> {
        let counted = |severity| {
            let is_counted = |result: &&Rechecked| self.only_counts(result) && result.severity == severity;
            let count = self.results.iter().filter(is_counted).count();
            (count > 0).then(|| format!("{count} {severity}"))
        };
        let counts: Vec<String> =
            [Severity::Critical, Severity::Warning, Severity::Info].into_iter().filter_map(counted).collect();
        (!counts.is_empty()).then(|| format!("unchanged: {}. `report` has them", counts.join(", ")))
    }

    /// One entry for each group with one status. What changed comes before what did not.
    fn entries(&self) -> Vec<Entry<'_>> {
        let mut repeats: Vec<(&Rechecked, usize)> = Vec::new();
        for result in self.results.iter().filter(|result| !self.only_counts(result)) {
            match repeats
                .iter_mut()
                .find(|(lead, _)| lead.status == result.status && lead.group == result.group)
            {
                Some((_, count)) => *count += 1,
                None => repeats.push((result, 1)),
            }
        }
        let (same, changed): (Vec<_>, Vec<_>) =
            repeats.into_iter().partition(|(lead, _)| lead.status == Status::Unchanged);
        let new = grouped(&self.new).into_iter().map(|group| Entry::New(group.lead(), group.0.len()));
        let old = |(lead, count)| Entry::Old(lead, count);
        new.chain(changed.into_iter().map(old)).chain(same.into_iter().map(old)).collect()
    }

    /// The counts, and what could not be checked.
    pub(super) fn head(&self) -> Text {
        let mut text = Text::default();
        let counts =
            self.summary().into_iter().filter(|&(name, count)| count > 0 || name == "new" || name == "fixed");
        text.line(
            Tone::Strong,
            counts.map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", "),
        );
        for error in self.first_errors() {
            text.add(Tone::Bad, "error").line(Tone::Plain, format!(": {error}"));
        }
        text
    }

    /// The worst of the groups that are new.
    pub(super) fn news(&self) -> Text {
        let mut text = Text::default();
        let entries = self.entries();
        entries
            .iter()
            .filter(|entry| matches!(entry, Entry::New(..)))
            .take(MAX_NEWS)
            .for_each(|new| new.write(&mut text));
        text
    }

    fn structured(&self, entries: &[Entry], shown: usize) -> Value {
        let (mut results, mut new) = (Vec::new(), Vec::new());
        for entry in &entries[..shown] {
            match entry {
                Entry::Old(result, count) => results.push(brief_result(result, *count)),
                Entry::New(finding, _) => new.push(brief_finding(finding)),
            }
        }
        without_nulls(json!({
            "ok": true, "summary": Value::from_iter(self.summary()),
            "incomplete": (self.exit() == Exit::CouldNotCheck).then_some(true),
            "errors": Some(self.first_errors()).filter(|errors| !errors.is_empty()),
            "results": results, "new": new, "left_out": entries.len() - shown, "note": self.unchanged_line(),
        }))
    }

    fn first_errors(&self) -> Vec<String> {
        let rest = self
            .errors
            .len()
            .checked_sub(MAX_ERRORS + 1)
            .map(|rest| format!("{} more, which --json lists", rest + 1));
        self.errors.iter().take(MAX_ERRORS).map(|error| shorten(error, 300)).chain(rest).collect()
    }

    /// The counts, beside what `head` and `news` tell.
    pub(super) fn outcome(&self) -> Value {
        let mut counts = Value::from_iter(self.summary());
        let groups = grouped(&self.new);
        let worst = groups.iter().take(MAX_NEWS).map(|group| brief_finding(group.lead()));
        counts["new_findings"] = json!(Some(Vec::from_iter(worst)).filter(|worst| !worst.is_empty()));
        counts["errors"] = json!(Some(self.first_errors()).filter(|errors| !errors.is_empty()));
        without_nulls(counts)
    }

    fn render(&self, entries: &[Entry], shown: usize) -> Text {
        let mut text = self.head();
        entries[..shown].iter().for_each(|entry| entry.write(&mut text));
        if shown < entries.len() {
            text.line(
                Tone::Strong,
                format!("left out: {} more groups. Name their ids, or use --json.", entries.len() - shown),
            );
        }
        if let Some(line) = self.unchanged_line() {
            text.line(Tone::Plain, line);
        }
        text
    }
}

enum Entry<'a> {
    Old(&'a Rechecked, usize),
    New(&'a Finding, usize),
}

fn measured(Measurement { metric, widths, .. }: &Measurement) -> String {
    let value = metric.as_ref().map(|metric| format!("{} {}", metric.value, metric.unit));
    let at = (!widths.is_empty()).then(|| format!("at {}", shorten(&widths.to_string(), 60)));
    value.into_iter().chain(at).collect::<Vec<_>>().join(" ")
}

fn message_of(result: &Rechecked) -> String {
    shorten(result.after.as_ref().or(result.before.as_ref()).map_or("", |side| &side.message), 160)
}

/// What was measured before, if it has changed, and now.
fn sides_of(result: &Rechecked) -> [Option<String>; 2] {
    let before = result.before.as_ref().filter(|_| result.status != Status::Unchanged);
    [before, result.after.as_ref()].map(|side| side.map(measured).filter(|words| !words.is_empty()))
}

fn brief_result(result: &Rechecked, count: usize) -> Value {
    let ([was, now], reason) =
        (sides_of(result), result.reason.as_deref().map(|reason| shorten(reason, 300)));
    without_nulls(json!({ "id": result.id, "rule": result.rule, "status": result.status, "count": count,
        "message": message_of(result), "was": was, "now": now, "reason": reason }))
}

impl Entry<'_> {
    fn write(&self, text: &mut Text) {
        let (Self::Old(_, count) | Self::New(_, count)) = self;
        let extent = if *count > 1 { format!("{count} like this") } else { String::new() };
        match self {
            Self::New(finding, _) => describe(finding, &extent, text.add(Tone::Bad, "new ")),
            Self::Old(result, _) => {
                let tone = match result.status {
                    Status::Fixed | Status::Improved => Tone::Good,
                    Status::Regressed => Tone::Bad,
                    Status::Unchanged | Status::NeedsReview => Tone::Caution,
                };
                text.add(tone, result.status.name())
                    .add(Tone::Strong, format!(" {}  ", result.rule))
                    .line(Tone::Plain, message_of(result));
                let [was, now] = sides_of(result);
                let parts = [
                    Some(result.id.clone()),
                    was.map(|words| format!("was {words}")),
                    now.map(|words| format!("now {words}")),
                    result.reason.as_deref().map(|reason| shorten(reason, 300)),
                    Some(extent),
                ];
                text.line(
                    Tone::Faint,
                    format!("  {}", parts.into_iter().flatten().collect::<Vec<_>>().join("  ").trim_end()),
                );
            }
        }
    }
}

impl Output for RecheckReport {
    fn json(&self) -> Value {
        let summary = Value::from_iter(self.summary());
        json!({ "ok": true, "summary": summary, "results": self.results, "new": self.new, "errors": self.errors, "rules": self.rules })
    }

    fn text(&self, budget: usize) -> Text {
        let entries = self.entries();
        fit(entries.len(), budget, |shown| self.render(&entries, shown), Text::bytes)
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        let entries = self.entries();
        let render = |shown: usize| (self.render(&entries, shown), self.structured(&entries, shown));
        fit(entries.len(), budget, render, brief_size)
    }

    fn exit(&self) -> Exit {
        let open = self.results.iter().filter(|result| result.after.is_some()).map(|result| result.severity);
        let worst = open.chain(self.new.iter().map(|finding| finding.severity)).max();
        if !self.errors.is_empty() || self.results.iter().any(|result| result.status == Status::NeedsReview) {
            Exit::CouldNotCheck
        } else if worst.zip(self.fail_on).is_some_and(|(worst, limit)| worst >= limit) {
            Exit::DidNotHold
        } else {
            Exit::Done
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_that_are_not_named_are_counted_in_both_parts() {
        let report = RecheckReport { errors: vec!["It is down".into(); 6], ..RecheckReport::default() };
        let (text, json) = report.brief(4000);
        assert!(text.plain().contains("error: 3 more"), "{text:?}");
        assert_eq!(
            (&json["errors"][3], &json["incomplete"]),
            (&json!("3 more, which --json lists"), &json!(true))
        );
    }
}
