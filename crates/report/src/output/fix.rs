//! The reply of `fix`: a diff that is whole or absent, what it fixes, and what is left.

use std::collections::BTreeSet;

use pageglass_model::text::{counted, shorten};
use pageglass_model::{Finding, Severity};
use serde::Serialize;
use serde_json::{Value, json};

use super::recheck::RecheckReport;
use crate::findings::without_nulls;
use crate::text::{Text, Tone, brief_size, fit};
use crate::{Exit, Output, Patch};

/// A longer diff may not fit a reply beside the rest.
const SHORT_DIFF_BYTES: usize = 1200;

/// A change, or a group that has none. Its first finding stands for all.
#[derive(Serialize)]
pub struct Entry {
    pub id: String,
    pub ids: Vec<String>,
    pub group: String,
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    /// The cause's `file:line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub files: BTreeSet<String>,
    /// Of a fix that has to be made by hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub css: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Entry {
    /// Of one finding at least.
    pub fn of(findings: &[&Finding]) -> Self {
        let lead = findings[0];
        Self {
            id: lead.id.clone(),
            ids: findings.iter().map(|finding| finding.id.clone()).collect(),
            group: lead.group.clone(),
            rule: lead.rule.clone(),
            severity: lead.severity,
            message: lead.message.clone(),
            place: lead.cause.as_ref().map(|cause| cause.place()),
            change: lead.fix.as_ref().map(|fix| fix.change.clone()),
            files: lead.fix.iter().flat_map(|fix| &fix.edits).map(|edit| edit.file.clone()).collect(),
            css: None,
            reason: None,
        }
    }

    pub fn because(self, reason: &str) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }

    fn brief(&self) -> Value {
        let [place, change] =
            [&self.place, &self.change].map(|part| part.as_deref().map(|part| shorten(part, 120)));
        without_nulls(json!({
            "id": self.id, "rule": self.rule, "message": shorten(&self.message, 120), "place": place, "change": change,
            "count": Some(self.ids.len()).filter(|count| *count > 1),
            "reason": self.reason.as_deref().map(|reason| shorten(reason, 300)),
        }))
    }

    fn write(&self, tone: Tone, label: &str, text: &mut Text) {
        text.add(tone, label).add(Tone::Strong, format!(" {}  ", self.rule));
        text.line(Tone::Plain, shorten(&self.message, 120));
        let extent = (self.ids.len() > 1).then(|| format!("{} like this", self.ids.len()));
        let parts = [&Some(self.id.clone()), &self.place, &self.change, &extent];
        let parts: Vec<String> = parts.into_iter().flatten().map(|part| shorten(part, 120)).collect();
        text.line(Tone::Faint, format!("  {}", parts.join("  ")));
        if let Some(reason) = &self.reason {
            text.line(Tone::Plain, format!("  {}", shorten(reason, 300)));
        }
    }
}

#[derive(Default)]
pub struct FixReport {
    /// The folder that the diff's paths start from.
    pub source: String,
    /// Of what is `fixed`.
    pub diff: String,
    /// The same in each file's own encoding. None once the diff has been written.
    pub patch: Option<Vec<u8>>,
    /// Where the patch is kept for a caller whose replies have a budget, or hold only UTF-8.
    pub diff_file: Option<String>,
    pub fixed: Vec<Entry>,
    pub already_applied: Vec<Entry>,
    pub taken_back: Vec<Entry>,
    pub not_fixed: Vec<Entry>,
    /// How many findings were passed over for these reasons.
    pub not_css: usize,
    pub accepted: usize,
    pub recheck: Option<RecheckReport>,
    /// A fix was refused or could not be checked, or none of those that were named exists.
    pub is_incomplete: bool,
    /// There was nothing to write or recheck, and the audit has a finding at or above `--fail-on`.
    pub is_open: bool,
}

/// A list's key, and the tone and the label of its entries.
type Kind = (&'static str, Tone, &'static str);

impl FixReport {
    pub fn is_long(&self) -> bool {
        self.patch.as_ref().is_some_and(|patch| patch.len() > SHORT_DIFF_BYTES)
    }

    /// The diff as text would not apply.
    pub fn is_legacy(&self) -> bool {
        self.patch.as_ref().is_some_and(|patch| patch != self.diff.as_bytes())
    }

    fn is_written(&self) -> bool {
        self.patch.is_none()
    }

    /// What needs the reader's attention comes first.
    fn lists(&self) -> [(Kind, &[Entry]); 4] {
        [
            (("taken_back", Tone::Bad, "taken back"), &self.taken_back),
            (("not_fixed", Tone::Caution, "not fixed"), &self.not_fixed),
            (("fixed", Tone::Good, if self.is_written() { "fixed" } else { "fixes" }), &self.fixed),
            (("already_applied", Tone::Faint, "already applied"), &self.already_applied),
        ]
    }

    fn entries(&self) -> Vec<(Kind, &Entry)> {
        self.lists()
            .into_iter()
            .flat_map(|(kind, list)| list.iter().map(move |entry| (kind, entry)))
            .collect()
    }

    fn summary(&self) -> Value {
        let counts = self.lists().map(|((key, ..), list)| (key, list.len()));
        counts.into_iter().chain([("not_css", self.not_css), ("accepted", self.accepted)]).collect()
    }

