//! Starts Firefox and makes a session in it.

use std::io;
use std::path::Path;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::text::{plain, shorten};
use serde_json::json;
use tokio::process::Command;
use tokio::time::Instant;

use super::session::Session;
use super::{BROWSER_DEADLINE, Firefox, ask, preferences};
use crate::discover::snap_of;
use crate::engine::Options;
use crate::process::ProcessTree;
use crate::scratch::{Scratch, record};
use crate::transport::{Channel, Connection};

pub async fn launch(program: &Path, options: &Options) -> Result<Session, Failure> {
    let refuse = |cause: String| {
        Failure::new(
            format!("the browser {} did not start: {cause}", program.display()),
            "Run `pageglass doctor --engine firefox`, or name another with --firefox PATH.",
        )
    };
    let scratch = Scratch::for_profile(program)?;
    let mut processes = spawn(program, scratch.path(), options).map_err(|error| refuse(error.to_string()))?;
    let _ = processes.id().map(|group| record::write(scratch.path(), group, scratch.path()));
    let connection = match connect(&processes).await {
        Some(channel) => Connection::over_bidi(channel),
        None => {
            processes.kill().await;
            let last_words = processes.log().into_iter().rfind(|line| !line.is_empty());
            return Err(refuse(
                last_words.map_or("it did not answer as Firefox".into(), |line| shorten(&plain(&line), 300)),
            ));
        }
    };
    let started = async {
        let wanted = json!({ "capabilities": { "alwaysMatch": Firefox::capabilities() } });
        let session = ask(&connection, "session.new", wanted).await?;
        Session::over(connection, &session["capabilities"]).await
    };
    let session = started.await.map_err(|error| refuse(error.to_string()))?;
    Ok(Session { process_id: processes.id(), owned: Some((processes, scratch)).into(), ..session })
}

fn spawn(program: &Path, profile: &Path, options: &Options) -> io::Result<ProcessTree> {
    let lines = preferences::for_own_profile().into_iter();
    let lines = lines.map(|(name, value)| format!("user_pref({}, {value});\n", json!(name)));
    std::fs::write(profile.join("user.js"), lines.collect::<String>())?;
    let mut command = Command::new(program);
    command.arg("--profile").arg(profile).args(["--no-remote", "--remote-debugging-port", "0"]);
    // Its launcher would exit as soon as it has started the browser.
    command.args(cfg!(windows).then_some("--wait-for-browser"));
    command.args((!options.headed).then_some("--headless"));
    command.env("MOZ_CRASHREPORTER_DISABLE", "1");
    // It would leave folders of its own in the user's home, and refuses a home that is another user's.
    // A snap has a home of its own already.
    if cfg!(target_os = "linux") && !options.headed && snap_of(program).is_none() {
        crate::process::move_home(&mut command, profile)?;
    }
    ProcessTree::spawn_tethered(command)
}

async fn connect(processes: &ProcessTree) -> Option<Channel> {
    let deadline = Instant::now() + BROWSER_DEADLINE;
    while !processes.has_ended() && Instant::now() < deadline {
        if let Some(url) = processes.log().iter().find_map(|line| line.split("BiDi listening on ").nth(1)) {
            let address = format!("{url}/session");
            return tokio::time::timeout_at(deadline, Channel::websocket(&address)).await.ok()?.ok();
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    None
}
