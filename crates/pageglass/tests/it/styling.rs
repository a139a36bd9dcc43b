//! Styles that are written in components get their lines, and patches in the component's own words.

use serde_json::Value;

use crate::support::{Project, Response, Server};

const LONG: &str = "Supercalifragilisticexpialidocious_and_even_longer_than_that_by_far.pdf";

/// For each warning, in order: its cause's place, and the lines that its patch adds.
fn causes(project: &Project, server: &Server) -> (Vec<String>, Value) {
    let options = ["--only", "layout_overflow,contrast_low", "--width", "375", "--cause-time", "200"];
    let run = project.audit(&[&[&*server.url("/")], &options[..]].concat());
    let said = |finding: &Value| {
        let lines = finding["fix"]["patch"].as_str().unwrap_or_default().lines();
        let added = lines.filter(|line| !line.starts_with("+++")).filter_map(|line| line.strip_prefix('+'));
        let (cause, added) = (&finding["cause"], added.map(str::trim).collect::<Vec<_>>().join(" "));
        format!("{}:{} {}", cause["file"].as_str().unwrap(), cause["line"], added.trim())
    };
    let mut causes: Vec<String> = run["findings"].as_array().unwrap().iter().map(said).collect();
    causes.sort();
    (causes, run)
}

#[test]
fn tags_that_share_a_generated_rule_are_places_of_their_own() {
    // As Emotion does in production, it keeps its rules in the CSSOM alone.
    let server = Server::with_page(&format!(
        r#"<style>:root {{ color-scheme: light }}</style><style data-emotion="css"></style><main>
        <p class="MuiTypography-root css-1a">First words</p><p class="MuiTypography-root css-1a">Second words</p>
        <p class="MuiTypography-root css-2b">Themed words</p><p class="MuiTypography-root css-3c">{LONG}</p></main>
        <script>for (const rule of [".css-1a{{color:#aaa}}", ".css-2b{{color:#bbb}}", ".css-3c{{line-height:1.5}}"])
          document.querySelector("[data-emotion]").sheet.insertRule(rule)</script>"#
    ));
    let project = Project::new();
    project.write(
        "theme.js",
        "export const theme = createTheme({ palette: {\n  text: { secondary: '#bbb' },\n} });\n",
    );
    let tags = format!(
        "<Typography sx={{{{ color: '#aaa' }}}}>First words</Typography>\n<Typography sx={{{{ color: '#aaa' }}}}>Second words</Typography>\n\
         <Typography color='text.secondary'>Themed words</Typography>\n<Typography>\n{LONG}</Typography>"
    );
    project.write(
        "App.jsx",
        format!(
            "import {{ Typography }} from '@mui/material';\nexport const App = () => <main>\n{tags}</main>;\n"
        ),
    );
    let (causes, run) = causes(&project, &server);
    assert_eq!(
        causes,
        [
            "App.jsx:3 <Typography sx={{ color: '#767676' }}>First words</Typography>",
            "App.jsx:4 <Typography sx={{ color: '#767676' }}>Second words</Typography>",
            "App.jsx:6 <Typography sx={{ overflowWrap: 'break-word' }}>",
            "theme.js:2 text: { secondary: '#767676' },",
        ]
    );
    let groups = run["findings"].as_array().unwrap().iter().map(|finding| finding["group"].as_str());
    assert_eq!(std::collections::HashSet::<_>::from_iter(groups).len(), 4);
}

#[test]
fn a_new_rule_of_a_scoped_style_has_no_mark_and_reaches_its_element() {
    let server = Server::with_page(&format!(
        r#"<link rel="stylesheet" href="/a.css"><main class="page" data-v-1a><section data-v-1a data-v-2b>
        <h2 class="name" data-v-2b>{LONG}</h2></section><div class="note" data-v-1a><p>{LONG}</p></div></main>"#
    ));
    server
        .route("/a.css", Response::new("text/css", ".page[data-v-1a]{padding:8px}.other[data-v-2b]{top:0}"));
    let project = Project::new();
    let component = |markup: &str, rule: &str| {
        format!("<template>{markup}</template>\n<style scoped>\n{rule}\n</style>\n")
    };
    let markup = r#"<main class="page"><Card /><div class="note" v-html="note" /></main>"#;
    project.write("App.vue", component(markup, ".page { padding: 8px; }"));
    project.write(
        "Card.vue",
        component(r#"<section><h2 class="name">{{ name }}</h2></section>"#, ".other { top: 0; }"),
    );
    assert_eq!(
        causes(&project, &server).0,
        [
            "App.vue:3 .page :deep(p) { overflow-wrap: break-word; }",
            "Card.vue:3 .name { overflow-wrap: break-word; }"
        ]
    );
}

#[test]
fn a_wrong_map_gives_no_line_and_a_librarys_rule_is_overridden_in_the_project() {
    let server = Server::with_page(
        r#"<style>:root { color-scheme: light }</style>
        <link rel="stylesheet" href="/lib.min.css"><link rel="stylesheet" href="/own.css">
        <p class="widget">Library words</p><p class="mine">Own words</p>"#,
    );
    let own = "body {\n  margin: 8px;\n}\n";
    // Both rules are said to be on the first line of the project's sheet.
    let map = r#"{"version":3,"sources":["site.scss"],"names":[],"mappings":"AAAA"}"#;
    let bundle = ".widget{color:#aaa}.mine{color:#bbb}\n/*# sourceMappingURL=lib.map */";
    server.route("/lib.min.css", Response::new("text/css", bundle)).route("/lib.map", Response::text(map));
    server.route("/own.css", Response::new("text/css", own));
    let project = Project::new();
    project.write("own.css", own);
    project.write("site.scss", ".title { color: $ink }\n$pale: #bbb;\n.mine { color: $pale }\n");
    assert_eq!(
        causes(&project, &server).0,
        ["own.css:1 .widget { color: #767676; }", "site.scss:2 $pale: #767676;"]
    );
}
