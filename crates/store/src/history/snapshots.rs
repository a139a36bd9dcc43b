//! What `context` told of a tab, kept so that a later call can say what became of it.

use std::fs;
use std::path::PathBuf;

use pageglass_model::{Failure, Finding};
use serde::{Deserialize, Serialize};

use super::lock;
use crate::Store;
use crate::runs::write_atomically;

const SCHEMA: u32 = 1;
const KEPT: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    schema: u32,
    pub url: String,
    pub findings: Vec<Finding>,
}

fn path(store: &Store, id: &str) -> PathBuf {
    store.root().join("history").join(format!("{id}.json"))
}

pub fn load(store: &Store, id: &str) -> Result<Snapshot, Failure> {
    let is_id = id.strip_prefix("snap_").is_some_and(|rest| rest.bytes().all(|digit| digit.is_ascii_digit()));
    let snapshot =
        is_id.then(|| serde_json::from_slice::<Snapshot>(&fs::read(path(store, id)).ok()?).ok()).flatten();
    snapshot.filter(|snapshot| snapshot.schema <= SCHEMA).ok_or_else(|| {
        Failure::new(
            format!("the store has no snapshot {id:?} that can be read"),
            "Call `context` without one to get a new id.",
        )
    })
}

/// Returns its id. Ids sort by time.
pub fn save(store: &Store, url: &str, findings: &[Finding]) -> Result<String, Failure> {
    let locked = lock(store)?;
    let names = fs::read_dir(&locked.folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut numbers: Vec<i64> = names
        .filter_map(|name| name.to_str()?.strip_prefix("snap_")?.strip_suffix(".json")?.parse().ok())
        .collect();
    numbers.sort_unstable();
    let id = format!(
        "snap_{}",
        jiff::Timestamp::now().as_millisecond().max(numbers.last().map_or(0, |last| last.saturating_add(1)))
    );
    let snapshot = Snapshot { schema: SCHEMA, url: url.to_owned(), findings: findings.to_vec() };
    let write = || write_atomically(&path(store, &id), &serde_json::to_vec(&snapshot)?);
    write().map_err(|error| store.unwritable(&error))?;
    for number in numbers.iter().rev().skip(KEPT - 1) {
        let old = format!("snap_{number}");
        if load(store, &old).is_ok() {
            let _ = fs::remove_file(path(store, &old));
        }
    }
    Ok(id)
}
