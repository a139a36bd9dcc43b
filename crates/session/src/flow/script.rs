//! A flow that has passed every check that needs no browser, with its variables filled in.

use std::path::{Component, Path};
use std::time::Duration;

use pageglass_model::Failure;
use pageglass_model::origins::origin_endpoints;
use pageglass_model::policy::{Endpoint, Policy};
use pageglass_model::step::describe_line;
use pageglass_project::target::address_of;
use serde_json::Value;
use url::Url;

use super::FlowFile;
use crate::command::{Context, Table};
use crate::launch::Launch;
use crate::steps::runs_script;
use crate::vars;
use crate::vars::Vars;

/// Keys that are for whoever reads the file.
const REMARKS: [&str; 2] = ["comment", "description"];
/// Keys that may hold a secret which the page never gets to reveal as one.
const UNTOLD: [&str; 8] = ["value", "values", "fields", "pairs", "headers", "header", "body", "args"];
const SECRET_WORDS: [&str; 9] = ["pass", "pwd", "secret", "token", "key", "pin", "otp", "card", "auth"];

pub struct Instruction {
    pub cmd: &'static str,
    pub line: Value,
    /// As it was written, without what it enters or sends.
    pub description: String,
    /// Whether its failure ends the flow.
    pub fail_fast: bool,
}

pub struct Script {
    pub name: String,
    pub steps: Vec<Instruction>,
    pub origins: Vec<Endpoint>,
    pub allows_scripts: bool,
    fail_fast: bool,
    pub holds_dialogs: bool,
    pub timeout: Option<Duration>,
    /// For a browser of its own.
    pub launch: Option<Launch>,
    pub secrets: Vars,
    pub notes: Vec<String>,
}

pub fn forbidden_origin(endpoint: &Endpoint) -> Failure {
    Failure::new(
        format!("{endpoint} is outside the allowed origins"),
        "If it belongs to the site, add it to allow_origins or give --allow-origin.",
    )
}

