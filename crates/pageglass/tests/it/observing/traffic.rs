use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server};

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn the_console_lists_every_level_with_its_source() {
    let server = Server::with_page(r#"<script src="/app.js"></script>"#);
    let script = "console.debug('a'); console.log('b %s', 1); console.warn('c'); null.x;\n//# sourceMappingURL=app.map";
    let map = json!({ "version": 3, "sources": ["src/app.ts"], "names": [], "mappings": "AAMA" });
    server.route("/app.js", Response::new("text/javascript", script));
    server.route("/app.map", Response::new("application/json", map.to_string()));
    let mut pipe = Pipe::at(&server.url("/"));

    let all = pipe.ok(json!({ "cmd": "console" }))["messages"].take();
    assert_eq!(column(&all, "level"), json!(["debug", "log", "warning", "exception"]));
    assert!(
        all[1]["message"] == "b 1" && all[3]["source"].as_str().unwrap().starts_with("src/app.ts:7"),
        "{all}"
    );
    let second = pipe.ok(json!({ "cmd": "console", "level": "log,warn,error", "offset": 1, "limit": 1 }));
    assert_eq!((column(&second["messages"], "message"), &second["next_offset"]), (json!(["c"]), &json!(2)));
    assert_eq!(pipe.ok(json!({ "cmd": "console", "filter": "typeerror", "clear": true }))["count"], 1);
    assert_eq!(
        pipe.ok(json!({ "cmd": "assert", "what": "no-errors" }))["assertion"]["period"],
        "since the last clear"
    );
}

#[test]
fn requests_outlast_their_page_with_bodies_and_without_secrets() {
    let server = Server::with_page("");
    let signed_in = Response::new("application/json", r#"{"user":"ann","token":"t0k3n-of-ann"}"#);
    server.route("/login", signed_in.header("Set-Cookie", "sid=c00kie-of-ann"));
    server.route("/old", Response::redirect("/next")).route("/next", Response::page("Next"));
    let project = Project::new();
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    pipe.eval(
        "await (await fetch('/login', { method: 'POST', body: 'password=opensesame&user=ann',
            headers: { 'X-Api-Key': 'shortkey' } })).text(); await fetch('/missing'); 0",
    );
    pipe.ok(json!({ "cmd": "goto", "url": server.cross_site_url("/old") }));

    let all = pipe.ok(json!({ "cmd": "network" }))["requests"].take();
    assert_eq!(column(&all, "status"), json!([200, 200, 404, 302, 200]));
    for (filter, ids) in [
        (json!({ "failed": true }), json!([3])),
        (json!({ "type": "xhr", "method": "post" }), json!([2])),
        (json!({ "status": "2xx", "filter": "localhost*/n" }), json!([5])),
        (json!({ "since": "page" }), json!([4, 5])),
    ] {
        let mut line = filter;
        line["cmd"] = "network".into();
        assert_eq!(column(&pipe.ok(line)["requests"], "id"), ids);
    }
    let login = pipe.ok(json!({ "cmd": "network", "id": 2 }))["request"].take();
    assert_eq!(login["body"], r#"{"user":"ann","token":"[redacted]"}"#, "{login:#}");
    assert_eq!(login["request_body"], "password=[redacted]&user=ann");
    assert_eq!(login["response_headers"]["set-cookie"], "[redacted]");
    assert_eq!(pipe.ok(json!({ "cmd": "network", "id": 3 }))["request"]["status"], 404);
    let cut = pipe.ok(json!({ "cmd": "network", "filter": "/next", "body": true, "max_body": 10 }));
    assert_eq!(cut["requests"][0]["body"], "<!doctype…");

    pipe.ok(json!({ "cmd": "network", "har": "all.har" }));
    let text = std::fs::read_to_string(project.path().join("all.har")).unwrap();
    let log = serde_json::from_str::<Value>(&text).unwrap()["log"].take();
    assert_eq!([&log["version"], &log["entries"][3]["response"]["redirectURL"]], ["1.2", "/next"]);
    assert_eq!(log["entries"][1]["response"]["content"]["text"], login["body"]);
    for secret in ["t0k3n", "c00kie", "opensesame", "shortkey"] {
        assert!(!text.contains(secret) && !pipe.transcript.contains(secret), "{secret}");
    }
}

