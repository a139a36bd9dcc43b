//! What the rules were given for one page, which `--save-captures` keeps.

use pageglass_model::finding::stable_id;
use pageglass_model::redact::{MASK, Redactor, is_secret_header};
use pageglass_model::{Artifact, Capture};
use serde_json::{Value, json};

/// One entry for each time that the rules ran: on the page, on its modals and in each hidden state.
#[derive(Default)]
pub struct SavedCaptures(Vec<Value>);

impl SavedCaptures {
    pub fn add(&mut self, widths: &[Capture], rest: &[Capture]) {
        let rest: Vec<Capture> = rest.iter().cloned().map(without_secret_metas).collect();
        self.0.push(json!({ "widths": widths, "rest": rest }));
    }

    pub fn into_masked_json(self, redactor: &Redactor) -> String {
        let mut passes = Value::from(self.0);
        hash_subjects(&mut passes);
        redactor.json(&mut passes);
        passes.to_string()
    }
}

/// A subject quotes its element's text with the digits changed, in which form no secret would be recognised.
fn hash_subjects(json: &mut Value) {
    if let Some(Value::String(subject)) = json.get_mut("subject")
        && subject.contains('"')
    {
        *subject = stable_id("el", &[subject]);
    }
    match json {
        Value::Array(items) => items.iter_mut().for_each(hash_subjects),
        Value::Object(fields) => fields.values_mut().for_each(hash_subjects),
        _ => {}
    }
}

/// Only its name tells that a tag such as `csrf-token` holds a secret.
fn without_secret_metas(mut capture: Capture) -> Capture {
    if let Artifact::Present(head) | Artifact::Truncated(head, _) = &mut capture.head {
        let secret = head.metas.iter_mut().filter(|(name, _)| is_secret_header(name));
        secret.for_each(|(_, content)| *content = MASK.into());
    }
    capture
}
