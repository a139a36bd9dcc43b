//! A run in a few kilobytes: repeats grouped, the gravest first, and a way to the rest.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use pageglass_model::config::Config;
use pageglass_model::group::{Group, grouped, is_old};
use pageglass_model::run::WAS_ANSWERING;
use pageglass_model::run::{Changes, DEFAULT_STATE, PageStatus, Reference, Run, Skipped, Story};
use pageglass_model::step::FlowStatus;
use pageglass_model::text::{abridge, counted, listed, shorten};
use pageglass_model::{Finding, Origin, Severity};
use pageglass_rules::development::NOT_APPLICABLE;
use pageglass_rules::gate;
use serde_json::{Map, Value, json};

use super::info;
use crate::findings::{brief_finding, describe};
use crate::text::{Text, Tone, brief_size, fit};
use crate::{Attachment, Exit, Output};

const MAX_GAP_LINES: usize = 4;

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
        let (lead, has_past) =
            (group.lead(), self.run.changes.is_some_and(|changes| changes.against != Reference::Nothing));
        let engines = self.run.options.engines();
        let has_many = self.run.pages.len() > engines.len();
        let state = (has_many && lead.state != DEFAULT_STATE || !lead.steps.is_empty())
            .then(|| format!("in state {}", lead.state));
        let parts = [
            group.engines(engines),
            group.other_conditions(),
            has_many
                .then(|| lead.story().map_or(shorten(&lead.url, 100), |story| abridge(&story.label(), 160))),
            state,
            Some(group.extent()).filter(|extent| !extent.is_empty()),
            (has_past && !is_old(lead)).then(|| "new".to_owned()),
            lead.past.noisy.then(|| match lead.past.original_severity {
                Some(severity) => format!("noisy: it comes and goes, and would be {severity}"),
                None => "noisy: it comes and goes".to_owned(),
            }),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
    }

    fn render(&self, Listing { groups, counted_info }: &Listing, shown: usize, gap_lines: usize) -> Text {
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
        let share = run.shard.as_ref().map(|shard| {
            let all = counted(shard.total_pages, "page");
            format!("shard {}: {} of {all}. `merge` joins the shards", shard.share, shard.pages)
        });
        for line in share.iter().chain(&changes).chain(&self.remarks) {
            text.line(Tone::Plain, line);
        }
        self.add_gaps(gap_lines, &mut text);
        for group in &groups[..shown] {
            describe(group.lead(), &self.trailer(group), &mut text);
        }
        if let Some(rest) = self.rest(groups, shown) {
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

    /// How many lines each kind of gap gets, so that findings still have room.
    fn gap_lines(&self, room: usize) -> usize {
        let fits = |&lines: &usize| {
            let mut text = Text::default();
            self.add_gaps(lines, &mut text);
            text.bytes() <= room
        };
        (1..=MAX_GAP_LINES).rfind(fits).unwrap_or(1)
    }

    /// What was not checked comes before any finding: it must never be the part that is cut.
    fn add_gaps(&self, most: usize, text: &mut Text) {
        let pages = &self.run.pages;
        let mut capped = |tone: Tone, label: &str, lines: Vec<String>| {
            for line in lines.iter().take(most) {
                text.add(tone, label).line(Tone::Plain, format!(": {}", abridge(line, 500)));
            }
            if lines.len() > most {
                text.add(tone, label)
                    .line(Tone::Plain, format!(": {} more, which --json lists", lines.len() - most));
            }
        };
        let failures = pages.iter().filter_map(|page| {
            let (error, hint) = (page.error.as_ref()?, page.hint.as_ref()?);
            let place = if pages.len() > 1 && !error.contains(&page.name()) {
                format!("{}: ", abridge(&page.name(), 100))
            } else {
                String::new()
            };
            Some(format!("{place}{}. {hint}", abridge(error, 300)))
        });
        capped(Tone::Bad, "error", failures.collect());
        let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
        let mut failing = HashSet::new();
        for (page, gap) in pages.iter().flat_map(|page| page.not_checked.iter().map(move |gap| (page, gap))) {
            let rules = by_reason.entry(&gap.reason).or_default();
            let fails = page.is_failed_by(gap);
            if !rules.contains(&&*gap.rule) {
                rules.insert(if fails { 0 } else { rules.len() }, &gap.rule);
            }
            failing.extend(fails.then_some(&*gap.reason));
        }
        by_reason.remove(NOT_APPLICABLE);
        let mut gaps = Vec::from_iter(by_reason);
        gaps.sort_by_key(|(reason, _)| !failing.contains(reason));
        let gap_line = |(reason, rules): &(&str, Vec<&str>)| {
            format!("{} ({})", shorten(&rules.join(", "), 100), shorten(reason, 200))
        };
        capped(Tone::Caution, "not checked", gaps.iter().map(gap_line).collect());
        let mut seen = HashSet::new();
        let ignored: usize = pages.iter().map(|page| page.ignored.len()).sum();
        let skipped = self.run.skipped.first().map(|Skipped { url, reason }| {
            format!(
                "skipped {}, such as {}: {reason}",
                counted(self.run.skipped.len(), "link"),
                abridge(url, 50)
            )
        });
        let left_out: Vec<String> = skipped
            .into_iter()
            .chain((ignored > 0).then(|| format!("the config ignores {}", counted(ignored, "finding"))))
            .collect();
        let notes = self
            .run
            .notes
            .iter()
            .chain(&left_out)
            .chain(pages.iter().flat_map(|page| &page.notes))
            .filter(|note| !note.ends_with(WAS_ANSWERING) && seen.insert(*note));
        capped(Tone::Faint, "note", notes.map(|note| shorten(note, 120)).collect());
    }

    fn structured(&self, Listing { groups, counted_info }: &Listing, shown: usize) -> Value {
        let run = &self.run;
        let mut pages: Vec<_> = run.pages.iter().collect();
        pages.sort_by_key(|page| !page.is_broken());
        let page = |page: &&pageglass_model::run::PageResult| {
            let mut gaps = Vec::from_iter(page.not_checked.iter().filter(|gap| gap.reason != NOT_APPLICABLE));
            gaps.sort_by_key(|gap| !page.is_failed_by(gap));
            let gaps: Vec<_> = gaps
                .iter()
                .take(3)
                .map(|gap| json!({ "rule": gap.rule, "reason": shorten(&gap.reason, 60) }))
                .collect();
            json!({ "url": abridge(&page.url, 120), "status": page.status, "not_checked": gaps })
        };
        let finding = |group: &Group| {
            let mut brief = brief_finding(group.lead());
            if group.0.len() > 1 {
                brief["count"] = group.0.len().into();
            }
            brief
        };
        let mut brief = json!({
            "ok": run.ok, "schema": run.schema, "run": run.run, "report": run.report, "summary": run.summary,
            "pages": pages.iter().take(3).map(page).collect::<Vec<_>>(),
            "findings": groups[..shown].iter().map(finding).collect::<Vec<_>>(),
        });
        if let moot @ 1.. = self.moot_rules() {
            brief["rules_left_for_a_build"] = moot.into();
        }
        if run.ok && self.outcome() == Exit::CouldNotCheck {
            brief["incomplete"] = true.into();
        }
        if run.changes.is_some_and(|changes| changes.against != Reference::Nothing) {
            brief["changes"] = json!(run.changes);
        }
        for (key, word) in self.extra.iter().filter(|(_, value)| value.is_string() || value.is_boolean()) {
            brief[key] = word.clone();
        }
        if let (Some(error), Some(hint)) = (&run.error, &run.hint) {
            (brief["error"], brief["hint"]) = (abridge(error, 300).into(), hint.as_str().into());
        }
        if shown < groups.len() || pages.len() > 3 {
            let pages = pages.len().saturating_sub(3);
            brief["left_out"] = json!({ "groups": groups.len() - shown, "pages": pages, "report_offset": self.offset + shown });
            if self.needs_info_flag() {
                brief["left_out"]["report_info"] = true.into();
            }
        }
        if let Some(counts) = counted_info {
            brief["info"] = counts.json();
        }
        brief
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
        let (listing, gap_lines) = (self.listing(), self.gap_lines(budget / 2));
        fit(listing.groups.len(), budget, |shown| self.render(&listing, shown, gap_lines), Text::bytes)
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        let (listing, gap_lines) = (self.listing(), self.gap_lines(budget / 4));
        fit(
            listing.groups.len(),
            budget,
            |shown| (self.render(&listing, shown, gap_lines), self.structured(&listing, shown)),
            brief_size,
        )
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
