//! A command's arguments as the plain, flat JSON Schema that every MCP client accepts.

use pageglass_session::command::Spec;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// The tool's description and its input schema.
pub fn of(spec: &Spec) -> (String, Map<String, Value>) {
    let generator =
        SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = (spec.schema)(generator).as_object().cloned().unwrap_or_default();
    let description =
        schema.remove("description").and_then(|text| text.as_str().map(str::to_owned)).unwrap_or_default();
    schema.retain(|key, _| key != "$schema" && key != "title");
    if let Value::Object(properties) = schema.entry("properties").or_insert_with(|| Map::new().into()) {
        properties.values_mut().for_each(simplify);
        let flags = (spec.flags)();
        let required =
            flags.get_arguments().filter(|flag| flag.is_required_set()).map(|flag| flag.get_id().as_str());
        let required: Vec<&str> = required.filter(|name| properties.contains_key(*name)).collect();
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
    }
    (description.replace('\n', " "), schema)
}

fn simplify(property: &mut Value) {
    let Value::Object(fields) = property else { return };
    fields.retain(|key, value| {
        !matches!(
            (key.as_str(), value.as_u64()),
            ("format" | "default" | "writeOnly", _) | ("minimum", Some(0))
        )
    });
    // An optional argument is simply left out.
    if let Some(Value::Array(types)) = fields.get("type") {
        fields.insert("type".into(), types[0].clone());
    }
    if let Some(Value::Array(choices)) = fields.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    let inner = fields.get_mut("properties").and_then(Value::as_object_mut);
    inner.into_iter().flat_map(Map::values_mut).for_each(simplify);
    fields.get_mut("items").into_iter().for_each(simplify);
}
