//! A running `pageglass pipe`, with a browser of its own.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use super::{PATIENCE, Project, Server, wait_until};

pub struct Pipe {
    child: Child,
    replies: Receiver<String>,
    /// Every line that it has written.
    pub transcript: String,
    owned: Option<Project>,
}

impl Pipe {
    /// `flags` are global ones, such as `--lockdown`.
    pub fn start(project: &Project, flags: &[&str]) -> Self {
        let mut command = project.command(env!("CARGO_BIN_EXE_pageglass"), &[&["pipe"], flags].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, replies)) = (child.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, replies, transcript: String::new(), owned: None }
    }

    /// In a project of its own, with this address open.
    #[track_caller]
    pub fn at(url: &str) -> Self {
        Self::owning(Project::new(), url)
    }

    /// With a clean page around `body` open.
    #[track_caller]
    pub fn with_page(body: &str) -> Self {
        Self::owning(Project::with_page(body), "index.html")
    }

    /// In the full browser, which alone puts cross-site frames in other processes.
    #[track_caller]
    pub fn in_full_browser(server: &Server) -> Self {
        Self::owning(Project::new().with_env("PAGEGLASS_CHROMIUM", "chromium"), &server.url("/"))
    }

    /// In a project that ends with it.
    pub fn in_project(project: Project, flags: &[&str]) -> Self {
        let mut pipe = Self::start(&project, flags);
        pipe.owned = Some(project);
        pipe
    }

    #[track_caller]
    fn owning(project: Project, url: &str) -> Self {
        let mut pipe = Self::in_project(project, &[]);
        pipe.ok(json!({ "cmd": "goto", "url": url }));
        pipe
    }

    /// The one that it was given to keep.
    pub fn project(&self) -> &Project {
        self.owned.as_ref().unwrap()
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub fn send_text(&mut self, line: &str) -> Value {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        let reply =
            self.replies.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("no reply to {line}: {error}"));
        self.transcript += &format!("{reply}\n");
        serde_json::from_str(&reply).unwrap_or_else(|error| panic!("{error} in {reply}"))
    }

    #[track_caller]
    pub fn send(&mut self, command: Value) -> Value {
        self.send_text(&command.to_string())
    }

    /// The reply to a command that must succeed.
    #[track_caller]
    pub fn ok(&mut self, command: Value) -> Value {
        let reply = self.send(command.clone());
        assert_eq!(reply["ok"], true, "{command} gave {reply:#}");
        reply
    }

    /// The reply to a command that must fail, with these words in its error.
    #[track_caller]
    pub fn refused(&mut self, command: Value, words: &str) -> Value {
        let reply = self.send(command.clone());
        let has_words = reply["error"].as_str().is_some_and(|error| error.contains(words));
        assert!(reply["ok"] == false && has_words && reply["hint"].is_string(), "{command} gave {reply:#}");
        reply
    }

    /// An audit at 375 px that looks for no causes. It costs half as much as one in a browser of its own.
    #[track_caller]
    pub fn audit(&mut self, target: &str, only: &str) -> Value {
        self.ok(json!({ "cmd": "audit", "targets": target, "only": only, "width": 375, "cause_time": 0 }))
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str) -> Value {
        self.ok(json!({ "cmd": "click", "selector": selector }))
    }

    #[track_caller]
    pub fn fill(&mut self, selector: &str, value: &str) -> Value {
        self.ok(json!({ "cmd": "fill", "selector": selector, "value": value }))
    }

    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        self.ok(json!({ "cmd": "eval", "expression": expression }))["result"].take()
    }

    #[track_caller]
    pub fn tree(&mut self) -> String {
        self.ok(json!({ "cmd": "inspect" }))["snapshot"].as_str().unwrap().to_owned()
    }

    /// Closes its input, and returns its exit code.
    pub fn finish(&mut self) -> Option<i32> {
        drop(self.child.stdin.take());
        wait_until("the pipe exits", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.child.kill();
        }
        self.finish();
    }
}

/// The uid on the first line of a tree that holds these words.
#[track_caller]
pub fn uid_in(tree: &str, words: &str) -> String {
    let line =
        tree.lines().find(|line| line.contains(words)).unwrap_or_else(|| panic!("no {words} in {tree}"));
    line.split_once("uid=").unwrap().1.split(' ').next().unwrap().to_owned()
}
