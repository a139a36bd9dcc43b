//! Reads JSON as people save it: with a byte-order mark, in UTF-16, with comments and trailing commas, or
//! as one value a line.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};
use pageglass_model::Failure;
use pageglass_model::text::decode_checked;
use serde_json::{Map, Value};

const MAX_BYTES: u64 = 16 << 20;

#[derive(Debug, Default)]
pub struct JsonFile {
    /// Several values in a row are read as one array.
    pub value: Value,
    /// By JSON pointer.
    lines: HashMap<String, usize>,
    /// The line and column of each key, or of an item of a list.
    places: HashMap<String, (usize, usize)>,
}

impl JsonFile {
    /// `name` is what messages call it.
    pub fn read(path: &Path, name: &str) -> Result<Self, Failure> {
        Self::parse(&read_bytes(path, name)?)
            .map_err(|failure| Failure { error: format!("{name}: {}", failure.error), ..failure })
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Failure> {
        let text = decode(bytes)?;
        let in_a_row = format!("[{text}\n]");
        let parsed = match parse_to_ast(&text, &CollectOptions::default(), &syntax(false)) {
            Err(error) if matches!(error.kind(), ParseErrorKind::MultipleRootJsonValues) => {
                parse_to_ast(&in_a_row, &CollectOptions::default(), &syntax(true))
                    .map(|tree| (tree, &in_a_row))
            }
            other => other.map(|tree| (tree, &text)),
        };
        let (tree, source) = parsed.map_err(|error| {
            let (line, column) = (error.line_display(), error.column_display());
            let cause = error.kind().to_string().to_lowercase();
            Failure::new(format!("line {line}, column {column} is not JSON: {cause}"), "Correct it there.")
        })?;
        let root = tree.value.ok_or_else(|| Failure::new("it is empty", "Check that it was saved."))?;
        let breaks = source.match_indices('\n').map(|(at, _)| at).collect();
        let mut reader = Reader { source, breaks, file: Self::default() };
        Ok(Self { value: reader.convert(root, "")?, ..reader.file })
    }

    /// "line 3, column 5".
    pub fn place_of(&self, pointer: &str) -> Option<String> {
        self.places.get(pointer).map(|(line, column)| format!("line {line}, column {column}"))
    }

    /// The line on which the value at this pointer starts.
    pub fn line_of(&self, pointer: &str) -> Option<usize> {
        self.lines.get(pointer).copied()
    }
}

impl From<Value> for JsonFile {
    fn from(value: Value) -> Self {
        Self { value, ..Self::default() }
    }
}

pub fn read_bytes(path: &Path, name: &str) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) => Err(Failure::new(format!("cannot read {name}: {error}"), "Check the path.")),
        Ok(size) if size as u64 > MAX_BYTES => {
            Err(Failure::new(format!("{name} is over 16 MiB"), "Check that it is the right file."))
        }
        Ok(_) => Ok(bytes),
    }
}

fn syntax(allow_missing_commas: bool) -> ParseOptions {
    ParseOptions { allow_missing_commas, ..ParseOptions::default() }
}

/// Text as people save it, with plain line ends. What could be misread is refused.
pub fn decode(bytes: &[u8]) -> Result<String, Failure> {
    let (text, is_whole) = decode_checked(bytes);
    let text = text.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n");
    let cause = match text.split_once(char::REPLACEMENT_CHARACTER) {
        _ if text.contains('\0') => "it is neither UTF-8 nor UTF-16 with a byte-order mark".into(),
        Some((before, _)) if !is_whole => format!("line {} is not UTF-8", before.split('\n').count()),
        _ => return Ok(text),
    };
    Err(Failure::new(cause, "Save it as UTF-8."))
}

struct Reader<'a> {
    source: &'a str,
    breaks: Vec<usize>,
    file: JsonFile,
}

