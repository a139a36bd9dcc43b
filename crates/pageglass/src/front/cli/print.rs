//! A reply as it goes to stdout or stderr.

use std::io::{IsTerminal, Write};

use pageglass_model::Failure;
use pageglass_model::redact::Redactor;
use pageglass_model::text::acts_on_terminal;
use pageglass_report::export::{junit, sarif};
use pageglass_report::{Exit, Patch};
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
    /// What a pipe or a file gets in place of the text, and what stderr gets beside either.
    patch: Option<(Vec<u8>, String)>,
    exit: Exit,
}

impl Printout {
    pub fn of(reply: &Reply, format: Format, budget: usize) -> Self {
        if let Some(Patch { bytes, shown, remarks }) = reply.patch(budget).filter(|_| format == Format::Text)
        {
            let patch = Some((bytes, remarks.colored()));
            return Self { text: shown.colored(), is_complaint: false, patch, exit: reply.exit() };
        }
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
        Self { text, is_complaint, patch: None, exit: reply.exit() }
    }

    pub fn print(&self) -> Exit {
        if self.is_complaint {
            let _ = write!(anstream::stderr(), "{}", self.text);
            return self.exit;
        }
        let exit = match &self.patch {
            Some((bytes, _)) if !std::io::stdout().is_terminal() => {
                write_out(std::io::stdout().lock(), bytes, self.exit)
            }
            _ => emit(&self.text, self.exit),
        };
        if let Some((_, remarks)) = &self.patch {
            let _ = write!(anstream::stderr(), "{remarks}");
        }
        exit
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

pub fn emit(output: &str, exit: Exit) -> Exit {
    write_out(anstream::stdout().lock(), output.as_bytes(), exit)
}

/// A reader that stops early, such as `head`, changes nothing. A full disk does.
fn write_out(mut stdout: impl Write, output: &[u8], exit: Exit) -> Exit {
    match stdout.write_all(output).and_then(|()| stdout.flush()) {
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
