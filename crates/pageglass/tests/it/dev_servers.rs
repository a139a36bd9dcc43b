//! Stand-ins for dev servers: their tools, their first compile and their faults, and the config outside audits.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server, field_of, page, the_finding};

const CLIENT: &str = r#"<script type="module" src="/@vite/client"></script>"#;
const QUICK: [&str; 2] = ["--width=375", "--cause-time=0"];
const DB: &str = "export function total(order) {\n  return order.items.length;\n}\n";

fn script(code: &str) -> Response {
    Response::new("text/javascript", code)
}

fn vite() -> Server {
    let server = Server::start();
    server.route("/@vite/client", script(""));
    server
}

#[track_caller]
fn assert_says(text: &Value, words: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(words)), "{words:?} in {text}");
}

#[test]
fn tools_and_what_development_causes_are_left_out_and_the_apps_faults_are_not() {
    let app = r#"<img id="own" src="/dot.svg"><script type="module" src="/react-dom.js"></script>"#;
    let tools = r#"<astro-dev-toolbar><template shadowrootmode="open"><img src="/dot.svg"><button>Audit</button><i id="twin"></i><i id="twin"></i></template></astro-dev-toolbar>"#;
    let calls = "for (const path of ['/two', '/two', '/three', '/three', '/three', '/__devtools/gone']) fetch(path).then(it => it.text())";
    let (server, project) = (vite(), Project::new());
    let mut pipe = Pipe::start(&project, &[]);
    server.route("/", Response::page(&format!("{CLIENT}{app}{tools}"))).route("/built", Response::page(app));
    server.route("/dot.svg", Response::new("image/svg+xml", r#"<svg xmlns="http://www.w3.org/2000/svg"/>"#));
    server
        .route("/react-dom.js", script(calls))
        .route("/two", Response::text("2"))
        .route("/three", Response::text("3"));
    let rules = "img_missing_alt,duplicate_id,api_duplicate_call,network,security_no_https";
    let counts = |run: &Value| {
        ["api_duplicate_call", "network", "security_no_https"].map(|rule| field_of(run, rule, "id").len())
    };

    let run = pipe.audit(&server.url("/"), rules);
    assert_eq!(
        (field_of(&run, "img_missing_alt", "selector"), counts(&run)),
        (vec!["#own".to_owned()], [1, 0, 0])
    );
    assert!(field_of(&run, "duplicate_id", "id").is_empty());
    let gaps = run["pages"][0]["not_checked"].as_array().unwrap();
    assert!(gaps.iter().any(|gap| gap["rule"] == "security_no_https" && gap["kind"] == "unsupported"));
    assert_eq!(counts(&pipe.audit(&server.url("/built"), rules)), [2, 1, 1]);
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    assert!(!pipe.tree().contains("Audit"));
}

#[test]
fn the_report_has_one_line_for_the_rules_that_do_not_apply() {
    let (server, project) = (vite(), Project::new());
    server.route("/", Response::page(CLIENT));
    let run =
        Pipe::start(&project, &[]).audit(&server.url("/"), "blank_page,security_no_https,perf_bundle_large");
    let report = std::fs::read_to_string(run["report"].as_str().unwrap()).unwrap();
    let lines = Vec::from_iter(report.lines().filter(|line| line.contains("Not fully checked")));
    assert_eq!(lines.len(), 1, "{lines:?}");
    for words in ["security_no_https", "perf_bundle_large", "not applicable on a dev server"] {
        assert!(lines[0].contains(words), "{words} in {lines:?}");
    }
}

#[test]
fn a_load_that_vite_has_to_bundle_for_is_made_again() {
    let server = vite();
    server.route("/", Response::page(&format!(r#"{CLIENT}<script type="module" src="/dep.js"></script>"#)));
    server.route("/dep.js", script("").status(504));
    let release = std::sync::Arc::default();
    server.route("/@vite/client", script("").held_until(&release));
    let project = Project::new();
    let running =
        project.start(&[&["audit", &server.url("/"), "--only=network", "--json"], &QUICK[..]].concat());
    crate::support::wait_until("the dependency is asked for", || server.hits("/dep.js") > 0);
    server.route("/dep.js", script(""));
    release.set(()).unwrap();
    assert_eq!(running.finish().json()["findings"], json!([]));
    assert_eq!(server.hits("/"), 2);
}

#[test]
fn a_build_error_has_its_line_and_is_no_pass_and_another_routes_is_not_this_ones() {
    let (server, project) = (vite(), Project::new());
    project.write("src/db.js", DB);
    let error = json!({ "message": "Unexpected token", "id": "src/db.js", "loc": { "line": 1 },
        "frame": "1  |  return order.items.length;\n   |  ^" });
    let overlay = r#"<vite-error-overlay><template shadowrootmode="open"><pre class="message">Elsewhere</pre></template></vite-error-overlay>"#;
    server
        .route("/src/db.js", Response::html(format!("<script>const error = {error}\n</script>")).status(500));
    server.route(
        "/",
        Response::page(&format!(r#"{CLIENT}{overlay}<script type="module" src="/src/db.js"></script>"#)),
    );
    server.route("/sound", Response::page(&format!("{CLIENT}{overlay}")));
    let mut pipe = Pipe::start(&project, &[]);

    let run = pipe.audit(&server.url("/"), "blank_page");
    let finding = the_finding(&run, "blank_page");
    assert_says(&finding["message"], "Unexpected token");
    assert_eq!((&finding["cause"]["file"], &finding["cause"]["line"]), (&json!("src/db.js"), &json!(2)));
    let unseen =
        pipe.send(json!({ "cmd": "audit", "targets": [server.url("/")], "only": ["layout_overflow"] }));
    assert_says(&unseen["error"], "src/db.js:2: Unexpected token");
    assert_eq!(pipe.audit(&server.url("/sound"), "blank_page")["findings"], json!([]));
}

#[test]
fn an_exception_that_breaks_the_login_is_told_with_its_line() {
    let (server, project) = (Server::start(), Project::new());
    let file = std::fs::canonicalize(project.write("web/lib/db.js", DB)).unwrap();
    let stack = format!("<pre>TypeError: no items<br> &nbsp; &nbsp;at total ({}:2:16)</pre>", file.display());
    server.route("/login", Response::html(stack).status(500));
    let steps =
        json!([{ "cmd": "goto", "url": "/login" }, { "cmd": "wait", "what": "time", "pattern": "1" }]);
    project.write(
        "pageglass.json",
        json!({ "base_url": server.url("/"), "login": { "steps": steps } }).to_string(),
    );
    let outcome = project.run(&["audit", "--source=web", "--json"]);
    assert_eq!(outcome.code, Some(1));
    assert_says(&outcome.json()["error"], ": lib/db.js:2: TypeError: no items");
}

#[test]
fn goto_and_heap_start_from_the_configs_base_login_and_locale() {
    let (server, project) = (Server::start(), Project::new());
    server.route("/shop/login", Response::page("").header("Set-Cookie", "member=ann; Path=/"));
    server.route("/shop/orders", Response::page("")).route("/shop/cart", Response::page(""));
    let login = json!({ "steps": [{ "cmd": "goto", "url": "/login" }] });
    project.write(
        "pageglass.json",
        json!({ "base_url": server.url("/shop"), "login": login, "locale": "de-DE" }).to_string(),
    );
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": "/orders", "login": false }));
    assert_eq!(server.hits("/shop/login"), 0);
    pipe.ok(json!({ "cmd": "close" }));
    for _ in 0..2 {
        assert_eq!(pipe.ok(json!({ "cmd": "goto", "url": "/orders" }))["url"], server.url("/shop/orders"));
    }
    assert_eq!(
        (pipe.eval("[document.cookie, navigator.language]"), server.hits("/shop/login")),
        (json!(["member=ann", "de-DE"]), 1)
    );
    pipe.ok(json!({ "cmd": "heap", "url": "/cart" }));
    assert!(server.head_of("/shop/cart").contains("member=ann"));
}

#[test]
fn init_lists_routes_and_names_those_that_need_an_example_or_a_login() {
    let project = Project::new();
    project.write("package.json", r#"{"scripts":{"dev":"next dev"},"dependencies":{"next":"1"}}"#);
    for folder in ["(app)/orders/[id]", "(app)/orders", "docs/[[...slug]]", "sign-in", "logout"] {
        project.write(&format!("app/{folder}/page.tsx"), "");
    }
    let reply = project.json(&["init"]);
    assert_eq!(reply["config"]["routes"], json!(["/", "/docs", "/orders", "/sign-in"]));
    assert_eq!(reply["dynamic_routes"], json!(["/orders/[id]"]));
    assert_eq!(reply["suggested_login"]["steps"][0]["url"], "/sign-in");
}

#[test]
fn init_sees_that_the_server_it_is_given_wants_a_login() {
    let server = Server::start();
    server
        .route("/", Response::redirect("/enter"))
        .route("/enter", Response::html(page("<input type=password>")));
    let reply = Project::new().json(&["init", "--base-url", &server.url("/")]);
    assert!(reply["notes"].to_string().contains("/ leads to a sign-in"), "{reply:#}");
    assert_eq!(reply["suggested_login"]["steps"][0]["url"], "/");
}