impl Reader<'_> {
    fn note_place(&mut self, pointer: &str, offset: usize) {
        // A minified file is one long line, whose letters are not counted over and over.
        const LONGEST_COUNTED: usize = 2000;
        let line = self.line_at(offset);
        let start = line.checked_sub(2).map_or(0, |index| self.breaks[index] + 1);
        let before = self.source.get(start..offset).filter(|text| text.len() < LONGEST_COUNTED);
        let column = before.map_or(offset - start, |text| text.chars().count()) + 1;
        self.file.places.entry(pointer.to_owned()).or_insert((line, column));
    }

    fn line_at(&self, offset: usize) -> usize {
        self.breaks.partition_point(|&at| at < offset) + 1
    }

    fn convert(&mut self, node: ast::Value, pointer: &str) -> Result<Value, Failure> {
        let line = self.line_at(node.start());
        self.file.lines.insert(pointer.to_owned(), line);
        self.note_place(pointer, node.start());
        Ok(match node {
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::BooleanLit(flag) => flag.value.into(),
            ast::Value::StringLit(text) => text.value.into(),
            ast::Value::NumberLit(number) => serde_json::from_str(number.value).map_err(|_| {
                Failure::new(format!("line {line} has a number that JSON does not"), "Put it in quotes.")
            })?,
            ast::Value::Array(array) => (array.elements.into_iter().enumerate())
                .map(|(index, item)| self.convert(item, &format!("{pointer}/{index}")))
                .collect::<Result<_, _>>()?,
            ast::Value::Object(object) => {
                let mut fields = Map::new();
                for property in object.properties {
                    let (start, key) = (property.start(), property.name.into_string());
                    let line = self.line_at(start);
                    self.note_place(&format!("{pointer}/{key}"), start);
                    let value = self.convert(property.value, &format!("{pointer}/{key}"))?;
                    if fields.insert(key.clone(), value).is_some() {
                        return Err(Failure::new(
                            format!("line {line} repeats the key {key:?}"),
                            "Keep one.",
                        ));
                    }
                }
                fields.into()
            }
        })
    }
}

/// `baseUrl`, `baseURL` and `base-url` are `base_url`.
pub fn snake_case(key: &str) -> String {
    let (mut snake, mut follows_lower) = (String::new(), false);
    for letter in key.chars() {
        snake.extend((follows_lower && letter.is_ascii_uppercase()).then_some('_'));
        snake.push(if letter == '-' { '_' } else { letter.to_ascii_lowercase() });
        follows_lower = letter.is_ascii_lowercase();
    }
    snake
}

/// The next step for a key that is none of `known`.
pub fn nearest_key(key: &str, known: &[&str]) -> String {
    let distance = |other: &str| strsim::damerau_levenshtein(&snake_case(key), other);
    let nearest = known.iter().min_by_key(|other| distance(other));
    let is_kin = |other: &&&str| other.contains(&snake_case(key)) || snake_case(key).contains(**other);
    let near = nearest.filter(|near| distance(near) <= 2.max(near.len() / 3));
    let guess = near.or(known.iter().find(is_kin)).map(|near| format!("Did you mean {near}? "));
    format!("{}The keys are: {}.", guess.unwrap_or_default(), known.join(", "))
}

/// A value as text, which for a null is empty.
pub fn words(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| if value.is_null() { String::new() } else { value.to_string() }, str::to_owned)
}

/// The items of a list, of which anything else has none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_value_and_lines() {
        let text = "// two\r\n[{\"a\": \"é // b\"},\r\n/* and */ {\"b\": 2,},]";
        let units = || text.encode_utf16();
        for bytes in [
            format!("\u{feff}{text}").into_bytes(),
            [0xfeff].into_iter().chain(units()).flat_map(u16::to_le_bytes).collect(),
            [0xfeff].into_iter().chain(units()).flat_map(u16::to_be_bytes).collect(),
            "\n{\"a\": \"é // b\"}\n{\"b\": 2} // last".into(),
        ] {
            let file = JsonFile::parse(&bytes).unwrap();
            assert_eq!(file.value, json!([{ "a": "é // b" }, { "b": 2 }]));
            assert_eq!(file.line_of("/1/b"), Some(3));
        }
    }

    #[test]
    fn utf16_without_its_mark_is_refused_by_name() {
        let bytes: Vec<u8> = "[1]".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(JsonFile::parse(&bytes).unwrap_err().error.contains("UTF-16 with a byte-order mark"));
    }

    #[test]
    fn what_could_be_misread_is_refused_with_its_line() {
        for bytes in [&b"{\"a\": 1,\n\"a\": 2}"[..], b"[\n\"\xe9\"]", b"[1,\n}", b"[\n0x10]"] {
            assert!(JsonFile::parse(bytes).unwrap_err().error.starts_with("line 2"), "{bytes:?}");
        }
        assert!(JsonFile::parse("[".repeat(100_000).as_bytes()).is_err());
    }
}
