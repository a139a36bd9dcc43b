//! Removes old runs. Baselines lie elsewhere, and are never touched.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use pageglass_model::config::Retention;
use pageglass_model::run::Run;

use super::{lock, pages};
use crate::Store;

const DEFAULT_RUNS: usize = 100;

/// The newest audit stays, and so does the last run that saw each open finding. So does whatever cannot be
/// read, and whatever holds a file that is not ours.
pub fn prune(store: &Store, retention: &Retention) {
    let age = |days: u32| SignedDuration::from_hours(24 * i64::from(days.min(9000)));
    let oldest =
        retention.days.and_then(|days| Timestamp::now().checked_sub(age(days)).ok()).map(Store::id_at);
    let is_old = |(place, id): &(usize, String)| {
        *place >= retention.runs.unwrap_or(DEFAULT_RUNS)
            || (*place > 0 && oldest.as_ref().is_some_and(|oldest| id < oldest))
    };
    let old: Vec<String> = store.run_ids().into_iter().enumerate().filter(is_old).map(|(_, id)| id).collect();
    if old.is_empty() {
        return;
    }
    let Ok(locked) = lock(store) else { return };
    let Some(open) = pages::open_findings(&locked) else { return };
    let needed: HashSet<&String> = open.iter().map(|(_, run)| run).collect();
    for id in old.iter().filter(|id| !needed.contains(id)) {
        // What a recheck or `evidence` stored belongs with the audit that it follows.
        let is_evidence = |run: Run| {
            let audits = [String::new(), run.follows.unwrap_or_default()];
            run.findings
                .iter()
                .any(|finding| audits.iter().any(|audit| open.contains(&(finding.id.clone(), audit.clone()))))
        };
        if store.holds_only_the_run(id) && store.load(id).is_ok_and(|run| !is_evidence(run)) {
            let _ = store.remove(id);
        }
    }
}
