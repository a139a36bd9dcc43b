use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use futures_util::FutureExt;
use pageglass_model::Failure;
use pageglass_report::text::{Text, Tone};
use pageglass_report::{Attachment, Output, within};
use pageglass_session::command::{Command, Context, Reply, Tool, dispatch_line};
use pageglass_store::json_file::decode;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

const MAX_COMMANDS: usize = 1000;
const MAX_INPUT_BYTES: u64 = 16 << 20;

/// Run commands in turn. Also those with no tool: back, forward, reload, tabs, frame, history, diff,
/// text, read, extract, styles, eval, console, network, pdf, download, webmcp, dblclick, hover, fill-form, type,
/// select, check, uncheck, upload, drag, scroll, dialog, emulate, assert, state, flow, macro, status, close, approve,
/// accept, annotate, visual-diff, compare, merge, context, watch, validate-config, trace, heap, lighthouse, pr, release-notes, design
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[command(about = "Run a list of JSON commands in turn", long_about = None)]
#[serde(default, deny_unknown_fields)]
pub struct Batch {
    /// A JSON array of commands, or one a line [default: stdin]
    #[arg(value_name = "JSON", default_value = "-", hide_default_value = true)]
    #[serde(skip)]
    input: Option<String>,

    /// Such as {"cmd":"select","uid":"n4","value":"Blue"}. A wrong key is answered with the right ones
    #[arg(skip)]
    #[schemars(with = "Vec<Map<String, Value>>")]
    commands: Vec<Value>,

    /// Leave out the rest after one that fails
    #[arg(long)]
    stop_on_error: bool,
}

fn read_commands(input: &str) -> Result<Vec<Value>, Failure> {
    let hint = r#"Give a list such as [{"cmd":"goto","url":"localhost:3000"},{"cmd":"inspect"}]."#;
    let mut bytes = if input == "-" { Vec::new() } else { input.into() };
    if input == "-" && !std::io::stdin().is_terminal() {
        let read = std::io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut bytes);
        read.map_err(|error| Failure::new(format!("cannot read stdin: {error}"), hint))?;
    }
    let text =
        decode(&bytes).map_err(|failure| Failure::new(format!("cannot read stdin: {failure}"), hint))?;
    let values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    let values: Vec<Value> = values
        .collect::<Result<_, _>>()
        .map_err(|error| Failure::new(format!("the commands are not JSON: {error}"), hint))?;
    let items = |value| match value {
        Value::Array(items) => items,
        one => vec![one],
    };
    Ok(values.into_iter().flat_map(items).collect())
}

impl Command for Batch {
    const NAME: &'static str = "batch";
    const TOOL: Tool = Tool::Always;
    type Output = Replies;

    fn prepare(&mut self) -> Result<(), Failure> {
        if let Some(input) = self.input.take() {
            self.commands = read_commands(&input)?;
        }
        if !(1..=MAX_COMMANDS).contains(&self.commands.len()) {
            let error = format!("the batch has {} commands", self.commands.len());
            return Err(Failure::new(
                error,
                format!("Give from 1 to {MAX_COMMANDS}, each like {{\"cmd\":\"inspect\"}}."),
            ));
        }
        match self.commands.iter().any(|command| command["cmd"] == Self::NAME) {
            true => Err(Failure::new("a batch holds another batch", "Put their commands in one list.")),
            false => Ok(()),
        }
    }

    fn uses_session(&self) -> bool {
        true
    }

    fn arguments(&self) -> Option<Value> {
        Some(json!({ "commands": self.commands, "stop_on_error": self.stop_on_error }))
    }

    async fn run(self, context: &Context) -> Result<Replies, Failure> {
        let (mut replies, total) = (Vec::new(), self.commands.len());
        // Cancelling the batch drops whichever command is running.
        let never = CancellationToken::new();
        for command in self.commands {
            let name = context.commands().read_line(command.clone()).map_or("?", |(spec, _)| spec.name);
            let reply = dispatch_line(command, context, &never).boxed().await;
            let has_failed = reply.json()["ok"] != true;
            replies.push((name, reply));
            if has_failed && self.stop_on_error {
                break;
            }
        }
        Ok(Replies { skipped: total - replies.len(), replies })
    }
}

pub struct Replies {
    replies: Vec<(&'static str, Reply)>,
    skipped: usize,
}

/// The most that one reply may take. Short ones leave their share to the long ones.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    let mut share = room;
    for (index, size) in sizes.iter().enumerate() {
        share = room / (sizes.len() - index);
        if *size > share {
            break;
        }
        room -= size;
    }
    share
}

impl Output for Replies {
    fn json(&self) -> Value {
        let results: Vec<Value> = self.replies.iter().map(|(_, reply)| reply.json()).collect();
        let mut json = json!({ "ok": results.iter().all(|result| result["ok"] == true), "results": results });
        if self.skipped > 0 {
            json["skipped"] = self.skipped.into();
        }
        json
    }

    fn text(&self, budget: usize) -> Text {
        let sizes = self.replies.iter().map(|(_, reply)| reply.text(budget).bytes());
        let share = fair_share(sizes.collect(), budget.saturating_sub(self.replies.len() * 16 + 40));
        let mut text = Text::default();
        let failed: Vec<String> = (1..)
            .zip(&self.replies)
            .filter(|(_, (_, reply))| reply.json()["ok"] != true)
            .map(|(number, _)| format!("{number}"))
            .collect();
        if !failed.is_empty() {
            text.line(Tone::Bad, format!("failed: {}; left out: {}", failed.join(", "), self.skipped));
        }
        for (number, (name, reply)) in (1..).zip(&self.replies) {
            text.add(Tone::Faint, format!("{number}. {name}: ")).append(reply.text(share.max(120)));
        }
        text.cut(budget)
    }

    fn brief(&self, budget: usize) -> (Text, Value) {
        let mut json = self.json();
        if json.to_string().len() > budget {
            let briefs = |share| self.replies.iter().map(move |(_, reply)| reply.brief(share).1);
            let sizes = briefs(budget).map(|brief| brief.to_string().len());
            let share = fair_share(sizes.collect(), budget.saturating_sub(self.replies.len() + 60));
            json["results"] = briefs(share).collect();
        }
        (self.text(budget), within(budget, json, |room| self.text(room)))
    }

    fn attachments(&self) -> Vec<Attachment> {
        self.replies
            .iter()
            .flat_map(|(_, reply)| reply.attachments())
            .filter(|picture| picture.inline)
            .collect()
    }

    fn pictures(&self) -> Vec<PathBuf> {
        self.replies.iter().flat_map(|(_, reply)| reply.pictures()).collect()
    }
}
