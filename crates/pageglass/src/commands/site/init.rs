use pageglass_model::Failure;
use pageglass_model::text::counted;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::command::{Command, Tool};
use crate::config::starter::{Starter, propose};
use crate::config::{self, FILE};
use crate::context::Context;
use crate::output::answer::Answer;
use crate::output::text::Tone;
use crate::store::write_atomically;

/// Look at the project, and write a pageglass.json and its JSON Schema
#[derive(clap::Args, Deserialize, JsonSchema, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Init {
    /// The site's address, in place of a guess
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,

    /// Replace the config, and keep the old one as pageglass.json.bak
    #[arg(long)]
    force: bool,
}

impl Command for Init {
    const NAME: &'static str = "init";
    /// An agent's files are written only below the store.
    const TOOL: Tool = Tool::Never;
    const IGNORES_CONFIG: bool = true;
    type Output = Answer;

    async fn run(self, context: &Context) -> Result<Answer, Failure> {
        let path = context.workspace.join(FILE);
        if path.exists() && !self.force {
            return Err(Failure::new(
                format!("{FILE} is there already"),
                "Edit it, or replace it with --force.",
            ));
        }
        let Starter { config, findings } = propose(&context.workspace, self.base_url);
        let write = || {
            if path.exists() {
                std::fs::copy(&path, path.with_extension("json.bak"))?;
            }
            write_atomically(
                &path.with_extension("schema.json"),
                format!("{:#}\n", config::schema()).as_bytes(),
            )?;
            write_atomically(&path, format!("{config:#}\n").as_bytes())
        };
        write().map_err(|error| {
            Failure::new(format!("cannot write {FILE}: {error}"), "Run it in a folder of yours.")
        })?;
        let (mut answer, routes) = (Answer::default(), config["routes"].as_array().map_or(0, Vec::len));
        answer.say(
            Tone::Good,
            format!("wrote {FILE} with {}. `pageglass audit` checks them.", counted(routes, "route")),
        );
        for finding in &findings {
            answer.say(Tone::Plain, finding);
        }
        answer.set("path", path).set("config", config).set("notes", findings);
        Ok(answer)
    }
}
