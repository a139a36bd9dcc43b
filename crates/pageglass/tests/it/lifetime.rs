//! The browser and its profile end with pageglass, however that ends.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Project, Response, Running, Server, wait_until};

pub fn profiles(project: &Project) -> Vec<PathBuf> {
    let entries = fs::read_dir(project.temp_dir()).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path != project.path()).collect()
}

/// The processes whose profile is in this project's own temporary folder.
pub fn browser_processes(project: &Project) -> Vec<u32> {
    let flag = format!("--user-data-dir={}/", project.temp_dir().display());
    let is_ours = |id: &u32| {
        fs::read(format!("/proc/{id}/cmdline"))
            .is_ok_and(|line| String::from_utf8_lossy(&line).contains(&flag))
    };
    let ids =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    ids.filter(is_ours).collect()
}

pub fn signal(id: u32, signal: Signal) -> rustix::io::Result<()> {
    kill_process(Pid::from_raw(id.cast_signed()).unwrap(), signal)
}

/// An audit of a page that has begun a loop that never ends.
fn stuck_audit(project: &Project) -> (Running, Server) {
    let server = Server::with_page(
        "<script>const x = new XMLHttpRequest(); x.open('GET', '/looping', false); x.send(); for (;;);</script>",
    );
    server.route("/looping", Response::text(""));
    let running = project.start(&["audit", &server.url("/"), "--json"]);
    wait_until("the page loops", || server.hits("/looping") > 0);
    assert!(!browser_processes(project).is_empty());
    (running, server)
}

fn assert_sigkill_leaves_nothing_for_good(project: &Project) {
    let (running, _server) = stuck_audit(project);
    let [profile] = &profiles(project)[..] else { panic!("{:?}", profiles(project)) };
    assert_eq!(profile.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    signal(running.id(), Signal::KILL).unwrap();
    assert_eq!(running.finish().code, None);
    wait_until("the browser is gone", || browser_processes(project).is_empty());
    let next = project.audit(&[".", "--quick"]);
    assert_eq!(profiles(project), Vec::<PathBuf>::new());
    assert_eq!(project.stored_runs(), [next["run"].as_str().unwrap()]);
}

/// Those that were given a home or a profile in this project's own temporary folder.
fn processes_at_home(project: &Project) -> Vec<String> {
    let home = format!("{}/pageglass-profile-", project.temp_dir().display());
    let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let has_it = |path: &PathBuf| {
        fs::read(path.join("environ")).is_ok_and(|all| String::from_utf8_lossy(&all).contains(&home))
    };
    all.filter(has_it).flat_map(|path| fs::read_to_string(path.join("comm"))).collect()
}

pub fn assert_sigkill_leaves_nothing_of(engine: &str) {
    let (project, server) = (Project::with_page(""), Server::start());
    server.route("/", Response::never());
    let running = project.start(&["audit", &server.url("/"), "--engine", engine]);
    wait_until("the page is asked for", || server.hits("/") > 0);
    assert!(!processes_at_home(&project).is_empty());
    signal(running.id(), Signal::KILL).unwrap();
    running.finish();
    wait_until("the browser is gone", || processes_at_home(&project).is_empty());
    project.audit(&[".", "--quick", "--engine", engine]);
    assert_eq!((profiles(&project), processes_at_home(&project)), (Vec::new(), Vec::new()));
}

#[test]
fn after_sigkill_the_browser_dies_and_the_next_run_cleans_up() {
    assert_sigkill_leaves_nothing_for_good(&Project::with_page(""));
}

#[test]
fn the_same_holds_over_a_websocket() {
    assert_sigkill_leaves_nothing_for_good(
        &Project::with_page("").with_env("PAGEGLASS_TRANSPORT", "websocket"),
    );
}

#[test]
fn the_users_own_browser_folder_is_left_alone() {
    let settings = tempfile::tempdir().unwrap();
    let project = Project::with_page("").with_env("XDG_CONFIG_HOME", settings.path().to_str().unwrap());
    project.audit(&[".", "--quick", "--chromium", "chromium"]);
    assert!(!settings.path().join("chromium").exists());
}

#[test]
fn an_interrupt_exits_130_and_leaves_nothing() {
    for interrupt in [Signal::INT, Signal::TERM] {
        let project = Project::new();
        let (running, _server) = stuck_audit(&project);
        signal(running.id(), interrupt).unwrap();
        let outcome = running.finish();
        assert_eq!((outcome.code, outcome.json()["error"].as_str()), (Some(130), Some("interrupted")));
        assert_eq!((profiles(&project), project.stored_runs()), (vec![], vec![]));
        wait_until("the browser is gone", || browser_processes(&project).is_empty());
    }
}

#[test]
fn a_browser_that_dies_fails_its_page_and_the_next_page_gets_a_new_one() {
    let (project, server) = (Project::with_page(""), Server::start());
    server.route("/", Response::never());
    let running = project.start(&["audit", &server.url("/"), ".", "--quick", "--json"]);
    wait_until("the page is asked for", || server.hits("/") > 0);
    // The page may be tried once more, which need not take until its deadline.
    server.route("/", Response::page("").status(503));
    // A process may have gone with its parent already.
    browser_processes(&project).into_iter().for_each(|id| _ = signal(id, Signal::KILL));
    let outcome = running.finish();
    let pages = &outcome.json()["pages"];
    assert_eq!(
        (outcome.code, [0, 1].map(|index| &pages[index]["status"]) == ["failed", "checked"]),
        (Some(1), true)
    );
    assert_eq!(profiles(&project), Vec::<PathBuf>::new());
}
