use serde_json::json;

use super::hub::Hub;
use crate::remote::{RULES, WIDE, assert_has, interrupt};
use crate::support::{Project, Response, Server, wait_until};

/// One test, since a Grid is slow to start.
#[test]
fn a_grid_gives_the_local_findings_though_a_node_dies_and_gets_its_sessions_back() {
    let (mut hub, site, project) = (Hub::start(), Server::start(), Project::new());
    let pale = r#"<p id="pale" style="color: #bbb">Pale words</p><script>alert("Hello")</script>"#;
    let pages = [("/a", WIDE), ("/b", pale), ("/held", WIDE), ("/c", ""), ("/d", pale)];
    let urls = pages.map(|(path, body)| site.route(path, Response::page(body)).url(path));
    let audit =
        [&["audit", "--json", "--lockdown"][..], &urls.each_ref().map(String::as_str), &RULES].concat();
    let local = project.run(&[&audit[..], &["--store", "local"]].concat()).json();
    assert_eq!(local["findings"].as_array().unwrap().len(), 4, "{local:#}");

    let address = hub.url().replace("://", "://ann:hunter22@") + "/wd/hub";
    // Three jobs, for two slots.
    let audit = [&audit[..], &["--remote", &address, "--jobs", "3"]].concat();
    let start_and_hold = |hub: &Hub, store: &str| {
        let hits = site.route("/held", Response::never()).hits("/held");
        let running = project.start(&[&audit[..], &["--store", store]].concat());
        wait_until("a page is held, and both nodes work", || {
            site.hits("/held") > hits && hub.busy_nodes() == [0, 1]
        });
        running
    };
    let interrupted = interrupt(start_and_hold(&hub, "interrupted"));
    assert!(
        interrupted.code == Some(130) && !interrupted.stderr.contains("kept a session"),
        "{interrupted:#?}"
    );
    wait_until("both sessions have ended", || hub.busy_nodes().is_empty());

    let running = start_and_hold(&hub, "remote");
    let doomed = usize::from(site.head_of("/held").contains("node-1"));
    site.route("/held", Response::page(WIDE));
    hub.kill_node(doomed);
    let outcome = running.finish();
    let run = outcome.json();
    assert_eq!(outcome.code, Some(2), "{outcome:#?}");
    assert_eq!((&run["findings"], &run["summary"]), (&local["findings"], &local["summary"]));
    assert_has(&run["notes"], "a remote browser was lost");
    assert!(site.head_of("/held").contains(&format!("node-{}", 1 - doomed)));
    assert_eq!(
        run["pages"].as_array().unwrap().iter().map(|page| &page["url"]).collect::<Vec<_>>(),
        urls.map(|url| json!(url)).each_ref()
    );
    assert!(!format!("{outcome:?}").contains("hunter22"));
    wait_until("the living node's session has ended", || !hub.busy_nodes().contains(&(1 - doomed)));
}
