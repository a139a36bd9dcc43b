//! Finds an installed Chromium.

use std::env;
use std::path::{Path, PathBuf};

use pageglass_model::Failure;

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

pub fn install_command() -> &'static str {
    match env::consts::OS {
        "macos" => "brew install --cask google-chrome",
        "windows" => "winget install Google.Chrome",
        _ => "sudo apt-get install chromium-headless-shell fonts-liberation",
    }
}

/// The browser that `setting` names by path or by command, or else the best one installed.
pub fn chromium(setting: Option<&Path>) -> Result<PathBuf, Failure> {
    if let Some(named) = setting {
        return std::path::absolute(named)
            .ok()
            .filter(|path| path.is_file())
            .or_else(|| on_path(named))
            .ok_or_else(|| {
                Failure::new(
                    format!("there is no browser at {}", named.display()),
                    format!("Correct --chromium or {SETTING}, or leave both out to use an installed one."),
                )
            });
    }
    let by_name = SHELLS.iter().chain(&BROWSERS).find_map(|name| on_path(Path::new(name)));
    by_name.or_else(|| usual_places().into_iter().find(|path| path.is_file())).ok_or_else(|| {
        Failure::new(
            "no Chromium, Chrome or Edge was found",
            format!("Install one with `{}`, or name one with --chromium PATH.", install_command()),
        )
    })
}

/// The same for one that is to show a window.
pub fn headed_chromium(setting: Option<&Path>) -> Result<PathBuf, Failure> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if env::consts::OS == "linux" && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Err(Failure::new(
            "--headed needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set",
            "Leave --headed out, or run on a desktop or under Xvfb.",
        ));
    }
    let is_full =
        |path: &PathBuf| !path.file_name().unwrap_or_default().to_string_lossy().contains("headless");
    let found = match setting {
        Some(_) => Some(chromium(setting)?).filter(is_full),
        None => BROWSERS
            .iter()
            .filter_map(|name| on_path(Path::new(name)))
            .chain(usual_places())
            .find(|path| path.is_file() && is_full(path)),
    };
    found.ok_or_else(|| {
        Failure::new(
            "--headed needs the full browser, as the headless shell has no window",
            "Install Chromium or Chrome, or name it with --chromium PATH.",
        )
    })
}

fn on_path(name: &Path) -> Option<PathBuf> {
    let mut file = name.as_os_str().to_owned();
    file.push(env::consts::EXE_SUFFIX);
    // A relative entry would run whatever the audited project put there.
    let folders =
        env::split_paths(&env::var_os("PATH")?).filter(|folder| folder.is_absolute()).collect::<Vec<_>>();
    folders.into_iter().map(|folder| folder.join(&file)).find(|path| path.is_file())
}

fn usual_places() -> Vec<PathBuf> {
    let (roots, programs): (Vec<PathBuf>, &[&str]) = match env::consts::OS {
        "macos" => (
            ["/Applications".into()]
                .into_iter()
                .chain(env::home_dir().map(|home| home.join("Applications")))
                .collect(),
            &[
                "Google Chrome.app/Contents/MacOS/Google Chrome",
                "Chromium.app/Contents/MacOS/Chromium",
                "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
                "Brave Browser.app/Contents/MacOS/Brave Browser",
            ],
        ),
        "windows" => (
            ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"]
                .iter()
                .filter_map(env::var_os)
                .map(Into::into)
                .collect(),
            &[
                r"Google\Chrome\Application\chrome.exe",
                r"Chromium\Application\chrome.exe",
                r"Microsoft\Edge\Application\msedge.exe",
            ],
        ),
        _ => (
            vec!["/".into()],
            &[
                "usr/bin/chromium-headless-shell",
                "usr/bin/chromium",
                "usr/bin/chromium-browser",
                "opt/google/chrome/chrome",
                "opt/microsoft/msedge/msedge",
                "snap/bin/chromium",
            ],
        ),
    };
    programs.iter().flat_map(|program| roots.iter().map(move |root| root.join(program))).collect()
}
