//! A page is measured once it is ready, and nothing that it does can hold the audit up.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{OF_DEPLOYMENT, Project, Response, Server, field_of, the_finding};

/// `show(id)` adds a fault, whose finding proves that the audit waited for it.
const SHOW: &str = r#"<script>
  const show = (id) => document.querySelector("main")
    .insertAdjacentHTML("beforeend", `<p id="${id}">Total: undefined</p>`);
</script>"#;

fn serve(body: &str) -> Server {
    Server::with_page(&format!("{SHOW}{body}"))
}

fn audit(server: &Server) -> Value {
    Project::new().audit(&[&server.url("/"), "--quick", OF_DEPLOYMENT])
}

fn shown(run: &Value) -> Vec<String> {
    field_of(run, "content_null_rendered", "selector")
}

#[test]
fn requests_answered_700_ms_after_load_are_waited_for() {
    let server =
        serve("<script>onload = () => fetch('/a').then(() => fetch('/a')).then(() => show('late'))</script>");
    server.route("/a", Response::text("done").after_ms(700));
    let run = audit(&server);
    assert_eq!(shown(&run), ["#late"]);
    assert_eq!(run["pages"][0]["notes"], json!([]));
}

#[test]
fn a_short_timer_is_waited_for_and_a_ticking_clock_is_not() {
    let server = serve(
        "<p id='clock'></p><script>setTimeout(() => show('timer'), 600);
         setInterval(() => clock.textContent = Date.now(), 200)</script>",
    );
    assert_eq!(shown(&audit(&server)), ["#timer"]);
}

#[test]
fn an_event_stream_is_not_waited_for() {
    let server = serve("<script>new EventSource('/events'); fetch('/events')</script>");
    server.route("/events", Response::new("text/event-stream", "data: tick\n\n").endless());
    let run = audit(&server);
    assert_eq!((&run["pages"][0]["notes"], &run["findings"]), (&json!([]), &json!([])));
}

