use pageglass_model::Failure;
use pageglass_model::text::shorten;
use pageglass_page::drive::{Choice, Field, FieldKind, Located};
use pageglass_report::answer::Answer;
use pageglass_session::action::{Action, ActionOptions, Purpose, ReadBack, Refusal, reply, sent};
use pageglass_session::arguments::{one_or_many, scalar_text};
use pageglass_session::command::{CatchUp, Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::fill::split_words;

/// Choose an option of a native select, by value or label, and read it back
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Select {
    /// A uid or a CSS selector, unless a flag gives the target; then the options
    #[arg(value_name = "[TARGET] OPTION", allow_negative_numbers = true)]
    #[serde(skip)]
    words: Vec<String>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    /// The option; several for a multiple select
    #[arg(long)]
    #[serde(alias = "values", alias = "option", deserialize_with = "options")]
    value: Vec<String>,

    #[command(flatten)]
    #[serde(flatten)]
    manner: ActionOptions,
}

fn options<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let texts = one_or_many::<D, Value>(input)?.into_iter().map(scalar_text).filter_map(Result::transpose);
    texts.collect::<Result<_, _>>().map_err(serde::de::Error::custom)
}

/// Returns the labels of what was chosen.
pub async fn choose(
    action: &mut Action<'_>,
    control: &Located,
    field: &Field,
    wanted: &[String],
) -> Result<Vec<String>, Refusal> {
    if field.kind != FieldKind::Select {
        return Err(Refusal::unfit(
            control,
            "is not a <select>",
            "For a custom list, click it and then click the option.",
        ));
    }
    if wanted.len() > 1 && !field.takes_many {
        return Err(Refusal::unfit(control, "takes one option", "Give just one."));
    }
    action.reach(control, Purpose::Pressing).await?;
    action.watch(Some(control)).await?;
    action.page.driver().focus(control, false).await?;
    match action.page.driver().choose_options(control, wanted).await {
        Ok(Choice::Made { chosen }) => Ok(chosen),
        Ok(Choice::NotOffered { missing, options }) => {
            let why =
                format!("has no enabled option {missing:?}, only {}", shorten(&format!("{options:?}"), 300));
            Err(Refusal::unfit(control, &why, "Give one's label or value."))
        }
        Err(error) => Ok(sent(Err(error)).map(|()| wanted.to_vec())?),
    }
}

impl Verb for Select {
    const NAME: &'static str = "select";

    fn prepare(&mut self) -> Result<(), Failure> {
        self.value.extend(split_words(&mut self.target, std::mem::take(&mut self.words))?);
        match self.value.is_empty() {
            true => Err(Failure::new("select needs a value", "Give an option's label or value.")),
            false => Ok(()),
        }
    }

    fn catch_up(&self, context: &Context) -> CatchUp {
        self.manner.catch_up(context)
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        reply(async {
            let mut action = Action::begin(session, context, self.manner)?;
            let (control, before) = action.locate_control(&self.target).await?;
            let chosen = choose(&mut action, &control, &before, &self.value).await?;
            action.rest().await?;
            let read_back = ReadBack::of_text(&chosen.join(", "), &before, action.reread(&control).await);
            action.read_back = Some(ReadBack { requested: self.value.join(", ").into(), ..read_back });
            action.finish().await
        })
        .await
    }
}
