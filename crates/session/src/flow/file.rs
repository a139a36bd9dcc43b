//! A flow as its file gives it.

use std::time::Duration;

use pageglass_model::Failure;
use pageglass_store::json_file::{JsonFile, nearest_key, snake_case};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::browser::WantedBrowser;
use super::compat;
use crate::arguments::{one_or_many, scalar_text};
use crate::steps::{MAX_STEPS, place_of};

const VERSION: u32 = 1;
const MAX_TIMEOUT_MS: f64 = 21_600_000.0;
const KEYS: [&str; 10] = [
    "version",
    "name",
    "description",
    "base_url",
    "allow_origins",
    "allow_eval",
    "vars",
    "fail_fast",
    "timeout_ms",
    "steps",
];
const EXAMPLE: &str = r#"Write {"steps":[{"cmd":"goto","url":"localhost:3000"}]}."#;

#[derive(Default)]
pub struct FlowFile {
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub allow_origins: Vec<String>,
    pub allow_eval: bool,
    /// One without a value must get it from the caller.
    pub vars: Vec<(String, Option<String>)>,
    pub fail_fast: Option<bool>,
    /// For all its steps together.
    pub timeout: Option<Duration>,
    pub browser: WantedBrowser,
    /// A dialog stays open until a step answers it.
    pub holds_dialogs: bool,
    /// Each with the words that tell where it stands.
    pub steps: Vec<(String, Value)>,
}

impl FlowFile {
    pub fn of(file: &JsonFile) -> Result<Self, Failure> {
        let mut flow = Self::default();
        match &file.value {
            Value::Array(steps) => flow.add_steps(file, "", steps),
            // JSON lines, of which there is one.
            step if step.get("cmd").is_some() => flow.steps.push(("step 1".into(), step.clone())),
            Value::Object(fields) => flow.read_fields(file, fields)?,
            _ => return Err(Failure::new("a flow is an object or a list of steps", EXAMPLE)),
        }
        compat::translate(&mut flow, &file.value)?;
        // What a pipe's input ends with. A flow's tabs close anyway.
        flow.steps.pop_if(|(_, last)| *last == json!({ "cmd": "close" }));
        match flow.steps.len() {
            0 => Err(Failure::new("the flow has no steps", EXAMPLE)),
            1..=MAX_STEPS => Ok(flow),
            _ => Err(Failure::new(format!("the flow has over {MAX_STEPS} steps"), "Split it.")),
        }
    }

    fn add_steps(&mut self, file: &JsonFile, pointer: &str, steps: &[Value]) {
        let placed =
            steps.iter().enumerate().map(|(index, step)| (place_of(file, pointer, index), step.clone()));
        self.steps.extend(placed);
    }

    fn read_fields(&mut self, file: &JsonFile, fields: &Map<String, Value>) -> Result<(), Failure> {
        // First, since a newer format has keys that this one lacks.
        let version = fields.iter().find(|(key, _)| snake_case(key) == "version").map(|(_, version)| version);
        let number = |version: &Value| version.as_f64().or_else(|| version.as_str()?.parse().ok());
        if let Some(version) =
            version.filter(|version| !version.is_null() && number(version) != Some(VERSION.into()))
        {
            let error = format!("the flow is in format {version}, and this pageglass reads {VERSION}");
            return Err(Failure::new(error, "Upgrade pageglass, or correct \"version\"."));
        }
        let mut seen = Vec::new();
        for (written, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            let (key, pointer) = (snake_case(written), format!("/{written}"));
            let place = file.line_of(&pointer).map(|line| format!(" (line {line})")).unwrap_or_default();
            let wrong =
                |kind: &str| Failure::new(format!("{written}{place} must be {kind}"), "Correct it there.");
            if seen.contains(&key) {
                return Err(Failure::new(format!("{key}{place} is given twice"), "Keep one."));
            }
            match key.as_str() {
                "version" | "description" | "$schema" => {}
                "name" => self.name = Some(typed(value).ok_or_else(|| wrong("text"))?),
                "base_url" => self.base_url = Some(typed(value).ok_or_else(|| wrong("a URL"))?),
                "allow_origins" | "allow_origin" | "allowed_origins" => {
                    self.allow_origins.extend(one_or_many(value).map_err(|_| wrong("a list of origins"))?)
                }
                "allow_eval" => self.allow_eval = typed(value).ok_or_else(|| wrong("true or false"))?,
                "fail_fast" => self.fail_fast = Some(typed(value).ok_or_else(|| wrong("true or false"))?),
                "timeout_ms" => {
                    let ms = typed(value).filter(|ms: &f64| (1.0..=MAX_TIMEOUT_MS).contains(ms));
                    let ms = ms.ok_or_else(|| wrong(&format!("a number from 1 to {MAX_TIMEOUT_MS}")))?;
                    self.timeout = Some(Duration::from_millis(ms as u64));
                }
                "vars" => {
                    let pair =
                        |(name, value): (&String, &Value)| Some((name.clone(), scalar_text(value).ok()?));
                    let vars = value.as_object().and_then(|vars| vars.iter().map(pair).collect());
                    self.vars = vars.ok_or_else(|| wrong("an object from names to text"))?;
                }
                "steps" => self.add_steps(file, &pointer, value.as_array().ok_or_else(|| wrong("a list"))?),
                theirs if compat::KEYS.contains(&theirs) => {}
                _ => {
                    let error = format!("a flow has no key {written:?}{place}");
                    return Err(Failure::new(error, nearest_key(written, &KEYS)));
                }
            }
            seen.push(key);
        }
        Ok(())
    }
}

fn typed<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value).ok()
}
