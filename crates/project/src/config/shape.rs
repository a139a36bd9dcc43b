//! From a file as it was written to the typed config, with the place of every mistake.

use std::collections::HashMap;

use pageglass_model::Failure;
use pageglass_model::config::{Config, VERSION};
use pageglass_model::json::{self, Segment};
use pageglass_store::json_file::{JsonFile, nearest_key, snake_case};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// Other spellings that people try first.
const SYNONYMS: [(&str, &str); 7] = [
    ("time_zone", "timezone"),
    ("colour_scheme", "color_scheme"),
    ("redaction", "redact"),
    ("ignores", "ignore"),
    ("masks", "mask"),
    ("keep_runs", "runs"),
    ("allow_origin", "allow_origins"),
];

pub fn schema() -> Value {
    let inlining = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    inlining.into_generator().into_root_schema_for::<Config>().into()
}

/// By a pointer with our spelling of the keys, where that value was written.
#[derive(Default)]
pub struct Places(HashMap<String, String>);

impl Places {
    pub fn blame(&self, pointer: &str, failure: Failure) -> Failure {
        let mut around = std::iter::successors(Some(pointer), |inner| Some(inner.rsplit_once('/')?.0));
        match around.find_map(|pointer| self.0.get(pointer)) {
            Some(place) => Failure { error: format!("{place}: {}", failure.error), ..failure },
            None => failure,
        }
    }
}

pub fn read(file: &JsonFile) -> Result<(Config, Places), Failure> {
    let Some(fields) = file.value.as_object() else {
        return Err(Failure::new("a config is one JSON object", "`pageglass init` writes one."));
    };
    // First, since a newer format has keys that this one lacks.
    if let Some(version) =
        fields.get("version").and_then(Value::as_u64).filter(|own| *own != u64::from(VERSION))
    {
        let error = format!("it is in format {version}, and this pageglass reads {VERSION}");
        return Err(Failure::new(error, "Upgrade pageglass, or correct \"version\"."));
    }
    let mut reader = Reader { file, places: Places::default() };
    let value = reader.respell(&file.value, &schema(), "", "")?;
    match json::read(&value) {
        Ok(config) => Ok((config, reader.places)),
        Err(error) => {
            let step = |segment: &Segment| match segment {
                Segment::Seq { index } => format!("/{index}"),
                other => format!("/{other}"),
            };
            let pointer: String = error.path().iter().map(step).collect();
            Err(reader.places.blame(&pointer, Failure::new(error.to_string(), "Correct it there.")))
        }
    }
}

struct Reader<'a> {
    file: &'a JsonFile,
    places: Places,
}

/// The schema, or that of its alternatives, which has this keyword.
fn branch_with<'a>(schema: &'a Value, keyword: &str) -> Option<&'a Value> {
    let mut alternatives = schema["anyOf"].as_array().into_iter().flatten();
    schema.get(keyword).or_else(|| alternatives.find_map(|one| branch_with(one, keyword)))
}

/// `"/cart"` for a route, `"open"` for a state, `375` or `"375x812"` for a viewport.
fn spelt_out(value: &Value, properties: &Value) -> Option<Value> {
    let has = |key: &str| properties.get(key).is_some();
    match value {
        Value::String(path) if has("path") => Some(json!({ "path": path })),
        Value::String(name) if has("widths") => Some(json!({ "name": name })),
        Value::Number(width) if has("width") => Some(json!({ "width": width })),
        Value::String(size) if has("width") => {
            let sides: Option<Vec<u32>> =
                size.split(['x', 'X', '×']).map(|side| side.trim().parse().ok()).collect();
            sides
                .filter(|sides| sides.len() <= 2)
                .map(|sides| json!({ "width": sides[0], "height": sides.get(1) }))
        }
        _ => None,
    }
}

/// `375.0` and `"375"` are 375, where a number may stand.
fn as_number(value: &Value, schema: &Value) -> Option<Value> {
    let kinds = branch_with(schema, "type")?.to_string();
    let number =
        value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())?;
    match () {
        () if kinds.contains("integer") && number.fract() == 0.0 => Some((number as i64).into()),
        () => kinds.contains("number").then(|| number.into()),
    }
}

impl Reader<'_> {
    fn respell(
        &mut self,
        value: &Value,
        schema: &Value,
        written: &str,
        ours: &str,
    ) -> Result<Value, Failure> {
        self.places.0.extend(self.file.place_of(written).map(|place| (ours.to_owned(), place)));
        let (properties, items) = (branch_with(schema, "properties"), branch_with(schema, "items"));
        Ok(match (value, items) {
            // A JSON Schema has keys of its own.
            _ if ours.starts_with("/contracts/") && ours.ends_with("/schema") => value.clone(),
            (Value::Object(fields), None) => self.respell_keys(fields, schema, written, ours)?.into(),
            (Value::Array(list), Some(items)) => (list.iter().enumerate())
                .map(|(index, item)| {
                    self.respell(item, items, &format!("{written}/{index}"), &format!("{ours}/{index}"))
                })
                .collect::<Result<_, _>>()?,
            // A list of one may go without its brackets.
            (_, Some(items)) if schema["type"] == "array" => {
                json!([self.respell(value, items, written, &format!("{ours}/0"))?])
            }
            _ => {
                let value = as_number(value, schema).unwrap_or(value.clone());
                properties.and_then(|properties| spelt_out(&value, properties)).unwrap_or(value)
            }
        })
    }

    fn respell_keys(
        &mut self,
        fields: &Map<String, Value>,
        schema: &Value,
        written: &str,
        ours: &str,
    ) -> Result<Map<String, Value>, Failure> {
        let (known, mut respelt) = (branch_with(schema, "properties").and_then(Value::as_object), Map::new());
        for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            let written = format!("{written}/{key}");
            let place = self.file.place_of(&written).unwrap_or_default();
            let snake = snake_case(key);
            let (name, inner) = match known {
                Some(known) => {
                    let name =
                        SYNONYMS.iter().find(|(other, _)| *other == snake).map_or(&*snake, |(_, name)| name);
                    let unknown = || {
                        let keys: Vec<&str> = known.keys().map(String::as_str).collect();
                        Failure::new(format!("{place}: unknown key {key:?}"), nearest_key(key, &keys))
                    };
                    (name, known.get(name).ok_or_else(unknown)?)
                }
                // The names of states are the user's own, and so is what a step's keys hold.
                None if ours == "/states" => (&**key, &schema["additionalProperties"]),
                None => (&*snake, &Value::Null),
            };
            let ours = format!("{ours}/{name}");
            let value = match inner {
                Value::Null => {
                    self.places.0.insert(ours, place.clone());
                    value.clone()
                }
                _ => self.respell(value, inner, &written, &ours)?,
            };
            if respelt.insert(name.to_owned(), value).is_some() {
                return Err(Failure::new(format!("{place}: {name} is given twice"), "Keep one."));
            }
        }
        Ok(respelt)
    }
}
