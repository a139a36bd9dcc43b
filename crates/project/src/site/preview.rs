//! The project's own server, started for a run and ended with it.

use std::collections::VecDeque;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anstream::adapter::strip_str;
use pageglass_engine::discover;
use pageglass_model::Failure;
use pageglass_model::artifact::ErrorOverlay;
use pageglass_model::config::{CommandLine, Preview};
use pageglass_model::redact::Redactor;
use pageglass_model::text::{decode, plain, shorten};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use crate::Project;
use crate::fetch::Fetcher;

const DEFAULT_PATIENCE_MS: u64 = 60_000;
const POLL: Duration = Duration::from_millis(50);
/// For its last words to arrive.
const GRACE: Duration = Duration::from_millis(500);
/// For it to end by itself when it is asked to. Vite leaves its lock behind if it is killed.
const TIME_TO_END: Duration = Duration::from_secs(3);
const KEPT_LINES: usize = 200;
const TOLD_LINES: usize = 10;
const LONGEST_LINE: u64 = 4000;

type Log = Arc<Mutex<VecDeque<String>>>;

pub struct Server {
    child: Child,
    group: Group,
    log: Log,
    readers: JoinSet<()>,
    time_to_end: Duration,
}

impl Server {
    /// Returns once it answers.
    pub async fn start(
        preview: &Preview,
        project: &Project,
        url: &Url,
        fetcher: &Fetcher,
    ) -> Result<Self, Failure> {
        let mut server = Self::spawn(preview, project).map_err(|error| {
            Failure::new(
                format!("cannot start the preview command: {error}"),
                "Check preview.command and preview.cwd.",
            )
        })?;
        let patience = preview.ready_timeout_ms.unwrap_or(DEFAULT_PATIENCE_MS).min(3_600_000);
        let deadline = Instant::now() + Duration::from_millis(patience);
        while !matches!(
            tokio::time::timeout_at(deadline, fetcher.status_of(url)).await,
            Ok(Some(..502 | 505..))
        ) {
            if let Some(failure) = server.death().await {
                return Err(failure);
            }
            if Instant::now() >= deadline {
                let error = format!("the preview did not answer at {url} within {patience} ms");
                return Err(server.failure(error, "Check preview.url, or raise ready_timeout_ms."));
            }
            sleep(POLL).await;
        }
        Ok(server)
    }

    fn spawn(preview: &Preview, project: &Project) -> std::io::Result<Self> {
        let mut command = command_of(&preview.command);
        command.current_dir(project.path(preview.cwd.as_deref().unwrap_or(".")));
        command.envs(&preview.env);
        // Some dev servers end when their input does, so it stays open.
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let (group, mut child) = Group::spawn(command)?;
        let (log, mut readers) = (Log::default(), JoinSet::new());
        readers.spawn(keep_last_lines(child.stdout.take(), log.clone(), project.redactor().clone()));
        readers.spawn(keep_last_lines(child.stderr.take(), log.clone(), project.redactor().clone()));
        let time_to_end =
            preview.terminate_timeout_ms.map_or(TIME_TO_END, |ms| Duration::from_millis(ms.min(60_000)));
        Ok(Self { child, group, log, readers, time_to_end })
    }

    /// A command that ends well may have left its server running in the background.
    pub async fn death(&mut self) -> Option<Failure> {
        let status = self.child.try_wait().ok().flatten()?;
        let is_silent =
            timeout(GRACE, async { while self.readers.join_next().await.is_some() {} }).await.is_ok();
        (is_silent || !status.success()).then(|| {
            self.failure(format!("the preview command ended ({status})"), "Run it yourself to see more.")
        })
    }

    pub fn exception_at(&self, path: &str) -> Option<ErrorOverlay> {
        exception_in(&self.lines(), path)
    }

