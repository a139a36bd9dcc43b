//! The findings that a team has decided to live with, in a file that is fit for git.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use pageglass_model::route::without_port;
use pageglass_model::run::{DEFAULT_SITE, PageResult, Resolved, Run};
use pageglass_model::{Condition, EngineName, Failure, Finding, Severity, WcagLevel, Widths};
use pageglass_rules::conditions::was_applied;
use serde::{Deserialize, Serialize};

use super::ids::PlainIds;
use super::{key_of, lock, was_looked_for};
use crate::Store;
use crate::json_file::JsonFile;
use crate::runs::write_atomically;

const VERSION: u32 = 1;

#[derive(Deserialize)]
pub struct Accepted {
    /// By id. Where several sites have one id, the later ones have their page after it and a space.
    pub findings: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    rule: String,
    page: String,
    /// Absent in a set from before sites were told apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    site: Option<String>,
    state: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    condition: Option<Condition>,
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

impl Entry {
    fn is_about(&self, page: &PageResult) -> bool {
        self.page == key_of(page) || (self.may_be_about(page) && self.page == without_port(&page.url))
    }

    /// Without a site, it was accepted for its id at any address.
    fn may_be_about(&self, page: &PageResult) -> bool {
        self.site.is_none() && page.site_name() == DEFAULT_SITE
    }
}

fn id_in(key: &str) -> &str {
    key.split(' ').next().unwrap_or(key)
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

    fn with_id(&self, id: &str) -> impl Iterator<Item = (&String, &Entry)> {
        self.findings.range(id.to_owned()..).take_while(move |(key, _)| id_in(key) == id)
    }

    /// On whichever site, and however grave it was then.
    pub fn has(&self, id: &str) -> bool {
        self.with_id(id).next().is_some()
    }

    /// The ids of the run's findings that are accepted. One that has become graver is new again.
    pub fn covered_in(&self, run: &Run) -> HashSet<String> {
        let plain = PlainIds::of(run);
        let is_covered = |finding: &&Finding| {
            let Some(page) = run.pages.iter().find(|page| finding.is_about(page)) else { return false };
            let own = self.with_id(plain.get(&finding.id)).filter(|(_, entry)| entry.is_about(page));
            let older = self
                .with_id(&finding.id)
                .filter(|(_, entry)| entry.may_be_about(page) || entry.is_about(page));
            own.chain(older).any(|(_, entry)| finding.severity <= entry.severity)
        };
        run.findings.iter().filter(is_covered).map(|finding| finding.id.clone()).collect()
    }

    pub fn resolved_by(&self, run: &Run) -> Vec<Resolved> {
        self.gone_in(run).into_iter().map(|(_, resolved)| resolved).collect()
    }

    /// Each with its key.
    fn gone_in(&self, run: &Run) -> Vec<(String, Resolved)> {
        let plain = PlainIds::of(run);
        let mut found = HashMap::<&str, Vec<&PageResult>>::new();
        for page in &run.pages {
            let open =
                run.findings.iter().filter(|finding| finding.is_about(page)).map(|finding| &finding.id);
            for id in open.chain(page.ignored.iter().map(|ignored| &ignored.id)) {
                [id, plain.get(id)].into_iter().for_each(|id| found.entry(id).or_default().push(page));
            }
        }
        let is_gone = |(key, entry): &(&String, &Entry)| {
            let mut pages = found.get(id_in(key)).into_iter().flatten();
            !pages.any(|page| entry.is_about(page) || entry.may_be_about(page))
        };
        let resolved = |(key, entry): (&String, &Entry)| {
            let has_state = |page: &PageResult| {
                page.state.as_ref() == Some(&entry.state) || page.has_explored(&entry.state, &entry.widths)
            };
            let look_in = |engine: &EngineName| {
                let is_in = |page: &PageResult| page.engine.unwrap_or(run.options.engines()[0]) == *engine;
                let page =
                    run.pages.iter().find(|page| entry.is_about(page) && has_state(page) && is_in(page))?;
                let is_whole = page.identity.as_ref().is_some_and(|identity| !identity.blank);
                (is_whole
                    && was_applied(entry.condition, &entry.rule, run, page)
                    && was_looked_for(&entry.rule, &entry.widths, entry.wcag, run, page))
                .then_some(page)
            };
            let engines = if entry.engines.is_empty() { &[EngineName::Chromium] } else { &entry.engines[..] };
            engines.iter().map(look_in).collect::<Option<Vec<_>>>()?.first().map(|page| {
                (
                    key.clone(),
                    Resolved {
                        id: id_in(key).to_owned(),
                        rule: entry.rule.clone(),
                        url: page.url.clone(),
                        message: entry.message.clone(),
                    },
                )
            })
        };
        self.findings.iter().filter(is_gone).filter_map(resolved).collect()
    }

    /// Adds these findings of the run. With `drops_resolved`, those that it shows to be gone leave the set.
    pub fn add(store: &Store, run: &Run, chosen: &[Finding], drops_resolved: bool) -> Result<Self, Failure> {
        let _locked = lock(store)?;
        let mut accepted = Self::read(store)?.unwrap_or(Self { findings: BTreeMap::new() });
        for (key, _) in accepted.gone_in(run).iter().filter(|_| drops_resolved) {
            accepted.findings.remove(key);
        }
        let plain = PlainIds::of(run);
        for finding in chosen {
            let Some(page) = run.pages.iter().find(|page| finding.is_about(page)) else { continue };
            let entry = Entry {
                rule: finding.rule.clone(),
                page: key_of(page),
                site: page.provenance.as_ref().map(|provenance| provenance.site.clone()),
                state: finding.state.clone(),
                condition: finding.condition,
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
            let id = plain.get(&finding.id);
            let own = accepted.with_id(id).find(|(_, old)| old.is_about(page)).map(|(key, _)| key.clone());
            let free = if accepted.findings.contains_key(id) {
                format!("{id} {}", entry.page)
            } else {
                id.to_owned()
            };
            accepted.findings.insert(own.unwrap_or(free), entry);
        }
        // A finding a line, so that two branches merge.
        let line = |(id, entry)| format!("  {}: {}", serde_json::json!(id), serde_json::json!(entry));
        let lines: Vec<String> = accepted.findings.iter().map(line).collect();
        let text = format!("{{\"version\": {VERSION}, \"findings\": {{\n{}\n}}}}\n", lines.join(",\n"));
        write_atomically(&path(store), text.as_bytes()).map_err(|error| store.unwritable(&error))?;
        Ok(accepted)
    }
}
