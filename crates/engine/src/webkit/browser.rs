//! One MiniBrowser with its screen, its driver and its home. We start it ourselves, since one that the driver starts
//! cannot have an inspector.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, fs, io};

use futures_util::future::join_all;
use pageglass_model::text::{plain, shorten};
use pageglass_model::{EngineName, Failure};
use serde_json::json;
use tokio::process::Command;
use tokio::time::Instant;

use super::display::Display;
use super::driver::Driver;
use super::ports;
use crate::discover::{System, on_path};
use crate::process::ProcessTree;
use crate::proxy::{ControlPort, Gate, Passage};
use crate::scratch::{PROFILE_PREFIX, Scratch};
use crate::{discover, locked};

pub const START_DEADLINE: Duration = Duration::from_secs(30);

const FLAGS: &[&str] = &[
    "--automation",
    "--enable-developer-extras=true",
    "--enable-page-cache=false",
    "--enable-smooth-scrolling=false",
    "--enable-tabs-to-links=true",
    // Both would go round the proxy.
    "--enable-webrtc=false",
    "--features=-LinkDNSPrefetch",
];

const VARIABLES: &[(&str, &str)] = &[
    // The same pixels on every machine. Without a GPU, emulating one is far slower than not having one.
    ("WEBKIT_DISABLE_COMPOSITING_MODE", "1"),
    ("WEBKIT_SKIA_ENABLE_CPU_RENDERING", "1"),
    ("GDK_SCALE", "1"),
    ("GDK_DPI_SCALE", "1"),
    ("GTK_THEME", "Adwaita"),
    ("GTK_OVERLAY_SCROLLING", "1"),
    // Nothing of the user's desktop is read or woken.
    ("GSETTINGS_BACKEND", "memory"),
    ("DBUS_SESSION_BUS_ADDRESS", "disabled:"),
    ("GIO_USE_VFS", "local"),
    ("NO_AT_BRIDGE", "1"),
];

/// The toolbar would keep the window from becoming as narrow as a phone.
const NARROW_TOOLBAR: &str = "* { min-width: 0; padding: 0; margin: 0; border-width: 0; transition: none }
toolbar * { font-size: 1px }";

pub struct Programs {
    driver: PathBuf,
    browser: PathBuf,
    /// None if the windows are to be seen.
    xvfb: Option<PathBuf>,
}

impl Programs {
    pub fn find(driver: &Path, is_headed: bool) -> Result<Self, Failure> {
        let missing = |what: &str| {
            let hint = format!("{}.", System::current().way_to_install(EngineName::Webkit));
            Failure::new(format!("webkit needs {what}, which was not found"), hint)
        };
        let xvfb = match is_headed {
            true => discover::require_display().map(|()| None)?,
            false => Some(on_path(Path::new("Xvfb")).ok_or_else(|| missing("Xvfb"))?),
        };
        let browser = mini_browser(driver).ok_or_else(|| missing("WebKitGTK's MiniBrowser"))?;
        Ok(Self { driver: driver.to_owned(), browser, xvfb })
    }
}

/// It is on no PATH, but among the libraries of the driver's prefix.
fn mini_browser(driver: &Path) -> Option<PathBuf> {
    let (driver, multiarch) =
        (dunce::canonicalize(driver).ok()?, format!("lib/{}-linux-gnu", env::consts::ARCH));
    let prefixes = driver.ancestors().nth(2).into_iter().chain([Path::new("/usr")]);
    let folders = prefixes.flat_map(|prefix| [&multiarch, "libexec", "lib"].map(|name| prefix.join(name)));
    let mut places = folders.flat_map(|folder| {
        ["webkit2gtk-4.1", "webkit2gtk-4.0"].map(|api| folder.join(api).join("MiniBrowser"))
    });
    places.find(|place| place.is_file())
}

pub struct Browser {
    pub driver: Arc<Driver>,
    pub inspector_port: u16,
    pub process_id: Option<u32>,
    pub has_own_screen: bool,
    /// The inspector's numbers of the windows that have had a tab.
    pub inspected: Mutex<Vec<u32>>,
    /// WebDriver's names of the same. It is held while one is added.
    pub windows: tokio::sync::Mutex<Vec<String>>,
    gate: Gate,
    passage: Mutex<Option<Passage>>,
    _barred: [ControlPort; 3],
    /// In this order, so that the processes end before their home is removed.
    remains: Mutex<Option<(Vec<ProcessTree>, Scratch)>>,
}

impl Browser {
    pub async fn start(programs: &Programs) -> Result<Self, Failure> {
        let started = match Self::try_start(programs).await {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => Self::try_start(programs).await,
            outcome => outcome,
        };
        started.map_err(|cause| {
            Failure::new(
                format!("the browser {} did not start: {cause}", programs.browser.display()),
                "Run `pageglass doctor`, or name another driver with --webkit PATH.",
            )
            .blocking()
        })
    }

