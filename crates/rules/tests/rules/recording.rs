//! What the rules were given for one page, as `audit --save-captures` wrote it, less what differs between two runs.
//!
//! The tests of the binary use this file too, to record.

use std::fs;
use std::path::{Path, PathBuf};

use pageglass_model::artifact::Delivery;
use pageglass_model::finding::stable_id;
use pageglass_model::{Artifact, Capture};
use pageglass_rules::Selection;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fixtures::{Fixture, entries, pages_folder};

/// Stands for the port of the server that the page came from.
const PORT: u16 = 4000;
/// The heap's growth is kept to the nearest multiple of this.
const HEAP_STEP_BYTES: f64 = (1 << 20) as f64;
const LINE_LENGTH: usize = 120;
/// Of an artifact's items, below the file, its passes, one pass, its captures, one capture, the artifact and its list.
const ITEM_DEPTH: usize = 7;

#[derive(Serialize, Deserialize)]
pub struct Recording {
    /// A digest of the page and of the shared files that it names.
    page: String,
    pub passes: Vec<Pass>,
}

/// The captures of one time that the rules ran.
#[derive(Serialize, Deserialize)]
pub struct Pass {
    pub widths: Vec<Capture>,
    pub rest: Vec<Capture>,
}

impl Pass {
    pub fn captures(&self) -> impl Iterator<Item = &Capture> + Clone {
        self.widths.iter().chain(&self.rest)
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../rules/tests/recordings")
}

fn digest(fixture: &Fixture) -> String {
    let is_named =
        |file: &PathBuf| file.is_file() && fixture.html.contains(file.file_name().unwrap().to_str().unwrap());
    let read = |file| fs::read(file).unwrap().escape_ascii().to_string();
    let shared: String = entries(&pages_folder()).into_iter().filter(is_named).map(read).collect();
    stable_id("page", &[&fixture.html, &shared])
}

impl Recording {
    pub fn file(fixture: &Fixture) -> PathBuf {
        folder().join(&fixture.path[1..]).with_extension("json")
    }

    pub fn files() -> impl Iterator<Item = PathBuf> {
        entries(&folder()).into_iter().flat_map(|folder| entries(&folder))
    }

    pub fn read(fixture: &Fixture) -> Result<Self, String> {
        let text = fs::read_to_string(Self::file(fixture)).map_err(|_| "it has no recording")?;
        let recording: Self =
            serde_json::from_str(&text).map_err(|error| format!("its recording is outdated: {error}"))?;
        if recording.page != digest(fixture) {
            return Err("it has changed since it was recorded".into());
        }
        // Reading passes over a field that has been removed, and fills in some that have been added.
        if recording.text() != text {
            return Err("its recording has other fields than the artifacts now have".into());
        }
        Ok(recording)
    }

    /// Keeps, of the audit's file of captures, the artifacts that these rules need.
    pub fn new(fixture: &Fixture, rules: &Selection, saved: &str, port: u16) -> Self {
        let saved = saved.replace(&format!(":{port}"), &format!(":{PORT}"));
        let mut passes: Vec<Pass> = serde_json::from_str(&saved).unwrap();
        for captures in passes.iter_mut().flat_map(|pass| [&mut pass.widths, &mut pass.rest]) {
            captures.iter_mut().for_each(|capture| keep_needed(capture, rules));
            captures.retain(|capture| *capture != Capture::new(capture.key.clone()));
            captures.iter_mut().for_each(steady);
        }
        passes.retain(|pass| pass.captures().next().is_some());
        Self { page: digest(fixture), passes }
    }

    pub fn write(&self, fixture: &Fixture) {
        let file = Self::file(fixture);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, self.text()).unwrap();
    }

    fn text(&self) -> String {
        let mut json = serde_json::to_value(self).unwrap();
        for pass in json["passes"].as_array_mut().unwrap() {
            for capture in
                pass.as_object_mut().unwrap().values_mut().flat_map(|list| list.as_array_mut().unwrap())
            {
                capture.as_object_mut().unwrap().retain(|_, artifact| artifact != "not_gathered");
            }
        }
        laid_out(&json, 0) + "\n"
    }
}

/// An audit also gathers some artifacts for its own use.
fn keep_needed(capture: &mut Capture, rules: &Selection) {
    let mut json = serde_json::to_value(&*capture).unwrap();
    let needs: Vec<String> =
        rules.rules().iter().flat_map(|rule| rule.needs).map(|need| format!("{need:?}")).collect();
    let is_needed = |field: &str| needs.iter().any(|need| need.eq_ignore_ascii_case(&field.replace('_', "")));
    json.as_object_mut().unwrap().retain(|field, _| field == "key" || is_needed(field));
    *capture = serde_json::from_value(json).unwrap();
}

/// Takes out times, and the order in which events happened to come.
fn steady(capture: &mut Capture) {
    for request in capture.requests.items_mut() {
        let Delivery { started_ms, waited_ms, took_ms, .. } = &mut *request.delivery;
        (*started_ms, *waited_ms, *took_ms) = (0.0, None, None);
    }
    capture.requests.items_mut().sort_by(|one, two| one.url.cmp(&two.url));
    capture.exceptions.items_mut().sort_by(|one, two| one.message.cmp(&two.message));
    capture.console.items_mut().sort_by(|one, two| one.text.cmp(&two.text));
    capture.issues.items_mut().sort_by(|one, two| (&one.code, &one.about).cmp(&(&two.code, &two.about)));
    for trap in capture.traps.items_mut() {
        trap.stops.sort_by_key(|stop| (stop.handle.frame, stop.handle.node));
    }
    if let Artifact::Present(memory) = &mut capture.memory {
        memory
            .growth
            .iter_mut()
            .for_each(|(_, bytes)| *bytes = (*bytes / HEAP_STEP_BYTES).round() * HEAP_STEP_BYTES + 0.0);
    }
}

/// JSON with each of an artifact's items on a line of its own, so that a diff shows which of them changed.
fn laid_out(value: &Value, depth: usize) -> String {
    let (line, indent) = (value.to_string(), " ".repeat(depth));
    let inner = |value| laid_out(value, depth + 1);
    let (brackets, parts): (_, Vec<String>) = match value {
        _ if line.len() <= LINE_LENGTH => return line,
        Value::Array(items) if items.iter().any(Value::is_object) => {
            (['[', ']'], items.iter().map(inner).collect())
        }
        Value::Object(fields) if depth < ITEM_DEPTH && line.contains('[') => {
            let field =
                |(name, field): (&String, _)| format!("{}: {}", Value::from(name.as_str()), inner(field));
            (['{', '}'], fields.iter().map(field).collect())
        }
        _ => return line,
    };
    format!("{}\n{indent} {}\n{indent}{}", brackets[0], parts.join(&format!(",\n{indent} ")), brackets[1])
}