#[test]
fn what_a_page_asks_for_while_it_is_being_left_is_not_awaited_on_the_next() {
    let server =
        serve("<script>location.href = '/next'; setTimeout(() => import('/stray.js'), 150)</script>");
    server.route("/stray.js", Response::never());
    server.route("/next", Response::page(r#"<p id="next">Total: undefined</p>"#).after_ms(1000));
    let run = audit(&server);
    assert_eq!(the_finding(&run, "content_null_rendered")["selector"], "#next");
    assert_eq!(run["pages"][0]["notes"], json!([]));
}

#[test]
fn a_long_poll_is_given_up_on_and_named() {
    let server = serve("<script>fetch('/poll')</script>");
    server.route("/poll", Response::never());
    let run = audit(&server);
    let note = format!("checked while still waiting for: {}", server.url("/poll"));
    assert_eq!((&run["pages"][0]["notes"], &run["findings"]), (&json!([note]), &json!([])));
}

#[test]
fn a_page_that_never_stops_changing_is_checked_with_a_note() {
    let server = serve(
        "<p id='clock'></p><script>show('now');
         (function tick() { clock.textContent = performance.now(); requestAnimationFrame(tick) })()</script>",
    );
    let run = audit(&server);
    assert_eq!(shown(&run), ["#now"]);
    assert_eq!(run["pages"][0]["notes"], json!(["checked while still waiting for: layout"]));
}

#[test]
fn lazy_content_is_scrolled_into_being() {
    let server = serve(
        r#"<div style="height: 9000px"></div><img id="lazy" loading="lazy" src="/gone.png" alt="A lamp" width="50" height="50">
        <div style="height: 9000px"></div><div id="sentinel">More</div><div style="height: 9000px"></div>
        <script>
          new IntersectionObserver(([entry], observer) => {
            if (entry.isIntersecting) fetch("/more").then(() => show("observed"), observer.disconnect());
          }).observe(sentinel);
        </script>"#,
    );
    server.route("/more", Response::text("rows").after_ms(300));
    let run = audit(&server);
    assert_eq!(shown(&run), ["#observed"]);
    assert_eq!(the_finding(&run, "content_broken_image")["selector"], "#lazy");
}

#[test]
fn an_endless_feed_ends() {
    let server = serve(
        r#"<div id="sentinel" style="margin-top: 2000px">More</div><script>
          show("first");
          new IntersectionObserver(([entry]) => {
            if (entry.isIntersecting) sentinel.insertAdjacentHTML("beforebegin", "<p style='height: 2000px'>Row</p>");
          }).observe(sentinel);
        </script>"#,
    );
    assert_eq!(shown(&audit(&server)), ["#first"]);
}

#[test]
fn dialogs_are_dismissed() {
    let server = serve(
        "<script>onbeforeunload = (event) => event.preventDefault(); alert('Hello'); prompt('Name?');
         if (!confirm('Delete everything?')) show('declined')</script>",
    );
    let run = audit(&server);
    assert_eq!(shown(&run), ["#declined"]);
    assert_eq!(run["pages"][0]["notes"], json!(["dismissed 3 dialogs"]));
}

#[test]
fn a_dialog_in_a_popup_does_not_block_its_opener() {
    let server = serve("<script>open('/popup'); fetch('/slow').then(() => show('after'))</script>");
    server.route("/popup", Response::page("<script>alert('Hello')</script>"));
    server.route("/slow", Response::text("done").after_ms(1000));
    assert_eq!(shown(&audit(&server)), ["#after"]);
}

#[test]
fn client_redirects_are_followed() {
    let server = serve(
        "<script>onbeforeunload = (event) => event.preventDefault(); setTimeout(() => location = '/meta', 300)</script>",
    );
    server.route("/meta", Response::html(r#"<meta http-equiv="refresh" content="0; url=/home">"#));
    server.route("/home", Response::page(&format!("{SHOW}<script>show('home')</script>")).after_ms(300));
    let run = audit(&server);
    assert_eq!(shown(&run), ["#home"]);
    assert_eq!(run["pages"][0]["final_url"], server.url("/home"));
}

#[test]
fn a_route_that_a_script_pushes_is_the_final_url() {
    let server = serve("<script>history.replaceState(null, '', '/login')</script>");
    assert_eq!(audit(&server)["pages"][0]["final_url"], server.url("/login"));
}

#[test]
fn a_late_web_font_is_waited_for() {
    let file =
        Command::new("fc-match").args(["--format=%{file}", "Liberation Mono"]).output().unwrap().stdout;
    let font = std::fs::read(String::from_utf8(file).unwrap()).unwrap();
    // Narrow letters fit in Arial, and overflow in a monospace font.
    let server = serve(&format!(
        r#"<p id="line">{}</p><style>@font-face {{ font-family: Late; src: url(/late.ttf); font-display: swap }}</style>
        <script>onload = () => line.style.fontFamily = "Late, Arial"</script>"#,
        "i".repeat(60)
    ));
    server.route("/late.ttf", Response::new("font/ttf", font).after_ms(900));
    let run = Project::new().audit(&[&server.url("/"), "--width", "375", "--only", "layout_overflow"]);
    assert_eq!(the_finding(&run, "layout_overflow")["selector"], "#line");
}

#[test]
fn credentials_in_the_url_sign_in_and_do_not_break_the_pages_requests() {
    let (server, ann_sesame) = (Server::start(), "YW5uOnNlc2FtZQ==");
    let body = format!("{SHOW}<script>fetch('/me').then(({{ ok }}) => ok && show('member'))</script>");
    server.route("/", Response::page(&body).behind_basic_auth(ann_sesame));
    server.route("/me", Response::text("Ann").behind_basic_auth(ann_sesame));
    let run =
        Project::new().audit(&[&server.url("/").replace("//", "//ann:sesame@"), "--quick", OF_DEPLOYMENT]);
    assert_eq!(shown(&run), ["#member"]);
    assert_eq!(run["summary"], json!({ "critical": 0, "warning": 1, "info": 0 }), "{run:#}");
}

#[test]
fn a_frames_timers_and_lazy_content_are_waited_for_too() {
    let server = Server::start();
    let frame =
        format!(r#"<iframe id="feed" title="Feed" src="{}"></iframe>"#, server.cross_site_url("/feed"));
    let feed = r#"<p id="sentinel" style="margin-top: 3000px">More</p><script>
      new IntersectionObserver(([entry], observer) => {
        if (entry.isIntersecting) setTimeout(() => show("observed"), 600, observer.disconnect());
      }).observe(sentinel);
    </script>"#;
    server.route("/", Response::page(&format!(r#"<div style="height: 3000px"></div>{frame}"#)));
    server.route("/feed", Response::page(&format!("{SHOW}{feed}")));
    assert_eq!(shown(&audit(&server)), ["#feed >>> #observed"]);
}

#[test]
fn an_image_that_never_arrives_is_given_up_on_and_named() {
    let server =
        serve("<script>onload = () => stalled.src = '/stalled.png'</script><img id='stalled' alt=''>");
    server.route("/stalled.png", Response::never());
    let note = format!("checked while still waiting for: images, {}", server.url("/stalled.png"));
    assert_eq!(audit(&server)["pages"][0]["notes"], json!([note]));
}

#[test]
fn a_page_that_starts_a_download_is_still_the_page() {
    let server = serve("<script>show('stays'); onload = () => location = '/setup.zip'</script>");
    server.route("/setup.zip", Response::new("application/zip", "PK"));
    assert_eq!(shown(&audit(&server)), ["#stays"]);
}
