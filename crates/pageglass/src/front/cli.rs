//! The command line.

pub(super) mod globals;
pub(super) mod print;
pub(super) mod workspace;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{Arg, ArgMatches, CommandFactory, FromArgMatches};
use clap_complete::Shell;
use globals::{DEFAULT_BUDGET, Globals};
use pageglass_commands::COMMANDS;
use pageglass_log::Log;
use pageglass_model::Failure;
use pageglass_model::redact::Redactor;
use pageglass_page::scripts;
use pageglass_report::Exit;
use pageglass_report::export::markdown::add_to_job_summary;
use pageglass_session::command::{Context, Reply, Spec, dispatch, usage_failure};
use pageglass_session::launch::Launch;
use pageglass_session::progress::Reporter;
use pageglass_store::Workspace;
pub(super) use print::json_line;
use print::{Format, Printout, emit};
use tokio_util::sync::CancellationToken;

use super::progress_bar::Bar;
use super::{daemon, log, mcp, pipe};

/// A recheck in a batch nests many futures, which a debug build does not shrink.
const STACK_BYTES: usize = 16 << 20;

pub fn definition() -> clap::Command {
    let program = Globals::command();
    let repeats = |flag: &&Arg| Launch::REPEATING.contains(&flag.get_id().as_str());
    let repeating: Vec<Arg> = program.get_arguments().filter(repeats).cloned().collect();
    let verbs = COMMANDS.all().map(|spec| (spec.flags)()).chain([pipe::definition(), mcp::definition()]);
    let shell = Arg::new("shell").required(true).value_parser(clap::value_parser!(Shell)).help("Which shell");
    program.subcommands(verbs.map(|verb| verb.args(&repeating))).subcommands([
        clap::Command::new("completions").about("Print a shell's completion script").arg(shell),
        clap::Command::new("licenses").about("Print the notices of the third-party scripts in this binary"),
    ])
}

/// Windows gives the main thread 1 MiB.
pub fn main() -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run_arguments);
    thread.map_or_else(|_| run_arguments(), |thread| thread.join().unwrap_or(ExitCode::FAILURE))
}

fn run_arguments() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    if let Some(exit) = daemon::serve_if_asked(&arguments) {
        return ExitCode::from(exit as u8);
    }
    let parsed = definition()
        .try_get_matches_from(&arguments)
        .and_then(|matches| Ok((Globals::from_arg_matches(&matches)?, matches)));
    let redactor = Redactor::unconfigured();
    let fail =
        |failure, format, budget| Printout::of(&Reply::failed(failure, &redactor), format, budget).print();
    let exit = match parsed {
        Ok((globals, matches)) => {
            let (format, budget) = (globals.format(), globals.budget);
            run(globals, &matches, &redactor).unwrap_or_else(|failure| fail(failure, format, budget))
        }
        // A value such as -hunter2 reads as -h, and must neither pass for done nor be echoed.
        Err(_) if has_dashed_value(&arguments) => {
            let hint = "Give it as --value=VALUE, or put -- before it.";
            let failure = Failure::new("a value that starts with - was taken for flags", hint);
            fail(failure, format_in(&arguments), DEFAULT_BUDGET)
        }
        Err(error) if !error.use_stderr() => error.print().map_or(Exit::CouldNotCheck, |()| Exit::Done),
        Err(_) if arguments.len() == 1 => {
            eprintln!("{}", definition().render_help());
            Exit::CouldNotCheck
        }
        Err(error) => fail(usage_failure(&error), format_in(&arguments), DEFAULT_BUDGET),
    };
    ExitCode::from(exit as u8)
}

fn format_in(arguments: &[OsString]) -> Format {
    let wants_json = arguments.iter().any(|argument| argument == "--json" || argument == "--format=json")
        || arguments.windows(2).any(|pair| pair == ["--format", "json"]);
    if wants_json { Format::Json } else { Format::Text }
}

