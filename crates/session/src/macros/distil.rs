//! From all that a session did to the steps of one task. No browser, no files.

use std::collections::BTreeMap;

use pageglass_model::Failure;
use pageglass_model::redact::{MASK, Redactor};
use pageglass_model::route::path_of;
use pageglass_model::step::{Step, describe_line};
use serde_json::Value;
use url::Url;

use super::parameters::add_parameters;
use super::{Element, GuardedStep, Guards, Parameter, Recording, VERSION};
use crate::tabs::locator::Locator;
use crate::vars::names_in;

/// What they set outlasts a navigation, so they belong to a task that begins later.
const SETTINGS: [&str; 4] = ["dialog", "emulate", "network", "state"];
/// Their value is read back on every run, and is "unchanged" if it was so already.
const ENTRIES: [&str; 7] = ["fill", "fill-form", "type", "select", "check", "uncheck", "upload"];

pub struct Session<'a> {
    pub steps: &'a [Step],
    /// The names in the steps that stand for withheld values.
    pub secrets: &'a [String],
    pub is_cut: bool,
    pub redactor: &'a Redactor,
}

pub struct Distilled {
    pub recording: Recording,
    /// The first step of the task, as `history --steps` numbers them.
    pub from: usize,
    pub dropped: Vec<(usize, &'static str)>,
}

fn command(step: &Step) -> &str {
    step.line["cmd"].as_str().unwrap_or_default()
}

pub fn distil(name: &str, session: &Session, from: Option<usize>) -> Result<Distilled, Failure> {
    let steps = session.steps;
    let start = match from {
        _ if steps.is_empty() => {
            return Err(Failure::new(
                "no steps have been taken",
                "Do the task first, beginning with `goto`.",
            ));
        }
        Some(from) if from.max(1) > steps.len() => {
            let error = format!("there is no step {from}: the last is {}", steps.len());
            return Err(Failure::new(error, "`history --steps` numbers them."));
        }
        Some(from) => from.saturating_sub(1),
        None => beginning(session)?,
    };
    let secret = |name: &String| (name.clone(), Parameter { default: None, secret: true });
    let params = session.secrets.iter().map(secret).collect();
    let mut recording = Recording { version: VERSION, name: name.into(), params, steps: Vec::new() };
    let mut dropped = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        if index < start && (from.is_some() || !SETTINGS.contains(&command(step))) {
            continue;
        }
        if let Some(reason) = why_needless(step, &steps[index + 1..]) {
            dropped.push((index + 1, reason));
            continue;
        }
        if let Some(reason) = why_unrepeatable(step) {
            let error =
                format!("step {} ({}) cannot be replayed: {reason}", index + 1, describe_line(&step.line));
            return Err(Failure::new(
                error,
                "Do it again with a selector or a name, or start after it with --from.",
            ));
        }
        let before = index.checked_sub(1).map(|index| steps[index].url.as_str());
        let mut line = step.line.clone();
        if index == start {
            make_absolute(&mut line, before);
        }
        add_parameters(&mut line, &mut recording.params);
        let expect = guards(step, before, &recording.params, session.redactor);
        recording.steps.push(GuardedStep { line, expect });
    }
    if recording.steps.is_empty() {
        return Err(Failure::new("none of the steps had an effect", "`history --steps` lists them."));
    }
    let used = names_in(recording.steps.iter().map(|step| &step.line));
    recording.params.retain(|name, _| used.contains(name));
    Ok(Distilled { recording, from: start + 1, dropped })
}

/// The last goto after which something was done; or, where that relies on a sign-in, the sign-in's.
fn beginning(Session { steps, secrets, is_cut, .. }: &Session) -> Result<usize, Failure> {
    let goto_before = |end: usize| steps[..end].iter().rposition(|step| command(step) == "goto");
    let last_action =
        steps.iter().rposition(|step| ENTRIES.contains(&command(step)) || step.verdict.is_some());
    let start = goto_before(last_action.unwrap_or(steps.len())).ok_or_else(|| {
        let cause = if *is_cut { "the history was cut, and no longer" } else { "no goto in the history" };
        Failure::new(format!("{cause} holds the task's beginning"), "Name the first step with --from N.")
    })?;
    let site = |step: &Step| Url::parse(&step.url).ok().map(|url| url.origin());
    let signs_in = |step: &Step| {
        ENTRIES.contains(&command(step)) && names_in([&step.line]).iter().any(|name| secrets.contains(name))
    };
    let sign_in = steps[..start].iter().rposition(|step| signs_in(step) && site(step) == site(&steps[start]));
    let is_another_try =
        |earlier: &usize| steps[*earlier].url == steps[start].url && steps[start..].iter().any(signs_in);
    Ok(sign_in.and_then(goto_before).filter(|earlier| !is_another_try(earlier)).unwrap_or(start))
}

fn why_needless(step: &Step, later: &[Step]) -> Option<&'static str> {
    let target = |step: &Step| serde_json::from_value::<Locator>(step.line.clone()).ok();
    let next = later.first().map(command);
    // What follows may need the focus that it gave, or wait for what it set off.
    let is_relied_on = matches!(next, Some("type" | "press" | "wait"));
    let mut entries = later.iter().take_while(|other| matches!(command(other), "fill" | "select"));
    match (command(step), step.verdict.as_deref()) {
        (_, Some("no_effect")) if !is_relied_on => Some("it had no effect"),
        ("goto", _) if next == Some("goto") && names_in([&step.line]).is_empty() => Some("a goto follows it"),
        ("fill" | "select", _) if entries.any(|other| target(other) == target(step)) => {
            Some("a later step sets the same control")
        }
        (_, Some("not_kept")) => Some("its value was not kept"),
        _ => None,
    }
}

