//! The user's files and settings are left as they are.

mod limits;
mod outputs;
mod served;

use std::fs;

use serde_json::json;

use crate::support::Project;

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path().join(file)).unwrap()
}

#[test]
fn init_keeps_every_config_that_it_replaces_and_a_schema_that_is_not_ours() {
    let project = Project::with_page("");
    project.write("pageglass.json", r#"{"name":"mine"}"#);
    for _ in 0..3 {
        project.json(&["init", "--force"]);
    }
    assert_eq!(read(&project, "pageglass.json.bak"), r#"{"name":"mine"}"#);
    assert_eq!(read(&project, "pageglass.json.bak.2"), read(&project, "pageglass.json"));
    assert!(!project.path().join("pageglass.json.bak.3").exists());
    assert!(!project.run(&["init", "--force"]).stdout.contains("left as it is"));
    project.write("pageglass.schema.json", "{}");
    project.json(&["init", "--force"]);
    assert_eq!(read(&project, "pageglass.schema.json"), "{}");
}

#[test]
fn a_store_among_the_users_folders_hides_and_prunes_only_its_own_files() {
    let project = Project::with_page("").with_env("PAGEGLASS_STORE", ".");
    let theirs = ["files/a.txt", "history/1990.md", "history/lock", "runs/run_1/run.json"];
    for file in theirs {
        project.write(file, "mine");
    }
    project.write("pageglass.json", r#"{"retention":{"runs":1}}"#);
    let audit = || {
        let run = project.audit(&["index.html", "--only=layout_overflow", "--width=375"]);
        format!("runs/{}", run["run"].as_str().unwrap())
    };
    let annotated = audit();
    project.write(&format!("{annotated}/notes.txt"), "mine");
    let plain = audit();
    audit();
    assert_eq!([annotated, plain].map(|run| project.path().join(run).exists()), [true, false]);
    project.run(&["goto", "index.html"]);
    assert_eq!(project.run(&["screenshot"]).code, Some(0));

    project.spawn("git", &["init", "--quiet"]).finish();
    let status = project.spawn("git", &["ls-files", "--others", "--exclude-standard"]).finish().stdout;
    let seen: Vec<&str> = status.lines().filter(|file| file.contains('/')).collect();
    assert_eq!(
        (seen, theirs.map(|file| read(&project, file))),
        (theirs.to_vec(), ["mine"; 4].map(String::from))
    );
}

#[test]
fn purging_a_profile_leaves_what_the_user_put_there() {
    let project = Project::with_page("");
    assert_eq!(project.run(&["goto", "index.html", "--profile", "./work"]).code, Some(0));
    project.write("work/notes.txt", "mine");
    project.write("work/Drafts/a.txt", "mine");
    assert_eq!(project.json(&["close", "--purge"])["kept"], json!(["Drafts", "notes.txt"]));
    assert_eq!(fs::read_dir(project.path().join("work")).unwrap().count(), 2);
}
