//! A viewport that is a device: `is_mobile`, `has_touch` and `device_scale_factor`.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, field_of, findings, the_finding};

/// It asks once, as it loads.
const TELLS: &str = r#"<script>console.error(["saw", matchMedia("(pointer: coarse)").matches,
    matchMedia("(hover: none)").matches, devicePixelRatio, "ontouchstart" in window].join(" "));
    matchMedia("(hover: none)").onchange = () => console.error("flipped")</script>"#;

fn project_with(body: &str, more: Value) -> Project {
    let project = Project::with_page(body);
    let phone = json!({ "width": 375, "isMobile": true, "has_touch": true, "device_scale_factor": 3 });
    let mut config = json!({ "base_url": ".", "routes": ["/"], "viewports": [phone, 1440], "sweep": false });
    config.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    project.write("pageglass.json", config.to_string());
    project
}

/// The size of the first picture at this width, and its colour at a point.
fn picture(run: &Value, width: u32, (x, y): (usize, usize)) -> ((usize, usize), [u8; 3]) {
    let shots = run["pages"][0]["screenshots"].as_array().unwrap();
    let file = shots.iter().find(|shot| shot["width"] == width).unwrap()["file"].as_str().unwrap();
    let path = std::path::Path::new(run["report"].as_str().unwrap()).with_file_name(file);
    let bitmap = pageglass_store::visual::decode(&path).unwrap();
    ((bitmap.width, bitmap.height), bitmap.row(y)[x])
}

