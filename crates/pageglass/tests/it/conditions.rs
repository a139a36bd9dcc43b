//! Faults that show only under a condition.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server, field_of, findings, page, the_finding};

/// A label with no room to grow, a link parked to the left, and a box that is too wide whatever the condition.
const FRAGILE: &str = r##"<style>
#save {
  display: block;
  width: 110px;
  overflow: hidden;
  white-space: nowrap;
}
#skip {
  position: absolute;
  left: -9999px;
}
#wide { width: 400px }
</style>
<a id="skip" href="#save">Skip to content</a><a id="save" href="#wide">Save changes</a><p id="wide">Wide</p>"##;
const LAYOUT: [&str; 4] = ["--only", "layout_overflow,layout_clipped", "--width", "375"];
const NO_CAUSES: [&str; 2] = ["--cause-time", "0"];

fn audit(project: &Project, flags: &[&str]) -> Value {
    project.audit(&[&["index.html"], &LAYOUT[..], flags].concat())
}

fn conditions(run: &Value) -> Vec<String> {
    let told = |one: &Value| {
        format!("{} {}", one["selector"].as_str().unwrap(), one["condition"].as_str().unwrap_or("plain"))
    };
    let mut all: Vec<String> = run["findings"].as_array().unwrap().iter().map(told).collect();
    all.sort();
    all
}

#[test]
fn a_finding_names_its_condition_and_is_not_resolved_by_an_audit_without_it() {
    let project = Project::with_page(FRAGILE);
    let run = audit(&project, &[&["--vary", "rtl,long-text,text-spacing"], &NO_CAUSES[..]].concat());
    assert_eq!(conditions(&run), ["#save long-text", "#save text-spacing", "#skip rtl", "#wide plain"]);
    assert!(field_of(&run, "layout_overflow", "message")[0].ends_with("past the left edge under rtl"));
    assert_eq!(run["pages"][0]["varied"], json!(["rtl", "long-text", "text-spacing"]));

    let unasked = audit(&project, &NO_CAUSES);
    assert_eq!((conditions(&unasked), &unasked["resolved"]), (vec!["#wide plain".into()], &Value::Null));
    let id = findings(&run, "layout_clipped")[0]["id"].as_str().unwrap();
    assert_eq!(project.json(&["recheck", id])["results"][0]["status"], "unchanged");
}

