//! What can be told of a step before a browser starts.

use pageglass_model::Failure;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::command::Spec;
use crate::commands;
use crate::dispatch::read_line;
use crate::json_file::{JsonFile, nearest_key};

/// The step's command: a verb, or an audit or a profile of the open page.
pub fn check(line: &Value) -> Result<&'static Spec, Failure> {
    let (spec, call) = read_line(line.clone()).map_err(|failure| with_nearest_key(failure, line))?;
    match spec.name {
        "audit" if !call.uses_session() => Err(Failure::new(
            "an audit among steps checks the open page",
            r#"Write {"cmd":"audit","live":true} after a goto."#,
        )),
        name @ ("trace" | "heap" | "lighthouse") => match call.uses_session() {
            true => Ok(spec),
            false => {
                Err(Failure::new(format!("{name} among steps profiles the open page"), "Leave its url out."))
            }
        },
        name if !spec.is_verb && name != "audit" => {
            Err(Failure::new(format!("{name} cannot be a step"), "A step is a command on the open page."))
        }
        _ => Ok(spec),
    }
}

fn with_nearest_key(failure: Failure, line: &Value) -> Failure {
    let mut keys = line.as_object().into_iter().flat_map(|fields| fields.keys());
    let unknown = keys.find(|key| failure.error.contains(&format!("unknown field `{key}`")));
    let Some((key, spec)) = unknown.zip(line["cmd"].as_str().and_then(commands::find)) else {
        return failure;
    };
    let inlining = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = (spec.schema)(inlining.into_generator());
    let known = schema.get("properties").and_then(Value::as_object).into_iter().flat_map(|keys| keys.keys());
    let known: Vec<&str> = known.map(String::as_str).collect();
    Failure::new(format!("{} has no key {key:?}", spec.name), nearest_key(key, &known))
}

/// Whether it runs code of the caller's or the page's choice.
pub fn runs_script(spec: &Spec, line: &Value) -> bool {
    spec.name == "eval" || (spec.name == "webmcp" && line["action"] == "call")
}

/// "step 3 (line 14)", for the step at this index of the list that `pointer` names.
pub fn place_of(file: &JsonFile, pointer: &str, index: usize) -> String {
    let line = file.line_of(&format!("{pointer}/{index}")).map(|line| format!(" (line {line})"));
    format!("step {}{}", index + 1, line.unwrap_or_default())
}
