//! What the config's types cannot say: names that must exist, and values that must fit together.

use std::collections::HashSet;

use pageglass_model::Failure;
use pageglass_model::config::{CommandLine, Config, Login, Step};
use pageglass_model::origins::origin_endpoints;
use pageglass_model::redact::Redactor;
use pageglass_rules::check_name;
use pageglass_store::json_file::nearest_key;
use regex::Regex;
use serde_json::Value;

use super::shape::Places;
use super::{BadStep, StepCheck};
use crate::config::bounds::{MAX_JOBS, check_error_status, check_state_name, check_width};

/// With the pointer of the value that is at fault.
type Checked = Result<(), (String, Failure)>;

fn require(holds: bool, pointer: impl Into<String>, error: impl Into<String>, hint: &str) -> Checked {
    if holds { Ok(()) } else { Err((pointer.into(), Failure::new(error, hint))) }
}

/// Also gives each named state its steps, and puts the redaction patterns in force.
pub fn complete(
    config: &mut Config,
    places: &Places,
    check_step: StepCheck,
    redactor: &Redactor,
) -> Result<(), Failure> {
    let check = || {
        check_site(config)?;
        check_routes(config, check_step)?;
        check_login(config, check_step)?;
        [check_viewports, check_rules, check_limits].iter().try_for_each(|check| check(config))?;
        enforce_patterns(config, redactor)
    };
    check().map_err(|(pointer, failure)| places.blame(&pointer, failure))?;
    for state in config.routes.iter_mut().flat_map(|route| &mut route.states) {
        if state.steps.is_empty() {
            state.steps = config.states.get(&state.name).cloned().unwrap_or_default();
        }
    }
    Ok(())
}

fn check_site(config: &Config) -> Checked {
    if let Some(preview) = &config.preview {
        let is_empty = match &preview.command {
            CommandLine::ForShell(line) => line.trim().is_empty(),
            CommandLine::Words(words) => words.is_empty(),
        };
        require(
            !is_empty,
            "/preview/command",
            "the preview command is empty",
            "Give one such as \"npm run dev\".",
        )?;
        require(
            config.base().is_some(),
            "/preview",
            "the preview has no url",
            "Give the address at which it answers.",
        )?;
    }
    if let Some(base) = config.base().filter(|base| base.contains("://") || base.trim().is_empty()) {
        let is_web = url::Url::parse(base).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
        let pointer = if config.base_url.as_deref() == Some(base) { "/base_url" } else { "/preview/url" };
        require(
            is_web,
            pointer,
            format!("{base:?} is not an http address"),
            "Give one such as http://localhost:3000.",
        )?;
    }
    (config.allow_origins.iter().enumerate()).try_for_each(|(index, origin)| {
        origin_endpoints(origin).map(drop).map_err(|failure| (format!("/allow_origins/{index}"), failure))
    })
}

fn check_steps(steps: &[Step], pointer: &str, check_step: StepCheck) -> Checked {
    steps.iter().enumerate().try_for_each(|(index, step)| {
        check_step(&Value::from(step.clone())).map_err(|BadStep { key, failure }| {
            (format!("{pointer}/{index}/{}", key.unwrap_or_default()), failure)
        })
    })
}

fn check_routes(config: &Config, check_step: StepCheck) -> Checked {
    for (name, steps) in &config.states {
        check_steps(steps, &format!("/states/{name}"), check_step)?;
    }
    let mut paths = HashSet::new();
    for (index, route) in config.routes.iter().enumerate() {
        let (pointer, path) = (format!("/routes/{index}"), &route.path);
        require(!path.trim().is_empty(), &pointer, "the route has no path", "Give one such as /pricing.")?;
        require(
            paths.insert(path),
            &pointer,
            format!("the route {path} is given twice"),
            "Keep one, and give it states.",
        )?;
        let status = route.expect_status.map_or(Ok(()), check_error_status);
        status.map_err(|failure| (format!("{pointer}/expect_status"), failure))?;
        let can_settle = route.settle_ms <= Some(30_000);
        require(can_settle, format!("{pointer}/settle_ms"), "that wait is too long", "Give up to 30000 ms.")?;
        let mut names = HashSet::new();
        for (index, state) in route.states.iter().enumerate() {
            let (pointer, name) = (format!("{pointer}/states/{index}"), &state.name);
            check_state_name(name).map_err(|failure| (pointer.clone(), failure))?;
            require(names.insert(name), &pointer, format!("the state {name} is given twice"), "Keep one.")?;
            let shared: Vec<&str> = config.states.keys().map(String::as_str).collect();
            let hint = if shared.is_empty() { "Give it steps.".into() } else { nearest_key(name, &shared) };
            let has_steps = !state.steps.is_empty() || config.states.contains_key(name);
            require(
                has_steps,
                &pointer,
                format!("the state {name:?} has no steps, here or in states"),
                &hint,
            )?;
            check_steps(&state.steps, &format!("{pointer}/steps"), check_step)?;
            let widths = state.widths.iter().try_for_each(|width| check_width(*width));
            widths.map_err(|failure| (format!("{pointer}/widths"), failure))?;
        }
    }
    Ok(())
}

