//! The findings that a team has decided to live with, in a file that is fit for git.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use pageglass_model::run::{PageResult, Resolved, Run};
use pageglass_model::{EngineName, Failure, Finding, Severity, WcagLevel, Widths};
use serde::{Deserialize, Serialize};

use super::pages::without_port;
use super::{lock, was_looked_for};
use crate::json_file::JsonFile;
use crate::store::{Store, write_atomically};

const VERSION: u32 = 1;

#[derive(Deserialize)]
pub struct Accepted {
    pub findings: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    rule: String,
    page: String,
    state: String,
    severity: Severity,
    widths: Widths,
    wcag: WcagLevel,
    message: String,
    /// Those that it was seen in. Empty for Chromium alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    engines: Vec<EngineName>,
}

pub fn path(store: &Store) -> PathBuf {
    store.root().join("accepted.json")
}

/// The same on every machine.
fn key_of(page: &PageResult) -> String {
    page.baseline_key.clone().unwrap_or_else(|| without_port(&page.url))
}

impl Accepted {
    pub fn read(store: &Store) -> Result<Option<Self>, Failure> {
        let (path, name) = (path(store), path(store).display().to_string());
        let Some(file) = path.exists().then(|| JsonFile::read(&path, &name)).transpose()? else {
            return Ok(None);
        };
        if file.value["version"].as_u64() > Some(VERSION.into()) {
            return Err(Failure::new(
                format!("{name} is in a newer format"),
                "Upgrade pageglass. It was left as it is.",
            ));
        }
        let hint = "Restore it from git, or delete it and `accept` again.";
        serde_json::from_value(file.value)
            .map_err(|error| Failure::new(format!("cannot read {name}: {error}"), hint))
    }

    /// One that has become graver is new again.
    pub fn covers(&self, finding: &Finding) -> bool {
        self.findings.get(&finding.id).is_some_and(|entry| finding.severity <= entry.severity)
    }

    pub fn resolved_by(&self, run: &Run) -> Vec<Resolved> {
        let ignored = run.pages.iter().flat_map(|page| &page.ignored).map(|ignored| &ignored.id);
        let found: HashSet<&String> = run.findings.iter().map(|finding| &finding.id).chain(ignored).collect();
        let resolved = |(id, entry): (&String, &Entry)| {
            let has_state = |page: &PageResult| {
                page.state.as_ref() == Some(&entry.state) || page.has_explored(&entry.state, &entry.widths)
            };
            let look_in = |engine: &EngineName| {
                let is_in = |page: &PageResult| page.engine.unwrap_or(run.options.engines()[0]) == *engine;
                let page = run
                    .pages
                    .iter()
                    .find(|page| key_of(page) == entry.page && has_state(page) && is_in(page))?;
                let is_whole = page.identity.as_ref().is_some_and(|identity| !identity.blank);
                (is_whole && was_looked_for(&entry.rule, &entry.widths, entry.wcag, run, page))
                    .then_some(page)
            };
            let engines = if entry.engines.is_empty() { &[EngineName::Chromium] } else { &entry.engines[..] };
            engines.iter().map(look_in).collect::<Option<Vec<_>>>()?.first().map(|page| Resolved {
                id: id.clone(),
                rule: entry.rule.clone(),
                url: page.url.clone(),
                message: entry.message.clone(),
            })
        };
        self.findings.iter().filter(|(id, _)| !found.contains(id)).filter_map(resolved).collect()
    }

    /// Adds these findings of the run. With `drops_resolved`, those that it shows to be gone leave the set.
    pub fn add(store: &Store, run: &Run, chosen: &[Finding], drops_resolved: bool) -> Result<Self, Failure> {
        let _locked = lock(store)?;
        let mut accepted = Self::read(store)?.unwrap_or(Self { findings: BTreeMap::new() });
        for resolved in accepted.resolved_by(run).iter().filter(|_| drops_resolved) {
            accepted.findings.remove(&resolved.id);
        }
        for finding in chosen {
            let entry = Entry {
                rule: finding.rule.clone(),
                page: run.pages.iter().find(|page| finding.is_on(page)).map(key_of).unwrap_or_default(),
                state: finding.state.clone(),
                severity: finding.past.original_severity.unwrap_or(finding.severity),
                widths: finding.widths.clone(),
                wcag: run.options.wcag,
                message: finding.message.clone(),
                engines: match (&finding.engines[..], finding.engine) {
                    ([], EngineName::Chromium) => Vec::new(),
                    ([], only) => vec![only],
                    (all, _) => all.to_vec(),
                },
            };
            accepted.findings.insert(finding.id.clone(), entry);
        }
        // A finding a line, so that two branches merge.
        let line = |(id, entry)| format!("  {}: {}", serde_json::json!(id), serde_json::json!(entry));
        let lines: Vec<String> = accepted.findings.iter().map(line).collect();
        let text = format!("{{\"version\": {VERSION}, \"findings\": {{\n{}\n}}}}\n", lines.join(",\n"));
        write_atomically(&path(store), text.as_bytes()).map_err(|error| store.unwritable(&error))?;
        Ok(accepted)
    }
}
