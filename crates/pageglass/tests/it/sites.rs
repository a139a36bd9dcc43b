//! Whole sites: the config, many pages, baselines, history, comparing and watching.

mod baselines;
mod compare;
mod config;
mod following;
mod history;
mod pages;
mod preview;
mod shards;

use serde_json::Value;

use crate::support::Project;

const WIDE: &str = r#"<div id="wide" style="width:900px">Plans</div>"#;
/// One rule at one width, which is quick.
const OVERFLOW: [&str; 4] = ["--only", "layout_overflow", "--width", "375"];

fn overflows(project: &Project, arguments: &[&str]) -> Value {
    project.json(&[&["audit"], arguments, &OVERFLOW].concat())
}

/// One string field of each page, in the run's order.
fn of_pages<'a>(run: &'a Value, field: &str) -> Vec<&'a str> {
    let pages = run["pages"].as_array().unwrap_or_else(|| panic!("not a run: {run:#}"));
    pages.iter().map(|page| page[field].as_str().unwrap_or_default()).collect()
}

#[track_caller]
fn assert_has(value: &Value, words: &str) {
    assert!(value.as_str().is_some_and(|text| text.contains(words)), "no {words:?} in {value:#}");
}
