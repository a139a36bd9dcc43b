//! Finds the installed browsers.

mod system;

use std::collections::HashSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use pageglass_model::{EngineName, Failure};
pub use system::System;

pub const SETTING: &str = "PAGEGLASS_CHROMIUM";

/// The headless shell starts in a third of the time, with half the memory.
const SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const BROWSERS: [&str; 8] = [
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "brave-browser",
];

/// The browser that `setting` names by path or by command, or else all that are installed, the best first.
pub fn chromium(setting: Option<&Path>) -> Result<Vec<PathBuf>, Failure> {
    let names = [&SHELLS[..], &BROWSERS].concat();
    find(EngineName::Chromium, "Chromium, Chrome or Edge", setting, &names, usual_places())
}

pub fn firefox(setting: Option<&Path>) -> Result<Vec<PathBuf>, Failure> {
    let places = match env::consts::OS {
        "macos" => below(&application_folders(), &["Firefox.app/Contents/MacOS/firefox"]),
        "windows" => below(&program_folders(|name| env::var_os(name)), &[r"Mozilla Firefox\firefox.exe"]),
        _ => vec!["/snap/bin/firefox".into()],
    };
    find(EngineName::Firefox, "Firefox", setting, &["firefox", "firefox-esr"], places)
}

pub fn webkit_driver(setting: Option<&Path>) -> Result<Vec<PathBuf>, Failure> {
    let names = ["WebKitWebDriver", "safaridriver"];
    find(EngineName::Webkit, "WebKitWebDriver or safaridriver", setting, &names, Vec::new())
}

/// One at least.
fn find(
    engine: EngineName,
    what: &str,
    setting: Option<&Path>,
    names: &[&str],
    places: Vec<PathBuf>,
) -> Result<Vec<PathBuf>, Failure> {
    if let Some(named) = setting {
        let found = std::path::absolute(named).ok().filter(|path| path.is_file());
        return found.or_else(|| on_path(named)).map(|found| vec![found]).ok_or_else(|| {
            let variable = format!("PAGEGLASS_{}", engine.name().to_uppercase());
            Failure::new(
                format!("there is no browser at {}", named.display()),
                format!("Correct --{engine} or {variable}, or leave both out to use an installed one."),
            )
        });
    }
    let mut seen = HashSet::new();
    // Every snap's command is a link to one program, so the name counts too.
    let identity = |path: &Path| Some((dunce::canonicalize(path).ok()?, path.file_name()?.to_owned()));
    let found = names.iter().flat_map(|name| all_on_path(Path::new(name))).chain(places);
    let found: Vec<_> = found.filter(|path| path.is_file() && seen.insert(identity(path))).collect();
    match found.is_empty() {
        false => Ok(found),
        true => Err(Failure::new(
            format!("no {what} was found"),
            format!("{}, or name one with --{engine} PATH.", System::current().way_to_install(engine)),
        )),
    }
}

/// The snap that this program starts, if it is one. Ubuntu's `firefox` and `chromium-browser` are scripts that do.
pub(crate) fn snap_of(program: &Path) -> Option<&'static str> {
    const MAX_SCRIPT_BYTES: u64 = 16 << 10;
    let is_short = program.metadata().is_ok_and(|file| file.len() <= MAX_SCRIPT_BYTES);
    let script = is_short.then(|| std::fs::read_to_string(program).ok()).flatten().unwrap_or_default();
    ["firefox", "chromium"].into_iter().find(|name| {
        let command = format!("/snap/bin/{name}");
        program.to_string_lossy().ends_with(&command) || script.contains(&command)
    })
}

pub fn require_display() -> Result<(), Failure> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if env::consts::OS == "linux" && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Err(Failure::new(
            "--headed needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set",
            "Leave --headed out, or run on a desktop or under Xvfb. An MCP client may pass DISPLAY on only if the server's `env` has it.",
        ));
    }
    Ok(())
}

/// Those that can show a window.
pub fn headed_chromium(setting: Option<&Path>) -> Result<Vec<PathBuf>, Failure> {
    require_display()?;
    let mut found = chromium(setting)?;
    found.retain(|path| !path.file_name().unwrap_or_default().to_string_lossy().contains("headless"));
    Some(found).filter(|found| !found.is_empty()).ok_or_else(|| {
        Failure::new(
            "--headed needs the full browser, as the headless shell has no window",
            "Install Chromium or Chrome, or name it with --chromium PATH.",
        )
    })
}

/// On Windows, with any extension of `PATHEXT`.
pub fn on_path(name: &Path) -> Option<PathBuf> {
    all_on_path(name).next()
}

fn all_on_path(name: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    // A relative entry would run whatever the audited project put there.
    let folders = env::join_paths(env::split_paths(&folders).filter(|folder| folder.is_absolute())).ok();
    which::which_in_global(name, folders).into_iter().flatten()
}

fn usual_places() -> Vec<PathBuf> {
    match env::consts::OS {
        "macos" => below(
            &application_folders(),
            &[
                "Google Chrome.app/Contents/MacOS/Google Chrome",
                "Chromium.app/Contents/MacOS/Chromium",
                "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
                "Brave Browser.app/Contents/MacOS/Brave Browser",
            ],
        ),
        "windows" => below(
            &program_folders(|name| env::var_os(name)),
            &[
                r"Google\Chrome\Application\chrome.exe",
                r"Chromium\Application\chrome.exe",
                r"Microsoft\Edge\Application\msedge.exe",
            ],
        ),
        _ => below(
            &["/".into()],
            &[
                "usr/bin/chromium-headless-shell",
                "usr/bin/chromium",
                "usr/bin/chromium-browser",
                "usr/bin/google-chrome",
                "opt/google/chrome/chrome",
                "opt/microsoft/msedge/msedge",
                "snap/bin/chromium",
            ],
        ),
    }
}

fn below(roots: &[PathBuf], programs: &[&str]) -> Vec<PathBuf> {
    programs.iter().flat_map(|program| roots.iter().map(move |root| root.join(program))).collect()
}

fn application_folders() -> Vec<PathBuf> {
    ["/Applications".into()]
        .into_iter()
        .chain(env::home_dir().map(|home| home.join("Applications")))
        .collect()
}

/// Edge is in `Program Files (x86)`, whose variable the MCP SDKs do not pass on.
fn program_folders(variable: impl Fn(&str) -> Option<OsString>) -> Vec<PathBuf> {
    let drive = variable("SystemDrive").unwrap_or("C:".into()).display().to_string();
    let usual = ["Program Files", "Program Files (x86)"].map(|name| format!(r"{drive}\{name}").into());
    let named = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"].into_iter().filter_map(variable);
    named.chain(usual).map(PathBuf::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edge_is_looked_for_with_the_variables_that_an_mcp_client_passes_on() {
        let passed = [("SYSTEMDRIVE", "D:"), ("PROGRAMFILES", r"D:\Program Files")];
        let variable = |name: &str| {
            passed.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.into())
        };
        assert!(program_folders(variable).contains(&r"D:\Program Files (x86)".into()));
    }
}
