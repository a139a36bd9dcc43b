//! Reads arguments in the forms in which callers give them.

use pageglass_model::json;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Reads text that a caller may have given as a number or a boolean.
pub fn scalar_text<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        scalar @ (Value::Number(_) | Value::Bool(_)) => Ok(Some(scalar.to_string())),
        _ => Err(serde::de::Error::custom("expected text")),
    }
}

/// Reads a list that a caller may have given as its single item.
pub fn one_or_many<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<Vec<T>, D::Error> {
    let list = match Value::deserialize(input)? {
        Value::Null => Value::Array(Vec::new()),
        list @ Value::Array(_) => list,
        item => Value::Array(vec![item]),
    };
    json::read(&list).map_err(|mistake| serde::de::Error::custom(mistake.inner()))
}

/// Names given one by one or with commas between them.
pub fn split_names(lists: &[String]) -> Vec<String> {
    lists
        .iter()
        .flat_map(|list| list.split(','))
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}
