//! A reply as it goes to stdout or stderr.

use std::io::Write;

use pageglass_model::Failure;
use pageglass_model::redact::Redactor;
use pageglass_model::text::acts_on_terminal;
use pageglass_report::Exit;
use pageglass_report::export::{junit, sarif};
use pageglass_session::command::Reply;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum, Deserialize, Serialize)]
pub enum Format {
    #[default]
    Text,
    Json,
    Html,
    Sarif,
    Junit,
    #[value(alias = "md")]
    Markdown,
}

/// It has colours, which are dropped where it is printed unless they are wanted there.
#[derive(Deserialize, Serialize)]
pub struct Printout {
    text: String,
    is_complaint: bool,
    exit: Exit,
}

impl Printout {
    pub fn of(reply: &Reply, format: Format, budget: usize) -> Self {
        let document = match format {
            Format::Text => reply.has_result().then(|| reply.text(budget).colored()),
            Format::Json => Some(json_line(&reply.json())),
            Format::Html => reply.html(),
            Format::Sarif => reply.digest().map(|digest| sarif::of(&digest)),
            Format::Junit => reply.digest().and_then(|digest| junit::of(&digest)),
            Format::Markdown => reply.markdown(),
        };
        let (text, is_complaint) = match document {
            Some(document) => (document, false),
            None if !reply.has_result() || reply.is_refusal() => (reply.text(budget).colored(), true),
            None => {
                let name = if format == Format::Markdown {
                    "Markdown".into()
                } else {
                    format!("{format:?}").to_uppercase()
                };
                let failure =
                    Failure::new(format!("this command has no {name} form"), "Use --format text or json.");
                return Self::of(&Reply::failed(failure, &Redactor::unconfigured()), Format::Text, budget);
            }
        };
        Self { text, is_complaint, exit: reply.exit() }
    }

    pub fn print(&self) -> Exit {
        if self.is_complaint {
            let _ = write!(anstream::stderr(), "{}", self.text);
            return self.exit;
        }
        emit(&self.text, self.exit)
    }
}

/// JSON escapes only the first 32 control characters, and a terminal obeys others too.
pub fn json_line(value: &serde_json::Value) -> String {
    let mut line = String::new();
    for letter in value.to_string().chars() {
        match acts_on_terminal(letter) {
            true => line += &format!("\\u{:04x}", u32::from(letter)),
            false => line.push(letter),
        }
    }
    line + "\n"
}

/// A reader that stops early, such as `head`, changes nothing. A full disk does.
pub fn emit(output: &str, exit: Exit) -> Exit {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            let _ = writeln!(
                std::io::stderr(),
                "error: cannot write to stdout: {error}. `pageglass report` shows the run again."
            );
            Exit::CouldNotCheck
        }
        _ => exit,
    }
}
