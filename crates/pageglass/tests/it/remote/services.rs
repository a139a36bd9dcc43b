use std::fs;

use serde_json::{Value, json};

use super::{Group, RULES, WIDE, assert_has, interrupt};
use crate::support::{Project, Response, Server, page, the_finding, wait_until};

/// A Chromium with a debugging port, and the port's `ws:` address.
fn service(home: &Project, resolver_rules: &str) -> (Group, String) {
    let profile = format!("--user-data-dir={}", home.path().join("profile").display());
    let rules = format!("--host-resolver-rules={resolver_rules}");
    let flags =
        ["--no-sandbox", "--disable-gpu", "--no-proxy-server", "--remote-debugging-port=0", &profile, &rules];
    let log = home.path().join("log");
    let (browser, mut address) = (Group::start(home.command("chromium-headless-shell", &flags), &log), None);
    wait_until("the browser listens", || {
        let log = fs::read_to_string(&log).unwrap();
        address =
            log.split_once("listening on ").and_then(|(_, rest)| Some(rest.split_once('\n')?.0.to_owned()));
        address.is_some()
    });
    (browser, address.unwrap())
}

fn audit(project: &Project, arguments: &[&str]) -> Value {
    project.json(&[&["audit"], arguments, &RULES].concat())
}

#[test]
fn a_browser_that_shares_our_loopback_works_as_a_local_one() {
    let (home, outsider) = (Project::new(), Server::start());
    let (_browser, socket) = service(&home, "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    let body = format!(
        r#"{WIDE}<img alt="" src="{}"><input type="file"><p style="height: 200vh">"#,
        outsider.url("/")
    );
    let project =
        Project::with_page(&body).with_env("PAGEGLASS_REMOTE", &socket.replace("://", "://ann:hunter22@"));
    let run = audit(&project, &["index.html", "--lockdown"]);
    assert_eq!(the_finding(&run, "layout_overflow")["metric"]["value"], 541.0);
    assert_eq!((&run["notes"], outsider.connections()), (&Value::Null, 0));

    assert_eq!(project.json(&["goto", "index.html"])["ok"], true);
    assert_eq!(project.json(&["upload", "input", "index.html"])["ok"], true);
    let (status, doctor) = (project.json(&["status"]), project.json(&["doctor"]));
    assert_eq!(status["remote"], socket.split("/devtools").next().unwrap());
    assert_has(&doctor["checks"][0]["detail"], "on this machine's network");
    let log = fs::read_to_string(project.socket_folder().join("default.log")).unwrap();
    let help = project.run(&["audit", "--help"]).stdout;
    assert!(!format!("{run}{status}{doctor}{log}{help}").contains("hunter22"));
}