    fn headline(&self) -> String {
        let files: BTreeSet<&String> = self.fixed.iter().flat_map(|entry| &entry.files).collect();
        let (changes, files) = (counted(self.fixed.len(), "change"), counted(files.len(), "file"));
        let done = match (self.fixed.is_empty(), self.is_written()) {
            (true, true) => "no file was changed".into(),
            (true, false) => "nothing to apply".into(),
            (false, true) => format!("wrote {changes} to {files}"),
            (false, false) => format!("{changes} to {files}"),
        };
        let others = self.lists().into_iter().filter(|((key, ..), list)| *key != "fixed" && !list.is_empty());
        others.fold(done, |line, ((.., label), list)| format!("{line}, {} {label}", list.len()))
    }

    /// All but the diff.
    fn remarks(&self, entries: &[(Kind, &Entry)], shown: usize) -> Text {
        let mut text = Text::default();
        text.line(Tone::Strong, self.headline());
        if let Some(recheck) = &self.recheck {
            text.add(Tone::Plain, "recheck: ").append(recheck.head()).append(recheck.news());
        }
        entries[..shown].iter().for_each(|((_, tone, label), entry)| entry.write(*tone, label, &mut text));
        if shown < entries.len() {
            text.line(Tone::Strong, format!("left out: {} more, which --json lists", entries.len() - shown));
        }
        for (count, what) in
            [(self.not_css, "that no CSS can fix"), (self.accepted, "that `accept` recorded")]
        {
            if count > 0 {
                text.line(Tone::Plain, format!("left alone: {} {what}", counted(count, "finding")));
            }
        }
        match (self.is_written(), self.fixed.is_empty(), self.already_applied.is_empty()) {
            (false, false, _) => text.line(
                Tone::Plain,
                format!("`fix --write` applies and rechecks it. Paths start from {}", self.source),
            ),
            (false, true, false) => text.line(Tone::Plain, "`recheck` tells whether they hold."),
            _ => &mut text,
        };
        text
    }

    fn render(&self, entries: &[(Kind, &Entry)], shown: usize, has_diff: bool) -> Text {
        let mut text = Text::default();
        if has_diff {
            text.diff(&self.diff);
        }
        text.append(self.remarks(entries, shown));
        if !has_diff && !self.is_written() && !self.diff.is_empty() {
            let place =
                self.diff_file.as_ref().map_or("name fewer ids".into(), |file| format!("it is in {file}"));
            text.line(Tone::Strong, format!("the diff is too long for this reply: {place}"));
        } else if let Some(file) = self.diff_file.as_ref().filter(|_| self.is_legacy()) {
            text.line(Tone::Strong, format!("a file is not UTF-8, so the diff that applies is in {file}"));
        }
        text
    }

    /// With as many entries as fit, and the diff if it fits beside the first.
    fn fitted<T>(&self, budget: usize, render: impl Fn(usize, bool) -> T, size: impl Fn(&T) -> usize) -> T {
        let count = self.entries().len();
        let has_diff = !self.is_written() && size(&render(count.min(1), true)) <= budget;
        fit(count, budget, |shown| render(shown, has_diff), size)
    }
}

impl Output for FixReport {
    fn json(&self) -> Value {
        let mut json = json!({ "ok": true, "written": self.is_written() && !self.fixed.is_empty(),
            "summary": self.summary(), "source": self.source, "diff": self.diff });
        for ((key, ..), list) in self.lists() {
            json[key] = json!(list);
        }
        if let Some(file) = &self.diff_file {
            json["diff_file"] = file.as_str().into();
        }
        if let Some(recheck) = &self.recheck {
            json["recheck"] = recheck.json();
        }
        if self.exit() == Exit::CouldNotCheck {
            json["incomplete"] = true.into();
        }
        json
    }

    fn text(&self, budget: usize) -> Text {
        let entries = self.entries();
        self.fitted(budget, |shown, has_diff| self.render(&entries, shown, has_diff), Text::bytes)
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        let (entries, whole) = (self.entries(), self.json());
        let recheck = self.recheck.as_ref().map(RecheckReport::outcome);
        let render = |shown: usize, has_diff: bool| {
            let mut json = json!({ "ok": true, "written": whole["written"], "summary": whole["summary"],
                "left_out": entries.len() - shown });
            for ((key, ..), _) in self.lists() {
                let own = entries[..shown].iter().filter(|((own, ..), _)| *own == key);
                json[key] = own.map(|(_, entry)| entry.brief()).collect();
            }
            let extras = [
                ("diff", has_diff.then(|| json!(self.diff))),
                ("source", (!self.is_written()).then(|| json!(self.source))),
                ("diff_file", self.diff_file.as_ref().map(|file| json!(file))),
                ("recheck", recheck.clone()),
                ("incomplete", whole.get("incomplete").cloned()),
            ];
            extras.into_iter().for_each(|(key, value)| value.into_iter().for_each(|value| json[key] = value));
            (self.render(&entries, shown, has_diff), json)
        };
        self.fitted(budget, render, brief_size)
    }

    fn patch(&self, budget: usize) -> Option<Patch> {
        let (entries, mut shown) = (self.entries(), Text::default());
        shown.diff(&self.diff);
        let remarks = fit(entries.len(), budget, |shown| self.remarks(&entries, shown), Text::bytes);
        Some(Patch { bytes: self.patch.clone()?, shown, remarks })
    }

    fn exit(&self) -> Exit {
        match &self.recheck {
            _ if self.is_incomplete => Exit::CouldNotCheck,
            Some(recheck) => recheck.exit(),
            None if self.is_open => Exit::DidNotHold,
            None => Exit::Done,
        }
    }
}
