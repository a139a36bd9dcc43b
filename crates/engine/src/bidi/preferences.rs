//! What Firefox is set to, beyond what it chooses itself when it is automated.

use serde_json::{Map, Value};

const OFF: &[&str] = &[
    // What could get round a proxy.
    "network.proxy.failover_direct",
    "network.proxy.allow_bypass",
    "network.http.http3.enable",
    "network.webtransport.enabled",
    "network.predictor.enabled",
    "network.connectivity-service.enabled",
    "network.captive-portal-service.enabled",
    "media.peerconnection.ice.obfuscate_host_addresses",
    // Requests and prompts that are the browser's, and not the page's.
    "browser.chrome.site_icons",
    "network.auth.confirmAuth.enabled",
    "dom.security.https_first",
    "browser.fixup.alternate.enabled",
    "browser.translations.enable",
    "browser.ml.enable",
    "signon.rememberSignons",
    "devtools.jsonview.enabled",
    "general.smoothScroll",
    "accessibility.typeaheadfind.manual",
    "browser.cache.disk.enable",
    // Work for a person who is not there.
    "browser.newtabpage.enabled",
    "browser.newtab.preload",
    "browser.tabs.remote.separatePrivilegedContentProcess",
    "dom.ipc.processPrelaunch.enabled",
];

const ON: &[&str] = &[
    "network.proxy.allow_hijacking_localhost",
    "network.proxy.socks5_remote_dns",
    "network.dns.disablePrefetch",
    "media.peerconnection.ice.proxy_only",
    "widget.gtk.overlay-scrollbars.enabled",
    "pdfjs.disabled",
    "browser.pagethumbnails.capturing_disabled",
];

const NUMBERS: &[(&str, i64)] = &[
    // Scrollbars take no room, and are in no screenshot.
    ("ui.useOverlayScrollbars", 1),
    ("ui.scrollbarFadeBeginDelay", 0),
    ("ui.scrollbarFadeDuration", 0),
    // A light scheme and full motion, whatever the desktop prefers.
    ("layout.css.prefers-color-scheme.content-override", 1),
    ("ui.prefersReducedMotion", 0),
    // A mouse, which a headless browser does not claim to have.
    ("ui.primaryPointerCapabilities", 6),
    ("ui.allPointerCapabilities", 6),
    // Tab stops at links too, as it does not on macOS.
    ("accessibility.tabfocus", 7),
    ("network.http.speculative-parallel-limit", 0),
    // A page that is gone back to loads again, as in the other engines.
    ("browser.sessionhistory.max_total_viewers", 0),
];

/// For any Firefox that pages are opened in, a remote one too.
pub fn preferences() -> Map<String, Value> {
    let switches =
        OFF.iter().map(|name| (*name, false.into())).chain(ON.iter().map(|name| (*name, true.into())));
    let numbers = NUMBERS.iter().map(|(name, number)| (*name, Value::from(*number)));
    // No script can stop an animated GIF, and a screenshot must be the same every time.
    let all = switches.chain(numbers).chain([("image.animation_mode", "none".into())]);
    all.map(|(name, value)| (name.to_owned(), value)).collect()
}

/// Pages have a proxy of their own. All else is the browser's traffic, and goes to a port that nothing listens on.
pub fn for_own_profile() -> Map<String, Value> {
    let nowhere = [
        ("network.proxy.type", 1.into()),
        ("network.proxy.socks", "127.0.0.1".into()),
        ("network.proxy.socks_port", 1.into()),
        ("network.dns.disabled", true.into()),
    ];
    preferences().into_iter().chain(nowhere.map(|(name, value)| (name.to_owned(), value))).collect()
}
