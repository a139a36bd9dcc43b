//! What a command is. One struct gives its flags, its JSON arguments and its tool schema.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use pageglass_model::Failure;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::context::Context;
use crate::output::text::Text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    CouldNotCheck = 1,
    DidNotHold = 2,
    Interrupted = 130,
}

/// The struct's doc comment is the command's description, everywhere.
pub(crate) trait Command: clap::Args + DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const IS_TOOL: bool = true;
    /// It opens no page and adds nothing to the store's history.
    const READ_ONLY: bool = false;
    type Output: Output + 'static;

    fn run(self, context: &Context) -> impl Future<Output = Result<Self::Output, Failure>> + Send;
}

/// A result that renders itself.
pub(crate) trait Output: Send {
    /// All of it.
    fn json(&self) -> Value;

    /// At most `budget` bytes, saying what was left out.
    fn text(&self, budget: usize) -> Text;

    /// Text and JSON that together fit the budget.
    fn brief(&self, budget: usize) -> (Text, Value) {
        let json = self.json();
        (self.text(budget.saturating_sub(json.to_string().len())), json)
    }

    fn html(&self) -> Option<String> {
        None
    }

    fn attachments(&self) -> Vec<Attachment> {
        Vec::new()
    }

    /// False when there is nothing to tell but why not.
    fn has_result(&self) -> bool {
        true
    }

    fn exit(&self) -> Exit {
        Exit::Done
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
    fn start(self: Box<Self>, context: &Context) -> BoxFuture<'_, Result<Box<dyn Output>, Failure>>;
}

impl<C: Command> Call for C {
    fn start(self: Box<Self>, context: &Context) -> BoxFuture<'_, Result<Box<dyn Output>, Failure>> {
        async move { Ok(Box::new(self.run(context).await?) as Box<dyn Output>) }.boxed()
    }
}

type Parsed<E> = Result<Box<dyn Call>, E>;

/// A row of the command table.
pub struct Spec {
    pub name: &'static str,
    pub is_tool: bool,
    pub read_only: bool,
    pub flags: fn() -> clap::Command,
    pub(crate) schema: fn(schemars::SchemaGenerator) -> schemars::Schema,
    pub(crate) from_flags: fn(&clap::ArgMatches) -> Parsed<clap::Error>,
    pub(crate) from_json: fn(Value) -> Parsed<Failure>,
}

impl Spec {
    pub(crate) const fn of<C: Command>() -> Self {
        Self {
            name: C::NAME,
            is_tool: C::IS_TOOL,
            read_only: C::READ_ONLY,
            flags: || C::augment_args(clap::Command::new(C::NAME)),
            schema: schemars::SchemaGenerator::into_root_schema_for::<C>,
            from_flags: |matches| Ok(Box::new(C::from_arg_matches(matches)?)),
            from_json: |arguments| match serde_path_to_error::deserialize::<_, C>(arguments) {
                Ok(command) => Ok(Box::new(command)),
                Err(error) => Err(Failure::new(
                    format!("bad arguments for {}: {error}", C::NAME),
                    "Its input schema lists the arguments and their types.",
                )),
            },
        }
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
