use pageglass_model::Failure;
use pageglass_page::drive::{Field, FieldKind, Located};
use pageglass_report::answer::Answer;
use pageglass_report::text::Tone;
use pageglass_session::action::{Action, ActionOptions, ReadBack, Refusal, reply};
use pageglass_session::arguments::scalar_text;
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::{check, fill, select};

#[derive(Clone, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    #[serde(flatten)]
    target: Locator,

    #[serde(deserialize_with = "scalar_text")]
    value: Option<String>,
}

/// Fill, select or check several controls, and read each back
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct FillForm {
    /// Each a target with its value; true or false for a checkbox
    #[arg(value_name = "TARGET=VALUE", required = true, value_parser = parse_entry)]
    #[serde(alias = "pairs", deserialize_with = "entries")]
    fields: Vec<Entry>,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

/// The first `=` outside the selector's brackets parts the two.
fn parse_entry(pair: &str) -> Result<Entry, String> {
    let (pair, mut depth) = (pair.strip_prefix("uid=").unwrap_or(pair), 0_usize);
    let parts = pair.split_once(|letter| {
        depth = (depth + usize::from(letter == '[')).saturating_sub(usize::from(letter == ']'));
        letter == '=' && depth == 0
    });
    let (word, value) = parts.ok_or("write each field as TARGET=VALUE")?;
    Ok(Entry { target: Locator::of_word(word), value: Some(value.into()) })
}

/// A list of objects or of `TARGET=VALUE` strings, or one object from targets to values.
fn entries<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Entry>, D::Error> {
    let from_item = |item: Value| match item {
        Value::String(pair) => parse_entry(&pair),
        object => pageglass_model::json::read(&object).map_err(|mistake| mistake.inner().to_string()),
    };
    let from_pair = |(word, value): (String, Value)| {
        Ok(Entry {
            target: Locator::of_word(&word),
            value: scalar_text(value).map_err(|error| error.to_string())?,
        })
    };
    let read: Result<_, String> = match Value::deserialize(input)? {
        Value::Array(items) => items.into_iter().map(from_item).collect(),
        Value::Object(pairs) => pairs.into_iter().map(from_pair).collect(),
        _ => Err("expected a list of fields".into()),
    };
    read.map_err(serde::de::Error::custom)
}

/// What is to be read back once the page has come to rest.
enum Expected {
    Text(String),
    Chosen(Vec<String>),
    Checked(bool),
}

async fn set(
    action: &mut Action<'_>,
    control: &Located,
    field: &Field,
    value: &str,
) -> Result<Expected, Refusal> {
    Ok(match field.kind {
        FieldKind::Select => {
            Expected::Chosen(select::choose(action, control, field, &[value.to_owned()]).await?)
        }
        FieldKind::Checkbox | FieldKind::Radio => {
            let wanted = match value.to_lowercase().as_str() {
                "true" | "on" | "yes" | "1" | "checked" => true,
                "false" | "off" | "no" | "0" | "" => false,
                _ => return Err(Refusal::unfit(control, "takes no text", "Give it true or false.")),
            };
            check::toggle(action, control, field, wanted).await?;
            Expected::Checked(wanted)
        }
        _ => fill::write(action, control, field, value).await.map(|()| Expected::Text(value.to_owned()))?,
    })
}

impl Verb for FillForm {
    const NAME: &'static str = "fill-form";

    fn prepare(&mut self) -> Result<(), Failure> {
        if self.fields.is_empty() || self.fields.iter().any(|entry| entry.value.is_none()) {
            let hint = r##"Give fields such as [{"selector":"#email","value":"ann@example.com"}]."##;
            return Err(Failure::new("fill-form needs fields, each with a value", hint));
        }
        self.fields.iter_mut().try_for_each(|entry| entry.target.require(None))
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let (mut done, mut in_step) = (Vec::new(), Vec::new());
            for Entry { target, value } in &self.fields {
                let value = value.as_deref().unwrap_or_default();
                let one = async {
                    let (control, before) = action.locate_control(target).await?;
                    let selector = action.session.selector_from_scope(&control);
                    in_step.push(
                        json!({ "selector": selector, "value": fill::recorded(&mut action, &before, value) }),
                    );
                    let expected = set(&mut action, &control, &before, value).await?;
                    // One field may bring up or enable the next.
                    match before.kind {
                        FieldKind::Text => action.rest_after_edit().await?,
                        _ => action.rest().await?,
                    }
                    Ok((control, before, expected))
                };
                let outcome: Result<_, Refusal> = one.await;
                done.push(outcome.map_err(|mut refusal| {
                    let note = format!("{} of {} fields were set before it", done.len(), self.fields.len());
                    refusal.0.set("fields_set", done.len()).say(Tone::Faint, note);
                    refusal
                })?);
                if action.has_strayed() {
                    return action.finish().await;
                }
            }
            action.session.history.line.insert("fields".into(), in_step.into());
            let mut read = Vec::new();
            for (control, before, expected) in done {
                let after = action.reread(&control).await;
                read.push((
                    control,
                    match expected {
                        Expected::Text(text) => ReadBack::of_text(&text, &before, after),
                        Expected::Chosen(labels) => ReadBack::of_text(&labels.join(", "), &before, after),
                        Expected::Checked(wanted) => ReadBack::of_checked(wanted, &before, after),
                    },
                ));
            }
            action.kept = read.iter().map(|(_, read_back)| read_back.kept).max();
            action.forget_target();
            let mut answer = action.finish().await?;
            let fields = read.iter().map(
                |(control, read_back)| json!({ "uid": control.uid().to_string(), "value": read_back.json() }),
            );
            answer.set("fields", fields.collect::<Vec<_>>());
            for (control, read_back) in read.iter().filter(|(_, read_back)| !read_back.is_verbatim()) {
                answer.say(Tone::Caution, format!("{} {}", control.brief.node.label(40), read_back.line()));
            }
            Ok(answer)
        })
        .await
    }
}
