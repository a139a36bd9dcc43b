//! What a command is. One struct gives its flags, its JSON arguments and its tool schema.

use std::borrow::Cow;
use std::path::PathBuf;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use pageglass_model::Failure;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::context::Context;
use crate::output::digest::Digest;
use crate::output::export::markdown;
use crate::output::text::Text;
use crate::verb::{Driven, Verb};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize)]
pub enum Exit {
    Done = 0,
    CouldNotCheck = 1,
    DidNotHold = 2,
    Interrupted = 130,
}

/// When a command is in the MCP server's list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Always,
    /// When `--tools` names its group.
    InGroup,
    Never,
}

/// The struct's doc comment is the command's description, everywhere.
pub(crate) trait Command: clap::Args + DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const TOOL: Tool = Tool::InGroup;
    /// It opens no page and adds nothing to the store's history.
    const READ_ONLY: bool = false;
    /// It must work while the config is broken.
    const IGNORES_CONFIG: bool = false;
    type Output: Into<Box<dyn Output>>;

    /// Refuses what can be refused before a browser starts.
    fn prepare(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Whether it needs the page that earlier commands drove.
    fn uses_session(&self) -> bool {
        false
    }

    /// Its JSON arguments, where another process cannot get them from its flags, as when they came on stdin.
    fn arguments(&self) -> Option<Value> {
        None
    }

    fn run(self, context: &Context) -> impl Future<Output = Result<Self::Output, Failure>> + Send;
}

/// A result that renders itself.
pub(crate) trait Output: Send {
    /// All of it.
    fn json(&self) -> Value;

    /// At most `budget` bytes, saying what was left out.
    fn text(&self, budget: usize) -> Text;

    /// Text and JSON that together fit the budget. The JSON is null where there is room for one only.
    fn brief(&self, budget: usize) -> (Text, Value) {
        let json = self.json();
        (self.text(budget.saturating_sub(json.to_string().len())), json)
    }

    fn html(&self) -> Option<String> {
        None
    }

    /// The run that it tells of, from which the formats for CI are made.
    fn digest(&self) -> Option<Cow<'_, Digest>> {
        None
    }

    fn markdown(&self) -> Option<String> {
        Some(markdown::of(&*self.digest()?, usize::MAX))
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

impl<T: Output + 'static> From<T> for Box<dyn Output> {
    fn from(output: T) -> Self {
        Box::new(output)
    }
}

/// A picture in a stored run.
pub(crate) struct Attachment {
    pub run: String,
    pub file: String,
    /// Worth its size in every reply, as opposed to being offered.
    pub inline: bool,
}

/// A command with its arguments, whichever command it is.
pub(crate) trait Call: Send {
    fn uses_session(&self) -> bool;

    fn arguments(&self) -> Option<Value> {
        None
    }

    fn start(self: Box<Self>, context: &Context) -> BoxFuture<'_, Result<Box<dyn Output>, Failure>>;
}

impl<C: Command> Call for C {
    fn uses_session(&self) -> bool {
        Command::uses_session(self)
    }

    fn arguments(&self) -> Option<Value> {
        Command::arguments(self)
    }

    fn start(self: Box<Self>, context: &Context) -> BoxFuture<'_, Result<Box<dyn Output>, Failure>> {
        let work = async move {
            let context = if C::IGNORES_CONFIG { context.clone() } else { context.configured()? };
            self.run(&context).await.map(Into::into)
        };
        work.boxed()
    }
}

type Parsed = Result<Box<dyn Call>, Failure>;

/// A row of the command table.
pub struct Spec {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub tool: Tool,
    pub read_only: bool,
    /// It works on the driven page, so it can be a step of a flow.
    pub is_verb: bool,
    pub flags: fn() -> clap::Command,
    pub(crate) schema: fn(schemars::SchemaGenerator) -> schemars::Schema,
    pub(crate) from_flags: fn(&clap::ArgMatches) -> Parsed,
    pub(crate) from_json: fn(Value) -> Parsed,
}

