//! The pages in `tests/pages`, in a real browser. The rules' own tests judge recordings of them.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::fixtures::{Fixture, Folder, pages_folder};
use crate::recording::Recording;
use crate::support::{Pipe, Project, Server};

/// `scripts/record` sets it, to the folders whose pages are recorded, or to nothing for all.
const RECORD: &str = "PAGEGLASS_TEST_RECORD";

/// Tests that each call `check` with a third of the folders, so that they can run side by side.
macro_rules! in_thirds {
    ($check:expr) => {
        #[test]
        fn first_third() {
            $check($crate::rule_pages::third(0));
        }

        #[test]
        fn second_third() {
            $check($crate::rule_pages::third(1));
        }

        #[test]
        fn last_third() {
            $check($crate::rule_pages::third(2));
        }
    };
}
pub(crate) use in_thirds;

pub fn third(first: usize) -> Vec<Folder> {
    Folder::all().into_iter().skip(first).step_by(3).collect()
}

/// Each rule fires on a page of the sample, which it cannot do if a probe that it needs is broken.
mod sample {
    use super::*;

    in_thirds!(|folders: Vec<Folder>| check_sample("chromium", &mut browser("chromium"), &folders));
}

mod exhaustive {
    use super::*;

    in_thirds!(|mut folders: Vec<Folder>| {
        let chosen = std::env::var(RECORD).ok();
        if let Some(names) = chosen.as_ref().filter(|names| !names.is_empty()) {
            folders.retain(|folder| names.split(' ').any(|name| name == folder.name));
        }
        check_all("chromium", &folders, chosen.is_some())
    });
}

/// No page reaches anything but its own server from it.
pub fn browser(engine: &str) -> Pipe {
    Pipe::in_project(Project::new(), &["--lockdown", "--engine", engine])
}

pub fn check_sample(engine: &str, pipe: &mut Pipe, folders: &[Folder]) {
    check(engine, pipe, folders, Folder::sample, false);
}

pub fn check_all(engine: &str, folders: &[Folder], records: bool) {
    check(engine, &mut browser(engine), folders, |folder| folder.fixtures.iter().collect(), records);
}

fn check(
    engine: &str,
    pipe: &mut Pipe,
    folders: &[Folder],
    choose: fn(&Folder) -> Vec<&Fixture>,
    records: bool,
) {
    let (server, mut mistakes) = (Server::with_folder(&pages_folder()), Vec::new());
    for folder in folders {
        let mut by_options: BTreeMap<String, Vec<&Fixture>> = BTreeMap::new();
        for fixture in choose(folder) {
            by_options.entry(format!("{:?} {:?}", fixture.widths, fixture.wcag)).or_default().push(fixture);
        }
        for fixtures in by_options.into_values() {
            let urls: Vec<String> = fixtures.iter().map(|fixture| server.url(&fixture.path)).collect();
            // Causes have tests of their own, and the other tests have the other cores.
            let run = pipe.ok(
                json!({ "cmd": "audit", "targets": urls, "only": folder.rules, "width": fixtures[0].widths,
                "wcag": fixtures[0].wcag, "cause_time": 0, "jobs": 1, "save_captures": records }),
            );
            for (index, fixture) in fixtures.into_iter().enumerate() {
                let page = &run["pages"][index];
                assert!(page["url"] == urls[index] && page["status"] == "checked", "{page:#}");
                if records {
                    let saved = Path::new(run["report"].as_str().unwrap())
                        .with_file_name(format!("page{}-captures.json", index + 1));
                    let saved = std::fs::read_to_string(saved).unwrap();
                    Recording::new(fixture, &folder.selection(), &saved, server.port()).write(fixture);
                }
                mistakes.extend(mistakes_on(folder, fixture, engine, page, &run));
            }
        }
    }
    assert!(mistakes.is_empty(), "\n{}", mistakes.join("\n"));
}

fn mistakes_on(folder: &Folder, fixture: &Fixture, engine: &str, page: &Value, run: &Value) -> Vec<String> {
    let findings = run["findings"].as_array().unwrap().iter().filter(|finding| finding["url"] == page["url"]);
    let (path, gaps) = (&fixture.path, page["not_checked"].as_array().unwrap());
    let excused: Vec<&str> = gaps.iter().map(|gap| gap["rule"].as_str().unwrap()).collect();
    let mut mistakes = folder.mistakes(fixture, engine, &Vec::from_iter(findings.cloned()), &excused);

    // Only what the engine says that it cannot do may go unreported.
    let says = |gap: &Value, words: &str| gap["reason"].as_str().unwrap().contains(words);
    let is_lack = |gap: &Value| gap["kind"] == "unsupported" && says(gap, &format!("{engine} cannot"));
    let is_foretold = |gap: &Value| fixture.gap(engine).is_some_and(|words| says(gap, words));
    let unexcused = gaps.iter().filter(|gap| !is_lack(gap) && !is_foretold(gap));
    mistakes.extend(unexcused.map(|gap| format!("{path}: not checked: {gap}")));
    if fixture.gap(engine).is_some() && !gaps.iter().any(is_foretold) {
        mistakes.push(format!("{path}: does not say what it left out"));
    }
    mistakes
}
