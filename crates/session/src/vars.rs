//! `{{name}}` in steps, and the values that a caller gives for it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use pageglass_model::Failure;
use pageglass_model::text::pattern;
use regex::{Captures, Regex};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::arguments::{one_or_many, scalar_text};

pub type Vars = BTreeMap<String, String>;

pub static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{ *([\w.-]+) *\}\}"));

// No doc comment: it would become the description of every command that takes these.
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default)]
pub struct VarFlags {
    /// NAME=VALUE, for a step's {{NAME}}
    #[arg(long = "var", alias = "param", value_name = "NAME=VALUE")]
    #[serde(alias = "var", alias = "params", deserialize_with = "pairs")]
    vars: Vec<String>,
}

/// An object, or `NAME=VALUE` strings.
fn pairs<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let pair = |(name, value)| Ok(format!("{name}={}", scalar_text(value)?.unwrap_or_default()));
    let read: Result<_, serde_json::Error> = match Value::deserialize(input)? {
        Value::Object(fields) => fields.into_iter().map(pair).collect(),
        other => one_or_many(other),
    };
    read.map_err(|_| serde::de::Error::custom("vars is an object from names to text"))
}

impl VarFlags {
    pub fn vars(&self) -> Result<Vars, Failure> {
        let split = |pair: &String| {
            let (name, value) = pair.split_once('=').filter(|(name, _)| !name.is_empty())?;
            Some((name.to_owned(), value.to_owned()))
        };
        let vars: Option<Vars> = self.vars.iter().map(split).collect();
        vars.ok_or_else(|| Failure::new("a variable has no name", "Write each as --var NAME=VALUE."))
    }
}

/// Rewrites each string of a step but its command's name.
pub fn map_strings(line: &Value, change: &mut impl FnMut(&str) -> String) -> Value {
    match line {
        Value::String(text) => change(text).into(),
        Value::Array(items) => items.iter().map(|item| map_strings(item, change)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| (key, if key == "cmd" { value.clone() } else { map_strings(value, change) }))
            .collect(),
        other => other.clone(),
    }
}

/// Any other name is left as it is written, and so is what a value brings.
pub fn expand(text: &str, vars: &Vars) -> String {
    let value = |found: &Captures| vars.get(&found[1]).map_or(&found[0], String::as_str).to_owned();
    PLACEHOLDER.replace_all(text, value).into_owned()
}

pub fn substitute(line: &Value, vars: &Vars) -> Value {
    map_strings(line, &mut |text| expand(text, vars))
}

pub fn names_in<'a>(lines: impl IntoIterator<Item = &'a Value>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for line in lines {
        map_strings(line, &mut |text| {
            names.extend(PLACEHOLDER.captures_iter(text).map(|found| found[1].to_owned()));
            String::new()
        });
    }
    names
}

/// A variable's name after a field's, with a number if that is taken.
pub fn free_name(key: &str, fallback: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words = key.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("_").to_lowercase();
    let stem = if stem.starts_with(|letter: char| letter.is_ascii_alphabetic()) { &stem } else { fallback };
    let mut names = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

pub fn environment_name(name: &str) -> String {
    format!("PAGEGLASS_SECRET_{}", name.to_uppercase())
}

pub fn missing(name: &str) -> Failure {
    Failure::new(
        format!("{{{{{name}}}}} has no value"),
        format!("Give --var {name}=VALUE, or set {}.", environment_name(name)),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_declared_names_are_replaced_and_only_once() {
        let vars = Vars::from([("a".into(), "{{b}} $1".into()), ("b".into(), "\"".into())]);
        let line = json!({ "cmd": "{{a}}", "fields": [{ "value": "{{a}}, {{ b }}, {{c}}" }] });
        let expected = json!({ "cmd": "{{a}}", "fields": [{ "value": "{{b}} $1, \", {{c}}" }] });
        assert_eq!(substitute(&line, &vars), expected);
    }
}
