//! `PAGEGLASS_LOG`: what it asks for, and where its lines go.

use std::io::Write;

use pageglass_log::{Listening, Log, TOPICS};
use pageglass_model::Failure;
use pageglass_model::text::shorten;
use pageglass_project::environment::setting;
use pageglass_session::command::Context;

const VARIABLE: &str = "PAGEGLASS_LOG";

pub fn topics_asked() -> Result<Vec<String>, Failure> {
    let asked = setting(&[VARIABLE]).unwrap_or_default().to_lowercase();
    let topics: Vec<String> =
        asked.split([',', ' ']).filter(|word| !word.is_empty()).map(str::to_owned).collect();
    match topics.iter().find(|topic| !TOPICS.contains(&topic.as_str())) {
        Some(unknown) => Err(Failure::new(
            format!("{VARIABLE} has no topic {:?}", shorten(unknown, 40)),
            format!("Set it to {} or {}.", TOPICS.join(", "), TOPICS.join(",")),
        )),
        None => Ok(topics),
    }
}

/// No line holds a page's content, but a host's name or a route may still be one of the caller's secrets.
pub fn follow(
    log: &Log,
    topics: &[String],
    context: &Context,
    write: impl Fn(String) + Send + Sync + 'static,
) -> Listening {
    let redactor = context.redactor().knowing(context.options.secrets.values().cloned());
    log.listen(topics.to_vec(), move |line| write(redactor.without_known(line)))
}

/// In one write, so that the lines of several threads stay whole.
pub fn print(line: String) {
    let _ = std::io::stderr().write_all((line + "\n").as_bytes());
}