#[test]
fn each_device_has_a_load_of_its_own_and_is_pictured_in_css_pixels() {
    let body = format!(
        r#"<style>html, body {{ margin: 0; padding: 0 }} #tall {{ height: 2000px; background: #00f }}
        #words {{ position: absolute; top: 1200px; left: 20px; margin: 0; padding: 8px; color: #fff;
          background: linear-gradient(#000, #111) }}
        @media (pointer: coarse) {{ #tall {{ background: #0f0 }} #words {{ background: linear-gradient(#eee, #ddd) }} }}
        </style><div id="tall"></div><p id="words">Words over a gradient</p>{TELLS}"#
    );
    let mut pipe = Pipe::in_project(project_with(&body, json!({})), &[]);
    let audit = json!({ "cmd": "audit", "only": "console,contrast_low,regression", "cause_time": 0 });
    let run = pipe.ok(audit.clone());
    let said = field_of(&run, "console", "message").join("|");
    assert!(said.contains("saw true true 3 true") && said.contains("saw false false 1 false"), "{said}");
    assert!(!said.contains("flipped"), "{said}");
    let faint = the_finding(&run, "contrast_low");
    assert_eq!(
        (&faint["widths"], faint["box"]["y"].as_f64()),
        (&json!([[375, 375]]), Some(1200.0)),
        "{faint}"
    );
    assert_eq!(run["pages"].as_array().unwrap().len(), 1);
    let ((width, height), color) = picture(&run, 375, (300, 1900));
    assert_eq!((width, (2000..2200).contains(&height), color), (375, true, [0, 255, 0]));
    assert_eq!(picture(&run, 1440, (300, 1900)).1, [0, 0, 255]);

    pipe.ok(json!({ "cmd": "approve" }));
    let again = pipe.ok(audit);
    assert_eq!(again["pages"][0]["compared"], json!([375, 1440]));
    assert_eq!(
        again["findings"].as_array().unwrap().len(),
        run["findings"].as_array().unwrap().len(),
        "{again}"
    );
}

#[test]
fn a_fault_of_touch_screens_is_found_fixed_and_rechecked_as_one() {
    let body = r#"<link rel="stylesheet" href="site.css"><div class="bar">Plans and prices</div>"#;
    let project = project_with(body, json!({ "sweep": true }));
    project.write("site.css", "@media (hover: none) {\n  .bar {\n    width: 700px;\n  }\n}\n");
    let mut pipe = Pipe::in_project(project, &[]);
    let run = pipe.ok(json!({ "cmd": "audit", "only": "layout_overflow" }));
    let wide = the_finding(&run, "layout_overflow");
    let [low, high] = [0, 1].map(|end| wide["widths"][0][end].as_u64().unwrap());
    assert!(low == 320 && (700..760).contains(&high) && wide["cause"]["line"] == 3, "{wide}");

    // The run's devices hold, whatever the config says now.
    pipe.project().write("pageglass.json", r#"{ "base_url": "." }"#);
    let recheck = json!({ "cmd": "recheck", "ids": [wide["id"]] });
    assert_eq!(pipe.send(recheck.clone())["results"][0]["status"], "unchanged");
    pipe.ok(json!({ "cmd": "fix", "write": true }));
    assert_eq!(pipe.send(recheck)["results"][0]["status"], "fixed");
}

#[test]
fn a_fault_of_both_devices_is_one_finding_and_a_state_has_the_device_too() {
    let body = r#"<div style="width: 1000px">Wide</div>
        <button onclick="this.after('Opened'); console.error('pressed', devicePixelRatio, navigator.maxTouchPoints > 0)">Open</button>"#;
    let open = json!({ "name": "open", "widths": [375], "steps": [{ "cmd": "click", "name": "Open" }] });
    let project = project_with(body, json!({ "sweep": true, "routes": [{ "path": "/", "states": [open] }] }));
    let run = project.audit(&["--only=layout_overflow,console", "--cause-time=0"]);
    let mut wide = findings(&run, "layout_overflow");
    wide.retain(|one| one["state"] == "default");
    let ranges = wide[0]["widths"].as_array().unwrap();
    assert!(wide.len() == 1 && ranges.len() == 1 && ranges[0][1].as_u64() > Some(999), "{wide:?}");
    assert!(the_finding(&run, "console")["message"].as_str().unwrap().contains("pressed 3 true"));
}

#[test]
fn without_a_viewport_meta_tag_a_phone_lays_the_page_out_980_px_wide() {
    let project = project_with("", json!({}));
    project.write(
        "index.html",
        r#"<!doctype html><body style="margin: 0"><div id="fits" style="width: 900px; height: 50px; background: #f00">Plans</div>
        <script>console.error("width", document.documentElement.clientWidth)</script>"#,
    );
    let run = project.audit(&["--only=layout_overflow,console", "--cause-time=0", "--width=375"]);
    assert!(findings(&run, "layout_overflow").is_empty(), "{run}");
    assert!(the_finding(&run, "console")["message"].as_str().unwrap().contains("width 980"));
    assert!(run["pages"][0]["notes"][0].as_str().unwrap().contains("980 px wide"), "{run}");
    let ((width, _), color) = picture(&run, 375, (890, 40));
    assert_eq!((width, color), (980, [255, 0, 0]));
}

#[test]
fn a_scale_that_no_screen_has_is_refused() {
    let project = project_with("", json!({ "viewports": [{ "width": 375, "device_scale_factor": 0 }] }));
    let outcome = project.run(&["validate-config", "--json"]);
    assert!(outcome.code == Some(1) && outcome.stdout.contains("no device scale factor"), "{outcome:#?}");
}

#[test]
fn an_engine_without_devices_says_so() {
    let outcome = project_with("", json!({})).run(&["audit", "--engine=webkit", "--only=console", "--json"]);
    assert!(
        outcome.code == Some(1) && outcome.stdout.contains("webkit cannot emulate a device"),
        "{outcome:#?}"
    );
}

#[test]
fn an_audit_that_leaves_a_device_out_resolves_none_of_its_errors() {
    let project =
        project_with("<script>if ('ontouchstart' in window) console.error('No pinch')</script>", json!({}));
    the_finding(&project.audit(&["--only=console"]), "console");
    let run = project.audit(&["--only=console", "--width=1440"]);
    assert_eq!((findings(&run, "console").len(), &run["changes"]["resolved"]), (0, &json!(0)), "{run:#}");
}
