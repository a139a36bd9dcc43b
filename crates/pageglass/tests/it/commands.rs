//! `evidence`, `rules`, `doctor` and `licenses`.

use serde_json::json;

use crate::support::{Project, the_finding};

#[test]
fn evidence_has_the_measurements_and_a_marked_crop_even_far_down_the_page() {
    let project = Project::with_page(
        r#"<p id="pale" style="margin-top: 9000px; color: #8f8; background: #0f0">Pale words</p>"#,
    );
    let run = project.audit(&[".", "--width", "375", "--only", "contrast_low"]);
    let finding = the_finding(&run, "contrast_low");
    let id = finding["id"].as_str().unwrap();
    let evidence = &project.json(&["evidence", id])["evidence"][0];
    assert_eq!((&evidence["metric"], &evidence["run"]), (&finding["metric"], &run["run"]));
    let path = evidence["crop"].as_str().unwrap();
    let crop = image::open(path).unwrap().into_rgb8();
    assert!(crop.height() < 200);
    for color in [[0, 255, 0], [226, 0, 116]] {
        assert!(crop.pixels().any(|pixel| pixel.0 == color), "no {color:?} in the crop");
    }
    let text = project.run(&["evidence", id]).stdout;
    assert!(["#pale", "measured: ", "wcag: 1.4.3", path].iter().all(|part| text.contains(part)), "{text}");
    let unknown = project.run(&["evidence", id, "fnd_0"]);
    assert!(unknown.code == Some(1) && unknown.stderr.contains("no stored run has a finding \"fnd_0\""));
}

#[track_caller]
fn assert_has_a_page(project: &Project, rule: &str) {
    let text = project.run(&["rules", rule]).stdout;
    assert!(["Why: ", "Silent on: ", "Bad: ", "Good: "].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn rules_are_listed_and_explained() {
    let project = Project::new();
    let listed = project.json(&["rules"]);
    let rules = listed["rules"].as_array().unwrap();
    let overflow =
        json!({ "name": "layout_overflow", "category": "layout", "severity": "critical", "tier": "default" });
    assert!(rules.contains(&overflow), "{listed}");
    assert_has_a_page(&project, "layout_overflow");
    let short = project.run(&["rules", "--budget", "400"]).stdout;
    assert!(short.len() <= 400 && short.contains("layout: ") && short.contains("rules CATEGORY"), "{short}");
    let of_layout: Vec<_> = rules.iter().filter(|rule| rule["category"] == "layout").collect();
    assert_eq!(project.json(&["rules", "layout"])["rules"], json!(of_layout));
}

#[test]
fn doctor_says_what_it_found_and_writes_nothing() {
    let project = Project::new();
    let outcome = project.run(&["doctor", "--json"]);
    let checks = &outcome.json()["checks"];
    assert_eq!(outcome.code, Some(0));
    assert_eq!([0, 1, 2].map(|index| &checks[index]["name"]), ["chromium", "fonts", "store"]);
    assert_eq!([0, 1, 2].map(|index| &checks[index]["ok"]), [true; 3]);
    assert_eq!(project.path().read_dir().unwrap().count(), 0);
}

#[test]
fn doctor_gives_the_command_that_installs_what_is_missing() {
    let outcome = Project::new().with_env("PAGEGLASS_CHROMIUM", "./absent").run(&["doctor"]);
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stdout.contains("missing chromium"), "{outcome:#?}");
    assert!(outcome.stdout.contains("apt-get install chromium-headless-shell"), "{outcome:#?}");
}

#[test]
fn licenses_names_the_embedded_scripts_terms() {
    assert!(Project::new().run(&["licenses"]).stdout.contains("Mozilla Public License"));
}

mod exhaustive {
    use super::*;

    #[test]
    fn every_listed_rule_has_a_page() {
        let project = Project::new();
        let listed = project.json(&["rules"])["rules"].take();
        assert_eq!(listed.as_array().unwrap().len(), pageglass_rules::RULES.len());
        for rule in listed.as_array().unwrap() {
            assert_has_a_page(&project, rule["name"].as_str().unwrap());
        }
    }
}
