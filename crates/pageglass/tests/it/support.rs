//! What tests share: a folder to run pageglass in, a server for it to audit, and pages to serve.

mod pipe;
mod project;
mod server;

use std::time::{Duration, Instant};

pub use pipe::{Pipe, uid_in};
pub use project::{Outcome, Project, Running};
use serde_json::Value;
pub use server::{ClosedPort, Response, Server};

/// Long enough for a machine under heavy load. Only a test that fails ever waits it out.
pub const PATIENCE: Duration = Duration::from_secs(240);

/// What any test's server is told, as info: it is no deployment.
pub const OF_DEPLOYMENT: &str =
    "--skip=security_no_https,security_missing_csp,security_missing_xframe,cache_headers_missing";

/// A document around `body` in which no other rule finds anything.
pub fn page(body: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><title>A page under test</title>\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><link rel=\"icon\" href=\"data:,\">\
         <meta name=\"robots\" content=\"noindex\"><meta name=\"color-scheme\" content=\"light dark\">\
         <style>body {{ margin: 16px; font: 16px/1.5 Arial, sans-serif }}</style></head>\n\
         <body><main><h1>A page under test</h1><p>It has enough text not to count as blank.</p>\n{body}\n</main></body></html>"
    )
}

/// The findings of one rule in an audit's JSON.
pub fn findings<'a>(run: &'a Value, rule: &str) -> Vec<&'a Value> {
    let all = run["findings"].as_array().unwrap_or_else(|| panic!("not an audit's reply: {run:#}"));
    all.iter().filter(|finding| finding["rule"] == rule).collect()
}

/// One string field of each finding of a rule, sorted.
pub fn field_of(run: &Value, rule: &str, field: &str) -> Vec<String> {
    let text = |finding: &Value| finding[field].as_str().unwrap_or_default().to_owned();
    let mut values: Vec<String> = findings(run, rule).into_iter().map(text).collect();
    values.sort();
    values
}

/// The finding of a rule that has exactly one.
#[track_caller]
pub fn the_finding<'a>(run: &'a Value, rule: &str) -> &'a Value {
    match findings(run, rule)[..] {
        [finding] => finding,
        _ => panic!("expected one {rule} finding in {run:#}"),
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// For cases that mostly wait, so that they wait together.
pub fn side_by_side<T: Send>(cases: impl IntoIterator<Item = T>, check: impl Fn(T) + Sync) {
    std::thread::scope(|scope| cases.into_iter().for_each(|case| drop(scope.spawn(|| check(case)))));
}
