//! Which findings have been open, fixed and open again, across runs. One file for each page.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io;

use pageglass_model::finding::stable_id;
use pageglass_model::identity::Identity;
use pageglass_model::run::{PageResult, Run};
use pageglass_model::{Failure, Finding, WcagLevel, Widths};
use serde::{Deserialize, Serialize};

use crate::store::{Store, write_atomically};

const SCHEMA: u32 = 1;

#[derive(Serialize, Deserialize)]
struct PageHistory {
    schema: u32,
    page: String,
    /// As it was last seen. A login wall or a blank page in its place mends nothing.
    identity: Identity,
    findings: BTreeMap<String, Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    rule: String,
    widths: Widths,
    wcag: WcagLevel,
    first_seen: String,
    last_seen: String,
    open: bool,
    times_fixed: u32,
}

/// Notes what a run saw. After a recheck, only the `confirmed` ids count as fixed.
/// Returns the ids that are open now and had been fixed before.
pub fn record(
    store: &Store,
    run: &Run,
    confirmed: Option<&HashSet<&str>>,
) -> Result<HashSet<String>, Failure> {
    let folder = store.root().join("history");
    let lock = || {
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        fs::write(folder.join(".gitignore"), "*\n")?;
        Ok(lock)
    };
    let _lock = lock().map_err(|error: io::Error| store.unwritable(&error))?;
    let mut returned = HashSet::new();
    for (page, identity) in run.pages.iter().filter_map(|page| Some((page, page.identity.as_ref()?))) {
        let state = run.replay.as_ref().map(|replay| format!(" in {}", replay.state)).unwrap_or_default();
        let name = without_port(&page.url) + &state;
        let path = folder.join(format!("{}.json", stable_id("page", &[&name])));
        let mut history = match fs::read(&path).map(|bytes| serde_json::from_slice::<PageHistory>(&bytes)) {
            Ok(Ok(history)) if history.schema <= SCHEMA => history,
            Err(error) if error.kind() == io::ErrorKind::NotFound => PageHistory {
                schema: SCHEMA,
                page: name,
                identity: identity.clone(),
                findings: BTreeMap::new(),
            },
            // Damaged, or from a newer version. It is left as it is, and this page goes without history.
            _ => continue,
        };
        // Two states may have one name, so only a replay can tell that a state's finding is gone.
        let is_same_page = run.replay.is_none() && identity.departure_from(&history.identity).is_none();
        history.identity = identity.clone();
        let found: Vec<&Finding> = run.findings.iter().filter(|finding| finding.url == page.url).collect();
        let ids: HashSet<&str> = found.iter().map(|finding| finding.id.as_str()).collect();
        for (id, record) in
            history.findings.iter_mut().filter(|(id, record)| record.open && !ids.contains(id.as_str()))
        {
            if was_looked_for(record, run, page)
                && confirmed.map_or(is_same_page, |fixed| fixed.contains(id.as_str()))
            {
                (record.open, record.times_fixed) = (false, record.times_fixed + 1);
            }
        }
        for finding in found {
            let earlier = history.findings.get(&finding.id);
            let (first_seen, times_fixed) = earlier
                .map_or((run.started.clone(), 0), |record| (record.first_seen.clone(), record.times_fixed));
            let (rule, widths, last_seen) =
                (finding.rule.clone(), finding.widths.clone(), run.started.clone());
            history.findings.insert(
                finding.id.clone(),
                Record {
                    rule,
                    widths,
                    wcag: run.options.wcag,
                    first_seen,
                    last_seen,
                    open: true,
                    times_fixed,
                },
            );
            returned.extend((times_fixed > 0).then(|| finding.id.clone()));
        }
        let write = || write_atomically(&path, &serde_json::to_vec(&history)?);
        write().map_err(|error| store.unwritable(&error))?;
    }
    Ok(returned)
}

fn was_looked_for(record: &Record, run: &Run, page: &PageResult) -> bool {
    let options = &run.options;
    let is_covered = |&[low, high]: &[u32; 2]| {
        if low == high { options.widths.contains(&low) || options.sweep } else { options.sweep }
    };
    options.rules.contains(&record.rule)
        && (options.wcag == record.wcag || options.wcag == WcagLevel::Aaa)
        && page.not_checked.iter().all(|gap| gap.rule != record.rule)
        && record.widths.ranges().iter().all(is_covered)
}

/// A dev server comes back on whichever port is free.
fn without_port(target: &str) -> String {
    let address = target.split_once("://").map_or(target, |(_, rest)| rest);
    let (authority, path) = address.split_once('/').unwrap_or((address, ""));
    let host = authority
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(authority, |(host, _)| host);
    format!("{host}/{path}")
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
