//! Scrolling, resizing, the keyboard and the pointer.

use serde_json::json;

use super::{NONE, requested};
use crate::support::{Pipe, Project, Response, Server, field_of, findings, the_finding, wait_until};

const EDITOR: &str = r#"
  <input id="title" aria-label="Title"> <input id="body" aria-label="Body"> <button id="bare" style="outline: none">Bare</button>
  <p id="first"></p><p id="lazy" style="margin-top: 3000px">.</p>
  <script>
    const [early, worker] = [fetch.bind(window), new Worker("/worker.js")];
    const ask = (place) => fetch("/graphql", { method: "POST", body: '{"query":"query { note }"}' })
      .then((answer) => answer.text()).then((text) => (place.textContent = text) && (place.style.color = "rgb(187 187 187)"));
    fetch("/content", { method: "POST" }).then(() => ask(first));
    new IntersectionObserver(([one]) => one.isIntersecting && ask(lazy)).observe(lazy);
    title.onblur = () => fetch("/draft", { method: "PUT" }).catch(() => console.error("Speichern fehlgeschlagen"));
    document.getElementById("body").onfocus = () => {
      const lock = new XMLHttpRequest();
      lock.open("POST", "/lock");
      lock.onerror = () => console.error("no lock");
      lock.send();
      navigator.sendBeacon("/seen");
      worker.postMessage("save");
      early("/early", { method: "PATCH" });
      fetch("/notes/7/save");
      fetch("/graphql/write", { method: "POST", body: '{"query":"mutation { touch }"}' });
    };
    onresize = () => fetch("/layout", { method: "POST" });
    onpagehide = () => navigator.sendBeacon("/left");
    matchMedia("(prefers-color-scheme: dark)").onchange = () => fetch("/theme", { method: "POST" });
  </script>"#;
const WRITES: [&str; 10] = [
    "/draft",
    "/lock",
    "/seen",
    "/early",
    "/notes/7/save",
    "/graphql/write",
    "/layout",
    "/left",
    "/theme",
    "/worked",
];

fn assert_only_the_load_writes(engine: &str, more_rules: &str) {
    let server = Server::with_page(EDITOR);
    server.route("/content", Response::text("")).route("/graphql", Response::text("A note"));
    server.route(
        "/worker.js",
        Response::new("text/javascript", "onmessage = () => fetch('/worked', { method: 'PUT' })"),
    );
    let only =
        format!("--only=focus_visible_missing,contrast_low,console,unhandled_rejection,network{more_rules}");
    let flags = [
        &server.url("/"),
        "--width=375,800",
        "--cause-time=0",
        "--skip=broken_link",
        "--engine",
        engine,
        &only,
    ];
    let run = Project::new().audit(&flags);
    assert_eq!(requested(&server, &WRITES), NONE);
    assert_eq!(field_of(&run, "contrast_low", "selector"), ["#first", "#lazy"]);
    assert_eq!(the_finding(&run, "focus_visible_missing")["selector"], "#bare");
    for rule in ["console", "unhandled_rejection", "network"] {
        assert_eq!(field_of(&run, rule, "message"), NONE);
    }
    assert!(run["pages"][0]["notes"].to_string().contains("POST /layout"), "{:#}", run["pages"][0]["notes"]);
}

#[test]
fn no_check_lets_a_write_out_and_what_the_page_reads_by_post_is_audited() {
    assert_only_the_load_writes("chromium", ",theme_dark_mode_broken,text_zoom_clipped,memory_heap_growth");
}

mod exhaustive {
    use super::*;

    #[test]
    fn nor_does_one_in_firefox() {
        assert_only_the_load_writes("firefox", "");
    }

    #[test]
    fn nor_does_one_in_webkit() {
        assert_only_the_load_writes("webkit", "");
    }
}

