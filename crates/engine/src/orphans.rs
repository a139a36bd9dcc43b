//! What a killed pageglass left behind: a temporary profile, and at times a browser too stuck to notice.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use crate::scratch;
use crate::scratch::record::{processes_of, profile_of};

pub struct Orphan {
    pub folder: PathBuf,
    pub processes: Vec<u32>,
}

pub fn find() -> Vec<Orphan> {
    let folders = scratch::abandoned(&std::env::temp_dir(), scratch::PROFILE_PREFIX);
    folders.map(|folder| Orphan { processes: processes_of(&folder), folder }).collect()
}

/// Whether a browser whose owner is gone still has this profile open.
pub(crate) fn hold(profile: &Path) -> bool {
    let has_it = |orphan: &Orphan| profile_of(&orphan.folder).is_some_and(|own| own == profile);
    find().iter().any(|orphan| !orphan.processes.is_empty() && has_it(orphan))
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
