//! What a command is. One struct gives its flags, its JSON arguments and its tool schema.

mod context;
mod dispatch;
mod table;
mod verb;

use std::sync::Arc;
use std::time::Duration;

pub use context::{Context, Isolation, Options};
pub use dispatch::{Reply, dispatch, dispatch_line};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use pageglass_model::config::Config;
use pageglass_model::{Failure, json};
use pageglass_report::Output;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
pub use table::{Group, Table};
pub use verb::{CatchUp, Verb};

use crate::progress::Listener;

/// When a command is in the MCP server's list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Always,
    /// When `--tools` names its group.
    InGroup,
    Never,
}

/// The struct's doc comment is the command's description, everywhere.
pub trait Command: clap::Args + DeserializeOwned + JsonSchema + Send + 'static {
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

    /// Puts its flags in place of the config's settings.
    fn override_config(&self, _config: &mut Config) {}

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

/// A command or a verb with its arguments, whichever it is.
pub trait Runnable: Send {
    fn name(&self) -> &'static str;

    fn uses_session(&self) -> bool;

    fn arguments(&self) -> Option<Value> {
        None
    }

    fn start(self: Box<Self>, context: &Context) -> BoxFuture<'_, Result<Box<dyn Output>, Failure>>;
}

impl<C: Command> Runnable for C {
    fn name(&self) -> &'static str {
        C::NAME
    }

    fn uses_session(&self) -> bool {
        Command::uses_session(self)
    }

    fn arguments(&self) -> Option<Value> {
        Command::arguments(self)
    }

    fn start(self: Box<Self>, context: &Context) -> BoxFuture<'_, Result<Box<dyn Output>, Failure>> {
        let work = async move {
            if C::IGNORES_CONFIG {
                return self.run(context).await.map(Into::into);
            }
            let mut context = context.configured()?;
            self.override_config(&mut Arc::make_mut(&mut context.project).config);
            self.run(&context).await.map(Into::into)
        };
        work.boxed()
    }
}

/// A command that is ready to run, and what holds for this run of it alone.
pub struct Call {
    pub command: Box<dyn Runnable>,
    /// In place of `--timeout`.
    pub timeout: Option<Duration>,
    /// Even under `--verdict off`.
    pub needs_verdicts: bool,
    /// In place of the one that the context has.
    pub listener: Option<Listener>,
}

impl Call {
    pub fn of(command: impl Runnable + 'static) -> Self {
        Self { command: Box::new(command), timeout: None, needs_verdicts: false, listener: None }
    }
}

type Parsed = Result<Call, Failure>;

/// A row of the command table.
pub struct Spec {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub tool: Tool,
    pub read_only: bool,
    /// It works on the driven page, so it can be a step of a flow.
    pub is_verb: bool,
    pub flags: fn() -> clap::Command,
    pub schema: fn(schemars::SchemaGenerator) -> schemars::Schema,
    pub from_flags: fn(&clap::ArgMatches) -> Parsed,
    pub from_json: fn(&Value) -> Parsed,
    /// The key for which `from_json` refuses these arguments, if it takes none of that name.
    pub unknown_key: fn(&Map<String, Value>) -> Option<&str>,
}

impl Spec {
    pub const fn of<C: Command>() -> Self {
        fn prepared<C: Command>(mut command: C) -> Parsed {
            command.prepare().map(|()| Call::of(command))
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
            unknown_key: json::unknown_key::<C>,
        }
    }
}

pub fn read_arguments<T: DeserializeOwned + JsonSchema>(name: &str, arguments: &Value) -> Result<T, Failure> {
    json::read(arguments).map_err(|error| {
        let keys = keys_in(schemars::SchemaGenerator::into_root_schema_for::<T>).join(", ");
        let hint =
            if keys.is_empty() { "It takes no arguments.".into() } else { format!("It takes: {keys}.") };
        Failure::new(format!("bad arguments for {name}: {error}"), hint)
    })
}

fn keys_in(schema: fn(schemars::SchemaGenerator) -> schemars::Schema) -> Vec<String> {
    let inlining = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = schema(inlining.into_generator());
    schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys).cloned().collect()
}

/// clap's complaint as one sentence, with its tip as the next step.
pub fn usage_failure(error: &clap::Error) -> Failure {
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
