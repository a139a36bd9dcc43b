//! The commands by name, and what can be told of a line before a browser starts.

use std::time::Duration;

use pageglass_model::Failure;
use pageglass_project::config::BadStep;
use pageglass_store::json_file::nearest_key;
use serde_json::Value;

use super::{Call, Spec, keys_in};
use crate::vars;

pub struct Group {
    /// As `mcp --tools` takes it.
    pub name: &'static str,
    pub specs: &'static [Spec],
}

/// A front hands it to each context, since steps are commands too.
#[derive(Clone, Copy)]
pub struct Table(pub &'static [Group]);

impl Table {
    pub fn all(self) -> impl Iterator<Item = &'static Spec> {
        self.0.iter().flat_map(|group| group.specs)
    }

    /// By its name or an alias. `fill_form` is `fill-form`.
    pub fn find(self, name: &str) -> Option<&'static Spec> {
        let name = name.replace('_', "-");
        self.all().find(|spec| spec.name == name || spec.aliases.contains(&name.as_str()))
    }

    pub fn unknown(self, name: &str) -> Failure {
        let nearest = self.all().map(|spec| (strsim::damerau_levenshtein(name, spec.name), spec.name)).min();
        let hint = match nearest {
            Some((..=2, near)) => format!("Did you mean {near}?"),
            _ => format!(
                "The commands are: {}.",
                self.all().map(|spec| spec.name).collect::<Vec<_>>().join(", ")
            ),
        };
        Failure::new(format!("there is no command {name:?}"), hint)
    }

    /// Reads a pipe line: an object with a command's name under `cmd`, beside its arguments.
    pub fn read_line(self, line: Value) -> Result<(&'static Spec, Call), Failure> {
        let malformed =
            |cause| Failure::new(cause, r#"Write a command like {"cmd":"goto","url":"localhost:3000"}."#);
        let Value::Object(mut arguments) = line else {
            return Err(malformed("a command must be a JSON object"));
        };
        let Some(Value::String(name)) = arguments.shift_remove("cmd") else {
            return Err(malformed("the command has no \"cmd\""));
        };
        let spec = self.find(&name).ok_or_else(|| self.unknown(&name))?;
        match (spec.from_json)(&arguments.clone().into()) {
            Err(_) if spec.is_verb && (spec.unknown_key)(&arguments) == Some("timeout") => {
                let seconds = arguments.shift_remove("timeout").and_then(|seconds| seconds.as_f64());
                let timeout = seconds
                    .filter(|seconds| *seconds > 0.0 && *seconds <= 600.0)
                    .map(Duration::from_secs_f64);
                let timeout = timeout.ok_or_else(|| {
                    Failure::new("the timeout is out of range", "Give it in seconds, up to 600.")
                })?;
                Ok((spec, Call { timeout: Some(timeout), ..(spec.from_json)(&arguments.into())? }))
            }
            call => Ok((spec, call?)),
        }
    }

    /// For a step of a config's state or login.
    pub(super) fn check_state_step(self, line: &Value) -> Result<(), BadStep> {
        // Any letter will do for a value, since a secret may be a key to press.
        let stand_ins = vars::names_in([line]).into_iter().map(|name| (name, "a".to_owned())).collect();
        let line = vars::substitute(line, &stand_ins);
        let failure = match self.check_step(&line) {
            Ok(spec) if spec.is_verb => return Ok(()),
            Ok(spec) => Failure::new(
                format!("{} cannot be a step here", spec.name),
                "The state is audited after its last step.",
            ),
            Err(failure) => failure,
        };
        Err(BadStep { key: self.unknown_key(&line).map(|(_, key)| key), failure })
    }

    /// The step's command: a verb, or an audit or a profile of the open page.
    pub fn check_step(self, line: &Value) -> Result<&'static Spec, Failure> {
        let (spec, call) =
            self.read_line(line.clone()).map_err(|failure| self.with_nearest_key(failure, line))?;
        match spec.name {
            "audit" if !call.command.uses_session() => Err(Failure::new(
                "an audit among steps checks the open page",
                r#"Write {"cmd":"audit","live":true} after a goto."#,
            )),
            name @ ("trace" | "heap" | "lighthouse") => match call.command.uses_session() {
                true => Ok(spec),
                false => Err(Failure::new(
                    format!("{name} among steps profiles the open page"),
                    "Leave its url out.",
                )),
            },
            name if !spec.is_verb && name != "audit" => {
                Err(Failure::new(format!("{name} cannot be a step"), "A step is a command on the open page."))
            }
            _ => Ok(spec),
        }
    }

    fn unknown_key(self, line: &Value) -> Option<(&'static Spec, String)> {
        let (spec, mut arguments) = (self.find(line["cmd"].as_str()?)?, line.as_object()?.clone());
        arguments.retain(|key, _| key != "cmd" && !(spec.is_verb && key == "timeout"));
        Some((spec, (spec.unknown_key)(&arguments)?.to_owned()))
    }

    fn with_nearest_key(self, failure: Failure, line: &Value) -> Failure {
        let Some((spec, key)) = self.unknown_key(line) else { return failure };
        let known = keys_in(spec.schema);
        let known: Vec<&str> = known.iter().map(String::as_str).collect();
        Failure::new(format!("{} has no key {key:?}", spec.name), nearest_key(&key, &known))
    }
}
