//! Whatever cannot be checked ends in exit code 1, one sentence and a next step.

use std::os::unix::fs::PermissionsExt;

use crate::support::{ClosedPort, Project, Response, Server};

/// Checks the text form and the JSON form.
#[track_caller]
fn assert_refused(project: &Project, arguments: &[&str], cause: &str, next_step: &str) {
    let text = project.run(arguments);
    assert_eq!((text.code, text.stdout.as_str(), text.stderr.lines().count()), (Some(1), "", 1), "{text:#?}");
    assert!(text.stderr.starts_with("error: "), "{text:#?}");
    assert!(text.stderr.contains(cause) && text.stderr.contains(next_step), "{text:#?}");
    let outcome = project.run(&[arguments, &["--json"]].concat());
    let reply = outcome.json();
    assert_eq!((outcome.code, reply["ok"].as_bool()), (Some(1), Some(false)), "{outcome:#?}");
    assert!(reply["error"].as_str().unwrap().contains(cause), "{reply}");
    assert!(reply["hint"].as_str().unwrap().contains(next_step), "{reply}");
    assert_eq!(project.stored_runs(), Vec::<String>::new());
}

#[test]
fn bad_usage() {
    let project = Project::with_page("");
    for (arguments, cause, next_step) in [
        (&["adit"][..], "unrecognized subcommand 'adit'", "'audit'"),
        (&["audit"], "nothing to audit", "localhost:3000"),
        (&["audit", ".", "--widht", "375"], "unexpected argument '--widht'", "'--width'"),
        (&["audit", ".", "--width", "wide"], "invalid value 'wide'", "--help"),
        (&["audit", ".", "--width", "0"], "not a viewport width", "from 100"),
        (&["audit", ".", "--fail-on", "bad"], "possible values: critical", "--help"),
        (&["audit", ".", "--allow-origin", "*"], "not an origin", "one origin"),
        (&["audit", ".", "--source", "absent"], "cannot read absent", "Check the path"),
        (&["evidence"], "required arguments", "--help"),
    ] {
        assert_refused(&project, arguments, cause, next_step);
    }
}

#[test]
fn an_unknown_rule_name() {
    let project = Project::with_page("");
    for arguments in [&["audit", ".", "--only"][..], &["audit", ".", "--skip"], &["rules"]] {
        let arguments = [arguments, &["contrast_lo"]].concat();
        assert_refused(&project, &arguments, "no rule or category named", "Did you mean contrast_low?");
    }
}

#[test]
fn a_malformed_url() {
    for target in ["http://", "http://local host/", "localhost:99999", "ftp://localhost/", ""] {
        assert_refused(&Project::new(), &["audit", target], "is not a valid target", "Give a URL");
    }
}

#[test]
fn a_missing_file() {
    let project = Project::new();
    project.write("dist/app.js", "");
    assert_refused(&project, &["audit", "absent.html"], "absent.html: no such file", "Check the path");
    assert_refused(&project, &["audit", "dist"], "dist has no index.html", "Name an HTML file");
}

#[test]
fn a_refused_connection() {
    let closed = ClosedPort::hold();
    let address = closed.address();
    let cause = format!("cannot reach {address}: connection refused");
    assert_refused(&Project::new(), &["audit", &address], &cause, "Start the server");
}

#[test]
fn an_http_error() {
    let server = Server::start();
    server.route("/broken", Response::page("").status(500)).route("/empty", Response::text("").status(503));
    server.route("/private", Response::page("").behind_basic_auth("YW5uOnNlc2FtZQ=="));
    for (path, cause, next_step) in [
        ("/absent", "answered HTTP 404", "Check the path"),
        ("/broken", "answered HTTP 500", "server's log"),
        ("/empty", "answered HTTP 503", "server's log"),
        ("/private", "answered HTTP 401", "sign-in"),
    ] {
        assert_refused(&Project::new(), &["audit", &server.url(path)], cause, next_step);
    }
}

#[test]
fn a_response_that_is_no_page() {
    let server = Server::start();
    server.route("/archive", Response::new("application/zip", "PK"));
    server.route("/data", Response::new("application/json", "{}"));
    server.route("/picture", Response::new("image/gif", "GIF89a"));
    server.route("/nothing", Response::text("").status(204));
    for path in ["/archive", "/data", "/picture", "/nothing"] {
        assert_refused(&Project::new(), &["audit", &server.url(path)], "not a web page", "an HTML page");
    }
}

#[test]
fn a_redirect_loop() {
    let server = Server::with_page("<script>location.reload()</script>");
    server.route("/loop", Response::redirect("/loop"));
    assert_refused(&Project::new(), &["audit", &server.url("/loop")], "REDIRECTS", "redirect loop");
    assert_refused(&Project::new(), &["audit", &server.url("/")], "keeps reloading", "redirect loop");
}

#[test]
fn a_page_that_hangs() {
    let project = Project::with_page("<script>for (;;);</script>");
    assert_refused(&project, &["audit", ".", "--timeout", "1"], "took over 1 s", "--timeout");
}

#[test]
fn a_browser_that_will_not_start() {
    let project = Project::with_page("");
    let broken =
        project.write("broken", "#!/bin/sh\necho 'libnss3.so: cannot open shared object' >&2\nexit 127\n");
    std::fs::set_permissions(&broken, PermissionsExt::from_mode(0o755)).unwrap();
    let audit = |browser| ["audit", ".", "--chromium", browser];
    assert_refused(&project, &audit("./absent"), "there is no browser at ./absent", "--chromium");
    assert_refused(&project, &audit("./index.html"), "did not start: Permission denied", "pageglass doctor");
    for browser in ["./broken", "broken"] {
        assert_refused(&project, &audit(browser), "did not start: libnss3.so", "pageglass doctor");
    }
}

#[test]
fn a_store_that_cannot_be_written() {
    let project = Project::with_page("");
    assert_refused(
        &project,
        &["audit", ".", "--store", "index.html"],
        "cannot write to the store",
        "--store",
    );
}