impl Spec {
    pub(crate) const fn of<C: Command>() -> Self {
        fn prepared<C: Command>(mut command: C) -> Parsed {
            command.prepare().map(|()| Box::new(command) as Box<dyn Call>)
        }
        Self {
            name: C::NAME,
            aliases: &[],
            tool: C::TOOL,
            read_only: C::READ_ONLY,
            is_verb: false,
            flags: || C::augment_args(clap::Command::new(C::NAME)),
            schema: schemars::SchemaGenerator::into_root_schema_for::<C>,
            from_flags: |matches| {
                prepared(C::from_arg_matches(matches).map_err(|error| usage_failure(&error))?)
            },
            from_json: |arguments| prepared(read_arguments::<C>(C::NAME, arguments)?),
        }
    }

    pub(crate) const fn verb<V: Verb>() -> Self {
        fn prepared<V: Verb>(mut verb: V) -> Parsed {
            verb.prepare().map(|()| Box::new(Driven(verb)) as Box<dyn Call>)
        }
        Self {
            name: V::NAME,
            aliases: V::ALIASES,
            tool: V::TOOL,
            read_only: V::READ_ONLY,
            is_verb: true,
            flags: || V::augment_args(clap::Command::new(V::NAME)).visible_aliases(V::ALIASES),
            schema: schemars::SchemaGenerator::into_root_schema_for::<V>,
            from_flags: |matches| {
                prepared(V::from_arg_matches(matches).map_err(|error| usage_failure(&error))?)
            },
            from_json: |arguments| prepared(read_arguments::<V>(V::NAME, arguments)?),
        }
    }
}

pub(crate) fn read_arguments<T: DeserializeOwned + JsonSchema>(
    name: &str,
    arguments: Value,
) -> Result<T, Failure> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let inlining = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        let schema = inlining.into_generator().into_root_schema_for::<T>();
        let keys =
            schema.get("properties").and_then(Value::as_object).into_iter().flat_map(|keys| keys.keys());
        let keys = keys.map(String::as_str).collect::<Vec<_>>().join(", ");
        let hint =
            if keys.is_empty() { "It takes no arguments.".into() } else { format!("It takes: {keys}.") };
        Failure::new(format!("bad arguments for {name}: {}", without_values(&error.to_string())), hint)
    })
}

/// A value of the wrong type may be a password, which the complaint would quote.
fn without_values(complaint: &str) -> String {
    let quoted = complaint.split_once("invalid type: ").and_then(|(before, rest)| {
        let (found, expected) = rest.rsplit_once(", expected ")?;
        Some(format!(
            "{before}invalid type: {}, expected {expected}",
            found.split(['`', '"']).next()?.trim_end()
        ))
    });
    quoted.unwrap_or_else(|| complaint.to_owned())
}

/// clap's complaint as one sentence, with its tip as the next step.
pub(crate) fn usage_failure(error: &clap::Error) -> Failure {
    let rendered = error.render().to_string();
    let mut paragraphs = rendered.split("\n\n").map(pageglass_model::text::plain);
    let cause = paragraphs.next().unwrap_or_default();
    let tip = paragraphs.find_map(|paragraph| {
        Some(format!("Tip: {}. ", paragraph.strip_prefix("tip: ")?.split(" tip: ").next()?))
    });
    Failure::new(
        cause.trim_start_matches("error: "),
        format!("{}Add --help to see the usage.", tip.unwrap_or_default()),
    )
}

/// Reads text that a caller may have given as a number or a boolean.
pub(crate) fn scalar_text<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        scalar @ (Value::Number(_) | Value::Bool(_)) => Ok(Some(scalar.to_string())),
        _ => Err(serde::de::Error::custom("expected text")),
    }
}

/// Reads a list that a caller may have given as its single item.
pub(crate) fn one_or_many<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    input: D,
) -> Result<Vec<T>, D::Error> {
    let list = match Value::deserialize(input)? {
        Value::Null => Value::Array(Vec::new()),
        list @ Value::Array(_) => list,
        item => Value::Array(vec![item]),
    };
    serde_json::from_value(list).map_err(serde::de::Error::custom)
}

/// Names given one by one or with commas between them.
pub(crate) fn split_names(lists: &[String]) -> Vec<String> {
    lists
        .iter()
        .flat_map(|list| list.split(','))
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}
