//! Planted secrets reach no output and no stored file.

use std::path::Path;

use serde_json::json;

use crate::support::{Pipe, Project, Response, Server, findings};

/// Every planted secret starts so, which also shows one that was cut short.
const MARKER: &str = "Zq8x";

/// The text of each file below a folder, of which there must be some.
#[track_caller]
fn files_in(folder: &Path) -> Vec<String> {
    let texts = texts_in(folder);
    assert!(!texts.is_empty(), "nothing is stored in {}", folder.display());
    texts
}

fn texts_in(folder: &Path) -> Vec<String> {
    let read = |path: &Path| match path.is_dir() {
        true => texts_in(path),
        false if path.extension().is_some_and(|ending| ending == "png") => Vec::new(),
        false if path.extension().is_some_and(|ending| ending == "gz") => {
            vec![
                std::io::read_to_string(flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()))
                    .unwrap(),
            ]
        }
        false => vec![std::fs::read_to_string(path).unwrap()],
    };
    std::fs::read_dir(folder).unwrap().flat_map(|entry| read(&entry.unwrap().path())).collect()
}

#[track_caller]
fn assert_clean(output: &str) {
    // Any few letters turn up in a screenshot's base64.
    for part in output.split('"').filter(|part| !part.starts_with("data:image/png")) {
        assert!(!part.contains(MARKER), "a secret got out: {part}");
    }
}

