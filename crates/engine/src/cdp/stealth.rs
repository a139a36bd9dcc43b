//! The user agent and client hints of the same browser with a window.

use std::env::consts::{ARCH, OS};

use serde_json::{Value, json};

use super::text_of;

/// `about` is the browser's answer to `Browser.getVersion`.
pub fn user_agent(about: &Value) -> Value {
    let product = text_of(&about["product"]);
    let full = product.rsplit('/').next().unwrap_or_default();
    let major = full.split('.').next().unwrap_or_default();
    let brands = |version, filler| json!([{ "brand": "Chromium", "version": version }, { "brand": "Not.A/Brand", "version": filler }]);
    let platform = match OS {
        "macos" => "macOS",
        "windows" => "Windows",
        _ => "Linux",
    };
    json!({
        "userAgent": text_of(&about["userAgent"]).replace("HeadlessChrome", "Chrome").replace(full, &format!("{major}.0.0.0")),
        "acceptLanguage": "en-US,en",
        "userAgentMetadata": {
            "brands": brands(major, "99"),
            "fullVersionList": brands(full, "99.0.0.0"),
            "platform": platform,
            "platformVersion": "",
            "architecture": if ARCH == "aarch64" { "arm" } else { "x86" },
            "bitness": "64",
            "model": "",
            "mobile": false,
        },
    })
}
