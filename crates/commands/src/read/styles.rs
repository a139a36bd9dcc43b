use std::path::PathBuf;

use pageglass_model::text::shorten;
use pageglass_model::{Failure, Rect};
use pageglass_page::experiment::{Styles as Measured, Winner};
use pageglass_report::answer::{Answer, Paging};
use pageglass_report::text::Tone;
use pageglass_session::arguments::{one_or_many, split_names};
use pageglass_session::command::{Context, Verb};
use pageglass_session::tabs::Session;
use pageglass_session::tabs::locator::Locator;
use pageglass_source::Sources;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::written;

/// An element's box, and the declarations that win on it, each with its source line
#[derive(clap::Args, Deserialize, Serialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Styles {
    /// A uid or a CSS selector
    #[arg(value_name = "TARGET")]
    #[serde(skip)]
    word: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    target: Locator,

    /// Only these properties, with their computed values
    #[arg(long, value_name = "NAMES", alias = "properties")]
    #[serde(alias = "properties", deserialize_with = "one_or_many")]
    property: Vec<String>,

    /// The app's sources [default: the working directory]
    #[arg(long, value_name = "DIR")]
    #[schemars(skip)]
    source: Option<PathBuf>,

    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

fn row(Winner { suspect, distance, won, is_partial }: &Winner, source: &str) -> (String, Value) {
    let (property, value) = (&suspect.property, shorten(&suspect.value, 200));
    let selector = if suspect.is_attribute { "style attribute" } else { &suspect.selector };
    let mut json = json!({ "property": property, "value": value, "selector": selector, "source": source });
    let mut notes = suspect.conditions.clone();
    if !notes.is_empty() {
        json["conditions"] = notes.clone().into();
    }
    for (flag, is_set) in [("important", suspect.important), ("inherited", *distance > 0)] {
        if is_set {
            json[flag] = true.into();
            notes.push(flag.into());
        }
    }
    if *is_partial {
        json["only"] = won.clone().into();
        notes.push(format!("only {}", shorten(&won.join(" "), 80)));
    }
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
    (format!("{property}: {value}  {source} {selector}{notes}"), json)
}

impl Verb for Styles {
    const NAME: &'static str = "styles";
    const READ_ONLY: bool = true;

    fn prepare(&mut self) -> Result<(), Failure> {
        self.target.require(self.word.take())
    }

    async fn run(&self, session: &mut Session, context: &Context) -> Result<Answer, Failure> {
        let (page, element) = (session.page()?, session.locate(&self.target).await?);
        let Measured { bounds, computed, mut winners } =
            page.reader().styles(&element, &split_names(&self.property)).await?;
        winners.sort_by_key(|winner| (winner.distance, std::cmp::Reverse(winner.suspect.order)));
        let files = written::project_files(self.source.as_deref(), context)?;
        let (mut sources, mut rows) = (Sources::new(&page, &files, &page.url()), Vec::new());
        for winner in &winners {
            let origin = page.reader().origin_of(&element, winner).await?;
            // A class would take the place of Tailwind's reset, but the tag does not have it.
            let mut suspect = winner.suspect.clone();
            suspect.utility.take_if(|utility| utility.class.is_empty());
            let cause = sources.locate(&suspect, &origin).await?.cause;
            rows.push(row(winner, &cause.place()));
        }
        let Rect { x, y, width, height } = bounds;
        let label = element.brief.node.label(40);
        let values: Vec<String> = computed.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        let mut answer = Answer::default();
        answer.say(Tone::Strong, format!("{label}: {width}x{height} at {x},{y}"));
        written::tell(written::source_of(&element, &page, &mut sources).await, &mut answer);
        answer.say(Tone::Faint, values.join("; "));
        answer.set("target", label).set("box", bounds);
        answer.set(
            "computed",
            computed.into_iter().map(|(name, value)| (name, value.into())).collect::<Map<_, _>>(),
        );
        answer.list_items("declarations", rows, self.paging);
        Ok(answer)
    }
}
