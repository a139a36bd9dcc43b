//! Findings as a reader meets them: repeats as one, in order of urgency, a few lines each.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use pageglass_model::finding::{Commit, Standing};
use pageglass_model::text::{listed, shorten};
use pageglass_model::{EngineName, Finding};
use serde_json::{Value, json};

use super::text::{Text, Tone};

/// Repeats of one fault. The first stands for all.
pub struct Group<'a>(pub Vec<&'a Finding>);

impl<'a> Group<'a> {
    pub fn lead(&self) -> &'a Finding {
        self.0[0]
    }

    /// "only in firefox", unless it occurs in all of the run's engines.
    pub fn engines(&self, all: &[EngineName]) -> Option<String> {
        let own: BTreeSet<_> = self.0.iter().flat_map(|finding| &finding.engines).collect();
        (1..all.len()).contains(&own.len()).then(|| format!("only in {}", listed(&Vec::from_iter(own))))
    }

    /// "12 like this, on 3 pages", or nothing for a single finding.
    pub fn extent(&self) -> String {
        let pages = self.0.iter().map(|finding| &finding.url).collect::<HashSet<_>>().len();
        match (self.0.len(), pages) {
            (1, _) => String::new(),
            (count, 1) => format!("{count} like this"),
            (count, pages) => format!("{count} like this, on {pages} pages"),
        }
    }
}

pub(super) fn is_old(finding: &Finding) -> bool {
    finding.past.status == Some(Standing::Persisting)
}

/// By severity. Within one, what is new comes first, and every rule has its turn before any has a second.
pub fn grouped<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Group<'a>> {
    let (mut groups, mut index_of) = (Vec::<Group>::new(), HashMap::new());
    for finding in findings {
        let index = *index_of.entry((&finding.group, finding.severity)).or_insert(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.0.push(finding),
            None => groups.push(Group(vec![finding])),
        }
    }
    for group in &mut groups {
        group.0.sort_by_key(|finding| (is_old(finding), finding.cause.is_none()));
    }
    groups.sort_by_key(|group| (is_old(group.lead()), Reverse(group.0.len())));
    let mut turns = HashMap::new();
    let mut ranked: Vec<_> = (groups.into_iter())
        .map(|group| {
            let lead = group.lead();
            let turn = turns.entry((&lead.rule, lead.severity)).and_modify(|turn| *turn += 1).or_insert(0);
            ((Reverse(lead.severity), is_old(lead), *turn, lead.category), group)
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, group)| group).collect()
}

/// The line that says what is wrong, and where there is one, the line with its cause and fix.
pub fn describe(finding: &Finding, trailer: &str, text: &mut Text) {
    text.add(finding.severity.into(), finding.severity.name())
        .add(Tone::Strong, format!(" {}  ", finding.rule));
    text.add(Tone::Plain, shorten(&finding.message, 220));
    if !finding.widths.is_empty() {
        text.add(Tone::Plain, format!(" at {}", shorten(&finding.widths.to_string(), 60)));
    }
    text.end();
    if let Some(cause) = &finding.cause {
        text.add(Tone::Plain, format!("  {}", shorten(&cause.place(), 140)));
        if let Some(declaration) = cause.declaration() {
            text.add(Tone::Plain, format!("  {}", shorten(&declaration, 100)));
        }
    }
    if let Some(fix) = &finding.fix {
        let (tone, proof) = if fix.verified { (Tone::Good, "verified") } else { (Tone::Plain, "unverified") };
        text.add(tone, format!("  fix ({proof}): {}", shorten(&fix.change, 100)));
    }
    if finding.cause.is_some() || finding.fix.is_some() {
        text.end();
    }
    if let Some(Commit { hash, subject, touches_line }) = finding.past.commits.first() {
        let part = if *touches_line { "line" } else { "file" };
        text.line(Tone::Plain, format!("  last change to that {part}: {hash} {}", shorten(subject, 70)));
    }
    let selector = finding.selector.as_deref().map(|selector| shorten(selector, 100));
    let parts =
        [Some(finding.id.as_str()), selector.as_deref(), Some(trailer).filter(|trailer| !trailer.is_empty())];
    text.line(Tone::Faint, format!("  {}", parts.into_iter().flatten().collect::<Vec<_>>().join("  ")));
}

/// The least that identifies a finding, for a reply whose text tells the rest.
pub fn brief_finding(finding: &Finding) -> Value {
    let mut brief = json!({ "id": finding.id, "rule": finding.rule, "severity": finding.severity, "message": shorten(&finding.message, 160) });
    if let Some(selector) = finding.selector.as_ref().filter(|selector| selector.len() <= 120) {
        brief["selector"] = selector.as_str().into();
    }
    if !finding.widths.is_empty() {
        brief["widths"] = json!(finding.widths);
    }
    if let Some(cause) = &finding.cause {
        brief["cause"] =
            json!({ "file": shorten(&cause.file, 140), "line": cause.line, "property": cause.property });
    }
    if let Some(fix) = &finding.fix {
        brief["fix"] = json!({ "change": shorten(&fix.change, 100), "verified": fix.verified });
    }
    if let Some(state) = finding.opened_state() {
        brief["state"] = state.into();
    }
    if !finding.engines.is_empty() {
        brief["engines"] = json!(finding.engines);
    }
    if finding.past.noisy {
        brief["noisy"] = true.into();
    }
    brief
}