impl Script {
    pub fn of(flow: FlowFile, name: String, given: &Vars, context: &Context) -> Result<Self, Failure> {
        let used = vars::names_in(flow.steps.iter().map(|(_, line)| line));
        let written: Vars =
            flow.vars.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?))).collect();
        let names = used.iter().chain(flow.vars.iter().map(|(name, _)| name));
        let from_environment: Vars = names
            .filter_map(|name| {
                Some((name.clone(), context.options.secrets.get(&name.to_lowercase())?.clone()))
            })
            .collect();
        let values: Vars =
            [written.clone(), from_environment.clone(), given.clone()].into_iter().flatten().collect();
        if let Some((name, _)) = flow.vars.iter().find(|(name, _)| !values.contains_key(name)) {
            return Err(vars::missing(name));
        }
        let is_secret = |name: &str| {
            from_environment.contains_key(name)
                || flow.vars.contains(&(name.to_owned(), None))
                || SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word))
        };
        let undeclared = used.iter().filter(|name| !values.contains_key(*name));
        let mut script = Self {
            name: flow.name.clone().filter(|own| !own.trim().is_empty()).unwrap_or(name),
            steps: Vec::new(),
            origins: Vec::new(),
            allows_scripts: flow.allow_eval,
            fail_fast: flow.fail_fast.unwrap_or(true),
            holds_dialogs: flow.holds_dialogs,
            timeout: flow.timeout,
            launch: flow.browser.launch(context)?,
            secrets: values.clone().into_iter().filter(|(name, _)| is_secret(name)).collect(),
            notes: undeclared
                .map(|name| format!("{{{{{name}}}}} is not declared, so it was used as written"))
                .collect(),
        };
        for origin in flow.allow_origins.iter().chain(&context.options.origins.allowed) {
            script.origins.extend(origin_endpoints(origin)?);
        }
        let base =
            flow.base_url.as_ref().map(|base| base_url(&vars::expand(base, &values), context)).transpose()?;
        script.origins.extend(base.iter().filter_map(Endpoint::of));
        if base.is_none() {
            // A variable from outside the file opens no origin.
            let first = flow.steps.iter().find_map(|(_, line)| destination(line, context.commands()));
            let url = first.and_then(|(_, target)| {
                address_of(&vars::expand(target, &written), context.workspace()).ok()?
            });
            script.origins.extend(url.as_ref().and_then(Endpoint::of));
        }
        for (place, line) in flow.steps {
            let step = script.instruction(line, &values, base.as_ref(), context);
            script.steps.push(
                step.map_err(|failure| Failure { error: format!("{place}: {}", failure.error), ..failure })?,
            );
        }
        if !script.steps.iter().any(|step| destination(&step.line, context.commands()).is_some()) {
            return Err(Failure::new("the flow opens no page", r#"Start it with {"cmd":"goto","url":"/"}."#));
        }
        Ok(script)
    }

    fn instruction(
        &self,
        mut written: Value,
        values: &Vars,
        base: Option<&Url>,
        context: &Context,
    ) -> Result<Instruction, Failure> {
        let without = |line: &mut Value, keys: &[&str]| {
            line.as_object_mut()
                .into_iter()
                .for_each(|fields| fields.retain(|key, _| !keys.contains(&&**key)));
        };
        let fail_fast = written["fail_fast"].as_bool();
        without(&mut written, &[&REMARKS[..], fail_fast.map(|_| "fail_fast").as_slice()].concat());
        let mut line = vars::substitute(&written, values);
        let spec = context.commands().check_step(&line)?;
        if runs_script(spec, &line) && !self.allows_scripts {
            let hint = "Allow it with \"allow_eval\": true, or --allow-eval.";
            return Err(Failure::new(format!("{} runs a script, which this flow may not", spec.name), hint));
        }
        check_output_path(spec.name, &line)?;
        if let Some((key, target)) = destination(&line, context.commands()) {
            let joined =
                base.filter(|_| !target.contains("://") && !has_port(target)).map(|base| base.join(target));
            let url = match joined {
                Some(Ok(url)) if matches!(url.scheme(), "http" | "https") => Some(url),
                _ if target == "about:blank" => None,
                _ => address_of(target, context.workspace())?,
            };
            if let Some((endpoint, url)) = url.and_then(|url| Some((Endpoint::of(&url)?, url))) {
                Policy::default().check(&endpoint).map_err(|refusal| refusal.explain(&endpoint))?;
                if !self.origins.contains(&endpoint) {
                    return Err(forbidden_origin(&endpoint));
                }
                line[key] = url.as_str().into();
            }
        }
        without(&mut written, &UNTOLD);
        if spec.name == "type" || spec.name == "dialog" {
            without(&mut written, &["text"]);
        }
        Ok(Instruction {
            cmd: spec.name,
            line,
            description: describe_line(&written),
            fail_fast: fail_fast.unwrap_or(self.fail_fast),
        })
    }
}

fn check_output_path(cmd: &str, line: &Value) -> Result<(), Failure> {
    let writes = matches!(cmd, "screenshot" | "pdf" | "download" | "network");
    let mut named = ["path", "out", "filename", "har"].into_iter().filter_map(|key| line[key].as_str());
    let stays = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    match named.find(|path| writes && !Path::new(path).components().all(stays)) {
        Some(path) => Err(Failure::new(
            format!("{path} is outside the run's folder, where files may be written"),
            "Give a plain file name, or none.",
        )),
        None => Ok(()),
    }
}

/// The key and the target of a step that opens a page.
fn destination(line: &Value, commands: Table) -> Option<(&'static str, &str)> {
    let key = match commands.find(line["cmd"].as_str()?)?.name {
        "goto" => "url",
        "tabs" => "new",
        _ => return None,
    };
    Some((key, line[key].as_str()?))
}

/// `localhost:3000/cart` is no path below a base.
fn has_port(target: &str) -> bool {
    let first = target.split(['/', '?', '#']).next().unwrap_or_default();
    first.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}

fn base_url(text: &str, context: &Context) -> Result<Url, Failure> {
    let hint = "Give an address such as http://localhost:3000. A goto can name a file itself.";
    address_of(text, context.workspace())?
        .ok_or_else(|| Failure::new(format!("base_url {text:?} is not a URL"), hint))
}
