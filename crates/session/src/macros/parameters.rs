//! Turns the values that a task entered into a macro's parameters.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Parameter;
use crate::vars::{free_name, names_in};

pub fn add_parameters(line: &mut Value, params: &mut BTreeMap<String, Parameter>) {
    match line["cmd"].as_str() {
        Some("fill" | "type") => add_parameter(line, params),
        Some("fill-form") => {
            line["fields"].as_array_mut().into_iter().flatten().for_each(|field| add_parameter(field, params))
        }
        Some("wait" | "assert") if line["what"] != "selector" => {
            for key in ["pattern", "contains", "equals"] {
                if let Some(text) = line[key].as_str().and_then(|text| with_parameter(text, params)) {
                    line[key] = text.into();
                }
            }
        }
        _ => {}
    }
}

/// A page that repeats what was entered repeats another value the next time.
fn with_parameter(text: &str, params: &BTreeMap<String, Parameter>) -> Option<String> {
    let is_word = |edge: Option<char>| edge.is_some_and(char::is_alphanumeric);
    let found = params.iter().filter_map(|(name, parameter)| {
        let (before, after) =
            text.split_once(parameter.default.as_deref().filter(|value| value.len() > 2)?)?;
        let stands_alone = !is_word(before.chars().next_back()) && !is_word(after.chars().next());
        (stands_alone && !text.contains("{{")).then_some((before, name, after))
    });
    let (before, name, after) = found.min_by_key(|(before, _, after)| before.len() + after.len())?;
    Some(format!("{before}{{{{{name}}}}}{after}"))
}

fn add_parameter(entry: &mut Value, params: &mut BTreeMap<String, Parameter>) {
    let holds_secret =
        names_in([&entry["value"]]).iter().any(|name| params.get(name).is_some_and(|one| one.secret));
    let Some(value) = entry["value"].as_str().filter(|value| !value.is_empty() && !holds_secret) else {
        return;
    };
    // Of `#email` and of `input[name="email"]`, the last word.
    let of_selector = entry["selector"].as_str().and_then(|selector| {
        let plain = selector.split(':').next()?.trim_end_matches([']', '"', '\'']);
        plain.rsplit(['#', '.', '=', '"', '\'', ' ']).next()
    });
    let key = entry["name"].as_str().or(of_selector).unwrap_or_default();
    let name = free_name(key, "value", |name| params.contains_key(name));
    params.insert(name.clone(), Parameter { default: Some(value.into()), secret: false });
    entry["value"] = format!("{{{{{name}}}}}").into();
}
