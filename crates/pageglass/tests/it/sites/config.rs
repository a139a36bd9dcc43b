use serde_json::{Value, json};

use super::{WIDE, assert_has, of_pages, overflows};
use crate::support::{Pipe, Project, Response, Server, field_of, findings, page, the_finding};

fn configured(config: Value) -> Project {
    let project = Project::new();
    project.write("pageglass.json", config.to_string());
    project
}

#[test]
fn a_config_means_the_same_however_it_was_saved() {
    let text = "// Our site.\n{\n  \"baseUrl\": \"dist\",\n  \"routes\": [\"/\", { \"path\": \"/a.html\", \"waitFor\": \"h1\", \"states\": \"open\", },],\n  \"states\": { \"open\": [{ \"cmd\": \"click\", \"selector\": \"h1\" }] }, /* soon more */\n  \"viewports\": [320.0, \"768x600\", { \"width\": \"1280\" }], \"timeZone\": null,\n}\n";
    let wide = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect::<Vec<_>>()
    };
    let project = Project::new();
    for bytes in [
        text.into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ] {
        project.write("pageglass.json", bytes);
        let reply = project.json(&["validate-config"]);
        assert_eq!((&reply["routes"], &reply["states"]), (&json!(2), &json!(1)), "{reply:#}");
    }
}

