//! A finding keeps its id for as long as it is the same fault.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{OF_DEPLOYMENT, Project, Server};

/// Five faults, none on an element with an id.
fn faults(hash: &str, above: &str) -> String {
    format!(
        r#"<style>.Plans_table__{hash} {{ width: 900px }} .css-{hash} {{ color: #bbb }}</style>{above}
        <div class="Plans_table__{hash}">Plans</div>
        <p class="css-{hash}">Terms apply</p><p class="css-{hash}">Prices may change</p>
        <script>fetch("/api/cart?at=" + Date.now()); throw new Error("no cart at " + location.origin)</script>"#
    )
}

fn audit(servers: &[&Server], path: &str) -> Value {
    let urls: Vec<String> = servers.iter().map(|server| server.url(path)).collect();
    let mut arguments = vec!["--width", "375", "--skip", "performance", "--cause-time=0", OF_DEPLOYMENT];
    arguments.extend(urls.iter().map(String::as_str));
    Project::new().audit(&arguments)
}

fn ids(run: &Value) -> BTreeSet<String> {
    run["findings"].as_array().unwrap().iter().map(|finding| finding["id"].to_string()).collect()
}

#[test]
fn ids_survive_another_port_a_moved_element_and_new_class_hashes() {
    let first = ids(&audit(&[&Server::with_page(&faults("1x9Ab", ""))], "/"));
    let rebuilt = faults("Zq7k2", r#"<div style="height: 300px">News</div><p>A new paragraph</p>"#);
    assert_eq!(first.len(), 5);
    assert_eq!(ids(&audit(&[&Server::with_page(&rebuilt)], "/")), first);
}

#[test]
fn another_route_or_a_second_site_has_other_ids() {
    let [one, two] = [(); 2].map(|()| Server::with_page(&faults("1x9Ab", "")));
    let both = ids(&audit(&[&one, &two], "/"));
    assert_eq!(both.len(), 10);
    assert!(ids(&audit(&[&one], "/?tab=2")).is_disjoint(&both));
}
