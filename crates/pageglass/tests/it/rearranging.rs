//! An edit that clears a finding is held to the design around it.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, findings, page};

const GRID: &str = r#"<style>.grid { display: grid; grid-template-columns: repeat(3, 200px); gap: 16px }</style>
    <div class="grid"><div>The small plan</div><div>The middle plan</div><div>The large plan</div></div>
    <footer>It is <span id="clock"></span><script>clock.append(Date.now())</script></footer>"#;
const TITLE: &str = r#"<style>h2 { font-size: 71px }</style><h2>Extraordinarily</h2>"#;
const MENU: &str = r#"<style>nav { position: relative; margin-left: auto; width: 80px }
    .menu { position: absolute; left: 0; width: 220px; background: #eee }</style>
    <nav>Account<div class="menu">Settings, and all the rest</div></nav>"#;
const SKIP_LINK: &str = r##"<style>html { direction: rtl } .skip { position: absolute; top: 0; left: -9999px }</style>
    <a class="skip" href="#">Skip to the content</a>"##;
const NOTE: &str = r#"<style>:root { --faint: #aaa } @media (prefers-color-scheme: dark) { :root { --faint: #bbb } }
    .note { color: var(--faint) }</style><p class="note">Prices include tax</p>"#;

struct Audited {
    pipe: Pipe,
    body: &'static str,
    id: Value,
}

impl Audited {
    fn new(body: &'static str, rule: &str, widths: &[u32]) -> Self {
        let mut pipe = Pipe::in_project(Project::with_page(body), &[]);
        let run =
            pipe.ok(json!({ "cmd": "audit", "targets": "index.html", "only": rule, "width": widths, "cause_time": 0 }));
        let id = findings(&run, rule).first().unwrap_or_else(|| panic!("{run:#}"))["id"].clone();
        Self { pipe, body, id }
    }

    /// An empty reason stands for `fixed`.
    #[track_caller]
    fn assert_page(&mut self, body: &str, reason: &str) {
        self.pipe.project().write("index.html", page(body));
        let result = self.pipe.ok(json!({ "cmd": "recheck", "ids": [self.id] }))["results"][0].take();
        assert_eq!(result["status"], if reason.is_empty() { "fixed" } else { "needs_review" }, "{result:#}");
        assert!(result["reason"].as_str().unwrap_or_default().contains(reason), "{result:#}");
    }

    #[track_caller]
    fn assert_css(&mut self, css: &str, reason: &str) {
        self.assert_page(&format!("{}<style>{css}</style>", self.body), reason);
    }
}

const ON_PHONES: &str = "@media (max-width: 768px) { .grid { grid-template-columns: 1fr } }";

#[test]
fn a_grid_that_is_taken_apart_on_a_desktop_is_not_fixed() {
    let mut site = Audited::new(GRID, "layout_overflow", &[375]);
    let stacked = "at 1440 px, which was sound, div.grid has 1 side by side, where it had 3";
    site.assert_css(".grid { grid-template-columns: none }", stacked);
    let edited = GRID.replace("middle plan", "plan that most of our customers choose in the end");
    let restyle = "footer { display: flex; font-size: 12px } h1 { font-size: 20px; margin: 90px }";
    site.assert_page(&format!("<div>Some news</div>{edited}<style>{ON_PHONES} {restyle}</style>"), "");
}

mod exhaustive {
    use super::*;

    #[test]
    fn right_fixes_pass_after_a_sweep_too() {
        let mut site = Audited::new(GRID, "layout_overflow", &[]);
        for css in [
            ON_PHONES,
            ".grid { grid-template-columns: repeat(3, minmax(0, 1fr)) }",
            ".grid { grid-template-columns: repeat(auto-fit, minmax(200px, 1fr)) }",
            ".grid { display: flex; flex-wrap: wrap }",
            ".grid { overflow-x: auto }",
        ] {
            site.assert_css(css, "");
        }
        site.assert_css(".grid { display: block }", "at 1440 px, which was sound");
        assert_eq!(site.pipe.ok(json!({ "cmd": "recheck" }))["summary"]["fixed"], 0);
    }

    #[test]
    fn a_title_stays_large() {
        let mut site = Audited::new(TITLE, "layout_overflow", &[375]);
        site.assert_css(
            "h2 { font-size: 36px }",
            "at 1440 px, which was sound, the text of h2 becomes 36 px",
        );
        site.assert_css(
            "@media (width < 600px) { h2 { font-size: 14px } }",
            "at 375 px the text of h2 would shrink",
        );
        site.assert_css("h2 { font-size: clamp(32px, 9vw, 71px) }", "");
    }

    #[test]
    fn a_menu_floats_and_a_skip_link_stays_away() {
        let mut site = Audited::new(MENU, "layout_overflow", &[375]);
        site.assert_css(".menu { position: static; width: auto }", "div.menu would no longer float");
        site.assert_css(".menu { left: auto; right: 0 }", "");
        let mut site = Audited::new(SKIP_LINK, "layout_overflow", &[375]);
        site.assert_css(".skip { left: 0 }", "a.skip was hidden, and would show");
        site.assert_css(".skip { position: static }", "a.skip was hidden, and would show");
        site.assert_css(".skip { display: none }", "now hidden");
        site.assert_css(".skip { left: auto; inset-inline-start: -9999px }", "");
    }

    #[test]
    fn a_menu_that_exploring_opened_is_held_to_the_same() {
        let body = MENU
            .replace("Account<div", "<details><summary>Account</summary><div")
            .replace("</nav>", "</details></nav>");
        let project = Project::with_page(&body);
        let run = project.audit(&[
            "index.html",
            "--full",
            "--only",
            "layout_overflow",
            "--width",
            "375",
            "--cause-time",
            "0",
        ]);
        assert!(findings(&run, "layout_overflow")[0]["steps"].is_array(), "{run:#}");
        let status_with = |css: &str| {
            project.write("index.html", page(&format!("{body}<style>.menu {{ {css} }}</style>")));
            project.json(&["recheck"])["results"][0]["status"].take()
        };
        assert_eq!(
            ["position: static; width: auto", "left: auto; right: 0"].map(status_with),
            ["needs_review", "fixed"]
        );
    }

    #[test]
    fn a_colour_stays_legible_in_dark_mode() {
        let mut site = Audited::new(NOTE, "contrast_low", &[375]);
        site.assert_css(".note { color: #555 }", "too little contrast in dark mode");
        site.assert_page(&NOTE.replace("#aaa", "#555"), "");
    }
}
