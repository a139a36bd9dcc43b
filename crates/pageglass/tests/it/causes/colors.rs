//! The causes and fixes of low contrast.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{apply, audit, blamed};
use crate::support::{Project, findings};

/// Unlike the usual page, it has no dark mode but what `css` gives it.
fn site(body: &str, css: &str) -> Project {
    let project = Project::new();
    let head = r#"<meta charset="utf-8"><title>Colours</title><link rel="icon" href="data:,"><link rel="stylesheet" href="css/site.css">"#;
    project.write(
        "index.html",
        format!("<!doctype html><html lang=\"en\">{head}\n<h1>A page under test</h1>\n{body}\n"),
    );
    project.write("css/site.css", css);
    project
}

fn contrast(project: &Project) -> Value {
    audit(project, &[".", "--only", "contrast_low,theme_dark_mode_broken", "--width", "700"])
}

fn on<'a>(run: &'a Value, selector: &str) -> &'a Value {
    let all = run["findings"].as_array().unwrap();
    all.iter()
        .find(|finding| finding["selector"] == selector)
        .unwrap_or_else(|| panic!("no {selector} in {run:#}"))
}

/// `file:line property: value -> change`
fn told(run: &Value, selector: &str) -> String {
    let finding = on(run, selector);
    assert!(finding["cause"]["why"].as_str().is_some_and(|why| why.contains(":1")), "{finding:#}");
    let change = finding["fix"]["change"].as_str().or(finding["no_fix"].as_str()).unwrap();
    format!("{} -> {change}", blamed(finding).trim_start_matches("css/").replace(" (served)", ""))
}

fn assert_told(run: &Value, expected: &[(&str, &str)]) {
    let all: Vec<String> = expected.iter().map(|(selector, _)| told(run, selector)).collect();
    assert_eq!(all, Vec::from_iter(expected.iter().map(|(_, told)| *told)));
}

/// With every fix's rules in a last sheet, nothing fails in either scheme.
fn assert_css_mends(project: &Project, run: &Value) {
    let rules: BTreeSet<&str> =
        run["findings"].as_array().unwrap().iter().map(|one| one["fix"]["css"].as_str().unwrap()).collect();
    let page = std::fs::read_to_string(project.path().join("index.html")).unwrap();
    project.write("index.html", format!("{page}<style>{}</style>", Vec::from_iter(rules).join("\n")));
    assert_eq!(contrast(project)["findings"], json!([]));
}

#[test]
fn a_token_is_one_group_and_is_changed_where_it_is_defined_for_the_theme_that_fails() {
    let project = site(
        r##"<p class="label" id="label">Total users</p><p class="note" id="note">Since May</p><button id="go">Get started</button>
<a id="more" href="#">More</a><p id="night">Opening hours</p>
<pre><span id="word" style="--c:#d73a49">import</span> <span style="--c:#032f62">tide</span> <span style="--c:#d73a49">as</span></pre>"##,
        ":root {\n  --bg: #fff; --ink: #111;\n  --muted: #7e8896;\n  --brand: #5672cd;\n  --link: 200 90% 45%;\n  --deep: #234;\n}\n\
         @media (prefers-color-scheme: dark) {\n  :root { --bg: #1a2332; --ink: #eee; --muted: #8a93a3 }\n}\n\
         body { background: var(--bg); color: var(--ink) }\n.label { color: var(--muted) }\n.note { color: var(--muted, red) }\n\
         button { color: #fff; background: var(--brand) }\na { color: hsl(var(--link)) }\n#night { color: var(--deep) }\n\
         pre { background: #f6f6f7 } pre span { color: var(--c) }\n",
    );
    let run = contrast(&project);
    assert_told(
        &run,
        &[
            ("#label", "site.css:3 --muted: #7e8896 -> --muted: #6d7785"),
            ("#go", "site.css:4 --brand: #5672cd -> --brand: #5571cc"),
            (
                "#more",
                "site.css:5 --link: 200 90% 45% -> --link: 200 93% 37%, and --link: 200 90% 45% in @media (prefers-color-scheme: dark)",
            ),
            ("#night", "site.css:9 --deep: var(--ink) -> --deep: var(--ink)"),
            ("#word", "index.html:5 --c: #d73a49 -> --c: #cc2e40"),
        ],
    );
    assert_eq!(on(&run, "#label")["group"], on(&run, "#note")["group"]);
    assert_eq!(on(&run, "#word")["fix"]["patch"].as_str().unwrap().matches("--c:#cc2e40").count(), 2);
    assert_css_mends(&project, &run);
}

