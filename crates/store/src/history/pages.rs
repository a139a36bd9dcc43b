//! Which findings have been open, fixed and open again, across runs. One file for each page.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use pageglass_model::finding::stable_id;
use pageglass_model::identity::Identity;
use pageglass_model::route::without_port;
use pageglass_model::run::{DEFAULT_SITE, DEFAULT_STATE, PageResult, PageStatus, Resolved, Run};
use pageglass_model::{Condition, EngineName, Finding, WcagLevel, Widths};
use pageglass_rules::conditions::was_applied;
use serde::{Deserialize, Serialize};

use super::ids::PlainIds;
use super::{Locked, key_of, was_looked_for};
use crate::runs::write_atomically;

const SCHEMA: u32 = 1;

/// A finding is noisy once it has come or gone this often, within so many audits of its page.
const NOISY_FLIPS: usize = 3;
const NOISE_WINDOW: u64 = 10;

#[derive(Default, Serialize, Deserialize)]
struct PageHistory {
    schema: u32,
    page: String,
    /// As it was last seen. A login wall or a blank page in its place mends nothing.
    identity: Identity,
    findings: BTreeMap<String, Record>,
    #[serde(default)]
    audits: u64,
    /// The repository's fingerprint at the last of them.
    #[serde(default)]
    code: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    rule: String,
    message: String,
    widths: Widths,
    wcag: WcagLevel,
    opened_state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<Condition>,
    first_seen: String,
    last_seen: String,
    /// The last audit that had it. Empty while only a recheck has.
    last_run: String,
    open: bool,
    times_fixed: u32,
    /// The numbers of the audits at which it came or went with no known reason.
    flips: Vec<u64>,
}

pub enum Look<'a> {
    Audit { code: Option<String> },
    Recheck { fixed: &'a HashSet<&'a str> },
}

/// By id.
#[derive(Default)]
pub struct Seen {
    pub knew_a_page: bool,
    pub persisting: HashSet<String>,
    pub noisy: HashSet<String>,
    /// Open now, and fixed since the last audit that had them.
    pub returned: HashSet<String>,
    pub resolved: Vec<Resolved>,
}

/// None for one that is damaged, or from a newer version. It is left as it is, and its page goes without history.
fn load(path: &Path) -> Option<PageHistory> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Some(PageHistory::default()),
        bytes => serde_json::from_slice::<PageHistory>(&bytes.ok()?)
            .ok()
            .filter(|history| history.schema <= SCHEMA),
    }
}

pub fn record(locked: &Locked, run: &Run, look: Look) -> io::Result<Seen> {
    let (mut seen, plain) = (Seen::default(), PlainIds::of(run));
    let checked = run.pages.iter().filter(|page| page.status == PageStatus::Checked);
    for (page, identity) in checked.filter_map(|page| Some((page, page.identity.as_ref()?))) {
        let engine = page.engine.unwrap_or(run.options.engines()[0]);
        let (name, state) = (key_of(page), page.state.as_deref().unwrap_or(DEFAULT_STATE));
        let path = locked.folder.join(format!("{}.json", stable_id("page", &[&name, state, engine.name()])));
        let older = older_path(locked, page, engine).filter(|older| !path.exists() && older.exists());
        let Some(mut history) = load(older.as_ref().unwrap_or(&path)) else { continue };
        seen.knew_a_page |= history.schema > 0;
        history.update(run, page, identity, &look, &plain, &mut seen);
        // Only the merged run counts, or nothing would be new to it.
        if run.shard.is_some() {
            continue;
        }
        write_atomically(
            &path,
            &serde_json::to_vec(&PageHistory { schema: SCHEMA, page: name, ..history })?,
        )?;
        older.map(fs::remove_file).transpose()?;
    }
    Ok(seen)
}

/// Where a store from before sites were told apart has the page's history.
fn older_path(locked: &Locked, page: &PageResult, engine: EngineName) -> Option<PathBuf> {
    let state =
        page.state.as_ref().filter(|state| *state != DEFAULT_STATE).map(|state| format!(" in {state}"));
    let engine = (engine != EngineName::Chromium).then(|| format!(" with {engine}"));
    let name = without_port(&page.url) + &state.unwrap_or_default() + &engine.unwrap_or_default();
    (page.site_name() == DEFAULT_SITE)
        .then(|| locked.folder.join(format!("{}.json", stable_id("page", &[&name]))))
}

