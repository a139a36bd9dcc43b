//! A page that was not seen is never passed.

pub mod components;
mod late;
mod modals;
mod rechecking;
pub mod shells;
mod walls;

use serde_json::Value;

use crate::support::{Outcome, Project};

/// Too wide for a phone, by 141 px.
const WIDE: &str = r#"<div id="wide" style="width: 500px">Our plans, side by side</div>"#;

const RULES_OF_LOOKS: &str = "layout,contrast_low";

/// One width, few rules and no causes: these tests are about which page is measured.
fn audit(project: &Project, target: &str, more: &[&str]) -> Outcome {
    let rules = if more.contains(&"--only") { &[][..] } else { &["--only", RULES_OF_LOOKS] };
    project.run(&[&["audit", target, "--width", "375", "--cause-time", "0", "--json"], rules, more].concat())
}

/// Each finding as its rule and its selector, sorted.
#[track_caller]
fn found(run: &Value) -> Vec<String> {
    let findings = run["findings"].as_array().unwrap_or_else(|| panic!("{run:#}"));
    let name = |one: &Value| {
        format!("{} {}", one["rule"].as_str().unwrap(), one["selector"].as_str().unwrap_or("-"))
    };
    let mut names: Vec<String> = findings.iter().map(name).collect();
    names.sort();
    names
}

fn document(style: &str, body: &str) -> String {
    format!(
        "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\
         <title>Shop</title><link rel=icon href=data:,><style>body {{ margin: 0; font: 16px/1.5 Arial }} {style}</style>{body}"
    )
}
