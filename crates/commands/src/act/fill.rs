use pageglass_model::Failure;
use pageglass_page::drive::{Field, FieldKind, Located, OnMiss};
use pageglass_page::keyboard::Chord;
use pageglass_report::answer::Answer;
use pageglass_session::action::{Action, ActionOptions, Purpose, ReadBack, Refusal, reply, sent};
use pageglass_session::arguments::scalar_text;
use pageglass_session::command::{CatchUp, Context, Tool, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Replace what a field holds, and read it back
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Fill {
    /// A uid or a CSS selector, unless a flag gives the target; then the value
    #[arg(value_name = "[TARGET] VALUE", num_args = 0..=2, allow_negative_numbers = true)]
    #[serde(skip)]
    words: Vec<String>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    /// The text, or a date as 2030-01-31
    #[arg(long, allow_hyphen_values = true)]
    #[serde(deserialize_with = "scalar_text")]
    value: Option<String>,

    /// Mask the value, as for a password
    #[arg(long)]
    secret: bool,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

/// Takes the first of the words as the target, unless flags gave one. Returns the rest.
pub fn split_words(target: &mut Locator, mut words: Vec<String>) -> Result<Vec<String>, Failure> {
    let word = (!target.is_given() && !words.is_empty()).then(|| words.remove(0));
    target.require(word).map(|()| words)
}

/// How a step records a value: a secret, by a name.
pub fn recorded(action: &mut Action<'_>, field: &Field, value: &str) -> String {
    match field.is_secret && !value.is_empty() {
        true => action.session.history.placeholder(&field.key, value),
        false => value.to_owned(),
    }
}

/// Reaches a field that takes text, and gives it the focus.
pub async fn enter(
    action: &mut Action<'_>,
    control: &Located,
    field: &Field,
    selects_all: bool,
) -> Result<(), Refusal> {
    if field.is("readonly") {
        return Err(Refusal::unfit(control, "is read-only", "Use what sets it, such as its picker."));
    }
    let page = action.page.clone();
    // Keys may lead on to another field, as in a row of boxes for a code.
    let on_miss = if selects_all { OnMiss::StopEdits } else { OnMiss::Ignore };
    // Calls reach the page in the order in which they are made, so the second need not wait for the first.
    let (watched, has_focus) = tokio::join!(biased; action.guard(Some(control), on_miss), page.driver().reach_and_focus(control, selects_all));
    let has_focus = match watched.and(has_focus)? {
        Some(has_focus) => has_focus,
        None => {
            action.reach(control, Purpose::Typing).await?;
            page.driver().focus(control, selects_all).await?
        }
    };
    match has_focus {
        true => Ok(()),
        false => Err(Refusal::unfit(
            control,
            "does not keep the focus",
            "Close what holds the focus, or click the field first.",
        )),
    }
}

pub async fn write(
    action: &mut Action<'_>,
    control: &Located,
    field: &Field,
    value: &str,
) -> Result<(), Refusal> {
    let other_verb = match field.kind {
        FieldKind::Text | FieldKind::Picked => None,
        FieldKind::Select => Some("Use `select`."),
        FieldKind::Checkbox | FieldKind::Radio => Some("Use `check` or `uncheck`."),
        FieldKind::File => Some("Use `upload`."),
        FieldKind::Other => Some("`inspect --filter input` lists the fields."),
    };
    if let Some(hint) = other_verb {
        return Err(Refusal::unfit(control, "does not take text", hint));
    }
    enter(action, control, field, true).await?;
    if field.kind == FieldKind::Picked {
        let hint = "Write it as 2030-01-31, 14:30, 2030-01-31T14:30, #rrggbb or a number, as its type asks.";
        return match action.page.driver().pick_value(control, value).await {
            Ok(false) => Err(Refusal::unfit(control, "cannot hold that value", hint)),
            picked => Ok(sent(picked.map(drop))?),
        };
    }
    Ok(sent(match value {
        "" => action.page.driver().press(&Chord::parse("Delete")?).await,
        text => action.page.tab().insert_text(text).await,
    })?)
}

impl Verb for Fill {
    const NAME: &'static str = "fill";
    const TOOL: Tool = Tool::Always;

    fn prepare(&mut self) -> Result<(), Failure> {
        let mut values = split_words(&mut self.target, std::mem::take(&mut self.words))?;
        values.extend(self.value.take());
        let [value] = <[String; 1]>::try_from(values).map_err(|values| {
            Failure::new(
                format!("fill needs one value, and has {}", values.len()),
                "An empty one clears the field.",
            )
        })?;
        self.value = Some(value);
        Ok(())
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let value = self.value.as_deref().unwrap_or_default();
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let (control, mut before) = action.locate_control(&self.target).await?;
            before.is_secret |= self.secret;
            let in_step = recorded(&mut action, &before, value);
            action.session.history.line.insert("value".into(), in_step.into());
            write(&mut action, &control, &before, value).await?;
            match before.kind {
                FieldKind::Text => action.rest_after_edit().await?,
                _ => action.rest().await?,
            }
            if action.checks() {
                action.read_back = Some(ReadBack::of_text(value, &before, action.reread(&control).await));
            }
            action.finish().await
        })
        .await
    }
}
