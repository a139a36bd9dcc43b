//! A run in a few kilobytes: repeats grouped, the gravest first, and a way to the rest.

mod brief;
mod caveats;

use std::borrow::Cow;
use std::collections::HashSet;

use caveats::Caveats;
use pageglass_model::config::Config;
use pageglass_model::group::{Group, grouped, is_old};
use pageglass_model::run::WAS_ANSWERING;
use pageglass_model::run::{Changes, DEFAULT_STATE, PageStatus, Reference, Run, Story};
use pageglass_model::step::FlowStatus;
use pageglass_model::text::{abridge, counted, listed, shorten};
use pageglass_model::{Finding, Origin, Severity};
use pageglass_rules::development::NOT_APPLICABLE;
use pageglass_rules::gate;
use serde_json::{Map, Value, json};

use super::info;
use crate::findings::{Detail, describe_in};
use crate::text::{Text, Tone, fit};
use crate::{Attachment, Exit, Output};

#[derive(Clone)]
pub struct Digest {
    pub run: Run,
    /// How many groups an earlier reply has shown.
    pub offset: usize,
    /// What else `report` needs in order to go on from here.
    pub flags: String,
    pub fail_on: Option<Severity>,
    /// Accepted findings cannot fail it, and new ones come first.
    pub is_for_new: bool,
    /// Info findings are listed, and not just counted.
    pub lists_info: bool,
    /// What the command adds to the run, as JSON fields and as lines.
    pub extra: Map<String, Value>,
    pub remarks: Vec<String>,
    /// Why a later audit, which was not stored, checked no page.
    pub failed_since: Option<String>,
}

/// The groups that a reply may list, and the info that it only counts.
struct Listing<'a> {
    groups: Vec<Group<'a>>,
    counted_info: Option<info::Counts>,
}

impl Digest {
    pub fn of(run: Run) -> Self {
        let (flags, extra, remarks) = Default::default();
        Self {
            run,
            offset: 0,
            flags,
            fail_on: None,
            is_for_new: false,
            lists_info: false,
            extra,
            remarks,
            failed_since: None,
        }
    }

    /// With the verdict of the config's `fail_on`.
    pub fn gated(mut run: Run, config: &Config) -> Self {
        gate::weigh(&mut run, config);
        Self { fail_on: gate::limit_of(config), ..Self::of(run) }
    }

    fn has_accepted_set(&self) -> bool {
        self.run.changes.is_some_and(|changes| changes.against == Reference::Accepted)
    }

    /// Whether a rule that could have failed the run was not run to its end.
    fn is_cut_short(&self) -> bool {
        self.run.pages.iter().any(|page| page.error.is_none() && page.is_broken())
    }

    /// How many rules do not apply to a dev server. Every page of one has the same.
    fn moot_rules(&self) -> usize {
        let gaps = self.run.pages.iter().flat_map(|page| &page.not_checked);
        HashSet::<&String>::from_iter(gaps.filter(|gap| gap.reason == NOT_APPLICABLE).map(|gap| &gap.rule))
            .len()
    }

    /// Whether a finding fails the run at this limit. A model's opinion never does.
    pub fn counts(&self, finding: &Finding, limit: Severity) -> bool {
        finding.severity >= limit
            && finding.origin != Origin::VisionReview
            && !(self.is_for_new && self.has_accepted_set() && is_old(finding))
    }

    pub fn outcome(&self) -> Exit {
        let fails = |finding| self.fail_on.is_some_and(|limit| self.counts(finding, limit));
        let is_blocked = self.run.flow.as_ref().is_some_and(|flow| flow.status == FlowStatus::Blocked);
        if is_blocked || self.run.is_incomplete() {
            Exit::CouldNotCheck
        } else if self.run.findings.iter().any(fails) {
            Exit::DidNotHold
        } else {
            Exit::Done
        }
    }