fn why_unrepeatable(step: &Step) -> Option<&'static str> {
    let line = &step.line;
    let words = match command(step) {
        "drag" => vec![&line["from"], &line["to"]],
        "wait" if line["what"] == "selector" => vec![&line["pattern"]],
        _ => Vec::new(),
    };
    let named: Vec<Locator> = words.into_iter().filter_map(Value::as_str).map(Locator::of_word).collect();
    if line.get("xy").is_some() || named.iter().any(|target| target.xy.is_some()) {
        Some("it aims at coordinates")
    } else if line.get("uid").is_some() || named.iter().any(|target| target.uid.is_some()) {
        Some("a uid lasts no longer than its page")
    } else if command(step) == "tabs" && line.get("new").is_none() {
        Some("a tab has another number the next time")
    } else {
        None
    }
}

/// A path means nothing without the page that it was given on.
fn make_absolute(line: &mut Value, before: Option<&str>) {
    let path = line["url"].as_str().filter(|url| line["cmd"] == "goto" && url.starts_with('/'));
    let site = before.and_then(|url| Url::parse(url).ok()).filter(Url::has_host);
    if let Some((path, site)) = path.zip(site).filter(|(path, _)| !std::path::Path::new(path).is_file()) {
        line["url"] = format!("{}{path}", site.origin().ascii_serialization()).into();
    }
}

fn guards(
    step: &Step,
    before: Option<&str>,
    params: &BTreeMap<String, Parameter>,
    redactor: &Redactor,
) -> Guards {
    // What repeats a parameter differs with it.
    let varies = |text: &str| {
        let letters = |text: &str| text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let text = letters(&percent_encoding::percent_decode_str(text).decode_utf8_lossy());
        let mut defaults = params.values().filter_map(|one| one.default.as_deref()).map(letters);
        defaults.any(|default| default.len() > 1 && text.contains(&default))
    };
    let is_id = |part: &str| {
        let digits = part.matches(|letter: char| letter.is_ascii_digit()).count();
        digits > 2 || (digits > 0 && digits == part.len()) || part.contains(MASK)
    };
    let (path, is_entry) = (path_of(&step.url, redactor), ENTRIES.contains(&command(step)));
    let has_moved = command(step) == "goto"
        || (step.verdict.as_deref() == Some("navigated")
            && before.map(|url| path_of(url, redactor)).as_ref() != Some(&path));
    let parts = path.split('/').map(|part| if is_id(part) || varies(part) { "*" } else { part });
    let url = (has_moved && path.starts_with('/')).then(|| parts.collect::<Vec<_>>().join("/"));
    let appeared = step.appeared.clone().filter(|(_, name)| !is_entry && !varies(name));
    // The other two can be waited for, so a slow answer does not fail them.
    let needs_verdict =
        url.is_none() && appeared.is_none() && !is_entry && !matches!(command(step), "scroll" | "hover");
    let verdict =
        step.verdict.clone().filter(|verdict| needs_verdict && matches!(&**verdict, "changed" | "navigated"));
    Guards { url, verdict, appeared: appeared.map(|(role, name)| Element { role, name }) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn step(line: Value, path: &str, verdict: Option<&str>) -> Step {
        Step { line, url: format!("http://shop{path}"), verdict: verdict.map(Into::into), ..Step::default() }
    }

    fn goto(path: &str) -> Step {
        step(json!({ "cmd": "goto", "url": format!("http://shop{path}") }), path, None)
    }

    fn fill(value: &str) -> Step {
        step(json!({ "cmd": "fill", "selector": "[name=\"q\"]", "value": value }), "/", Some("changed"))
    }

    fn of(steps: &[Step], is_cut: bool) -> Result<Distilled, Failure> {
        distil(
            "task",
            &Session { steps, secrets: &["password".into()], is_cut, redactor: &Redactor::unconfigured() },
            None,
        )
    }

    #[test]
    fn a_task_begins_at_its_goto_or_at_the_sign_in_that_it_needs() {
        let from = |steps: &[Step]| of(steps, false).unwrap().from;
        assert_eq!(from(&[goto("/"), fill("lamp"), goto("/cart"), fill("2"), goto("/done")]), 3);
        assert_eq!(from(&[goto("/"), goto("/in"), fill("{{password}}"), goto("/cart"), fill("2")]), 2);
        assert_eq!(from(&[goto("/in"), fill("{{password}}"), goto("/in"), fill("{{password}}")]), 3);
        assert!(of(&[fill("lamp")], true).err().unwrap().error.contains("was cut"));
    }

    #[test]
    fn a_guard_holds_nothing_that_differs_from_run_to_run() {
        let search =
            step(json!({ "cmd": "press", "key": "Enter" }), "/find/red%20lamp/1207?s=1", Some("navigated"));
        let search = Step { appeared: Some(("heading".into(), "Results for Red lamp".into())), ..search };
        let recording = of(&[goto("/"), fill("red lamp"), search], false).unwrap().recording;
        assert_eq!(recording.steps[2].expect, Guards { url: Some("/find/*/*".into()), ..Guards::default() });
        assert_eq!(json!(recording.params), json!({ "q": { "default": "red lamp" } }));
    }
}
