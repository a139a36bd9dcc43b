//! What a command answers with.

pub mod answer;
pub mod digest;
pub mod fix;
mod info;
pub mod recheck;

use std::borrow::Cow;
use std::path::PathBuf;

use serde_json::Value;

use crate::Exit;
use crate::digest::Digest;
use crate::text::Text;

/// A result that renders itself.
pub trait Output: Send {
    /// All of it.
    fn json(&self) -> Value;

    /// At most `budget` bytes, saying what was left out.
    fn text(&self, budget: usize) -> Text;

    /// Text and JSON, each whole by itself and within the budget.
    fn brief(&self, budget: usize) -> (Text, Value) {
        (self.text(budget), within(budget, self.json(), |room| self.text(room)))
    }

    /// What the command line prints in place of its text. The budget is for the remarks alone.
    fn patch(&self, _budget: usize) -> Option<Patch> {
        None
    }

    fn html(&self) -> Option<String> {
        None
    }

    /// The run that it tells of, from which the formats for CI are made.
    fn digest(&self) -> Option<Cow<'_, Digest>> {
        None
    }

    /// With none, that of its digest.
    fn markdown(&self) -> Option<String> {
        None
    }

    fn attachments(&self) -> Vec<Attachment> {
        Vec::new()
    }

    /// Image files that belong in the reply itself, where the front can show one.
    fn pictures(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether it failed in a way that says nothing about the page.
    fn is_blocked(&self) -> bool {
        false
    }

    /// It has something to tell, but what was asked for was not done.
    fn is_refusal(&self) -> bool {
        false
    }

    /// False when there is nothing to tell but why not.
    fn has_result(&self) -> bool {
        true
    }

    fn exit(&self) -> Exit {
        Exit::Done
    }
}

/// The JSON if it fits. If not, its short fields, and under `text` the text that has room beside them.
pub fn within(budget: usize, mut json: Value, text: impl Fn(usize) -> Text) -> Value {
    let size = |json: &Value| json.to_string().len();
    if size(&json) <= budget || !json.is_object() {
        return json;
    }
    let is_short = |value: &Value| !value.is_array() && size(value) <= budget / 16;
    json.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| is_short(value)));
    json["text"] = "".into();
    let mut room = budget.saturating_sub(size(&json));
    loop {
        json["text"] = text(room).plain().into();
        // Escapes make it longer.
        match size(&json).checked_sub(budget) {
            Some(excess @ 1..) if room > 0 => room = room.saturating_sub(excess.max(room / 50)),
            _ => return json,
        }
    }
}

impl<T: Output + 'static> From<T> for Box<dyn Output> {
    fn from(output: T) -> Self {
        Box::new(output)
    }
}

/// A diff that another program is to apply. Whoever makes one leaves secrets out, since a mask would spoil it.
pub struct Patch {
    pub bytes: Vec<u8>,
    /// The same for a terminal.
    pub shown: Text,
    pub remarks: Text,
}

/// A picture in a stored run.
pub struct Attachment {
    pub run: String,
    pub file: String,
    /// Worth its size in every reply, as opposed to being offered.
    pub inline: bool,
}