#[test]
fn no_output_and_no_stored_file_holds_a_secret() {
    let server = Server::start();
    let body = r#"
        <label>Password <input id="pass" type="password" value='Zq8x "horse" & battery'></label>
        <label>Card <input id="card" autocomplete="cc-number" value="Zq8x 4111 1111 1111"></label>
        <p id="echo" style="color: #bbb"></p><p style="color: #bbb">Zq8xHttpOnly77</p>
        <meta name="csrf-token" content="Zq8xForgery"><img src="/avatar.png?signature=Zq8xSignature" alt="Avatar" width="20" height="20">
        <script>
          document.cookie = "sid=Zq8xCookie123456";
          echo.textContent = "You have signed in with this: " + pass.value;
          console.error("typed", pass.value, card.value);
          console.error("form", JSON.stringify({ typed: pass.value }));
          console.error("jar", document.cookie.split("=")[1]);
          console.error("link", new URLSearchParams(location.search).get("token"));
          console.error("sent", "Zq8xHeader99");
          fetch("/me", { headers: { Authorization: "Bearer Zq8xHeader99" } });
          fetch("/login?p=" + encodeURIComponent(pass.value));
          fetch("/form?" + new URLSearchParams({ c: card.value }));
          throw new Error("bad api_key=Zq8xKey1");
        </script>"#;
    server.route(
        "/",
        Response::page(body)
            .header("Set-Cookie", "session=Zq8xHttpOnly77; HttpOnly")
            .header("X-Auth-Token", "Zq8x"),
    );
    let project = Project::new();
    let target = server.url("/?token=Zq8xToken5").replace("//", "//ann:Zq8xBasic@");
    let run = project.audit(&[&target, "--width", "375", "--save-captures"]);
    let captures = Path::new(run["report"].as_str().unwrap()).with_file_name("page1-captures.json");
    assert!(std::fs::read_to_string(captures).unwrap().contains(r#""csrf-token":"[redacted]""#));
    let counts =
        ["console", "network", "contrast_low", "uncaught_exception"].map(|rule| findings(&run, rule).len());
    assert!(counts.iter().all(|&count| count > 0), "{run:#}");
    let ids = run["findings"].as_array().unwrap().iter().map(|finding| finding["id"].as_str().unwrap());
    let evidence: Vec<&str> = ["evidence", "--budget", "99999"].into_iter().chain(ids).collect();
    assert_clean(&run.to_string());
    for arguments in [&["report", "--budget", "99999"][..], &["report", "--format", "html"], &evidence] {
        let outcome = project.run(arguments);
        assert!(outcome.stdout.contains("[redacted]"), "{outcome:#?}");
        assert_clean(&outcome.stdout);
    }
    files_in(project.path()).iter().for_each(|file| assert_clean(file));
}

#[test]
fn an_error_about_a_url_masks_its_secrets() {
    let server = Server::start();
    let gone = server.url("/gone?access_token=Zq8xToken").replace("//", "//ann:Zq8xBasic@");
    for target in [gone.as_str(), "http://ann:Zq8xBasic@localhost:99999/?token=Zq8xToken"] {
        for format in ["text", "json"] {
            let outcome = Project::new().run(&["audit", target, "--format", format]);
            let output = outcome.stdout + &outcome.stderr;
            assert!(output.contains("[redacted]"), "{output}");
            assert_clean(&output);
        }
    }
}

#[test]
fn a_screenshot_does_not_depend_on_the_secrets_in_the_page() {
    let screenshot = |digits: &str| {
        let project = Project::with_page(&format!(
            r#"<input aria-label="Card" autocomplete="cc-number" value="{digits}">
            <p>We will charge <b>{digits}</b> today.</p>"#
        ));
        let run = project.audit(&[".", "--quick"]);
        let file = run["pages"][0]["screenshots"][0]["file"].as_str().unwrap();
        std::fs::read(Path::new(run["report"].as_str().unwrap()).with_file_name(file)).unwrap()
    };
    assert!(screenshot("4242424242424242") == screenshot("5555555555554444"));
}

#[test]
fn an_ordinary_word_as_a_password_leaves_the_contracts_own_words_alone() {
    let project = Project::with_page(
        r#"<input aria-label="Password" type="password" value="contrast"><p style="color: #bbb">Pale</p>"#,
    );
    assert_eq!(findings(&project.audit(&[".", "--width", "375"]), "contrast_low").len(), 1);
}

#[test]
fn a_value_that_reads_as_flags_is_refused_unquoted_and_a_secret_is_masked_as_a_key() {
    let project = Project::with_page(r#"<input id="key" type="password" aria-label="Key">"#);
    let refused = project.run(&["fill", "#key", "-hunter22x"]);
    assert!(refused.code == Some(1) && !format!("{refused:?}").contains("unter22x"), "{refused:#?}");
    project.json(&["goto", "index.html"]);
    project.json(&["fill", "#key", "--value=-hunter22x"]);
    let keyed = project.json(&["eval", "({ [key.value]: 1 })"]);
    assert!(keyed["result"].is_object() && !keyed.to_string().contains("unter22x"), "{keyed}");
}

#[test]
fn a_pin_a_cvc_and_a_key_are_masked_as_values_and_the_same_digits_stay_elsewhere() {
    let server = Server::with_page(
        r#"<input id="pin" type="password" aria-label="PIN"> <input id="back" name="card[cvc]" aria-label="On the back">
        <input id="key" name="api_key" aria-label="Stripe"> <input id="title" name="token_name" aria-label="Name">
        <button id="go" onclick="said.textContent = `Your PIN is ${pin.value}`; console.error(JSON.stringify({ a: pin.value, b: back.value }));
          fetch(`/check?p=${pin.value}&c=${back.value}&k=${key.value}`)">Check</button>
        <p id="said" style="color: #bbb"></p><p>Parcel 73914 and order 7391 weigh 582 g</p>"#,
    );
    let project = Project::new();
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    for (field, value) in
        [("#pin", "7391"), ("#back", "582"), ("#key", "sk_live_Zq8x51Hab"), ("#title", "Deploys")]
    {
        pipe.fill(field, value);
    }
    pipe.click("#go");
    assert_eq!(pipe.eval("[pin.value, back.value]"), json!(["[redacted]", "[redacted]"]));
    let tree = pipe.tree();
    assert!(tree.contains("Parcel 73914 and order 7391 weigh 582 g") && tree.contains("Deploys"), "{tree}");
    for line in [
        json!({ "cmd": "network" }),
        json!({ "cmd": "console" }),
        json!({ "cmd": "audit", "live": true, "width": 1440, "only": "contrast_low,console,network", "cause_time": 0 }),
        json!({ "cmd": "macro", "action": "record", "name": "pay" }),
        json!({ "cmd": "macro", "action": "export", "name": "pay" }),
    ] {
        pipe.ok(line);
    }
    let sarif = project.run(&["report", "--format", "sarif"]).stdout;
    for output in files_in(project.path()).into_iter().chain([pipe.transcript.clone(), sarif]) {
        assert_clean(&output);
        for leak in ["is 7391", "=7391", "\"7391", "=582&", "\"582\"", "\"582\\"] {
            assert!(!output.contains(leak), "{leak} in {output}");
        }
    }
}

#[test]
fn a_token_that_the_page_sends_or_gets_is_masked_where_it_shows_it() {
    let server = Server::with_page(
        r#"<p id="sent" style="color: #bbb"></p><p id="got" style="color: #bbb"></p><p>Use SUMMER2024</p><script>
          const [query, header] = ["Zq8x" + "Query77a", "Zq8x" + "Header77a"];
          sent.textContent = `${query} ${header}`;
          fetch(`/me?access_token=${query}&code=SUMMER2024`, { headers: { "X-Session": header } })
            .then((answer) => answer.json()).then((me) => (got.textContent = me.user.apiToken));
        </script>"#,
    );
    server.route("/me", Response::new("application/json", r#"{"user":{"apiToken":"Zq8xBody77a"}}"#));
    let tree = Pipe::at(&server.url("/")).tree();
    assert!(tree.matches("[redacted]").count() == 3 && tree.contains("SUMMER2024"), "{tree}");
    let project = Project::new();
    let run = project.audit(&[&server.url("/"), "--width=375", "--only=contrast_low", "--cause-time=0"]);
    assert_eq!(findings(&run, "contrast_low").len(), 2);
    files_in(project.path()).iter().for_each(|file| assert_clean(file));
}

#[test]
fn a_token_in_a_path_reaches_no_baseline_and_ids_and_hashed_files_stay() {
    let (server, project) = (Server::start(), Project::new());
    let kept = ["/orders/3f2b8c1e-7a4d-4e9b-b1c2-5d6e7f8a9b0c", "/assets/index-B3kz9QxL2mNp.css"];
    let body = format!(
        r#"<script>for (const path of ["/invite/Zq8x" + "9f8e7d6c5b4a", ...{kept:?}]) fetch(path)</script>"#
    );
    server.route("/reset/Zq8x0a1b2c3d4e5f", Response::page(&body));
    let run =
        project.audit(&[&server.url("/reset/Zq8x0a1b2c3d4e5f"), "--width=375", "--only=network,regression"]);
    let approved = project.json(&["approve"]);
    assert_eq!(approved["ok"], true, "{approved:#}");
    let baselines = files_in(&project.path().join(".pageglass/baselines")).concat();
    assert!(kept.iter().chain(&["/invite/[redacted]"]).all(|path| baselines.contains(path)), "{baselines}");
    let sarif = project.run(&["report", "--format", "sarif"]).stdout;
    for output in files_in(project.path()).into_iter().chain([run.to_string(), approved.to_string(), sarif]) {
        assert_clean(&output);
    }
}

#[test]
fn a_field_is_secret_by_its_name_in_any_spelling_and_after_it_is_shown() {
    let fields = [
        (r#"aria-label="PIN (4 digits)""#, "6072", true),
        (r#"aria-label="Kartenprüfnummer""#, "918", true),
        (r#"aria-label="暗証番号""#, "2846", true),
        (r#"aria-label="Digits" style="-webkit-text-security: disc""#, "8305", true),
        (r#"aria-label="Word" type="password""#, "tulip", true),
        (r#"aria-label="Max tokens""#, "4096", false),
        (r#"aria-label="Pinned note""#, "hello", false),
    ];
    let inputs: Vec<String> = (fields.iter().enumerate())
        .map(|(index, (attributes, ..))| format!(r#"<input id="f{index}" {attributes}>"#))
        .collect();
    let mut pipe = Pipe::with_page(&format!(
        r#"{}<button id="show" onclick="f4.type = 'text'">Show</button>"#,
        inputs.concat()
    ));
    pipe.click("#show");
    for (index, (attributes, value, is_secret)) in fields.into_iter().enumerate() {
        pipe.fill(&format!("#f{index}"), value);
        assert_eq!(pipe.eval(&format!("f{index}.value")) != value, is_secret, "{attributes}");
    }
}

#[test]
fn a_pattern_outlasts_its_config_in_a_server_and_is_masked_before_an_error_is_cut() {
    let project = Project::with_page("<p>Customer C-4711-Zq8x-0815</p>");
    let config = project.write("pageglass.json", r#"{"redact": {"patterns": ["C-4711-\\w{4}-0815"]}}"#);
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    project.json(&["goto", "index.html"]);
    std::fs::remove_file(config).unwrap();
    for text in [pipe.ok(json!({ "cmd": "text" })), project.json(&["text"])] {
        assert_eq!(
            text["text"].as_str().map(|text| text.contains("Customer [redacted]")),
            Some(true),
            "{text}"
        );
    }
    let many = "C-4711-Zq8x-0815 ".repeat(100);
    for line in [
        json!({ "cmd": many }),
        json!({ "cmd": "press", "key": many }),
        json!({ "cmd": "click", "selector": format!("!{many}") }),
    ] {
        let refused = pipe.refused(line, "[redacted]");
        assert!(refused["error"].as_str().unwrap().len() <= 600, "{refused}");
    }
    assert!(!pipe.transcript.contains("C-47") && !pipe.transcript.contains("-0815"), "{}", pipe.transcript);
}

#[test]
fn saved_captures_hold_no_secret_whose_digits_a_subject_has_changed() {
    let project = Project::with_page(
        r#"<input aria-label="Password" type="password" value="Tr0ub4dor-horse-staple">
        <p style="color: #bbb">Tr0ub4dor-horse-staple</p>
        <div class="own"><p style="color: #bbb">Annabel Smithson, 12 Harbour Road</p>
        <img src="gone.png" alt="Annabel at home" width="40" height="40"></div>"#,
    );
    project.write("pageglass.json", r#"{"redact": {"selectors": [".own"]}}"#);
    let only = "contrast_low,content_broken_image";
    let run = project.audit(&[
        "index.html",
        "--width",
        "375",
        "--only",
        only,
        "--cause-time",
        "0",
        "--save-captures",
    ]);
    assert_eq!(
        ["contrast_low", "content_broken_image"].map(|rule| findings(&run, rule).len()),
        [2, 1],
        "{run:#}"
    );
    let stored = files_in(&project.path().join(".pageglass")).concat();
    assert!(stored.contains(r#""subject":"el_"#));
    assert_eq!(["horse", "Annabel"].map(|secret| stored.contains(secret)), [false; 2]);
}

#[test]
fn a_verb_masks_a_token_that_the_page_only_keeps() {
    let mut pipe = Pipe::with_page(
        r#"<p id="shown"></p><script>
          localStorage.authToken = "Zq8xStored1234"; localStorage.theme = "midnight2";
          document.cookie = "sid=Zq8xCookie1234";
          shown.textContent = [localStorage.authToken, document.cookie.slice(4), localStorage.theme].join(" ");
        </script>"#,
    );
    let text = pipe.ok(json!({ "cmd": "text", "selector": "#shown" }));
    assert_eq!(text["text"].as_str().map(str::trim), Some("[redacted] [redacted] midnight2"));
    assert!(!pipe.tree().contains(MARKER) && !pipe.transcript.contains(MARKER), "{}", pipe.transcript);
}
