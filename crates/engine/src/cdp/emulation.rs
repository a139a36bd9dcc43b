//! An emulation, as the protocol's calls.

use pageglass_model::Viewport;
use serde_json::{Value, json};

use super::observing::Calls;
use crate::engine::{Emulation, Throttling};

const TIMEZONE: &str = "Emulation.setTimezoneOverride";
const LOCALE: &str = "Emulation.setLocaleOverride";
/// The oldest that we have seen take `offline` in a rule. The call that older ones need is deprecated.
const FIRST_WITH_NETWORK_RULES: u32 = 156;

/// One session of a process holds these for all of it, and must let go before they can change.
pub fn releases() -> Calls {
    vec![(TIMEZONE, json!({ "timezoneId": "" })), (LOCALE, json!({}))]
}

/// What the browser may refuse comes first, so that the page has seen nothing by then.
pub fn calls(emulation: &Emulation, disguise: Option<&Value>, major_version: u32) -> Calls {
    let text = |value: &Option<String>| value.clone().unwrap_or_default();
    let features = json!([
        { "name": "prefers-color-scheme", "value": text(&emulation.color_scheme) },
        { "name": "prefers-reduced-motion", "value": text(&emulation.reduced_motion) },
        { "name": "forced-colors", "value": if emulation.forced_colors { "active" } else { "" } },
    ]);
    let mut calls = vec![
        (TIMEZONE, json!({ "timezoneId": text(&emulation.timezone) })),
        (LOCALE, emulation.locale.as_ref().map_or(json!({}), |locale| json!({ "locale": locale }))),
        ("Emulation.setUserAgentOverride", user_agent(emulation, disguise)),
        ("Emulation.setEmulatedMedia", json!({ "features": features })),
        touch(emulation.touch),
        ("Emulation.setCPUThrottlingRate", json!({ "rate": emulation.cpu.unwrap_or(1.0) })),
        match emulation.geolocation {
            Some(position) => ("Emulation.setGeolocationOverride", json!(position)),
            None => ("Emulation.clearGeolocationOverride", json!({})),
        },
    ];
    calls.extend(network(emulation.network.unwrap_or_default(), major_version));
    calls
}

pub fn touch(is_on: bool) -> (&'static str, Value) {
    ("Emulation.setTouchEmulationEnabled", json!({ "enabled": is_on, "maxTouchPoints": 5 }))
}

fn network(
    Throttling { offline, latency_ms, download_kbps, upload_kbps }: Throttling,
    major_version: u32,
) -> Calls {
    let bytes_a_second = |kbps: Option<f64>| kbps.map_or(-1.0, |kbps| kbps * 1000.0 / 8.0);
    let state = json!({ "offline": offline, "latency": latency_ms,
        "downloadThroughput": bytes_a_second(download_kbps), "uploadThroughput": bytes_a_second(upload_kbps) });
    if major_version < FIRST_WITH_NETWORK_RULES {
        return vec![("Network.emulateNetworkConditions", state)];
    }
    let mut rule = state.clone();
    rule["urlPattern"] = "".into();
    let rules = json!({ "matchedNetworkConditions": [rule], "emulateOfflineServiceWorker": offline });
    vec![("Network.emulateNetworkConditionsByRule", rules), ("Network.overrideNetworkState", state)]
}

/// An empty one leaves the browser's own. Under `--stealth`, its disguise stands in for that.
fn user_agent(emulation: &Emulation, disguise: Option<&Value>) -> Value {
    let agent = emulation.user_agent.as_deref().unwrap_or_default();
    let mut params = disguise.filter(|_| agent.is_empty()).cloned().unwrap_or(json!({ "userAgent": agent }));
    if let Some(locale) = &emulation.locale {
        params["acceptLanguage"] = locale.as_str().into();
    }
    if let Some(platform) = ["iPhone", "iPad"].into_iter().find(|name| agent.contains(name)) {
        params["platform"] = platform.into();
    } else if agent.contains("Android") {
        params["platform"] = "Linux armv81".into();
        params["userAgentMetadata"] = json!({ "platform": "Android", "platformVersion": "", "architecture": "",
            "model": "", "mobile": agent.contains("Mobile") });
    }
    params
}

pub fn metrics(emulation: &Emulation, Viewport { width, height }: Viewport) -> (&'static str, Value) {
    let mut params = json!({ "width": width, "height": height,
        "deviceScaleFactor": emulation.scale.unwrap_or(1.0), "mobile": emulation.mobile && !emulation.is_measured });
    if emulation.touch || emulation.mobile {
        (params["screenWidth"], params["screenHeight"]) = (width.into(), height.into());
        params["screenOrientation"] = match width > height {
            true => json!({ "type": "landscapePrimary", "angle": 90 }),
            false => json!({ "type": "portraitPrimary", "angle": 0 }),
        };
    }
    ("Emulation.setDeviceMetricsOverride", params)
}
