//! A visual-qa.config.json as a config of ours.

mod extras;

use std::path::Path;

pub use extras::{Browser, Evidence, Extras};
use pageglass_model::Failure;
use pageglass_model::run::DEFAULT_STATE;
use pageglass_store::json_file::{JsonFile, items, nearest_key, words};
use serde_json::{Map, Value, json};
use url::Url;

pub const FILES: [&str; 4] =
    ["visual-qa.config.json", ".visual-qa.config.json", ".visual-qa/config.json", ".visual-qa.json"];

/// By its place in the file, where `*` is an index, the keys that an object may have.
const KEYS: &[(&str, &str)] = &[
    (
        "",
        "$schema version name baseUrl preview routes viewports security redaction browser vision axe compare capture storage rules",
    ),
    ("/preview", "command url cwd env readyTimeoutMs terminateTimeoutMs"),
    ("/routes/*", "path name scenarios"),
    ("/routes/*/scenarios/*", "name description actions storageState readySelector settleMs"),
    ("/routes/*/scenarios/*/actions/*", "type selector value redact key state ms"),
    ("/viewports/*", "name width height deviceScaleFactor isMobile hasTouch"),
    ("/security", "allowRemote allowedHosts blockRequestsToOtherOrigins blockLinkLocal"),
    ("/redaction", "selectors patterns replacement"),
    (
        "/browser",
        "headless executablePath channel locale timezoneId colorScheme reducedMotion launchTimeoutMs navigationTimeoutMs stabilityAttempts stabilityDelayMs",
    ),
    ("/vision", "adapter designBrief allowScreenshots"),
    ("/axe", "enabled tags maxViolations"),
    ("/compare", "threshold maxDiffRatio regionMinPixels"),
    ("/capture", "fullPage viewportScreenshot semantic ariaSnapshot axe maxSemanticElements maxTextLength"),
    ("/storage", "root keepRuns"),
    (
        "/rules",
        "runtimeErrors accessibility contrast responsiveOverflow typography imagery affordance headingStructure overlappingText minFontSizePx minTapTargetPx maxSemanticElementsForOverlap",
    ),
];

/// Each switch of theirs, and the rules and categories of ours that it turns off.
const SWITCHES: &[(&str, &str)] = &[
    ("/rules/runtimeErrors", "runtime network"),
    ("/rules/accessibility", AXE_RULES),
    ("/axe/enabled", AXE_RULES),
    ("/capture/axe", AXE_RULES),
    ("/rules/contrast", "contrast_low a11y_colorblind_risk"),
    ("/rules/responsiveOverflow", "layout_overflow layout_clipped layout_protrusion"),
    ("/rules/typography", "text_tiny"),
    ("/rules/imagery", "content_broken_image image_distorted image_oversized img_missing_alt"),
    ("/rules/affordance", "tap_target_small"),
    ("/rules/headingStructure", "heading_level_skip seo_missing_h1 seo_multiple_h1"),
    ("/rules/overlappingText", "layout_overlap"),
];
const AXE_RULES: &str =
    "a11y_axe_violation a11y_missing_name a11y_missing_form_label a11y_duplicate_landmark";

pub fn is_one(path: &Path, value: &Value) -> bool {
    let has_scenarios = items(&value["routes"]).iter().any(|route| route.get("scenarios").is_some());
    FILES.iter().any(|name| path.ends_with(name))
        || has_scenarios
        || ["security", "axe", "compare", "capture", "storage", "browser"]
            .iter()
            .any(|key| value.get(key).is_some())
}

fn check_keys(file: &JsonFile, value: &Value, pointer: &str, shape: &str) -> Result<(), Failure> {
    for (index, item) in items(value).iter().enumerate() {
        check_keys(file, item, &format!("{pointer}/{index}"), &format!("{shape}/*"))?;
    }
    let Some((fields, (_, known))) = value.as_object().zip(KEYS.iter().find(|(own, _)| *own == shape)) else {
        return Ok(());
    };
    let known: Vec<&str> = known.split(' ').collect();
    for (key, inner) in fields {
        let own = format!("{pointer}/{key}");
        if !known.contains(&key.as_str()) {
            return Err(blame(
                file,
                &own,
                Failure::new(format!("there is no key {key:?}"), nearest_key(key, &known)),
            ));
        }
        check_keys(file, inner, &own, &format!("{shape}/{key}"))?;
    }
    Ok(())
}

fn blame(file: &JsonFile, pointer: &str, failure: Failure) -> Failure {
    let place = file.place_of(pointer).map(|place| format!("{place}: ")).unwrap_or_default();
    Failure { error: format!("{place}{}", failure.error), ..failure }
}

fn without_nulls(value: &mut Value) {
    value.as_array_mut().into_iter().flatten().for_each(without_nulls);
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, inner| !inner.is_null());
        fields.values_mut().for_each(without_nulls);
    }
}

