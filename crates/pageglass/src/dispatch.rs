//! The one path from any front to any command. It owns cancellation, the overall deadline and redaction.

use std::borrow::Cow;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use pageglass_model::Failure;
use pageglass_model::redact::Redactor;
use pageglass_model::text::abridge;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::command::{Attachment, Call, Exit, Output, Spec, Tool};
use crate::commands;
use crate::context::Context;
use crate::output::digest::Digest;
use crate::output::text::{Text, Tone};

/// Every step has a far shorter deadline of its own. This one ends a command with very many steps.
const COMMAND_DEADLINE: Duration = Duration::from_secs(6 * 3600);
const MAX_ERROR_BYTES: usize = 600;

pub async fn dispatch(call: Box<dyn Call>, context: &Context, cancel: &CancellationToken) -> Reply {
    let context = &Context { parting_note: Arc::default(), ..context.clone() };
    // Dropping the command closes its pages and removes its unfinished files.
    let reply = tokio::select! {
        outcome = AssertUnwindSafe(call.start(context)).catch_unwind() => Some(match outcome {
            Ok(Ok(output)) => Reply(output),
            Ok(Err(failure)) => failure.into(),
            Err(_) => Failure::new("pageglass hit a bug of its own", "Please report it, with what it printed on stderr.").into(),
        }),
        () = cancel.cancelled() => None,
        () = tokio::time::sleep(COMMAND_DEADLINE) => Some(Failure::new("the command ran for 6 hours", "Give it fewer targets.").into()),
    };
    reply.unwrap_or_else(|| match context.parting_note.get() {
        Some(note) => Reply(Box::new(Refusal(Failure::new("interrupted", note), Exit::Interrupted))),
        None => Reply::interrupted(),
    })
}

/// Reads a pipe line: an object with a command's name under `cmd`, beside its arguments.
pub fn read_line(line: Value) -> Result<(&'static Spec, Box<dyn Call>), Failure> {
    let malformed =
        |cause| Failure::new(cause, r#"Write a command like {"cmd":"goto","url":"localhost:3000"}."#);
    let Value::Object(mut arguments) = line else { return Err(malformed("a command must be a JSON object")) };
    let Some(Value::String(name)) = arguments.shift_remove("cmd") else {
        return Err(malformed("the command has no \"cmd\""));
    };
    let spec = commands::find(&name).ok_or_else(|| commands::unknown(&name))?;
    match (spec.from_json)(arguments.clone().into()) {
        Err(failure) if spec.is_verb && failure.error.contains("unknown field `timeout`") => {
            let seconds = arguments.shift_remove("timeout").and_then(|seconds| seconds.as_f64());
            let timeout =
                seconds.filter(|seconds| *seconds > 0.0 && *seconds <= 600.0).map(Duration::from_secs_f64);
            let timeout = timeout.ok_or_else(|| {
                Failure::new("the timeout is out of range", "Give it in seconds, up to 600.")
            })?;
            Ok((spec, Box::new(Timed((spec.from_json)(arguments.into())?, timeout))))
        }
        call => Ok((spec, call?)),
    }
}

/// A verb whose line gives what `--timeout` would.
struct Timed(Box<dyn Call>, Duration);

impl Call for Timed {
    fn uses_session(&self) -> bool {
        self.0.uses_session()
    }

    fn start(self: Box<Self>, context: &Context) -> BoxFuture<'_, Result<Box<dyn Output>, Failure>> {
        async move { self.0.start(&Context { timeout: Some(self.1), ..context.clone() }).await }.boxed()
    }
}

pub async fn dispatch_line(line: Value, context: &Context, cancel: &CancellationToken) -> Reply {
    match read_line(line) {
        Ok((spec, _)) if context.confined && spec.tool == Tool::Never => {
            Failure::new(format!("{} is not available over MCP", spec.name), "Run it on the command line.")
                .into()
        }
        Ok((_, call)) => dispatch(call, context, cancel).await,
        Err(failure) => failure.into(),
    }
}

/// A command's output or its failure. Whatever is read from it has its secrets masked.
pub struct Reply(Box<dyn Output>);

impl Reply {
    pub fn interrupted() -> Self {
        Self(Box::new(Refusal(Failure::new("interrupted", "Nothing was stored."), Exit::Interrupted)))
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
        self.0.markdown()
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
        Self(Box::new(Refusal(Failure { error, ..failure }, Exit::CouldNotCheck)))
    }
}

struct Refusal(Failure, Exit);

impl Output for Refusal {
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
