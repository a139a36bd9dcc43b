//! Firefox's log, as the journal's. It gives exceptions, rejections and its own complaints all the same type.

use pageglass_model::artifact::{ConsoleLevel, ConsoleMessage, Exception};
use pageglass_model::text::shorten;
use serde_json::Value;

use super::values::preview;
use super::window::Window;
use crate::engine::stacks::{MAX_TEXT_LENGTH, frames_in, is_ours, stack_of, with_components};
use crate::engine::text_of;
use crate::journal::{Event, Level};
use crate::locked;

/// What the log puts before a thrown value that is no error.
const THROWN_VALUE: &str = "uncaught exception: ";
const MAX_EXPECTED: usize = 200;
/// The request's own record tells of these.
const ABOUT_REQUESTS: [&str; 6] = [
    "Cross-Origin Request Blocked",
    "establish a connection to the server",
    "was interrupted while the page was loading",
    "Loading failed for the",
    "downloadable font: download failed",
    "Loading module from",
];

fn is_exception(text: &str) -> bool {
    let name = text.split(':').next().unwrap_or_default();
    text.starts_with(THROWN_VALUE)
        || (!name.contains(' ') && (name.ends_with("Error") || name.ends_with("Exception")))
}

/// The browser has filled in `%s` and its like, but it names an object without its fields.
fn console_text(entry: &Value) -> String {
    let arguments = entry["args"].as_array().map_or(&[][..], Vec::as_slice);
    let is_object = |argument: &Value| argument["type"] == "object";
    let text = match arguments.iter().any(is_object) && arguments.iter().all(|one| one["type"] != "error") {
        true => arguments.iter().map(preview).collect::<Vec<_>>().join(" "),
        false => text_of(&entry["text"]),
    };
    shorten(&text, MAX_TEXT_LENGTH)
}

impl Window {
    pub fn hear_of_entry(&self, entry: &Value) {
        let (is_console, stack) = (entry["type"] == "console", stack_of(&entry["stackTrace"]));
        let (text, stack) = (console_text(entry), with_components(stack, [&entry["text"]]));
        let level = match entry["level"].as_str().unwrap_or_default() {
            _ if is_ours(&entry["stackTrace"]) => return,
            "error" => ConsoleLevel::Error,
            "warn" => ConsoleLevel::Warning,
            _ => {
                let level = match entry["method"].as_str() {
                    None | Some("groupEnd" | "clear") => return,
                    Some("debug") => Level::Debug,
                    Some("info") => Level::Info,
                    Some(_) => Level::Log,
                };
                return self.journal.record(Event::Chatter { level, text, stack });
            }
        };
        let about_request = !is_console && ABOUT_REQUESTS.iter().any(|words| text.contains(words));
        let is_thrown = !is_console && !about_request && level == ConsoleLevel::Error;
        self.journal.record(match is_thrown.then(|| self.take_rejection(&text)).flatten() {
            Some((id, exception)) => Event::Exception { id, exception },
            None if is_thrown && is_exception(&text) => {
                let message = text.trim_start_matches(THROWN_VALUE).to_owned();
                Event::Exception {
                    id: String::new(),
                    exception: Exception { message, stack, in_promise: false },
                }
            }
            // Its warnings are advice on cookies, fonts and the like, which no script of the page gave.
            None if !is_console && level == ConsoleLevel::Warning => return,
            None => Event::Console(ConsoleMessage { level, text, stack, about_request }),
        });
    }

    /// It counts once the log has it too: the page may yet prevent that.
    pub fn expect_rejection(&self, id: String, told: &Value) {
        let (message, stack) =
            (shorten(&text_of(&told["text"]), MAX_TEXT_LENGTH), frames_in(&text_of(&told["stack"])));
        let sign = told["message"]
            .as_str()
            .map_or(THROWN_VALUE.into(), |message| message.chars().take(200).collect());
        let rejections = &mut locked(&self.known).rejections;
        rejections.push_back((id, sign, Exception { message, stack, in_promise: true }));
        rejections.drain(..rejections.len().saturating_sub(MAX_EXPECTED));
    }

    pub fn withdraw_rejection(&self, id: String) {
        locked(&self.known).rejections.retain(|(own, ..)| *own != id);
        self.journal.record(Event::ExceptionHandled { id });
    }

    fn take_rejection(&self, text: &str) -> Option<(String, Exception)> {
        let rejections = &mut locked(&self.known).rejections;
        let index = rejections.iter().position(|(_, sign, _)| text.contains(sign))?;
        rejections.remove(index).map(|(id, _, exception)| (id, exception))
    }
}
