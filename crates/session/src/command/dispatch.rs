//! The one path from any front to any command. It owns cancellation, the overall deadline and redaction.

use std::borrow::Cow;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use pageglass_log::InPhase;
use pageglass_model::Failure;
use pageglass_model::redact::Redactor;
use pageglass_model::text::abridge;
use pageglass_report::digest::Digest;
use pageglass_report::export::markdown;
use pageglass_report::text::{MAX_ERROR_BYTES, Text, Tone};
use pageglass_report::{Attachment, Exit, Output, Patch};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::command::{Call, Context, Tool};

/// Every step has a far shorter deadline of its own. This one ends a command with very many steps.
const COMMAND_DEADLINE: Duration = Duration::from_secs(6 * 3600);

pub async fn dispatch(call: Call, context: &Context, cancel: &CancellationToken) -> Reply {
    let (context, redactor) = (&context.for_call(&call), context.redactor());
    let name = call.command.name();
    // Dropping the command closes its pages and removes its unfinished files.
    let reply = tokio::select! {
        outcome = AssertUnwindSafe(call.command.start(context).in_phase(name)).catch_unwind() => Some(match outcome {
            Ok(Ok(output)) => Reply::of(output, redactor),
            Ok(Err(failure)) => Reply::failed(failure, redactor),
            Err(_) => {
                let hint = "Please report it, with what it printed on stderr.";
                Reply::failed(Failure::new("pageglass hit a bug of its own", hint), redactor)
            }
        }),
        () = cancel.cancelled() => None,
        () = tokio::time::sleep(COMMAND_DEADLINE) => {
            Some(Reply::failed(Failure::new("the command ran for 6 hours", "Give it fewer targets."), redactor))
        }
    };
    let reply = reply.unwrap_or_else(|| match context.progress.parting_note.get() {
        Some(note) => Reply::of(FailedOutput(Failure::new("interrupted", note), Exit::Interrupted), redactor),
        None => Reply::interrupted(),
    });
    if reply.exit() != Exit::Done {
        pageglass_log::exit(name, reply.exit() as u8);
    }
    reply
}

pub async fn dispatch_line(line: Value, context: &Context, cancel: &CancellationToken) -> Reply {
    match context.read_call(line) {
        Ok(call) => dispatch(call, context, cancel).await,
        Err(failure) => Reply::failed(failure, context.redactor()),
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
pub struct Reply {
    output: Box<dyn Output>,
    redactor: Redactor,
}

impl Reply {
    fn of(output: impl Into<Box<dyn Output>>, redactor: &Redactor) -> Self {
        Self { output: output.into(), redactor: redactor.clone() }
    }

    pub fn failed(failure: Failure, redactor: &Redactor) -> Self {
        // It may quote input of any length. Masking comes first, while a secret still has its name.
        let error = abridge(&redactor.text(&failure.error), MAX_ERROR_BYTES);
        Self::of(FailedOutput(Failure { error, ..failure }, Exit::CouldNotCheck), redactor)
    }

    pub fn interrupted() -> Self {
        let failure = Failure::new("interrupted", "Nothing was stored.");
        Self::of(FailedOutput(failure, Exit::Interrupted), &Redactor::unconfigured())
    }

    pub fn exit(&self) -> Exit {
        self.output.exit()
    }

    pub fn has_result(&self) -> bool {
        self.output.has_result()
    }

    pub fn is_refusal(&self) -> bool {
        self.output.is_refusal()
    }

    pub fn is_blocked(&self) -> bool {
        self.output.is_blocked()
    }

    pub fn pictures(&self) -> Vec<std::path::PathBuf> {
        self.output.pictures()
    }

    pub fn json(&self) -> Value {
        self.redacted(self.output.json())
    }

    pub fn text(&self, budget: usize) -> Text {
        self.output.text(budget).redacted(&self.redactor)
    }

    pub fn brief(&self, budget: usize) -> (Text, Value) {
        let (text, json) = self.output.brief(budget);
        (text.redacted(&self.redactor), self.redacted(json))
    }

    pub fn patch(&self, budget: usize) -> Option<Patch> {
        let patch = self.output.patch(budget)?;
        Some(Patch { remarks: patch.remarks.redacted(&self.redactor), ..patch })
    }

    /// This and the next two come from a run, in which nothing is unmasked.
    pub fn html(&self) -> Option<String> {
        self.output.html()
    }

    pub fn digest(&self) -> Option<Cow<'_, Digest>> {
        self.output.digest()
    }

    pub fn markdown(&self) -> Option<String> {
        self.output.markdown().or_else(|| Some(markdown::of(&*self.digest()?, usize::MAX)))
    }

    pub fn attachments(&self) -> Vec<Attachment> {
        self.output.attachments()
    }

    fn redacted(&self, mut json: Value) -> Value {
        self.redactor.json(&mut json);
        json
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