pub fn translate(file: &JsonFile) -> Result<(Value, Extras), Failure> {
    let theirs = &file.value;
    check_keys(file, theirs, "", "")?;
    let (security, browser) = (&theirs["security"], &theirs["browser"]);
    let extras = Extras::of(file)?;
    if security["allowRemote"] == true && extras.remote_hosts.is_empty() {
        return Err(blame(
            file,
            "/security",
            Failure::new("allowRemote needs allowedHosts", "List the hosts."),
        ));
    }
    for pointer in ["/baseUrl", "/preview/url"] {
        let url = theirs.pointer(pointer).and_then(|url| Url::parse(url.as_str()?).ok());
        url.map_or(Ok(()), |url| extras.admit(&url)).map_err(|failure| blame(file, pointer, failure))?;
    }
    let off = SWITCHES.iter().filter(|(switch, _)| theirs.pointer(switch) == Some(&Value::Bool(false)));
    let usual = json!([
        { "name": "mobile", "width": 375, "isMobile": true, "hasTouch": true },
        { "name": "tablet", "width": 768, "isMobile": true, "hasTouch": true },
        { "name": "desktop", "width": 1440 },
    ]);
    let vision = &theirs["vision"];
    let mut ours = json!({
        "version": theirs["version"],
        "name": theirs["name"],
        "base_url": theirs["baseUrl"],
        "preview": theirs["preview"],
        "routes": items(&theirs["routes"]).iter().map(route).collect::<Result<Vec<_>, _>>()?,
        "viewports": theirs.get("viewports").unwrap_or(&usual),
        "sweep": false,
        "lockdown": security["blockRequestsToOtherOrigins"] != false,
        "allow_origins": extras.remote_hosts,
        "redact": { "selectors": theirs["redaction"]["selectors"], "patterns": theirs["redaction"]["patterns"] },
        "locale": browser["locale"].as_str().unwrap_or("en-US"),
        "timezone": browser["timezoneId"].as_str().unwrap_or("UTC"),
        "color_scheme": browser["colorScheme"],
        "reduced_motion": browser["reducedMotion"].as_str().map(|answer| answer == "reduce"),
        "axe_tags": theirs["axe"]["tags"],
        "vision": { "allow_screenshots": vision["allowScreenshots"] == true && vision["adapter"] != "none", "brief": vision["designBrief"] },
        "retention": { "runs": theirs["storage"].get("keepRuns").unwrap_or(&json!(20)) },
        "rules": off.flat_map(|(_, rules)| rules.split(' ')).map(|rule| (rule.to_owned(), json!("off"))).collect::<Map<_, _>>(),
        "thresholds": {
            "min_text_px": theirs["rules"]["minFontSizePx"],
            "min_target_px": theirs["rules"]["minTapTargetPx"],
            "visual_percent": theirs["compare"]["maxDiffRatio"].as_f64().map(|ratio| ratio * 100.0),
            "visual_change_pixels": theirs["compare"]["regionMinPixels"],
            "color_tolerance": theirs["compare"]["threshold"].as_f64().map(|share| (share * 255.0).round() as u8),
        },
    });
    without_nulls(&mut ours);
    Ok((ours, extras))
}

fn route(theirs: &Value) -> Result<Value, Failure> {
    let (mut states, mut as_loaded) = (Vec::new(), &Value::Null);
    for scenario in items(&theirs["scenarios"]) {
        let mut steps = Vec::new();
        if let Some(file) = scenario.get("storageState") {
            steps.extend([
                json!({ "cmd": "state", "action": "load", "file": file }),
                json!({ "cmd": "goto", "url": theirs["path"] }),
            ]);
        }
        steps.extend(items(&scenario["actions"]).iter().map(step).collect::<Result<Vec<_>, _>>()?);
        let is_default = scenario["name"] == DEFAULT_STATE;
        if is_default && steps.is_empty() {
            as_loaded = scenario;
            continue;
        }
        steps.extend(
            scenario
                .get("readySelector")
                .map(|selector| json!({ "cmd": "wait", "what": "selector", "pattern": selector })),
        );
        // A state needs a step, if only an empty wait.
        if scenario["settleMs"].as_u64() > Some(0) || steps.is_empty() {
            steps.push(json!({ "cmd": "wait", "what": "time", "pattern": scenario["settleMs"].as_u64().unwrap_or(1).max(1).to_string() }));
        }
        states.push(json!({ "name": if is_default { json!("default-actions") } else { scenario["name"].clone() }, "steps": steps }));
    }
    Ok(json!({ "path": theirs["path"], "name": theirs["name"], "wait_for": as_loaded["readySelector"],
        "settle_ms": as_loaded["settleMs"], "states": states }))
}

fn step(action: &Value) -> Result<Value, Failure> {
    let (selector, state) = (&action["selector"], action["state"].as_str().unwrap_or("visible"));
    let on_first = |cmd: &str| json!({ "cmd": cmd, "selector": selector, "nth": 0, "value": action["value"], "secret": action["redact"] });
    Ok(match action["type"].as_str().unwrap_or_default() {
        cmd @ ("click" | "fill" | "hover" | "check" | "uncheck") => on_first(cmd),
        "selectOption" => on_first("select"),
        "scrollTo" => on_first("scroll"),
        "press" => json!({ "cmd": "press", "key": action["key"], "selector": selector }),
        "waitForTimeout" => json!({ "cmd": "wait", "what": "time", "pattern": words(&action["ms"]) }),
        "waitForSelector" if state.ends_with("tached") => {
            json!({ "cmd": "assert", "what": "exists", "selector": selector, "not": state == "detached", "timeout": 10 })
        }
        "waitForSelector" => {
            json!({ "cmd": "wait", "what": "selector", "pattern": selector, "gone": state == "hidden" })
        }
        other => {
            let hint = "Give click, fill, selectOption, press, hover, check, uncheck, waitForSelector, waitForTimeout or scrollTo.";
            return Err(Failure::new(format!("a scenario has no action {other:?}"), hint));
        }
    })
}