fn check_login(config: &Config, check_step: StepCheck) -> Checked {
    let Some(Login { steps, flow, storage_state }) = &config.login else { return Ok(()) };
    let ways =
        [!steps.is_empty(), flow.is_some(), storage_state.is_some()].into_iter().filter(|is_given| *is_given);
    require(
        ways.count() == 1,
        "/login",
        "a login needs one of steps, flow and storage_state",
        "Give just one.",
    )?;
    check_steps(steps, "/login/steps", check_step)
}

fn check_viewports(config: &Config) -> Checked {
    let mut widths = HashSet::new();
    config.viewports.iter().enumerate().try_for_each(|(index, viewport)| {
        let (pointer, width) = (format!("/viewports/{index}"), viewport.width);
        check_width(width).map_err(|failure| (pointer.clone(), failure))?;
        let has_height = viewport.height.is_none_or(|height| (100..=4320).contains(&height));
        require(has_height, &pointer, "that is no viewport height", "Give one from 100 to 4320 px.")?;
        let has_scale = viewport.device_scale_factor.is_none_or(|scale| (0.25..=4.0).contains(&scale));
        require(has_scale, &pointer, "that is no device scale factor", "Give one from 0.25 to 4.")?;
        require(widths.insert(width), pointer, format!("two viewports are {width} px wide"), "Keep one.")
    })
}

fn check_rules(config: &Config) -> Checked {
    for name in config.rules.keys() {
        check_name(name).map_err(|failure| (format!("/rules/{name}"), failure))?;
    }
    config.ignore.iter().enumerate().try_for_each(|(index, ignore)| {
        let pointer = format!("/ignore/{index}");
        let is_narrow = ignore.rule.is_some() || ignore.selector.is_some() || ignore.route.is_some();
        require(
            is_narrow,
            &pointer,
            "this would ignore everything",
            "Give it a rule, a selector or a route.",
        )?;
        require(
            !ignore.reason.trim().is_empty(),
            &pointer,
            "the reason is empty",
            "Say why this is no fault.",
        )?;
        // The ids of axe-core have dashes, and ours have none.
        let own = ignore.rule.as_deref().filter(|rule| !rule.contains('-'));
        own.map_or(Ok(()), check_name).map_err(|failure| (format!("{pointer}/rule"), failure))
    })
}

fn check_limits(config: &Config) -> Checked {
    for (name, value) in serde_json::json!(config.thresholds).as_object().into_iter().flatten() {
        let is_fit = value.as_f64().is_none_or(|limit| limit >= 0.0);
        require(is_fit, format!("/thresholds/{name}"), format!("{name} is below 0"), "Give 0 or more.")?;
    }
    let has_jobs = config.jobs.is_none_or(|jobs| (1..=MAX_JOBS).contains(&jobs));
    require(has_jobs, "/jobs", "that is no number of jobs", &format!("Give 1 to {MAX_JOBS}."))?;
    require(config.retention.runs != Some(0), "/retention/runs", "no run would be kept", "Give 1 or more.")
}

fn enforce_patterns(config: &Config, redactor: &Redactor) -> Checked {
    config.redact.patterns.iter().enumerate().try_for_each(|(index, source)| {
        let pointer = format!("/redact/patterns/{index}");
        let pattern = Regex::new(source).map_err(|error| {
            let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
            let hint = "Correct it. Look-around and back-references are not supported.";
            (pointer.clone(), Failure::new(format!("that is no regular expression: {cause}"), hint))
        })?;
        require(!pattern.is_match(""), pointer, "the pattern matches empty text", "Write + in place of *.")?;
        redactor.add_pattern(pattern);
        Ok(())
    })
}