impl PageHistory {
    fn update(
        &mut self,
        run: &Run,
        page: &PageResult,
        identity: &Identity,
        look: &Look,
        plain: &PlainIds,
        seen: &mut Seen,
    ) {
        // Two states may have one name, so only a replay can tell that a live state's finding is gone.
        let is_same_page = run.replay.is_none() && identity.departure_from(&self.identity).is_none();
        self.identity = Identity { places: Default::default(), ..identity.clone() };
        // What an edit or a recheck accounts for is no noise.
        let mut unexplained = None;
        if let Look::Audit { code } = look {
            self.audits += 1;
            unexplained = Some(self.audits).filter(|_| self.schema > 0 && self.code == *code);
            self.code.clone_from(code);
        }
        let flip = |record: &mut Record| {
            record.open = !record.open;
            match unexplained {
                Some(audit) => record.flips.push(audit),
                None => record.flips.clear(),
            }
        };
        let found: Vec<&Finding> = run.findings.iter().filter(|finding| finding.occurs_on(page)).collect();
        let ids: HashSet<&str> = found.iter().map(|finding| plain.get(&finding.id)).collect();
        // An older store has it under the id that it had beside another site's.
        for finding in found.iter().filter(|finding| plain.get(&finding.id) != finding.id) {
            self.findings.remove(&finding.id);
        }
        self.findings.retain(|id, _| page.ignored.iter().all(|ignored| plain.get(&ignored.id) != id));
        for (id, record) in
            self.findings.iter_mut().filter(|(id, record)| record.open && !ids.contains(id.as_str()))
        {
            let is_fixed = match look {
                Look::Audit { .. } => is_same_page,
                Look::Recheck { fixed } => fixed.contains(id.as_str()),
            };
            let was_reached =
                record.opened_state.as_ref().is_none_or(|state| page.has_explored(state, &record.widths))
                    && was_applied(record.condition, &record.rule, run, page);
            if is_fixed && was_reached && was_looked_for(&record.rule, &record.widths, record.wcag, run, page)
            {
                flip(record);
                record.times_fixed += 1;
                let (rule, message) = (record.rule.clone(), record.message.clone());
                seen.resolved.push(Resolved { id: id.clone(), rule, url: page.url.clone(), message });
            }
        }
        for finding in found {
            let record = self
                .findings
                .entry(plain.get(&finding.id).to_owned())
                .or_insert_with(|| Record { first_seen: run.started.clone(), ..Record::default() });
            match record.open {
                true => drop(seen.persisting.insert(finding.id.clone())),
                false => {
                    flip(record);
                    record.last_run.clear();
                }
            }
            (record.rule, record.message, record.widths) =
                (finding.rule.clone(), finding.message.clone(), finding.widths.clone());
            record.opened_state = finding.opened_state().map(str::to_owned);
            record.condition = finding.condition;
            (record.wcag, record.last_seen) = (run.options.wcag, run.started.clone());
            if matches!(look, Look::Audit { .. }) {
                record.last_run.clone_from(&run.run);
            }
            record.flips.retain(|audit| audit + NOISE_WINDOW > self.audits);
            seen.noisy.extend((record.flips.len() >= NOISY_FLIPS).then(|| finding.id.clone()));
            seen.returned
                .extend((record.times_fixed > 0 && record.last_run.is_empty()).then(|| finding.id.clone()));
        }
    }
}

/// Each open finding's id, with its last audit. None if some page's history cannot be read.
pub fn open_findings(locked: &Locked) -> Option<HashSet<(String, String)>> {
    let files = fs::read_dir(&locked.folder)
        .ok()?
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("page_"));
    let histories: Vec<PageHistory> = files.map(|entry| load(&entry.path())).collect::<Option<_>>()?;
    let records = histories.into_iter().flat_map(|history| history.findings);
    Some(records.filter(|(_, record)| record.open).map(|(id, record)| (id, record.last_run)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_keeps_its_history_on_another_port() {
        assert_eq!(without_port("http://localhost:5173/cart?x=1"), without_port("localhost:5174/cart?x=1"));
        assert_eq!(without_port("localhost:3000"), without_port("http://localhost:3000/"));
        assert_ne!(without_port("a/index.html"), without_port("b/index.html"));
    }
}
