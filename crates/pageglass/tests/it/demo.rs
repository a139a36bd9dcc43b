//! The demo site has the faults that were put in it, and the README shows what it really prints.

use crate::support::Project;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[test]
fn the_demo_shows_each_of_its_faults_and_the_readmes_example() {
    let project = Project::new();
    assert_eq!(project.spawn("cp", &["-R", &format!("{REPOSITORY}/demo"), "."]).finish().code, Some(0));
    // How soon it paints, and how many causes there is time for, depend on how busy the machine is.
    let text =
        project.run(&["audit", "demo", "--lockdown", "--skip", "performance", "--cause-time", "150"]).stdout;
    let headlines = text.lines().filter(|line| line.starts_with("critical ") || line.starts_with("warning "));
    let rules: Vec<&str> = headlines.filter_map(|line| line.split(' ').nth(1)).collect();
    let planted = [
        "uncaught_exception",
        "layout_overflow",
        "layout_clipped",
        "content_broken_image",
        "content_null_rendered",
        "contrast_low",
        "img_missing_alt",
        "a11y_missing_form_label",
    ];
    assert_eq!(rules, planted, "{text}");
    let readme = std::fs::read_to_string(format!("{REPOSITORY}/README.md")).unwrap();
    let example = readme.split("```").find_map(|block| block.strip_prefix("text\n")).unwrap();
    assert!(text.contains(example), "{text}");
}
