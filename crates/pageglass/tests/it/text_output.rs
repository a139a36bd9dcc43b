//! Text is short, grouped, and never obeyed by a terminal.

use std::collections::BTreeSet;

use crate::support::{OF_DEPLOYMENT, Project, findings};

const BUDGET: usize = 4096;

#[test]
fn four_thousand_links_with_one_bad_colour_pair_are_one_line() {
    let links: String =
        (0..4000).map(|n| format!(r##"<a href="#{n}" style="color: #bbb">Entry {n}</a> "##)).collect();
    let project = Project::with_page(&links);
    let text =
        project.run(&["audit", ".", "--width", "1440", "--only", "contrast_low", "--cause-time=0"]).stdout;
    assert_eq!(text.matches("contrast_low").count(), 1, "{text}");
    assert!(text.contains("4000 like this") && text.len() <= BUDGET, "{text}");
    assert_eq!(findings(&project.json(&["report"]), "contrast_low").len(), 4000);
}

#[test]
fn a_long_reply_says_how_to_get_the_rest_and_that_leads_through_all_of_it() {
    let project = Project::with_page(
        "<script>for (let n = 1; n <= 60; n++) console.error('x'.repeat(n), '注文'.repeat(50)); missing()</script>",
    );
    let mut text = project.run(&["audit", ".", "--quick", OF_DEPLOYMENT]).stdout;
    assert!(text.lines().nth(1).unwrap().starts_with("critical uncaught_exception"), "{text}");
    let mut ids = BTreeSet::new();
    loop {
        assert!(text.len() <= BUDGET, "{text}");
        for id in text.split_whitespace().filter(|word| word.starts_with("fnd_")) {
            assert!(ids.insert(id.to_owned()), "{id} came twice");
        }
        let Some(rest) = text.lines().find(|line| line.starts_with("left out: ")) else { break };
        text = project.run(&rest.split('`').nth(1).unwrap().split(' ').collect::<Vec<_>>()).stdout;
    }
    assert_eq!(ids.len(), 61);
}

#[test]
fn many_failed_pages_fit_the_budget() {
    let targets: Vec<String> = (0..50).map(|n| format!("{0}/{0}/{0}/{0}{n}.html", "🛒".repeat(50))).collect();
    let arguments: Vec<&str> = ["audit"].into_iter().chain(targets.iter().map(String::as_str)).collect();
    let text = Project::new().run(&arguments).stderr;
    assert!(text.len() <= BUDGET && text.contains("more, which --json lists"), "{text}");
}

#[test]
fn a_pages_escape_codes_reach_no_terminal() {
    let project = Project::with_page(
        r#"<script>console.error("\x1b]0;title\x07 \x9b2J \u202e cleared\ncritical forged")</script>"#,
    )
    .with_env("CLICOLOR_FORCE", "1");
    let text = project.run(&["audit", ".", "--quick"]).stdout;
    assert!(text.contains("\x1b[33mwarning") && text.contains("cleared critical forged"), "{text:?}");
    let id = project.json(&["report"])["findings"][0]["id"].as_str().unwrap().to_owned();
    for output in [text, project.run(&["evidence", &id]).stdout, project.run(&["report", "--json"]).stdout] {
        assert!(!output.contains("\x1b]") && !output.contains(['\x07', '\u{9b}', '\u{202e}']), "{output:?}");
    }
}
