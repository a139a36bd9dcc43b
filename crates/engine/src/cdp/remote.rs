//! Reads the protocol's descriptions of values and stacks.

use pageglass_model::artifact::StackFrame;
use pageglass_model::text::shorten;
use serde_json::Value;

use super::text_of;
use crate::engine::stacks::{MAX_FRAMES, MAX_TEXT_LENGTH, is_of_page};

const STACK_LINE: &str = "\n    at ";

/// The frames in the text of an error's `stack`.
pub fn stack_in(error: &Value) -> Vec<StackFrame> {
    let parse = |line: &str| {
        let line = line.lines().next()?;
        let (function, place) =
            line.strip_suffix(')').and_then(|line| line.split_once(" (")).unwrap_or(("", line));
        let (rest, column) = place.trim_start_matches("async ").rsplit_once(':')?;
        let (url, line) = rest.rsplit_once(':').filter(|(url, _)| is_of_page(url))?;
        Some(StackFrame {
            function: function.into(),
            url: url.into(),
            line: line.parse().ok()?,
            column: column.parse().ok()?,
        })
    };
    let description = error["description"].as_str().unwrap_or_default();
    description.split(STACK_LINE).skip(1).filter_map(parse).take(MAX_FRAMES).collect()
}

pub fn thrown_text(value: &Value) -> String {
    let text =
        match (&value["value"], value["description"].as_str(), value["preview"]["properties"].as_array()) {
            (Value::String(text), ..) => text.clone(),
            (_, Some(description), _) if value["subtype"] == "error" => {
                description.split(STACK_LINE).next().unwrap_or_default().to_owned()
            }
            (_, _, Some(properties)) if !properties.is_empty() && value["subtype"] != "node" => {
                let field = |property: &Value| match property["type"].as_str() {
                    Some("string") => format!("{}: {}", text_of(&property["name"]), property["value"]),
                    _ => format!("{}: {}", text_of(&property["name"]), text_of(&property["value"])),
                };
                format!("{{{}}}", properties.iter().map(field).collect::<Vec<_>>().join(", "))
            }
            (_, Some(description), _) => description.to_owned(),
            _ if value["type"] == "undefined" => "undefined".to_owned(),
            (other, ..) => other.to_string(),
        };
    shorten(&text, MAX_TEXT_LENGTH)
}

/// Joins a console call's arguments, filling in `%s` and its like as the console would.
pub fn console_text(arguments: &[Value]) -> String {
    let mut rest = arguments.iter().map(thrown_text);
    let mut text = String::new();
    let template = rest.next().unwrap_or_default();
    let mut letters = template.chars().peekable();
    while let Some(letter) = letters.next() {
        match letters.next_if(|kind| letter == '%' && rest.len() > 0 && "sdifoOc".contains(*kind)) {
            Some('c') => drop(rest.next()),
            Some(_) => text.extend(rest.next()),
            None => text.push(letter),
        }
    }
    rest.for_each(|argument| text.extend([" ", &argument]));
    shorten(&text, MAX_TEXT_LENGTH)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn console_templates_are_filled_in() {
        let arguments = ["%cbad %s at 5%", "color:red", "key", "again"].map(|text| json!({ "value": text }));
        assert_eq!(console_text(&arguments), "bad key at 5% again");
    }

    #[test]
    fn an_errors_text_gives_its_message_and_its_frames() {
        let error = json!({
            "subtype": "error",
            "description": "TypeError: no\n    at load (http://h:1/a.js?t=2:3:4)\n    at <anonymous>\n    at async http://h:1/b.js:5:6",
        });
        assert_eq!(thrown_text(&error), "TypeError: no");
        let frames: Vec<_> =
            stack_in(&error).into_iter().map(|at| (at.function, at.url, at.line, at.column)).collect();
        assert_eq!(
            frames,
            [
                ("load".into(), "http://h:1/a.js?t=2".into(), 3, 4),
                (String::new(), "http://h:1/b.js".into(), 5, 6)
            ]
        );
    }
}
