//! Flows whose steps have an `action`: Argus's, and those of Chrome DevTools runners.

use pageglass_model::Failure;
use pageglass_project::environment::setting;
use pageglass_store::json_file::{items, nearest_key, snake_case, words};
use serde_json::{Map, Value, json};

use crate::flow::FlowFile;
use crate::flow::browser::WantedBrowser;

/// Keys of a whole flow that only theirs have.
pub const KEYS: [&str; 3] = ["target", "viewport", "environment"];
const WAIT_SECONDS: u64 = 10;

/// Each action, with our command and its `what`.
const ACTIONS: &[(&str, &str)] = &[
    ("navigate", "goto"),
    ("goto", "goto"),
    ("reload", "reload"),
    ("waitFor", "assert visible"),
    ("sleep", "wait time"),
    ("waitForTimeout", "wait time"),
    ("click", "click"),
    ("doubleClick", "dblclick"),
    ("hover", "hover"),
    ("fill", "fill"),
    ("drag", "drag"),
    ("upload_file", "upload"),
    ("select_option", "select"),
    ("press_key", "press"),
    ("press", "press"),
    ("handle_dialog", "dialog"),
    ("assert no_console_errors", "assert no-console-errors"),
    ("assert no_network_errors", "assert no-network-errors"),
    ("assert no_js_errors", "assert no-script-errors"),
    ("assert element_visible", "assert visible"),
    ("assert element_not_visible", "assert hidden"),
    ("assert url_contains", "assert url"),
    ("assertVisible", "assert visible"),
    ("assertText", "assert text"),
    ("assertURL", "assert url"),
    ("assertNoConsoleErrors", "assert no-console-errors"),
    ("assertConsole", "assert console"),
    ("assertNetworkRequest", "assert request"),
    ("screenshot", "screenshot"),
    ("snapshotAccessibility", "inspect"),
    ("lighthouse", "lighthouse"),
    ("performanceTrace", "trace"),
    ("heapSummary", "heap"),
];

/// For a command, their key and ours. A key that is not here goes to the command, which knows it or refuses it.
const RENAMED: &[(&str, &str, &str)] = &[
    ("goto", "path", "url"),
    ("drag", "source_selector", "from"),
    ("drag", "target_selector", "to"),
    ("upload", "file_path", "files"),
    ("assert", "includes", "contains"),
    ("assert", "value", "contains"),
    ("assert", "type", "level"),
    ("wait", "ms", "pattern"),
    ("wait", "timeout_ms", "pattern"),
];

/// Those that `emulate` calls otherwise.
const VIEWPORT_KEYS: [(&str, &str); 3] = [("is_mobile", "mobile"), ("has_touch", "touch"), ("name", "label")];

/// Puts their steps and their keys, which `fields` holds, into ours.
pub fn translate(flow: &mut FlowFile, fields: &Value) -> Result<(), Failure> {
    let is_theirs = |step: &Value| step.get("cmd").is_none() && step.get("action").is_some();
    for (place, step) in flow.steps.iter_mut().filter(|(_, step)| is_theirs(step)) {
        flow.holds_dialogs |= step["action"] == "handle_dialog";
        flow.base_url = flow
            .base_url
            .take()
            .or_else(|| setting(&["TARGET_DEV_URL"]).filter(|_| step["action"] == "navigate"));
        *step = line_of(step)
            .map_err(|failure| Failure { error: format!("{place}: {}", failure.error), ..failure })?;
    }
    let (target, viewport) = (&fields["target"], &fields["viewport"]);
    let refusals = [
        (&fields["environment"], "environment", "Add an emulate step."),
        (&target["profile"], "target.profile", "Give a saved login with --storage-state."),
    ];
    if let Some((_, key, hint)) = refusals.iter().find(|(value, ..)| !value.is_null()) {
        return Err(Failure::new(format!("a flow cannot set {key}"), *hint));
    }
    flow.browser = WantedBrowser::of(&target["devtools"])?;
    flow.allow_origins.extend(items(&target["allowedOrigins"]).iter().map(words));
    if let Some(url) = target["baseUrl"].as_str().or(target["url"].as_str()) {
        flow.base_url = Some(url.into());
        if flow.steps.first().is_some_and(|(_, first)| first["cmd"] != "goto") {
            flow.steps.insert(0, ("target".into(), json!({ "cmd": "goto", "url": url })));
        }
    }
    if !viewport.is_null() && !flow.steps.is_empty() {
        let mut line = json!({ "cmd": "emulate" });
        let fields = viewport.as_object().ok_or_else(|| {
            Failure::new("the flow's viewport is no object", r#"Give {"width":375,"height":812}."#)
        })?;
        for (key, value) in fields {
            let key = snake_case(key);
            let ours = VIEWPORT_KEYS.iter().find(|(theirs, _)| *theirs == key).map(|(_, ours)| *ours);
            line[ours.unwrap_or(&key)] = value.clone();
        }
        flow.steps.insert(0, ("viewport".into(), line));
    }
    Ok(())
}

fn line_of(step: &Value) -> Result<Value, Failure> {
    let mut line: Map<String, Value> =
        step.as_object().into_iter().flatten().map(|(key, value)| (snake_case(key), value.clone())).collect();
    let mut take = |key: &str| line.shift_remove(key).unwrap_or_default();
    let mut action = words(&take("action"));
    if action == "assert" {
        action = format!("assert {}", words(&take("type")));
    }
    let known: Vec<&str> = ACTIONS.iter().map(|(theirs, _)| *theirs).collect();
    let ours = ACTIONS.iter().find(|(theirs, _)| *theirs == action).map(|(_, ours)| *ours);
    let ours = ours.ok_or_else(|| {
        Failure::new(format!("there is no action {action:?}"), nearest_key(&action, &known))
    })?;
    let (cmd, what) = ours.split_once(' ').map_or((ours, None), |(cmd, what)| (cmd, Some(what)));
    let mut own = json!({ "cmd": cmd, "what": what });
    let (locator, evidence_name) = (take("locator"), take("name"));
    if cmd != "wait" {
        let given =
            [take("timeout_ms"), take("timeout")].iter().find_map(Value::as_f64).map(|ms| json!(ms / 1000.0));
        let is_profile = ["lighthouse", "trace", "heap"].contains(&cmd);
        own["timeout"] = given
            .or((action == "waitFor").then(|| WAIT_SECONDS.into()))
            .filter(|_| !is_profile)
            .unwrap_or_default();
    }
    match action.as_str() {
        "fill" if take("typing") == true => own["cmd"] = "type".into(),
        "handle_dialog" => own["policy"] = if take("accept") == false { "dismiss" } else { "accept" }.into(),
        "screenshot" => {
            own["path"] =
                json!(evidence_name.as_str().map(|name| format!("{}.png", name.trim_end_matches(".png"))))
        }
        "waitFor" => match words(&take("state")).as_str() {
            "hidden" | "detached" => own["what"] = "hidden".into(),
            _ if locator.is_null() => own["what"] = "exists".into(),
            _ => {}
        },
        _ => {}
    }
    // Argus takes the first of several matches.
    if line.contains_key("selector") && own["what"] != "exists" && cmd != "press" {
        own["nth"] = 0.into();
    }
    for (key, value) in line.into_iter().chain(locator.as_object().cloned().unwrap_or_default()) {
        let ours = RENAMED
            .iter()
            .find(|(command, theirs, _)| *command == cmd && *theirs == key)
            .map(|(.., ours)| *ours);
        own[ours.unwrap_or(&key)] =
            if cmd == "wait" && ours.is_some() { words(&value).into() } else { value };
    }
    own.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    Ok(own)
}
