//! Browsers from a Selenium Grid or a CDP service.

mod exhaustive {
    mod grid;
    mod hub;
}
mod services;

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;

use crate::support::{Outcome, Running};

const WIDE: &str = r#"<div id="wide" style="width:900px">Plans</div>"#;
const RULES: [&str; 4] = ["--only", "layout_overflow,contrast_low", "--width", "375"];

/// A program with all that it starts. Dropping it kills them.
struct Group(Child);

impl Group {
    fn start(mut command: Command, log: &Path) -> Self {
        let log = File::create(log).unwrap();
        let started = command.process_group(0).stdout(log.try_clone().unwrap()).stderr(log).spawn();
        Self(started.unwrap_or_else(|error| {
            panic!("cannot start {command:?}: {error}. Run `scripts/setup test-all`.")
        }))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

fn interrupt(running: Running) -> Outcome {
    kill_process(Pid::from_raw(running.id().cast_signed()).unwrap(), Signal::INT).unwrap();
    running.finish()
}

#[track_caller]
fn assert_has(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "no {words:?} in {value:#}");
}
