//! Every rule, with no browser: on what was recorded of its pages, or on small literal inputs.
// Helpers outside #[test] functions may unwrap too.
#![allow(clippy::unwrap_used)]

pub mod fixtures;
pub mod recording;

mod cases;

use std::collections::BTreeSet;

use fixtures::{Fixture, Folder, RECORDED};
use pageglass_model::{Settings, Viewport};
use pageglass_rules::{Evaluation, RULES, Selection, Tier, evaluate, not_checked};
use recording::{Pass, Recording};
use serde_json::Value;

/// What the folder's rules find in a page's captures, as an audit's JSON has it.
fn findings(rules: &Selection, fixture: &Fixture, passes: &[Pass]) -> Vec<Value> {
    let settings = &Settings { wcag: fixture.wcag, ..Settings::default() };
    let swept = fixture.widths.is_empty();
    let viewports: Vec<Viewport> = match swept {
        true => Viewport::STANDARD.into(),
        false => fixture.widths.iter().copied().map(Viewport::of_width).collect(),
    };
    let evaluation =
        Evaluation { rules, settings, route: &fixture.path, viewports: &viewports, swept, within: None };
    let live = passes.iter().flat_map(|pass| evaluate(&evaluation, &pass.widths, &pass.rest));
    live.map(|one| serde_json::to_value(one.finding).unwrap()).collect()
}

#[test]
fn every_recorded_page_gets_its_verdict() {
    let mut mistakes = Vec::new();
    for folder in Folder::all() {
        let rules = folder.selection();
        for fixture in &folder.fixtures {
            let passes = match Recording::read(fixture) {
                Ok(recording) => recording.passes,
                Err(problem) => {
                    mistakes
                        .push(format!("{}: {problem}. Run `scripts/record {}`", fixture.path, folder.name));
                    continue;
                }
            };
            let gaps = not_checked(&rules, passes.iter().flat_map(Pass::captures));
            mistakes.extend(
                gaps.iter()
                    .map(|gap| format!("{}: {} lacks its input: {}", fixture.path, gap.rule, gap.reason)),
            );
            mistakes.extend(folder.mistakes(fixture, RECORDED, &findings(&rules, fixture, &passes), &[]));
        }
    }
    assert!(mistakes.is_empty(), "\n{}", mistakes.join("\n"));
}

#[test]
fn no_recording_has_lost_its_page() {
    let folders = Folder::all();
    let wanted: BTreeSet<_> =
        folders.iter().flat_map(|folder| &folder.fixtures).map(Recording::file).collect();
    let strays: Vec<_> = Recording::files().filter(|file| !wanted.contains(file)).collect();
    assert!(strays.is_empty(), "run `scripts/record`, which removes {strays:#?}");
}

/// A near miss among the pages is one that must have no finding at all, and that gave the rule its input.
#[test]
fn every_rule_fires_on_one_input_and_is_silent_on_a_near_miss() {
    let (mut fired, mut silent) = (BTreeSet::new(), BTreeSet::new());
    for folder in Folder::all() {
        let rules = folder.selection();
        for fixture in &folder.fixtures {
            let Ok(Recording { passes, .. }) = Recording::read(fixture) else { continue };
            let found = findings(&rules, fixture, &passes);
            for rule in rules.rules() {
                if found.iter().any(|finding| finding["rule"] == rule.name) {
                    fired.insert(rule.name);
                } else if fixture.reports(RECORDED).is_empty()
                    && passes.iter().flat_map(Pass::captures).any(|one| rule.can_judge(one))
                {
                    silent.insert(rule.name);
                }
            }
        }
    }
    for case in cases::all() {
        fired.extend((!case.fires.is_empty()).then_some(case.rule));
        silent.extend(case.near_miss.is_empty().then_some(case.rule));
    }
    // These judge no capture. A flow's steps report them, and the tests of flows hold each to the same.
    let judging = RULES.iter().filter(|rule| rule.tier != Tier::Flow).map(|rule| rule.name);
    let lacking: Vec<String> = judging
        .flat_map(|name| [(name, &fired, "fires on nothing"), (name, &silent, "has no near miss")])
        .filter(|(name, shown, _)| !shown.contains(name))
        .map(|(name, _, lack)| format!("{name} {lack}"))
        .collect();
    assert!(lacking.is_empty(), "give each its pages, or a case in cases/:\n{}", lacking.join("\n"));
}
