use serde_json::json;

use crate::support::{Pipe, Project, Response, Server};

/// What a document believed when its first script ran.
const BELIEFS: &str = "<script>window.believe = () => [devicePixelRatio, navigator.maxTouchPoints > 0,
    navigator.userAgent.includes('iPhone'), matchMedia('(prefers-color-scheme: dark)').matches,
    matchMedia('(prefers-reduced-motion)').matches, navigator.language, (1.5).toLocaleString(),
    new Date(0).getHours()]; window.atFirst = believe()</script>";

#[test]
fn emulation_holds_everywhere_until_it_is_reset() {
    let server = Server::start();
    let frame = server.cross_site_url("/inner");
    let body = format!(
        r#"{BELIEFS}<a href="/inner" target="_blank">Open</a><iframe src="{frame}"></iframe><p style="width: 900px">Wide"#
    );
    server.route("/", Response::page(&body)).route("/inner", Response::page(BELIEFS));
    let project = Project::new().with_env("PAGEGLASS_CHROMIUM", "chromium");
    let mut pipe = Pipe::start(&project, &[]);
    assert_eq!(pipe.ok(json!({ "cmd": "emulate" }))["emulation"], json!({}));
    let set = pipe.ok(json!({ "cmd": "emulate", "device": "iphone-15", "color_scheme": "dark", "reduced_motion": true,
        "locale": "de-DE", "timezone": "Asia/Tokyo", "geolocation": { "latitude": 48.1, "longitude": -11.5 }, "cpu": 1.1 }));
    let beliefs = json!([3, true, true, true, true, "de-DE", "1,5", 9]);

    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    assert_eq!(pipe.eval("[atFirst, innerWidth, innerHeight]"), json!([beliefs, 393, 852]));
    assert!(server.head_of("/").contains("accept-language: de-de"));
    let place = "new Promise((done, fail) => navigator.geolocation.getCurrentPosition((at) => done(at.coords.longitude), fail))";
    assert_eq!(pipe.eval(place), -11.5);
    pipe.refused(json!({ "cmd": "emulate", "width": 500, "timezone": "Mars/Olympus" }), "not a time zone");
    pipe.refused(json!({ "cmd": "emulate", "color_scheme": "light", "cpu": 0 }), "out of range");
    assert_eq!(pipe.ok(json!({ "cmd": "emulate" }))["emulation"], set["emulation"]);
    assert_eq!(pipe.eval("[believe(), innerWidth]"), json!([beliefs, 393]));

    pipe.click("a");
    pipe.ok(json!({ "cmd": "frame", "selector": "iframe" }));
    // Chromium tells a frame in another process the real screen's scale.
    assert_eq!(pipe.eval("[3, ...atFirst.slice(1)]"), beliefs);
    pipe.ok(json!({ "cmd": "tabs", "id": 2 }));
    assert_eq!(pipe.eval("[atFirst, innerWidth]"), json!([beliefs, 393]));

    let online = "[navigator.onLine, await fetch('/inner').then(() => true, () => false)]";
    pipe.ok(
        json!({ "cmd": "emulate", "network": "offline", "viewport": "500x400", "timezone": "Asia/Dubai" }),
    );
    assert_eq!(pipe.eval(online), json!([false, false]));
    assert_eq!(pipe.eval("[innerWidth, devicePixelRatio, new Date(0).getHours()]"), json!([500, 3, 4]));
    assert_eq!(pipe.ok(json!({ "cmd": "emulate", "action": "reset" }))["emulation"], json!({}));
    assert_eq!(pipe.eval(online), json!([true, true]));
    pipe.ok(json!({ "cmd": "tabs", "id": 1 }));
    pipe.ok(json!({ "cmd": "reload" }));
    assert_eq!(
        pipe.eval("[...atFirst.slice(0, 5), innerWidth]"),
        json!([1, false, false, false, false, 1440])
    );
}
