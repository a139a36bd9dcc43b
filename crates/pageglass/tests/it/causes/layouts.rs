//! Layout faults as people commit them: the cause, the fix that their author would write, and the fixes to refuse.

use serde_json::Value;

use super::{apply, audit};
use crate::support::{Project, side_by_side};

const WORDS: &str = "The allotment opens at seven and closes at dusk, and the gate code changes each month.";
const LISTING: &str = r#"<pre tabindex="0">gauge record --site riverside --row north-14 --unit millimetres --since yesterday --append</pre>"#;

pub fn site(css: &str, body: &str) -> Project {
    let project = Project::with_page(&format!(r#"<link rel="stylesheet" href="site.css">{body}"#));
    project.write("site.css", css);
    project
}

pub fn faults(project: &Project, flags: &[&str]) -> Vec<Value> {
    let run = audit(project, &[&[".", "--only", "layout"], flags].concat());
    run["findings"].as_array().unwrap().iter().filter(|one| one["severity"] != "info").cloned().collect()
}

/// The first finding of a page that has one group.
fn the_fault(project: &Project, flags: &[&str]) -> Value {
    let found = faults(project, flags);
    assert!(
        found.iter().all(|one| one["group"] == found[0]["group"] && one["fix"] == found[0]["fix"]),
        "{found:#?}"
    );
    found[0].clone()
}

/// The sheet with its one fault's patch applied, which must leave the page with no finding.
pub fn mended(project: &Project, flags: &[&str]) -> (Value, String) {
    let fault = the_fault(project, flags);
    assert_eq!(fault["fix"]["verified"], true, "{fault:#}");
    apply(project, &fault["fix"]["patch"]);
    assert_eq!(faults(project, &["--cause-time", "0"]), [] as [Value; 0]);
    (fault, std::fs::read_to_string(project.path().join("site.css")).unwrap())
}

#[test]
fn a_missing_declaration_is_the_cause_at_the_rule_that_should_get_it() {
    let css = ".shell { display: flex; }\n.content {\n  flex: 1;\n}\npre { overflow-x: auto; }\n";
    let body = format!(r#"<div class="shell"><div class="content"><p>{WORDS}</p>{LISTING}</div></div>"#);
    let (fault, sheet) = mended(&site(css, &body), &[]);
    let cause = &fault["cause"];
    assert_eq!(
        (&cause["line"], &cause["missing"], &cause["property"]),
        (&2.into(), &true.into(), &"min-width".into())
    );
    assert_eq!(
        cause["why"],
        "div.content is a flex item that cannot shrink below its pre: it needs min-width: 0"
    );
    assert_eq!(sheet, css.replace("flex: 1;\n", "flex: 1;\n  min-width: 0;\n"));
}

#[test]
fn columns_are_stacked_only_under_the_projects_breakpoint_even_if_one_width_was_audited() {
    let css = ".docs { display: grid; grid-template-columns: 260px 1fr 220px; gap: 32px; }\n\
               @media (max-width: 45em) { h1 { font-size: 24px; } }\n";
    let body = format!(r#"<div class="docs"><p>Contents</p><p>{WORDS}</p><p>Notes on the gate</p></div>"#);
    let (_, sheet) = mended(&site(css, &body), &["--width", "375"]);
    assert_eq!(
        sheet.lines().nth(1),
        Some("@media (max-width: 45em) { .docs { grid-template-columns: 1fr; } }")
    );
}

#[test]
fn labels_that_mean_something_by_their_place_are_one_group_and_stay_there() {
    let label = |month: usize| format!(r#"<span style="left: {}px">Month {month}</span>"#, month * 110);
    let labels: String = (0..7).map(label).collect();
    let css =
        ".axis { position: relative; height: 30px } .axis span { position: absolute; white-space: nowrap }";
    let found = faults(&site(css, &format!(r#"<div class="axis">{labels}</div>"#)), &["--width", "375"]);
    assert!(found.len() > 1 && found.iter().all(|one| one["group"] == found[0]["group"]), "{found:#?}");
    assert!(found.iter().all(|one| one["fix"].is_null()) && found[0]["no_fix"].is_string(), "{found:#?}");
}

mod exhaustive {
    use super::*;

    #[test]
    fn each_kind_gets_the_fix_that_its_author_would_write() {
        let cards = format!(r#"<div class="a">{}</div>"#, format!("<p>{WORDS}</p>").repeat(3));
        let buttons = format!(r#"<div class="a">{}</div>"#, "<button>Export everything</button>".repeat(5));
        let tabs = format!(r#"<nav class="a">{}</nav>"#, r##"<a href="#a">Vegetables</a>"##.repeat(7));
        let picture = r#"<img class="a" alt="Plan" width="700" height="300" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='700' height='300'/>">"#;
        let text = format!(r#"<p class="a">{WORDS}</p><p>Next</p>"#);
        let kinds = [
            (".a { display: grid; grid-template-columns: 1fr; } pre { overflow-x: auto; }", format!(r#"<div class="a"><div>{LISTING}</div></div>"#), "grid-template-columns: minmax(0, 1fr)"),
            (".a { display: grid; grid-template-columns: repeat(auto-fit, minmax(420px, 1fr)); }", cards.clone(), "grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr))"),
            (".a { display: grid; max-width: 900px; grid-template-columns: repeat(3, 300px); }", cards, "grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr))"),
            (".a { display: flex; } button { white-space: nowrap; }", buttons, "flex-wrap: wrap"),
            (".a { display: flex; justify-content: center; overflow-x: auto; } a { flex: none; padding: 12px; }", tabs, "justify-content: safe center"),
            (".a { display: block; }", picture.into(), "max-width: 100%; height: auto"),
            (".a { color: #111; }", format!(r#"<p class="a">{}</p>"#, "example".repeat(12)), "overflow-wrap: break-word"),
            (".a { width: 480px; background: #eee; }", text.clone(), "max-width: 480px in place of width"),
            (".a { min-width: 500px; }", text.clone(), "delete min-width"),
            (".a { white-space: nowrap; }", text.clone(), "delete white-space"),
            (".a { height: 24px; overflow: hidden; }", text.clone(), "min-height: 24px in place of height"),
            (".a { width: 100%; padding: 0 24px; }", text, "box-sizing: border-box"),
            (".a { font-size: 71px; }", r#"<h2 class="a">Unforgettable</h2>"#.into(), "font-size: clamp(2.75rem, 13.5vw, 71px)"),
            (".a { width: 90px; overflow: hidden; white-space: nowrap; }", r#"<button class="a">Buchung stornieren</button>"#.into(), "min-width: 90px in place of width"),
            (
                ".a { position: absolute; left: 0; width: 200px; } .b { position: relative; width: 60px; margin-left: auto; }",
                r##"<div class="b">Menu<div class="a"><a href="#a">Your bookings and payments</a></div></div>"##.into(),
                "right: 0 in place of left",
            ),
            (
                ".b { position: relative; width: 200px; overflow: hidden; } .a { position: absolute; left: 120px; top: 0; white-space: nowrap; }",
                r##"<div class="b">Card<div class="a"><a href="#a">Rename this card</a></div></div>"##.into(),
                "overflow: visible",
            ),
            (
                ".b { position: relative; z-index: 1; } .a { position: absolute; top: 30px; z-index: 99; background: #eee; } .c { position: relative; z-index: 2; height: 90px; background: #def; }",
                r##"<div class="b">Card<div class="a"><a href="#a">Rename this card</a></div></div><div class="c"></div>"##.into(),
                "z-index: 3",
            ),
            (
                ".b { display: flex; } .a { overflow: hidden; white-space: nowrap; }",
                format!(r#"<div class="b"><p>{WORDS}</p><button class="a">Save changes</button></div>"#),
                "flex-shrink: 0",
            ),
            (
                ".a { display: flex; } input { flex: 1; font-size: 30px; }",
                r#"<div class="a"><input aria-label="Email"><button>Subscribe</button></div>"#.into(),
                "min-width: 0",
            ),
            (
                ".a { display: grid; grid-template-columns: 130px 1fr; gap: 16px; min-height: 600px; } .b { display: flex; } button { white-space: nowrap; }",
                r#"<div class="a"><p>Notes</p><div style="min-width: 0"><div class="b"><button>Export everything</button><button>Import everything</button></div></div></div>"#.into(),
                "grid-template-columns: 1fr at (max-width: 420px)",
            ),
            (
                ".a { display: grid; } .b { display: flex; } @media (max-width: 700px) { .c { width: 744px; } }",
                r#"<div class="a"><div><div class="b"><p>Back</p><p class="c">New here?</p></div></div></div>"#.into(),
                "delete width",
            ),
            (
                "html { direction: rtl; } .a { position: absolute; left: -9999px; }",
                r##"<a class="a" href="#a">Skip</a>"##.into(),
                "inset-inline-start: -9999px in place of left",
            ),
            (
                "body { margin: 0 !important; } .a { position: relative; } .b { position: absolute; right: -90px; width: 200px; height: 9px; background: #eee; }",
                r#"<div class="a"><div class="b"></div></div>"#.into(),
                "overflow-x: clip",
            ),
            (
                "@media (max-width: 768px) { .a { display: none; } } @media (min-width: 768px) { .b { display: none; } }",
                r##"<nav><a class="a" href="#a">All the links</a><button class="b">Menu</button></nav>"##.into(),
                "@media (max-width: 767px)",
            ),
        ];
        side_by_side(kinds, |(css, body, change)| {
            let (fault, _) = mended(&site(&format!("{css}\n"), &body), &[]);
            assert_eq!(fault["fix"]["change"], change, "{css}");
        });
    }

    #[test]
    fn a_finding_of_the_keyboard_that_the_fix_clears_is_in_its_group() {
        let css = ".a { display: flex; justify-content: center; overflow-x: auto; margin: -16px; } a { flex: none; padding: 16px; }";
        let tabs: String =
            ["Overview", "Vegetables", "Soft fruit", "Orchard", "Flowers", "Beehives", "Compost"]
                .map(|tab| format!(r##"<a href="#a">{tab}</a>"##))
                .concat();
        let run = audit(
            &site(css, &format!(r#"<nav class="a">{tabs}</nav>"#)),
            &[".", "--only", "layout,focus_lost", "--width", "375"],
        );
        let all = run["findings"].as_array().unwrap();
        let lost = all.iter().find(|one| one["rule"] == "focus_lost").unwrap();
        assert_eq!(lost["cause"]["property"], "justify-content");
        assert!(all.len() > 1 && all.iter().all(|one| one["group"] == lost["group"]), "{all:#?}");
    }

    #[test]
    fn a_fault_behind_another_is_mended_with_it_and_only_where_it_holds() {
        let css = ".page { display: grid; grid-template-columns: 1fr; }\npre { overflow-x: auto; }\n\
                   .pair { display: grid; grid-template-columns: 2fr 1fr; font-size: 24px; }\n";
        let body = format!(
            r#"<div class="page"><div><div class="pair"><p>Mitgliederversammlung</p><p>Gartenordnung</p></div>{LISTING}</div></div>"#
        );
        let (_, sheet) = mended(&site(css, &body), &[]);
        assert!(
            sheet.starts_with(".page { display: grid; grid-template-columns: minmax(0, 1fr); }\n"),
            "{sheet}"
        );
        assert!(
            sheet.ends_with("\n@media (max-width: 460px) { .pair { grid-template-columns: 1fr; } }\n"),
            "{sheet}"
        );
    }

    #[test]
    fn columns_stay_as_they_are_up_to_the_end_of_their_own_query() {
        let css = ".a { display: grid; grid-template-columns: repeat(4, 1fr); } p { min-width: 190px; }\n\
                   @media (max-width: 1000px) { .a { grid-template-columns: repeat(2, 1fr); } }\n";
        let body = format!(r#"<div class="a">{}</div>"#, "<p>Card</p>".repeat(4));
        let (fault, _) = mended(&site(css, &body), &[]);
        assert!(!fault["fix"]["change"].as_str().unwrap().ends_with("1fr))"), "{fault:#}");
    }

    #[test]
    fn a_fault_that_two_rules_share_gets_one_fix_for_both() {
        let css = ".page { display: grid; grid-template-columns: 200px 1fr; }\npre { overflow-x: auto; }\n\
                   @media (max-width: 600px) { .page { grid-template-columns: 1fr; } }\n";
        let body = format!(r#"<div class="page"><p>Contents</p><div>{LISTING}</div></div>"#);
        assert_eq!(mended(&site(css, &body), &[]).0["fix"]["change"], "min-width: 0 on .page > div");
    }

    #[test]
    fn a_new_scroller_is_opened_to_the_keyboard() {
        let cells = "<td>Unbreakable</td>".repeat(8);
        let project = site(
            ".wrap { margin: 0; }\n",
            &format!(r#"<div class="wrap"><table><tr>{cells}</tr></table></div>"#),
        );
        let (fault, sheet) = mended(&project, &[]);
        assert_eq!(fault["fix"]["change"], r#"overflow-x: auto, and tabindex="0" on div.wrap"#);
        assert_eq!(sheet, ".wrap { margin: 0; overflow-x: auto; }\n");
        let page = std::fs::read_to_string(project.path().join("index.html")).unwrap();
        assert!(page.contains(r#"<div tabindex="0" class="wrap">"#), "{page}");
    }

    #[test]
    fn a_dependencys_rule_is_overridden_in_the_projects_own_sheet() {
        let project = Project::with_page(&format!(
            r#"<link rel="stylesheet" href="vendor/kit.css"><link rel="stylesheet" href="site.css"><p class="note">{WORDS}</p>"#
        ));
        project.write("vendor/kit.css", ".note { white-space: nowrap }\n");
        project.write("site.css", "h1 {\n  margin: 0;\n}\n");
        let (fault, sheet) = mended(&project, &[]);
        assert_eq!(crate::causes::blamed(&fault), "site.css:1 white-space: normal (served)");
        assert_eq!(sheet, "h1 {\n  margin: 0;\n}\n\n.note {\n  white-space: normal;\n}\n");
    }

    #[test]
    fn the_css_of_a_fix_leaves_later_rules_in_force() {
        let css =
            ".a { height: 24px; overflow: hidden; }\n@media (min-width: 900px) { .a { height: 90px; } }\n";
        let fault = the_fault(&site(css, &format!(r#"<p class="a">{WORDS}</p>"#)), &[]);
        assert_eq!(
            fault["fix"]["css"],
            ".a { height: auto; min-height: 24px }\n@media (min-width: 900px) { .a { height: 90px } }"
        );
    }

    #[test]
    fn fixes_that_hold_alone_and_not_together_are_told() {
        let css = ".row { display: flex; width: 200px; overflow: hidden; white-space: nowrap; }\n\
                   .a, .b { flex: none; }\n.a { font-size: 9px; }\n.b { font-size: 9px; }\n";
        let body = r#"<div class="row"><span class="a">nnnnnnnnnnnnnnnn</span><span class="b">nnnnnnnnnnnnnnnn</span></div>"#;
        let found = faults(&site(css, body), &[]);
        let notes: Vec<bool> = found.iter().map(|one| one["fix"]["note"].is_string()).collect();
        assert!(found.iter().all(|one| one["fix"]["verified"] == true), "{found:#?}");
        assert_eq!(notes, [false, true], "{found:#?}");
    }
}
