//! Every width in one load, with exact ranges.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server, findings, page, the_finding};

/// Causes have tests of their own.
fn sweep(project: &Project, target: &str, only: &str) -> Value {
    project.audit(&[target, "--only", only, "--cause-time", "0"])
}

fn swept(body: &str, only: &str) -> Value {
    sweep(&Project::with_page(body), "index.html", only)
}

fn ranges(run: &Value, rule: &str) -> Value {
    let pairs = findings(run, rule)
        .into_iter()
        .map(|finding| (finding["selector"].as_str().unwrap().to_owned(), finding["widths"].clone()));
    Value::Object(pairs.collect())
}

#[test]
fn ranges_are_exact_in_every_query_syntax_down_to_one_pixel() {
    let run = swept(
        r#"<style>
        @media (min-width: 43.75em) { #plans { min-width: 804px } }
        @media (1001px <= width < 1002px) { #blip { width: 1100px } }
        @media (min-width: 1203px) and (max-width: 1210.5px) { #brief { width: 1300px } }
        </style><p id="plans">Plans</p><p id="blip">Blip</p><p id="brief">Brief</p>"#,
        "layout_overflow",
    );
    assert_eq!(
        ranges(&run, "layout_overflow"),
        json!({ "#plans": [[700, 819]], "#blip": [[1001, 1001]], "#brief": [[1203, 1210]] })
    );
    assert_eq!(run["findings"][0]["message"], "paragraph \"Plans\" runs up to 120 px past the right edge");
}

#[test]
fn imported_and_cross_origin_sheets_give_their_boundaries_and_the_page_loads_once() {
    let (site, cdn) = (Server::start(), Server::start());
    let only_at = |id: &str, width: u32| format!("@media (width: {width}px) {{ #{id} {{ width: 2000px }} }}");
    let css = |text: String| Response::new("text/css", text);
    cdn.route("/far.css", css(format!("@import 'deep.css'; {}", only_at("far", 903))))
        .route("/deep.css", css(only_at("deep", 1111)));
    let body = format!(
        r#"<style>@import "/near.css";</style><link rel="stylesheet" href="{}"><p id="near">Near</p><p id="far">Far</p><p id="deep">Deep</p>"#,
        cdn.cross_site_url("/far.css")
    );
    site.route("/", Response::page(&body)).route("/near.css", css(only_at("near", 555)));
    let run = sweep(&Project::new(), &site.url("/"), "layout_overflow");
    assert_eq!(
        ranges(&run, "layout_overflow"),
        json!({ "#near": [[555, 555]], "#far": [[903, 903]], "#deep": [[1111, 1111]] })
    );
    assert_eq!(site.hits("/"), 1);
}

#[test]
fn container_queries_and_scripts_are_found_by_bisection() {
    let run = swept(
        r#"<style>
        #frame { container-type: inline-size }
        @container (min-width: 610px) { #cards { display: flex; width: 640px } }
        .wide { display: flex; width: 1150px }
        </style>
        <div id="frame"><div id="cards"><p>One</p><p>Two</p></div></div>
        <div id="scripted"><p>One</p><p>Two</p></div>
        <script>new ResizeObserver(() => scripted.classList.toggle("wide", innerWidth >= 1150)).observe(document.body)</script>"#,
        "layout_overflow",
    );
    assert_eq!(
        ranges(&run, "layout_overflow"),
        json!({ "#cards": [[642, 655]], "#scripted": [[1150, 1165]] })
    );
}

#[test]
fn transitions_and_debounced_handlers_leave_no_finding_and_no_layout_shift() {
    let run = swept(
        r#"<style>
        #eased { width: 280px; transition: width 2s }
        @media (min-width: 900px) { #eased { width: 860px } }
        #chart, #patient { height: 300px; background: #def }
        </style>
        <p id="eased">Eased</p><div id="chart">Chart</div><div id="patient">Patient</div><p>Below</p>
        <script>
        const fit = (box) => { box.style.width = `${innerWidth - 32}px`; box.style.height = `${innerWidth / 2}px` };
        let timer, last;
        addEventListener("resize", () => { clearTimeout(timer); timer = setTimeout(() => fit(chart), 400) });
        const whenQuiet = () => { const left = 80 - (Date.now() - last); left > 0 ? setTimeout(whenQuiet, left) : fit(patient) };
        addEventListener("resize", () => { last = Date.now(); setTimeout(whenQuiet, 80) });
        fit(chart); fit(patient);
        </script>"#,
        "layout,perf_cls",
    );
    assert_eq!((&run["findings"], &run["pages"][0]["metrics"]["cls"]), (&json!([]), &json!(0.0)));
}

#[test]
fn a_screenshot_is_not_a_resize_to_the_page() {
    let project = Project::with_page(
        r#"<div style="height: 3000px"></div>
        <script>let width = innerWidth; addEventListener("resize", () => { if (innerWidth === width) console.error("idle resize"); width = innerWidth })</script>"#,
    );
    assert_eq!(project.audit(&["index.html", "--only", "console"])["findings"], json!([]));
}

const BANNERS: &str = r#"<style>
    .banner { margin-bottom: 90px; padding: 8px; background: #def; position: relative }
    .banner span { display: inline-block; width: 250px; height: 30px; vertical-align: top; background: #fff }
    #tight, #unpainted { height: 30px; font-size: 0 } .banner span { font-size: 16px }
    #unpainted { background: none }
    .badge { position: absolute; top: -12px; right: 8px; background: #fc6 }
    @media (min-width: 900px) { #hung { position: absolute; bottom: -16px; right: 8px } }
    </style>
    <div class="banner" id="tight"><span>Name</span><span id="email">Email</span></div>
    <div class="banner" id="unpainted"><span>Name</span><span>Email</span></div>
    <div class="banner">Offer <b class="badge">New</b></div>
    <div class="banner" style="height: 60px">Hero <span id="hung">Picture</span></div>"#;

#[test]
fn protrusion_is_content_leaving_a_painted_box_that_holds_it_elsewhere() {
    let run = swept(BANNERS, "layout_protrusion");
    assert_eq!(ranges(&run, "layout_protrusion"), json!({ "#email": [[320, 547]] }));
    assert_eq!(run["findings"][0]["related"], json!(["#tight"]));
}

#[test]
fn with_one_width_the_comparing_rules_still_have_something_to_compare() {
    let run = Project::with_page(BANNERS).audit(&[
        "index.html",
        "--only",
        "layout_protrusion",
        "--width",
        "400",
        "--cause-time",
        "0",
    ]);
    assert_eq!(ranges(&run, "layout_protrusion"), json!({ "#email": [[400, 400]] }));
}

#[test]
fn a_lone_item_that_drops_from_a_row_is_info_and_cards_and_prose_are_not() {
    let run = swept(
        r##"<style>
        nav, .cards { display: flex; flex-wrap: wrap } nav a { width: 100px } .cards a { width: 200px; height: 150px }
        </style>
        <nav><a href="#1">Home</a><a href="#2">Shop</a><a href="#3">Blog</a><a href="#4">Jobs</a><a id="last" href="#5">Help</a></nav>
        <div class="cards"><a href="#6">One</a><a href="#7">Two</a><a href="#8">Three</a></div>
        <p>Read <a href="#9">the terms of sale</a> and <a href="#10">the privacy notice</a> before <a href="#11">you sign up today</a></p>"##,
        "layout_wrapped",
    );
    assert_eq!(ranges(&run, "layout_wrapped"), json!({ "#last": [[432, 531]] }));
    assert_eq!(run["findings"][0]["severity"], "info");
}

#[test]
fn overlapping_queries_are_a_small_range_and_close_but_unrelated_ones_are_not() {
    let project = Project::new();
    let body = r#"<style>
        @media (max-width: 768px) { #links { display: none } }
        @media (min-width: 768px) { #burger { display: none } }
        @media (min-width: 1000px) { #pair { display: flex } }
        @media (min-width: 1003px) { #note { display: none } }
        </style>
        <header><button id="burger">Menu</button><p id="links">Home and shop</p></header>
        <section><div id="pair"><p>One</p><p>Two</p></div><p id="note">A note</p></section>"#;
    project.write("index.html", page(body));
    let run = project.audit(&["index.html", "--only", "layout_small_range"]);
    let finding = the_finding(&run, "layout_small_range");
    assert_eq!(
        (&finding["widths"], &finding["selector"], &finding["related"]),
        (&json!([[768, 768]]), &json!("#burger"), &json!(["#links"]))
    );
    assert_eq!(
        (&finding["cause"]["property"], &finding["fix"]["verified"]),
        (&json!("display"), &json!(true))
    );
}

#[test]
fn what_a_script_sizes_at_load_is_judged_as_a_visitor_would_get_it() {
    let run = swept(
        r#"<p id="fitted">Fitted</p><p id="rigid" style="width: 330px">Rigid</p>
        <script>fitted.style.width = `${innerWidth - 32}px`</script>"#,
        "layout_overflow",
    );
    assert_eq!(ranges(&run, "layout_overflow"), json!({ "#rigid": [[320, 345]] }));
}

#[test]
fn a_container_query_that_rearranges_nothing_is_found_between_grid_widths() {
    let run = swept(
        r#"<style>main { container-type: inline-size } @container (min-width: 1190px) { #wide { min-width: 1215px } }</style>
        <p id="wide">Wide</p>"#,
        "layout_overflow",
    );
    assert_eq!(ranges(&run, "layout_overflow"), json!({ "#wide": [[1222, 1230]] }));
}

#[test]
fn the_last_pixel_of_an_overflowing_line_is_still_that_lines() {
    let line = |id: &str, words: &str| {
        format!(r#"<p id="{id}" style="white-space: nowrap">{words}</p><p>Text below</p>"#)
    };
    for words in [
        "Home Products Pricing About Contact Careers Blog Support",
        "Home Products Pricing About Contact Careers Blog Help",
    ] {
        assert_eq!(
            crate::support::field_of(
                &swept(&line("bar", words), "layout_overflow"),
                "layout_overflow",
                "selector"
            ),
            ["#bar"]
        );
    }
}

#[test]
fn a_spill_is_the_echo_of_an_overflow_only_if_they_share_most_widths() {
    let rules_with = |card: &str| {
        let body = format!(
            r#"<style>#card {{ background: #def; {card} }} @media (700px <= width) {{ #wide {{ width: 720px }} }}</style>
            <div id="card"><div id="wide" style="background: #fed">Wide</div></div>"#
        );
        let run = swept(&body, "layout_overflow,layout_protrusion");
        [findings(&run, "layout_overflow").len(), findings(&run, "layout_protrusion").len()]
    };
    assert_eq!([rules_with(""), rules_with("width: 60%")], [[1, 0], [1, 1]]);
}

#[test]
fn a_hurried_debounce_comes_after_the_transitions_that_it_would_have_outlasted() {
    let run = swept(
        r#"<style>#card { background: #def; transition: margin .2s } canvas { display: block; background: #7cb }
        @media (min-width: 769px) { #card { margin: 0 250px } }</style>
        <div id="card"><canvas id="chart" height="50"></canvas></div>
        <script>let timer; const fit = () => chart.width = card.clientWidth; fit();
        addEventListener("resize", () => { clearTimeout(timer); timer = setTimeout(fit, 300) })</script>"#,
        "layout_overflow,layout_protrusion",
    );
    assert_eq!(run["findings"], json!([]));
}

/// The ranges of the overflows of a row with a sidebar, which `script` folds, and how often the page was loaded.
fn with_sidebar(script: &str) -> (Value, usize) {
    let server = Server::with_page(&format!(
        r#"<style>#row {{ display: flex }} #row > * {{ flex: none }} aside {{ width: 200px }} #wide {{ width: 700px }}
        .folded aside {{ display: none }} .folded #wide {{ width: auto }}</style>
        <div id="row"><aside>Side</aside><div id="wide">Wide</div></div>
        <script>const fold = () => innerWidth < 800 && row.classList.add("folded"); {script}</script>"#
    ));
    let run = sweep(&Project::new(), &server.url("/"), "layout_overflow");
    let mut widths: Vec<Value> =
        run["findings"].as_array().unwrap().iter().map(|one| one["widths"].clone()).collect();
    widths.sort_by_key(ToString::to_string);
    (widths.into(), server.hits("/"))
}

#[test]
fn what_only_a_resize_folds_hides_no_finding() {
    let (ranges, loads) = with_sidebar(r#"addEventListener("resize", fold)"#);
    assert_eq!((ranges, loads), (with_sidebar("").0, 2));
}

#[test]
fn what_a_narrow_load_folds_for_good_is_open_where_a_wider_load_leaves_it() {
    let (ranges, loads) = with_sidebar(r#"fold(); addEventListener("resize", fold)"#);
    assert_eq!(ranges, json!([[[800, 915]]]));
    assert!(loads <= 5, "{loads} loads");
}

#[test]
fn a_chart_that_holds_its_box_open_shrinks_as_it_would_at_a_load() {
    let run = swept(
        r#"<div style="display: flex"><div id="host" style="flex: 1"><canvas id="chart" width="200" height="50"></canvas></div></div>
        <p id="rigid" style="width: 330px">Rigid</p>
        <script>const fit = () => chart.width = host.clientWidth; fit(); addEventListener("resize", fit)</script>"#,
        "layout_overflow",
    );
    assert_eq!(ranges(&run, "layout_overflow"), json!({ "#rigid": [[320, 345]] }));
}

const TALL: &str = r#"<style>body { margin: 0; min-height: 2000px }</style>"#;

#[test]
fn beside_a_classic_scrollbar_100vw_overflows_and_a_fixed_width_keeps_its_range() {
    let body = r#"<style>#band { width: 100vw } #rigid { width: 1100px }</style><p id="band">Band</p><p id="rigid">Rigid</p>"#;
    let run = swept(&format!("{TALL}{body}"), "layout_overflow");
    assert_eq!(ranges(&run, "layout_overflow"), json!({ "#band": [[1024, 1920]], "#rigid": [[320, 1099]] }));
}

#[test]
fn a_width_in_vw_becomes_a_share_or_is_clipped_and_is_sound_where_no_scrollbar_takes_room() {
    let cases = [
        ("#band { width: 100vw }", Some("width: 100%")),
        (
            "main { max-width: 600px; margin: auto } #band { margin: 0 calc(50% - 50vw) }",
            Some("overflow-x: clip on body"),
        ),
        ("#band { width: 100vw } body { min-height: 0 }", None),
        ("#band { width: 100vw } main { overflow-x: clip }", None),
        ("#band { width: 100vw } html { scrollbar-width: none }", None),
        ("#band { width: 100vw } body::-webkit-scrollbar { display: none }", None),
    ];
    let mut pipe = Pipe::in_project(Project::new(), &[]);
    for (css, change) in cases {
        let server = Server::with_page(&format!(r#"{TALL}<style>{css}</style><p id="band">Band</p>"#));
        let run = pipe.ok(
            json!({ "cmd": "audit", "targets": server.url("/"), "only": "layout_overflow", "width": 1440 }),
        );
        assert_eq!(findings(&run, "layout_overflow").len(), usize::from(change.is_some()), "{css}");
        assert_eq!(run["findings"][0]["fix"]["change"].as_str(), change, "{css}");
    }
}

#[test]
fn what_a_script_hides_for_a_moment_to_measure_is_no_switch() {
    let blink = r#"addEventListener("resize", () => { wide.style.display = "none"; row.offsetWidth; wide.style.display = "" })"#;
    assert_eq!(with_sidebar(blink), (json!([[[320, 915]]]), 1));
}
