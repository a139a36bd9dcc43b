//! What a killed pageglass left behind: a temporary profile, and at times a browser too stuck to notice.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::scratch;

pub(crate) const PREFIX: &str = "pageglass-profile-";
const RECORD: &str = "pageglass-browser.json";
const VERSION: u32 = 1;

/// Written into the temporary folder of each browser that we start.
#[derive(Deserialize, Serialize)]
struct Record {
    version: u32,
    process_group: u32,
    profile: PathBuf,
}

pub struct Orphan {
    pub folder: PathBuf,
    pub processes: Vec<u32>,
}

pub(crate) fn record(folder: &Path, process_group: u32, profile: &Path) -> io::Result<()> {
    let record = Record { version: VERSION, process_group, profile: profile.to_owned() };
    fs::write(folder.join(RECORD), serde_json::to_vec(&record)?)
}

pub fn find() -> Vec<Orphan> {
    let folders = scratch::abandoned(&std::env::temp_dir(), PREFIX);
    folders.map(|folder| Orphan { processes: processes_of(&folder), folder }).collect()
}

/// Whether a browser whose owner is gone still has this profile open.
pub(crate) fn hold(profile: &Path) -> bool {
    let has_it = |orphan: &Orphan| read(&orphan.folder).is_some_and(|record| record.profile == profile);
    find().iter().any(|orphan| !orphan.processes.is_empty() && has_it(orphan))
}

fn read(folder: &Path) -> Option<Record> {
    let record: Record = serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()?;
    (record.version == VERSION).then_some(record)
}

/// A process is ours if it is in the group that we made, and one of that group runs on the profile that we gave it.
/// Neither would do alone: ids are used again, and anything can have a path among its arguments.
pub(crate) fn processes_of(folder: &Path) -> Vec<u32> {
    let Some(record) = read(folder) else { return Vec::new() };
    let is_member = |id: &u32| {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
        let fields: Vec<&str> =
            stat.rsplit(')').next().unwrap_or_default().split_whitespace().take(3).collect();
        matches!(fields[..], [state, _, group] if state != "Z" && group.parse() == Ok(record.process_group))
    };
    let ids = fs::read_dir("/proc").into_iter().flatten().flatten();
    let members: Vec<u32> =
        ids.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(is_member).collect();
    let flags = ["--user-data-dir=", "--profile "].map(|flag| format!("{flag}{} ", record.profile.display()));
    let has_profile = |id: &u32| {
        let line = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
        let line = String::from_utf8_lossy(&line).replace('\0', " ");
        flags.iter().any(|flag| line.contains(flag))
    };
    if members.iter().any(has_profile) { members } else { Vec::new() }
}

impl Orphan {
    pub async fn remove(&self) -> io::Result<()> {
        for _ in 0..500 {
            let alive = processes_of(&self.folder);
            if alive.is_empty() {
                return fs::remove_dir_all(&self.folder).or_else(|error| match self.folder.exists() {
                    true => Err(error),
                    false => Ok(()),
                });
            }
            #[cfg(unix)]
            for id in alive.into_iter().filter_map(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
                let _ = rustix::process::kill_process(id, rustix::process::Signal::KILL);
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Err(io::Error::other("its processes did not end"))
    }
}
