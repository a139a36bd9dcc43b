//! Finds the installed browsers.

use std::env;
use std::path::{Path, PathBuf};

use pageglass_model::{EngineName, Failure};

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

pub fn install_command(engine: EngineName) -> &'static str {
    match (engine, env::consts::OS) {
        (EngineName::Chromium, "macos") => "brew install --cask google-chrome",
        (EngineName::Chromium, "windows") => "winget install Google.Chrome",
        (EngineName::Chromium, _) => "sudo apt-get install chromium-headless-shell fonts-liberation",
        (EngineName::Firefox, "macos") => "brew install --cask firefox",
        (EngineName::Firefox, "windows") => "winget install Mozilla.Firefox",
        (EngineName::Firefox, _) => "sudo apt-get install firefox-esr",
        (EngineName::Webkit, "macos") => "safaridriver --enable",
        (EngineName::Webkit, _) => "sudo apt-get install webkit2gtk-driver xvfb",
    }
}

/// The browser that `setting` names by path or by command, or else the best one installed.
pub fn chromium(setting: Option<&Path>) -> Result<PathBuf, Failure> {
    let names = [&SHELLS[..], &BROWSERS].concat();
    find(EngineName::Chromium, "Chromium, Chrome or Edge", setting, &names, usual_places())
}

pub fn firefox(setting: Option<&Path>) -> Result<PathBuf, Failure> {
    let on_windows =
        env::var_os("ProgramFiles").map(|root| Path::new(&root).join(r"Mozilla Firefox\firefox.exe"));
    let places = on_windows.into_iter().chain(["/Applications/Firefox.app/Contents/MacOS/firefox".into()]);
    find(EngineName::Firefox, "Firefox", setting, &["firefox", "firefox-esr"], places.collect())
}

pub fn webkit_driver(setting: Option<&Path>) -> Result<PathBuf, Failure> {
    let names = ["WebKitWebDriver", "safaridriver"];
    find(EngineName::Webkit, "WebKitWebDriver or safaridriver", setting, &names, Vec::new())
}

fn find(
    engine: EngineName,
    what: &str,
    setting: Option<&Path>,
    names: &[&str],
    places: Vec<PathBuf>,
) -> Result<PathBuf, Failure> {
    if let Some(named) = setting {
        let found = std::path::absolute(named).ok().filter(|path| path.is_file());
        return found.or_else(|| on_path(named)).ok_or_else(|| {
            let variable = format!("PAGEGLASS_{}", engine.name().to_uppercase());
            Failure::new(
                format!("there is no browser at {}", named.display()),
                format!("Correct --{engine} or {variable}, or leave both out to use an installed one."),
            )
        });
    }
    let by_name = names.iter().find_map(|name| on_path(Path::new(name)));
    by_name.or_else(|| places.into_iter().find(|path| path.is_file())).ok_or_else(|| {
        Failure::new(
            format!("no {what} was found"),
            format!("Install one with `{}`, or name one with --{engine} PATH.", install_command(engine)),
        )
    })
}

pub fn require_display() -> Result<(), Failure> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if env::consts::OS == "linux" && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        return Err(Failure::new(
            "--headed needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set",
            "Leave --headed out, or run on a desktop or under Xvfb.",
        ));
    }
    Ok(())
}

/// A Chromium that is to show a window.
pub fn headed_chromium(setting: Option<&Path>) -> Result<PathBuf, Failure> {
    require_display()?;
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

pub(crate) fn on_path(name: &Path) -> Option<PathBuf> {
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
