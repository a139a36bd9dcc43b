//! Rules about calls, links and timings, whose pages need a server that is slow or misbehaves.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server, field_of, findings, page, the_finding};

fn audit(server: &Server, rules: &str) -> Value {
    Project::new().audit(&[&server.url("/"), "--width", "375", "--only", rules])
}

fn configured(config: Value, server: &Server, rules: &str) -> Value {
    let project = Project::new();
    project.write("pageglass.json", config.to_string());
    project.audit(&[&server.url("/"), "--width", "375", "--only", rules])
}

fn paths(run: &Value, rule: &str) -> Vec<String> {
    let path = |finding: &Value| url::Url::parse(finding["data"]["request_url"].as_str().unwrap()).unwrap();
    let mut paths: Vec<String> = findings(run, rule)
        .into_iter()
        .map(|one| path(one)[url::Position::BeforePath..].to_owned())
        .collect();
    paths.sort();
    paths
}

fn data(body: &str) -> Response {
    Response::new("application/json", body)
}

#[test]
fn repeated_slow_and_large_calls_name_their_line() {
    let server = Server::with_page(
        r#"<script>
          for (const card of [1, 2, 3]) fetch("/user", { cache: "no-store" });
          for (const card of [1, 2, 3]) fetch("/graph", { method: "POST", body: `card ${card}` });
          for (const path of ["/slow", "/updates?longpoll", "/large", "/photo"]) fetch(path).then((answer) => answer.blob());
        </script>"#,
    );
    let bulk = "1".repeat(600 << 10);
    server
        .route("/user", data("{}"))
        .route("/graph", data("{}"))
        .route("/large", data(&bulk))
        .route("/photo", Response::new("image/png", bulk));
    server.route("/slow", data("{}").after_ms(1100)).route("/updates", data("{}").after_ms(1100));
    let run = audit(&server, "api_duplicate_call,slow_api,large_payload");
    assert_eq!([paths(&run, "api_duplicate_call"), paths(&run, "large_payload")], [["/user"], ["/large"]]);
    // A busy machine may make any call slow.
    let slow = paths(&run, "slow_api");
    assert!(slow.contains(&"/slow".into()) && !slow.iter().any(|path| path.contains("poll")), "{slow:?}");
    let repeated = the_finding(&run, "api_duplicate_call");
    assert_eq!(
        [&repeated["severity"], &repeated["data"]["party"], &repeated["cause"]["line"]],
        [&json!("warning"), &json!("first"), &json!(5)]
    );
}

#[test]
fn a_third_hop_makes_a_chain_and_assets_need_caching_headers() {
    let server = Server::with_page(
        r#"<script src="/a"></script><script src="/b"></script><link rel="stylesheet" href="/kept.css">"#,
    );
    server
        .route("/a", Response::redirect("/b?2"))
        .route("/b", Response::redirect("/c"))
        .route("/c", Response::redirect("/app.js"));
    server
        .route("/app.js", Response::new("text/javascript", ""))
        .route("/kept.css", Response::new("text/css", "").header("Cache-Control", "max-age=60"));
    let run = audit(&server, "redirect_chain,cache_headers_missing");
    assert_eq!([paths(&run, "redirect_chain"), paths(&run, "cache_headers_missing")], [["/a"], ["/app.js"]]);
    assert_eq!(the_finding(&run, "cache_headers_missing")["data"]["count"], 1);
}

