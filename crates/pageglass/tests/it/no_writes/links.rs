//! The link check and the crawl.

use serde_json::{Value, json};

use super::{NONE, requested};
use crate::support::{Project, Response, Server, field_of, findings};

const ACCOUNT: &str = r#"
  <a href="/delete.php?id=7">7</a> <a href="/orders/7/cancel">Order 7</a> <a href="/post.php?post=7&action=trash">Bin</a>
  <a href="/a" onclick="return confirm('Sure?')">A</a> <a href="/b" id="b">B</a> <a href="/c" class="risky">C</a>
  <a href="/d" rel="nofollow">D</a> <a href="/e" role="button">E</a> <a href="/f?_wpnonce=1a2b">F</a>
  <a href="/g">Konto löschen</a> <a href="/pantanir/7/eyda">Eyða</a>
  <a href="/h" onclick="return ask()">H</a> <a href="/i/7"><img src="/trash.svg" alt=""></a> <a href="/j"><b aria-label="Delete">J</b></a>
  <table><tr><td><a href="/agizo.php?id=7">Agizo 7</a><td><a href="/futa.php?id=7">Futa</a></table>
  <a href="/orders/7/invoice">Invoice</a> <a href="/bestellungen?seite=2">Weiter</a> <a href="/help/cancel-an-order">Cancel an order</a>
  <script>
    b.addEventListener("click", (event) => confirm("Sure?") || event.preventDefault());
    document.addEventListener("click", (event) => event.target.matches("a.risky") && confirm("Sure?"));
  </script>"#;
const ACTING: [&str; 15] = [
    "/h",
    "/i/7",
    "/j",
    "/delete.php",
    "/orders/7/cancel",
    "/post.php",
    "/a",
    "/b",
    "/c",
    "/d",
    "/e",
    "/f",
    "/g",
    "/pantanir/7/eyda",
    "/futa.php",
];
const ORDINARY: [&str; 4] = ["/agizo.php", "/orders/7/invoice", "/bestellungen", "/help/cancel-an-order"];
const QUICKLY: [&str; 2] = ["--width=375", "--cause-time=0"];

fn shop() -> (Server, Project) {
    let (server, project) = (Server::with_page(ACCOUNT), Project::new());
    for path in ORDINARY {
        server.route(path, Response::page(""));
    }
    let cookie = json!({ "name": "sid", "value": "a81f0c77", "domain": "127.0.0.1", "path": "/" });
    project.write("login.json", json!({ "cookies": [cookie] }).to_string());
    (server, project)
}

fn audit(server: &Server, project: &Project, flags: &[&str]) -> Value {
    project.audit(&[&[&*server.url("/")], &QUICKLY[..], flags].concat())
}

#[test]
fn a_signed_in_crawl_leaves_what_may_act_lists_it_and_reaches_the_rest() {
    let (server, project) = shop();
    let run = audit(&server, &project, &["--crawl", "--storage-state=login.json", "--only=console"]);
    assert_eq!(requested(&server, &ACTING), NONE);
    assert_eq!(requested(&server, &ORDINARY), ORDINARY);
    assert!(server.head_of("/agizo.php").contains("sid=a81f0c77"));
    assert_eq!(run["skipped"].as_array().unwrap().len(), ACTING.len(), "{:#}", run["skipped"]);
}

#[test]
fn a_basic_login_signs_a_crawl_in_and_without_one_a_mere_doubt_stops_nothing() {
    let links = r#"<a href="/next">Next</a> <a href="/tag" rel="nofollow">Tag</a> <a href="/7/delete">7</a>"#;
    let (open, closed) = (Server::with_page(links), Server::start());
    closed.route("/", Response::page(links).behind_basic_auth("YW5uOnNlc2FtZTc3"));
    closed.route("/next", Response::page("").behind_basic_auth("YW5uOnNlc2FtZTc3"));
    let signed_in = closed.url("/").replace("//", "//ann:sesame77@");
    let run = Project::new().audit(&[&open.url("/"), &signed_in, "--crawl", "--width=375", "--only=console"]);
    assert_eq!(requested(&open, &["/next", "/tag", "/7/delete"]), ["/next", "/tag"]);
    assert_eq!(requested(&closed, &["/next", "/tag", "/7/delete"]), ["/next"]);
    assert_eq!(run["pages"].as_array().unwrap().len(), 3, "{:#}", run["skipped"]);
    assert!(!run.to_string().contains("sesame77"));
}

#[test]
fn the_link_check_sends_no_credentials_unless_asked_and_says_what_it_could_not_see() {
    let (server, project) = shop();
    server.route("/agizo.php", Response::redirect("/login")).route("/login", Response::page(""));
    server.route("/bestellungen", Response::text("").status(404));
    let flags = ["--storage-state=login.json", "--only=broken_link"];
    let run = audit(&server, &project, &flags);
    assert!(ORDINARY.iter().all(|path| !server.head_of(path).contains("cookie")));
    assert_eq!(findings(&run, "broken_link").len(), 1, "{:?}", field_of(&run, "broken_link", "message"));
    let page = &run["pages"][0];
    assert!(page["not_checked"][0]["reason"].as_str().unwrap().contains("needed for 1 link"), "{page:#}");
    assert!(page["notes"].to_string().contains("/orders/7/cancel"), "{page:#}");

    project.write("pageglass.json", r#"{ "check_links_signed_in": true }"#);
    audit(&server, &project, &flags);
    assert!(server.head_of("/agizo.php").contains("sid=a81f0c77"));
    assert_eq!(requested(&server, &ACTING), NONE);
}
