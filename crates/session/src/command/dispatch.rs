//! The one path from any front to any command. It owns cancellation, the overall deadline and redaction.

use std::borrow::Cow;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use pageglass_model::Failure;
use pageglass_model::redact::Redactor;
use pageglass_model::text::abridge;
use pageglass_report::digest::Digest;
use pageglass_report::export::markdown;
use pageglass_report::text::{Text, Tone};
use pageglass_report::{Attachment, Exit, Output};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::command::{Call, Context, Tool};

/// Every step has a far shorter deadline of its own. This one ends a command with very many steps.
const COMMAND_DEADLINE: Duration = Duration::from_secs(6 * 3600);
const MAX_ERROR_BYTES: usize = 600;

pub async fn dispatch(call: Call, context: &Context, cancel: &CancellationToken) -> Reply {
    let context = &context.for_call(&call);
    // Dropping the command closes its pages and removes its unfinished files.
    let reply = tokio::select! {
        outcome = AssertUnwindSafe(call.command.start(context)).catch_unwind() => Some(match outcome {
            Ok(Ok(output)) => Reply(output),
            Ok(Err(failure)) => failure.into(),
            Err(_) => Failure::new("pageglass hit a bug of its own", "Please report it, with what it printed on stderr.").into(),
        }),
        () = cancel.cancelled() => None,
        () = tokio::time::sleep(COMMAND_DEADLINE) => Some(Failure::new("the command ran for 6 hours", "Give it fewer targets.").into()),
    };
    reply.unwrap_or_else(|| match context.progress.parting_note.get() {
        Some(note) => Reply(Box::new(FailedOutput(Failure::new("interrupted", note), Exit::Interrupted))),
        None => Reply::interrupted(),
    })
}

pub async fn dispatch_line(line: Value, context: &Context, cancel: &CancellationToken) -> Reply {
    match context.read_call(line) {
        Ok(call) => dispatch(call, context, cancel).await,
        Err(failure) => failure.into(),
    }
}

impl Context {
    /// A pipe line, if this caller may run it.
    pub(crate) fn read_call(&self, line: Value) -> Result<Call, Failure> {
        match self.commands().read_line(line)? {
            (spec, _) if self.workspace().is_confined && spec.tool == Tool::Never => Err(Failure::new(
                format!("{} is not available over MCP", spec.name),
                "Run it on the command line.",
            )),
            (_, call) => Ok(call),
        }
    }
}

/// A command's output or its failure. Whatever is read from it has its secrets masked.
pub struct Reply(Box<dyn Output>);

impl Reply {
    pub fn interrupted() -> Self {
        Self(Box::new(FailedOutput(Failure::new("interrupted", "Nothing was stored."), Exit::Interrupted)))
    }

    pub fn exit(&self) -> Exit {
        self.0.exit()
    }

    pub fn has_result(&self) -> bool {
        self.0.has_result()
    }

    pub fn is_refusal(&self) -> bool {
        self.0.is_refusal()
    }

    pub fn is_blocked(&self) -> bool {
        self.0.is_blocked()
    }

    pub fn pictures(&self) -> Vec<std::path::PathBuf> {
        self.0.pictures()
    }

    pub fn json(&self) -> Value {
        redacted(self.0.json())
    }

    pub fn text(&self, budget: usize) -> Text {
        self.0.text(budget).redacted(&Redactor::default())
    }

    pub fn brief(&self, budget: usize) -> (Text, Value) {
        let (text, json) = self.0.brief(budget);
        (text.redacted(&Redactor::default()), redacted(json))
    }

    /// This and the next two come from a run, in which nothing is unmasked.
    pub fn html(&self) -> Option<String> {
        self.0.html()
    }

    pub fn digest(&self) -> Option<Cow<'_, Digest>> {
        self.0.digest()
    }

    pub fn markdown(&self) -> Option<String> {
        self.0.markdown().or_else(|| Some(markdown::of(&*self.digest()?, usize::MAX)))
    }

    pub fn attachments(&self) -> Vec<Attachment> {
        self.0.attachments()
    }
}

fn redacted(mut json: Value) -> Value {
    Redactor::default().json(&mut json);
    json
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Self {
        // It may quote input of any length. Masking comes first, while a secret still has its name.
        let error = abridge(&Redactor::default().text(&failure.error), MAX_ERROR_BYTES);
        Self(Box::new(FailedOutput(Failure { error, ..failure }, Exit::CouldNotCheck)))
    }
}

struct FailedOutput(Failure, Exit);

impl Output for FailedOutput {
    fn is_blocked(&self) -> bool {
        self.0.is_blocking
    }

    fn json(&self) -> Value {
        json!({ "ok": false, "error": self.0.error, "hint": self.0.hint })
    }

    fn text(&self, _budget: usize) -> Text {
        let mut text = Text::default();
        text.add(Tone::Bad, "error")
            .add(Tone::Plain, format!(": {}. {}", self.0.error.trim_end_matches('.'), self.0.hint))
            .end();
        text
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        (self.text(budget), self.json())
    }

    fn has_result(&self) -> bool {
        false
    }

    fn exit(&self) -> Exit {
        self.1
    }
}
