//! Text is short, grouped, and never obeyed by a terminal.

use std::collections::BTreeSet;

use crate::support::{OF_DEPLOYMENT, Project, findings, page, the_finding};

const BUDGET: usize = 4096;

fn assert_links_are_one_line(count: usize) {
    let links: String =
        (0..count).map(|n| format!(r##"<a href="#{n}" style="color: #bbb">Entry {n}</a> "##)).collect();
    let project = Project::with_page(&links);
    let text =
        project.run(&["audit", ".", "--width", "1440", "--only", "contrast_low", "--cause-time=0"]).stdout;
    assert_eq!(text.matches("contrast_low").count(), 1, "{text}");
    assert!(text.contains(&format!("{count} like this")) && text.len() <= BUDGET, "{text}");
    assert_eq!(findings(&project.json(&["report"]), "contrast_low").len(), count);
}

#[test]
fn many_links_with_one_bad_colour_pair_are_one_line() {
    assert_links_are_one_line(300);
}

mod exhaustive {
    #[test]
    fn four_thousand_links_with_one_bad_colour_pair_are_one_line() {
        super::assert_links_are_one_line(4000);
    }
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
fn a_sound_page_takes_three_lines_and_its_info_is_listed_when_asked_for() {
    let project = Project::with_page("");
    // The second is compared with the first.
    for text in [(); 2].map(|()| project.run(&["audit", ".", "--quick"]).stdout) {
        let lines: Vec<&str> = text.lines().collect();
        assert!(lines.len() == 3 && lines[1].starts_with("info: 3 security"), "{text}");
        assert!(lines[1].contains("`report --info`"), "{text}");
    }
    assert_eq!(findings(&project.json(&["report"]), "security_missing_csp").len(), 1);
    for asking in [
        &["report", "--info"][..],
        &["report", "--only=security"],
        &["audit", ".", "--quick", "--info"],
        &["audit", ".", "--only=security_missing_csp"],
        &["audit", ".", "--quick", "--fail-on=info"],
    ] {
        let text = project.run(asking).stdout;
        assert!(text.contains("info security_missing_csp") && !text.contains("\ninfo: "), "{text}");
    }
}

#[test]
fn every_format_says_where_an_element_is_written_and_what_to_add() {
    let project = Project::with_page(
        "<p>Size</p>\n<select name=\"size\"><option>Small</option></select>\n<p class=\"pale\">Pale words</p>\n\
         <style>.pale { color: #bbb; background: #fff }</style>",
    );
    let run = project.json(&["audit", ".", "--width=375", "--only=a11y_missing_form_label,contrast_low"]);
    assert_eq!(the_finding(&run, "a11y_missing_form_label")["message"], "select \"size\" has no label");
    let shown = |format: &str| project.run(&["report", "--format", format]).stdout;
    for (format, words) in [
        ("text", "  index.html:5  add a <label> for the <select>"),
        ("text", "p.pale  written at index.html:6"),
        ("junit", "Written at index.html:5. Add a &lt;label&gt;"),
        ("markdown", "written at: `index.html:5`\n  - add: a &lt;label&gt;"),
        ("html", "<h4>Written at <code>index.html:6</code>"),
    ] {
        assert!(shown(format).contains(words), "no {words:?} in {}", shown(format));
    }
    let sarif: serde_json::Value = serde_json::from_str(&shown("sarif")).unwrap();
    let line_of = |rule: &str| {
        let result = sarif["runs"][0]["results"].as_array().unwrap().iter().find(|one| one["ruleId"] == rule);
        result.unwrap()["locations"][0]["physicalLocation"]["region"]["startLine"].clone()
    };
    assert_eq!([line_of("a11y_missing_form_label"), line_of("contrast_low")], [5, 7]);
}

#[test]
fn a_recheck_lists_what_changed_and_approve_counts_its_files() {
    let project = Project::with_page("<button id=\"go\"></button><input id=\"size\">");
    let rules = "--only=a11y_missing_name,a11y_missing_form_label,visual_regression";
    let run = project.json(&["audit", ".", "--width=375", "--cause-time=0", rules]);
    project.write("index.html", page("<button id=\"go\">Go</button><input id=\"size\">"));
    let text = project.run(&["recheck"]).stdout;
    assert!(text.contains("fixed a11y_missing_name") && text.contains("\nunchanged: 1 warning"), "{text}");
    assert!(!text.contains("a11y_missing_form_label"), "{text}");
    let id = the_finding(&run, "a11y_missing_form_label")["id"].as_str().unwrap();
    assert!(project.run(&["recheck", id]).stdout.contains("unchanged a11y_missing_form_label"));

    let text = project.run(&["approve", "--only=screenshots"]).stdout;
    assert!(text.lines().count() == 1 && text.starts_with("approved 1 baseline"), "{text}");
    assert_eq!(project.json(&["approve", "--only=screenshots"])["baselines"][0]["width"], 375);
}

#[test]
fn what_is_broken_for_a_visitor_comes_before_advice_of_its_severity() {
    let project = Project::with_page(
        "<input><script>document.title = ''; console.error('no cart'); console.error('prices are late')</script>",
    );
    let rules = "--only=seo_generic_title,a11y_missing_form_label,console";
    let text = project.run(&["audit", ".", "--width=375", "--cause-time=0", rules]).stdout;
    let order =
        Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("warning ")?.split(' ').next()));
    assert_eq!(order, ["console", "console", "a11y_missing_form_label", "seo_generic_title"], "{text}");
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
