//! Reads JSON that a user wrote into a type. A value of the wrong type may be a password, so no complaint quotes it.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::{Map, Value};
pub use serde_path_to_error::Segment;

/// No struct has this many fields.
const MAX_TRIED_KEYS: usize = 100;

/// What is wrong, and the path to it.
pub type Mistake = serde_path_to_error::Error<Cause>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Cause {
    #[error("invalid type: {found}, expected {expected}")]
    WrongType { found: &'static str, expected: String },
    #[error("invalid value: {found}, expected {expected}")]
    WrongValue { found: String, expected: String },
    #[error("duplicate field `{0}`")]
    Repeated(&'static str),
    #[error("{0}")]
    Other(String),
}

pub fn read<T: DeserializeOwned>(value: &Value) -> Result<T, Mistake> {
    serde_path_to_error::deserialize(Reader(value))
}

/// The key for which `T` refuses these fields, if that is because it has no such field. Neither serde nor a schema
/// lists the aliases of a flattened struct, so it is found by trying: the refusal ends with the key, whatever it holds.
pub fn unknown_key<T: DeserializeOwned>(fields: &Map<String, Value>) -> Option<&str> {
    let refusal = |fields: Map<String, Value>| {
        read::<T>(&fields.into()).err().map(|mistake| (mistake.path().to_string(), mistake.into_inner()))
    };
    let found = refusal(fields.clone()).filter(|(_, cause)| matches!(cause, Cause::Other(_)))?;
    let is_refused_alike = |key: &str, value: Option<Value>| {
        let mut fields = fields.clone();
        match value {
            Some(value) => fields.insert(key.to_owned(), value),
            None => fields.shift_remove(key),
        };
        refusal(fields).as_ref() == Some(&found)
    };
    fields.keys().map(String::as_str).take(MAX_TRIED_KEYS).find(|key| {
        !is_refused_alike(key, None)
            && [Value::Null, Map::new().into()].into_iter().all(|value| is_refused_alike(key, Some(value)))
    })
}

fn kind_of(value: Unexpected) -> &'static str {
    match value {
        Unexpected::Bool(_) => "boolean",
        Unexpected::Unsigned(_) | Unexpected::Signed(_) => "integer",
        Unexpected::Float(_) => "floating point",
        Unexpected::Char(_) | Unexpected::Str(_) => "string",
        Unexpected::Unit => "null",
        Unexpected::Seq => "sequence",
        Unexpected::Map => "map",
        _ => "another kind of value",
    }
}

impl de::Error for Cause {
    fn custom<T: std::fmt::Display>(cause: T) -> Self {
        Self::Other(cause.to_string())
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::WrongType { found: kind_of(found), expected: expected.to_string() }
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = if let Unexpected::Str(_) = found { kind_of(found).into() } else { found.to_string() };
        Self::WrongValue { found, expected: expected.to_string() }
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::Repeated(field)
    }
}

impl Cause {
    /// In place of the name of a Rust type.
    fn expecting(mut self, words: &str) -> Self {
        if let Self::WrongType { expected, .. } | Self::WrongValue { expected, .. } = &mut self {
            words.clone_into(expected);
        }
        self
    }
}

/// serde_json's own reader has put an error into words by the time that we see it.
struct Reader<'a>(&'a Value);

impl<'a> IntoDeserializer<'a, Cause> for Reader<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

fn entries(fields: &Map<String, Value>) -> impl Iterator<Item = (&str, Reader<'_>)> {
    fields.iter().map(|(key, value)| (key.as_str(), Reader(value)))
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Cause;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Cause> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Array(items) => SeqDeserializer::new(items.iter().map(Reader)).deserialize_any(visitor),
            Value::Object(fields) => MapDeserializer::new(entries(fields)).deserialize_any(visitor),
        }
    }

    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Cause> {
        self.deserialize_any(visitor).map_err(|cause| cause.expecting("a whole number"))
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Cause> {
        self.deserialize_u32(visitor)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Cause> {
        self.deserialize_any(visitor).map_err(|cause| cause.expecting("a number"))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Cause> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Cause> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Cause> {
        match self.0 {
            Value::String(name) => visitor.visit_enum(name.as_str().into_deserializer()),
            Value::Object(fields) if fields.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entries(fields))))
            }
            _ => self
                .deserialize_any(visitor)
                .map_err(|cause| cause.expecting("one of its names, as a string")),
        }
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u128 f32 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map struct identifier ignored_any
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;
    use crate::Severity;

    #[derive(Debug, Default, Deserialize, PartialEq)]
    #[serde(default)]
    struct Target {
        #[serde(alias = "label")]
        name: Option<String>,
    }

    #[derive(Debug, Default, Deserialize, PartialEq)]
    #[serde(default, deny_unknown_fields)]
    struct Step {
        #[serde(flatten)]
        target: Target,
        counts: Vec<u32>,
        severity: Option<Severity>,
        shift: (i32, f64),
    }

    #[test]
    fn it_reads_what_serde_json_does() {
        let step = json!({ "label": "Pay", "counts": [1, 2], "severity": "info", "shift": [-1, 0.5] });
        assert_eq!(read::<Step>(&step).unwrap(), serde_json::from_value(step).unwrap());
    }

    #[test]
    fn a_mistake_has_its_path_and_not_its_value() {
        for (step, told) in [
            (json!({ "counts": [1, "hunter2"] }), "counts[1]: invalid type: string, expected a whole number"),
            (json!({ "name": 4711 }), "invalid type: integer, expected a string"),
            (json!({ "counts": [-1] }), "counts[0]: invalid value: integer `-1`, expected a whole number"),
        ] {
            assert_eq!(read::<Step>(&step).unwrap_err().to_string(), told);
        }
    }

    #[test]
    fn only_a_key_that_names_no_field_is_unknown() {
        for (step, unknown) in [
            (json!({ "label": "Pay", "timeout": 3, "other": 1 }), Some("timeout")),
            (json!({ "label": 3 }), None),
            (json!({ "label": "Pay", "name": "Pay" }), None),
            (json!({ "severity": "grave" }), None),
            (json!({}), None),
        ] {
            assert_eq!(unknown_key::<Step>(step.as_object().unwrap()), unknown, "{step}");
        }
    }
}
