//! Files and folders as targets.

use serde_json::json;

use crate::support::{OF_DEPLOYMENT, Project, field_of, page};

#[test]
fn a_nested_page_gets_the_assets_that_it_names_from_above_or_from_the_root() {
    let project = Project::new();
    project.write("dist/assets/app.js", "console.error('the app ran')");
    project.write("dist/guide/up é#1.html", page(r#"<script src="../assets/app.js"></script>"#));
    project.write("dist/guide/setup/index.html", page(r#"<script src="/assets/app.js?v=2"></script>"#));
    for target in ["dist/guide/up é#1.html", "dist/guide/setup"] {
        let run = project.audit(&[target, "--quick", OF_DEPLOYMENT]);
        assert_eq!(field_of(&run, "console", "message"), ["console error: the app ran"], "{run:#}");
        assert_eq!(run["summary"], json!({ "critical": 0, "warning": 1, "info": 0 }));
    }
}

#[test]
fn a_file_url_is_served_like_a_path() {
    let project = Project::with_page("");
    let run = project.audit(&[&format!("file://{}/index.html", project.path().display()), "--quick"]);
    assert!(run["pages"][0]["final_url"].as_str().unwrap().starts_with("http://127.0.0.1:"));
}

#[test]
fn hidden_files_are_not_served() {
    let project =
        Project::with_page("<script>fetch('.env'); fetch('%2egit/config'); fetch('open.txt')</script>");
    for file in [".env", ".git/config", "open.txt"] {
        project.write(file, "content");
    }
    let messages = field_of(&project.audit(&[".", "--quick"]), "network", "message");
    assert_eq!(messages.len(), 2, "{messages:?}");
    assert!(messages.iter().all(|message| message.contains("404") && !message.contains("open.txt")));
}
