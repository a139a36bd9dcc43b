use std::collections::{BTreeMap, HashSet};

use pageglass_model::run::Run;
use pageglass_model::text::shorten;
use pageglass_model::{Failure, Finding, Scope, Severity};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::audit::FailOn;
use crate::audit::{self, Purpose};
use crate::command::{Command, Exit, Output, one_or_many, split_names};
use crate::context::Context;
use crate::history;
use crate::output::digest::{brief_finding, describe, grouped};
use crate::output::text::{Text, Tone, brief_size, fit};
use crate::recheck::{CAME_BACK, Measurement, Rechecked, Status, classify, successor};

/// After an edit, say whether findings are fixed, improved, unchanged or regressed, and list new ones
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Recheck {
    /// Finding ids [default: all of the last audit]
    #[arg(value_name = "ID")]
    #[serde(deserialize_with = "one_or_many", alias = "id")]
    ids: Vec<String>,

    /// Exit with 2 if a finding of this severity or worse is still open, or new
    #[arg(long, value_enum, default_value_t)]
    #[schemars(skip)]
    fail_on: FailOn,
}

#[derive(Default)]
pub struct Outcome {
    results: Vec<Rechecked>,
    new: Vec<Finding>,
    /// The pages that could not be checked, with why not.
    errors: Vec<String>,
    rules: Vec<String>,
    fail_on: Option<Severity>,
}

impl Command for Recheck {
    const NAME: &'static str = "recheck";
    type Output = Outcome;

    async fn run(self, context: &Context) -> Result<Outcome, Failure> {
        let mut outcome = Outcome { fail_on: self.fail_on.severity(), ..Outcome::default() };
        let ids = split_names(&self.ids);
        if ids.is_empty() {
            let audit = context.store.load("latest")?;
            let urls: Vec<String> = audit.pages.iter().map(|page| page.url.clone()).collect();
            outcome.add(context, &audit, audit.findings.clone(), &urls, audit.options.rules.clone()).await?;
        }
        for (audit, chosen) in by_audit(context, &ids)? {
            let urls: Vec<String> = audit
                .pages
                .iter()
                .map(|page| page.url.clone())
                .filter(|url| chosen.iter().any(|finding| finding.url == *url))
                .collect();
            let rules = rules_for(&chosen, &audit);
            outcome.add(context, &audit, chosen, &urls, rules).await?;
        }
        outcome.results.sort_by_key(|result| (result.status, std::cmp::Reverse(result.severity)));
        Ok(outcome)
    }
}

/// Each finding with the newest audit that had it, or that the recheck which found it followed.
fn by_audit(context: &Context, ids: &[String]) -> Result<Vec<(Run, Vec<Finding>)>, Failure> {
    let mut audits = BTreeMap::<String, (Run, Vec<Finding>)>::new();
    for id in ids.iter().collect::<std::collections::BTreeSet<_>>() {
        let (run, finding) = context.store.find(id)?;
        let audit = run.follows.as_ref().and_then(|audit| context.store.load(audit).ok()).unwrap_or(run);
        let finding = audit.findings.iter().find(|original| original.id == *id).cloned().unwrap_or(finding);
        audits.entry(audit.run.clone()).or_insert((audit, Vec::new())).1.push(finding);
    }
    Ok(audits.into_values().collect())
}

/// The findings' own rules, and those of the audit that cost nothing more to run with them.
fn rules_for(chosen: &[Finding], audit: &Run) -> Vec<String> {
    let scope_of = |name: &str| pageglass_rules::find(name).ok().map(pageglass_rules::Rule::scope);
    let mut scopes = vec![Scope::Load, Scope::Page, Scope::Record];
    scopes.extend(
        chosen.iter().filter_map(|finding| scope_of(&finding.rule)).filter(|scope| *scope == Scope::Sweep),
    );
    // A broken image and its failed request are one finding only while both rules run.
    let is_wanted = |name: &&String| {
        chosen.iter().any(|finding| finding.rule == **name)
            || *name == "content_broken_image"
            || scope_of(name).is_some_and(|scope| scopes.contains(&scope))
    };
    audit.options.rules.iter().filter(is_wanted).cloned().collect()
}