#[test]
fn a_use_is_blamed_where_no_token_is_wrong() {
    let project = site(
        r#"<section><p id="pale">Pale</p><p id="paler">Also pale</p></section><p id="buy">Buy</p><p id="hint">Optional</p>
<div class="old"><p id="old">Archived</p></div><footer><p id="legal">Imprint</p></footer><p>One</p><p class="aside">Two</p>
<div class="hero"><p id="title">Summer sale</p></div>"#,
        ":root { --border: #d0d4da; --text-muted: #667085 }\nbody { color: #222 }\nsection { color: hsl(0, 100%, 75%) }\n\
         #buy { color: #fff; background: #8ab4f8 }\n#buy:hover { background: #6a9ef0 }\n#hint { color: var(--border) }\n.old { opacity: .4 }\n\
         footer { background: #1c2430 }\n.hero { color: #fff; background: url(sky.svg) center / cover }\n",
    );
    project.write("css/sky.svg", r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M0 0h9v9H0z" fill="#bde"/></svg>"##);
    let run = contrast(&project);
    assert_told(
        &run,
        &[
            ("#pale", "site.css:3 color: hsl(0, 100%, 75%) -> color: hsl(358, 51.1%, 53.5%)"),
            (
                "#buy",
                "site.css:4 background: #8ab4f8 -> background-color: #4f76b6, and background-color: #3061ad on #buy:hover",
            ),
            ("#hint", "site.css:6 color: var(--border) -> color: var(--text-muted)"),
            ("#old", "site.css:7 opacity: .4 -> opacity: 0.65"),
            ("#legal", "site.css:8 color: #fff -> color: #fff"),
            (
                "#title",
                "site.css:9 background: url(sky.svg) center / cover -> background-image: linear-gradient(rgba(0, 0, 0, 0.5), rgba(0, 0, 0, 0.5)), url(\"sky.svg\")",
            ),
        ],
    );
    assert_eq!(on(&run, "#pale")["group"], on(&run, "#paler")["group"]);
    let patch = |selector| on(&run, selector)["fix"]["patch"].as_str().unwrap();
    assert!(patch("#pale").contains("+section { color: hsl("), "{}", patch("#pale"));
    assert!(patch("#title").contains(")), url(sky.svg) center / cover }"), "{}", patch("#title"));
    assert_css_mends(&project, &run);
}

mod exhaustive {
    use super::*;

    #[test]
    fn a_theme_that_a_class_switches_on_keeps_its_colours() {
        let project = site(
            r#"<p id="up">Up 12%</p><p id="date">In May</p>"#,
            ":root {\n  --bg: #fff;\n  --ink: #111;\n  --up: #2fb344;\n}\n.dark {\n  --bg: #1a2332;\n  --ink: #eee;\n}\n\
             body { background: var(--bg); color: var(--ink) }\n#up { color: var(--up) }\n\n\n\n#date { color: #999 }\n",
        );
        let run = contrast(&project);
        assert_told(
            &run,
            &[
                ("#up", "site.css:4 --up: #2fb344 -> --up: #088928, and --up: #2fb344 on .dark"),
                (
                    "#date",
                    "site.css:15 color: #999 -> color: #767676, and color: rgb(153, 153, 153) on :root.dark #date",
                ),
            ],
        );
        findings(&run, "contrast_low")
            .into_iter()
            .rev()
            .for_each(|finding| apply(&project, &finding["fix"]["patch"]));
        assert_eq!(contrast(&project)["findings"], json!([]));
        let page = std::fs::read_to_string(project.path().join("index.html")).unwrap();
        project.write("index.html", page.replace("<html ", "<html class=\"dark\" "));
        assert_eq!(contrast(&project)["findings"], json!([]));
    }

    #[test]
    fn every_way_of_writing_a_colour_is_followed() {
        let project = site(
            r##"<p id="scheme">Scheme</p><p id="veil">Veil</p><p id="mix">Mix</p><p id="step">Step</p><p class="text-gray-400" id="utility">Utility</p>
<input id="field" placeholder="Search"><nav><a id="link" href="#">Home</a></nav><svg height="30"><text id="axis" y="20">January</text></svg>
<figure><img class="cover" src="sky.svg" alt=""><figcaption id="caption">By the sea</figcaption></figure>"##,
            ":root {\n  color-scheme: light dark;\n  --soft: light-dark(oklch(0.75 0.05 250), #bbb);\n  --ink: 20 20 20;\n  --faint: var(--gray-400);\n\
             --gray-400: #9ca3af; --gray-500: #6b7280; --black: #000;\n}\n#scheme { color: var(--soft) }\n\
             #veil, #mix, #step, #utility, svg, input { background: #fff }\n#veil { color: rgb(var(--ink) / 40%) }\n\
             #mix { color: color-mix(in oklab, var(--black) 30%, transparent) }\n#step { color: var(--faint) }\n.text-gray-400 { color: var(--gray-400) }\n\
             input { color: #111 } input::placeholder { color: #ccc }\nnav { background: #123 }\ntext { fill: #aaa }\n\
             figure { position: relative } .cover { width: 300px } figcaption { position: absolute; top: 9px; left: 9px; color: #fff }\n",
        );
        project.write("sky.svg", r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 3"><path d="M0 0h9v9H0z" fill="#bde"/></svg>"##);
        let run = contrast(&project);
        assert_told(
            &run,
            &[
                (
                    "#scheme",
                    "site.css:3 --soft: light-dark(oklch(0.75 0.05 250), #bbb) -> --soft: light-dark(oklch(0.56 0.05 250), #bbb)",
                ),
                ("#veil", "site.css:10 color: rgb(var(--ink) / 40%) -> color: rgb(var(--ink) / 60%)"),
                (
                    "#mix",
                    "site.css:11 color: color-mix(in oklab, var(--black) 30%, transparent) -> color: color-mix(in oklab, var(--black) 55%, transparent)",
                ),
                ("#step", "site.css:5 --faint: var(--gray-400) -> --faint: var(--gray-500)"),
                ("#utility", "index.html:3 color: var(--gray-400) -> color: var(--gray-500) on #utility"),
                ("#field", "site.css:14 color: #ccc -> color: var(--gray-500)"),
                ("#link", "site.css:15 color: #4b81ff -> color: #4b81ff on nav a"),
                ("#axis", "site.css:16 fill: #aaa -> fill: var(--gray-500)"),
                ("#caption", "site.css:17 filter: brightness(0.5) -> filter: brightness(0.5)"),
            ],
        );
        assert_css_mends(&project, &run);
    }

    #[test]
    fn what_variants_share_is_left_alone() {
        let project = site(
            r#"<b class="tag blue" id="blue">GET</b> <b class="tag green">POST</b> <b class="tag pale" id="pale">OLD</b>
<button class="btn sun" id="sun">Go</button>"#,
            ":root { --text: #222 }\n.tag { color: #fff }\n.blue { background: #61affe }\n.green { background: #49cc90 }\n.pale { background: #ebebeb }\n\
             .btn { color: var(--btn-color); background: var(--btn-bg) }\n.sun { --btn-color: #fff; --btn-bg: #ffc800 }\n",
        );
        let run = contrast(&project);
        assert_told(
            &run,
            &[
                ("#blue", "site.css:3 background: #61affe -> background-color: #2879c4"),
                ("#pale", "site.css:5 color: var(--text) -> color: var(--text)"),
                ("#sun", "site.css:7 --btn-color: #fff -> --btn-color: var(--text)"),
            ],
        );
        assert_css_mends(&project, &run);
    }

    #[test]
    fn a_fix_that_the_page_does_not_bear_out_is_not_offered() {
        let project = site(
            r#"<p id="quiet">Quiet</p><div class="tab">On a shape</div><p id="other">Other</p>"#,
            ":root { --tint: #aaa }\n#quiet { color: var(--tint) }\n#other { color: #bbb }\n.tab { position: relative; z-index: 0 }\n\
             .tab::before { content: ''; position: absolute; inset: 0; z-index: -1; background: var(--tint) }\n.tab { color: #222 }\n",
        );
        assert_told(
            &contrast(&project),
            &[
                (
                    "#quiet",
                    "site.css:1 --tint: #aaa -> with the best value, other text falls to 3.5:1 at 700 px",
                ),
                ("#other", "site.css:3 color: #bbb -> color: #767676"),
            ],
        );
    }

    #[test]
    fn a_token_that_a_component_leaves_empty_inherits() {
        let css = "body { color: #a2a4a6 }\n.card { --card-color: ; color: var(--card-color) }\n";
        let run = contrast(&site(r#"<div class="card"><p id="price">A month</p></div>"#, css));
        assert_eq!(on(&run, "#price")["group"], on(&run, "h1")["group"]);
        assert_eq!(blamed(on(&run, "#price")), "css/site.css:1 color: #a2a4a6 (served)");
    }

    #[test]
    fn the_colour_of_all_text_or_all_links_is_not_changed_for_one_box() {
        let project = site(
            r##"<div class="card"><p id="inside">Thanks for joining us</p></div><p class="alert">It ends soon. <a id="link" href="#">Upgrade</a></p>"##,
            ":root { --bg: #fff; --fg: #1f2328; --link: #0969da; --surface: #f6f8fa }\n\
             @media (prefers-color-scheme: dark) { :root { --bg: #0d1117; --fg: #e6edf3; --link: #a5d6ff } }\n\
             body { background: var(--bg); color: var(--fg) }\na { color: var(--link) }\n\
             .card { background: var(--surface) }\n.alert { background: #1e3a8a; color: #fff }\n",
        );
        let run = contrast(&project);
        let cause =
            |selector| ["line", "property", "missing"].map(|key| on(&run, selector)["cause"][key].clone());
        assert_eq!(
            cause("#inside"),
            [json!(2), json!("--surface"), json!(true)],
            "{}",
            told(&run, "#inside")
        );
        assert_eq!(cause("#link"), [json!(6), json!("color"), json!(true)], "{}", told(&run, "#link"));
        assert_css_mends(&project, &run);
    }
}
