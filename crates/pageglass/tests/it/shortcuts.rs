//! An audit skips frames, and shares a large page among loads. Each shortcut gives way where a page could tell.

use serde_json::{Value, json};

use crate::support::{OF_DEPLOYMENT, Project, Response, Server, field_of, findings, the_finding, wait_until};

const FAULTS: &str = r#"<style>
@media (min-width: 700px) { #plans { min-width: 804px } }
@media (min-width: 1100px) and (max-width: 1150px) { #late { width: 1300px } }
.faint { color: #aaa; background: #fff }
</style><p id="plans">Plans</p><p id="late">Late</p><p class="faint">Terms</p><ul id="list"><p>Not an item</p></ul>"#;

/// Large enough for a second load.
fn large(body: &str) -> Server {
    Server::with_page(&format!("{body}{}", "<p><b>Row</b> <i>of</i> <u>the</u> <s>list</s></p>".repeat(220)))
}

fn audit(server: &Server, flags: &[&str]) -> Value {
    Project::new().audit(&[&[&server.url("/"), OF_DEPLOYMENT, "--skip=performance"], flags].concat())
}

fn verdicts(run: &Value) -> Vec<Value> {
    let fields = ["id", "severity", "message", "widths", "cause", "no_fix"];
    let all = run["findings"].as_array().unwrap().iter();
    all.map(|one| json!([fields.map(|name| &one[name]), one["fix"]["css"], one["fix"]["verified"]])).collect()
}

fn overflows(body: &str) -> Value {
    let run = Project::with_page(body).audit(&["index.html", "--only=layout_overflow", "--cause-time=0"]);
    findings(&run, "layout_overflow").into_iter().map(|one| one["widths"].clone()).collect()
}

#[test]
fn a_large_page_gives_the_same_findings_and_fixes_from_two_loads_as_from_one() {
    let server = large(FAULTS);
    let alone = audit(&server, &["--jobs=1"]);
    assert_eq!(server.hits("/"), 1);
    let shared = audit(&server, &["--jobs=2"]);
    assert_eq!(server.hits("/") - 1, std::thread::available_parallelism().unwrap().get().min(2));
    assert_eq!(verdicts(&shared), verdicts(&alone));
    assert_eq!(field_of(&shared, "layout_overflow", "selector"), ["#late", "#plans"]);
    assert_eq!(the_finding(&shared, "contrast_low")["fix"]["verified"], true);
    assert_eq!(findings(&shared, "a11y_axe_violation").len(), 1);
}

#[test]
fn a_page_that_writes_as_it_loads_is_loaded_once() {
    let server = large(r#"<script>fetch("/visits", { method: "POST" })</script>"#);
    server.route("/visits", Response::text("counted"));
    audit(&server, &["--jobs=2"]);
    assert_eq!((server.hits("/"), server.hits("/visits")), (1, 1));
}

#[test]
fn a_second_load_that_differs_is_not_believed_even_if_no_viewport_shows_it() {
    let between = "@media (1000px < width < 1200px) { .aside { display: block } }";
    let css = |width: &str| format!("@media (1000px < width < 1200px) {{ #late {{ min-width: {width} }} }}");
    let sheet = |width| {
        format!("document.head.appendChild(document.createElement('style')).append('{}')", css(width))
    };
    let aside = |width: &str| format!("aside.style.width = '{width}'");
    let cases = [
        ("/offer.js", "text/javascript", String::new(), "late.remove(); list.remove()".into()),
        ("/offer.js", "text/javascript", sheet("10rem"), sheet("90rem")),
        ("/offer.js", "text/javascript", aside("100px"), aside("100em")),
        ("/offer.css", "text/css", css("10rem"), css("90rem")),
    ];
    for (path, mime, first, later) in cases {
        let server = large(&format!(
            r#"{FAULTS}<style>.aside {{ display: none }} {between}</style><p id="aside" class="aside">Aside</p>
            <link rel="stylesheet" href="/offer.css"><script src="/offer.js"></script>"#
        ));
        let release = Default::default();
        server.route(path, Response::new(mime, first).held_until(&release));
        let project = Project::new();
        let running = project.start(&[
            "audit",
            &server.url("/"),
            "--only=layout_overflow,a11y_axe_violation",
            "--jobs=2",
            "--cause-time=0",
            "--json",
        ]);
        wait_until("the first load has asked", || server.hits(path) == 1);
        server.route(path, Response::new(mime, later.clone()));
        release.set(()).unwrap();
        let run = running.finish().json();
        let mut widths: Vec<_> =
            findings(&run, "layout_overflow").iter().map(|one| one["widths"].to_string()).collect();
        widths.sort();
        assert_eq!(widths, ["[[1100,1150]]", "[[700,819]]"], "{later}");
        assert_eq!(findings(&run, "a11y_axe_violation").len(), 1, "{later}");
    }
}

#[test]
fn an_error_at_a_width_that_another_load_could_have_swept_is_reported() {
    let script = "<script>onresize = () => { if (innerWidth < 350) throw new Error('too narrow') }</script>";
    let run = audit(&large(script), &["--jobs=2"]);
    assert!(the_finding(&run, "uncaught_exception")["message"].as_str().unwrap().contains("too narrow"));
}

#[test]
fn what_a_script_does_in_a_frame_is_seen_at_every_width() {
    let fit =
        "const fit = () => { bar.style.width = innerWidth >= 900 && innerWidth <= 1000 ? '1200px' : '' };";
    for start in [
        "onresize = fit",
        "onresize = () => requestAnimationFrame(() => requestAnimationFrame(fit))",
        "onresize = () => requestIdleCallback(fit)",
        "onresize = () => scheduler.postTask(fit, { priority: 'background' })",
        "onresize = () => fetch('index.html').then((reply) => reply.text()).then(fit)",
        "visualViewport.onresize = fit",
        "new ResizeObserver(fit).observe(document.body)",
        "matchMedia('(900px <= width <= 1000px)').onchange = fit",
        "(function loop() { fit(); requestAnimationFrame(loop) })()",
    ] {
        let body = format!(r#"<p id="bar">Bar</p><script>{fit} fit(); {start}</script>"#);
        assert_eq!(overflows(&body), json!([[[900, 1000]]]), "{start}");
    }
}

#[test]
fn a_container_query_changes_what_is_measured_between_two_viewports() {
    let body = r#"<style>main { container-type: inline-size } #note { display: none }
        @container (868px <= width <= 968px) { #note { display: block; width: 1200px } }</style><p id="note">Note</p>"#;
    assert_eq!(overflows(body), json!([[[900, 1000]]]));
}

#[test]
fn an_animation_that_goes_by_the_date_is_measured_at_its_end() {
    let body = r#"<p id="bar" style="width: 3000px">Bar</p><script>const start = Date.now();
        const timer = setInterval(() => {
          const left = Math.max(0, 1 - (Date.now() - start) / 900);
          bar.style.width = `${200 + 2800 * left}px`;
          if (!left) clearInterval(timer);
        }, 13)</script>"#;
    assert_eq!(overflows(body), json!([]));
}

#[test]
fn a_box_that_was_beside_a_link_at_one_width_may_cover_it_at_another() {
    let covered = |style: &str| {
        // The link's left end sticks out from under the box, down to 630 px.
        let body = format!(
            r#"<style>#home {{ position: relative; display: block; width: 200px; height: 40px; margin-left: 300px }}
            #sheet {{ margin: -40px 0 0 min(50vw - 21px, 350px); width: 220px; height: 40px; background: #eee; {style} }}
            </style><a id="home" href="/">Home</a><div id="sheet"></div>"#
        );
        let run =
            Project::with_page(&body).audit(&["index.html", "--only=layout_obscured", "--cause-time=0"]);
        findings(&run, "layout_obscured").len()
    };
    let styles = ["", "position: relative", "isolation: isolate", "will-change: opacity"];
    assert_eq!(styles.map(covered), [0, 1, 1, 1]);
}

#[test]
fn what_is_in_the_lines_of_a_box_behind_a_link_may_cover_it_at_another_width() {
    let covered = |part: &str, style: &str| {
        let body = format!(
            r#"<style>#home {{ position: relative; display: block; width: 60px; height: 20px; margin-left: 200px }}
            #sheet {{ margin-top: -20px; height: 40px; text-align: right }}
            #sheet::after {{ content: ""; display: inline-block; vertical-align: top }}
            {part} {{ padding: 20px 120px; {style} }}
            </style><a id="home" href="/">Home</a><div id="sheet"><span></span></div>"#
        );
        let run =
            Project::with_page(&body).audit(&["index.html", "--only=layout_obscured", "--cause-time=0"]);
        findings(&run, "layout_obscured").len()
    };
    let cases = [("span", ""), ("span", "position: relative"), ("#sheet::after", "transform: scale(1)")];
    assert_eq!(cases.map(|(part, style)| covered(part, style)), [0, 1, 1]);
}

#[test]
fn a_box_needs_the_keyboard_only_at_the_viewports_where_it_scrolls() {
    let body = r#"<style>div { overflow-x: auto } p { text-align: right } #code p { width: 500px } #table p { width: 100px }
        @media (min-width: 700px) { #table p { width: 1000px } }</style>
        <div id="code"><p>Code</p></div><div id="table"><p>Table</p></div>"#;
    let run = Project::with_page(body).audit(&["index.html", "--only=a11y_axe_violation"]);
    let found = findings(&run, "a11y_axe_violation").into_iter();
    let found: Vec<_> = found.map(|one| json!([one["selector"], one["widths"]])).collect();
    assert_eq!(found, [json!(["#code", [[375, 375]]]), json!(["#table", [[768, 768]]])]);
}

#[test]
fn a_panel_that_opens_soon_after_the_focus_enters_is_waited_for_at_every_stop() {
    let lost = |delay: u32| {
        let links = r#"<a href="/">Link</a> "#.repeat(5);
        let body = format!(
            r#"<nav id="panel" style="height: 0; overflow: hidden">{links}</nav><script>let timer;
            panel.addEventListener("focusin", () => timer = setTimeout(() => panel.style.height = "40px", {delay}));
            panel.addEventListener("focusout", () => {{ clearTimeout(timer); panel.style.height = 0 }})</script>"#
        );
        let flags = ["index.html", "--only=focus_lost", "--width=375", "--cause-time=0"];
        findings(&Project::with_page(&body).audit(&flags), "focus_lost").len()
    };
    assert_eq!([110, 60_000].map(lost), [0, 1]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_shows_a_finding_while_another_page_is_still_checked() {
    let (server, release) = (Server::with_page(FAULTS), Default::default());
    server.route("/slow", Response::page("").held_until(&release));
    let project = Project::new().with_env("TERM", "xterm");
    let (binary, first, slow) = (env!("CARGO_BIN_EXE_pageglass"), server.url("/"), server.url("/slow"));
    let line = format!("'{binary}' audit {first} {slow} --jobs=1 --only=layout_overflow --json >run.json");
    let running = project.spawn("script", &["--flush", "--return", "--command", &line, "screen"]);
    let read = |file: &str| std::fs::read_to_string(project.path().join(file)).unwrap_or_default();
    wait_until("the finding shows", || read("screen").contains("layout_overflow / paragraph"));
    release.set(()).unwrap();
    running.finish();
    let run: Value = serde_json::from_str(&read("run.json")).unwrap();
    assert_eq!(findings(&run, "layout_overflow").len(), 2);
}
