//! What has too little room: its cause, and the fix that its author would write.

use serde_json::Value;

use crate::support::{Project, side_by_side};

const WORDS: &str =
    "Tell me whenever a plot next to mine becomes free, and whenever the committee changes its fees.";
const ICON: &str =
    r#"<svg width="24" height="24" viewBox="0 0 24 24"><circle cx="12" cy="12" r="12"/></svg>"#;
/// Green, 48 px square.
const PHOTO: &str = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAADAAAAAwCAMAAABg3Am1AAAABlBMVEUAAAAoblrj+VBUAAAAAnRSTlMA/1uRIrUAAAAgSURBVHjaY2AkETCMahjVMKphVMOohlENoxpGNYwsDQBjlwkB1UTeRAAAAABJRU5ErkJggg==";

fn warnings(project: &Project, cause_time: &str) -> Vec<Value> {
    let run = project.audit(&[".", "--only", "layout", "--width", "375", "--cause-time", cause_time]);
    run["findings"].as_array().unwrap().iter().filter(|one| one["severity"] != "info").cloned().collect()
}

/// The page has one finding, of `rule`. Its cause is on the sheet's last line, and its patch mends the page by `change`.
fn assert_mended(rule: &str, css: &str, body: &str, change: &str) {
    let project = Project::with_page(&format!(r#"<link rel="stylesheet" href="site.css">{body}"#));
    project.write("site.css", format!("{css}\n"));
    let found = warnings(&project, "120");
    let [fault] = &found[..] else { panic!("{css}: {found:#?}") };
    assert_eq!(
        (&fault["rule"], &fault["cause"]["line"], &fault["fix"]["change"]),
        (&rule.into(), &css.lines().count().into(), &change.into()),
        "{fault:#}"
    );
    project.write("fix.patch", fault["fix"]["patch"].as_str().unwrap());
    assert_eq!(project.spawn("git", &["apply", "fix.patch"]).finish().code, Some(0));
    assert_eq!(warnings(&project, "0"), [] as [Value; 0]);
}

#[test]
fn a_squeezed_avatar_is_not_also_distorted_and_its_wrapper_is_told_not_to_shrink() {
    let css = ".row { display: flex; }\nimg { width: 40px; height: 40px; max-width: 100%; }\n.face { padding: 2px; }";
    let body =
        format!(r#"<div class="row"><div class="face"><img alt="" src="{PHOTO}"></div><p>{WORDS}</p></div>"#);
    assert_mended("layout_squashed", css, &body, "flex-shrink: 0");
}

mod exhaustive {
    use super::*;

    #[test]
    fn each_kind_gets_the_fix_that_its_author_would_write() {
        let [squashed, broken, clipped] = ["layout_squashed", "layout_word_broken", "layout_clipped"];
        let cases = [
            (
                squashed,
                ".a { display: flex; }\n.a svg { fill: teal; }",
                format!(r#"<p class="a">{ICON}{WORDS}</p>"#),
                "flex-shrink: 0",
            ),
            (
                squashed,
                ".a { display: flex; }\n.a::before { content: ''; width: 12px; height: 12px; background: teal; }",
                format!(r#"<p class="a">{WORDS}</p>"#),
                "flex-shrink: 0",
            ),
            (
                broken,
                "td { padding: 4px; }\n.a { overflow-wrap: anywhere; }",
                format!(r#"<table class="a"><tr><td>rotation<td>{WORDS} {WORDS}</table>"#),
                "overflow-wrap: break-word",
            ),
            (
                broken,
                ".a { word-break: break-all; }",
                format!(r#"<p class="a">{WORDS} {WORDS}</p>"#),
                "overflow-wrap: break-word in place of word-break",
            ),
            (
                clipped,
                ".a { font-size: 40px; line-height: 0.9; overflow: hidden; }",
                r#"<p class="a">Spring jobs</p>"#.into(),
                "line-height: 1.25",
            ),
            (
                clipped,
                ".a { width: 80px; }",
                r#"<select class="a" aria-label="Type"><option>application/json</select>"#.into(),
                "min-width: 80px in place of width",
            ),
            (
                clipped,
                ".a::after { content: 'Out of season'; display: block; width: 50px; overflow: hidden; white-space: nowrap; }",
                r#"<p class="a">Beans</p>"#.into(),
                "width: fit-content; min-width: 50px",
            ),
            (
                clipped,
                "select { width: 100%; }\n.a { width: 80px; }",
                r#"<select class="a" aria-label="Type"><option>application/json</select>"#.into(),
                "width: auto; min-width: 80px",
            ),
            (
                clipped,
                ".a p { flex: none; }\n.a { display: flex; flex-direction: column; justify-content: center; height: 100px; overflow-y: auto; }",
                format!(r#"<div class="a" tabindex="0">{}</div>"#, "<p>Sign in</p>".repeat(4)),
                "justify-content: safe center",
            ),
            (
                squashed,
                ".a { display: flex; flex-direction: column; height: 200px; }\n.b { overflow-y: auto; }\n.c { height: 56px; background: #dde; }",
                format!(
                    r#"<div class="a"><div class="c">Inbox</div><div class="b" tabindex="0">{}</div></div>"#,
                    WORDS.repeat(9)
                ),
                "flex-shrink: 0",
            ),
            (
                clipped,
                ".a { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }\n.b { font-size: 40px; line-height: 0.9; }",
                r#"<p class="a b">Spring jobs in the greenhouse</p>"#.into(),
                "line-height: 1.25",
            ),
        ];
        side_by_side(cases, |(rule, css, body, change)| assert_mended(rule, css, &body, change));
    }
}
