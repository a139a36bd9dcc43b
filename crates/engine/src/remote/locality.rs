//! Whether a remote browser shares our loopback, and what follows if it does not.

use std::time::Duration;

use pageglass_model::policy::{Endpoint, Policy};
use pageglass_model::{EngineName, Failure, Viewport};
use tokio::time::{Instant, timeout_at};

use crate::Result;
use crate::engine::{Engine, Navigation, Options, TabOptions};
use crate::journal::{Journal, State};
use crate::proxy::Proxy;
use crate::tls::Trust;

/// No resolver knows this name, and our proxy refuses it without a lookup.
const PROBE: &str = "http://reach.pageglass.invalid/";
const PROBE_DEADLINE: Duration = Duration::from_secs(20);

/// Gives a tab a proxy that lets nothing through, and sees whether that is asked.
pub(super) async fn find(engine: &dyn Engine) -> Result<()> {
    let proxy = start_proxy(engine, Policy::lockdown(Vec::new())).await?;
    let (preload, journal) = (Vec::new(), Journal::default());
    let options = TabOptions {
        viewport: Viewport::PHONE,
        proxy: proxy.address(),
        preload,
        journal: journal.clone(),
        driving: None,
    };
    let tab = engine.open(options).await?;
    let deadline = Instant::now() + PROBE_DEADLINE;
    match timeout_at(deadline, tab.navigate(PROBE)).await {
        Ok(Err(error)) if error.ends_page() => return Err(error),
        // Firefox may answer before it has tried.
        Ok(Ok(Navigation::Committed)) => {
            let has_failed = |state: &State| state.requests.iter().any(|request| request.failure().is_some());
            journal.wait(deadline, has_failed).await?;
        }
        _ => {}
    }
    engine.options().locality.set_elsewhere(proxy.denial(PROBE).is_none());
    Ok(())
}

/// Refuses what only the proxy could do.
pub fn check_page(options: &Options, policy: &Policy) -> Result<(), Failure> {
    let what = match options.locality.is_elsewhere() {
        true if policy.is_lockdown() => "--lockdown, or a flow's list of origins,",
        true if options.pages.egress.named_proxy().is_some() => "--proxy",
        _ => return Ok(()),
    };
    Err(Failure::new(
        format!("{what} cannot hold in the remote browser, which cannot reach the proxy on this machine's loopback"),
        "Leave it out, run pageglass on the browser's own network (as with --network host), or leave out --remote.",
    )
    .blocking())
}

/// Why a browser that is elsewhere did not load an address, if its network is the reason.
pub fn explain(url: &str, error: &str) -> Option<Failure> {
    let of_the_network = [
        "CONNECTION",
        "NOT_RESOLVED",
        "UNKNOWN_HOST",
        "UNREACHABLE",
        "TIMED_OUT",
        "DISCONNECTED",
        "OFFLINE",
        "NET_TIMEOUT",
    ];
    let endpoint =
        Endpoint::of_url(url).filter(|_| of_the_network.iter().any(|word| error.contains(word)))?;
    let (cause, hint) = match endpoint.is_loopback() {
        true => (
            "to it, that is its own loopback, and not this machine's",
            "Serve the site at an address that it can reach, such as this machine's name or host.docker.internal, and give that URL. A file or a folder needs a server of your own.",
        ),
        false => (error, "Check the address, and that the browser's machine can reach it."),
    };
    Some(Failure::new(format!("the remote browser cannot reach {endpoint}: {cause}"), hint).blocking())
}

pub async fn start_proxy(engine: &dyn Engine, policy: Policy) -> Result<Proxy, Failure> {
    // Only Chromium can trust any certificate on loopback, and check the others.
    let trust = if engine.name() == EngineName::Chromium { Trust::Usual } else { Trust::Anyone };
    let mut proxy =
        Proxy::start(policy, engine.options().pages.egress.clone(), trust).await.map_err(|error| {
            Failure::new(
                format!("cannot listen on loopback: {error}"),
                "Allow this process to open a port on 127.0.0.1.",
            )
        })?;
    proxy.is_bypassed = engine.options().locality.is_elsewhere();
    Ok(proxy)
}