    fn lines(&self) -> Vec<String> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner).clone().into()
    }

    /// The lines go in the hint, which is never cut.
    fn failure(&self, error: String, hint: &str) -> Failure {
        let mut lines = self.lines();
        lines.retain(|line| !is_frame(line));
        lines.drain(..lines.len().saturating_sub(TOLD_LINES));
        match lines.iter().rfind(|line| line.contains("Error: ")).or(lines.last()) {
            None => Failure::new(format!("{error}, and printed nothing"), hint),
            Some(last) => Failure::new(
                format!("{error}: {last}"),
                format!("{hint} Its last lines: {}", lines.join(" | ")),
            ),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.group.ask_to_end();
        let deadline = std::time::Instant::now() + if cfg!(unix) { self.time_to_end } else { Duration::ZERO };
        // A shell or npm ends before its server does, whose output stays open until then.
        while !self.readers.is_empty() && std::time::Instant::now() < deadline {
            if self.readers.try_join_next().is_none() {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
    }
}

fn command_of(line: &CommandLine) -> Command {
    match line {
        // cmd does not know the backslashes with which Rust would escape the line's quotes.
        #[cfg(windows)]
        CommandLine::ForShell(line) => {
            let mut command = Command::new("cmd");
            command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
            command
        }
        #[cfg(not(windows))]
        CommandLine::ForShell(line) => {
            let mut command = Command::new("sh");
            command.args(["-c", line]);
            command
        }
        CommandLine::Words(words) => {
            let name = Path::new(words.first().map_or("", String::as_str));
            // On Windows `npm` is `npm.cmd`, and Rust looks only for an `.exe`.
            let found = cfg!(windows).then(|| discover::on_path(name)).flatten();
            let mut command = Command::new(found.as_deref().unwrap_or(name));
            command.args(words.iter().skip(1));
            command
        }
    }
}

fn is_frame(line: &str) -> bool {
    line.starts_with("at ")
}

/// The last for this path. SvelteKit 2 prints it after `[500] GET /orders`, and SvelteKit 3 before `500 GET /orders`.
fn exception_in(lines: &[String], path: &str) -> Option<ErrorOverlay> {
    let heading =
        lines.iter().rposition(|line| line.contains("500") && line.ends_with(&format!(" GET {path}")))?;
    let start = match lines[heading].contains("[500]") {
        true => heading + 1,
        false => lines[..heading].iter().rposition(|line| !is_frame(line))?,
    };
    let (text, rest) = lines[start..].split_first()?;
    let stack: Vec<&str> = rest.iter().map(String::as_str).take_while(|line| is_frame(line)).collect();
    let (framework, detail) = ("the preview".into(), stack.join("\n"));
    (!stack.is_empty()).then(|| ErrorOverlay { framework, text: text.clone(), detail })
}

async fn keep_last_lines(output: Option<impl AsyncRead + Unpin>, log: Log, redactor: Redactor) {
    let Some(mut output) = output.map(BufReader::new) else { return };
    let mut bytes = Vec::new();
    while let Ok(1..) = (&mut output).take(LONGEST_LINE).read_until(b'\n', &mut bytes).await {
        let line = plain(&strip_str(&decode(&bytes)).to_string());
        let line = redactor.text(&line);
        let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
        log.extend(Some(shorten(&line, 200)).filter(|line| !line.is_empty()));
        if log.len() > KEPT_LINES {
            log.pop_front();
        }
        bytes.clear();
    }
}

/// Its leader is a shell that ends the group when our end of its input closes, as it does even if we are killed.
/// While the leader lives, the group's id cannot pass to another process.
#[cfg(unix)]
struct Group(std::process::Child);

#[cfg(unix)]
impl Group {
    const WATCHDOG: &str = "trap '' TERM; read _; kill -TERM 0; sleep 1; kill -KILL 0";

    fn spawn(mut command: Command) -> std::io::Result<(Self, Child)> {
        use std::os::unix::process::CommandExt;
        let mut leader = std::process::Command::new("sh");
        leader.args(["-c", Self::WATCHDOG]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let group = Self(leader.process_group(0).spawn()?);
        let child = command.process_group(group.0.id().cast_signed()).spawn()?;
        Ok((group, child))
    }

    fn ask_to_end(&self) {
        self.signal(rustix::process::Signal::TERM);
    }

    fn signal(&self, signal: rustix::process::Signal) {
        let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(&self.0), signal);
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        self.signal(rustix::process::Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Windows ends a job's processes when its last handle closes.
#[cfg(windows)]
struct Group {
    _job: pageglass_engine::process::Job,
}

#[cfg(windows)]
impl Group {
    fn spawn(mut command: Command) -> std::io::Result<(Self, Child)> {
        let child = command.spawn()?;
        Ok((Self { _job: pageglass_engine::process::job_holding(&child)? }, child))
    }

    fn ask_to_end(&self) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exception_is_read_on_either_side_of_its_request() {
        let logs = [
            "[500] GET /a|Oops|at f (a.js:1:1)|[500] GET /b",
            "Other|at g|Oops|at f (a.js:1:1)|500 GET /a|Later|at h",
        ];
        for log in logs {
            let lines = Vec::from_iter(log.split('|').map(String::from));
            let found = exception_in(&lines, "/a").unwrap();
            assert_eq!((&*found.text, &*found.detail), ("Oops", "at f (a.js:1:1)"));
            assert!(exception_in(&lines, "/b").is_none());
        }
    }
}
