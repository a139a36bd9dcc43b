//! Separate calls share a page through the background process.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use super::*;
use crate::support::{Response, Server, uid_in, wait_until};

const COUNTER: &str = r#"<button onclick="this.textContent = 'Clicked'">Press</button>"#;

#[test]
fn calls_share_a_page_and_each_brings_its_own_folder_input_and_format() {
    let project = Project::with_page(COUNTER);
    let program = env!("CARGO_BIN_EXE_pageglass");
    // This reads to the end of both streams, so it hangs if the background process keeps one open.
    assert!(project.command(program, &["goto", "index.html"]).output().unwrap().status.success());
    let uid = uid_in(ok(&project, &["inspect"])["snapshot"].as_str().unwrap(), "Press");
    assert_eq!(ok(&project, &["click", &uid])["verdict"], "changed");
    assert_eq!(project.socket_folder().metadata().unwrap().permissions().mode() & 0o777, 0o700);

    let mut batch =
        project.command(program, &["batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    batch.stdin.take().unwrap().write_all(br#"[{"cmd":"inspect"}]"#).unwrap();
    assert!(String::from_utf8(batch.wait_with_output().unwrap().stdout).unwrap().contains("Clicked"));

    let missing = ["tabs", "9"];
    let plain = project.run(&missing);
    assert!(
        plain.code == Some(1) && plain.stdout.is_empty() && plain.stderr.starts_with("error: "),
        "{plain:?}"
    );
    let colored = project.command(program, &missing).env("CLICOLOR_FORCE", "1").output().unwrap();
    assert!(colored.stderr.starts_with(b"\x1b["));

    assert_eq!(ok(&project, &["eval", "confirm('Sure?')"])["result"], true);
    assert_eq!(ok(&project, &["eval", "confirm('Sure?')", "--dialog", "dismiss"])["result"], false);
    assert_eq!(ok(&project, &["eval", "confirm('Sure?')"])["result"], false);

    let other = project.write("other/index.html", "<title>Elsewhere</title>");
    let mut goto = project.command(program, &["goto", "index.html"]);
    assert!(goto.current_dir(other.parent().unwrap()).output().unwrap().status.success());
    assert_eq!(ok(&project, &["eval", "document.title"])["result"], "Elsewhere");

    let status = ok(&project, &["status"]);
    assert!(status["tabs"] == 1 && status["url"].as_str().unwrap().ends_with("/index.html"), "{status}");
    assert_eq!(ok(&project, &["close"])["closed"], true);
    assert_eq!(command_line(status["daemon_pid"].as_u64().unwrap()), "");
    wait_until("the browser is gone", || browser_processes(&project).is_empty());
}

#[test]
fn only_a_call_that_needs_a_browser_starts_anything() {
    let project = Project::new();
    refused(&project, &["click", "n4"], "no page is open");
    refused(&project, &["goto", "./absent.html"], "absent.html");
    refused(&project, &["goto", "about:blank", "--browser", "../up"], "--browser");
    refused(&project, &["recheck"], "there is no run");
    assert_eq!(ok(&project, &["status"])["running"], false);
    assert_eq!(ok(&project, &["daemon", "stop"])["closed"], false);
    assert!(!project.socket_folder().exists());

    let broken = project.write("broken", "#!/bin/sh\necho 'libnss3.so: cannot open' >&2\nexit 127\n");
    fs::set_permissions(&broken, fs::Permissions::from_mode(0o755)).unwrap();
    refused(&project, &["goto", "about:blank", "--chromium", "./broken"], "libnss3.so: cannot open");
    assert_eq!(daemon_of(&project, "default"), None);

    fs::set_permissions(project.socket_folder(), fs::Permissions::from_mode(0o755)).unwrap();
    refused(&project, &["goto", "about:blank"], "mode 0700");
}

#[test]
fn first_calls_that_come_together_share_one_browser_and_other_names_do_not() {
    let server = Server::with_page("");
    let project = Project::new();
    // Too long for a socket's path.
    let deep = project.temp_dir().join("deep".repeat(30));
    fs::create_dir(&deep).unwrap();
    let project = project.with_env("XDG_RUNTIME_DIR", deep.to_str().unwrap());
    let calls = [0; 3].map(|_| project.start(&["tabs", "--new", &server.url("/")]));
    assert_eq!(calls.map(|call| call.finish().code), [Some(0); 3]);
    ok(&project, &["eval", "document.cookie = 'who=first'"]);
    ok(&project, &["goto", &server.url("/"), "--browser", "second"]);
    assert_eq!(ok(&project, &["eval", "document.cookie", "--browser", "second"])["result"], "");
    let status = ok(&project, &["status"]);
    assert!(status["tabs"] == 3 && status["others"][0] == "second", "{status}");
    ok(&project, &["close", "--browser", "second"]);
    assert_eq!(ok(&project, &["eval", "document.cookie"])["result"], "who=first");

    ok(&project, &["tabs", "--idle-timeout", "1"]);
    wait_until("it is idle", || daemon_of(&project, "default").is_none());
    wait_until("the browser is gone", || browser_processes(&project).is_empty());
}

#[test]
fn a_running_browser_keeps_its_options_and_its_page() {
    let outside = Server::with_page("");
    let project = Project::with_page("");
    let reach = format!("fetch('{}', {{ mode: 'no-cors' }}).then(() => true, () => false)", outside.url("/"));
    ok(&project, &["goto", "index.html"]);
    let hint = refused(&project, &["reload", "--lockdown"], "--lockdown")["hint"].to_string();
    assert!(hint.contains("pageglass close"), "{hint}");
    refused(&project, &["reload", "--chromium", "chromium"], "--chromium");
    assert_eq!(ok(&project, &["eval", &reach])["result"], true);
    ok(&project, &["close"]);

    ok(&project, &["goto", "index.html", "--lockdown"]);
    refused(&project, &["reload", "--allow-origin", &outside.url("/")], "--allow-origin");
    browser_processes(&project).into_iter().for_each(|id| signal(id, Signal::KILL));
    wait_until("its death is noticed", || ok(&project, &["status"])["running"] == false);
    ok(&project, &["goto", "index.html"]);
    assert_eq!(ok(&project, &["eval", &reach])["result"], false);
    assert_eq!(outside.hits("/"), 1);
}

#[test]
fn an_interrupt_a_close_and_a_kill_each_end_the_call_that_is_under_way() {
    let (project, server) = (Project::new(), Server::with_page(""));
    server.route("/begun", Response::text(""));
    let hang = || {
        ok(&project, &["goto", &server.url("/")]);
        let before = server.hits("/begun");
        let script = "fetch('/begun').then(() => new Promise(() => {}))";
        let call = project.start(&["eval", script, "--timeout", "3600", "--json"]);
        wait_until("the script runs", || server.hits("/begun") > before);
        call
    };
    let call = hang();
    assert_eq!(ok(&project, &["status"])["busy"], true);
    signal(call.id().into(), Signal::INT);
    assert_eq!(call.finish().code, Some(130));
    assert_eq!(ok(&project, &["eval", "1 + 1"])["result"], 2);

    let call = hang();
    ok(&project, &["close"]);
    assert!(call.finish().stdout.contains("closed while this command ran"));

    let call = hang();
    signal(daemon_of(&project, "default").unwrap(), Signal::KILL);
    assert!(call.finish().stdout.contains("ended before it answered"));
    wait_until("the browser is gone", || browser_processes(&project).is_empty());
    refused(&project, &["inspect"], "no page is open");
    ok(&project, &["goto", &server.url("/")]);
}

#[test]
fn a_background_process_of_another_version_is_sent_nothing() {
    let project = Project::new();
    fs::create_dir(project.socket_folder()).unwrap();
    fs::set_permissions(project.socket_folder(), fs::Permissions::from_mode(0o700)).unwrap();
    let socket = project.socket_folder().join("default.sock");
    let listener = UnixListener::bind(&socket).unwrap();
    let call = project.start(&["goto", "about:blank"]);
    let (mut stream, _) = listener.accept().unwrap();
    // Or the project's last `close` would end this process.
    fs::remove_file(socket).unwrap();
    stream.write_all(b"{\"version\":\"9.0.0\"}\n").unwrap();
    assert_eq!(std::io::read_to_string(stream).unwrap(), "");
    let complaint = call.finish().stderr;
    assert!(complaint.contains("9.0.0") && complaint.contains("pageglass close"), "{complaint}");
}
