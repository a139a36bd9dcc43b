//! One JSON command a line in, one reply a line out, on a browser of its own.

use std::io::{BufRead, Read, Write};

use pageglass_model::Failure;
use pageglass_model::text::decode_checked;
use pageglass_report::Exit;
use pageglass_session::command::{Context, Reply, dispatch_line};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::cli::json_line;

/// Far above any script or mock that a line carries.
const MAX_LINE_BYTES: u64 = 16 << 20;

pub fn definition() -> clap::Command {
    clap::Command::new("pipe").about("Read one JSON command a line from stdin, and write one reply a line")
}

/// Ends when the input does, once every line has its reply.
pub async fn serve(context: &Context, cancel: &CancellationToken) -> Exit {
    let (sender, mut lines) = mpsc::channel(16);
    std::thread::spawn(move || read_lines(&sender));
    loop {
        let line = tokio::select! {
            line = lines.recv() => line,
            () = cancel.cancelled() => return Exit::Interrupted,
        };
        let reply = match line {
            None => return Exit::Done,
            Some(Ok(command)) => dispatch_line(command, context, cancel).await,
            Some(Err(failure)) => Reply::failed(failure, context.redactor()),
        };
        let mut stdout = std::io::stdout().lock();
        if stdout.write_all(json_line(&reply.json()).as_bytes()).and_then(|()| stdout.flush()).is_err() {
            return Exit::CouldNotCheck;
        }
        if cancel.is_cancelled() {
            return Exit::Interrupted;
        }
    }
}

fn not_json(cause: &str) -> Failure {
    Failure::new(
        format!("the line is not JSON: {cause}"),
        "Write each command as one JSON object on one line.",
    )
}

fn read_lines(commands: &mpsc::Sender<Result<serde_json::Value, Failure>>) {
    let mut input = std::io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let command = match (&mut input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => return,
            Ok(read) if read as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") => {
                let _ = input.skip_until(b'\n');
                Err(Failure::new("the line is over 16 MiB", "Send a shorter one."))
            }
            Ok(_) => match decode_checked(&line) {
                (text, true) if text.trim_ascii().is_empty() => continue,
                (text, true) => {
                    serde_json::from_str(text.trim_ascii()).map_err(|error| not_json(&error.to_string()))
                }
                (_, false) => Err(not_json("it is not UTF-8")),
            },
        };
        if commands.blocking_send(command).is_err() {
            return;
        }
    }
}
