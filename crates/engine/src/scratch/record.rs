//! Which browser a folder is for, so that its processes are found after we were killed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

const RECORD: &str = "pageglass-browser.json";
const VERSION: u32 = 1;

/// Written into the temporary folder of each browser that we start.
#[derive(Deserialize, Serialize)]
struct Record {
    version: u32,
    process_group: u32,
    profile: PathBuf,
}

pub fn write(folder: &Path, process_group: u32, profile: &Path) -> io::Result<()> {
    let record = Record { version: VERSION, process_group, profile: profile.to_owned() };
    fs::write(folder.join(RECORD), serde_json::to_vec(&record)?)
}

pub fn profile_of(folder: &Path) -> Option<PathBuf> {
    read(folder).map(|record| record.profile)
}

fn read(folder: &Path) -> Option<Record> {
    let record: Record = serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()?;
    (record.version == VERSION).then_some(record)
}

/// A process is ours if it is in the group that we made, and one of that group runs on the profile that we gave it.
/// Neither would do alone: ids are used again, and anything can have a path among its arguments.
pub fn processes_of(folder: &Path) -> Vec<u32> {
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
