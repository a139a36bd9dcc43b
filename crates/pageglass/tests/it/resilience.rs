//! Pages and faults that must cost no more than their own result: the others stay, and nothing is left behind.

use std::fs;
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::Value;

use crate::lifetime::{browser_processes, profiles, signal};
use crate::support::{Project, Response, Server, findings, page, the_finding, wait_until};

const SOUND: &str = r#"<div id="wide" style="width: 900px">Plans</div>"#;

fn site_with(hard: Response) -> Server {
    let server = Server::start();
    server.route("/hard", hard).route("/sound", Response::page(SOUND));
    server
}

/// Returns the hard page's result.
#[track_caller]
fn assert_whole(project: &Project, run: &Value) -> Value {
    assert_eq!(run["pages"][1]["status"], "checked", "{run:#}");
    assert!(findings(run, "layout_overflow").iter().any(|finding| finding["selector"] == "#wide"), "{run:#}");
    assert_eq!(project.stored_runs(), [run["run"].as_str().unwrap()]);
    assert_eq!(project.json(&["report"])["findings"], run["findings"]);
    wait_until("the browser is gone", || browser_processes(project).is_empty());
    assert!(profiles(project).is_empty());
    run["pages"][0].clone()
}

#[track_caller]
fn audit_of(hard: Response, flags: &[&str]) -> Value {
    let (project, server) = (Project::new(), site_with(hard));
    let (hard, sound) = (server.url("/hard"), server.url("/sound"));
    let run =
        project.json(&[&["audit", &hard, &sound, "--width=375", "--jobs=1", "--lockdown"], flags].concat());
    assert_whole(&project, &run);
    run
}

#[track_caller]
fn assert_fails(hard: Response, flags: &[&str], cause: &str) {
    let result = &audit_of(hard, flags)["pages"][0];
    assert!(result["error"].as_str().is_some_and(|error| error.contains(cause)), "{result:#}");
    assert!(result["hint"].is_string());
}

/// It was checked, and its notes or its list of what was not checked say this.
#[track_caller]
fn assert_says(run: &Value, words: &str) {
    let result = &run["pages"][0];
    assert_eq!(result["status"], "checked", "{result:#}");
    assert!(format!("{} {}", result["notes"], result["not_checked"]).contains(words), "{result:#}");
}

fn script(code: &str) -> Response {
    Response::page(&format!("<script>{code}</script>"))
}

const SOON: [&str; 2] = ["--timeout=5", "--only=layout_overflow"];

#[test]
fn an_endless_loop() {
    assert_fails(script("setInterval(() => { for (;;); })"), &SOON, "took over 5 s");
}

#[test]
fn endless_dialogs() {
    assert_fails(script("for (;;) alert('Again')"), &[], "over 100 dialogs");
}

#[test]
fn a_console_flood() {
    let run =
        audit_of(script("for (let line = 0; line < 20000; line++) console.error('Trouble', line)"), &[]);
    assert_says(&run, "1000");
    assert_eq!(the_finding(&run, "console")["severity"], "warning");
}

#[test]
fn a_reload_loop() {
    assert_fails(script("location.reload()"), &[], "keeps reloading");
}

#[test]
fn a_redirect_loop() {
    assert_fails(Response::redirect("/hard"), &[], "REDIRECTS");
}

#[test]
fn a_document_that_never_ends() {
    assert_fails(Response::page("").endless(), &SOON, "took over 5 s");
}

#[test]
fn a_download_or_a_pdf() {
    let attachment =
        Response::text("Prices").header("Content-Disposition", "attachment; filename=prices.txt");
    assert_fails(attachment, &[], "a download, not a web page");
    assert_fails(Response::new("application/pdf", "%PDF-1.4\n%%EOF"), &[], "not a web page");
}

#[test]
fn a_renderer_that_dies() {
    let (project, server) = (Project::new(), site_with(script("fetch('/stay')")));
    server.route("/stay", Response::never());
    let running = project.start(&[
        "audit",
        &server.url("/hard"),
        &server.url("/sound"),
        "--width=375",
        "--jobs=1",
        "--json",
    ]);
    wait_until("the page runs", || server.hits("/stay") > 0);
    let is_renderer = |id: &u32| {
        fs::read_to_string(format!("/proc/{id}/cmdline")).is_ok_and(|line| line.contains("--type=renderer"))
    };
    let family = |root: u32| {
        std::iter::successors(Some(vec![root]), |ids| Some(children_of(ids)).filter(|all| !all.is_empty()))
    };
    for id in family(running.id()).flatten().filter(is_renderer).collect::<Vec<_>>() {
        let _ = signal(id, Signal::KILL);
    }
    let result = assert_whole(&project, &running.finish().json());
    assert!(result["error"].as_str().unwrap().contains("crashed"), "{result:#}");
}

