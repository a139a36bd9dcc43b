//! `fix` prints a diff that applies, and `fix --write` leaves only what a recheck has passed.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, Response, Running, Server, page, wait_until};

const BODY: &str = r#"<link rel="stylesheet" href="site.css">
    <div class="plans">Our plans</div><div class="team">Our team</div><div class="prices">Our prices</div>"#;
/// Three faults on neighbouring lines.
const SHEET: &str =
    "\u{feff}.plans {\twidth: 600px; }\r\n.team {\twidth: 610px; }\r\n.prices {\twidth: 620px; }";
const NARROW: [&str; 6] = ["--only", "layout_overflow,contrast_low", "--width", "375", "--cause-time", "200"];

fn audited(sheet: impl AsRef<[u8]>) -> (Project, Value) {
    let project = Project::with_page(BODY);
    project.write("site.css", sheet);
    let run = project.audit(&[&["index.html"], &NARROW[..]].concat());
    (project, run)
}

/// Its sheet is served from a build, which only the test renews.
fn built() -> (Project, Server) {
    let (project, server) = (Project::new(), Server::start());
    server.route("/", Response::html(page(BODY)));
    project.write("site.css", SHEET);
    rebuild(&project, &server);
    project.audit(&[&[&*server.url("/")], &NARROW[..]].concat());
    (project, server)
}

fn rebuild(project: &Project, server: &Server) {
    server.route("/site.css", Response::new("text/css", sheet(project)));
}

fn sheet(project: &Project) -> String {
    fs::read_to_string(project.path().join("site.css")).unwrap()
}

/// Once it has written, and waits for the page.
fn start_writing(project: &Project) -> Running {
    let running = project.start(&["fix", "--write", "--wait", "200", "--json"]);
    wait_until("the sheet is written", || sheet(project) != SHEET);
    running
}

fn id_of<'a>(run: &'a Value, class: &str) -> &'a str {
    let is_it = |finding: &&Value| finding["selector"].as_str().unwrap().ends_with(class);
    run["findings"].as_array().unwrap().iter().find(is_it).unwrap()["id"].as_str().unwrap()
}

/// Changes the stored fix of one finding.
fn tamper(project: &Project, run: &Value, class: &str, change: impl Fn(&mut Value)) {
    let path = project.path().join(format!(".pageglass/runs/{}/run.json", run["run"].as_str().unwrap()));
    let mut stored: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let findings = stored["findings"].as_array_mut().unwrap();
    change(&mut findings.iter_mut().find(|finding| finding["id"] == id_of(run, class)).unwrap()["fix"]);
    fs::write(path, stored.to_string()).unwrap();
}

#[track_caller]
fn shell(project: &Project, line: &str) {
    let line = line.replace("pageglass", env!("CARGO_BIN_EXE_pageglass"));
    let outcome = project.spawn("sh", &["-c", &line]).finish();
    assert_eq!(outcome.code, Some(0), "{outcome:#?}");
}

#[track_caller]
fn assert_reasons(reply: &Value, list: &str, words: &[&str]) {
    let reasons: Vec<&str> =
        reply[list].as_array().unwrap().iter().flat_map(|one| one["reason"].as_str()).collect();
    let has_all = words.iter().all(|words| reasons.iter().any(|reason| reason.contains(words)));
    assert!(has_all && reasons.len() == words.len(), "{words:?} in {reply:#}");
}

