//! Content that comes long after the load, or never.

use serde_json::json;

use super::{RULES_OF_LOOKS, WIDE, audit, document, found};
use crate::support::{Pipe, Project, Response, Server, side_by_side};

fn with_script(script: &str) -> String {
    format!(
        "<script>const show = () => document.querySelector('main').insertAdjacentHTML('beforeend', `{WIDE}`); {script}</script>"
    )
}

#[test]
fn content_that_a_timer_brings_within_ten_seconds_is_audited() {
    let (server, mut pipe) = (Server::start(), Pipe::in_project(Project::new(), &[]));
    server.route("/rows", Response::text("rows").after_ms(200));
    for script in [
        "setTimeout(show, 1100)",
        "onload = () => setTimeout(show, 10000)",
        "let left = 6; const tick = setInterval(() => --left || (clearInterval(tick), show()), 1000)",
        "const nap = () => new Promise((wake) => setTimeout(wake, 900)); nap().then(nap).then(nap).then(show)",
        // The answer comes before the time-out that was armed for it.
        "setTimeout(() => { const stop = new AbortController(); setTimeout(() => stop.abort(), 3000);
           fetch('/rows', stop).then(show) }, 4000)",
    ] {
        server.route("/", Response::page(&with_script(script)));
        assert_eq!(
            found(&pipe.audit(&server.url("/"), RULES_OF_LOOKS)),
            ["layout_overflow #wide"],
            "{script}"
        );
    }
}

#[test]
fn content_that_a_slow_request_brings_is_audited() {
    let server = Server::with_page(&with_script("fetch('/rows').then(show)"));
    server.route("/rows", Response::text("rows").after_ms(9000));
    assert_eq!(found(&audit(&Project::new(), &server.url("/"), &[]).json()), ["layout_overflow #wide"]);
}

#[test]
fn a_schedule_is_left_alone_and_a_poll_is_no_repeated_call() {
    let script = "setTimeout(show, 60000); fetch('/news'); setInterval(() => fetch('/news'), 9000);
        setInterval(() => fetch('/ping'), 60000)";
    let server = Server::with_page(&with_script(script));
    server.route("/news", Response::text("none"));
    let run = audit(&Project::new(), &server.url("/"), &["--only", "layout,api_duplicate_call"]).json();
    assert_eq!((found(&run), server.hits("/ping")), (vec![], 0));
}

#[test]
fn a_skeleton_is_waited_for_in_real_time() {
    let script = "const start = Date.now(); (function check() {
        if (Date.now() - start < 2000) return requestAnimationFrame(check);
        document.querySelector('[aria-busy]').remove(); show() })()";
    let server = Server::with_page(&format!(
        "<div aria-busy=true style='height: 200px'></div>{}",
        with_script(script)
    ));
    assert_eq!(found(&audit(&Project::new(), &server.url("/"), &[]).json()), ["layout_overflow #wide"]);
}

/// A page that has nothing but its frame and `body`.
fn framed(body: &str) -> Project {
    let style = "@keyframes turn { to { rotate: 1turn } } @keyframes fade { to { opacity: .4 } }
        .ring { width: 40px; height: 40px; border: 4px solid; animation: turn 1s infinite }
        .wait::after { content: ''; display: block; width: 40px; height: 40px; border: 4px solid; animation: turn 1s infinite }
        .bar { height: 40px; margin: 8px; background: #ddd; animation: fade 1s infinite }";
    let frame = "<header>The shop of lamps and of many other things</header><h1>Orders</h1>";
    let project = Project::new();
    project.write("index.html", document(style, &format!("{frame}{body}")));
    project
}

#[test]
fn a_page_that_stays_a_placeholder_is_not_checked_and_becomes_no_baseline() {
    let placeholders = [
        ("<div class=ring></div><script>render()</script>", "a spinner"),
        (
            "<p>Here are the orders that you have placed.</p><div class=bar></div><div class=bar></div>",
            "a skeleton",
        ),
        ("<p>Wird geladen …</p>", "Wird geladen"),
        ("<div class=wait></div><script></script>", "a spinner"),
    ];
    // One with a script is waited for until the deadline.
    side_by_side(placeholders, |(body, words)| {
        let project = framed(body);
        let outcome = audit(&project, "index.html", &["--only", "layout_overflow,uncaught_exception"]);
        let run = outcome.json();
        let gap = &run["pages"][0]["not_checked"][0];
        assert!(outcome.code == Some(1) && gap["reason"].as_str().unwrap().contains(words), "{run:#}");
        assert_eq!(found(&run).len(), usize::from(body.contains("render")), "what stopped it is still told");
        project.run(&["approve"]);
        assert!(!project.path().join(".pageglass/baselines").exists());
    });
}

#[test]
fn a_placeholder_is_audited_as_it_is_when_asked_and_among_content() {
    let spinner = framed("<div class=wait></div><script></script>");
    assert_eq!(audit(&spinner, "index.html", &["--as-is"]).code, Some(0));
    let among_content =
        framed("<p>We ship in a week, and take any lamp back for a year.</p><div class=ring></div>");
    assert_eq!(audit(&among_content, "index.html", &[]).code, Some(0));
}

#[test]
fn a_blank_page_passes_no_rule() {
    let project = Project::new();
    project.write("index.html", document("", "<div id=root></div><script></script>"));
    let outcome = audit(&project, "index.html", &["--only", "layout_overflow"]);
    assert_eq!(
        (outcome.code, &outcome.json()["pages"][0]["not_checked"][0]["rule"]),
        (Some(1), &json!("layout_overflow"))
    );
}

#[test]
fn a_range_that_only_a_scripts_media_query_knows_is_swept() {
    let script = "const odd = matchMedia('(1101px <= width <= 1104px)');
        odd.onchange = () => plans.style.minWidth = odd.matches ? '1500px' : ''";
    let project = Project::with_page(&format!("<p id=plans>Plans</p><script>{script}</script>"));
    let run = project.audit(&["index.html", "--only", "layout_overflow", "--cause-time", "0"]);
    assert_eq!(run["findings"][0]["widths"], json!([[1101, 1104]]), "{run:#}");
}

#[test]
fn a_timer_that_asks_the_date_or_polls_gets_to_its_content() {
    let (server, mut pipe) = (Server::start(), Pipe::in_project(Project::new(), &[]));
    server.route("/job", Response::text("busy"));
    for script in [
        "const start = Date.now(); const tick = setInterval(() => Date.now() - start > 3500 && (clearInterval(tick), show()), 1000)",
        "let left = 3; const ask = () => fetch('/job').then(() => --left ? setTimeout(ask, 2000) : show()); ask()",
    ] {
        server.route("/", Response::page(&with_script(script)));
        let run = pipe.audit(&server.url("/"), RULES_OF_LOOKS);
        assert_eq!(found(&run), ["layout_overflow #wide"], "{script}");
    }
}

#[test]
fn a_timer_that_is_run_early_neither_writes_nor_takes_the_page_away() {
    let script = "show(); setTimeout(() => fetch('/seen', { method: 'POST' }), 6000);
        setTimeout(() => (location.href = '/home'), 8000)";
    let words = "<p>Thank you for your order. We ship in a week, and take any lamp back for a year.</p>";
    let server = Server::with_page(&format!("{words}{}", with_script(script)));
    server.route("/home", Response::page("<p>Lamps</p>"));
    let run = audit(&Project::new(), &server.url("/"), &[]).json();
    assert_eq!((found(&run), server.hits("/seen")), (vec!["layout_overflow #wide".to_owned()], 0));
}
