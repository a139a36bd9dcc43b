//! Devices and networks by name.

use pageglass_engine::engine::{Emulation, Throttling};
use pageglass_model::{Failure, Viewport};

const IPHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 \
    (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1";
const IPAD: &str = "Mozilla/5.0 (iPad; CPU OS 18_0 like Mac OS X) AppleWebKit/605.1.15 \
    (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1";
const ANDROID_PHONE: &str = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 \
    (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36";
const ANDROID_TABLET: &str = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 \
    (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";

/// Names, the screen in CSS pixels, its scale, and the user agent. All of them have touch.
const DEVICES: [(&[&str], u32, u32, f64, &str); 13] = [
    (&["iPhone SE"], 375, 667, 2.0, IPHONE),
    (&["iPhone X", "phone", "mobile"], 375, 812, 3.0, IPHONE),
    (&["iPhone 14", "iPhone 13", "iPhone 13 Pro", "iPhone 12", "iPhone 12 Pro"], 390, 844, 3.0, IPHONE),
    (&["iPhone 15", "iPhone 16", "iPhone 15 Pro", "iPhone 14 Pro", "iPhone"], 393, 852, 3.0, IPHONE),
    (&["iPhone 15 Pro Max", "iPhone 14 Pro Max"], 430, 932, 3.0, IPHONE),
    (&["Pixel 5"], 393, 851, 2.75, ANDROID_PHONE),
    (&["Pixel 7", "Pixel 8", "Pixel", "Android"], 412, 915, 2.625, ANDROID_PHONE),
    (&["Galaxy S24", "Galaxy S23", "Galaxy"], 360, 780, 3.0, ANDROID_PHONE),
    (&["iPad Mini", "tablet"], 768, 1024, 2.0, IPAD),
    (&["iPad Air", "iPad"], 820, 1180, 2.0, IPAD),
    (&["iPad Pro 11"], 834, 1194, 2.0, IPAD),
    (&["iPad Pro"], 1024, 1366, 2.0, IPAD),
    (&["Galaxy Tab S4"], 712, 1138, 2.25, ANDROID_TABLET),
];

/// Case, spaces and hyphens do not count.
fn key(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

/// Replaces all that an earlier device set.
pub fn with_device(name: &str, old: Emulation) -> Result<Emulation, Failure> {
    let bare = Emulation {
        device: None,
        viewport: None,
        scale: None,
        mobile: false,
        touch: false,
        user_agent: None,
        ..old
    };
    if matches!(key(name).as_str(), "desktop" | "none") {
        return Ok(bare);
    }
    let mut all = DEVICES.iter().flat_map(|device| device.0.iter().map(move |own| (own, device)));
    let (own, &(_, width, height, scale, agent)) =
        all.find(|(own, _)| key(own) == key(name)).ok_or_else(|| {
            let known = DEVICES.map(|device| device.0[0]).join(", ");
            Failure::new(
                format!("there is no device {name:?}"),
                format!("Give a viewport, or one of: {known}, desktop."),
            )
        })?;
    Ok(Emulation {
        device: Some((*own).into()),
        viewport: Some(Viewport { width, height }),
        scale: Some(scale),
        touch: true,
        user_agent: Some(agent.into()),
        ..bare
    })
}

pub fn network(name: &str) -> Result<Option<Throttling>, Failure> {
    let slowed = |latency_ms, down, up| {
        Ok(Some(Throttling { offline: false, latency_ms, download_kbps: Some(down), upload_kbps: Some(up) }))
    };
    match key(name).as_str() {
        "none" | "online" | "off" | "nothrottling" => Ok(None),
        "offline" => Ok(Some(Throttling { offline: true, ..Throttling::default() })),
        "slow3g" | "3g" => slowed(2000.0, 400.0, 400.0),
        "fast3g" | "slow4g" => slowed(562.5, 1440.0, 675.0),
        "4g" | "fast4g" => slowed(165.0, 8100.0, 1350.0),
        _ => Err(Failure::new(
            format!("there is no network {name:?}"),
            "Give offline, slow-3g, fast-3g, 4g or none.",
        )),
    }
}
