//! A named output replaces only our own earlier output of its kind.

use std::fs;

use super::read;
use crate::support::{Project, Response, Server};

#[test]
fn a_file_is_replaced_only_by_the_kind_of_command_that_wrote_it() {
    let (project, server) = (Project::new(), Server::with_page(""));
    server.route("/a.csv", Response::text("a,b").header("Content-Disposition", "attachment"));
    project.write("package.json", r#"{"name":"shop"}"#);
    for logo in ["logo.png", "logo.jpg"] {
        image::RgbImage::new(9, 9).save(project.path().join(logo)).unwrap();
    }
    project.run(&["goto", &server.url("/")]);
    project.run(&["macro", "record", "visit"]);
    let writers: [(&[&str], &str); 7] = [
        (&["state", "save"], "login.json"),
        (&["network", "--har"], "all.har"),
        (&["screenshot", "--out"], "shot.png"),
        (&["screenshot", "--jpeg", "--out"], "shot.jpg"),
        (&["pdf", "--out"], "page.pdf"),
        (&["macro", "export", "visit", "--out"], "visit.spec.js"),
        (&["heap", "--out"], "page.heapsnapshot"),
    ];
    let write = |command: &[&str], file: &str| project.run(&[command, &[file]].concat());
    for (command, own) in writers {
        let theirs =
            if own.starts_with("shot") { own.replace("shot", "logo") } else { "package.json".into() };
        let refused = write(command, &theirs);
        assert!(
            refused.code == Some(1) && refused.stderr.contains("there already"),
            "{command:?}: {refused:#?}"
        );
        for _ in 0..2 {
            let written = write(command, own);
            assert_eq!(written.code, Some(0), "{command:?}: {written:#?}");
        }
    }
    let download = |file| write(&["download", &server.url("/a.csv"), "--out"], file).code;
    assert_eq!(["package.json", "a.csv", "a.csv"].map(download), [Some(1), Some(0), Some(0)]);
    assert_eq!(read(&project, "package.json"), r#"{"name":"shop"}"#);

    project.write("visit.spec.js", read(&project, "visit.spec.js") + "// My own checks\n");
    for (writer, file) in [(1, "login.json"), (5, "visit.spec.js")] {
        assert_eq!(write(writers[writer].0, file).code, Some(1), "{file}");
    }

    // As in another checkout, of a page that has changed.
    fs::remove_dir_all(project.path().join(".pageglass")).unwrap();
    project.run(&["eval", "document.body.append('More')"]);
    for (command, own) in &writers[2..4] {
        assert_eq!(write(command, own).code, Some(0), "{own}");
        image::open(project.path().join(own)).unwrap();
    }
}
