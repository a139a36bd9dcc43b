//! Gives a later look at a run's pages the project and the browser that the run had.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::redact::MASK;
use pageglass_model::run::{BrowserOptions, RunOptions};
use pageglass_project::Project;
use pageglass_project::config::Choice;
use pageglass_session::command::Context;
use pageglass_session::launch::Launch;

/// With the run's folder, config, engines and deadline, where the caller's limits allow them.
pub fn context_of(stored: &RunOptions, caller: &Context) -> Result<Context, Failure> {
    let mut project = Project::clone(&caller.project);
    if !project.workspace.is_confined && Path::new(&stored.directory).is_dir() {
        project.workspace.root = stored.directory.clone().into();
    }
    let config = stored.config.as_ref().filter(|file| project.workspace.readable(file.as_ref()).is_ok());
    project.choice = config.map_or(Choice::Settled, |file| Choice::Named(file.into()));
    let mut context = caller.for_project(project).configured()?;
    let options = &mut context.options;
    options.engines = stored.engines().to_vec();
    if let Some(seconds) = stored.browser.timeout.filter(|_| options.timeout.is_none()) {
        options.page_deadline = options.page_deadline.max(Duration::from_secs(seconds.min(86_400)));
    }
    Ok(context)
}

/// None if the caller's browser will do. What the caller names takes the place of what was stored, so that a login
/// can be renewed. The options of a shared browser are those of whoever started it, and do not.
pub fn launch_for(stored: &BrowserOptions, context: &Context) -> Result<Option<Launch>, Failure> {
    let running = &context.browser.launch;
    let mut asked = running.clone();
    if context.browser.is_in_background() {
        asked =
            Launch { storage_state: None, chrome_arg: Vec::new(), stealth: false, headed: false, ..asked };
    }
    // A run from another machine names programs that this one may have elsewhere.
    let program = |path: &Option<String>| path.as_ref().map(PathBuf::from).filter(|path| path.is_file());
    let earlier = Launch {
        storage_state: stored.storage_state.as_ref().map(PathBuf::from),
        chrome_arg: stored.chrome_arg.clone(),
        proxy: stored.proxy.clone(),
        insecure: stored.insecure,
        stealth: stored.stealth,
        headed: stored.headed,
        chromium: program(&stored.chromium),
        firefox: program(&stored.firefox),
        webkit: program(&stored.webkit),
        ..Launch::default()
    };
    // The profile is the driven page's alone, and only one browser can have it.
    let launch = Launch { profile: None, ..asked.over(&earlier) };
    let is_same = launch.storage_state == running.storage_state
        && launch.chrome_arg == running.chrome_arg
        && (launch.stealth, launch.headed) == (running.stealth, running.headed)
        && launch.other_browser(running).is_none();
    if is_same {
        return Ok(None);
    }
    check_usable(&launch, running, context).map(|()| Some(launch))
}

fn check_usable(launch: &Launch, running: &Launch, context: &Context) -> Result<(), Failure> {
    let refuse = |flag: &str, cause: &str| {
        let hint = format!("Give {flag} again, on the command line.");
        Err(Failure::new(format!("the audit was made with {flag}, {cause}"), hint))
    };
    let is_readable = |file: &Path| context.workspace().readable(file).is_ok();
    if launch.storage_state != running.storage_state
        && !launch.storage_state.as_deref().is_none_or(is_readable)
    {
        return refuse("--storage-state", "and that login cannot be read");
    }
    for (flag, values) in [("--proxy", launch.proxy.as_slice()), ("--chrome-arg", &launch.chrome_arg)] {
        if values.iter().any(|value| value.contains(MASK)) {
            return refuse(flag, "whose secret was not stored");
        }
    }
    // These can start any program, and an agent's store is not the server's command line.
    let programs = Launch { storage_state: None, stealth: false, proxy: None, ..launch.clone() };
    match programs.other_browser(running).filter(|_| context.workspace().is_confined) {
        Some(flag) => refuse(flag, "which this server was not started with"),
        None => Ok(()),
    }
}