#[test]
fn the_configs_condition_is_accepted_fixed_and_resolved() {
    let project = Project::with_page(&FRAGILE.replace("width: 400px", ""));
    project.write("pageglass.json", r#"{"vary": ["long-text"]}"#);
    let run = audit(&project, &[]);
    let finding = the_finding(&run, "layout_clipped");
    assert_eq!((&finding["cause"]["selector"], &finding["fix"]["verified"]), (&json!("#save"), &json!(true)));
    project.run(&["accept"]);
    assert_eq!(audit(&project, &["--vary", "none"])["changes"]["resolved"], 0);

    let written = project.run(&["fix", finding["id"].as_str().unwrap(), "--write"]);
    assert!(written.stdout.contains("1 fixed"), "{written:#?}");
    assert_eq!(audit(&project, &[])["resolved"][0]["id"], finding["id"]);
}

#[test]
fn a_live_page_is_given_back_as_it_was_and_a_wrong_name_is_refused() {
    let mut pipe = Pipe::with_page(FRAGILE);
    let before = pipe.eval("document.documentElement.outerHTML");
    let run = pipe.ok(json!({ "cmd": "audit", "live": true, "vary": ["rtl", "long-text"], "width": 375,
        "only": "layout_overflow,layout_clipped", "cause_time": 0 }));
    assert_eq!(conditions(&run), ["#save long-text", "#skip rtl", "#wide plain"]);
    assert_eq!(pipe.eval("document.documentElement.outerHTML"), before);
    pipe.refused(json!({ "cmd": "audit", "live": true, "vary": "ltr" }), "there is no condition \"ltr\"");
}

#[test]
fn dark_mode_is_found_however_the_page_switches_it() {
    let asks = r#"<script>if (matchMedia("(prefers-color-scheme: dark)").matches) document.body.id = "dim"</script>"#;
    let bootstrap = "[data-bs-theme=dark] { --ink: #eee } [data-bs-theme=dark] body { DARK }";
    let ways = [
        ("query", "@media (prefers-color-scheme: dark) { body { DARK } }", ""),
        ("class", "body.night-mode { DARK }", ""),
        ("attribute", "html[data-appearance=dark] body { DARK }", ""),
        ("script", "#dim { DARK }", asks),
        ("own", bootstrap, ""),
        ("root", ".dark body { DARK }", ""),
        // The query is only one half of this one, and the script's half mends it.
        (
            "halves",
            "@media (prefers-color-scheme: dark) { body { DARK } } #dim p { color: #eee !important }",
            asks,
        ),
        // Neither is a dark mode that the page has.
        ("section", ".dark { DARK }", ""),
        ("framework", &format!(":root {{ --bs-body-font-family: Arial }} {bootstrap}"), ""),
    ];
    let project = Project::new();
    let files = ways.map(|(name, css, script)| {
        let css = css.replace("DARK", "background: #111; color: #eee");
        let body = format!(r#"<style>{css}</style><p id="{name}" style="color: #333">A note</p>{script}"#);
        project.write(&format!("{name}.html"), page(&body).replace("light dark", "light"));
        format!("{name}.html")
    });
    let flags = ["--only", "theme_dark_mode_broken", "--width", "375", "--cause-time", "0"];
    let run = project.audit(&[&files.each_ref().map(String::as_str)[..], &flags].concat());
    assert_eq!(
        conditions(&run),
        ["#attribute dark", "#class dark", "#own dark", "#query dark", "#root dark", "#script dark"]
    );
    assert!(run["pages"].as_array().unwrap().iter().all(|page| page["not_checked"] == json!([])));
}

#[test]
fn a_fix_that_would_spoil_light_mode_is_not_offered() {
    let body = r#"<style>#dim { background: #111; color: #eee } #note { color: #333 }</style><p id="note">A note</p>
        <script>if (matchMedia("(prefers-color-scheme: dark)").matches) document.body.id = "dim"</script>"#;
    let server = Server::start();
    server.route("/", Response::html(page(body).replace("light dark", "light")));
    let run = Project::new().audit(&[
        &server.url("/"),
        "--only",
        "contrast_low",
        "--vary",
        "dark",
        "--width",
        "375",
    ]);
    let finding = the_finding(&run, "theme_dark_mode_broken");
    assert_eq!((&finding["cause"]["selector"], &finding["fix"]), (&json!("#note"), &Value::Null));
    assert!(finding["no_fix"].as_str().unwrap().contains("without dark"), "{finding:#}");
}

#[test]
fn under_forced_colors_a_ring_of_shadow_gets_a_transparent_outline() {
    let project = Project::with_page(
        r#"<style>#send:focus-visible { outline: none; box-shadow: 0 0 0 3px #03c }
        #hero { background: linear-gradient(#000, #113); color: #fff }</style>
        <button id="send">Send</button> <button>Cancel</button><p id="hero">White on a picture</p>"#,
    );
    let only = "focus_visible_missing,contrast_low";
    let run = project.audit(&["index.html", "--only", only, "--vary", "forced-colors", "--width", "375"]);
    assert_eq!(conditions(&run), ["#send forced-colors"]);
    assert_eq!(run["findings"][0]["fix"]["change"], "outline: 2px solid transparent");
}

mod exhaustive {
    use super::*;

    #[test]
    fn what_an_engine_cannot_emulate_is_not_checked_and_the_rest_is() {
        let flags = ["--vary", "rtl,forced-colors", "--engine", "firefox", "--cause-time", "0"];
        let run = audit(&Project::with_page(FRAGILE), &flags);
        assert_eq!(conditions(&run), ["#skip rtl", "#wide plain"]);
        let gap = json!({ "rule": "vary forced-colors", "reason": "firefox cannot emulate forced colours", "kind": "unsupported" });
        assert_eq!(run["pages"][0]["not_checked"], json!([gap]));
    }
}
