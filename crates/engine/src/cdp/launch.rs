//! Starts Chromium and connects to it.

use std::io;
use std::path::Path;
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::text::{plain, shorten};
use serde_json::json;
use tokio::process::Command;
use tokio::time::Instant;

use super::seats::Seats;
use super::{BROWSER_DEADLINE, Chromium, Ownership, arguments, pacer, storage};
use crate::discover::System;
use crate::engine::Options;
use crate::process::ProcessTree;
use crate::profile::Profile;
use crate::proxy::Gate;
use crate::scratch::{Scratch, record};
use crate::transport::{Channel, Connection};

/// `websocket` here opens a loopback port instead of the pipe, as on Windows.
#[cfg(unix)]
const TRANSPORT_SETTING: &str = "PAGEGLASS_TRANSPORT";

const FLAGS: &[&str] = &[
    "--hide-scrollbars",
    "--mute-audio",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    // The same pixels on every machine. Without a GPU, emulating one is far slower than not having one.
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    "--force-color-profile=srgb",
    "--force-device-scale-factor=1",
    "--disable-lcd-text",
    // Or a tall capture can keep strips of the 1 px layout that it passes through.
    "--disable-partial-raster",
    // No script can stop an animated GIF, and a screenshot must be the same every time.
    "--blink-settings=imageAnimationPolicy=2",
    "--disable-dev-shm-usage",
    // Measuring makes many short-lived objects.
    "--js-flags=--min-semi-space-size=32",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // Autofill would describe the page's forms to its vendor, over the page's own connections.
    "--disable-features=AutofillServerCommunication,Translate,OptimizationHints,MediaRouter,BackForwardCache,\
     HttpsUpgrades,PaintHolding",
    // Each page has a context of its own, for which no spare process would do.
    "--disable-features=SpareRendererForSitePerProcess",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    "--disable-quic",
    // Dev servers sign their own certificates.
    "--allow-insecure-localhost",
    // Without these, Chrome as an administrator and Edge start another process and exit.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
];

/// Which a headless browser does not claim to have. It is put in force anew for each picture beyond the viewport.
const MOUSE: &str =
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";