#[test]
fn rules_hold_in_frames_workers_and_popups_until_cleared() {
    let (server, other) = (Server::start(), Server::start());
    let frame = server.cross_site_url("/inner");
    server.route(
        "/",
        Response::page(&format!(
            r#"<iframe src="{frame}"></iframe><a href="/inner" target="_blank">Open</a>"#
        )),
    );
    let shows =
        "<script>fetch('/api').then((got) => got.text()).then((text) => document.body.append(text))</script>";
    server.route("/inner", Response::page(shows)).route("/api", Response::text("real"));
    let worker = "fetch('/api').then((got) => got.text()).then(postMessage)";
    server.route("/worker.js", Response::new("text/javascript", worker));
    let project = Project::new().with_env("PAGEGLASS_CHROMIUM", "chromium");
    let mut pipe = Pipe::start(&project, &[]);
    let mocked = json!({ "cmd": "assert", "what": "text", "contains": r#"{"mocked":1}"#, "timeout": 100 });

    pipe.ok(json!({ "cmd": "network", "mock": "/api", "status": 201, "body": { "mocked": 1 } }));
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    pipe.ok(mocked.clone());
    let from_worker =
        "new Promise((done) => { new Worker('/worker.js').onmessage = ({ data }) => done(data) })";
    assert_eq!(pipe.eval(from_worker), r#"{"mocked":1}"#);
    let foreign = format!(
        "const got = await fetch('{}', {{ method: 'PUT', credentials: 'include', headers: {{ 'X-Own': 1 }} }});
        [got.status, got.headers.get('content-type')]",
        other.url("/api")
    );
    assert_eq!(pipe.eval(&foreign), json!([201, "application/json"]));
    pipe.click("a");
    pipe.ok(json!({ "cmd": "tabs", "id": 2 }));
    pipe.ok(mocked);

    let ask = "fetch('/api?a=1').then((got) => got.text(), () => 'failed')";
    pipe.ok(json!({ "cmd": "network", "abort": "/api?a=*" }));
    assert_eq!(pipe.eval(ask), "failed");
    assert_eq!(
        pipe.ok(json!({ "cmd": "network", "failed": true }))["requests"][0]["error"],
        "aborted by a rule"
    );
    assert_eq!(server.hits("/api") + other.hits("/api"), 0);
    pipe.ok(json!({ "cmd": "network", "clear_rules": true }));
    pipe.ok(json!({ "cmd": "network", "abort": "*", "live": 0 }));
    assert_eq!(pipe.eval(ask), "real");
}

#[test]
fn headers_go_to_the_targets_origin_alone() {
    let (server, other) = (Server::start(), Server::with_page(""));
    let body = format!(r#"<img src="/own"><img src="{}"><img src="/away">"#, other.url("/third"));
    server.route("/", Response::page(&body)).route("/away", Response::redirect(&other.url("/led")));
    server.route("/leave", Response::redirect(&other.url("/")));
    let project = Project::new();
    let mut pipe = Pipe::start(&project, &[]);
    let headers = json!({ "Authorization": "Bearer s3cr3tvalue", "X-Team": "blue", "Cookie": "a=b" });
    for path in ["/leave", "/"] {
        pipe.ok(json!({ "cmd": "goto", "url": server.url(path), "headers": headers }));
    }
    for head in ["/", "/own", "/away", "/leave"].map(|path| server.head_of(path)) {
        assert!(
            ["bearer s3cr3tvalue", "x-team: blue", "cookie: a=b"].iter().all(|line| head.contains(line)),
            "{head}"
        );
    }
    for head in ["/", "/third", "/led"].map(|path| other.head_of(path)) {
        assert!(["s3cr3tvalue", "x-team", "a=b"].iter().all(|line| !head.contains(line)), "{head}");
    }
    assert_eq!(pipe.eval("'s3cr3t' + 'value'"), "[redacted]");
    pipe.ok(json!({ "cmd": "goto", "url": "/" }));
    assert!(!server.head_of("/").contains("x-team"));
    pipe.refused(
        json!({ "cmd": "goto", "url": "/", "header": "X-Key: one\r\nX-More: two" }),
        "header 1 is malformed",
    );
}
