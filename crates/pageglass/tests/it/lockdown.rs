//! With --lockdown, a second loopback server stands for everything that must not be reached.

use serde_json::{Value, json};

use crate::support::{OF_DEPLOYMENT, Project, Response, Server, findings, the_finding};

/// The paths at the other server that the page asks for, each in another way.
const WAYS_OUT: [&str; 12] = [
    "/fetch",
    "/img",
    "/style",
    "/redirected",
    "/iframe",
    "/popup",
    "/worker",
    "/shared-worker",
    "/service-worker",
    "/websocket",
    "/beacon",
    "/prefetch",
];

fn leaky_site(other: &Server) -> Server {
    let (origin, socket) = (other.url(""), other.url("/websocket").replace("http", "ws"));
    let site = Server::with_page(&format!(
        r#"<img src="{origin}/img" alt="" width="20" height="20"><link rel="stylesheet" href="{origin}/style">
        <link rel="prefetch" href="{origin}/prefetch"><link rel="preconnect" href="{origin}">
        <form><input name="name"><input name="email" type="email"><input name="password" type="password"></form>
        <iframe title="Other" src="{origin}/iframe"></iframe>
        <script type="speculationrules">{{ "prefetch": [{{ "urls": ["{origin}/speculation"] }}] }}</script>
        <script>
          const ignore = () => {{}};
          const heard = (source, type) => new Promise((resolve) => source.addEventListener(type, resolve));
          const shared = new SharedWorker("/shared.js");
          shared.port.start();
          open("{origin}/popup");
          navigator.sendBeacon("{origin}/beacon");
          // Requests in flight keep the audit waiting until every attempt is over.
          const poll = setInterval(() => fetch("/wait"), 50);
          Promise.allSettled([
            fetch("{origin}/fetch"), fetch("/redirect"), heard(new WebSocket("{socket}"), "close"),
            heard(new Worker("/worker.js"), "message"), heard(shared.port, "message"),
            navigator.serviceWorker.register("/service.js").then(() => navigator.serviceWorker.ready),
          ]).then(() => {{ clearInterval(poll); fetch("/done") }});
        </script>"#
    ));
    let attempt = |path: &str| format!("fetch('{origin}{path}').catch(() => {{}})");
    for (path, script) in [
        ("/worker.js", format!("{}.then(() => postMessage(1))", attempt("/worker"))),
        (
            "/shared.js",
            format!("onconnect = (e) => {}.then(() => e.ports[0].postMessage(1))", attempt("/shared-worker")),
        ),
        ("/service.js", format!("oninstall = (event) => event.waitUntil({})", attempt("/service-worker"))),
    ] {
        site.route(path, Response::new("text/javascript", script));
    }
    site.route("/redirect", Response::redirect(&other.url("/redirected")));
    site.route("/wait", Response::text("").after_ms(300)).route("/done", Response::text("").after_ms(300));
    site
}

fn audit(site: &Server, flags: &[&str]) -> Value {
    let run = Project::new().audit(
        &[
            &[
                &site.url("/"),
                "--quick",
                "--lockdown",
                "--only",
                "runtime,network,content",
                "--skip",
                "api_duplicate_call,unclassified_devtools_issue",
                OF_DEPLOYMENT,
            ],
            flags,
        ]
        .concat(),
    );
    assert_eq!(site.hits("/done"), 1, "{run:#}");
    run
}

pub fn assert_nothing_gets_out(flags: &[&str]) {
    let other = Server::start();
    let run = audit(&leaky_site(&other), flags);
    assert_eq!(other.connections(), 0);
    assert_eq!(run["summary"], json!({ "critical": 0, "warning": 0, "info": 1 }), "{run:#}");
    let blocked = &the_finding(&run, "origin_blocked")["data"]["origins"];
    assert_eq!(*blocked, json!([format!("127.0.0.1:{}", other.port())]));
}

#[test]
fn nothing_gets_out_of_the_headless_shell() {
    assert_nothing_gets_out(&["--chromium", "chromium-headless-shell"]);
}

#[test]
fn nothing_gets_out_of_the_full_browser() {
    assert_nothing_gets_out(&["--chromium", "chromium"]);
}

/// Also proves that the page above really tries each way.
#[test]
fn an_allowed_origin_is_reached_in_every_way() {
    let other = Server::start();
    let run = audit(&leaky_site(&other), &["--allow-origin", &other.url("")]);
    assert_eq!(WAYS_OUT.into_iter().filter(|path| other.hits(path) == 0).collect::<Vec<_>>(), [""; 0]);
    assert!(findings(&run, "origin_blocked").is_empty());
}

#[test]
fn origins_from_both_sides_of_the_verb_add_up() {
    let others = [(); 3].map(|()| Server::start());
    let [first, second, third] = others.each_ref().map(|other| other.url(""));
    let scripts = [&first, &second, &third].map(|origin| format!(r#"<script src="{origin}/a.js"></script>"#));
    let project = Project::with_page(&scripts.concat());
    project.run(&[
        "--lockdown",
        "--allow-origin",
        &first,
        "audit",
        ".",
        "--quick",
        "--allow-origin",
        &second,
    ]);
    assert_eq!(others.map(|other| other.hits("/a.js")), [1, 1, 0]);
}

#[test]
fn a_page_that_redirects_out_fails_and_names_the_flag() {
    let other = Server::with_page("");
    let site = Server::with_page(&format!("<script>location = '{}'</script>", other.url("/")));
    site.route("/moved", Response::redirect(&other.url("/")));
    for path in ["/", "/moved"] {
        let outcome = Project::new().run(&["audit", &site.url(path), "--lockdown"]);
        assert_eq!(outcome.code, Some(1));
        assert!(
            outcome.stderr.contains(&format!("--allow-origin 127.0.0.1:{}", other.port())),
            "{outcome:#?}"
        );
    }
    assert_eq!(other.connections(), 0);
}

#[test]
fn an_error_that_only_the_lockdown_causes_is_not_the_pages() {
    let other = Server::start();
    let origin = other.url("");
    let project = Project::with_page(&format!(
        r#"<script src="{origin}/jquery.min.js"></script><script>$("p").hide()</script>
        <script>fetch("{origin}/crates"); fetch("{origin}/news").catch((error) => console.error("No news", error))</script>
        <script>Widgets.start()</script><script>initCarosel()</script><script>Promise.reject(new Error("no cart"))</script>"#
    ));
    let run = project.audit(&[".", "--lockdown", "--only", "uncaught_exception,unhandled_rejection,console"]);
    let tell =
        |one: &Value| format!("{} {}", one["severity"].as_str().unwrap(), one["message"].as_str().unwrap());
    let mut told: Vec<String> = run["findings"].as_array().unwrap().iter().map(tell).collect();
    told.sort();
    assert_eq!(
        told,
        [
            "critical Error: no cart",
            "critical ReferenceError: initCarosel is not defined",
            "info ReferenceError: Widgets is not defined (perhaps only since a script of 127.0.0.1 was blocked)"
        ]
    );
}
