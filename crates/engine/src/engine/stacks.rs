//! Stacks, whose form the protocols share.

mod components;

pub use components::with_components;
use pageglass_model::artifact::StackFrame;
use serde_json::Value;

use super::text_of;
use crate::scripts::OWN_URL;

pub const MAX_FRAMES: usize = 20;
/// Of a message or an error.
pub const MAX_TEXT_LENGTH: usize = 2000;

/// Besides what was served: a module that webpack evaluates, and React's stand-in for code that ran on the server.
pub fn is_of_page(url: &str) -> bool {
    ["http", "webpack-internal:", "about://React/", "rsc://React/"].iter().any(|start| url.starts_with(start))
}

/// A position that the protocol counts from 0.
pub fn frame_at(place: &Value) -> Option<StackFrame> {
    let from_one = |name: &str| place[name].as_u64().and_then(|index| u32::try_from(index + 1).ok());
    Some(StackFrame {
        function: text_of(&place["functionName"]),
        url: place["url"].as_str().filter(|url| is_of_page(url))?.to_owned(),
        line: from_one("lineNumber")?,
        column: from_one("columnNumber").unwrap_or(1),
    })
}

pub fn stack_of(trace: &Value) -> Vec<StackFrame> {
    trace["callFrames"].as_array().into_iter().flatten().filter_map(frame_at).take(MAX_FRAMES).collect()
}

/// Whether every frame is in a script of ours.
pub fn is_ours(trace: &Value) -> bool {
    let urls =
        || trace["callFrames"].as_array().into_iter().flatten().filter_map(|frame| frame["url"].as_str());
    urls().any(|url| url.starts_with(OWN_URL)) && !urls().any(is_of_page)
}

/// From `at function (url:line:column)`, `at url:line:column` or `function@url:line:column`.
pub fn frame_in(line: &str) -> StackFrame {
    let (function, place) = match line.trim().strip_prefix("at ") {
        Some(rest) => rest.strip_suffix(')').and_then(|rest| rest.split_once(" (")).unwrap_or(("", rest)),
        None => line.split_once('@').unwrap_or_default(),
    };
    let mut parts = place.rsplitn(3, ':');
    let mut number = || parts.next().and_then(|digits| digits.parse().ok()).unwrap_or_default();
    let (column, line) = (number(), number());
    let function = function.rsplit('*').next().unwrap_or_default().into();
    StackFrame { function, url: parts.next().unwrap_or(place).into(), line, column }
}

/// The page's frames in an error's `stack`.
pub fn frames_in(stack: &str) -> Vec<StackFrame> {
    let frames = stack.lines().map(frame_in);
    frames.filter(|frame| is_of_page(&frame.url) && frame.line > 0).take(MAX_FRAMES).collect()
}
