//! A verb's reply: fields for programs, lines for people, and at most one long listing, which is paged.

use std::path::PathBuf;

use pageglass_model::Failure;
use pageglass_model::redact::Redactor;
use pageglass_model::text::{abridge, shorten};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::output::within;
use crate::text::{MAX_ERROR_BYTES, Text, Tone};
use crate::{Exit, Output};

/// How much of a listing JSON holds, unless `limit` asks for a number of rows.
const JSON_LISTING_BYTES: usize = 20_000;
/// Room for the line that says how to get the rest.
const PAGING_NOTE_BYTES: usize = 70;
/// What `next_offset` may grow by.
const OFFSET_DIGITS: usize = 6;
/// Our own words, which a password that happens to be one of them must not garble.
const OWN_FIELDS: [&str; 4] = ["verdict", "verdict_reason", "next", "hint"];

#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default, Clone, Copy)]
#[serde(default)]
pub struct Paging {
    /// Skip this many lines
    #[arg(long, value_name = "N")]
    pub offset: Option<usize>,

    /// At most this many lines
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

impl Paging {
    /// Whether a page of the usual size may end before these lines do.
    pub fn has_more(self, lines: &[String]) -> bool {
        const USUAL_PAGE_BYTES: usize = 3500;
        let rest = lines.get(self.offset.unwrap_or(0)..).unwrap_or_default();
        self.limit
            .map_or(rest.iter().map(|line| escaped_size(line)).sum::<usize>() > USUAL_PAGE_BYTES, |limit| {
                rest.len() > limit
            })
    }
}

struct Listing {
    key: &'static str,
    /// Each line with its JSON. Where that is null, JSON gets the lines as one string.
    rows: Vec<(String, Value)>,
    is_text: bool,
    first: usize,
    total: usize,
    is_limited: bool,
}

pub struct Answer {
    fields: Map<String, Value>,
    /// Fields that only the whole JSON has.
    details: Map<String, Value>,
    lines: Text,
    listing: Option<Listing>,
    pictures: Vec<PathBuf>,
    exit: Exit,
    is_blocked: bool,
}

impl Default for Answer {
    fn default() -> Self {
        let fields = Map::from_iter([("ok".to_owned(), true.into())]);
        Self {
            fields,
            details: Map::new(),
            lines: Text::default(),
            listing: None,
            pictures: Vec::new(),
            exit: Exit::Done,
            is_blocked: false,
        }
    }
}

impl From<Failure> for Answer {
    fn from(failure: Failure) -> Self {
        Self::failed(failure, Exit::CouldNotCheck)
    }
}

impl Answer {
    /// The error is whole until the answer is `redacted`.
    pub fn failed(Failure { error, hint, is_blocking }: Failure, exit: Exit) -> Self {
        let mut answer = Self { exit, is_blocked: is_blocking, ..Self::default() };
        let word = if exit == Exit::DidNotHold { "failed" } else { "error" };
        answer
            .lines
            .add(Tone::Bad, word)
            .add(Tone::Plain, ": ")
            .add(Tone::Cause, error.trim_end_matches('.'))
            .add(Tone::Plain, ". ");
        answer.lines.line(Tone::Plain, &hint);
        answer.set("ok", false).set("error", error).set("hint", hint);
        answer
    }

