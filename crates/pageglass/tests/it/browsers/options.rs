//! The flags that a browser starts with.

use serde_json::json;

use super::*;
use crate::support::Pipe;

#[test]
fn options_that_cannot_work_are_refused_before_anything_starts() {
    let project = Project::with_page("").with_env("DISPLAY", "").with_env("WAYLAND_DISPLAY", "");
    let cases: [(&[&str], &str); 11] = [
        (&["--headed"], "needs a display"),
        (&["--chrome-arg=--remote-debugging-port=0"], "is refused"),
        (&["--chrome-arg", "--user-data-dir=elsewhere"], "is refused"),
        (&["--chrome-arg=--no-proxy-server"], "is refused"),
        (&["--chrome-arg=-no-proxy-server"], "not a flag"),
        (&["--proxy", "ftp://ann:hunter22@localhost"], "--proxy"),
        (&["--connect", "http://ann:hunter22@localhost:1"], "credentials"),
        (&["--connect", "http://browser.invalid:9222"], "not on loopback"),
        (&["--connect", "localhost:1", "--profile", "shop"], "--profile"),
        (&["--connect", "localhost:1", "--reuse-session", "--lockdown"], "cannot hold"),
        (&["--reuse-session"], "needs --connect"),
    ];
    for (flags, words) in cases {
        let reply = refused(&project, &[&["goto", "index.html"], flags].concat(), words);
        assert!(!reply.to_string().contains("hunter22"), "{reply}");
    }
    assert!(!project.socket_folder().exists());
}

#[test]
fn the_users_flags_reach_the_browser_and_its_feature_lists_are_joined() {
    let project = Project::with_page("");
    let flags = [
        "--chrome-arg=--js-flags=--expose-gc",
        "goto",
        "index.html",
        "--chrome-arg",
        "--disable-features=Absent",
    ];
    ok(&project, &flags);
    assert_eq!(ok(&project, &["eval", "typeof gc"])["result"], "function");
    let line = command_line(ok(&project, &["status"])["pid"].as_u64().unwrap());
    let lists: Vec<&str> =
        line.split(['\0', ' ']).filter(|flag| flag.starts_with("--disable-features=")).collect();
    assert!(
        matches!(lists[..], [list] if list.contains("Translate") && list.ends_with(",Absent")),
        "{lists:?}"
    );
    refused(&project, &["reload", "--chrome-arg=--lang=de"], "--chrome-arg");
}

#[test]
fn stealth_hides_the_tells_and_errors_are_still_reported() {
    let project = Project::with_page(r#"<button onclick="throw new Error('boom')">Press</button>"#);
    let tells = "(async () => {
        const gl = document.createElement('canvas').getContext('webgl');
        gl.getExtension('WEBGL_debug_renderer_info');
        const asked = await navigator.permissions.query({ name: 'notifications' });
        const tells = {
            webdriver: navigator.webdriver,
            agent: /Headless/.test(navigator.userAgent),
            hints: /Headless/.test(JSON.stringify(navigator.userAgentData.brands)),
            plugins: !(navigator.plugins instanceof PluginArray && [...navigator.plugins].length),
            languages: navigator.languages.length < 2,
            chrome: !window.chrome?.runtime,
            permissions: Notification.permission === 'denied' || asked.state === 'denied',
            graphics: /SwiftShader/.test(gl.getParameter(0x9246)),
        };
        return Object.keys(tells).filter((name) => tells[name]);
    })()";
    let open = |flags| {
        let mut pipe = Pipe::start(&project, flags);
        pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
        pipe
    };
    let plain = open(&[]).eval(tells);
    assert!(["webdriver", "agent"].iter().all(|tell| plain.to_string().contains(tell)), "{plain}");
    let mut hidden = open(&["--stealth"]);
    assert_eq!(hidden.eval(tells), json!([]));
    assert!(hidden.click("button")["errors"].to_string().contains("boom"));
}
