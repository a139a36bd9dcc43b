#![cfg(unix)]

use std::net::{TcpListener, TcpStream};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{assert_has, of_pages, overflows};
use crate::support::{Project, page, wait_until};

/// The server is a grandchild that ignores SIGTERM, and says when `/stuck` has been asked for.
fn previewed(route: &str) -> (Project, u16) {
    let (project, port) =
        (Project::new(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
    let server = format!(
        "process.on('SIGTERM', () => {{}}); setTimeout(() => require('http').createServer((asked, answer) => asked.url === '/stuck'
            ? require('fs').writeFileSync('asked', '') : answer.setHeader('Content-Type', 'text/html').end({})).listen({port}, '127.0.0.1'), 300)",
        json!(page(""))
    );
    project.write("server.cjs", server);
    let preview = json!({ "command": "node server.cjs & wait", "url": format!("http://127.0.0.1:{port}") });
    project.write("pageglass.json", json!({ "preview": preview, "routes": [route] }).to_string());
    (project, port)
}

fn wait_for_its_end(port: u16) {
    wait_until("the preview has ended", || TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[test]
fn the_preview_is_awaited_and_its_whole_group_ends_with_the_run() {
    let (project, port) = previewed("/");
    assert_eq!(of_pages(&overflows(&project, &[]), "status"), ["checked"]);
    wait_for_its_end(port);
}

#[test]
fn it_ends_too_when_we_are_killed() {
    let (project, port) = previewed("/stuck");
    let running = project.start(&["audit"]);
    wait_until("the page is asked for", || project.path().join("asked").exists());
    kill_process(Pid::from_raw(running.id().cast_signed()).unwrap(), Signal::KILL).unwrap();
    wait_for_its_end(port);
}

#[test]
fn one_that_dies_or_never_answers_shows_its_last_lines() {
    let (project, port) = previewed("/");
    for (command, error) in [
        ("echo building; echo 'no module left-pad' >&2; exit 3", "status: 3"),
        ("echo 'no module left-pad'; sleep 600", "did not answer"),
    ] {
        let preview =
            json!({ "command": command, "url": format!("http://127.0.0.1:{port}"), "readyTimeoutMs": 2000 });
        project.write("pageglass.json", json!({ "preview": preview }).to_string());
        let reply = overflows(&project, &[]);
        assert_has(&reply["error"], error);
        assert_has(&reply["hint"], "no module left-pad");
    }
}