    pub fn changes(&self) -> Option<String> {
        let Changes { against, new, persisting, resolved } = self.run.changes?;
        let is_unaccepted = self.is_for_new && self.fail_on.is_some() && new + persisting > 0;
        let reference = match against {
            Reference::Nothing if self.is_for_new && new > 0 => {
                return Some(
                    "with no earlier run, every finding is new. `accept` records them as known".into(),
                );
            }
            Reference::Nothing => return None,
            Reference::PreviousRun => "the previous run",
            Reference::Accepted => "the accepted set",
        };
        let advice = match is_unaccepted && against != Reference::Accepted {
            true => ". With no accepted set, all count as new: `accept` records them as known",
            false => "",
        };
        Some(format!("against {reference}: {new} new, {persisting} persisting, {resolved} resolved{advice}"))
    }

    fn trailer(&self, group: &Group) -> String {
        let (lead, engines, has_many) = (group.lead(), self.run.options.engines(), self.has_many_pages());
        let state = (has_many && lead.state != DEFAULT_STATE || !lead.steps.is_empty())
            .then(|| format!("in state {}", lead.state));
        let parts = [
            group.engines(engines),
            group.other_conditions(),
            has_many
                .then(|| lead.story().map_or(shorten(&lead.url, 100), |story| abridge(&story.label(), 160))),
            state,
            Some(group.extent()).filter(|extent| !extent.is_empty()),
            self.is_new(lead).then(|| "new".to_owned()),
            lead.past.noisy.then(|| match lead.past.original_severity {
                Some(severity) => format!("noisy: it comes and goes, and would be {severity}"),
                None => "noisy: it comes and goes".to_owned(),
            }),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
    }

    /// With a group for each of `details`.
    fn render(
        &self,
        Listing { groups, counted_info }: &Listing,
        details: &[Detail],
        caveats: &Caveats,
    ) -> Text {
        let (run, mut text) = (&self.run, Text::default());
        let checked = run.pages.iter().filter(|page| page.status == PageStatus::Checked).count();
        let mut changes = self.changes();
        if run.ok {
            let engines = run.options.engines();
            let things = if run.options.storybook.is_some() { "stories" } else { "pages" };
            let mut what = match &run.pages[..] {
                pages if pages.len() > checked => format!("{checked} of {} {things}", pages.len()),
                [page, ..] if checked <= engines.len() => {
                    abridge(&page.story.as_ref().map_or(page.url.clone(), Story::label), 120)
                }
                _ => format!("{} {things}", checked / engines.len()),
            };
            if !run.options.engines.is_empty() {
                what += &format!(" in {}", listed(engines));
            }
            let state = run.replay.as_ref().map(|replay| format!(" in state {}", replay.state));
            let ending = run.flow.as_ref().map(|flow| format!(" (flow, {})", flow.status));
            text.add(
                Tone::Strong,
                format!("{what}{}: {}", state.or(ending).unwrap_or_default(), run.summary),
            );
            // A sound page's reply is three lines at most.
            if let moot @ 1.. = self.moot_rules() {
                text.add(
                    Tone::Faint,
                    format!(" (a dev server: {} left for a production build)", counted(moot, "rule")),
                );
            }
            if run.notes.iter().any(|note| note.ends_with(WAS_ANSWERING)) {
                text.add(Tone::Faint, " (the preview was answering already)");
            }
            if let Some(changes) = changes.take_if(|_| groups.is_empty()) {
                text.add(Tone::Plain, format!("; {changes}"));
            }
            text.end();
        }
        if self.is_cut_short() {
            text.line(
                Tone::Bad,
                "could not check everything: a rule that could have failed the run was not run to its end",
            );
        }
        for line in self.failed_since.iter() {
            text.line(Tone::Bad, abridge(line, 400));
        }
        for line in self.share().iter().chain(&changes).chain(&self.remarks) {
            text.line(Tone::Plain, line);
        }
        caveats.write(&mut text);
        for (group, detail) in groups.iter().zip(details) {
            describe_in(*detail, group.lead(), &self.trailer(group), &mut text);
        }
        if let Some(rest) = self.rest(groups, details.len()) {
            text.line(Tone::Strong, rest);
        }
        if let Some(counts) = counted_info {
            text.line(Tone::Faint, counts.line(&self.flags));
        }
        if self.has_fixes() {
            text.line(
                Tone::Plain,
                "`fix` prints the verified fixes as one diff, and `fix --write` applies them",
            );
        }
        if run.ok {
            text.line(Tone::Plain, format!("report: {}", run.report));
        }
        text
    }

    fn share(&self) -> Option<String> {
        let shard = self.run.shard.as_ref()?;
        let all = counted(shard.total_pages, "page");
        Some(format!("shard {}: {} of {all}. `merge` joins the shards", shard.share, shard.pages))
    }

    fn has_many_pages(&self) -> bool {
        self.run.pages.len() > self.run.options.engines().len()
    }

    fn is_new(&self, finding: &Finding) -> bool {
        self.run.changes.is_some_and(|changes| changes.against != Reference::Nothing) && !is_old(finding)
    }

    fn has_fixes(&self) -> bool {
        let is_wanted =
            |one: &&Finding| one.severity >= Severity::Warning && !(self.has_accepted_set() && is_old(one));
        self.run.findings.iter().filter(is_wanted).flat_map(|one| &one.fix).any(|fix| !fix.edits.is_empty())
    }

    fn rest(&self, groups: &[Group], shown: usize) -> Option<String> {
        let left = &groups[shown..];
        let findings: usize = left.iter().map(|group| group.0.len()).sum();
        (!left.is_empty()).then(|| {
            let (groups, findings, offset) = (counted(left.len(), "more group"), counted(findings, "finding"), self.offset + shown);
            let order = if self.is_for_new { " --new-first" } else { "" };
            let info = if self.needs_info_flag() { " --info" } else { "" };
            format!("left out: {groups} ({findings}). See them with `report{}{order}{info} --offset {offset}`, or all with --json.", self.flags)
        })
    }

    /// Whether `report` must be asked for info in order to go on from here.
    fn needs_info_flag(&self) -> bool {
        self.is_asked_for_info() && self.run.findings.iter().any(info::is_unasked)
    }

    fn is_asked_for_info(&self) -> bool {
        self.lists_info || self.fail_on == Some(Severity::Info)
    }

    fn listing(&self) -> Listing<'_> {
        let is_listed = |group: &Group| self.is_asked_for_info() || !info::is_unasked(group.lead());
        let (mut groups, unasked): (Vec<_>, Vec<_>) =
            grouped(&self.run.findings).into_iter().partition(is_listed);
        groups.sort_by_key(|group| self.is_for_new && is_old(group.lead()));
        Listing {
            groups: groups.into_iter().skip(self.offset).collect(),
            counted_info: info::Counts::of(&unasked),
        }
    }
}

