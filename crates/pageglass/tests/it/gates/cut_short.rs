//! A rule that was cut short fails the run exactly when its findings could have.

use crate::support::{Outcome, Project};

/// More than are kept, so an error after them is not seen.
const FLOOD: &str =
    r#"<script>for (let n = 0; n < 3000; n++) console.warn("Old call", n); console.error("Broken")</script>"#;

fn audit(project: &Project, arguments: &[&str]) -> Outcome {
    project.run(&[&["audit", "--only=console", "--width=375", "--cause-time=0"], arguments].concat())
}

#[test]
fn every_format_says_that_the_run_did_not_pass() {
    let project = Project::with_page(FLOOD);
    let strict = audit(&project, &["index.html", "--fail-on=warning", "--format=markdown"]);
    assert!(strict.code == Some(1) && strict.stdout.contains("could not check everything"), "{strict:#?}");
    for (format, words) in [
        ("text", "could have failed the run was not run to its end"),
        ("json", r#""fails_run":true"#),
        ("junit", "<error"),
        ("sarif", r#""executionSuccessful": false"#),
        ("html", "Could not check everything"),
    ] {
        let report = project.run(&["report", "--format", format]);
        assert!(report.code == Some(1) && report.stdout.contains(words), "{report:#?}");
    }

    // The rule's findings are warnings at most.
    let usual = audit(&project, &["index.html", "--shard=1/1", "--format=junit"]);
    assert!(usual.code == Some(0) && usual.stdout.contains("<skipped"), "{usual:#?}");
    let merge = |limit| project.run(&["merge", "--fail-on", limit]).code;
    assert_eq!(["warning", "critical", "none"].map(merge), [Some(1), Some(0), Some(0)]);
}

#[test]
fn the_config_decides_how_grave_the_rule_could_have_been() {
    let project = Project::with_page(FLOOD);
    for (config, code) in [
        (r#""routes": ["/"], "rules": { "console": "critical" }"#, 1),
        (r#""routes": [{ "path": "/", "critical": true }]"#, 1),
        (r#""routes": ["/"], "fail_on": "warning", "rules": { "console": "info" }"#, 0),
    ] {
        project.write("pageglass.json", format!(r#"{{ "base_url": ".", {config} }}"#));
        assert_eq!(audit(&project, &[]).code, Some(code), "{config}");
    }
}

#[test]
fn an_overlap_is_found_after_many_harmless_layers() {
    let harmless = r#"<div style="position: relative"><b style="position: absolute; inset: 0; background: #eee"></b>
        <p style="position: relative; margin: 0">On a tile</p></div>"#;
    let fault = r#"<div style="position: relative; height: 60px"><p style="position: absolute">Delivery takes days.</p>
        <p style="position: absolute">Returns are free.</p></div>"#;
    let project = Project::with_page(&(harmless.repeat(450) + fault));
    let run = project.audit(&["index.html", "--only=layout_overlap", "--width=375", "--cause-time=0"]);
    assert_eq!(run["findings"].as_array().unwrap().len(), 1, "{run:#}");
}