#[test]
fn a_mistake_is_named_with_its_place_and_stops_every_command_but_status() {
    let project = Project::new();
    assert_has(&project.json(&["validate-config"])["hint"], "init");
    assert!(project.json(&["status"])["config"]["could_add"].to_string().contains("routes"));
    for (config, error, hint) in [
        ("{\n  \"baseUlr\": \"x\"}", "line 2, column 3: unknown key \"baseUlr\"", "mean base_url?"),
        ("{\"routes\": [\n {\"path\": \"/\", \"critcal\": true}]}", "line 2, column 16", "mean critical?"),
        (
            "{\"routes\": [{\"path\": \"/\",\n\"critical\": \"yes\"}]}",
            "line 2, column 1: routes[0].critical",
            "",
        ),
        (r#"{"rules": {"text_tinny": "off"}}"#, "column 12", "mean text_tiny?"),
        (r#"{"rules": {"text_tiny": "low"}}"#, "`warning`", ""),
        (r#"{"ignore": [{"rule": "console"}]}"#, "missing field `reason`", ""),
        (r#"{"ignore": [{"reason": "all of it"}]}"#, "ignore everything", ""),
        (
            r#"{"states": {"a": [{"cmd": "click", "selctor": "b"}]}}"#,
            "column 36: click has no key",
            "mean selector?",
        ),
        (
            r#"{"routes": [{"path": "/", "states": ["opne"]}], "states": {"open": []}}"#,
            "no steps",
            "mean open?",
        ),
        (r#"{"redact": {"patterns": ["("]}}"#, "no regular expression", ""),
        (r#"{"viewports": [5]}"#, "not a viewport width", ""),
        (r#"{"base_url": "a", "baseUrl": "b"}"#, "given twice", ""),
        (r#"{"version": 2, "sites": []}"#, "format 2", "Upgrade"),
        ("[]", "one JSON object", ""),
    ] {
        project.write("pageglass.json", config);
        for command in [&["validate-config"][..], &["audit", "absent.html"]] {
            let outcome = project.run(&[command, &["--json"]].concat());
            assert_eq!(outcome.code, Some(1));
            assert_has(&outcome.json()["error"], error);
            assert_has(&outcome.json()["hint"], hint);
        }
    }
    assert_eq!(project.json(&["status"])["config"]["valid"], false);
    assert_has(&project.json(&["audit", "absent.html", "--no-config"])["error"], "absent.html");
}

#[test]
fn init_looks_at_the_project_and_replaces_nothing_unasked() {
    let app = Project::new();
    app.write("package.json", r#"{"scripts":{"dev":"next dev -p 4000"},"dependencies":{"next":"1"}}"#);
    for file in [
        "pnpm-lock.yaml",
        "app/page.tsx",
        "app/(shop)/cart/page.tsx",
        "app/blog/[slug]/page.tsx",
        "app/layout.tsx",
    ] {
        app.write(file, "");
    }
    let config = app.json(&["init"])["config"].take();
    assert_eq!(config["preview"], json!({ "command": "pnpm run dev", "url": "http://localhost:4000" }));
    assert_eq!(config["routes"], json!(["/", "/cart"]));
    assert_eq!(app.json(&["validate-config"])["ok"], true);
    assert_has(&app.json(&["init"])["error"], "there already");

    let site = Project::new();
    site.write("dist/index.html", page(""));
    site.write("dist/plans/index.html", page(WIDE));
    site.json(&["init"]);
    let run = overflows(&site, &[]);
    assert_eq!(of_pages(&run, "url"), ["dist/index.html", "dist/plans/index.html"]);
    site.write("dist/plans/index.html", page(&WIDE.replace("900", "90")));
    assert_eq!(site.json(&["recheck"])["results"][0]["status"], "fixed");
}

#[test]
fn routes_are_audited_signed_in_and_in_their_states() {
    let server = Server::start();
    let form = r#"<input id="pw" type="password" aria-label="Password"><button id="go" onclick="document.cookie = 'who=ann'; location = '/orders'">Go</button>"#;
    let orders = |width: u32| {
        format!(
            r#"<script>if (!document.cookie) location = "/login"; setTimeout(() => (edit.hidden = false), 1500)</script>
            <button id="edit" hidden onclick="box.hidden = false">Edit</button><div id="box" hidden style="width:{width}px">Address</div>"#
        )
    };
    server.route("/login", Response::page(form)).route("/orders", Response::page(&orders(900)));
    let steps = json!([{ "cmd": "goto", "url": "/login" }, { "cmd": "fill", "selector": "#pw", "value": "{{password}}" }, { "cmd": "click", "selector": "#go" }]);
    let states = json!([{ "name": "editing", "steps": [{ "cmd": "click", "selector": "#edit" }] }]);
    let mut config = json!({ "base_url": server.url(""), "login": { "steps": steps }, "routes": [{ "path": "/orders", "wait_for": "#edit", "states": states }] });
    let project = configured(config.clone());
    assert_has(&overflows(&project, &[])["error"], "{{password}} has no value");

    let (logins, project) =
        (server.hits("/login"), project.with_env("PAGEGLASS_SECRET_PASSWORD", "hunter22"));
    let run = overflows(&project, &[]);
    assert_eq!(
        (of_pages(&run, "state"), of_pages(&run, "status")),
        (vec!["default", "editing"], vec!["checked"; 2]),
        "{run:#}"
    );
    assert_eq!(
        (&the_finding(&run, "layout_overflow")["state"], server.hits("/login") - logins),
        (&json!("editing"), 1)
    );
    server.route("/orders", Response::page(&orders(200)));
    let id = the_finding(&run, "layout_overflow")["id"].as_str().unwrap();
    assert_eq!(project.json(&["recheck", id])["results"][0]["status"], "fixed");

    config["login"] = json!({ "storage_state": "login.json" });
    config["routes"] = json!(["/orders"]);
    project.write("login.json", r#"{"cookies":[],"origins":[]}"#);
    project.write("pageglass.json", config.to_string());
    assert_has(&overflows(&project, &[])["error"], "although the login was used");
}

#[test]
fn a_state_that_is_not_reached_is_no_all_clear() {
    let steps = json!([{ "cmd": "click", "selector": "button" }]);
    let project = configured(
        json!({ "base_url": ".", "routes": [{ "path": "/", "states": [{ "name": "open", "steps": steps }] }] }),
    );
    project.write("index.html", page("<button>Dead</button>"));
    let outcome = project.run(&["audit", "--quick", "--json"]);
    assert_eq!((outcome.code, of_pages(&outcome.json(), "status")), (Some(1), vec!["checked", "failed"]));
}

#[test]
fn pages_get_the_viewports_locale_time_zone_and_colour_scheme() {
    let project = configured(
        json!({ "viewports": ["400x555"], "locale": "de-DE", "timezone": "Asia/Tokyo", "color_scheme": "dark" }),
    );
    let probe = "[innerWidth, innerHeight, navigator.language, new Date(0).getHours(), matchMedia('(prefers-color-scheme: dark)').matches]";
    project.write("index.html", page(&format!("<script>console.error({probe}.join())</script>")));
    assert_has(
        &the_finding(&project.audit(&["index.html", "--only", "console"]), "console")["message"],
        "400,555,de-DE,9,true",
    );
}

#[test]
fn rules_are_graded_tuned_and_ignored_as_the_config_says() {
    let project = configured(json!({
        "base_url": ".", "routes": [{ "path": "/", "critical": true }, "/old/"],
        "rules": { "layout_overflow": "info", "accessibility": "off" }, "thresholds": { "min_text_px": 15 },
        "ignore": [
            { "rule": "text_tiny", "selector": "footer", "reason": "legal" },
            { "route": "/old/*", "rule": "layout", "reason": "to be removed" },
        ],
    }));
    let body = format!(
        r#"{WIDE}<p id="small" style="font-size:13px;color:#ddd">Prices include tax where it applies.</p>
        <footer><p style="font-size:13px">All rights are reserved by the shop.</p></footer><script>console.error("No cart")</script>"#
    );
    for file in ["index.html", "old/index.html"] {
        project.write(file, page(&body));
    }
    let run = project.audit(&["--width", "375"]);
    assert_eq!(the_finding(&run, "text_tiny")["selector"], "#small");
    assert_eq!(the_finding(&run, "layout_overflow")["severity"], "info");
    assert_eq!(field_of(&run, "console", "severity"), ["critical", "warning"]);
    assert!(findings(&run, "contrast_low").is_empty());
    assert_eq!(run["pages"][0]["ignored"][0]["reason"], "legal");

    project.write("pageglass.json", r#"{"base_url":".","thresholds":{"min_text_px":15},"ignore":[{"rule":"text_tiny","reason":"later"}]}"#);
    let id = the_finding(&run, "text_tiny")["id"].as_str().unwrap();
    assert_eq!(project.json(&["recheck", id])["results"][0]["status"], "needs_review");
}

#[test]
fn the_origin_policy_and_the_redaction_hold_for_audits_and_verbs() {
    let (other, project) = (
        Server::start(),
        configured(
            json!({ "lockdown": true, "redact": { "selectors": ["#name"], "patterns": ["sk-[a-z0-9]+"] } }),
        ),
    );
    let body = format!(
        r#"<p id="name" style="width:900px;margin:0;position:absolute;top:300px">Annika Lindqvist</p><p>Key sk-abc123xyz</p><img alt="" src="{}"><script>console.error("Bad sk-abc123xyz")</script>"#,
        other.url("/pixel")
    );
    project.write("index.html", page(&body));
    let run = project.audit(&["index.html", "--width", "375"]);
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    let told = format!("{run}{}", pipe.tree());
    assert!(
        !told.contains("Lindqvist") && !told.contains("abc123") && told.contains("Key [redacted]"),
        "{told}"
    );
    assert_eq!(other.connections(), 0);
    let shot = std::path::Path::new(run["report"].as_str().unwrap())
        .with_file_name(run["pages"][0]["screenshots"][0]["file"].as_str().unwrap());
    let shot = image::open(shot).unwrap().into_rgb8();
    assert!((20..200).all(|x| shot[(x, 312)] == shot[(20, 312)]) && shot[(20, 312)].0[0] < 200);
}
