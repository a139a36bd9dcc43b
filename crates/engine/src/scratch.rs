//! A private folder that does not outlive its process for long, however that process ends.

pub(crate) mod record;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pageglass_model::Failure;

use crate::discover::snap_of;

pub(crate) const PROFILE_PREFIX: &str = "pageglass-profile-";
const LOCK: &str = "pageglass.lock";

pub struct Scratch {
    path: PathBuf,
    lock: Option<File>,
}

impl Scratch {
    /// One for a browser, which `close --orphans` finds if we are killed.
    pub fn for_profile(browser: &Path) -> Result<Self, Failure> {
        // A snap has a temporary folder of its own, and cannot see ours.
        let shared = snap_of(browser).zip(std::env::home_dir());
        let shared = shared.map(|(snap, home)| home.join("snap").join(snap).join("common"));
        let parent =
            shared.filter(|folder| fs::create_dir_all(folder).is_ok()).unwrap_or_else(std::env::temp_dir);
        Self::create(&parent, PROFILE_PREFIX).map_err(|error| {
            Failure::new(
                format!("cannot create a browser profile in {}: {error}", parent.display()),
                "Free some space there, or set TMPDIR to a writable folder.",
            )
        })
    }

    /// Also removes the folders with this prefix whose owners were killed.
    pub fn create(parent: &Path, prefix: &str) -> io::Result<Self> {
        remove_abandoned(parent, prefix);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(prefix).tempdir_in(parent)?;
        // Locked before it gets its name, so that no other process can take it for abandoned.
        let unnamed = folder.path().join("locking");
        let lock = File::create(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, folder.path().join(LOCK))?;
        Ok(Self { path: folder.keep(), lock: Some(lock) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        drop(self.lock.take());
        // A dying browser can still write a file after its folder was listed.
        for _ in 0..20 {
            if fs::remove_dir_all(&self.path).is_ok() || !self.path.exists() {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        // An unlocked lock file has the next run finish the job.
        let _ = File::create(self.path.join(LOCK));
    }
}

/// One whose browser still runs stays, as the proof that those processes are ours.
fn remove_abandoned(parent: &Path, prefix: &str) {
    for folder in abandoned(parent, prefix).filter(|folder| record::processes_of(folder).is_empty()) {
        let _ = fs::remove_dir_all(folder);
    }
}

/// A killed process removes nothing, but the system releases its lock.
pub(crate) fn abandoned(parent: &Path, prefix: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let prefix = prefix.to_owned();
    let is_ours = move |entry: &fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with(&prefix) && entry.metadata().is_ok_and(is_own_folder)
    };
    let folders =
        fs::read_dir(parent).into_iter().flatten().flatten().filter(is_ours).map(|entry| entry.path());
    folders.filter(|folder| File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_ok()))
}

fn is_own_folder(entry: fs::Metadata) -> bool {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&entry) != rustix::process::geteuid().as_raw() {
        return false;
    }
    entry.is_dir()
}
