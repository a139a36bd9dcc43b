//! The shared browser, the options that a browser starts with, and its end.
#![cfg(target_os = "linux")]

mod ending;
mod logins;
mod options;
mod sharing;

use std::fs;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::Project;

/// The reply to a call that must succeed.
#[track_caller]
fn ok(project: &Project, arguments: &[&str]) -> Value {
    let reply = project.json(arguments);
    assert_eq!(reply["ok"], true, "{arguments:?} gave {reply:#}");
    reply
}

/// The reply to a call that must fail, with these words in its error.
#[track_caller]
fn refused(project: &Project, arguments: &[&str], words: &str) -> Value {
    let outcome = project.run(&[arguments, &["--json"]].concat());
    let reply = outcome.json();
    let has_words = reply["error"].as_str().is_some_and(|error| error.contains(words));
    assert!(
        outcome.code == Some(1) && has_words && reply["hint"].is_string(),
        "{arguments:?} gave {reply:#}"
    );
    reply
}

/// The processes whose profile is in this project's own temporary folder.
fn browser_processes(project: &Project) -> Vec<u64> {
    let flag = format!("--user-data-dir={}/", project.temp_dir().display());
    let ids =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.filter(|id| command_line(*id).contains(&flag)).collect()
}

/// Empty once the process has ended.
fn command_line(id: u64) -> String {
    String::from_utf8_lossy(&fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default()).into_owned()
}

fn signal(id: u64, signal: Signal) {
    // It may have gone with its parent already.
    let _ = kill_process(Pid::from_raw(id as i32).unwrap(), signal);
}

fn daemon_of(project: &Project, name: &str) -> Option<u64> {
    ok(project, &["status", "--browser", name])["daemon_pid"].as_u64()
}