fn has_dashed_value(arguments: &[OsString]) -> bool {
    let words = arguments.iter().filter_map(|argument| argument.to_str());
    let mut after_verb = words.skip_while(|word| !["fill", "type", "fill-form"].contains(word));
    after_verb.any(|word| {
        word.len() > 2 && word.starts_with('-') && !word.starts_with("--") && word.parse::<f64>().is_err()
    })
}

fn run(mut globals: Globals, matches: &ArgMatches, redactor: &Redactor) -> Result<Exit, Failure> {
    let (verb, flags) = matches.subcommand().unwrap_or(("", matches));
    if verb == "licenses" {
        return Ok(emit(scripts::LICENSES, Exit::Done));
    }
    if let Ok(Some(shell)) = flags.try_get_one::<Shell>("shell") {
        let mut script = Vec::new();
        clap_complete::generate(*shell, &mut definition(), "pageglass", &mut script);
        return Ok(emit(&String::from_utf8_lossy(&script), Exit::Done));
    }
    globals.workspace.as_deref().map(workspace::enter).transpose()?;
    let workspace = workspace::working_directory()?;
    let refusal = workspace::require_project(&workspace).err().filter(|_| globals.workspace.is_none());
    if let Some(refusal) = refusal.clone().filter(|_| verb == "install" && flags.get_flag("write")) {
        return Err(refusal);
    }
    mcp::peer_in(flags).map_or(Ok(()), |peer| peer.adjust(&mut globals.launch))?;
    globals.follow_config(flags, &workspace);
    globals.launch.complete(flags, &workspace)?;
    let context =
        globals.context(Workspace { root: workspace, is_confined: verb == "mcp" }, redactor.clone());
    globals.log = log::topics_asked()?;
    let _listening =
        (!globals.log.is_empty()).then(|| log::follow(&Log::install(), &globals.log, &context, log::print));
    let (session, browser) = (context.session.clone(), context.browser.clone());
    on_threads(async {
        let exit = match COMMANDS.find(verb) {
            Some(spec) => run_command(spec, flags, &globals, context).await,
            None if verb == "pipe" => Ok(pipe::serve(&context, &cancel_on_signal()).await),
            None => Ok(mcp::serve(flags, context, globals.budget, refusal, cancel_on_signal()).await),
        };
        session.lock().await.close();
        browser.close().await;
        exit
    })
}

async fn run_command(
    spec: &'static Spec,
    flags: &ArgMatches,
    globals: &Globals,
    mut context: Context,
) -> Result<Exit, Failure> {
    // Before signals are caught, so that one ends a wait for stdin.
    let call = (spec.from_flags)(flags)?;
    let (cancel, bar) = (cancel_on_signal(), Bar::start(globals.log.is_empty()));
    context.progress = Reporter::to(Arc::new(bar.listener(matches!(globals.format(), Format::Text))));
    let printout = match daemon::Role::of(spec, flags, &call) {
        Some(role) => daemon::run(role, call, globals, context, &cancel).await,
        None => {
            let reply = dispatch(call, &context, &cancel).await;
            reply.digest().iter().filter(|_| !spec.read_only).for_each(|digest| add_to_job_summary(digest));
            Ok(Printout::of(&reply, globals.format(), globals.budget))
        }
    };
    bar.clear().await;
    Ok(printout?.print())
}

pub(super) fn on_threads(work: impl Future<Output = Result<Exit, Failure>>) -> Result<Exit, Failure> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build();
    let runtime = runtime.map_err(|error| {
        Failure::new(
            format!("cannot start threads: {error}"),
            "Raise the limits on processes and open files.",
        )
    })?;
    let exit = runtime.block_on(work);
    // A thread may still be blocked on stdin or in a name lookup.
    runtime.shutdown_timeout(Duration::from_millis(200));
    exit
}

pub(super) fn cancel_on_signal() -> CancellationToken {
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
