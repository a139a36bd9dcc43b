//! Reads the protocol's forms of values.

use base64::Engine as _;
use serde_json::Value;

use crate::engine::text_of;

pub fn bytes_of(bytes: &Value) -> Vec<u8> {
    let text = bytes["value"].as_str().unwrap_or_default();
    match bytes["type"] == "base64" {
        true => base64::engine::general_purpose::STANDARD.decode(text).unwrap_or_default(),
        false => text.into(),
    }
}

/// What JSON has no form for is its type's name.
pub fn json_of(remote: &Value) -> Value {
    let items = remote["value"].as_array().into_iter().flatten();
    match remote["type"].as_str().unwrap_or_default() {
        "undefined" | "null" => Value::Null,
        "string" | "number" | "boolean" | "bigint" => remote["value"].clone(),
        "array" => items.map(json_of).collect(),
        "object" => {
            let fields = items.filter(|field| field[1]["type"] != "undefined");
            Value::Object(fields.map(|field| (text_of(&field[0]), json_of(&field[1]))).collect())
        }
        other => other.into(),
    }
}

/// As a console would show it.
pub fn preview(remote: &Value) -> String {
    match json_of(remote) {
        _ if remote["type"] == "undefined" => "undefined".into(),
        Value::String(text) => text,
        Value::Object(fields) => {
            let fields: Vec<_> = fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
            format!("{{{}}}", fields.join(", "))
        }
        other => other.to_string(),
    }
}