#[test]
fn a_browser_elsewhere_goes_without_the_proxy_and_says_what_it_cannot_do() {
    let (home, site) = (Project::new(), Server::with_page(&format!(r#"{WIDE}<input type="file">"#)));
    // Its 127.0.0.1 is not ours, and it knows our machine by a name.
    let (_browser, socket) =
        service(&home, "MAP 127.0.0.1 127.0.0.9, MAP shop.test 127.0.0.1, MAP * ~NOTFOUND");
    let address = socket.split("/devtools").next().unwrap().replace("ws:", "http:");
    let project = Project::new().with_env("PAGEGLASS_REMOTE", &address);
    project.write("index.html", page(""));
    let shop = format!("http://shop.test:{}/", site.port());
    let run = audit(&project, &[&shop, "index.html", "http://absent.test/"]);
    assert_eq!(the_finding(&run, "layout_overflow")["selector"], "#wide");
    assert_has(&run["notes"], "the origin policy was not enforced");
    assert_has(&run["pages"][1]["error"], "its own loopback");
    assert_has(&run["pages"][1]["hint"], "an address that it can reach");
    assert_has(&run["pages"][2]["error"], "the remote browser cannot reach absent.test:80");

    let hits = site.hits("/");
    assert_has(&audit(&project, &[&shop, "--lockdown"])["error"], "--lockdown");
    assert_has(&audit(&project, &[&shop, "--proxy", &site.url("")])["error"], "--proxy cannot hold");
    assert_eq!(site.hits("/"), hits);

    assert_has(&project.json(&["goto", "index.html"])["error"], "its own loopback");
    assert_eq!(project.json(&["goto", &shop])["ok"], true);
    assert_has(&project.json(&["upload", "input", "index.html"])["error"], "cannot upload a file");
    assert_has(&project.json(&["download", &shop])["error"], "cannot save a download");
    assert_eq!(project.json(&["status"])["origin_policy"], "off");
    assert_has(&project.json(&["doctor"])["checks"][0]["detail"], "elsewhere");
}

fn webdriver(value: Value) -> Response {
    Response::new("application/json", json!({ "value": value }).to_string())
}

#[test]
fn a_session_is_ended_if_it_cannot_be_used_or_comes_after_ctrl_c() {
    let (grid, project) = (Server::start(), Project::with_page(""));
    let created =
        webdriver(json!({ "sessionId": "abc", "capabilities": { "se:cdp": "ws://inner.invalid/cdp" } }));
    grid.route("/session", created.clone()).route("/session/abc", webdriver(Value::Null));
    let audit = ["audit", "index.html", "--json", "--remote", &grid.url("")];
    assert_has(&project.run(&audit).json()["error"], "opened no WebSocket: HTTP 404");
    assert!(grid.head_of("/session/abc").starts_with("delete "));

    grid.route("/session", created.after_ms(3000));
    let running = project.start(&audit);
    wait_until("a session is asked for", || grid.hits("/session") == 2);
    assert_eq!((interrupt(running).code, grid.hits("/session/abc")), (Some(130), 2));
}

#[test]
fn what_cannot_work_is_refused_with_the_reason_and_without_the_credentials() {
    let (service, project) = (Server::start(), Project::with_page(""));
    let safari = json!({ "nodes": [{ "slots": [{ "stereotype": { "browserName": "safari" } }] }] });
    service
        .route("/locked", Response::text("").status(401))
        .route("/echo", Response::text("no plan for hunter22 or swordfish").status(429))
        .route("/mac/status", webdriver(safari));
    let at = |scheme: &str, path: &str| {
        format!("{scheme}://ann:hunter22@127.0.0.1:{}{path}?token=swordfish", service.port())
    };
    let cases: [(String, &[&str], &str); 9] = [
        (at("ws", "/locked"), &[], "refused the credentials"),
        (at("ws", "/echo"), &[], "HTTP 429 no plan for *** or ***"),
        (at("http", "/mac"), &[], "has no node with chromium"),
        (at("http", "/"), &[], "started no browser: HTTP 404"),
        (
            "wss://ann:hunter22@127.0.0.1:1/?token=swordfish".into(),
            &[],
            "wss://127.0.0.1:1 cannot be reached",
        ),
        (at("ftp", "/"), &[], "is not an http:"),
        (at("http", "/"), &["--engine", "webkit"], "webkit cannot come from --remote"),
        (at("ws", "/"), &["--engine", "firefox"], "firefox cannot come from a CDP service"),
        (at("http", "/"), &["--profile", "shop"], "--profile needs a browser on this machine"),
    ];
    for (address, flags, words) in cases {
        let outcome =
            project.run(&[&["audit", "index.html", "--json", "--remote", &address], flags].concat());
        assert_eq!(outcome.code, Some(1), "{outcome:#?}");
        assert_has(&outcome.json()["error"], words);
        assert!(
            !["hunter22", "swordfish"].iter().any(|secret| format!("{outcome:?}").contains(secret)),
            "{outcome:#?}"
        );
    }
    let head = service.head_of("/echo");
    assert!(
        head.contains("/echo?token=swordfish") && head.contains("authorization: basic yw5uomh1bnrlcjiy"),
        "{head}"
    );
}
