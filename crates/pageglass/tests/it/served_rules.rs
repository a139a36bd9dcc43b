//! Rules whose pages need a server that fails or is slow.

use serde_json::{Value, json};

use crate::support::{Project, Response, Server, field_of, findings, the_finding};

const PICTURE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="340" height="400"><circle cx="170" cy="200" r="150"/></svg>"#;

fn audit(server: &Server, rules: &str) -> Value {
    Project::new().audit(&[&server.url("/"), "--width", "375", "--only", rules])
}

fn severities_and_messages(run: &Value) -> Vec<String> {
    let line = |finding: &Value| format!("{} {}", finding["severity"], finding["message"]).replace('"', "");
    let mut lines: Vec<String> = run["findings"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn each_failed_request_is_one_finding_with_no_echo_from_the_console() {
    let server = Server::start();
    let foreign = server.cross_site_url("/private");
    let body = format!(
        r#"<script src="/gone.js"></script>
        <script>fetch("/cart", {{ method: "POST" }}); fetch("{foreign}").catch(() => {{}})</script>"#
    );
    server.route("/", Response::page(&body)).route("/private", Response::text("no CORS header"));
    server.route("/cart", Response::text("").status(500));
    let lines = severities_and_messages(&audit(&server, "network,runtime"));
    assert_eq!(lines.len(), 3, "{lines:#?}");
    assert_eq!(
        lines[1..],
        ["critical POST /cart answered HTTP 500", "warning GET /gone.js answered HTTP 404"]
    );
    assert!(lines[0].contains("/private was blocked by CORS") && lines[0].ends_with("(third party)"));
}

#[test]
fn requests_that_did_no_harm_are_silent() {
    let server = Server::with_page(
        r#"<script>
          fetch("/moved"); fetch("/empty"); navigator.sendBeacon("/empty"); fetch("data:,x");
          fetch("/poll", { signal: AbortSignal.timeout(100) }).catch(() => {});
        </script>"#,
    );
    server
        .route("/moved", Response::redirect("/empty?moved"))
        .route("/empty", Response::text("").status(204));
    server.route("/poll", Response::never());
    assert_eq!(audit(&server, "network,runtime")["findings"], json!([]));
    assert_eq!(server.hits("/empty"), 3);
}

#[test]
fn console_errors_and_warnings_are_reported_once_and_other_levels_never() {
    let server = Server::with_page(
        r#"<script>
          for (const row of [1, 2, 3]) console.error("row %d has no key", row);
          console.warn("an old API"); console.log("ready"); console.info("ready"); console.debug("ready");
        </script>"#,
    );
    let expected = ["info console warning: an old API", "warning console error: row 1 has no key"];
    assert_eq!(severities_and_messages(&audit(&server, "runtime")), expected);
}

#[test]
fn only_exceptions_and_rejections_that_escape_are_reported() {
    let server = Server::with_page(
        r#"<script>
          try { throw new Error("caught") } catch {}
          const late = Promise.reject(new Error("handled later"));
          setTimeout(() => late.catch(() => {}), 100);
          Promise.reject(new Error("never handled"));
          setTimeout(() => { throw new Error("from a timer") }, 300);
          new Worker("/worker.js").onerror = () => fetch("/seen");
        </script>"#,
    );
    server.route("/worker.js", Response::new("text/javascript", "throw new Error('from a worker')"));
    let run = audit(&server, "runtime");
    assert_eq!(
        field_of(&run, "uncaught_exception", "message"),
        ["Error: from a timer", "Error: from a worker"]
    );
    assert_eq!(field_of(&run, "unhandled_rejection", "message"), ["Error: never handled"]);
}

#[test]
fn a_flood_of_messages_is_cut_and_says_so() {
    let server = Server::with_page("<script>for (let n = 0; n < 3000; n++) console.error('row', n)</script>");
    let run = audit(&server, "console");
    assert_eq!(findings(&run, "console").len(), 1);
    assert_eq!(run["pages"][0]["not_checked"][0]["kind"], "truncated");
}

#[test]
fn a_slow_hero_is_the_largest_paint() {
    let server = Server::with_page(
        r#"<h2 id="hero" style="font-size: 60px"></h2>
        <script>fetch("/hero").then(() => hero.textContent = "Autumn sale starts today")</script>"#,
    );
    server.route("/hero", Response::text("ready").after_ms(2600));
    let run = audit(&server, "perf_lcp");
    let finding = the_finding(&run, "perf_lcp");
    assert_eq!(finding["selector"], "#hero");
    assert!(finding["metric"]["value"].as_f64().unwrap() >= 2600.0);
}

#[test]
fn slow_content_below_the_first_screen_is_not_the_largest_paint() {
    let server = Server::with_page(
        r#"<h2 id="below" style="font-size: 60px; margin-top: 2000px"></h2>
        <script>fetch("/below").then(() => below.textContent = "Autumn sale starts today")</script>"#,
    );
    server.route("/below", Response::text("ready").after_ms(2600));
    let run = audit(&server, "perf_lcp");
    // A busy machine may paint the heading late, so only the element is certain.
    assert!(!field_of(&run, "perf_lcp", "selector").contains(&"#below".to_owned()));
    assert!(run["pages"][0]["metrics"]["lcp_ms"].is_number());
}

/// The image is asked for after the first paint, however long that takes.
fn page_with_late_image(attributes: &str) -> Server {
    let server = Server::with_page(&format!(
        r#"<img id="banner" alt="" style="display: block" {attributes}>
        <p id="text" style="height: 500px; background: #eee">The article</p>
        <script>
          const poll = setInterval(() => fetch("/wait"), 50);
          new PerformanceObserver(() => {{ banner.src = "/banner.svg"; clearInterval(poll) }})
            .observe({{ type: "paint", buffered: true }});
        </script>"#
    ));
    server.route("/banner.svg", Response::new("image/svg+xml", PICTURE).after_ms(300));
    server.route("/wait", Response::text("").after_ms(300));
    server
}

#[test]
fn a_layout_shift_names_what_pushed_and_what_moved() {
    let run = audit(&page_with_late_image(""), "perf_cls");
    let finding = the_finding(&run, "perf_cls");
    assert_eq!((&finding["selector"], &finding["related"]), (&json!("#banner"), &json!(["#text"])));
}

#[test]
fn a_late_image_with_its_room_reserved_shifts_nothing() {
    let server = page_with_late_image(r#"width="340" height="400""#);
    let run = audit(&server, "perf_cls");
    assert_eq!((&run["findings"], &run["pages"][0]["metrics"]["cls"]), (&json!([]), &json!(0.0)));
    assert_eq!(server.hits("/banner.svg"), 1);
}

#[test]
fn a_page_is_blank_only_if_its_app_never_starts() {
    let server = Server::start();
    server.route(
        "/",
        Response::html(r#"<!doctype html><div id="root"></div><script async src="/app.js"></script>"#),
    );
    assert_eq!(the_finding(&audit(&server, "blank_page"), "blank_page")["severity"], "critical");
    server.route("/app.js", Response::new("text/javascript", "root.textContent = 'Hi'").after_ms(700));
    assert_eq!(audit(&server, "blank_page")["findings"], json!([]));
}
