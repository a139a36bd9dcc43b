//! The console's messages, as the journal's events. Some are signals of `js/signals.js`.

use std::collections::HashMap;
use std::sync::Arc;

use pageglass_model::artifact::{ConsoleLevel, ConsoleMessage, Exception, StackFrame};
use pageglass_model::text::shorten;
use serde_json::Value;

use super::text_of;
use super::watcher::Watcher;
use crate::cdp::remote::{console_text, thrown_text};
use crate::engine::Navigation;
use crate::engine::stacks::{MAX_FRAMES, MAX_TEXT_LENGTH, frames_in, is_of_page, is_ours, with_components};
use crate::journal::{Event, Level};
use crate::locked;
use crate::transport::parse;

const BOOTSTRAP_URL: &str = "web-inspector://bootstrap.js";
const REJECTION: &str = "Unhandled Promise Rejection: ";

#[derive(Default)]
pub struct Memory {
    /// Of the page and of each worker. A message that is repeated is not sent again.
    last: HashMap<String, Value>,
    /// The rejection that was just signalled. It counts only if the page lets the browser report it.
    rejection: Option<(String, Exception)>,
}

/// A position that the protocol counts from 1.
fn frame_at(url: &Value, line: &Value, column: &Value, function: &Value) -> Option<StackFrame> {
    let number = |value: &Value| u32::try_from(value.as_u64()?).ok().filter(|number| *number > 0);
    Some(StackFrame {
        function: function.as_str().filter(|name| !name.ends_with(" code")).unwrap_or_default().into(),
        url: url.as_str().filter(|url| is_of_page(url))?.into(),
        line: number(line)?,
        column: number(column).unwrap_or(1),
    })
}

/// Of a message, or of a request's initiator.
pub fn stack_of(origin: &Value) -> Vec<StackFrame> {
    let calls = origin["stackTrace"]["callFrames"].as_array().into_iter().flatten();
    let frames = calls.filter_map(|call| {
        frame_at(&call["url"], &call["lineNumber"], &call["columnNumber"], &call["functionName"])
    });
    let mut stack: Vec<_> = frames.take(MAX_FRAMES).collect();
    if stack.is_empty() {
        let line = origin.get("line").unwrap_or(&origin["lineNumber"]);
        stack.extend(frame_at(&origin["url"], line, &origin["column"], &Value::Null));
    }
    stack
}

impl Watcher {
    pub fn hear_worker(self: &Arc<Self>, params: &Value) {
        let Ok(inner) = parse::<Value>(params["message"].as_str().unwrap_or_default()) else { return };
        if inner["method"] == "Console.messageAdded" || inner["method"] == "Console.messageRepeatCountUpdated"
        {
            self.hear_console(&text_of(&params["workerId"]), &inner["params"]);
        }
    }

    pub fn hear_console(self: &Arc<Self>, speaker: &str, params: &Value) {
        let message = {
            let mut known = locked(&self.known);
            let last = known.console.last.entry(speaker.to_owned()).or_default();
            params.get("message").into_iter().for_each(|message| last.clone_from(message));
            last.clone()
        };
        let arguments = message["parameters"].as_array().map_or(&[][..], Vec::as_slice);
        match arguments {
            [mark, kind, rest @ ..]
                if mark["value"] == "pageglass:signal" && message["url"] == BOOTSTRAP_URL =>
            {
                self.hear_signal(&text_of(&kind["value"]), rest)
            }
            _ if is_ours(&message["stackTrace"]) => {}
            _ => self.translate(&message, arguments).into_iter().for_each(|event| self.journal.record(event)),
        }
    }

    fn translate(&self, message: &Value, arguments: &[Value]) -> Option<Event> {
        let (text, stack) = (shorten(message["text"].as_str()?, MAX_TEXT_LENGTH), stack_of(message));
        let said = arguments.iter().map(|one| &one["value"]).chain([&message["text"]]);
        let stack = with_components(stack, said);
        let text = if arguments.is_empty() { text } else { console_text(arguments) };
        let is_from_script = message["source"] == "javascript";
        // A port that browsers refuse gets no request, and a blank page in place of an error.
        if message["source"] == "security" && text.contains("restricted network port") {
            locked(&self.known).end_travel(Navigation::Failed(text.clone()));
        }
        let level = match message["level"].as_str()? {
            "error" if is_from_script && text.starts_with(REJECTION) => {
                let unsignalled =
                    Exception { message: text[REJECTION.len()..].into(), stack, in_promise: true };
                let signalled = locked(&self.known).console.rejection.take();
                let (id, exception) = signalled.unwrap_or((String::new(), unsignalled));
                return Some(Event::Exception { id, exception });
            }
            "error" if is_from_script && !is_objection(&text) => {
                let exception = Exception { message: text, stack, in_promise: false };
                return Some(Event::Exception { id: String::new(), exception });
            }
            "error" => ConsoleLevel::Error,
            "warning" => ConsoleLevel::Warning,
            _ if message["source"] != "console-api" => return None,
            _ if message["type"] == "endGroup" || message["type"] == "clear" => return None,
            "debug" => return Some(Event::Chatter { level: Level::Debug, text, stack }),
            "info" => return Some(Event::Chatter { level: Level::Info, text, stack }),
            _ => return Some(Event::Chatter { level: Level::Log, text, stack }),
        };
        let about_request = message["source"] == "network" || (is_from_script && is_about_request(&text));
        Some(Event::Console(ConsoleMessage { level, text, stack, about_request }))
    }

    fn hear_signal(self: &Arc<Self>, kind: &str, parts: &[Value]) {
        let part = |index: usize| parts.get(index).unwrap_or(&Value::Null);
        let text = |index| text_of(&part(index)["value"]);
        let number = |index| part(index)["value"].as_u64().unwrap_or_default();
        match kind {
            "dialog" => self.meet_dialog(text(0), &text(1)),
            "dialog_closed" => self.note_dialog_closed(),
            "arrived" => locked(&self.known).history.arrive(number(0), number(1)),
            "moved" => {
                let mut known = locked(&self.known);
                known.history.moved(&text(0), text(1), number(2));
                self.journal.record(Event::Rerouted { url: text(1) });
                if text(0) == "pop" {
                    known.end_travel(Navigation::Committed);
                }
            }
            "resized" => locked(&self.known).was_resized = true,
            "popup" => locked(&self.known).expects_popup = true,
            "frame_moved" => self.journal.record(Event::FrameMoved),
            "rejected" => {
                let exception =
                    Exception { message: thrown_text(part(1)), stack: frames_in(&text(2)), in_promise: true };
                locked(&self.known).console.rejection = Some((text(0), exception));
            }
            "handled" if !text(0).is_empty() => self.journal.record(Event::ExceptionHandled { id: text(0) }),
            _ => {}
        }
    }
}

/// WebKit files these remarks of its own with what scripts throw.
fn is_objection(text: &str) -> bool {
    let openings = ["Blocked ", "Unsafe JavaScript attempt", "Unable to post message", "Refused to "];
    is_about_request(text) || openings.iter().any(|opening| text.starts_with(opening))
}

fn is_about_request(text: &str) -> bool {
    text.contains(" cannot load ") && text.ends_with("due to access control checks.")
}
