//! What a named browser may contact holds until `close`.

use rustix::process::Signal;

use crate::lifetime::signal;
use crate::support::{Project, Response, Server, wait_until};

fn wait_for_its_end(project: &Project) {
    wait_until("the process has ended", || project.json(&["status"])["daemon_pid"].is_null());
}

#[test]
fn lockdown_outlives_an_idle_exit_and_a_kill() {
    let (project, allowed, outside) = (Project::new(), Server::start(), Server::start());
    let scripts = [&allowed, &outside].map(|server| {
        server.route("/a.js", Response::new("text/javascript", "").header("Cache-Control", "no-store"));
        format!(r#"<script src="{}"></script>"#, server.url("/a.js"))
    });
    let server = Server::with_page(&scripts.concat());
    let goto = |more: &[&str]| project.run(&[&["goto", &server.url("/")], more].concat()).code;
    let hits = || [allowed.hits("/a.js"), outside.hits("/a.js")];
    goto(&["--lockdown", "--allow-origin", &allowed.url(""), "--idle-timeout=1"]);
    wait_for_its_end(&project);
    assert_eq!(goto(&["--allow-origin", &outside.url("")]), Some(1));
    assert_eq!((goto(&[]), hits()), (Some(0), [2, 0]));

    signal(project.json(&["status"])["daemon_pid"].as_u64().unwrap() as u32, Signal::KILL).unwrap();
    wait_for_its_end(&project);
    assert_eq!(project.json(&["status"])["lockdown"], true);
    assert_eq!((goto(&[]), hits()), (Some(0), [3, 0]));
    assert_eq!((goto(&["--browser=other"]), hits()), (Some(0), [4, 1]));
    project.run(&["close"]);
    assert_eq!((goto(&[]), hits()), (Some(0), [5, 2]));
}

#[test]
fn a_browser_that_had_a_proxy_does_not_start_again_without_one() {
    let (project, proxy) = (Project::with_page(""), Server::start());
    project.run(&["goto", "index.html", "--proxy", &proxy.url(""), "--idle-timeout=1"]);
    wait_for_its_end(&project);
    let refused = project.run(&["goto", "index.html"]);
    assert!(refused.code == Some(1) && refused.stderr.contains("Give --proxy again"), "{refused:#?}");
    project.run(&["close"]);
    assert_eq!(project.run(&["goto", "index.html"]).code, Some(0));
}
