//! Where a named browser's background process listens: a socket in a folder that only its user can enter.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use pageglass_model::Failure;
use tokio::net::{UnixListener, UnixStream};

/// The limit of macOS, which is the lowest.
const MAX_SOCKET_PATH: usize = 103;

pub struct Address {
    folder: PathBuf,
    pub name: String,
}

impl Address {
    pub fn of(name: &str) -> Self {
        let runtime = std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from);
        // After `su`, it still names the other user's folder.
        let is_usable =
            |path: &PathBuf| path.is_absolute() && path.metadata().is_ok_and(|it| it.uid() == user());
        let parent = runtime.filter(is_usable).unwrap_or_else(std::env::temp_dir);
        let folder = std::path::absolute(&parent).unwrap_or(parent).join(format!("pageglass-{}", user()));
        Self { folder, name: name.to_owned() }
    }

    pub fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.name))
    }

    pub fn unusable(&self, error: &io::Error) -> Failure {
        Failure::new(
            format!("cannot use {} for the shared browser: {error}", self.folder.display()),
            "Remove it, or set XDG_RUNTIME_DIR to a folder of your own.",
        )
    }

    /// Whoever can write to the folder can pose as the browser, and be sent every password.
    fn check_folder(&self) -> io::Result<()> {
        let folder = self.folder.symlink_metadata()?;
        match folder.is_dir() && folder.uid() == user() && folder.mode() & 0o077 == 0 {
            true => Ok(()),
            false => Err(io::Error::other("it is not a folder of yours with mode 0700")),
        }
    }

    /// None if nothing listens.
    pub async fn connect(&self) -> Result<Option<UnixStream>, Failure> {
        let connected = async {
            self.check_folder()?;
            let (path, _folder) = self.short_path()?;
            UnixStream::connect(path).await
        };
        match connected.await {
            Ok(stream) => Ok(Some(stream)),
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset => Ok(None),
                _ => Err(self.unusable(&error)),
            },
        }
    }

    /// The lock that the one process of this name holds for life. None if another has it.
    pub fn claim(&self) -> io::Result<Option<File>> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        self.check_folder()?;
        let lock = File::options().read(true).append(true).create(true).open(self.file("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// For the holder of the lock, so any socket that is there was left by a killed process.
    pub fn listen(&self) -> io::Result<UnixListener> {
        let _ = fs::remove_file(self.file("sock"));
        let (path, _folder) = self.short_path()?;
        UnixListener::bind(path)
    }

    /// A long path is reached through the open folder, where the system offers that.
    fn short_path(&self) -> io::Result<(PathBuf, Option<File>)> {
        if self.file("sock").as_os_str().len() <= MAX_SOCKET_PATH || !Path::new("/proc/self/fd").exists() {
            return Ok((self.file("sock"), None));
        }
        let folder = File::open(&self.folder)?;
        Ok((format!("/proc/self/fd/{}/{}.sock", folder.as_raw_fd(), self.name).into(), Some(folder)))
    }
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// The names whose background process is alive.
pub fn running_names() -> Vec<String> {
    let files = fs::read_dir(Address::of("").folder).into_iter().flatten().flatten();
    let running = files.filter_map(|file| {
        let name = file.file_name().to_str()?.strip_suffix(".lock")?.to_owned();
        File::open(file.path()).ok()?.try_lock_shared().is_err().then_some(name)
    });
    let mut names: Vec<String> = running.collect();
    names.sort();
    names
}