#[test]
fn the_diff_applies_in_parts_or_whole_and_only_to_lines_that_are_as_audited() {
    let (project, run) = audited(SHEET);
    let project = project.with_env("CLICOLOR_FORCE", "1").with_env("PAGEGLASS_CHROMIUM", "./absent");
    let (reply, printed) = (project.json(&["fix"]), project.run(&["fix", "--budget", "300"]));
    assert_eq!((&reply["summary"]["fixed"], &reply["diff"]), (&json!(3), &json!(printed.stdout)));
    assert!(printed.stderr.contains("3 changes to 1 file") && sheet(&project) == SHEET, "{printed:#?}");

    shell(&project, "pageglass fix | git apply");
    let whole = sheet(&project);
    assert_eq!(whole, SHEET.replace("\twidth", "\tmax-width"));
    let again = project.run(&["fix"]);
    assert!(again.code == Some(0) && again.stdout.is_empty() && again.stderr.contains("3 already applied"));

    project.write("site.css", SHEET);
    shell(&project, &format!("pageglass fix {} | git apply", id_of(&run, ".team")));
    assert_eq!(sheet(&project).matches("max-width").count(), 1);
    shell(&project, "pageglass fix > x.patch && patch -p1 < x.patch");
    assert_eq!(sheet(&project), whole);

    project.write("site.css", SHEET.replace("px;", "px !important;"));
    let refused = project.run(&["fix", "--json"]);
    assert_reasons(&refused.json(), "not_fixed", &["site.css has changed since the audit"; 3]);
    assert_eq!((refused.code, &refused.json()["diff"]), (Some(1), &json!("")));

    project.write("site.css", SHEET);
    let outside = project.write("../site.css", SHEET);
    tamper(&project, &run, ".plans", |fix| fix["edits"][0]["file"] = "../site.css".into());
    tamper(&project, &run, ".team", |fix| fix["verified"] = false.into());
    tamper(&project, &run, ".prices", |fix| fix["note"] = "it clashes".into());
    let reasons = ["below --source", "weaker standard", "it clashes"];
    assert_reasons(&project.json(&["fix", "--write"]), "not_fixed", &reasons);
    assert_eq!([sheet(&project), fs::read_to_string(outside).unwrap()], [SHEET; 2]);
    assert_eq!(project.json(&["fix", id_of(&run, ".prices")])["summary"]["fixed"], 1);
}

#[test]
fn after_a_hand_edit_the_untouched_lines_are_fixed_and_a_mended_one_is_not_listed() {
    let (project, _) = audited(SHEET);
    let by_hand =
        SHEET.replace(".team {\twidth: 610px", "/* mine */\r\n.team {\twidth: 61%").replace("620px", "630px");
    project.write("site.css", &by_hand);
    let outcome = project.run(&["fix", "--write", "--json"]);
    assert_reasons(&outcome.json(), "not_fixed", &["site.css has changed since the audit"]);
    assert_eq!((outcome.code, sheet(&project)), (Some(1), by_hand.replacen("\twidth", "\tmax-width", 1)));
}

#[test]
fn what_does_not_help_or_brings_a_warning_is_taken_back_and_the_rest_is_kept() {
    let (project, run) = audited(SHEET);
    tamper(&project, &run, ".plans", |fix| fix["edits"][0]["text"] = "max-width: 600px; color: #ccc".into());
    tamper(&project, &run, ".prices", |fix| fix["edits"][0]["text"] = "max-width: 9in; width: 620px".into());
    let outcome = project.run(&["fix", "--write", "--json"]);
    let reply = outcome.json();
    assert_reasons(&reply, "taken_back", &["it brought contrast_low", "did not clear"]);
    assert_eq!(sheet(&project), SHEET.replace("width: 610px", "max-width: 610px"));
    let summary = &reply["recheck"]["summary"];
    assert_eq!(
        json!([summary["fixed"], summary["unchanged"], summary["new"], outcome.code]),
        json!([1, 2, 0, 2])
    );
    assert_eq!(project.stored_runs().len(), 1);
}