#[test]
fn a_blocking_script_delays_every_timing_and_an_async_one_is_silent() {
    let server = Server::start();
    let (tag, lazy) = (server.cross_site_url("/tag.js"), server.cross_site_url("/lazy.js"));
    let head = format!(r#"<script src="{lazy}" async></script><script src="{tag}"></script><style>"#);
    server.route("/", Response::html(page("").replace("<style>", &head)).after_ms(300));
    for script in ["/tag.js", "/lazy.js"] {
        server.route(script, Response::new("text/javascript", "").after_ms(600));
    }
    let limits =
        json!({ "thresholds": { "ttfb_ms": 300, "fcp_ms": 900, "tti_ms": 900, "third_party_ms": 500 } });
    let run = configured(limits, &server, "perf_ttfb,perf_fcp,perf_tti,slow_third_party_blocking");
    assert_eq!(
        ["perf_ttfb", "perf_fcp", "perf_tti"].map(|rule| findings(&run, rule).len()),
        [1; 3],
        "{run:#}"
    );
    assert_eq!(paths(&run, "slow_third_party_blocking"), ["/tag.js"]);
    assert_eq!(the_finding(&run, "slow_third_party_blocking")["data"]["party"], "third");
}

#[test]
fn timings_beside_other_pages_are_marked_and_raise_no_finding() {
    let server = Server::start();
    server.route("/a", Response::page("").after_ms(900)).route("/b", Response::page("").after_ms(900));
    let run = Project::new().audit(&[
        &server.url("/a"),
        &server.url("/b"),
        "--jobs",
        "2",
        "--width",
        "375",
        "--only",
        "perf_ttfb",
    ]);
    let page = &run["pages"][0];
    assert_eq!(
        (&run["findings"], &page["timed_in_parallel"], &page["not_checked"][0]["rule"]),
        (&json!([]), &json!(true), &json!("perf_ttfb"))
    );
}

const BUSY: &str =
    "function crunch() { for (const end = performance.now() + 300; performance.now() < end; ); }";

#[test]
fn a_long_task_names_its_function_and_ours_are_never_counted() {
    let rows = "<p><a href='/a'>A row that takes our probes some time</a></p>".repeat(3000);
    let server = Server::with_page(&format!("{rows}<script src='/app.js'></script>"));
    server.route(
        "/app.js",
        Response::new("text/javascript", format!("// The app.\n{BUSY}\nsetTimeout(crunch, 50);")),
    );
    let limits = json!({ "thresholds": { "long_task_ms": 290 } });
    let task = &the_finding(&configured(limits, &server, "long_task,text_tiny"), "long_task").clone();
    assert_eq!((&task["severity"], &task["cause"]["line"]), (&json!("warning"), &json!(2)), "{task:#}");
    assert!(task["message"].as_str().unwrap().starts_with("crunch in /app.js"));
}

#[test]
fn a_slow_click_is_judged_only_once_there_has_been_one() {
    let server = Server::with_page(&format!(
        "<button id='sort' onclick='crunch(); this.append(1)'>Sort</button><script>{BUSY}</script>"
    ));
    let mut pipe = Pipe::at(&server.url("/"));
    let audit = json!({ "cmd": "audit", "live": true, "only": "perf_inp", "width": 1440 });
    let untouched = pipe.ok(audit.clone());
    assert_eq!([&untouched["findings"], &untouched["pages"][0]["not_checked"]], [&json!([]); 2]);
    pipe.click("#sort");
    assert_eq!(field_of(&pipe.ok(audit), "perf_inp", "selector"), ["#sort"]);
}

#[test]
fn a_slow_font_and_an_uncompressed_one() {
    let server = Server::with_page(
        r#"<style>@font-face { font-family: A; src: url(/slow.woff2), url(/never.eot) format("embedded-opentype") }
          @font-face { font-family: B; src: url(/plain.ttf) }</style><p style="font-family: A">One</p><p style="font-family: B">Two</p>"#,
    );
    server
        .route("/slow.woff2", Response::new("font/woff2", "no font").after_ms(1100))
        .route("/plain.ttf", Response::new("font/ttf", "no font"));
    let run = audit(&server, "font_slow_load,font_suboptimal_format");
    assert!(paths(&run, "font_slow_load").contains(&"/slow.woff2".into()), "{run:#}");
    assert_eq!(paths(&run, "font_suboptimal_format"), ["/plain.ttf"]);
    let patient = configured(json!({ "thresholds": { "font_ms": 100_000 } }), &server, "font_slow_load");
    assert_eq!(patient["findings"], json!([]));
}

#[test]
fn what_the_browser_refuses_is_one_finding_without_echoes() {
    let server = Server::start();
    let (closed, open) = (server.cross_site_url("/closed"), server.cross_site_url("/open"));
    let body = format!(
        r#"<script src="/blocked.js"></script><script nonce="n">
          fetch("{closed}").catch(() => {{}}); fetch("{open}");
          navigator.serviceWorker.register("/gone.js"); navigator.serviceWorker.register("/ok/worker.js");
          navigator.geolocation.getCurrentPosition(() => {{}});
          const request = new XMLHttpRequest(); request.open("GET", "/open", false); request.send();
        </script>"#
    );
    let policies =
        Response::page(&body).header("Content-Security-Policy", "script-src 'nonce-n'; worker-src 'self'");
    server
        .route("/", policies.header("Permissions-Policy", "geolocation=(), camera=()"))
        .route("/closed", data("{}"));
    server
        .route("/open", data("{}").header("Access-Control-Allow-Origin", "*"))
        .route("/ok/worker.js", Response::new("text/javascript", ""));
    let run = audit(&server, "runtime,network");
    let mut rules: Vec<&str> =
        run["findings"].as_array().unwrap().iter().map(|one| one["rule"].as_str().unwrap()).collect();
    rules.sort_unstable();
    rules.retain(|rule| !["cache_headers_missing", "slow_api"].contains(rule));
    assert_eq!(
        rules,
        [
            "cors_violation",
            "csp_violation",
            "permission_policy_violation",
            "sw_registration_error",
            "sync_xhr"
        ],
        "{run:#}"
    );
    assert_eq!(the_finding(&run, "sync_xhr")["cause"]["line"], 8);
}

#[test]
fn a_response_is_held_to_its_schema_and_its_values_are_not_told() {
    let server = Server::with_page(
        r#"<script>for (const id of [1, 2, 3]) fetch(`/api/items/${id}`).then((answer) => answer.text())</script>"#,
    );
    server
        .route("/api/items/1", data(r#"{"unitPrice": 4}"#))
        .route("/api/items/2", data(r#"{"unitPrice": "Zq8x"}"#));
    let schema = json!({ "type": "object", "required": ["unitPrice"], "properties": { "unitPrice": { "type": "number" } }, "additionalProperties": false });
    let run = configured(
        json!({ "contracts": [{ "url": "/api/items/*", "schema": schema }] }),
        &server,
        "api_contract_violation",
    );
    assert_eq!(paths(&run, "api_contract_violation"), ["/api/items/2"]);
    assert!(run.to_string().contains("/unitPrice: ") && !run.to_string().contains("Zq8x"), "{run:#}");

    let project = Project::new();
    project.write(
        "pageglass.json",
        json!({ "contracts": [{ "url": "/a", "schema": "item.json" }] }).to_string(),
    );
    project.write("item.json", r#"{"type": "objekt"}"#);
    assert!(
        project.json(&["validate-config"])["error"]
            .as_str()
            .unwrap()
            .contains("the schema for /a cannot be used")
    );
}

#[test]
fn links_are_followed_once_in_a_run_without_the_cookies_and_never_out() {
    let server = Server::start();
    let links = format!(
        r##"<a href="/gone">A</a> <a href="/help#fees">B</a> <a href="/help#nowhere">C</a> <a href="#missing">D</a> <a id="é" href="#é">E</a>
        <a href="#">F</a> <a href="#/cart">G</a> <a href="/private">H</a> <a href="/logout">I</a> <a href="{}">J</a> <a href="mailto:a@b.test">K</a>"##,
        server.cross_site_url("/foreign")
    );
    for path in ["/", "/second"] {
        server.route(path, Response::page(&links).header("Set-Cookie", "session=Zq8x123456; HttpOnly"));
    }
    server
        .route("/help", Response::page("<h2 id='fees'>Fees</h2>"))
        .route("/private", Response::text("").status(403));
    let run = Project::new().audit(&[
        &server.url("/"),
        &server.url("/second"),
        "--width",
        "375",
        "--only",
        "broken_link",
    ]);
    let mut dead = paths(&run, "broken_link");
    dead.dedup();
    assert_eq!(dead, ["/#missing", "/gone", "/help#nowhere", "/second#missing"]);
    assert_eq!(["/gone", "/help", "/logout", "/foreign"].map(|path| server.hits(path)), [1, 1, 0, 0]);
    assert!(!server.head_of("/help").contains("cookie"));
}

#[test]
fn an_awaited_element_that_never_comes_is_a_load_failure() {
    let project = Project::with_page(
        "<script>setTimeout(() => document.body.append(document.createElement('textarea')), 1500)</script>",
    );
    let routes =
        json!([{ "path": "/", "wait_for": "#orders" }, { "path": "/?late", "wait_for": "textarea" }]);
    project.write("pageglass.json", json!({ "base_url": ".", "routes": routes }).to_string());
    let run = project.audit(&["--width", "375", "--only", "load_failure"]);
    assert_eq!(field_of(&run, "load_failure", "message"), ["#orders never appeared"]);
}
