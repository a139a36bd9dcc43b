//! The guilty declaration, its file and line, and a fix that was tried.

mod colors;
pub mod layouts;

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server, findings, page, the_finding};

/// A loaded machine must not decide what a test sees.
const UNHURRIED: [&str; 2] = ["--cause-time", "120"];

fn audit(project: &Project, arguments: &[&str]) -> Value {
    let time: &[&str] = if arguments.contains(&UNHURRIED[0]) { &[] } else { &UNHURRIED };
    project.audit(&[arguments, time].concat())
}

/// `file:line property: value (via)`
fn blamed(finding: &Value) -> String {
    let cause = &finding["cause"];
    let text = |name: &str| cause[name].as_str().unwrap_or("?").to_owned();
    format!("{}:{} {}: {} ({})", text("file"), cause["line"], text("property"), text("value"), text("via"))
}

fn overflow_at_700(project: &Project, target: &str) -> Value {
    the_finding(&audit(project, &[target, "--only", "layout_overflow", "--width", "700"]), "layout_overflow")
        .clone()
}

fn apply(project: &Project, patch: &Value) {
    project.write("fix.patch", patch.as_str().unwrap());
    let applied = project.spawn("git", &["apply", "fix.patch"]).finish();
    assert_eq!(applied.code, Some(0), "{}", applied.stderr);
}

const PLANS: &str = r#"<link rel="stylesheet" href="css/site.css"><div class="plans" id="plans">Plans</div>"#;

fn with_sheet(body: &str, css: &str) -> Project {
    let project = Project::with_page(body);
    project.write("css/site.css", css);
    project
}

#[test]
fn the_winning_declaration_is_named_among_decoys_and_its_patch_mends_the_page() {
    let project = with_sheet(
        PLANS,
        ".plans {\n  min-width: 900px;\n  padding: 4px;\n}\n.other { min-width: 804px }\n.plans { min-width: 100px; width: 50% }\n\
         @media (min-width: 700px) {\n  .plans {\n    box-sizing: border-box;\n    min-width: 804px;\n  }\n}\n",
    );
    let run = audit(&project, &[".", "--only", "layout"]);
    let finding = the_finding(&run, "layout_overflow");
    assert_eq!(blamed(finding), "css/site.css:10 min-width: 804px (served)");
    assert_eq!(
        (&finding["fix"]["css"], &finding["fix"]["verified"]),
        (&json!("@media (min-width: 700px) { .plans { min-width: min(804px, 100%) } }"), &json!(true))
    );

    let evidence = &project.json(&["evidence", finding["id"].as_str().unwrap()])["evidence"][0];
    let [before, after] =
        ["crop", "crop_after"].map(|name| std::fs::read(evidence[name].as_str().unwrap()).unwrap());
    assert_ne!(before, after);
    apply(&project, &evidence["fix"]["patch"]);
    assert_eq!(audit(&project, &[".", "--only", "layout"])["findings"], json!([]));
}

#[test]
fn style_elements_and_attributes_are_placed_in_their_document_whatever_its_line_ends() {
    let project = Project::new();
    let body = "<style>\n.a { color: #111 }\n.a {\n  margin: 0 -90px 0 0;\n}\n</style>\n<p class=\"a\" id=\"a\">A</p>\n<p id=\"b\" style=\"top:0;width:900px\">B</p>";
    project.write("index.html", format!("\u{feff}{}", page(body).replace('\n', "\r\n")));
    let run = audit(&project, &["index.html", "--only", "layout_overflow", "--width", "700"]);
    let mut causes: Vec<String> = findings(&run, "layout_overflow").into_iter().map(blamed).collect();
    causes.sort();
    assert_eq!(causes, ["index.html:11 width: 900px (served)", "index.html:7 margin: 0 -90px 0 0 (served)"]);
}

/// Line 1, column 8 of the served sheet is line 5, column 5 of the source.
const MAPPED_CSS: &str = ".plans{min-width:804px}";
const SCSS: &str = "$wide: 804px;\n\nmain {\n  .plans {\n    min-width: $wide;\n  }\n}\n";

fn map() -> Value {
    json!({ "version": 3, "sources": ["../scss/site.scss"], "names": [], "mappings": "AAGE,OACE" })
}

#[test]
fn linked_inline_indexed_and_header_maps_lead_to_the_source() {
    let indexed =
        json!({ "version": 3, "sections": [{ "offset": { "line": 0, "column": 0 }, "map": map() }] });
    let inline = format!("data:application/json,{}", map().to_string().replace('"', "%22"));
    let commented = |reference: &str| {
        Response::new("text/css", format!("{MAPPED_CSS}\n/*# sourceMappingURL={reference} */"))
    };
    let project = Project::new();
    project.write("scss/site.scss", SCSS);
    let mut pipe = Pipe::start(&project, &[]);
    for sheet in [
        commented("plain.map"),
        commented("indexed.map"),
        commented(&inline),
        Response::new("text/css", MAPPED_CSS).header("SourceMap", "plain.map"),
    ] {
        let server = Server::with_page(PLANS);
        server.route("/css/site.css", sheet).route("/css/plain.map", Response::text(&map().to_string()));
        server.route("/css/indexed.map", Response::text(&indexed.to_string()));
        let run = pipe.ok(json!({ "cmd": "audit", "targets": server.url("/"), "only": "layout_overflow", "width": 700, "cause_time": 120 }));
        let finding = the_finding(&run, "layout_overflow");
        assert_eq!(blamed(finding), "scss/site.scss:5 min-width: $wide (source_map)");
        assert!(finding["fix"]["patch"].as_str().unwrap().contains("\n-    min-width: $wide;\n"));
    }
}

