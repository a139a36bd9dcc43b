//! The folder that a command works in.

use std::path::{Path, PathBuf};

use pageglass_model::Failure;

pub fn working_directory() -> Result<PathBuf, Failure> {
    std::env::current_dir().and_then(dunce::canonicalize).map_err(|error| {
        Failure::new(format!("cannot read the working directory: {error}"), "Change to a folder that exists.")
    })
}

pub fn enter(named: &Path) -> Result<(), Failure> {
    // An MCP client starts its server without a shell.
    let at_home = named.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    std::env::set_current_dir(at_home.as_deref().unwrap_or(named)).map_err(|error| {
        let hint = match named.to_string_lossy().contains("${") {
            true => "The client did not fill in that variable. Give the project's path.",
            false => "Give --workspace the path of the project's folder.",
        };
        Failure::new(format!("cannot enter the workspace {}: {error}", named.display()), hint)
    })
}

/// Clients start a server in any folder, and an agent may read all that is below it.
pub fn require_project(folder: &Path) -> Result<(), Failure> {
    let own_home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    let holds_homes = |folder: &Path| {
        folder.parent().is_some_and(|root| root.parent().is_none())
            && (folder.ends_with("home") || folder.ends_with("Users"))
    };
    let what = if folder.parent().is_none() {
        "the root of the disk"
    } else if [own_home.as_deref(), Some(Path::new("/root"))].contains(&Some(folder))
        || holds_homes(folder)
        || folder.parent().is_some_and(holds_homes)
    {
        "a home folder"
    } else {
        return Ok(());
    };
    Err(Failure::new(
        format!("pageglass was started in {}, which is {what} and not a project", folder.display()),
        "Add --workspace DIR to its arguments, with the project's folder.",
    ))
}
