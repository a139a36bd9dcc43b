//! A browser profile that outlives its browser.

mod contents;

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use pageglass_model::Failure;
use serde_json::{Value, json};

use crate::engine::Cookie;
use crate::orphans;

/// Says that we made the folder, and so may delete it.
const MARK: &str = "pageglass-profile.json";
const LOCK: &str = "pageglass-profile.lock";
const SESSION_COOKIES: &str = "pageglass-session-cookies.json";
const VERSION: u64 = 1;
const BROWSER_LOCKS: [&str; 3] = ["SingletonLock", "SingletonSocket", "SingletonCookie"];
/// Run without the system's keyring, as ours is, a browser throws away the cookies that it cannot decrypt.
const EVERYDAY_PROFILES: [&str; 7] = [
    ".config/google-chrome",
    ".config/chromium",
    ".config/microsoft-edge",
    "Application Support/Google/Chrome",
    "Application Support/Chromium",
    "Application Support/Microsoft Edge",
    "User Data",
];

pub struct Profile {
    path: PathBuf,
    _lock: File,
}

impl Profile {
    /// Creates it if need be, and keeps every other pageglass out until this is dropped.
    pub async fn claim(path: &Path) -> Result<Self, Failure> {
        let unusable = |error: io::Error| {
            Failure::new(
                format!("cannot use {} as a profile: {error}", path.display()),
                "Give --profile a name, or a new folder.",
            )
        };
        let in_use = |holder: &str| {
            Failure::new(
                format!("the profile {} is in use by {holder}", path.display()),
                "Close that, or give another --profile. `pageglass status` lists running browsers and orphans.",
            )
        };
        let path = prepare(path).map_err(unusable)?;
        let lock = File::options().append(true).create(true).open(path.join(LOCK)).map_err(unusable)?;
        match lock.try_lock() {
            Ok(()) => {
                lock.set_len(0).and_then(|()| write!(&lock, "{}", std::process::id())).map_err(unusable)?
            }
            Err(TryLockError::Error(error)) => return Err(unusable(error)),
            Err(TryLockError::WouldBlock) => {
                let id = fs::read_to_string(path.join(LOCK)).unwrap_or_default();
                return Err(in_use(&format!("another pageglass (pid {id})")));
            }
        }
        // The browser of a pageglass that was killed takes a moment to end.
        for _ in 0..200 {
            if !orphans::hold(&path) {
                break;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        if orphans::hold(&path) || has_live_browser(&path) {
            return Err(in_use("another browser"));
        }
        // Chromium would honour a stale one for ever if the machine's name has changed.
        BROWSER_LOCKS.iter().for_each(|name| _ = fs::remove_file(path.join(name)));
        Ok(Self { path, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Deletes what we and the browser put there, and returns the names of the rest. None if there is no profile.
    pub async fn purge(path: &Path) -> Result<Option<Vec<String>>, Failure> {
        let refuse = |cause: String| {
            Failure::new(
                format!("{} was not deleted: {cause}", path.display()),
                "Delete it yourself if you mean to.",
            )
        };
        if !path.exists() {
            return Ok(None);
        }
        if !path.join(MARK).is_file() {
            return Err(refuse("pageglass did not create it".into()));
        }
        let profile = Self::claim(path).await?;
        contents::remove(&profile.path).map(Some).map_err(|error| refuse(error.to_string()))
    }

    /// A browser drops these as it exits, and most logins with them.
    pub(crate) fn keep_session_cookies(&self, cookies: &[Cookie]) -> io::Result<()> {
        let cookies: Vec<&Cookie> = cookies.iter().filter(|cookie| cookie.expires < 0.0).collect();
        let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
        file.write_all(json!({ "version": VERSION, "cookies": cookies }).to_string().as_bytes())?;
        file.persist(self.path.join(SESSION_COOKIES)).map(drop).map_err(|error| error.error)
    }

    /// Once only, so that a crash does not bring back a login that was ended since.
    pub(crate) fn take_session_cookies(&self) -> Option<Vec<Cookie>> {
        let file = self.path.join(SESSION_COOKIES);
        let mut kept = read_json(&file).filter(|kept| kept["version"] == VERSION)?;
        fs::remove_file(file).ok()?;
        serde_json::from_value(kept["cookies"].take()).ok()
    }
}

fn read_json(file: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// Returns its real path.
fn prepare(path: &Path) -> io::Result<PathBuf> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    let path = dunce::canonicalize(path)?;
    let is_lock = |name: &std::ffi::OsStr| name == LOCK || BROWSER_LOCKS.iter().any(|lock| name == *lock);
    if path.join(MARK).exists() {
        if read_json(&path.join(MARK)).is_some_and(|mark| mark["version"].as_u64() > Some(VERSION)) {
            return Err(io::Error::other("a newer pageglass made it"));
        }
    } else if EVERYDAY_PROFILES.iter().any(|usual| path.ends_with(usual)) {
        return Err(io::Error::other("it is your everyday browser's, whose logins would be lost"));
    } else if fs::read_dir(&path)?.flatten().all(|entry| is_lock(&entry.file_name())) {
        #[cfg(unix)]
        fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        fs::write(path.join(MARK), json!({ "version": VERSION }).to_string())?;
        fs::write(path.join(".gitignore"), "*\n")?;
    } else if !path.join("Default").is_dir() && !path.join("Local State").is_file() {
        return Err(io::Error::other("it holds other files"));
    }
    Ok(path)
}

/// The full browser listens on a socket for as long as it has the profile.
#[cfg_attr(not(unix), expect(unused_variables, reason = "the socket is Unix's"))]
fn has_live_browser(path: &Path) -> bool {
    #[cfg(unix)]
    return fs::read_link(path.join("SingletonSocket"))
        .and_then(std::os::unix::net::UnixStream::connect)
        .is_ok();
    #[cfg(not(unix))]
    false
}