#[test]
fn a_live_audit_lets_no_write_out_and_the_tab_writes_again_afterwards() {
    let server = Server::with_page(
        r#"<input id="title" aria-label="Title"> <textarea id="note" aria-label="Note"></textarea>
        <button id="slow">Slow</button> <a id="on" href="/next">Next</a>
        <script>
          let isSaving = false;
          title.onblur = () => isSaving || ((isSaving = true), fetch("/draft", { method: "PUT" }).finally(() => (isSaving = false)));
          note.onblur = () => (window.isDirty = true);
          slow.onblur = () => setTimeout(() => fetch("/late", { method: "PUT" }).finally(() => (window.isOver = true)), 4000);
        </script>"#,
    );
    server.route("/draft", Response::text("")).route("/next", Response::page(""));
    let mut pipe = Pipe::at(&server.url("/"));
    let only = ["focus_visible_missing", "unhandled_rejection"];
    let audit = json!({ "cmd": "audit", "live": true, "width": 1440, "only": only });
    pipe.ok(audit.clone());
    wait_until("the late save has been tried", || pipe.eval("window.isOver") == true);
    assert_eq!(pipe.ok(audit)["findings"], json!([]));
    assert_eq!(requested(&server, &["/draft", "/late"]), NONE);
    assert_eq!(pipe.eval("'isDirty' in window"), false, "it would be saved after the audit");
    pipe.fill("#title", "Mine");
    assert_eq!(pipe.click("#on")["verdict"], "navigated");
    wait_until("the user's own save arrives", || server.hits("/draft") == 1);
}

#[test]
fn in_a_keyboard_trap_only_a_button_that_closes_is_pressed() {
    let (server, project) = (Server::start(), Project::new());
    let labels = ["Delete all", "Futa zote", "Schließen"];
    for (number, label) in labels.iter().enumerate() {
        let body = format!(
            r#"<div id="box" role="dialog" aria-label="Notes"><input id="one" aria-label="Name">
            <button id="two" onclick="new Image().src = '/pressed{number}.png'; box.remove()">{label}</button></div><a href="/">After</a>
            <script>box.onkeydown = (event) => event.key === "Tab" && (event.preventDefault(), (event.target === one ? two : one).focus()) || undefined</script>"#
        );
        server.route(&format!("/{number}"), Response::page(&body));
    }
    let pages = ["/0", "/1", "/2"].map(|path| server.url(path));
    let run = project.audit(&[&pages[0], &pages[1], &pages[2], "--width=375", "--only=keyboard_trap"]);
    assert_eq!(requested(&server, &["/pressed0.png", "/pressed1.png", "/pressed2.png"]), ["/pressed2.png"]);
    let told: Vec<_> = findings(&run, "keyboard_trap")
        .iter()
        .map(|trap| json!([trap["severity"], trap["data"]["not_pressed"]]))
        .collect();
    assert_eq!(told, [json!(["critical", ["Delete all"]]), json!(["info", ["Futa zote"]])]);
}

#[test]
fn a_cross_that_removes_is_not_taken_for_one_that_closes() {
    let mut pipe = Pipe::in_project(Project::new(), &[]);
    for (attribute, presses) in [("title='Remove item'", 0), ("class='row-delete'", 0), ("class='corner'", 1)]
    {
        let server = Server::with_page(&format!(
            r#"<div id="box" role="dialog" aria-label="Notes"><input id="one" aria-label="Name">
            <button id="two" {attribute} onclick="new Image().src = '/pressed.png'; box.remove()">×</button></div><a href="/">After</a>
            <script>box.onkeydown = (event) => event.key === "Tab" && (event.preventDefault(), (event.target === one ? two : one).focus()) || undefined</script>"#
        ));
        pipe.audit(&server.url("/"), "keyboard_trap");
        assert_eq!(server.hits("/pressed.png"), presses, "{attribute}");
    }
}

#[test]
fn exploring_presses_no_control_that_may_act_unless_its_markup_shows_that_it_only_opens() {
    let server = Server::with_page(
        r#"<button aria-expanded="false" onclick="new Image().src = '/pressed.png'">Alle löschen</button>
        <button aria-haspopup="dialog" onclick="box.showModal()">Delete account</button>
        <dialog id="box"><p id="pale" style="color: #bbb">Are you sure?</p></dialog>"#,
    );
    let run = Project::new().audit(&[
        &server.url("/"),
        "--width=375",
        "--cause-time=0",
        "--full",
        "--only=contrast_low",
    ]);
    assert_eq!(
        (server.hits("/pressed.png"), &the_finding(&run, "contrast_low")["selector"]),
        (0, &json!("#pale"))
    );
    assert!(run["pages"][0]["notes"].to_string().contains("Alle löschen"));
}
