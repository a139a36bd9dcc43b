//! One audit in several engines.

use serde_json::{Value, json};

use crate::support::{Pipe, Project, findings, page, the_finding};

const ENGINES: &str = "chromium,firefox";

/// Each has a fault in Firefox alone, but for the table and the exception.
const UNEVEN: &str = r#"<style>
  #cards { display: grid; grid-template-columns: repeat(3, 1fr) } #cards p { height: 120px; margin: 0 }
  #logo { height: 60px; background: #036 } #badge { position: absolute; top: 8px; right: 8px }
  @supports (-moz-appearance: none) {
    #offer { display: none } #logo { height: 0 } #badge { right: auto; left: 300px } #cards { display: block }
    #wide { min-width: 1400px }
  }</style>
  <div id="logo"></div><section><p id="offer">Two for <b>one</b></p><p>Until Friday</p></section><b id="badge">New</b>
  <div id="cards"><p>Tea</p><p id="second">Coffee</p><p>Cocoa</p></div>
  <section><p id="wide">Terms</p></section><img id="map" src="data:," width="40" height="40">
  <script>document.querySelector('#gone').textContent = ''</script>"#;

/// Firefox has other fonts and controls here, and nothing else.
const EVEN: &str = r#"<style>
  @supports (-moz-appearance: none) { main { letter-spacing: 1px; line-height: 1.7 } }
  .row { display: flex; flex-wrap: wrap; gap: 8px } .row p { background: #eee; white-space: nowrap }
  </style>
  <p>Small lots from farms that we know by name, roasted on the day that they leave us, and sent on in <a href="/a">paper bags</a> with a note of <b>where they grew</b>.</p>
  <div class="row"><p>Washed and dried in the sun</p><p>Picked by hand on the slopes</p><p>Rested for a whole week</p><p>Sent to you by bicycle</p><p>Roasted very lightly</p></div>
  <form style="display: flex"><input aria-label="A"><input aria-label="B" type="date"><input aria-label="C" type="file"><select aria-label="D"><option>One<option>Two</select><button>Go</button></form>
  <details><summary>More</summary><p>Hidden for now</p></details><progress value="1"></progress><textarea aria-label="E"></textarea>
  <video controls width="200"><source src="data:,"><p>No video</p></video><svg width="40" height="40"><defs><rect id="r" width="30" height="30"/></defs><use href='#r'/></svg>
  <table><tr><th>Name<th>Price<tr><td>A rather long name of a coffee<td>12</table>
  <p id="random"></p><script>random.append(Object.assign(document.createElement(navigator.vendor ? 'b' : 'i'), { textContent: 'An advert' }))</script>"#;

fn engines_of(finding: &Value) -> String {
    let names = finding["engines"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
    names.collect::<Vec<_>>().join(",")
}

#[test]
fn what_engines_share_is_one_finding_and_the_rest_say_where_they_are() {
    let project = Project::with_page(UNEVEN);
    project.write("even.html", page(EVEN));
    let mut pipe = Pipe::start(&project, &["--engine", ENGINES]);
    let only = "layout_engine_difference,layout_overflow,img_missing_alt,uncaught_exception";
    let run = pipe.ok(json!({ "cmd": "audit", "targets": "index.html", "only": only, "width": 1000 }));
    assert_eq!(run["pages"].as_array().unwrap().len(), ENGINES.split(',').count());
    for (rule, engines) in
        [("img_missing_alt", ENGINES), ("uncaught_exception", ENGINES), ("layout_overflow", "firefox")]
    {
        assert_eq!(engines_of(the_finding(&run, rule)), engines);
    }
    let differences = findings(&run, "layout_engine_difference");
    let told = |one: &&Value| {
        format!("{} {} {}", one["selector"], one["data"]["kind"], engines_of(one)).replace('"', "")
    };
    assert_eq!(
        differences.iter().map(told).collect::<Vec<_>>(),
        [
            "#badge displaced firefox",
            "#logo collapsed firefox",
            "#offer missing firefox",
            "#second displaced firefox"
        ]
    );
    let text = project.run(&["report"]).stdout;
    assert_eq!(text.matches("only in firefox").count(), 5, "{text}");

    // Mended in one engine alone, it is not fixed.
    let alt = "<script>if (navigator.vendor) map.alt = 'A map'</script>";
    project.write("index.html", page(&format!("{}{alt}", UNEVEN.replace("#logo { height: 0 }", ""))));
    let ids = [&the_finding(&run, "img_missing_alt")["id"], &differences[1]["id"], &differences[2]["id"]];
    let rechecked = pipe.ok(json!({ "cmd": "recheck", "ids": ids }));
    let results = rechecked["results"].as_array().unwrap();
    let status_of = |id: &Value| results.iter().find(|result| result["id"] == *id).unwrap()["status"].clone();
    assert_eq!(ids.map(status_of), ["unchanged", "fixed", "unchanged"], "{rechecked:#}");

    let even = json!({ "cmd": "audit", "targets": "even.html", "only": "layout_engine_difference", "mask": "#random", "width": [375, 960] });
    let even = pipe.ok(even);
    assert_eq!((&even["findings"], &even["pages"][1]["not_checked"]), (&json!([]), &json!([])));
    pipe.refused(json!({ "cmd": "goto", "url": "index.html" }), "several engines");
}

#[test]
fn an_engine_that_is_missing_is_an_error_and_no_other_stands_in() {
    let project = Project::with_page("");
    for engine in ["firefox", "webkit"] {
        let outcome = project.run(&[
            "audit",
            ".",
            "--engine",
            "chromium",
            "--engine",
            engine,
            &format!("--{engine}"),
            "nowhere",
        ]);
        assert_eq!(outcome.code, Some(1));
        assert!(outcome.stderr.contains("there is no browser at nowhere"), "{outcome:#?}");
    }
    assert_eq!(project.stored_runs(), Vec::<String>::new());
}
