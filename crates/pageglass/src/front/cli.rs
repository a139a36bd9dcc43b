//! The command line.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{Arg, ArgMatches, CommandFactory, FromArgMatches};
use pageglass_browser::{discover, scripts};
use pageglass_model::Failure;
use pageglass_model::text::acts_on_terminal;
use tokio_util::sync::CancellationToken;

use super::progress_bar::Bar;
use super::{mcp, pipe};
use crate::command::{Exit, usage_failure};
use crate::commands;
use crate::context::{Browser, Context};
use crate::dispatch::{Reply, dispatch};
use crate::session::{Dialogs, Session, Verdicts};
use crate::store::Store;

const DEFAULT_BUDGET: usize = 4000;
const DEFAULT_PAGE_SECONDS: u64 = 180;
const ORIGINS: &str = "allow_origin";

/// Browser QA: what is wrong with a page, at which widths, and which source line does it
#[derive(clap::Parser)]
#[command(name = "pageglass", version, subcommand_required = true, next_help_heading = "Global options")]
struct Globals {
    /// Print one JSON object, errors included
    #[arg(long, global = true)]
    json: bool,

    /// What goes to stdout
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,

    /// Where runs are kept
    #[arg(long, global = true, value_name = "DIR", env = "PAGEGLASS_STORE", default_value = ".pageglass")]
    store: PathBuf,

    /// Contact nothing but the targets' origins and those of --allow-origin
    #[arg(long, global = true)]
    lockdown: bool,

    /// Another origin that --lockdown lets through (repeats)
    // Not global: clap would let those after the verb replace those before it.
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,

    /// The Chromium, Chrome or Edge to run [default: the first one found]
    #[arg(long, global = true, value_name = "PATH", env = discover::SETTING)]
    chromium: Option<PathBuf>,

    /// The longest that a page's audit, a verb or a wait may take [default: 180, 30 and 10]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: Option<u64>,

    /// With off, an action returns at once, and does not say what changed
    #[arg(long, global = true, value_enum, default_value_t)]
    verdict: Verdicts,

    /// How a new browser answers alert, confirm and prompt
    #[arg(long, global = true, value_enum, default_value_t)]
    dialog: Dialogs,

    /// The size limit of a text or MCP reply
    #[arg(long, global = true, value_name = "BYTES", default_value_t = DEFAULT_BUDGET)]
    budget: usize,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Html,
}

pub fn definition() -> clap::Command {
    let program = Globals::command();
    let origins: Vec<Arg> =
        program.get_arguments().filter(|flag| flag.get_id() == ORIGINS).cloned().collect();
    let verbs = commands::all().map(|spec| (spec.flags)()).chain([pipe::definition(), mcp::definition()]);
    program.subcommands(verbs.map(|verb| verb.args(&origins))).subcommand(
        clap::Command::new("licenses").about("Print the notices of the third-party scripts in this binary"),
    )
}

pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let parsed = definition()
        .try_get_matches_from(&arguments)
        .and_then(|matches| Ok((Globals::from_arg_matches(&matches)?, matches)));
    let exit = match parsed {
        Ok((globals, matches)) => {
            let format = if globals.json { Format::Json } else { globals.format };
            run(&globals, &matches, format)
                .unwrap_or_else(|failure| print(&failure.into(), format, globals.budget))
        }
        Err(error) if !error.use_stderr() => error.print().map_or(Exit::CouldNotCheck, |()| Exit::Done),
        Err(_) if arguments.len() == 1 => {
            eprintln!("{}", definition().render_help());
            Exit::CouldNotCheck
        }
        Err(error) => {
            let wants_json =
                arguments.iter().any(|argument| argument == "--json" || argument == "--format=json")
                    || arguments.windows(2).any(|pair| pair == ["--format", "json"]);
            print(
                &usage_failure(&error).into(),
                if wants_json { Format::Json } else { Format::Text },
                DEFAULT_BUDGET,
            )
        }
    };
    ExitCode::from(exit as u8)
}