fn children_of(parents: &[u32]) -> Vec<u32> {
    let child = |entry: fs::DirEntry| {
        let status = fs::read_to_string(entry.path().join("stat")).ok()?;
        let parent = status.rsplit(')').next()?.split_whitespace().nth(1)?.parse().ok()?;
        entry.file_name().to_str()?.parse().ok().filter(|_| parents.contains(&parent))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(child).collect()
}

fn assert_a_huge_page_is_read_in_part(elements: usize, flags: &[&str]) {
    let rows = format!("<div>{}</div>", "<i></i>".repeat(99)).repeat(elements / 100);
    assert_says(&audit_of(Response::page(&rows), flags), "60,000");
}

#[test]
fn more_elements_than_are_read() {
    assert_a_huge_page_is_read_in_part(61_000, &["--only=layout_overflow"]);
}

#[test]
fn a_million_pixels_of_height() {
    let tall = r#"<div style="height: 1000000px"></div><p id="last" style="color: #ccc">The end</p>"#;
    let run = audit_of(Response::page(tall), &[]);
    assert_eq!(the_finding(&run, "contrast_low")["selector"], "#last");
    assert_eq!(run["pages"][0]["views"][0]["is_cut"], true);
}

fn nested(levels: u32, is_hidden: bool) -> Response {
    script(&format!(
        "let inner = document.querySelector('main').appendChild(document.createElement('div'));
        inner.hidden = {is_hidden};
        for (let level = 0; level < {levels}; level++) inner = inner.appendChild(document.createElement('span'));
        inner.textContent = 'Deep down';"
    ))
}

/// Hidden, so that the browser's own layout does not have to survive it.
#[test]
fn nesting_that_is_too_deep_for_a_check() {
    assert_says(&audit_of(nested(5000, true), &[]), "nested too deeply");
}

#[test]
fn nesting_that_is_too_deep_for_the_browser() {
    assert_fails(nested(30_000, false), &["--only=layout_overflow"], "crashed");
}

#[test]
fn lone_surrogates() {
    let code = r#"const broken = "Half \ud83d of \udc00 it";
        document.title = broken; console.error(broken); fetch("/" + broken); localStorage.setItem(broken, broken);
        document.body.insertAdjacentHTML("beforeend", `<p id="${broken}" class="${broken}" style="color: #ccc">${broken}</p>
            <button aria-label="${broken}" aria-bogus="${broken}"></button><img src="${broken}" alt="${broken}">`);
        throw new Error(broken);"#;
    let run = audit_of(script(code), &[]);
    assert_eq!(run["pages"][0]["not_checked"], serde_json::json!([]));
    for rule in ["contrast_low", "console", "uncaught_exception"] {
        assert!(the_finding(&run, rule)["message"].as_str().unwrap().contains("Half \u{fffd} of"), "{run:#}");
    }
}

#[test]
fn right_to_left_and_cjk_text() {
    let (arabic, japanese) =
        ("مرحبا بكم في متجر القهوة ".repeat(12), "本日の珈琲は深煎りのブレンドです。".repeat(12));
    let body = format!(
        r#"<p lang="ar">{arabic}</p><p lang="ja">{japanese}</p><p id="out" lang="ja" style="width: 700px">{japanese}</p>"#
    );
    let run =
        audit_of(Response::html(page(&body).replace("<html ", r#"<html dir="rtl" "#)), &["--only=layout"]);
    let own =
        run["findings"].as_array().unwrap().iter().filter(|finding| finding["url"] == run["pages"][0]["url"]);
    let told: Vec<_> =
        own.map(|finding| format!("{} {}", finding["selector"], finding["data"]["side"])).collect();
    assert_eq!(told, [r##""#out" "left""##]);
}

#[test]
fn a_source_map_past_the_limit() {
    let site = Server::with_page(r#"<script src="/a.js"></script>"#);
    site.route("/a.js", Response::new("text/javascript", "null.price\n//# sourceMappingURL=/a.map"));
    site.route("/a.map", Response::text(&" ".repeat(65 << 20)));
    let run = Project::new().audit(&[&site.url("/"), "--width=375", "--only=uncaught_exception"]);
    assert_eq!(the_finding(&run, "uncaught_exception")["cause"]["via"], "served");
    assert_says(&run, "/a.map is over 64 MB");
}

#[test]
fn a_closed_stdout_loses_no_run() {
    let project = Project::with_page(SOUND);
    let mut command =
        project.command(env!("CARGO_BIN_EXE_pageglass"), &["audit", ".", "--width=375", "--json"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let outcome = child.wait_with_output().unwrap();
    assert_eq!((outcome.status.code(), String::from_utf8_lossy(&outcome.stderr).as_ref()), (Some(2), ""));
    assert_eq!(the_finding(&project.json(&["report"]), "layout_overflow")["selector"], "#wide");
}

#[test]
fn a_full_disk_is_named_and_the_earlier_run_stays() {
    let project = Project::with_page(SOUND);
    let earlier = project.audit(&[".", "--width=375"]);
    // A limit on the size of a file, which the browser is freed from, stands for the disk.
    let browser =
        project.write("browser", "#!/bin/sh\nulimit -S -f unlimited\nexec chromium-headless-shell \"$@\"\n");
    fs::set_permissions(&browser, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let line = "trap '' XFSZ; ulimit -S -f 4; exec \"$0\" audit . --width=375 --chromium ./browser";
    let outcome = project.spawn("sh", &["-c", line, env!("CARGO_BIN_EXE_pageglass")]).finish();
    assert!(outcome.code == Some(1) && outcome.stderr.contains("cannot write to the store"), "{outcome:#?}");
    assert_eq!(project.stored_runs(), [earlier["run"].as_str().unwrap()]);
    assert_eq!(project.json(&["report"])["findings"], earlier["findings"]);

    let mut to_full_disk = project.command(env!("CARGO_BIN_EXE_pageglass"), &["report", "--json"]);
    let outcome = to_full_disk.stdout(fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert_eq!(outcome.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&outcome.stderr).contains("No space left"));
}

#[test]
fn neither_a_link_nor_a_source_map_leads_out_under_lockdown() {
    let other = Server::start();
    let (away, map) = (other.url("/page"), other.url("/a.map"));
    let site = Server::with_page(&format!(
        r#"<a href="{away}">Away</a> <a href="/hop">Hop</a><link rel="stylesheet" href="/a.css"><script src="/a.js"></script>{SOUND}"#
    ));
    site.route("/hop", Response::redirect(&away)).route("/hop.map", Response::redirect(&map));
    site.route(
        "/a.css",
        Response::new("text/css", format!("#wide {{ min-width: 950px }}\n/*# sourceMappingURL={map} */")),
    );
    site.route("/a.js", Response::new("text/javascript", "null.price\n//# sourceMappingURL=/hop.map"));
    let only = "--only=broken_link,layout_overflow,uncaught_exception,security_sourcemap_exposed";
    let run = Project::new().audit(&[&site.url("/"), "--lockdown", "--width=375", only]);
    assert_eq!(the_finding(&run, "uncaught_exception")["cause"]["via"], "served");
    assert!(site.hits("/hop") > 0 && site.hits("/hop.map") > 0);
    assert_eq!(other.connections(), 0);
}

#[test]
fn neither_a_maps_path_nor_a_routes_name_leads_out_of_its_folder() {
    let (project, site) =
        (Project::new(), Server::with_page(r#"<link rel="stylesheet" href="/a.css"><p id="wide">Plans</p>"#));
    let outside = project.temp_dir().join("outside.css");
    fs::write(&outside, "#wide { width: 900px } /* not for the page */").unwrap();
    let map = serde_json::json!({ "version": 3, "sources": ["../../outside.css", outside], "mappings": "AAAA,QCAQ" });
    site.route("/a.css", Response::new("text/css", "#wide { width: 900px }\n/*# sourceMappingURL=/a.map */"));
    site.route("/a.map", Response::text(&map.to_string())).route("/..%2F..%2F..%2Fup", Response::page(""));
    let route = serde_json::json!({ "path": "/..%2F..%2F..%2Fup", "states": [{ "name": "../../../up", "steps": [{ "cmd": "press", "key": "a" }] }] });
    project.write(
        "pageglass.json",
        serde_json::json!({ "base_url": site.url("/"), "routes": ["/", route] }).to_string(),
    );
    let run = project.audit(&["--width=375", "--only=layout_overflow,visual_regression"]);
    let evidence =
        project.run(&["evidence", the_finding(&run, "layout_overflow")["id"].as_str().unwrap(), "--json"]);
    assert!(!evidence.stdout.contains("not for the page"), "{evidence:#?}");
    let approved = project.json(&["approve", "--only=screenshots"]);
    let filed = approved["baselines"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| fs::canonicalize(one["path"].as_str().unwrap()).unwrap());
    assert_eq!(filed.filter(|path| path.starts_with(project.path().join(".pageglass/baselines"))).count(), 3);
}

mod exhaustive {
    #[test]
    fn two_hundred_thousand_elements_under_every_rule() {
        super::assert_a_huge_page_is_read_in_part(200_000, &[]);
    }
}
