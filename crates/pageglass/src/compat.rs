//! The tools, configs and flows of the programs that pageglass replaces, put into its own commands.

mod argus;
mod bob;

pub mod visual_qa;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use pageglass_model::run::Run;
use pageglass_model::{EngineName, Failure};
use pageglass_report::text::{Text, Tone};
use pageglass_report::{Attachment, Output};
use pageglass_session::command::{Call, Context, Reply, Runnable, Spec, Tool, dispatch_line, read_arguments};
use pageglass_session::launch::Launch;
use pageglass_store::Store;
use pageglass_store::json_file::words;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Peer {
    Argus,
    VisualQa,
    Bob,
}

impl Peer {
    /// Adds what its environment variables ask of the browser. A flag beats them.
    pub fn adjust(self, launch: &mut Launch) -> Result<(), Failure> {
        match self {
            Self::Argus => argus::adjust(launch),
            Self::Bob => return bob::adjust(launch),
            Self::VisualQa => {}
        }
        Ok(())
    }

    pub fn tools(self, context: &mut Context) -> &'static [PeerTool] {
        match self {
            Self::Argus => argus::TOOLS,
            Self::Bob => bob::TOOLS,
            Self::VisualQa => visual_qa::tools(context),
        }
    }
}

/// What one server keeps between the calls of a peer's tools.
#[derive(Default)]
pub struct Memory {
    /// The one that bob's `open_page` last chose.
    engine: Mutex<Option<EngineName>>,
    /// Argus's results by address, the least recently used first.
    audits: Mutex<Vec<(String, Value)>>,
}

pub struct PeerTool {
    pub spec: Spec,
    pub read_call: fn(&Value, Arc<Memory>) -> Result<Call, Failure>,
}

/// A peer's tool. The struct's doc comment is its description.
trait Translation: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const READ_ONLY: bool = false;

    fn run(
        self,
        context: &Context,
        memory: &Memory,
    ) -> impl Future<Output = Result<PeerReply, Failure>> + Send;
}

struct Translated<T>(T, Arc<Memory>);

impl<T: Translation> Runnable for Translated<T> {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn uses_session(&self) -> bool {
        false
    }

    fn start(self: Box<Self>, context: &Context) -> BoxFuture<'_, Result<Box<dyn Output>, Failure>> {
        async move { self.0.run(context, &self.1).await.map(Into::into) }.boxed()
    }
}

fn only_over_mcp() -> Failure {
    Failure::new("that is an MCP tool", "Call it through `mcp --compat`.")
}

const fn tool<T: Translation>() -> PeerTool {
    let spec = Spec {
        name: T::NAME,
        aliases: &[],
        tool: Tool::Always,
        read_only: T::READ_ONLY,
        is_verb: false,
        flags: || clap::Command::new(T::NAME),
        schema: schemars::SchemaGenerator::into_root_schema_for::<T>,
        from_flags: |_| Err(only_over_mcp()),
        from_json: |_| Err(only_over_mcp()),
        unknown_key: pageglass_model::json::unknown_key::<T>,
    };
    PeerTool {
        spec,
        read_call: |arguments, memory| {
            Ok(Call::of(Translated(read_arguments::<T>(T::NAME, arguments)?, memory)))
        },
    }
}

/// A reply in a peer's shape. Its callers parse it, so no budget cuts it.
#[derive(Default)]
struct PeerReply {
    lines: Vec<String>,
    json: Value,
    pictures: Vec<PathBuf>,
    attachments: Vec<(String, String)>,
}

impl From<Value> for PeerReply {
    fn from(json: Value) -> Self {
        Self { json, ..Self::default() }
    }
}

impl From<String> for PeerReply {
    fn from(text: String) -> Self {
        Self { lines: text.lines().map(str::to_owned).collect(), ..Self::default() }
    }
}

impl Output for PeerReply {
    fn json(&self) -> Value {
        self.json.clone()
    }

    fn text(&self, _budget: usize) -> Text {
        let mut text = Text::default();
        for line in &self.lines {
            text.line(Tone::Plain, line);
        }
        text
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        (self.text(budget), self.json())
    }

    fn attachments(&self) -> Vec<Attachment> {
        let offer = |(run, file): &(String, String)| Attachment {
            run: run.clone(),
            file: file.clone(),
            inline: false,
        };
        self.attachments.iter().map(offer).collect()
    }

    fn pictures(&self) -> Vec<PathBuf> {
        self.pictures.clone()
    }
}

/// Runs one of our commands. A null stands for an argument that is left out.
async fn reply_to(mut line: Value, context: &Context) -> Result<Reply, Failure> {
    line.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    let reply = dispatch_line(line, context, &CancellationToken::new()).boxed().await;
    let json = reply.json();
    match json["ok"] == true {
        true => Ok(reply),
        false => Err(Failure::new(words(&json["error"]), words(&json["hint"]))),
    }
}

async fn ask(line: Value, context: &Context) -> Result<Value, Failure> {
    Ok(reply_to(line, context).await?.json())
}

/// For a command that answers with a run.
async fn run_of(line: Value, context: &Context) -> Result<(Run, Value), Failure> {
    let json = ask(line, context).await?;
    let unreadable =
        |error| Failure::new(format!("the reply is no run: {error}"), "Give the address of a page.");
    Ok((serde_json::from_value(json.clone()).map_err(unreadable)?, json))
}

/// A store in a folder that a caller or a config names, which need not exist yet.
fn store_in(folder: &Path, context: &Context) -> Result<Store, Failure> {
    let path = context.workspace().root.join(folder);
    if path.components().any(|part| part == std::path::Component::ParentDir) {
        return Err(Failure::new(
            format!("{} leads through ..", folder.display()),
            "Name a folder in the workspace.",
        ));
    }
    context
        .workspace()
        .readable(path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(&path))?;
    Ok(Store::at(path, context.redactor().clone()))
}