    pub fn is_ok(&self) -> bool {
        self.exit == Exit::Done
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) -> &mut Self {
        self.fields.insert(key.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// A field that is too long for a reply with a budget.
    pub fn set_detail(&mut self, key: &str, value: impl Serialize) -> &mut Self {
        self.details.insert(key.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    pub fn say(&mut self, tone: Tone, line: impl AsRef<str>) -> &mut Self {
        self.lines.line(tone, line);
        self
    }

    /// Takes over the fields and lines of another, but not its outcome.
    pub fn merge(&mut self, other: Self) -> &mut Self {
        self.fields.extend(other.fields.into_iter().filter(|(key, _)| key != "ok"));
        self.details.extend(other.details);
        self.lines.append(other.lines);
        self
    }

    /// An image file to show in the reply itself, where the front can.
    pub fn show(&mut self, picture: PathBuf) -> &mut Self {
        self.pictures.push(picture);
        self
    }

    /// Lines, which JSON gets as one string.
    pub fn list_lines(&mut self, key: &'static str, lines: Vec<String>, paging: Paging) -> &mut Self {
        self.list(key, lines.into_iter().map(|line| (line, Value::Null)).collect(), paging, true)
    }

    /// Items, each as a line and as JSON.
    pub fn list_items(
        &mut self,
        key: &'static str,
        items: Vec<(String, Value)>,
        paging: Paging,
    ) -> &mut Self {
        self.list(key, items, paging, false)
    }

    fn list(
        &mut self,
        key: &'static str,
        rows: Vec<(String, Value)>,
        paging: Paging,
        is_text: bool,
    ) -> &mut Self {
        let (total, first) = (rows.len(), paging.offset.unwrap_or(0));
        let rows = rows.into_iter().skip(first).take(paging.limit.unwrap_or(usize::MAX)).collect();
        self.listing = Some(Listing { key, rows, is_text, first, total, is_limited: paging.limit.is_some() });
        self
    }

    pub fn redacted(mut self, redactor: &Redactor) -> Self {
        let theirs = self.fields.iter_mut().filter(|(key, _)| !OWN_FIELDS.contains(&key.as_str()));
        theirs.chain(&mut self.details).for_each(|(_, value)| redactor.json(value));
        if let Some(Value::String(error)) = self.fields.get_mut("error") {
            *error = abridge(error, MAX_ERROR_BYTES);
        }
        self.fields.get_mut("result").into_iter().for_each(|result| redactor.keys(result));
        for (line, json) in self.listing.iter_mut().flat_map(|listing| &mut listing.rows) {
            *line = redactor.text(line);
            redactor.json(json);
        }
        Self { lines: self.lines.redacted(redactor), ..self }
    }

    fn json_with(&self, shown: usize) -> Value {
        let mut fields = self.fields.clone();
        if let Some(listing) = &self.listing {
            let rows = listing.rows.iter().take(shown);
            let body = match listing.is_text {
                true => rows.map(|(line, _)| line.as_str()).collect::<Vec<_>>().join("\n").into(),
                false => rows.map(|(_, json)| json.clone()).collect(),
            };
            fields.insert(listing.key.into(), body);
            if let Some(next) = listing.next_offset(shown) {
                fields.extend([("total".into(), listing.total.into()), ("next_offset".into(), next.into())]);
            }
        }
        fields.into()
    }
}

impl Listing {
    /// How many rows fit; one at least.
    fn rows_within(&self, bytes: usize, size: impl Fn(&(String, Value)) -> usize) -> usize {
        let totals = self.rows.iter().scan(0, |total, row| {
            *total += size(row);
            Some(*total)
        });
        totals.take_while(|total| *total <= bytes).count().max(1).min(self.rows.len())
    }

    fn next_offset(&self, shown: usize) -> Option<usize> {
        Some(self.first.saturating_add(shown)).filter(|next| *next < self.total)
    }
}

/// As it stands in a JSON string, with its line break.
fn escaped_size(line: &str) -> usize {
    line.len() + line.matches(['"', '\\']).count() + 2
}

impl Output for Answer {
    fn is_blocked(&self) -> bool {
        self.is_blocked
    }

    fn json(&self) -> Value {
        let shown = self.listing.as_ref().map_or(0, |listing| match listing.is_limited {
            true => listing.rows.len(),
            false => {
                listing.rows_within(JSON_LISTING_BYTES, |(line, json)| line.len().max(json.to_string().len()))
            }
        });
        let mut json = self.json_with(shown);
        json.as_object_mut().into_iter().for_each(|fields| fields.extend(self.details.clone()));
        json
    }

    fn text(&self, budget: usize) -> Text {
        let mut text = self.lines.clone().cut(budget);
        let Some(listing) = &self.listing else { return text };
        let room = budget.saturating_sub(escaped_size(&text.plain()) + PAGING_NOTE_BYTES);
        let shown = listing.rows_within(room, |(line, _)| escaped_size(line));
        for (line, _) in &listing.rows[..shown] {
            text.line(
                Tone::Plain,
                if line.len() > room { shorten(line, room.max(160) / 4) } else { line.clone() },
            );
        }
        if let Some(next) = listing.next_offset(shown) {
            text.line(
                Tone::Faint,
                format!(
                    "{} more of {} lines: ask again with offset {next}",
                    listing.total - next,
                    listing.total
                ),
            );
        }
        text
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        let page = |listing: &Listing| {
            let room = budget.saturating_sub(self.json_with(0).to_string().len());
            let size = |(line, json): &(String, Value)| match listing.is_text {
                true => Value::from(line.as_str()).to_string().len(),
                false => json.to_string().len() + 1,
            };
            listing.rows_within(room.saturating_sub(OFFSET_DIGITS), size)
        };
        let mut json = self.json_with(self.listing.as_ref().map_or(0, page));
        if json.to_string().len() > budget {
            // The text ends with an offset of its own.
            json.as_object_mut().into_iter().for_each(|fields| _ = fields.shift_remove("next_offset"));
        }
        (self.text(budget), within(budget, json, |room| self.text(room)))
    }

    fn pictures(&self) -> Vec<PathBuf> {
        self.pictures.clone()
    }

    fn is_refusal(&self) -> bool {
        self.exit == Exit::CouldNotCheck
    }

    fn has_result(&self) -> bool {
        // More than `ok`, `error` and `hint`.
        self.exit != Exit::CouldNotCheck || self.fields.len() > 3
    }

    fn exit(&self) -> Exit {
        self.exit
    }
}