impl Output for Digest {
    fn json(&self) -> Value {
        let mut json = json!(self.run);
        json.as_object_mut().into_iter().for_each(|fields| fields.extend(self.extra.clone()));
        json
    }

    fn text(&self, budget: usize) -> Text {
        let (listing, caveats) = (self.listing(), Caveats::of(&self.run, budget / 2));
        let render = |shown| self.render(&listing, &vec![Detail::Whole; shown], &caveats);
        fit(listing.groups.len(), budget, render, Text::bytes)
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        brief::of(self, budget)
    }

    fn html(&self) -> Option<String> {
        std::fs::read_to_string(&self.run.report).ok()
    }

    fn attachments(&self) -> Vec<Attachment> {
        let tops = self
            .run
            .pages
            .iter()
            .flat_map(|page| &page.screenshots)
            .filter(|shot| shot.area.y == 0.0 && shot.after_fix.is_none() && shot.condition.is_none());
        let offer = |shot: &pageglass_model::run::Screenshot| Attachment {
            run: self.run.run.clone(),
            file: shot.file.clone(),
            inline: false,
        };
        tops.take(self.run.options.widths.len().min(3)).map(offer).collect()
    }

    fn has_result(&self) -> bool {
        self.run.ok
    }

    fn digest(&self) -> Option<Cow<'_, Digest>> {
        Some(Cow::Borrowed(self))
    }

    fn exit(&self) -> Exit {
        self.outcome()
    }
}
