//! No browser outlives its pageglass, and cleaning up touches nothing else.

use serde_json::json;

use super::*;
use crate::support::{Pipe, wait_until};

#[test]
fn a_pipes_browser_ends_with_close_with_its_input_and_with_a_kill() {
    let project = Project::with_page("");
    let goto = json!({ "cmd": "goto", "url": "index.html" });
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(goto.clone());
    pipe.eval("document.cookie = 'who=first'");
    let status = pipe.ok(json!({ "cmd": "status" }));
    assert!(browser_processes(&project).contains(&status["pid"].as_u64().unwrap()), "{status}");
    assert_eq!(ok(&project, &["status"])["running"], false);
    pipe.ok(json!({ "cmd": "close" }));
    wait_until("the browser is gone", || browser_processes(&project).is_empty());
    pipe.refused(json!({ "cmd": "inspect" }), "no page is open");
    pipe.ok(goto.clone());
    assert_eq!(pipe.eval("document.cookie"), "");
    assert_eq!(pipe.finish(), Some(0));
    wait_until("the browser is gone", || browser_processes(&project).is_empty());

    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(goto);
    signal(pipe.id().into(), Signal::KILL);
    wait_until("the browser is gone", || browser_processes(&project).is_empty());
}

#[test]
fn orphans_are_listed_and_ended_and_a_lookalike_is_not() {
    let project = Project::with_page("");
    // Its wrapper stays when the browser has gone, as a stuck process would.
    let stuck = project.write("stuck", "#!/bin/sh\nchromium-headless-shell \"$@\"\nsleep 240\n");
    fs::set_permissions(&stuck, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    ok(&project, &["goto", "index.html", "--chromium", "./stuck"]);
    let status = ok(&project, &["status"]);
    assert_eq!(status["orphans"], json!([]));
    let wrapper = status["pid"].as_u64().unwrap();
    signal(status["daemon_pid"].as_u64().unwrap(), Signal::KILL);
    wait_until("only the wrapper is left", || browser_processes(&project) == [wrapper]);

    ok(&project, &["goto", "index.html"]);
    let orphan = ok(&project, &["status"])["orphans"][0].take();
    let folder = orphan["profile"].as_str().unwrap();
    assert!(orphan["pids"].as_array().unwrap().contains(&wrapper.into()), "{orphan}");
    assert!(project.run(&["status"]).stdout.contains(&format!("orphan={folder}")));
    let flag = format!("--user-data-dir={folder}");
    let mut lookalike = project.command("sh", &["-c", "read line", "chromium", &flag]);
    let mut lookalike = lookalike.stdin(std::process::Stdio::piped()).spawn().unwrap();

    assert_eq!(ok(&project, &["close", "--orphans"])["orphans_removed"], 1);
    assert!(command_line(wrapper).is_empty() && !fs::exists(folder).unwrap());
    assert_eq!(lookalike.wait().unwrap().code(), Some(1), "it ends with its input, and not by a signal");
    assert_eq!(ok(&project, &["status"])["tabs"], 1);
}
