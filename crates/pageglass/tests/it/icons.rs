//! The causes and fixes of faint icons, and of text that a style sheet writes.

use serde_json::{Value, json};

use crate::support::Project;

const SHAPE: &str = r#"d="M12 2 1 12h4v10h14V12h4z""#;

fn site(body: &str, css: &str) -> Project {
    let project = Project::new();
    let head = r#"<meta charset="utf-8"><title>Icons</title><link rel="icon" href="data:,"><link rel="stylesheet" href="site.css">"#;
    project.write("index.html", format!("<!doctype html><html lang=\"en\">{head}\n<h1>Tools</h1>\n{body}\n"));
    project.write("site.css", css);
    project
}

fn audit(project: &Project, rules: &str) -> Vec<Value> {
    let run = project.audit(&[".", "--only", rules, "--width", "700", "--cause-time", "120"]);
    run["findings"].as_array().unwrap().clone()
}

/// `selector:line change`, sorted.
fn told(findings: &[Value]) -> Vec<String> {
    let tell = |one: &Value| {
        let change = one["fix"]["change"].as_str().or(one["no_fix"].as_str()).unwrap();
        format!("{}:{} {change}", one["selector"].as_str().unwrap(), one["cause"]["line"])
    };
    let mut all: Vec<String> = findings.iter().map(tell).collect();
    all.sort();
    all
}

fn assert_fix_mends(project: &Project, rules: &str) {
    project.run(&["fix", "--write"]);
    assert_eq!(json!(audit(project, rules)), json!([]));
}

#[test]
fn an_icon_takes_the_colour_of_the_text_or_loses_what_fades_it() {
    let svg = |class: &str, fill: &str| {
        format!(r#"<svg class="{class}" viewBox="0 0 24 24"><path {fill} {SHAPE}/></svg>"#)
    };
    let icons = [
        ("rule", svg("bell", "")),
        ("markup", svg("", r##"fill="#222""##)),
        ("token", svg("muted", "")),
        ("faded", svg("faded", "")),
        ("image", r#"<img class="home" src="home.svg" alt="">"#.into()),
    ];
    let project = site(
        &icons
            .map(|(id, icon)| format!(r#"<button class="tool" id="{id}" aria-label="{id}">{icon}</button>"#))
            .concat(),
        ":root { --icon: #444 }\nbody { color: #eee; background: #14171a }\nsvg, img { width: 24px }\n\
         .tool { color: inherit; background: none; border: 0 }\n.bell { fill: #000 }\n.muted { fill: var(--icon) }\n\
         .faded { fill: currentColor; opacity: .2 }\n.home { display: block }\n",
    );
    project.write(
        "home.svg",
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path {SHAPE}/></svg>"#),
    );
    assert_eq!(
        told(&audit(&project, "contrast_icon_low")),
        [
            "#faded:7 opacity: 0.4",
            "#image:8 filter: invert(1)",
            "#markup:4 fill: currentColor on button.tool [fill=\"#222\"]",
            "#rule:5 fill: currentColor",
            "#token:1 --icon: #fff"
        ]
    );
    assert_fix_mends(&project, "contrast_icon_low");
}

#[test]
fn generated_text_is_mended_in_its_own_rule() {
    let project = site(
        r#"<p>Your <span id="name">name</span></p>"#,
        "p { font-size: 16px; color: #222 }\n#name::after {\n  content: \" required\";\n  font-size: .5rem;\n  color: #aaa;\n}\n",
    );
    let rules = "text_tiny,contrast_low";
    assert_eq!(told(&audit(&project, rules)), ["#name:4 font-size: 0.75rem", "#name:5 color: #767676"]);
    assert_fix_mends(&project, rules);
}

#[test]
fn a_black_image_is_inverted_only_in_the_theme_that_hides_it() {
    let project = site(
        r#"<a class="tool" id="image" href="/"><img src="home.svg" width="24" alt="Home"></a>"#,
        "@media (prefers-color-scheme: dark) { body { color: #eee; background: #111 } }\n.tool { padding: 8px }\n",
    );
    project.write(
        "home.svg",
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path {SHAPE}/></svg>"#),
    );
    let found = audit(&project, "contrast_icon_low,theme_dark_mode_broken");
    let css = found[0]["fix"]["css"].as_str().unwrap_or_default();
    assert!(
        css.starts_with("@media (prefers-color-scheme: dark)") && css.contains("invert(1)"),
        "{found:#?}"
    );
}
