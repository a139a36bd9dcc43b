//! Runs git, for reading only.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use pageglass_model::text::{decode, plain};

/// What it printed, or why it failed.
pub async fn output(folder: &Path, arguments: &[&str], deadline: Duration) -> Result<String, String> {
    let mut command = tokio::process::Command::new("git");
    command.args(["--no-optional-locks", "--literal-pathspecs"]).args(arguments).current_dir(folder);
    let ended =
        tokio::time::timeout(deadline, command.stdin(Stdio::null()).kill_on_drop(true).output()).await;
    let output =
        ended.map_err(|_| "git took too long")?.map_err(|error| format!("cannot run git: {error}"))?;
    match plain(&decode(&output.stderr)) {
        _ if output.status.success() => Ok(decode(&output.stdout).into_owned()),
        complaint if complaint.is_empty() => Err("git found nothing in common".into()),
        complaint => Err(complaint),
    }
}
