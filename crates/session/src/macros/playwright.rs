//! Writes a macro as a test for `@playwright/test`. Whatever came from a page or a user is a string literal.

mod steps;

use pageglass_model::redact::Redactor;
use pageglass_model::text::acts_on_terminal;
use serde_json::Value;
use steps::Writer;

use super::{Element, Guards, Recording};
use crate::command::Context;
use crate::vars::environment_name;

const HELPERS: &str = include_str!("../../templates/playwright.js");

pub struct Exported {
    pub source: String,
    /// The numbers of the steps that have no equivalent. The test throws at the first.
    pub untranslated: Vec<usize>,
}

fn literal(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    // On its way to stdout, the code after `"Password:"` would be masked as that password.
    let probe = format!("{quoted}.x(\"1\")");
    let misleads = Redactor::unconfigured().text(&probe) != probe || text.ends_with('=');
    let escape = |letter: char| match letter {
        ':' | '=' if misleads => format!("\\u{:04x}", u32::from(letter)),
        _ if acts_on_terminal(letter) || matches!(letter, '\u{2028}' | '\u{2029}') => {
            format!("\\u{{{:x}}}", u32::from(letter))
        }
        _ => letter.into(),
    };
    quoted.chars().map(escape).collect()
}

pub fn export(recording: &Recording, context: &Context) -> Exported {
    let mut writer = Writer { recording, context, scope: "page".into() };
    let (mut body, mut untranslated) = (Vec::new(), Vec::new());
    for (number, step) in (1..).zip(&recording.steps) {
        body.push(writer.step(&step.line).unwrap_or_else(|| {
            untranslated.push(number);
            let message = literal(&format!("Write step {number} by hand: {}", step.line));
            format!("// This step has no Playwright equivalent.\n  throw new Error({message});")
        }));
        body.extend(expectations(&step.expect));
    }
    let parameter = |(name, parameter): (&String, &super::Parameter)| {
        let from_environment = || format!("secret({})", literal(&environment_name(name)));
        format!(
            "    {}: {},\n",
            literal(name),
            parameter.default.as_deref().map_or_else(from_environment, literal)
        )
    };
    let params: String = recording.params.iter().map(parameter).collect();
    let params = if params.is_empty() { params } else { format!("  const params = {{\n{params}  }};\n") };
    let body =
        format!("{params}  page.on(\"dialog\", (dialog) => dialog.accept());\n  {}\n", body.join("\n  "));
    let mut source = String::from("import { expect, test } from \"@playwright/test\";\n");
    if body.contains("pathToFileURL(") {
        source += "import { pathToFileURL } from \"node:url\";\n";
    }
    source += &format!("\ntest({}, async ({{ page }}) => {{\n{body}}});\n", literal(&recording.name));
    for helper in HELPERS.split("\n\n") {
        let name = helper.split_once("function ").and_then(|(_, rest)| rest.split_once('('));
        if name.is_some_and(|(name, _)| body.contains(&format!(" {name}("))) {
            source += &format!("\n{}\n", helper.trim_end().replace("\nexport ", "\n"));
        }
    }
    Exported { source, untranslated }
}

/// A verdict has no equivalent: Playwright's next step waits for its own target instead.
fn expectations(guards: &Guards) -> Vec<String> {
    let url = guards.url.as_ref().map(|path| {
        let part = |part: &str| match part {
            "*" => "[^/]*".into(),
            part => regex::escape(part).replace(r"\#", r"(\?[^#]*)?#"),
        };
        let parts: Vec<String> = path.trim_end_matches('/').split('/').map(part).collect();
        // A served file has the folders above it in its file: address.
        let pattern = format!("^(https?://[^/]+|file:.*){}/?([?#]|$)", parts.join("/"));
        format!("await expect(page).toHaveURL(new RegExp({}));", literal(&pattern))
    });
    let appeared = guards.appeared.as_ref().map(|Element { role, name }| {
        let (role, name) = (literal(role), literal(name));
        format!(
            "await expect(page.getByRole({role}, {{ name: {name}, exact: true }}).first()).toBeVisible();"
        )
    });
    url.into_iter().chain(appeared).collect()
}