fn run(globals: &Globals, matches: &ArgMatches, format: Format) -> Result<Exit, Failure> {
    let (verb, flags) = matches.subcommand().unwrap_or(("", matches));
    if verb == "licenses" {
        return Ok(emit(scripts::LICENSES, Exit::Done));
    }
    let runtime = tokio::runtime::Runtime::new().map_err(|error| {
        Failure::new(
            format!("cannot start threads: {error}"),
            "Raise the limits on processes and open files.",
        )
    })?;
    let mut context = context(globals)?;
    context.allow_origin.extend(flags.get_many::<String>(ORIGINS).into_iter().flatten().cloned());
    let exit = runtime.block_on(async {
        let cancel = cancel_on_signal();
        let exit = match commands::find(verb) {
            Some(spec) => {
                let call = (spec.from_flags)(flags)?;
                let bar = Bar::start();
                context.on_progress = Arc::new(bar.listener());
                let reply = dispatch(call, &context, &cancel).await;
                bar.clear().await;
                Ok(print(&reply, format, globals.budget))
            }
            None if verb == "pipe" => Ok(pipe::serve(&context, &cancel).await),
            None => {
                Ok(mcp::serve(flags, Context { confined: true, ..context.clone() }, globals.budget, cancel)
                    .await)
            }
        };
        context.session.lock().await.close();
        context.browser.close().await;
        exit
    });
    // A thread may still be blocked on stdin or in a name lookup.
    runtime.shutdown_timeout(Duration::from_millis(200));
    exit
}

fn context(globals: &Globals) -> Result<Context, Failure> {
    let workspace = std::env::current_dir().and_then(|folder| folder.canonicalize()).map_err(|error| {
        Failure::new(format!("cannot read the working directory: {error}"), "Change to a folder that exists.")
    })?;
    Ok(Context {
        store: Store::at(workspace.join(&globals.store)),
        workspace,
        confined: false,
        files: None,
        lockdown: globals.lockdown,
        allow_origin: globals.allow_origin.clone(),
        page_deadline: Duration::from_secs(globals.timeout.unwrap_or(DEFAULT_PAGE_SECONDS)),
        timeout: globals.timeout.map(Duration::from_secs),
        checks_verdicts: globals.verdict == Verdicts::Auto,
        secrets: crate::context::secrets_in_environment(),
        session: Arc::new(Session::new(globals.dialog).into()),
        browser: Arc::new(Browser::new(globals.chromium.clone())),
        on_progress: Arc::new(drop),
    })
}

fn cancel_on_signal() -> CancellationToken {
    let cancel = CancellationToken::new();
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        for mut signals in [SignalKind::interrupt(), SignalKind::terminate()].into_iter().flat_map(signal) {
            let cancel = cancel.clone();
            tokio::spawn(async move { signals.recv().await.inspect(|()| cancel.cancel()) });
        }
    }
    #[cfg(not(unix))]
    {
        let cancel = cancel.clone();
        tokio::spawn(async move { tokio::signal::ctrl_c().await.inspect(|()| cancel.cancel()) });
    }
    cancel
}

fn print(reply: &Reply, format: Format, budget: usize) -> Exit {
    let exit = reply.exit();
    match (format, reply.has_result()) {
        (Format::Json, _) => emit(&json_line(&reply.json()), exit),
        (_, false) => {
            let _ = write!(anstream::stderr(), "{}", reply.text(budget).colored());
            exit
        }
        (Format::Text, true) => emit(&reply.text(budget).colored(), exit),
        (Format::Html, true) => match reply.html() {
            Some(html) => emit(&html, exit),
            None => print(
                &Failure::new("this command has no HTML form", "Use --format text or json.").into(),
                Format::Text,
                budget,
            ),
        },
    }
}

/// JSON escapes only the first 32 control characters, and a terminal obeys others too.
pub(super) fn json_line(value: &serde_json::Value) -> String {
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
fn emit(output: &str, exit: Exit) -> Exit {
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
