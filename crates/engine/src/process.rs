//! A browser's processes, which end when we do.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pageglass_model::text::decode;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
#[cfg(windows)]
pub use win32job::Job;

use crate::locked;

const KEPT_LOG_LINES: usize = 20;

/// A child and all that it starts. Dropping it kills them.
pub struct ProcessTree {
    child: Child,
    log: Arc<Mutex<Vec<String>>>,
    log_reader: JoinHandle<()>,
    #[cfg(windows)]
    _job: win32job::Job,
}

impl ProcessTree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        Self::start(command, Stdio::null())
    }

    /// For a program that would not notice our death. Beside it, a shell waits for the end of a pipe from us, and then
    /// kills the group. Only the command's program, arguments and variables count.
    pub fn spawn_tethered(command: Command) -> io::Result<Self> {
        const TETHER: &str =
            r#"exec 9<&0; (read -r _ <&9; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 9<&-"#;
        if !cfg!(unix) {
            return Self::spawn(command);
        }
        let (command, mut shell) = (command.as_std(), Command::new("/bin/sh"));
        shell.args(["-c", TETHER, "sh"]).arg(command.get_program()).args(command.get_args());
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        Self::start(shell, Stdio::piped())
    }

    fn start(mut command: Command, stdin: Stdio) -> io::Result<Self> {
        command.stdin(stdin).stdout(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
        // Debian's browsers are shell wrappers, so signals must go to a whole group.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.spawn()?;
        let log = Arc::<Mutex<Vec<String>>>::default();
        let log_reader = tokio::spawn(keep_last_lines(child.stderr.take(), log.clone()));
        Ok(Self {
            #[cfg(windows)]
            _job: job_holding(&child)?,
            child,
            log,
            log_reader,
        })
    }

    /// Of the child, and so of the group.
    pub fn id(&self) -> Option<u32> {
        self.child.id()
    }

    /// The last lines that it wrote to stderr.
    pub fn log(&self) -> Vec<String> {
        locked(&self.log).clone()
    }

    /// Whether every process has closed stderr, which they do by exiting.
    pub fn has_ended(&self) -> bool {
        self.log_reader.is_finished()
    }

    pub async fn wait(&mut self, longest: Duration) {
        if !self.has_ended() {
            let _ = tokio::time::timeout(longest, &mut self.log_reader).await;
        }
    }

    pub async fn kill(&mut self) {
        self.signal();
        let _ = self.child.start_kill();
        let ended = async {
            let _ = self.child.wait().await;
            if !self.log_reader.is_finished() {
                let _ = (&mut self.log_reader).await;
            }
        };
        let _ = tokio::time::timeout(Duration::from_millis(500), ended).await;
    }

    fn signal(&self) {
        // The id is gone once the child was waited for, so another process can never be hit.
        #[cfg(unix)]
        if let Some(group) = self.child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.signal();
    }
}

/// Has a program keep its settings, caches and temporary files in this folder. The user's fonts stay within its reach.
pub fn move_home(command: &mut Command, folder: &Path) -> io::Result<()> {
    #[cfg(unix)]
    for fonts in [".fonts", ".local/share/fonts", ".config/fontconfig"] {
        let (own, link) = (std::env::home_dir().unwrap_or_default().join(fonts), folder.join(fonts));
        if own.is_absolute() && own.is_dir() {
            std::fs::create_dir_all(link.parent().unwrap_or(folder))?;
            std::os::unix::fs::symlink(own, link)?;
        }
    }
    command.env("HOME", folder).env("TMPDIR", folder);
    for name in ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"] {
        command.env_remove(name);
    }
    Ok(())
}

async fn keep_last_lines(stderr: Option<tokio::process::ChildStderr>, log: Arc<Mutex<Vec<String>>>) {
    let Some(stderr) = stderr else { return };
    let mut lines = BufReader::new(stderr).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        let mut log = locked(&log);
        if log.len() == KEPT_LOG_LINES {
            log.remove(0);
        }
        log.push(decode(&line).trim().to_owned());
    }
}

/// Windows ends a job's processes when its last handle closes, however its owner died.
#[cfg(windows)]
pub fn job_holding(child: &Child) -> io::Result<win32job::Job> {
    let mut limits = win32job::ExtendedLimitInfo::new();
    limits.limit_kill_on_job_close();
    let job = win32job::Job::create_with_limit_info(&limits).map_err(io::Error::other)?;
    let handle = child.raw_handle().ok_or_else(|| io::Error::other("it exited at once"))?;
    job.assign_process(handle as isize).map_err(io::Error::other)?;
    Ok(job)
}
