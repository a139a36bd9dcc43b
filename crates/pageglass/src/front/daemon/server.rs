//! The background process itself. It runs each call as the command line would have.

use std::ffi::OsString;
use std::os::fd::IntoRawFd;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pageglass_commands::COMMANDS;
use pageglass_log::Log;
use pageglass_model::Failure;
use pageglass_model::redact::Redactor;
use pageglass_report::Exit;
use pageglass_session::command::{Call, Context, Reply, dispatch, usage_failure};
use pageglass_session::progress::Reporter;
use pageglass_session::socket::Address;
use pageglass_store::Workspace;
use tokio::io::{AsyncReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{interval, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Role;
use super::wire::{self, Greeting, Message, Request};
use crate::front::cli::print::Printout;
use crate::front::cli::{cancel_on_signal, definition, on_threads};
use crate::front::daemon::state::DaemonState;
use crate::front::log;

pub const SERVE_FLAG: &str = "--serve-browser";
const PULSE: Duration = Duration::from_secs(5);
/// For a caller to send its request, or to take a message.
const CALLER_DEADLINE: Duration = Duration::from_secs(30);

struct Daemon {
    version: String,
    state: Mutex<DaemonState>,
    /// One for all calls, since they share a page.
    redactor: Redactor,
    log: Log,
    /// Stops every call but the one that closes the browser.
    closing: CancellationToken,
    ending: CancellationToken,
}

pub fn serve_if_asked(arguments: &[OsString]) -> Option<Exit> {
    let [_, flag, name] = arguments else { return None };
    let name = pageglass_session::launch::name(name.to_str().filter(|_| flag == SERVE_FLAG)?).ok()?;
    // Out of reach of the terminal's signals.
    let _ = rustix::process::setsid();
    Some(on_threads(serve(Address::of(&name))).unwrap_or_else(|failure| {
        eprintln!("{failure}");
        Exit::CouldNotCheck
    }))
}

async fn serve(address: Address) -> Result<Exit, Failure> {
    let ending = cancel_on_signal();
    let listener = address.listen().map_err(|error| Failure::new(error.to_string(), ""))?;
    let (redactor, log) = (Redactor::unconfigured(), Log::install());
    let state = DaemonState::new(&address.name, redactor.clone()).into();
    let daemon = Arc::new(Daemon {
        version: wire::version(),
        state,
        redactor,
        log,
        closing: ending.child_token(),
        ending,
    });
    let (mut calls, mut clock) = (JoinSet::new(), interval(Duration::from_millis(500)));
    loop {
        tokio::select! {
            biased;
            () = daemon.closing.cancelled() => break,
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => daemon.welcome(stream, &mut calls),
                // Out of descriptors, most likely, until some call ends.
                Err(_) => sleep(Duration::from_millis(50)).await,
            },
            // Without its socket, nobody can reach it any more.
            _ = clock.tick() => if daemon.state().is_idle() || !address.file("sock").exists() {
                daemon.ending.cancel();
            },
            Some(_) = calls.join_next() => {}
        }
    }
    drop(listener);
    let _ = std::fs::remove_file(address.file("sock"));
    let _ = timeout(CALLER_DEADLINE, calls.join_all()).await;
    let (session, browser) = {
        let state = daemon.state();
        (state.session.clone(), state.browser.clone())
    };
    session.lock().await.close();
    browser.close().await;
    Ok(Exit::Done)
}

impl Daemon {
    fn state(&self) -> MutexGuard<'_, DaemonState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A caller that is not greeted tries again with the next process.
    fn welcome(self: &Arc<Self>, stream: UnixStream, calls: &mut JoinSet<()>) {
        let mut state = self.state();
        if !self.closing.is_cancelled() {
            state.calls += 1;
            calls.spawn(self.clone().attend(BufReader::new(stream)));
        }
    }

    async fn attend(self: Arc<Self>, mut line: BufReader<UnixStream>) {
        let asked = async {
            wire::send(&mut line, &Greeting { version: self.version.clone() }).await?;
            wire::receive::<Request>(&mut line).await
        };
        let request = self.closing.run_until_cancelled(timeout(CALLER_DEADLINE, asked)).await;
        let Some(Ok(Ok(request))) = request else {
            self.state().calls -= 1;
            return;
        };
        let role = request.role;
        let printout = self.relay(request, &mut line).await;
        let is_last = {
            let mut state = self.state();
            state.calls -= 1;
            if role != Role::Looks {
                state.note_use();
            }
            if state.is_empty() {
                self.ending.cancel();
            }
            self.closing.is_cancelled()
        };
        let message = printout.map_or(Message::Declined, |printout| Message::Done { printout, is_last });
        let _ = timeout(CALLER_DEADLINE, wire::send(&mut line, &message)).await;
        if is_last {
            // Left for the system to close, so that the caller learns when the process is gone.
            let _ = line.into_inner().into_std().map(IntoRawFd::into_raw_fd);
        }
    }

    /// Runs the call in a task of its own, while this one passes on its progress and its log, and watches the caller.
    async fn relay(self: &Arc<Self>, request: Request, line: &mut BufReader<UnixStream>) -> Option<Printout> {
        let (report, mut reports) = mpsc::unbounded_channel();
        let (format, budget) = (request.globals.format(), request.globals.budget);
        let workspace = Workspace { root: request.workspace.clone().into(), is_confined: false };
        let mut context = request.globals.context(workspace, self.redactor.clone());
        context.options.secrets = request.secrets.clone();
        let (topics, lines) = (&request.globals.log, report.clone());
        let listening = (!topics.is_empty()).then(|| {
            log::follow(&self.log, topics, &context, move |line| drop(lines.send(Message::Log(line))))
        });
        context.progress =
            Reporter::to(Arc::new(move |progress| drop(report.send(Message::Progress(progress)))));
        let (daemon, hung_up) = (self.clone(), CancellationToken::new());
        let cancel = hung_up.clone();
        let mut work = tokio::spawn(async move {
            let reply = daemon.perform(&request, context, &cancel).await;
            drop(listening);
            let reply = reply.transpose()?.unwrap_or_else(|failure| Reply::failed(failure, &daemon.redactor));
            Some(Printout::of(&reply, format, budget))
        });
        let printout = loop {
            let message = tokio::select! {
                printout = &mut work => break printout,
                _ = line.read_u8(), if !hung_up.is_cancelled() => {
                    hung_up.cancel();
                    continue;
                }
                Some(message) = reports.recv() => message,
                () = sleep(PULSE) => Message::Working,
            };
            let _ = timeout(CALLER_DEADLINE, wire::send(line, &message)).await;
        };
        // What it said comes before its answer.
        while let Ok(message) = reports.try_recv()
            && let Ok(Ok(())) = timeout(CALLER_DEADLINE, wire::send(line, &message)).await
        {}
        printout.unwrap_or_else(|_| {
            let bug = Failure::new("pageglass hit a bug of its own", "Please report it.");
            Some(Printout::of(&Reply::failed(bug, &self.redactor), format, budget))
        })
    }

    /// None for a visit that is better off in the caller's own process.
    async fn perform(
        &self,
        request: &Request,
        context: Context,
        hung_up: &CancellationToken,
    ) -> Result<Option<Reply>, Failure> {
        let (call, context) = {
            let mut state = self.state();
            match (read_call(request)?, state.admit(request.role, &request.globals, context)) {
                (_, Err(_)) if request.role == Role::Visits => return Ok(None),
                (call, admitted) => (call, admitted?),
            }
        };
        if request.role == Role::Ends {
            self.closing.cancel();
            return Ok(Some(dispatch(call, &context, &self.ending).await));
        }
        let work = async {
            if let Some(dialogs) = request.globals.dialog.filter(|_| request.role == Role::Drives) {
                context.session.lock().await.follow_dialog_flag(dialogs);
            }
            dispatch(call, &context, hung_up).await
        };
        let reply = self.closing.run_until_cancelled(work).await.ok_or_else(|| {
            Failure::new(
                "the browser was closed while this command ran",
                "Open the page again with `goto URL`.",
            )
        })?;
        // A script or a load that the call set off would hold up the next one.
        if reply.exit() == Exit::Interrupted && request.role == Role::Drives {
            context.session.try_lock().iter().for_each(|session| session.interrupt());
        }
        Ok(Some(reply))
    }
}

/// One at a time, since a command may look at a relative path while it is read.
fn read_call(request: &Request) -> Result<Call, Failure> {
    let _ = std::env::set_current_dir(&request.workspace);
    let matches =
        definition().try_get_matches_from(&request.command_line).map_err(|error| usage_failure(&error))?;
    let (verb, flags) = matches.subcommand().unwrap_or(("", &matches));
    let spec = COMMANDS.find(verb).ok_or_else(|| COMMANDS.unknown(verb))?;
    match &request.arguments {
        Some(arguments) => (spec.from_json)(arguments),
        None => (spec.from_flags)(flags),
    }
}