const ON_THIS_MACHINE: [&str; 2] = [
    "--no-startup-window",
    // The browser's own traffic goes nowhere: pages have a proxy, and nothing else resolves.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// The browser's own traffic shares a persistent profile's proxy, so its vendor's services are moved to a port
/// that it never connects to.
const NO_SERVICES: &[&str] = &[
    "--disable-features=NetworkTimeServiceQuerying",
    "--component-updater=url-source=http://127.0.0.1:1",
    "--gaia-url=http://127.0.0.1:1",
    "--google-base-url=http://127.0.0.1:1",
    "--gcm-checkin-url=http://127.0.0.1:1",
    "--disable-domain-reliability",
];

pub async fn launch(program: &Path, options: Options) -> Result<Chromium, Failure> {
    let refuse = |cause: String| {
        Failure::new(
            format!("the browser {} did not start: {cause}", program.display()),
            "Run `pageglass doctor`, or name another browser with --chromium PATH.",
        )
    };
    let (kept, gate) = match &options.profile {
        Some(path) => (
            Some(Profile::claim(path).await?),
            Some(Gate::start().await.map_err(|error| refuse(error.to_string()))?),
        ),
        None => (None, None),
    };
    let scratch = Scratch::for_profile(program)?;
    let profile = kept.as_ref().map_or(scratch.path(), Profile::path);
    let mut command = command(program, &scratch, profile);
    // Another program that times pages in this browser must get them as a visitor's browser draws them.
    let paces = pacer::is_offered_by(program) && !options.opens_port;
    command.args(flags(&options, gate.as_ref())).args(paces.then_some(pacer::FLAG));
    let limit = options.start_limit.unwrap_or(BROWSER_DEADLINE);
    let deadline = Instant::now() + limit;
    let (mut processes, channel) =
        spawn(command, options.opens_port, deadline).await.map_err(|error| refuse(error.to_string()))?;
    let _ = processes.id().map(|group| record::write(scratch.path(), group, profile));
    let greeted = match channel.map(Connection::over) {
        Some(connection) => {
            let greeting = connection.call(None, "Browser.getVersion", json!({}));
            let about = tokio::time::timeout_at(deadline, greeting).await.ok().and_then(Result::ok);
            about.and_then(|about| serde_json::from_str(about.get()).ok()).zip(Some(connection))
        }
        None => None,
    };
    let Some((about, connection)) = greeted else {
        processes.kill().await;
        if Instant::now() >= deadline {
            return Err(refuse(format!("it did not answer within {} s", limit.as_secs_f64())));
        }
        let log = processes.log();
        if log.iter().any(|line| lacks_sandbox(line)) {
            let is_in_container =
                ["/.dockerenv", "/run/.containerenv"].iter().any(|mark| Path::new(mark).exists())
                    || std::env::var_os("KUBERNETES_SERVICE_HOST").is_some();
            let hint = System::current().way_to_a_sandbox(is_in_container);
            return Err(Failure { hint, ..refuse("it has no usable sandbox".into()) });
        }
        let last_words =
            log.iter().rfind(|line| line.contains("FATAL")).or(log.iter().rfind(|line| !line.is_empty()));
        return Err(refuse(
            last_words.map_or("it did not answer as Chromium".into(), |line| shorten(&plain(line), 300)),
        ));
    };
    if let Some(cookies) = kept.as_ref().and_then(Profile::take_session_cookies) {
        storage::set_cookies(&connection, None, &cookies).await?;
    }
    let ownership = Ownership::Owner { processes: processes.into(), _scratch: scratch, kept };
    Ok(Chromium {
        seats: paces.then(|| Seats::new(program)),
        ..Chromium::over(connection, &about, options, ownership, gate)
    })
}

fn lacks_sandbox(line: &str) -> bool {
    ["No usable sandbox", "SUID sandbox helper", "Failed to move to new namespace"]
        .iter()
        .any(|words| line.contains(words))
}

fn flags(options: &Options, gate: Option<&Gate>) -> Vec<String> {
    let proxy = gate.map(|gate| format!("--proxy-server=socks5://{}", gate.address));
    let mut flags = ON_THIS_MACHINE.to_vec();
    match &proxy {
        Some(proxy) => flags.extend([proxy, "--proxy-bypass-list=<-loopback>"].iter().chain(NO_SERVICES)),
        None => flags.push("--no-proxy-server"),
    }
    arguments::merged(flags.into_iter().chain(portable_flags(options).iter().map(String::as_str)))
}

/// Those that hold on a Grid's node too.
pub fn portable_flags(options: &Options) -> Vec<String> {
    let mut flags = FLAGS.to_vec();
    flags.extend((!options.is_for_touch).then_some(MOUSE));
    // What an emulated viewport paints beyond the real window is never presented, and so never timed.
    flags.extend(["--headless", "--window-size=1920,1440"].iter().filter(|_| !options.headed));
    flags.extend(options.pages.egress.is_insecure.then_some("--ignore-certificate-errors"));
    flags.extend(options.stealth.then_some("--disable-blink-features=AutomationControlled"));
    arguments::merged(flags.into_iter().chain(options.arguments.iter().map(String::as_str)))
}

fn command(program: &Path, scratch: &Scratch, profile: &Path) -> Command {
    let mut command = Command::new(program);
    let mut profile_flag = std::ffi::OsString::from("--user-data-dir=");
    profile_flag.push(profile);
    command.arg(profile_flag);
    // Crash reports go by this, not by the flag, and would land in the user's own browser's folder.
    command.env("CHROME_CONFIG_HOME", scratch.path());
    #[cfg(unix)]
    {
        if rustix::process::geteuid().is_root() {
            command.arg("--no-sandbox");
        }
        // Its temporary files then go with that folder. One is a socket, whose path must stay short.
        if scratch.path().as_os_str().len() < 56 {
            command.env("TMPDIR", scratch.path());
        }
    }
    command
}

pub fn announced_url(processes: &ProcessTree) -> Option<String> {
    processes.log().iter().find_map(|line| Some(line.strip_prefix("DevTools listening on ")?.to_owned()))
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "without the pipe, there is always a port"))]
async fn spawn(
    mut command: Command,
    opens_port: bool,
    deadline: Instant,
) -> io::Result<(ProcessTree, Option<Channel>)> {
    #[cfg(unix)]
    let pipe = Channel::pipe(command.arg("--remote-debugging-pipe"))?;
    #[cfg(unix)]
    if !opens_port && std::env::var_os(TRANSPORT_SETTING).is_none_or(|transport| transport != "websocket") {
        return Ok((ProcessTree::spawn(command)?, Some(pipe)));
    }
    command.arg("--remote-debugging-port=0");
    let processes = ProcessTree::spawn(command)?;
    #[cfg(unix)]
    pipe.hold_open();
    while !processes.has_ended() && Instant::now() < deadline {
        if let Some(url) = announced_url(&processes) {
            let channel = tokio::time::timeout_at(deadline, Channel::websocket(&url)).await??;
            return Ok((processes, Some(channel)));
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Ok((processes, None))
}
