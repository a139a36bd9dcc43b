use serde_json::{Value, json};

use crate::support::{Pipe, Project, Response, Server};

const MENU: &str =
    "<nav><a href='/1'>Home</a> <a href='/2'>Shop</a> <a href='/3'>Help</a> <a href='/4'>Jobs</a></nav>";

#[test]
fn text_and_the_article_leave_out_what_is_hidden() {
    let paragraph = "<p>Coffee grows slowly on high slopes, where cool nights let the cherries ripen and sweeten for weeks.</p>";
    let project = Project::new();
    project.write(
        "index.html",
        format!(
            "<!doctype html><title>On coffee</title><style>.gone {{ display: none }}</style>{MENU}<div role=main><article>{}\
             <p class=gone>Draft notes, which were never meant to be read by anyone.</p></article></div><footer>Legal</footer>",
            paragraph.repeat(8)
        ),
    );
    project.write("form.html", "<table><tr><td>a <b>b</b><td>c</table><pre>x\n  y</pre>one<br>two");
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": "index.html" }));
    assert!(
        pipe.ok(json!({ "cmd": "text" }))["text"]
            .as_str()
            .unwrap()
            .starts_with("Home Shop Help Jobs\nCoffee")
    );
    for command in [json!({ "cmd": "read" }), json!({ "cmd": "text", "selector": "main" })] {
        let text = pipe.ok(command)["text"].take();
        assert!(
            text.as_str().unwrap().lines().map(|line| line.starts_with("Coffee grows")).eq([true; 8]),
            "{text}"
        );
    }
    pipe.ok(json!({ "cmd": "goto", "url": "form.html" }));
    assert_eq!(pipe.ok(json!({ "cmd": "text" }))["text"], "a b\tc\nx\n  y\none\ntwo");
    pipe.refused(json!({ "cmd": "read" }), "no article");
}

#[test]
fn records_are_found_in_cards_and_tables_and_not_in_menus() {
    let card = |number: u32| {
        let mark = if number == 2 { "sale" } else { "" };
        format!(
            "<article class='{mark} card'><h2><a href='/p/{number}'>Lamp {number}</a></h2><s>$99</s> <span>${number}.50</span><p>Brass</p></article>"
        )
    };
    let cards: String = (1..=4).map(card).collect();
    let table = "<table id=staff><tr><th>Name<th>Town<tr><td>Ann<td>Oslo<tr><td>Bo<td>Riga</table>";
    let mut pipe = Pipe::with_page(&format!("{MENU}<div>{cards}</div>{table}"));
    let found = pipe.ok(json!({ "cmd": "extract" }));
    let second = &found["items"][1];
    assert_eq!(
        (&found["count"], &second["title"], &second["price"]),
        (&json!(4), &json!("Lamp 2"), &json!("$2.50")),
        "{found:#}"
    );
    assert!(second["url"].as_str().unwrap().ends_with("/p/2"));
    assert_eq!(pipe.ok(json!({ "cmd": "extract", "a11y": true }))["items"][3]["title"], "Lamp 4");
    let rows = pipe.ok(json!({ "cmd": "extract", "selector": "#staff" }));
    assert_eq!(
        (&rows["count"], &rows["items"][1]["fields"]),
        (&json!(2), &json!({ "Name": "Bo", "Town": "Riga" }))
    );
    pipe.refused(json!({ "cmd": "extract", "selector": "h1" }), "nothing repeats");
}

#[test]
fn styles_name_the_declarations_that_win_and_their_lines() {
    let (server, project) = (Server::start(), Project::new());
    let own = ".card { margin: 8px; top: 1px }\n#card { width: 200px }\n.card { width: 50px; margin-top: 2px }\n\
        @layer base { #card#card { top: 9px; left: 3px } }\n@media (max-width: 500px) { #card { width: 9px } }\n\
        main { color: rgb(1, 2, 3); padding: 5px }\n.card { height: 30px !important }\n.card:hover, .card::after { right: 0 }\n";
    project.write("site.css", own);
    server
        .route("/site.css", Response::new("text/css", own))
        .route("/lib.css", Response::new("text/css", ".card { top: 7px;\n bottom: 4px }"));
    let library = server.cross_site_url("/lib.css");
    server.route(
        "/",
        Response::html(format!(
            "<!doctype html><link rel=stylesheet href='{library}'><link rel=stylesheet href=/site.css>\n\
             <main><div id=card class=card style='height: 5px; z-index: 2'>Card</div></main>"
        )),
    );
    let mut pipe = Pipe::start(&project, &[]);
    pipe.ok(json!({ "cmd": "goto", "url": server.url("/") }));
    let reply = pipe.ok(json!({ "cmd": "styles", "selector": "#card" }));
    assert_eq!((&reply["box"]["width"], &reply["box"]["height"]), (&json!(200.0), &json!(30.0)));
    let told = |one: &Value| ["property", "value", "source"].map(|key| one[key].as_str().unwrap()).join(" ");
    let mut winners: Vec<String> = reply["declarations"].as_array().unwrap().iter().map(told).collect();
    winners.sort();
    assert_eq!(
        winners,
        [
            &format!("bottom 4px {library}:2"),
            "color rgb(1, 2, 3) site.css:6",
            "height 30px site.css:7",
            "left 3px site.css:4",
            "margin 8px site.css:1",
            "margin-top 2px site.css:3",
            "top 1px site.css:1",
            "width 200px site.css:2",
            "z-index 2 /:2",
        ]
    );
    let one = pipe.ok(json!({ "cmd": "styles", "selector": "#card", "property": "margin-left" }));
    assert_eq!(
        (&one["computed"], told(&one["declarations"][0])),
        (&json!({ "margin-left": "8px" }), "margin 8px site.css:1".into())
    );
}
