//! The types that the probes must return, as TypeScript, from the types that Rust reads.

use pageglass_model::capture::probe_schemas;
use pageglass_model::probe::ProbeSettings;
use schemars::SchemaGenerator;
use serde_json::Value;

const HEAD: &str = "\
// Made by `cargo xtask docs` from `artifacts!` in crates/model/src/capture.rs. Edit the source, not this file.

/** `tsc` fails on a row of `Probes` whose function takes or returns another shape. */
type Probe<Answer, Run extends (settings: ProbeSettings) => Answer | Promise<Answer>> = Run;
";

pub fn declarations() -> String {
    let mut generator = SchemaGenerator::default();
    generator.subschema_for::<ProbeSettings>();
    let mut text = format!("{HEAD}\nexport type Probes = [\n");
    for (probe, schema) in probe_schemas(&mut generator) {
        let (answer, script, name) = (type_of(schema.as_value()), probe.script, probe.name);
        let row = format!("  Probe<{answer}, typeof import(\"./probes/{script}.js\").{name}>,\n");
        if !text.contains(&row) {
            text += &row;
        }
    }
    text += "];\n";
    let mut definitions: Vec<_> = generator.definitions().iter().collect();
    definitions.sort_by_key(|(name, _)| *name);
    for (name, schema) in definitions {
        text += &format!("\n{}export type {name} = {};\n", comment(schema, ""), type_of(schema));
    }
    text
}

fn comment(schema: &Value, indent: &str) -> String {
    let text = schema["description"].as_str().map(|text| text.replace('\n', " ").replace("*/", "* /"));
    text.map(|text| format!("{indent}/** {text} */\n")).unwrap_or_default()
}

fn joined(items: &[Value], each: impl Fn(&Value) -> String, joint: &str) -> String {
    items.iter().map(each).collect::<Vec<_>>().join(joint)
}

fn type_of(schema: &Value) -> String {
    if let Some(path) = schema["$ref"].as_str() {
        path.trim_start_matches("#/$defs/").to_owned()
    } else if let Some(value) = schema.get("const") {
        value.to_string()
    } else if let Some(values) = schema["enum"].as_array() {
        joined(values, Value::to_string, " | ")
    } else if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        joined(choices, type_of, " | ")
    } else if let Some(kinds) = schema["type"].as_array() {
        joined(kinds, |kind| of_kind(kind, schema), " | ")
    } else {
        of_kind(&schema["type"], schema)
    }
}

fn of_kind(kind: &Value, schema: &Value) -> String {
    match kind.as_str() {
        Some("integer") => "number".into(),
        Some("array") => array(schema),
        Some("object") => object(schema),
        Some(primitive) => primitive.into(),
        // No answer fits, so a shape that is not understood here cannot go unchecked.
        None => "never".into(),
    }
}

fn array(schema: &Value) -> String {
    let length = schema["minItems"].as_u64().filter(|_| schema["minItems"] == schema["maxItems"]);
    match (schema["prefixItems"].as_array(), length, type_of(&schema["items"])) {
        (Some(items), ..) => format!("[{}]", joined(items, type_of, ", ")),
        (_, Some(length), item) => format!("[{}]", vec![item; length as usize].join(", ")),
        (.., item) if item.contains(" | ") => format!("({item})[]"),
        (.., item) => format!("{item}[]"),
    }
}

/// Serde takes a missing `Option` for `None`, which would let a misspelt name pass. So only a default excuses a field.
fn object(schema: &Value) -> String {
    let Some(properties) = schema["properties"].as_object() else {
        return format!("Record<string, {}>", type_of(&schema["additionalProperties"]));
    };
    let field = |(name, schema): (&String, &Value)| {
        let mark = if schema.get("default").is_some() { "?" } else { "" };
        format!("{}  {name}{mark}: {};\n", comment(schema, "  "), type_of(schema))
    };
    format!("{{\n{}}}", properties.iter().map(field).collect::<String>())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use schemars::{JsonSchema, schema_for};

    use super::*;

    fn typescript<T: JsonSchema>() -> String {
        type_of(schema_for!(T).as_value())
    }

    #[test]
    fn containers_keep_their_shape() {
        assert_eq!(typescript::<Vec<Option<String>>>(), "(string | null)[]");
        assert_eq!(typescript::<Option<[u8; 2]>>(), "[number, number] | null");
        assert_eq!(typescript::<Vec<(String, bool)>>(), "[string, boolean][]");
        assert_eq!(typescript::<BTreeMap<String, f64>>(), "Record<string, number>");
        assert_eq!(typescript::<Value>(), "never");
    }
}