    async fn try_start(programs: &Programs) -> io::Result<Self> {
        let (home, gate) = (Scratch::create(&env::temp_dir(), PROFILE_PREFIX)?, Gate::start().await?);
        let display = match &programs.xvfb {
            Some(xvfb) => Some(Display::start(xvfb, home.path()).await?),
            None => None,
        };
        let inspector_port = ports::free()?;
        let mut command = command(&programs.browser, home.path(), display.as_ref())?;
        command.arg(format!("--proxy=socks5://{}", gate.address));
        command.env("WEBKIT_INSPECTOR_HTTP_SERVER", format!("127.0.0.1:{inspector_port}"));
        let browser = ProcessTree::spawn_tethered(command)?;
        // Beside the port that it is given, it opens one of its own choice, which is the one for a driver.
        let target = listening("it", &browser, |open| {
            open.iter().copied().find(|port| *port != inspector_port && open.contains(&inspector_port))
        });
        let (target, driver_port) = (target.await?, ports::free()?);
        let mut command = Command::new(&programs.driver);
        command.args([format!("--port={driver_port}"), format!("--target=127.0.0.1:{target}")]);
        command
            .arg("--host=127.0.0.1")
            .env("GIO_USE_PROXY_RESOLVER", "dummy")
            .envs(VARIABLES.iter().copied());
        let server = ProcessTree::spawn_tethered(command)?;
        listening("its driver", &server, |open| open.contains(&driver_port).then_some(())).await?;
        // It trusts all certificates or none, so the page's proxy checks them.
        let wanted = json!({ "pageLoadStrategy": "none", "unhandledPromptBehavior": "ignore", "acceptInsecureCerts": true });
        let driver = Driver::connect(driver_port, wanted).await.map_err(io::Error::other)?;
        let (process_id, has_own_screen) = (browser.id(), display.is_some());
        let processes = [server, browser].into_iter().chain(display.map(|display| display.server));
        Ok(Self {
            driver: Arc::new(driver),
            inspector_port,
            process_id,
            has_own_screen,
            inspected: Mutex::default(),
            windows: Default::default(),
            gate,
            passage: Mutex::default(),
            _barred: [inspector_port, target, driver_port].map(ControlPort::new),
            remains: Some((processes.collect(), home)).into(),
        })
    }

    /// Until then, it can reach nothing.
    pub fn lead_to(&self, proxy: SocketAddr) {
        *locked(&self.passage) = Some(self.gate.lead_to(proxy));
    }

    pub async fn end(&self) {
        let Some((mut processes, _home)) = locked(&self.remains).take() else { return };
        join_all(processes.iter_mut().map(ProcessTree::kill)).await;
    }
}

fn command(program: &Path, home: &Path, display: Option<&Display>) -> io::Result<Command> {
    let theme = home.join("gtk-3.0");
    fs::create_dir(&theme)?;
    fs::write(theme.join("gtk.css"), NARROW_TOOLBAR)?;
    let mut command = Command::new(program);
    command.args(FLAGS).envs(VARIABLES.iter().copied());
    for name in ["HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
        command.env(name, home);
    }
    match display {
        Some(Display { name, authority, .. }) => {
            command.env("DISPLAY", name).env("XAUTHORITY", authority).env("GDK_BACKEND", "x11");
            command.env("XDG_RUNTIME_DIR", home).env_remove("WAYLAND_DISPLAY");
        }
        // The key to the user's screen may be in the home that it no longer has.
        None if env::var_os("XAUTHORITY").is_none() => {
            command.envs(env::home_dir().map(|own| ("XAUTHORITY", own.join(".Xauthority"))));
        }
        None => {}
    }
    Ok(command)
}

async fn listening<T>(who: &str, program: &ProcessTree, pick: impl Fn(&[u16]) -> Option<T>) -> io::Result<T> {
    until_ready(who, program, || pick(&ports::of_process(program.id()))).await
}

/// Asks until there is an answer, or the program has ended or is late.
pub async fn until_ready<T>(who: &str, program: &ProcessTree, ask: impl Fn() -> Option<T>) -> io::Result<T> {
    let deadline = Instant::now() + START_DEADLINE;
    loop {
        let has_ended = program.has_ended();
        if let Some(answer) = ask() {
            return Ok(answer);
        }
        let log = program.log();
        if log.iter().any(|line| line.contains("already in use")) {
            return Err(io::ErrorKind::AddrInUse.into());
        }
        if has_ended || Instant::now() > deadline {
            let last_words = log.iter().rfind(|line| !line.is_empty());
            let cause = last_words.map_or("gave no answer".into(), |line| format!("said: {}", plain(line)));
            return Err(io::Error::other(format!("{who} {}", shorten(&cause, 300))));
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