#[test]
fn what_the_recheck_counts_as_new_is_listed() {
    let (project, _) = audited(SHEET);
    project.write(
        "index.html",
        page(&format!(r#"{BODY}<p class="note" style="color: #ccc">Since the audit</p>"#)),
    );
    let said = project.run(&["fix", "--write"]).stdout;
    assert!(said.lines().any(|line| line.starts_with("new ") && line.contains("contrast_low")), "{said}");
}

#[test]
fn a_rebuild_is_waited_for_and_nothing_unchecked_stays() {
    let (project, server) = built();
    let stale = project.run(&["fix", "--write", "--wait", "0", "--json"]);
    assert_reasons(&stale.json(), "taken_back", &["did not show it"; 3]);
    assert_eq!((stale.code, &*sheet(&project)), (Some(1), SHEET));

    let running = start_writing(&project);
    assert!(project.run(&["fix", "--write"]).stderr.contains("another `fix --write` is at work"));
    shell(&project, &format!("kill -INT {}", running.id()));
    let interrupted = running.finish();
    assert_eq!(interrupted.json()["hint"], "Every change was taken back.");
    assert_eq!((interrupted.code, &*sheet(&project)), (Some(130), SHEET));

    let (running, loads) = (start_writing(&project), server.hits("/"));
    wait_until("it has looked again", || server.hits("/") > loads + 1);
    rebuild(&project, &server);
    let done = running.finish();
    assert_eq!((done.code, &done.json()["summary"]["fixed"]), (Some(0), &json!(3)), "{done:#?}");
}

#[test]
fn a_secret_is_kept_out_of_the_diff_and_in_the_file() {
    let secret = "/* api_key=abc123xyz789 */";
    let (project, _) =
        audited(format!(".plans {{ width: 600px }}\n{secret}\n\n\n.prices {{ width: 620px }}\n"));
    let outcome = project.run(&["fix", "--json"]);
    assert_reasons(&outcome.json(), "not_fixed", &["looks like a secret"]);
    assert_eq!((outcome.code, &outcome.json()["summary"]["fixed"]), (Some(1), &json!(1)));
    let written = project.run(&["fix", "--write", "--json"]);
    assert!(written.code == Some(0) && !written.stdout.contains("abc123"), "{written:#?}");
    assert!(sheet(&project).starts_with(&format!(".plans {{ max-width: 600px }}\n{secret}")));
}

mod exhaustive {
    use super::*;

    #[test]
    fn an_edit_during_the_recheck_is_not_overwritten() {
        let (project, _server) = built();
        let running = start_writing(&project);
        let mine = sheet(&project) + "/* mine */";
        project.write("site.css", &mine);
        shell(&project, &format!("kill -TERM {}", running.id()));
        assert!(running.finish().stdout.contains("Since site.css was edited meanwhile, it may still have"));
        assert_eq!(sheet(&project), mine);
    }

    #[cfg(unix)]
    #[test]
    fn a_file_keeps_its_encoding_and_its_mode() {
        use std::os::unix::fs::PermissionsExt;
        let latin = |text: &str| text.chars().map(|letter| letter as u8).collect();
        let wide = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let text = "/* café */\n.plans { width: 600px }\n";
        for (encode, has_diff) in [(latin as fn(&str) -> Vec<u8>, true), (wide, false)] {
            let ((project, _), mended) = (audited(encode(text)), encode(&text.replace("width", "max-width")));
            let path = project.path().join("site.css");
            if has_diff {
                shell(&project, "pageglass fix | git apply");
                assert_eq!(fs::read(&path).unwrap(), mended);
                project.write("site.css", encode(text));
            }
            fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
            assert_eq!(project.run(&["fix", "--write"]).code, Some(0));
            assert_eq!(fs::read(&path).unwrap(), mended);
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        }
    }

    #[test]
    fn a_legacy_file_gets_a_patch_or_the_reason_why_not() {
        // In Shift_JIS, the second byte of the one letter is a backslash, and that of the other a brace.
        let sheet = |head: &str, property: &str| {
            let rules = b".a::after { content: \"\x95\x5c\" }\n.plans { font-family: \x96\x7b; ";
            [head.as_bytes(), rules, property.as_bytes(), b": 600px }\n"].concat()
        };
        let named = "@charset \"Shift_JIS\";\n";
        let (project, run) = audited(sheet(named, "width"));
        let reason = run["findings"][0]["fix"]["no_patch"].as_str().unwrap();
        assert!(reason.contains("`fix` prints a diff in its own encoding"), "{reason}");
        project
            .write("saved.patch", fs::read(project.json(&["fix"])["diff_file"].as_str().unwrap()).unwrap());
        for command in ["pageglass fix | git apply", "git apply saved.patch", "pageglass fix --write"] {
            project.write("site.css", sheet(named, "width"));
            shell(&project, command);
            assert_eq!(
                fs::read(project.path().join("site.css")).unwrap(),
                sheet(named, "max-width"),
                "{command}"
            );
        }

        let project = Project::new();
        let body = r#"<link rel="stylesheet" href="site.css"><div class="цены">Our plans</div>"#;
        let server = Server::with_page(body);
        let sheet = b".\xf6\xe5\xed\xfb { width: 600px }\n";
        server.route("/site.css", Response::new("text/css; charset=windows-1251", &sheet[..]));
        project.write("site.css", sheet);
        project.audit(&[&[&*server.url("/")], &NARROW[..]].concat());
        assert_reasons(&project.json(&["fix"]), "not_fixed", &["site.css is not UTF-8"]);
    }

    #[test]
    fn an_accepted_finding_is_fixed_only_when_named_and_an_ignored_file_never() {
        let (project, run) = audited(SHEET);
        project.run(&["accept", id_of(&run, ".team")]);
        let summary = &project.json(&["fix"])["summary"];
        assert_eq!([&summary["fixed"], &summary["accepted"]], [2, 1]);
        assert_eq!(project.json(&["fix", id_of(&run, ".team")])["summary"]["fixed"], 1);
        project.write(".gitignore", "site.css");
        assert_reasons(&project.json(&["fix", "--write"]), "not_fixed", &["build output"; 2]);
        assert_eq!(sheet(&project), SHEET);
    }
}
