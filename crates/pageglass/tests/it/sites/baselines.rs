use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{WIDE, assert_has, overflows};
use crate::support::{
    OF_DEPLOYMENT, Pipe, Project, Response, Server, field_of, findings, page, the_finding, wait_until,
};

fn baselines(project: &Project) -> BTreeMap<PathBuf, Vec<u8>> {
    let folders = fs::read_dir(project.path().join(".pageglass/baselines")).unwrap().flatten();
    let files =
        folders.flat_map(|folder| fs::read_dir(folder.path()).unwrap().flatten()).map(|file| file.path());
    files.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn diff(project: &Project, target: &str) -> Value {
    project.json(&["visual-diff", target, "--width", "768"])
}

fn lively_app(button: &str) -> Response {
    Response::page(&format!(
        r#"<style>@font-face {{ font-family: Late; src: url(/late.ttf) }} h1 {{ font-family: Late }} @keyframes turn {{ to {{ rotate: 1turn }} }}
        #spinner {{ width: 40px; height: 20px; background: red; animation: turn .7s linear infinite }} .hero {{ height: 100vh; background: #cde }}
        header {{ position: fixed; top: 0; right: 0; padding: 0 8px; background: #036; color: #fff }} .reveal {{ opacity: 0; transition: opacity .8s }}
        .buy {{ padding: 8px; border: 1px solid #333; background: #eee; {button} }}</style><header>Shop</header><div id="spinner"></div>
        <input autofocus aria-label="Search"><p data-clock id="clock"></p><div style="position:relative;height:20px"><b id="ball" style="position:absolute">o</b></div>
        <svg width="60" height="20"><circle cy="10" r="8"><animate attributeName="cx" from="8" to="50" dur=".9s" repeatCount="indefinite"/></circle></svg>
        <canvas id="chart" width="60" height="20"></canvas><p><button class="buy">Buy</button></p><div class="hero"></div><div style="height:4000px"></div>
        <img loading="lazy" alt="Late" src="/late.svg"><p class="reveal">Revealed</p>
        <script>clock.textContent = Math.random(); new IntersectionObserver(([seen]) => seen.isIntersecting && (seen.target.style.opacity = 1)).observe(document.querySelector(".reveal"));
        (function draw(now = 0) {{ ball.style.left = `${{now % 20}}px`; chart.width = 60; chart.getContext("2d").fillRect(0, 0, Math.random() * 60, 20); requestAnimationFrame(draw) }})()</script>"#
    ))
}

#[test]
fn two_runs_of_a_lively_app_are_alike_and_one_pixel_of_border_is_explained() {
    assert_a_lively_app_is_steady(1);
}

mod exhaustive {
    #[test]
    fn twenty_more_runs_of_a_lively_app_are_alike() {
        super::assert_a_lively_app_is_steady(20);
    }
}

fn assert_a_lively_app_is_steady(repeats: usize) {
    let (server, project) = (Server::start(), Project::new());
    let font = project.command("fc-match", &["-f", "%{file}", "Liberation Serif"]).output().unwrap().stdout;
    let square = r#"<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"><rect width="50" height="50" fill="lime"/></svg>"#;
    server
        .route("/", lively_app(""))
        .route(
            "/late.ttf",
            Response::new("font/ttf", fs::read(String::from_utf8(font).unwrap()).unwrap()).after_ms(150),
        )
        .route("/late.svg", Response::new("image/svg+xml", square).after_ms(150));
    project.write("pageglass.json", r#"{"mask":["[data-clock]"]}"#);
    let first = diff(&project, &server.url("/"));
    assert_eq!(first["status"], "baseline_created", "{first:#}");
    let picture = image::open(first["created"][0]["path"].as_str().unwrap()).unwrap().into_rgb8();
    let rows_of =
        |x: u32, color: [u8; 3]| (0..picture.height()).filter(|y| picture[(x, *y)].0 == color).count();
    assert_eq!(
        [rows_of(300, [204, 221, 238]), rows_of(30, [0, 255, 0]), rows_of(767, [0, 51, 102])],
        [1024, 50, 24]
    );

    let approved = baselines(&project);
    for _ in 0..repeats {
        let run = diff(&project, &server.url("/"));
        assert_eq!(run["status"], "no_change", "{:#}", run["findings"]);
    }
    server.route("/", lively_app("border-width: 2px"));
    let run = diff(&project, &server.url("/"));
    let finding = the_finding(&run, "visual_regression");
    assert_eq!(finding["message"], "button.buy: border-width 1px to 2px; all below moved 2 px");
    assert_eq!((&finding["origin"], &run["status"]), (&json!("screenshot_diff"), &json!("regression")));
    assert!(baselines(&project) == approved);
}

#[test]
fn each_kind_of_change_is_one_finding_that_says_what_it_was() {
    let rows = |names: &[&str]| names.iter().map(|name| format!("<li>{name}</li>")).collect::<String>();
    let body = format!(
        r#"<style>.tag {{ color: #000 }}</style><aside style="float:right;width:90px">{}</aside><ul>{}</ul><p id="price">18 euros</p>
        <p><b class="tag">New <i>in</i></b> <b class="tag">Hot</b></p><div id="gap" style="height:30px"></div>{}"#,
        "Side note. ".repeat(30),
        rows(&["Tea", "Coffee", "Cocoa"]),
        (1..20).map(|number| format!("<p>Paragraph number {number} of the page.</p>")).collect::<String>()
    );
    let project = Project::with_page(&body);
    let mut pipe = Pipe::start(&project, &[]);
    let mut diff = || pipe.ok(json!({ "cmd": "visual-diff", "targets": "index.html", "width": 768 }));
    diff();
    for (old, new, message) in [
        ("<li>Coffee", "<li>Mate</li><li>Coffee", r#"li: added ("Mate"); all below moved 24 px"#),
        ("<li>Coffee</li>", "", r#"li: removed ("Coffee"); all below moved 24 px up"#),
        ("18 euros", "13 euros", r#"p#price: text "18 euros" to "13 euros""#),
        ("color: #000", "color: #c00", "b.tag and 1 more: color #000000 to #cc0000"),
        ("height:30px", "height:38px", "div#gap: size 736x30 to 736x38; all below moved 8 px"),
    ] {
        project.write("index.html", page(&body.replace(old, new)));
        let run = diff();
        assert_eq!(field_of(&run, "visual_regression", "message"), [message]);
        assert_ne!(the_finding(&run, "visual_regression")["severity"], "critical");
    }
    project.write("index.html", page(&format!("{body}<style>html {{ background: #fc0 }}</style>")));
    assert_eq!(the_finding(&diff(), "visual_regression")["severity"], "critical");
    project.write("index.html", page(&body));
    assert_eq!(project.json(&["recheck"])["results"][0]["status"], "fixed");
}

#[test]
fn only_approve_replaces_a_baseline_and_only_those_that_it_names() {
    let project = Project::with_page("<p id='note'>One</p>");
    let mut pipe = Pipe::start(&project, &[]);
    let mut audit = || {
        pipe.ok(json!({ "cmd": "audit", "targets": "index.html", "only": "visual_regression", "width": [375, 768] }))
    };
    assert_eq!(audit()["pages"][0]["not_checked"], json!([]));
    assert_eq!(project.json(&["approve"])["approved"], 3);
    project.write("index.html", page("<p id='note'>Two</p>"));
    assert_eq!(the_finding(&audit(), "visual_regression")["widths"], json!([[375, 375], [768, 768]]));
    assert_has(&project.json(&["approve", "--route", "/other"])["error"], "nothing to approve");
    assert_eq!(project.json(&["approve", "--viewport", "mobile"])["baselines"][0]["status"], "replaced");
    assert_eq!(the_finding(&audit(), "visual_regression")["widths"], json!([[768, 768]]));

    project.write("index.html", "<!doctype html><title>Broken</title>");
    audit();
    assert_has(&project.json(&["approve"])["error"], "blank");
}

#[test]
fn a_baseline_of_another_platform_or_a_damaged_one_is_said_and_is_no_regression() {
    let project = Project::with_page("<p>One</p>");
    let run = project.audit(&["index.html", "--only", "visual_regression", "--width", "768"]);
    let stored = Path::new(run["report"].as_str().unwrap()).with_file_name("run.json");
    let platform = format!(r#""platform":"{}""#, std::env::consts::OS);
    fs::write(&stored, fs::read_to_string(&stored).unwrap().replace(&platform, r#""platform":"haiku""#))
        .unwrap();
    let path = project.json(&["approve", "--only", "screenshots"])["baselines"][0]["path"]
        .as_str()
        .unwrap()
        .to_owned();
    project.write("index.html", page("<p>Two</p>"));
    let run = diff(&project, "index.html");
    assert_eq!((&run["status"], &run["findings"]), (&json!("not_compared"), &json!([])));
    assert_has(&run["pages"][0]["not_checked"][0]["reason"], "on haiku");

    fs::write(&path, "version https://git-lfs").unwrap();
    let outcome = project.run(&["visual-diff", "index.html", "--width", "768"]);
    assert!(outcome.code == Some(1) && outcome.stdout.contains("cannot read"), "{outcome:#?}");
}

#[test]
fn requests_are_compared_with_the_approved_har() {
    let (server, project) = (Server::start(), Project::new());
    let serve = |paths: &[&str], status: u16| {
        let calls: String =
            paths.iter().map(|path| format!("fetch(`{path}`).then((answer) => answer.text());")).collect();
        server
            .route("/", Response::page(&format!("<script>{calls}</script>")))
            .route("/cart", Response::text("").status(status));
        project.audit(&[&server.url("/"), "--only", "network", "--width", "375"])
    };
    server
        .route("/prices", Response::text(""))
        .route("/old", Response::text(""))
        .route("/track", Response::text(""));
    serve(&["/cart", "/old", "/prices?_=${Date.now()}"], 200);
    project.json(&["approve", "--only", "har"]);
    assert_eq!(serve(&["/prices?_=${Date.now()}", "/old", "/cart"], 200)["findings"], json!([]));
    let run = serve(&["/cart", "/track", "/prices"], 403);
    assert_eq!(the_finding(&run, "har_new_request")["message"], "GET /track is a new request");
    assert_eq!(the_finding(&run, "har_missing_request")["data"]["request_url"], "/old");
    assert_eq!(the_finding(&run, "har_status_changed")["severity"], "critical");
}

#[test]
fn annotate_boxes_each_finding_in_a_copy_of_its_screenshot() {
    let project = Project::with_page(WIDE);
    let run = overflows(&project, &["index.html"]);
    let (reply, finding) = (project.json(&["annotate"]), the_finding(&run, "layout_overflow"));
    assert_eq!((&reply["legend"][0]["number"], &reply["legend"][0]["id"]), (&json!(1), &finding["id"]));
    let picture = image::open(reply["files"][0].as_str().unwrap()).unwrap().into_rgb8();
    assert_eq!(picture[(200, finding["box"]["y"].as_f64().unwrap() as u32 - 1)].0, [200, 16, 46]);
    assert_has(&project.json(&["annotate", "fnd_0"])["error"], "no finding");
}

#[test]
fn two_png_files_are_compared_without_a_browser() {
    let project = Project::new().with_env("PAGEGLASS_CHROMIUM", "./absent");
    let mut picture = image::RgbaImage::from_pixel(50, 50, image::Rgba([255; 4]));
    picture.save(project.path().join("a.png")).unwrap();
    picture.put_pixel(7, 9, image::Rgba([0, 0, 0, 255]));
    picture.save(project.path().join("b.png")).unwrap();
    assert_eq!(project.run(&["visual-diff", "a.png", "a.png"]).code, Some(0));
    assert_eq!(
        project.json(&["visual-diff", "a.png", "b.png"])["regions"],
        json!([{ "x": 7.0, "y": 9.0, "width": 1.0, "height": 1.0 }])
    );
}

#[test]
fn runs_at_once_and_a_killed_one_leave_the_store_readable_and_the_baselines_whole() {
    let (server, project) = (Server::with_page(WIDE), Project::new());
    let (home, stuck) = (server.url("/"), server.url("/stuck"));
    server.route("/stuck", Response::never());
    project.write("pageglass.json", r#"{"retention":{"runs":2},"viewports":[375],"sweep":false}"#);
    project.audit(&[&home]);
    project.json(&["approve"]);
    let approved = baselines(&project);
    let killed = project.start(&["audit", &home, &stuck, "--jobs", "1"]);
    let together =
        [(); 2].map(|()| project.start(&["audit", &home, "--json", "--skip", "performance", OF_DEPLOYMENT]));
    wait_until("one run is midway", || server.hits("/stuck") > 0);
    drop(killed);
    for run in together.map(|running| running.finish().json()) {
        assert!(
            findings(&run, "visual_regression").is_empty() && run["pages"][0]["compared"] == json!([375]),
            "{run:#}"
        );
        assert_eq!(
            project.json(&["report", "--run", run["run"].as_str().unwrap()])["changes"]["persisting"],
            1
        );
    }
    project.audit(&[&home]);
    assert_eq!(
        (
            project.stored_runs().len(),
            project.json(&["report", "--trend"])["trend"].as_array().unwrap().len()
        ),
        (2, 4)
    );
    assert!(baselines(&project) == approved);
}

#[test]
fn a_page_never_hears_of_the_resizing_that_a_tall_capture_brings() {
    let listeners = r#"onresize = () => console.error("Resized"); matchMedia("(max-width: 300px)").onchange = () => console.error("Narrowed")"#;
    let project =
        Project::with_page(&format!("{}<script>{listeners}</script>", "<p>A line of text.</p>".repeat(2000)));
    assert_eq!(project.audit(&["index.html", "--only", "console", "--width", "375"])["findings"], json!([]));
}

#[test]
fn a_transition_under_a_media_query_is_pictured_at_its_end() {
    // Once narrowed, the bar would stay low for a minute.
    let project = Project::with_page(
        r#"<style>#bar { height: 10px; background: lime; transition: height 60s step-start }
        @media (min-width: 700px) { #bar { height: 50px; transition: height 60s step-end } }</style>
        <div id="bar"></div><p style="height:3000px">A tall page.</p>"#,
    );
    let first = diff(&project, "index.html");
    let picture = image::open(first["created"][0]["path"].as_str().unwrap()).unwrap().into_rgb8();
    assert_eq!((0..picture.height()).filter(|y| picture[(300, *y)].0 == [0, 255, 0]).count(), 50);
    assert_eq!(diff(&project, "index.html")["status"], "no_change");
}
