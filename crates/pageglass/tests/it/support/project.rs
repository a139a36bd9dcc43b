//! A user's working directory, and the binary run in it.

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::wait_until;

pub struct Project {
    folder: PathBuf,
    /// Holds the folder, and beside it the browser's profiles.
    home: TempDir,
    variables: Vec<(String, String)>,
}

impl Default for Project {
    fn default() -> Self {
        Self::new()
    }
}

impl Project {
    pub fn new() -> Self {
        let home = tempfile::Builder::new().prefix("pg").tempdir().unwrap();
        let folder = fs::canonicalize(home.path()).unwrap().join("project");
        fs::create_dir(&folder).unwrap();
        Self { folder, home, variables: Vec::new() }
    }

    /// A project whose `index.html` is a clean page around `body`.
    pub fn with_page(body: &str) -> Self {
        let project = Self::new();
        project.write("index.html", super::page(body));
        project
    }

    pub fn with_env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// The temporary folder that pageglass sees.
    pub fn temp_dir(&self) -> &Path {
        self.home.path()
    }

    pub fn socket_folder(&self) -> PathBuf {
        self.temp_dir().join(format!("pageglass-{}", rustix::process::geteuid().as_raw()))
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// What the default store's `runs` folder holds, unfinished runs included.
    pub fn stored_runs(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.join(".pageglass/runs")).into_iter().flatten();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.filter(|name| name != ".gitignore").collect()
    }

    /// Any program, to be run here with this project's environment.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        for name in [
            "PAGEGLASS_STORE",
            "PAGEGLASS_CONFIG",
            "PAGEGLASS_TRANSPORT",
            "PAGEGLASS_BROWSER",
            "PAGEGLASS_IDLE_TIMEOUT",
            "PAGEGLASS_PROXY",
            "PAGEGLASS_REMOTE",
            "PAGEGLASS_WORKSPACE",
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "XDG_RUNTIME_DIR",
            "CLICOLOR_FORCE",
            "NO_COLOR",
        ] {
            command.env_remove(name);
        }
        command.env("no_proxy", "*");
        command.env("XDG_DATA_HOME", self.temp_dir().join("data"));
        command.args(arguments).current_dir(&self.folder).env("TMPDIR", self.temp_dir());
        command.envs(self.variables.iter().cloned()).stdin(Stdio::null());
        command
    }

    pub fn spawn(&self, program: &str, arguments: &[&str]) -> Running {
        let (stdout, stderr) = (tempfile::tempfile().unwrap(), tempfile::tempfile().unwrap());
        let mut command = self.command(program, arguments);
        command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {program}: {error}"));
        Running { child, stdout, stderr }
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        self.spawn(env!("CARGO_BIN_EXE_pageglass"), arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.start(arguments).finish()
    }

    /// The reply to `pageglass ARGUMENTS --json`, whatever the exit code.
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).json()
    }

    /// The reply to `pageglass audit ARGUMENTS --json`, which must have checked every page.
    #[track_caller]
    pub fn audit(&self, arguments: &[&str]) -> Value {
        let outcome = self.run(&[&["audit"], arguments, &["--json"]].concat());
        assert!(matches!(outcome.code, Some(0 | 2)), "{outcome:#?}");
        outcome.json()
    }
}

impl Drop for Project {
    /// Ends the background processes that listen in this project's own temporary folder.
    fn drop(&mut self) {
        for socket in fs::read_dir(self.socket_folder()).into_iter().flatten().flatten() {
            if let Some(name) = socket.file_name().to_string_lossy().strip_suffix(".sock") {
                let mut close = self.command(env!("CARGO_BIN_EXE_pageglass"), &["close", "--browser", name]);
                let _ = close.output();
            }
        }
    }
}

/// Killed if the test ends first.
pub struct Running {
    child: Child,
    stdout: File,
    stderr: File,
}

impl Running {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn finish(mut self) -> Outcome {
        wait_until("the program exits", || self.child.try_wait().unwrap().is_some());
        let read = |file: &mut File| {
            let mut text = String::new();
            file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
            text
        };
        let code = self.child.wait().unwrap().code();
        Outcome { code, stdout: read(&mut self.stdout), stderr: read(&mut self.stderr) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(Debug)]
pub struct Outcome {
    /// None after death by a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Stdout, which must be one JSON value and nothing else.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}
