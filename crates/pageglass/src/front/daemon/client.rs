//! Hands a call to the background process, and starts that when the call needs it.

use std::fs::File;
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_session::browser::Browser;
use pageglass_session::command::{Call, Context, Reply, dispatch};
use pageglass_session::socket::Address;
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::BufReader;
use tokio::net::UnixStream;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Role;
use super::limits::Limits;
use super::server::SERVE_FLAG;
use super::wire::{self, Greeting, Message, Request};
use crate::front::cli::globals::Globals;
use crate::front::cli::print::Printout;

const GREETING_DEADLINE: Duration = Duration::from_secs(10);
/// For a start, for an exit, and between two signs of life.
const PATIENCE: Duration = Duration::from_secs(60);

type Line = BufReader<UnixStream>;

pub async fn run(
    role: Role,
    call: Call,
    globals: &Globals,
    mut context: Context,
    cancel: &CancellationToken,
) -> Result<Printout, Failure> {
    let mut request = Request {
        role,
        command_line: std::env::args_os().collect(),
        arguments: call.command.arguments(),
        globals: globals.clone(),
        workspace: context.workspace().root.clone().into(),
        secrets: context.options.secrets.clone(),
    };
    let printout = |reply: Reply| Printout::of(&reply, globals.format(), globals.budget);
    let address = Address::of(&globals.browser);
    let work = async {
        let line = match reach(&address, role).await {
            Err(_) if role == Role::Visits => None,
            reached => reached?,
        };
        // A running process does this itself, once it has agreed to end.
        if role == Role::Ends && line.is_none() {
            Limits::forget(&address);
        }
        if let Some(line) = line
            && let Some(answer) = ask(line, &request, &context).await?
        {
            return Ok(answer);
        }
        if role == Role::Visits {
            return Ok(printout(dispatch(call, &context, cancel).await));
        }
        let launch = &mut request.globals.launch;
        if let Some(limits) = Limits::read(&address)? {
            if role == Role::Drives {
                limits.admit(launch, &address.name)?;
            }
            limits.impose(launch);
        }
        context.options.origins = launch.origins();
        if let Some(reply) = answer_without_browser(call, &request.globals, &mut context).await {
            return Ok(printout(reply));
        }
        ask(start(&address).await?, &request, &context).await?.ok_or_else(|| lost(&address.name, "declined"))
    };
    // The background process takes the end of the connection for the order to stop.
    tokio::select! {
        // A command that runs in this process has its own last word.
        biased;
        answer = work => answer,
        () = cancel.cancelled() => Ok(printout(Reply::interrupted())),
    }
}

/// None if the call turns out to need a browser, or leaves something that later calls must find.
async fn answer_without_browser(call: Call, globals: &Globals, context: &mut Context) -> Option<Reply> {
    let wanted = CancellationToken::new();
    context.browser =
        Arc::new(Browser::shared(globals.launch.clone(), &globals.browser).withheld(wanted.clone()));
    let reply = dispatch(call, context, &wanted).await;
    (!wanted.is_cancelled() && context.session.lock().await.history.steps().is_empty()).then_some(reply)
}

/// None if no process runs, or it is on its way out.
async fn reach(address: &Address, role: Role) -> Result<Option<Line>, Failure> {
    let Some(stream) = address.connect().await? else { return Ok(None) };
    let mut line = BufReader::new(stream);
    let (trouble, signal) = match timeout(GREETING_DEADLINE, wire::receive::<Greeting>(&mut line)).await {
        Ok(Ok(greeting)) if greeting.version == wire::version() => return Ok(Some(line)),
        Ok(Ok(greeting)) => {
            (format!("is of pageglass {}, and this is {}", greeting.version, wire::version()), Signal::TERM)
        }
        Ok(Err(_)) => return Ok(None),
        Err(_) => ("does not answer".to_owned(), Signal::KILL),
    };
    let name = &address.name;
    if role != Role::Ends {
        let error = format!("the background process of the browser {name:?} {trouble}");
        return Err(Failure::new(error, format!("End it with `pageglass close --browser {name}`.")));
    }
    // The system names the process that listens on our private socket, so no other can be hit.
    let peer = line.get_ref().peer_cred().ok().and_then(|peer| Pid::from_raw(peer.pid()?));
    let _ = peer.map(|peer| kill_process(peer, signal));
    let deadline = Instant::now() + PATIENCE;
    while address.claim().map_err(|error| address.unusable(&error))?.is_none() {
        if Instant::now() > deadline {
            return Err(lost(name, "could not be ended"));
        }
        sleep(Duration::from_millis(10)).await;
    }
    let _ = writeln!(io::stderr(), "ended the background process of the browser {name:?}, which {trouble}");
    Ok(None)
}

/// Of calls that come together, the one that gets the lock starts the process, and all wait for its socket.
async fn start(address: &Address) -> Result<Line, Failure> {
    let (deadline, mut child) = (Instant::now() + PATIENCE, None::<Child>);
    while Instant::now() < deadline {
        if let Some(lock) = address.claim().map_err(|error| address.unusable(&error))? {
            if child.as_mut().is_some_and(|child| child.wait().is_ok_and(|status| !status.success())) {
                let log = std::fs::read_to_string(address.file("log")).unwrap_or_default();
                return Err(address.unusable(&io::Error::other(log.trim())));
            }
            child = Some(spawn(address, lock).map_err(|error| address.unusable(&error))?);
        }
        if let Some(line) = reach(address, Role::Drives).await? {
            return Ok(line);
        }
        sleep(Duration::from_millis(3)).await;
    }
    Err(lost(&address.name, "did not start"))
}

/// The lock is its stdin, so it is held from this moment to the process's very end.
fn spawn(address: &Address, lock: File) -> io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args([SERVE_FLAG, &address.name]);
    // Each call brings its own. These would linger, and reach the browser.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("PAGEGLASS_") && name != "PAGEGLASS_TRANSPORT") {
            command.env_remove(name);
        }
    }
    command.stdin(lock).stdout(Stdio::null()).stderr(File::create(address.file("log"))?).spawn()
}

async fn ask(mut line: Line, request: &Request, context: &Context) -> Result<Option<Printout>, Failure> {
    let name = &request.globals.browser;
    let ended = |_| lost(name, "ended before it answered");
    let silent = |_| lost(name, "stopped answering");
    timeout(PATIENCE, wire::send(&mut line, request)).await.map_err(silent)?.map_err(|error| match error
        .kind()
    {
        io::ErrorKind::InvalidData => Failure::new(error.to_string(), "Use paths that are valid Unicode."),
        _ => ended(error),
    })?;
    loop {
        match timeout(PATIENCE, wire::receive(&mut line)).await.map_err(silent)?.map_err(ended)? {
            Message::Working => {}
            Message::Progress(progress) => context.progress.tell(progress),
            Message::Log(line) => crate::front::log::print(line),
            Message::Declined => return Ok(None),
            Message::Done { printout, is_last } => {
                if is_last {
                    let mut nowhere = tokio::io::sink();
                    let _ =
                        timeout(PATIENCE, tokio::io::copy(&mut line, &mut nowhere)).await.map_err(silent)?;
                }
                return Ok(Some(printout));
            }
        }
    }
}

fn lost(name: &str, how: &str) -> Failure {
    Failure::new(
        format!("the background process of the browser {name:?} {how}"),
        format!("Run `pageglass close --browser {name}`, and open the page again with `goto URL`."),
    )
}