#[test]
fn lockdown_holds_for_a_source_map() {
    let (server, forbidden) = (Server::with_page(PLANS), Server::start());
    server.route(
        "/css/site.css",
        Response::new(
            "text/css",
            format!("{MAPPED_CSS}\n/*# sourceMappingURL={} */", forbidden.url("/a.map")),
        ),
    );
    let run = audit(
        &Project::new(),
        &[&server.url("/"), "--only", "layout_overflow", "--width", "700", "--lockdown"],
    );
    assert_eq!(blamed(the_finding(&run, "layout_overflow")), "/css/site.css:1 min-width: 804px (served)");
    assert_eq!(forbidden.connections(), 0);
}

#[test]
fn a_search_names_one_place_or_gives_the_served_one() {
    let server =
        Server::with_page(r#"<link rel="stylesheet" href="/a.css"><div class="_plans_1x2y3_2">Plans</div>"#);
    server.route("/a.css", Response::new("text/css", "._plans_1x2y3_2{min-width:804px}"));
    let project = Project::new();
    project.write("src/Plans.module.css", "\n.plans {\n  min-width: 804px;\n}\n");
    assert_eq!(
        blamed(&overflow_at_700(&project, &server.url("/"))),
        "src/Plans.module.css:3 min-width: 804px (search)"
    );
    project.write("src/Twin.module.css", ".plans { min-width: 804px }");
    assert_eq!(blamed(&overflow_at_700(&project, &server.url("/"))), "/a.css:1 min-width: 804px (served)");
}

#[test]
fn a_utility_class_is_named_where_it_is_used() {
    let project = with_sheet(
        r#"<link rel="stylesheet" href="css/site.css">
<div id="plans" class="p-2 min-w-[804px]">Plans</div>"#,
        r".p-2 { padding: 8px } .min-w-\[804px\] { min-width: 804px }",
    );
    let finding = overflow_at_700(&project, ".");
    assert_eq!(
        (blamed(&finding).as_str(), &finding["cause"]["class"]),
        ("index.html:5 min-width: 804px (served)", &json!("min-w-[804px]"))
    );
    assert_eq!(finding["fix"]["css"], "#plans { min-width: auto !important }");
}

#[test]
fn a_sheet_from_another_origin_is_experimented_on_too() {
    let cdn = Server::start();
    cdn.route("/lib.css", Response::new("text/css", "p { top: 0 }\n.plans { min-width: 804px }"));
    let url = cdn.cross_site_url("/lib.css");
    let server = Server::with_page(&PLANS.replace("css/site.css", &url));
    let finding = overflow_at_700(&Project::new(), &server.url("/"));
    assert_eq!(
        (blamed(&finding), &finding["fix"]["verified"]),
        (format!("{url}:2 min-width: 804px (served)"), &json!(true))
    );
}

#[test]
fn text_size_and_target_size_have_causes_and_each_experiment_is_undone() {
    let project = with_sheet(
        r#"<link rel="stylesheet" href="css/site.css">
        <p id="small">Small</p><div><button id="a" aria-label="Back"></button><button aria-label="On"></button></div>"#,
        "#small { font-size: 0.625rem }\nbutton { width: 16px; height: 16px; padding: 0 }\n",
    );
    let run = audit(&project, &[".", "--only", "text_tiny,tap_target_small", "--width", "700"]);
    let of = |selector: &str| {
        let finding = run["findings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|finding| finding["selector"] == selector)
            .unwrap();
        assert_eq!(finding["fix"]["verified"], true, "{finding:#}");
        format!("{} -> {}", blamed(finding), finding["fix"]["change"].as_str().unwrap())
    };
    assert_eq!(of("#small"), "css/site.css:1 font-size: 0.625rem (served) -> font-size: 0.75rem");
    assert_eq!(of("#a"), "css/site.css:2 width: 16px (served) -> width: 24px; height: 24px");
}

#[test]
fn a_fix_that_breaks_something_else_is_not_offered() {
    let project = Project::with_page(
        r#"<div style="position: relative; height: 90px"><p id="wide" style="margin: 0; white-space: nowrap">A line that is far too long to fit across the narrow screen of a phone</p>
        <b style="position: absolute; top: 24px">Pinned right under the line</b></div>"#,
    );
    let run = audit(&project, &["index.html", "--only", "layout_overflow", "--width", "375"]);
    let finding = the_finding(&run, "layout_overflow");
    assert_eq!((&finding["cause"]["property"], &finding["fix"]), (&json!("white-space"), &Value::Null));
    assert!(finding["no_fix"].as_str().unwrap().contains("layout_overlap"), "{finding:#}");
}

#[test]
fn an_element_with_no_rule_gets_one_after_that_of_a_box_around_it() {
    let finding = overflow_at_700(
        &Project::with_page(&format!("<p id=\"url\">{}</p>", "example".repeat(30))),
        "index.html",
    );
    assert_eq!(
        (blamed(&finding).as_str(), &finding["fix"]["css"]),
        ("index.html:2 overflow-wrap: break-word (served)", &json!("p { overflow-wrap: break-word }"))
    );
}

#[test]
fn evidence_finds_on_demand_what_the_audit_had_no_time_for() {
    let project = with_sheet(PLANS, ".plans { min-width: 804px }\n");
    let run = project.audit(&[".", "--only", "layout_overflow", "--width", "700", "--cause-time", "0"]);
    let finding = the_finding(&run, "layout_overflow");
    assert_eq!(finding["cause"], Value::Null);
    let evidence = project.json(&["evidence", finding["id"].as_str().unwrap()]);
    assert_eq!(blamed(&evidence["evidence"][0]), "css/site.css:1 min-width: 804px (served)");
    assert_eq!(project.json(&["report"])["run"], run["run"], "the audit is still the latest run");
}

#[test]
fn exceptions_and_requests_name_the_apps_line_before_a_librarys() {
    let project =
        Project::with_page(r#"<script src="vendor/lib.js"></script><script src="app.js"></script>"#);
    project.write(
        "vendor/lib.js",
        "function get(url) { fetch(url) }\nfunction must(value) { throw new Error('no value') }",
    );
    project.write("app.js", "// The app\nget('/missing.json');\nmust(null);\n");
    let run = audit(&project, &[".", "--only", "uncaught_exception,network", "--width", "700"]);
    let place =
        |rule| json!([the_finding(&run, rule)["cause"]["file"], the_finding(&run, rule)["cause"]["line"]]);
    assert_eq!([place("network"), place("uncaught_exception")], [json!(["app.js", 2]), json!(["app.js", 3])]);
    assert_eq!(
        the_finding(&run, "uncaught_exception")["data"]["stack"],
        json!(["must vendor/lib.js:2", "app.js:3"])
    );
}

#[test]
fn a_fix_may_not_cover_text_whole_or_take_its_background_away() {
    let project = Project::with_page(
        r##"<style>
        nav { height: 44px; background: #123 } nav a { float: left; width: 200px; line-height: 44px; color: #fff }
        .pair { position: relative; clear: both; height: 300px } .pair p { position: absolute; width: 220px; background: #eef }
        </style><nav><a href="#1">Home</a><a href="#2">Shop</a></nav>
        <div class="pair"><p style="left: 0">The free plan has one seat and all that a small team needs to start</p>
        <p style="right: 0">The paid plan has ten seats and all that a large team needs to grow</p></div>"##,
    );
    let run =
        audit(&project, &["index.html", "--only", "layout_protrusion,layout_overlap", "--width", "375"]);
    let fix = &the_finding(&run, "layout_protrusion")["fix"];
    assert_eq!(
        json!([fix["change"], fix["verified"]]),
        json!(["min-height: 44px; display: flow-root in place of height", true])
    );
    assert_ne!(the_finding(&run, "layout_overlap")["fix"]["change"], "width: auto");
}

#[test]
fn lookalikes_with_different_causes_are_different_groups() {
    let project = with_sheet(
        r#"<link rel="stylesheet" href="css/site.css"><p id="a">One</p><p id="b">Two</p>"#,
        "#a { min-width: 800px }\n#b { width: 900px }\n",
    );
    let run = audit(&project, &[".", "--only", "layout_overflow", "--width", "700"]);
    let [one, other] = findings(&run, "layout_overflow")[..] else { panic!("{run:#}") };
    assert_eq!(
        [blamed(one), blamed(other)],
        ["css/site.css:2 width: 900px (served)", "css/site.css:1 min-width: 800px (served)"]
    );
    assert_ne!(one["group"], other["group"]);
}

#[test]
fn a_change_that_would_break_other_widths_is_limited_to_the_findings() {
    let project = with_sheet(
        r#"<link rel="stylesheet" href="css/site.css"><p class="nav">Home Products Pricing About Contact Careers Blog Support</p><p>Text below the bar</p>"#,
        ".nav { white-space: nowrap }\n@media (min-width: 900px) and (max-width: 1100px) { .nav { width: 150px; height: 24px } }\n",
    );
    let fix = the_finding(&audit(&project, &[".", "--only", "layout"]), "layout_overflow")["fix"].clone();
    assert!(
        fix["verified"] == true && fix["css"].as_str().unwrap().starts_with("@media (max-width: 4"),
        "{fix:#}"
    );
    apply(&project, &fix["patch"]);
    assert_eq!(audit(&project, &[".", "--only", "layout"])["findings"], json!([]));
}
