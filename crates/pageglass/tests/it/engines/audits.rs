//! Audits in one engine.

use serde_json::{Value, json};

use crate::support::{ClosedPort, Pipe, Project, Response, Server, field_of, page, the_finding};

const BODY: &str = r#"<link rel="stylesheet" href="site.css"><div id="plans">Plans</div>
    <p id="pale">Ships in a week</p><div style="height: 2000px"></div><p id="foot">The end</p>"#;
const MENDED: &str = "#plans {\n  background: #eee;\n}\n#foot {\n  padding: 8px;\n}\n";

pub fn find_mend_and_compare(engine: &str) {
    let project = Project::with_page(BODY);
    let faults = "@media (min-width: 700px) {\n  #plans {\n    min-width: 804px;\n  }\n}\n#pale {\n  color: #bbb;\n  background: linear-gradient(#fff, #f4f4f4);\n}\n";
    project.write("site.css", format!("{faults}{MENDED}"));
    let mut pipe = Pipe::start(&project, &["--engine", engine]);
    let run = pipe.ok(json!({ "cmd": "audit", "targets": ".", "only": "layout_overflow,contrast_low" }));
    let (overflow, pale) = (the_finding(&run, "layout_overflow"), the_finding(&run, "contrast_low"));
    assert_eq!((&overflow["widths"], &overflow["engine"]), (&json!([[700, 819]]), &json!(engine)));
    assert_eq!((&overflow["cause"]["line"], &overflow["fix"]["verified"]), (&json!(3), &json!(true)));
    assert_eq!((&pale["selector"], &pale["cause"]["line"]), (&json!("#pale"), &json!(7)));
    let folder = std::path::Path::new(run["report"].as_str().unwrap()).parent().unwrap().to_owned();
    for view in [0, 2].map(|index| &run["pages"][0]["views"][index]) {
        let (width, _) = image::image_dimensions(folder.join(view["tiles"][0].as_str().unwrap())).unwrap();
        assert_eq!(
            (json!(width), view["height"].as_u64() > Some(2000)),
            (view["viewport"]["width"].clone(), true)
        );
    }

    project.write("site.css", MENDED);
    let rechecked = pipe.ok(json!({ "cmd": "recheck", "ids": pale["id"] }));
    assert_eq!(rechecked["results"][0]["status"], "fixed", "{rechecked:#}");

    let compare = json!({ "cmd": "audit", "targets": ".", "only": "visual_regression", "width": 375 });
    pipe.ok(compare.clone());
    assert!(pipe.ok(json!({ "cmd": "approve" })).to_string().contains(&format!(".{engine}.linux.png")));
    let same = pipe.ok(compare.clone());
    assert_eq!((&same["findings"], &same["pages"][0]["compared"]), (&json!([]), &json!([375])));
    project.write("site.css", MENDED.replace("8px", "30px"));
    let changed = pipe.ok(compare);
    let message = the_finding(&changed, "visual_regression")["message"].as_str().unwrap();
    assert!(message.contains("p#foot: padding 8px to 30px"), "{message}");
}

pub fn hear_of_failures(engine: &str, pipe: &mut Pipe) {
    let server = Server::with_page(r#"<script src="/app.js"></script>"#);
    let script = "console.error('no stock');\nfetch('/api');\nPromise.reject(new Error('declined'));\n\
        const late = Promise.reject(new Error('handled'));\nlate.catch(() => {});\nthrow new RangeError('too many');";
    server.route("/app.js", Response::new("text/javascript", script));
    server.route("/api", Response::text("").status(500));
    let strict = "default-src 'none'; require-trusted-types-for 'script'";
    server.route(
        "/strict",
        Response::html(page(r#"<p><font color="silver">Pale words</font></p><button></button>"#))
            .header("Content-Security-Policy", strict),
    );
    let mut audit = |url: &str, only: &str| {
        pipe.send(json!({ "cmd": "audit", "targets": url, "only": only, "width": 375 }))
    };

    let run = audit(&server.url("/"), "runtime,network,perf_cls");
    let line_of = |rule: &str, words: &str| {
        let finding = the_finding(&run, rule);
        assert!(finding["message"].as_str().unwrap().contains(words), "{finding:#}");
        finding["cause"]["line"].clone()
    };
    assert_eq!([line_of("console", "no stock"), line_of("uncaught_exception", "too many")], [1, 6]);
    line_of("unhandled_rejection", "declined");
    line_of("network", "500");
    let gaps = run["pages"][0]["not_checked"].as_array().unwrap();
    let gap = gaps.iter().find(|gap| gap["rule"] == "perf_cls").unwrap();
    assert!(gap["reason"].as_str().unwrap().starts_with(&format!("{engine} cannot")), "{gap}");
    assert!(gaps.iter().all(|gap| gap["kind"] == "unsupported"), "{gaps:#?}");

    let run = audit(&server.url("/strict"), "contrast_low,a11y_missing_name");
    assert_eq!(
        [field_of(&run, "contrast_low", "selector"), field_of(&run, "a11y_missing_name", "selector")],
        [["font"], ["button"]]
    );

    let closed = ClosedPort::hold();
    for (url, words) in [(server.url("/missing"), "404"), (closed.address(), "connection refused")] {
        let run: Value = audit(&url, "console");
        assert!(run["ok"] == false && run["error"].as_str().unwrap().contains(words), "{run:#}");
    }
}