impl Outcome {
    async fn add(
        &mut self,
        context: &Context,
        audit: &Run,
        chosen: Vec<Finding>,
        urls: &[String],
        mut rules: Vec<String>,
    ) -> Result<(), Failure> {
        rules.retain(|name| pageglass_rules::find(name).is_ok());
        let known: HashSet<String> =
            audit.findings.iter().chain(&chosen).map(|finding| finding.id.clone()).collect();
        let purpose = Purpose::Recheck { chosen: chosen.clone(), known: known.clone() };
        let mut again = audit::run_again(context, audit, urls, rules.clone(), purpose).await?;

        let mut results: Vec<Rechecked> =
            chosen.iter().map(|old| classify(old, audit, &again.run, &again.hidden)).collect();
        let fixed: HashSet<&str> = results
            .iter()
            .filter(|result| result.status == Status::Fixed)
            .map(|result| result.id.as_str())
            .collect();
        let returned = history::record(&context.store, &again.run, |_, id| fixed.contains(id))?;
        for result in results.iter_mut().filter(|result| returned.contains(&result.id)) {
            (result.status, result.reason) = (Status::Regressed, Some(CAME_BACK.into()));
        }

        let renamed: HashSet<String> = audit
            .findings
            .iter()
            .filter_map(|old| successor(old, audit, &again.run))
            .map(|new| new.id.clone())
            .collect();
        again.run.findings.retain(|finding| !known.contains(&finding.id) && !renamed.contains(&finding.id));
        results.extend(
            again
                .run
                .findings
                .iter()
                .filter(|new| returned.contains(&new.id))
                .map(|new| Rechecked::of(new, &new.id)),
        );
        self.errors.extend(
            again
                .run
                .pages
                .iter()
                .filter_map(|page| Some(format!("{}. {}", page.error.as_ref()?, page.hint.as_ref()?))),
        );
        self.results.extend(results);
        self.rules.extend(rules.into_iter().filter(|rule| !self.rules.contains(rule)).collect::<Vec<_>>());
        if !again.run.findings.is_empty() {
            // Stored, so that `evidence` and `recheck` know their ids.
            self.new.extend(again.store(context)?.findings);
        }
        Ok(())
    }

    fn summary(&self) -> Vec<(&'static str, usize)> {
        let statuses =
            [Status::Fixed, Status::Improved, Status::Unchanged, Status::Regressed, Status::NeedsReview];
        let counts = statuses.map(|status| {
            (status.name(), self.results.iter().filter(|result| result.status == status).count())
        });
        counts.into_iter().chain([("new", self.new.len())]).collect()
    }

    /// One entry for each group with one status. What changed comes before what did not.
    fn entries(&self) -> Vec<Entry<'_>> {
        let mut repeats: Vec<(&Rechecked, usize)> = Vec::new();
        for result in &self.results {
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

    fn render(&self, entries: &[Entry], shown: usize) -> Text {
        let mut text = Text::default();
        let counts =
            self.summary().into_iter().filter(|&(name, count)| count > 0 || name == "new" || name == "fixed");
        text.line(
            Tone::Strong,
            counts.map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", "),
        );
        for error in self.errors.iter().take(3) {
            text.add(Tone::Bad, "error").line(Tone::Plain, format!(": {}", shorten(error, 300)));
        }
        entries[..shown].iter().for_each(|entry| entry.write(&mut text));
        if shown < entries.len() {
            text.line(
                Tone::Strong,
                format!("left out: {} more groups. Name their ids, or use --json.", entries.len() - shown),
            );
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
                let message = result
                    .after
                    .as_ref()
                    .or(result.before.as_ref())
                    .map_or("", |measurement| &measurement.message);
                text.add(tone, result.status.name())
                    .add(Tone::Strong, format!(" {}  ", result.rule))
                    .line(Tone::Plain, shorten(message, 160));
                let side = |name: &str, side: &Option<Measurement>| {
                    side.as_ref()
                        .map(measured)
                        .filter(|words| !words.is_empty())
                        .map(|words| format!("{name} {words}"))
                };
                let before = side("was", &result.before).filter(|_| result.status != Status::Unchanged);
                let parts = [
                    Some(result.id.clone()),
                    before,
                    side("now", &result.after),
                    result.reason.as_deref().map(|reason| shorten(reason, 160)),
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

impl Output for Outcome {
    fn json(&self) -> Value {
        let summary: serde_json::Map<_, _> =
            self.summary().into_iter().map(|(name, count)| (name.to_owned(), count.into())).collect();
        json!({ "ok": true, "summary": summary, "results": self.results, "new": self.new, "errors": self.errors, "rules": self.rules })
    }

    fn text(&self, budget: usize) -> Text {
        let entries = self.entries();
        fit(entries.len(), budget, |shown| self.render(&entries, shown), Text::bytes)
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        let (entries, summary) = (self.entries(), self.json()["summary"].take());
        let render = |shown: usize| {
            let (mut results, mut new) = (Vec::new(), Vec::new());
            for entry in &entries[..shown] {
                match entry {
                    Entry::Old(result, count) => results.push(json!({ "id": result.id, "rule": result.rule, "status": result.status, "count": count })),
                    Entry::New(finding, _) => new.push(brief_finding(finding)),
                }
            }
            (
                self.render(&entries, shown),
                json!({ "ok": true, "summary": summary, "results": results, "new": new, "left_out": entries.len() - shown }),
            )
        };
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
